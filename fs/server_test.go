package fs

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/decode/base/fault"
	"pqfs/nodes/vfs"
)

// client makes the requests that the kernel would, without a mount.
type client struct{ *server }

func connect(tree Tree) client {
	c := client{newServer(tree, Options{})}
	c.GetAttr(nil, &fuse.GetAttrIn{InHeader: fuse.InHeader{NodeId: fuse.FUSE_ROOT_ID}}, new(fuse.AttrOut))
	return c
}

func errorOf(status fuse.Status) error {
	if status.Ok() {
		return nil
	}
	return syscall.Errno(status)
}

func (c client) lookUp(dir uint64, path string) (entry fuse.EntryOut, err error) {
	for name := range strings.SplitSeq(path, "/") {
		entry = fuse.EntryOut{}
		if err := errorOf(c.Lookup(nil, &fuse.InHeader{NodeId: dir}, name, &entry)); err != nil {
			return entry, err
		}
		dir = entry.NodeId
	}
	return entry, nil
}

func (c client) entry(path string) *fuse.EntryOut {
	return new(must(c.lookUp(fuse.FUSE_ROOT_ID, path)))
}

func (c client) readNode(id uint64) (string, error) {
	result, status := c.Read(nil, &fuse.ReadIn{InHeader: fuse.InHeader{NodeId: id}, Size: 4096}, nil)
	if !status.Ok() {
		return "", errorOf(status)
	}
	defer result.Done()
	data, status := result.Bytes(nil)
	return string(data), errorOf(status)
}

func (c client) cat(dir uint64, path string) (string, error) {
	entry, err := c.lookUp(dir, path)
	if err != nil {
		return "", err
	}
	return c.readNode(entry.NodeId)
}

// listAfterDots asks for a folder's own entries.
func (c client) listAfterDots(dir uint64) error {
	const afterDots = 2
	in := &fuse.ReadIn{InHeader: fuse.InHeader{NodeId: dir}, Offset: afterDots}
	return errorOf(c.ReadDir(nil, in, fuse.NewDirEntryList(make([]byte, 4096), afterDots)))
}

var errnos = map[error]syscall.Errno{
	fault.Corrupt.New("damage"):   syscall.EIO,
	fault.Locked.New("no key"):    syscall.EIO,
	errors.New("no network"):      syscall.EIO,
	fault.Invalid.New("a filter"): syscall.EINVAL,
	fault.Changed.New("a change"): syscall.ESTALE,
}

func TestALookupGivesItsErrorsNumber(t *testing.T) {
	for cause, want := range errnos {
		c := connect(treeOf(unchanging(failingFolder(cause))))
		if _, err := c.lookUp(fuse.FUSE_ROOT_ID, "0"); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", cause, err, want)
		}
	}
}

func TestAListingGivesItsErrorsNumber(t *testing.T) {
	for cause, want := range errnos {
		c := connect(treeOf(unchanging(failingFolder(cause))))
		if err := c.listAfterDots(fuse.FUSE_ROOT_ID); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", cause, err, want)
		}
	}
}

func TestAFailingFileHasASizeAndFailsItsReads(t *testing.T) {
	for cause, want := range errnos {
		c := connect(treeOf(unchanging(folder("f", failingFile(cause)))))
		entry := c.entry("f")
		if _, err := c.readNode(entry.NodeId); entry.Size != 4096 || !errors.Is(err, want) {
			t.Errorf("%v: got the size %d and %v, want %v", cause, entry.Size, err, want)
		}
	}
}

func TestTheTreeIsToldOfFailuresButNotOfMissingNames(t *testing.T) {
	var failures failureLog
	tree := treeOf(unchanging(folder("d", folder("f", failingFile(fault.Corrupt.New("damage"))))))
	tree.Failed = failures.add
	c := connect(tree)
	c.entry("d/f")
	if _, err := c.lookUp(fuse.FUSE_ROOT_ID, "d/missing"); !errors.Is(err, syscall.ENOENT) {
		t.Errorf("a missing name gave %v", err)
	}
	if failures.String() != "d/f" {
		t.Errorf("it was told of %q", failures.String())
	}
}

func TestAPassingFailureIsKeptByNobody(t *testing.T) {
	failure := errors.New("no network")
	flaky := fileOf(vfs.Whole(func(_ context.Context, dst []byte) ([]byte, error) { return append(dst, 'a'), failure }))
	c := connect(treeOf(unchanging(folder("f", flaky))))
	if timeout := c.entry("f").EntryTimeout(); timeout != 0 {
		t.Errorf("the kernel may keep it for %v", timeout)
	}
	failure = nil
	if got, err := c.cat(fuse.FUSE_ROOT_ID, "f"); got != "a" {
		t.Errorf("afterwards: got %q, %v", got, err)
	}
}

func TestAFreshFileIsMadeAtEachLookup(t *testing.T) {
	lookups := 0
	c := connect(treeOf(unchanging(vfs.Named([]string{"f"}, func(int) vfs.Node {
		lookups++
		f := textFile(strconv.Itoa(lookups))
		f.Fresh = true
		return f
	}))))
	first := c.entry("f")
	second := c.entry("f")
	if got := must(c.readNode(first.NodeId)) + must(c.readNode(second.NodeId)); got != "12" {
		t.Errorf("got %q", got)
	}
}

func TestANodeLastsUntilEachLookupIsForgotten(t *testing.T) {
	c := connect(treeOf(unchanging(folder("f", textFile("a")))))
	id := c.entry("f").NodeId
	c.entry("f")
	c.entry("f")
	c.Forget(id, 2)
	if got, err := c.readNode(id); got != "a" {
		t.Fatalf("with a lookup left: got %q, %v", got, err)
	}
	c.Forget(id, 1)
	if _, err := c.readNode(id); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("with none left: got %v", err)
	}
}

func TestAPathKeepsItsInodeNumberWhenItIsForgotten(t *testing.T) {
	c := connect(treeOf(unchanging(folder("f", textFile("a")))))
	before := c.entry("f")
	c.Forget(before.NodeId, 1)
	if after := c.entry("f"); after.Ino != before.Ino {
		t.Errorf("it was %d, and is %d", before.Ino, after.Ino)
	}
}

func emptyFolders(count int) vfs.Dir {
	empty := vfs.Named(nil, nil)
	return &vfs.Indexed{At: vfs.Below(count, func(int) vfs.Node { return empty })}
}

func TestInodeNumbersDifferAndAscendWithNumberedNames(t *testing.T) {
	c := connect(treeOf(unchanging(&vfs.Indexed{At: vfs.Below(2, func(int) vfs.Node { return emptyFolders(12) })})))
	seen := map[uint64]bool{}
	for parent := range 2 {
		var last uint64
		for i := range 12 {
			ino := c.entry(fmt.Sprint(parent, "/", i)).Ino
			if seen[ino] || ino <= last {
				t.Errorf("%d/%d has the number %d, after %d", parent, i, ino, last)
			}
			seen[ino] = true
			last = ino
		}
	}
}

// versioned shows its version in d/f.
func versioned(version uint64) vfs.Dir {
	return folder("d", folder("f", textFile(fmt.Sprint(version))))
}

// lake has numbered folders, each of which is a versioned source.
func lake(count int, weight int64) (root *fakeSource, sources []fakeSource) {
	sources = make([]fakeSource, count)
	for i := range sources {
		sources[i].show = versioned
		sources[i].weight = weight
	}
	open := func(i int) vfs.Node { return sources[i].open(context.Background()) }
	return unchanging(&vfs.Indexed{At: vfs.Below(count, open)}), sources
}

// crowdOut enters the folder 0/d, and then uses so many other sources that the first is let go.
func crowdOut(t *testing.T, count int, weight int64) (c client, first *fakeSource, entered uint64) {
	root, sources := lake(count, weight)
	c = connect(treeOf(root))
	entered = c.entry("0/d").NodeId
	for i := 1; i < count; i++ {
		c.entry(fmt.Sprint(i, "/d"))
	}
	c.review(false)
	if sources[0].retired.Load() != 1 || sources[count-1].retired.Load() != 0 || root.retired.Load() != 0 {
		t.Fatal("what was let go is not what was used least recently")
	}
	return c, &sources[0], entered
}

func TestAFolderThatWasLetGoGoesOnWorking(t *testing.T) {
	for count, weight := range map[int]int64{mostWatched + 1: 0, 20: mostWeight / 10} {
		c, _, entered := crowdOut(t, count, weight)
		if got, err := c.cat(entered, "f"); got != "1" {
			t.Errorf("of %d: got %q, %v", count, got, err)
		}
	}
}

func TestAFolderThatWasLetGoIsStaleIfItsSourceHasChanged(t *testing.T) {
	c, source, entered := crowdOut(t, mostWatched+1, 0)
	source.changes.Add(1)
	if got, err := c.cat(entered, "f"); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPathThatWasLetGoLeadsToTheNewVersion(t *testing.T) {
	c, source, _ := crowdOut(t, mostWatched+1, 0)
	source.changes.Add(1)
	if got, err := c.cat(fuse.FUSE_ROOT_ID, "0/d/f"); got != "2" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFewSnapshotsAreKeptHoweverHeavy(t *testing.T) {
	root, sources := lake(2, 2*mostWeight)
	c := connect(treeOf(root))
	c.entry("0/d")
	c.entry("1/d")
	c.review(false)
	if sources[0].retired.Load() != 0 {
		t.Error("the first was let go")
	}
}

func TestAForgottenSnapshotIsRetired(t *testing.T) {
	root, sources := lake(1, 0)
	c := connect(treeOf(root))
	c.Forget(c.entry("0").NodeId, 1)
	if retired := sources[0].retired.Load(); retired != 1 {
		t.Errorf("it was retired %d times", retired)
	}
}

func TestALookupThatMeetsAChangeTriesTheNewVersion(t *testing.T) {
	var opened atomic.Int64
	c := connect(treeOf(&fakeSource{show: func(uint64) vfs.Dir {
		if opened.Add(1) == 1 {
			return folder("f", failingFile(fault.Changed.New("a change")))
		}
		return folder("f", textFile("new"))
	}}))
	if got, err := c.cat(fuse.FUSE_ROOT_ID, "f"); got != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAReadThatMeetsAChangeEndsItsVersion(t *testing.T) {
	var failure error
	changing := fileOf(vfs.Whole(func(_ context.Context, dst []byte) ([]byte, error) {
		return append(dst, "old"...), failure
	}))
	current := changing
	c := connect(treeOf(&fakeSource{show: func(uint64) vfs.Dir { return folder("f", current) }}))
	old := c.entry("f").NodeId
	failure = fault.Changed.New("a change")
	current = textFile("new")
	if _, err := c.readNode(old); !errors.Is(err, syscall.ESTALE) {
		t.Fatalf("the old file gave %v", err)
	}
	if got, err := c.cat(fuse.FUSE_ROOT_ID, "f"); got != "new" {
		t.Errorf("its path gave %q, %v", got, err)
	}
}

// A tool takes a file with too few blocks for one with holes.
func TestAFilesBlocksCoverItsSize(t *testing.T) {
	for size, want := range map[int]uint64{0: 0, 1: 1, 512: 1, 513: 2} {
		c := connect(treeOf(unchanging(folder("f", textFile(strings.Repeat("a", size))))))
		if got := c.entry("f").Blocks; got != want {
			t.Errorf("%d bytes have %d blocks, want %d", size, got, want)
		}
	}
}
