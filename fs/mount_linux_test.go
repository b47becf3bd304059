package fs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/decode/base/fault"
	"pqfs/nodes/vfs"
)

func TestToolsSeeAFailingFileAndItsError(t *testing.T) {
	point := mountTree(t, treeOf(unchanging(folder("f", failingFile(fault.Corrupt.New("damage"))))))
	if got := inside(point, "stat -c '%n %s' *; cat f"); got != "f 4096\ncat: f: Input/output error" {
		t.Error(got)
	}
}

// vim's file browser marks a file that passes this test as a program.
func TestOnlyFoldersPassForExecutable(t *testing.T) {
	point := mountTree(t, treeOf(unchanging(folder("f", textFile("a")))))
	if got := inside(point, "for name in f .; do test -x $name && echo $name; done"); got != "." {
		t.Error(got)
	}
}

func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	panicking := &vfs.Open{
		Dir:   folder("f", textFile("a")),
		Other: func(context.Context, string) (vfs.Node, error) { panic("a bug") },
	}
	point := mountTree(t, treeOf(unchanging(panicking)))
	if got := inside(point, "cat other f"); got != "cat: other: Input/output error\na" {
		t.Error(got)
	}
}

// The listing takes many requests, each of which must count the unlisted entries before it.
func TestALongListingHasEachListedNameOnce(t *testing.T) {
	dir := vfs.Plus{Dir: vfs.Named(nil, nil)}
	want := []string{".", ".."}
	for i := range 3000 {
		entry := vfs.Entry{Name: strconv.Itoa(i), Node: dir.Dir, Unlisted: i%7 == 0}
		dir.Extra = append(dir.Extra, entry)
		if !entry.Unlisted {
			want = append(want, entry.Name)
		}
	}
	if got := strings.Fields(inside(mountTree(t, treeOf(unchanging(dir))), "ls -f")); !slices.Equal(got, want) {
		t.Errorf("got %d names, want %d", len(got), len(want))
	}
}

func TestAListingMakesNoHeavyFile(t *testing.T) {
	var made atomic.Bool
	heavy := fileOf(vfs.Whole(func(_ context.Context, dst []byte) ([]byte, error) {
		made.Store(true)
		return dst, nil
	}))
	if got := inside(mountTree(t, treeOf(unchanging(folder("f", heavy)))), "ls"); got != "f" || made.Load() {
		t.Errorf("got %q, and made is %v", got, made.Load())
	}
}

// A listing pushes a prepared file into the page cache, whose pages do not end where its segments do.
func TestAPushedFileHasTheRightBytes(t *testing.T) {
	data := make([]byte, 30_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	cuts := []int{0, 10, 20, 4096, 9000, 20_000, 29_990, len(data)}
	f := fileOf(func(context.Context, *vfs.Reading) vfs.Parts {
		return func(yield func(vfs.Part, error) bool) {
			for i := 1; i < len(cuts) && yield(vfs.Bytes(data[cuts[i-1]:cuts[i]]), nil); i++ {
			}
		}
	})
	f.Cost = vfs.Prepared
	var asked atomic.Bool
	f.Touched = func(context.Context) { asked.Store(true) }
	got := inside(mountTree(t, treeOf(unchanging(folder("f", f)))), "ls >/dev/null; od -An -v -tx1 f")
	if strings.Join(strings.Fields(got), "") != fmt.Sprintf("%x", data) {
		t.Error("the bytes differ")
	}
	if asked.Load() {
		t.Error("the kernel had to ask for them")
	}
}

func TestAMountFollowsItsSource(t *testing.T) {
	source := &fakeSource{show: versioned}
	point := mountTree(t, treeOf(source))
	for _, want := range []string{"1 1", "2 2"} {
		eventually(t, "the text and the time were "+want, func() bool {
			return inside(point, `echo "$(cat d/f) $(stat -c %Y d/f)"`) == want
		})
		source.changes.Add(1)
	}
}

// The kernel knows only the oldest and the newest file. The test itself looks up all between, which is quicker.
func TestTheKernelIsAskedToForgetTheOldestInodes(t *testing.T) {
	var lookups [2]atomic.Int64
	files := vfs.Named([]string{"oldest", "newest"}, func(i int) vfs.Node {
		lookups[i].Add(1)
		return textFile("a")
	})
	many := emptyFolders(mostInodes)
	c := connect(treeOf(unchanging(&vfs.Open{Dir: files, Other: many.Lookup})))
	point := must(Resolve(t.TempDir()))
	kernel, err := fuse.NewServer(c.server, point, &fuse.MountOptions{Name: "pqfs", DirectMount: true})
	needFUSE(t, err)
	go kernel.Serve()
	defer func() { must(0, Unmount(point)) }()

	inside(point, "cat oldest")
	for i := range mostInodes {
		c.Lookup(nil, &fuse.InHeader{NodeId: fuse.FUSE_ROOT_ID}, strconv.Itoa(i), new(fuse.EntryOut))
	}
	inside(point, "cat newest")
	c.prune()
	eventually(t, "the oldest was looked up again", func() bool {
		return inside(point, "cat oldest newest") == "aa" && lookups[0].Load() > 1
	})
	if lookups[1].Load() != 1 {
		t.Error("the newest was forgotten too")
	}
}

func TestPrepareRefusesALiveMount(t *testing.T) {
	point := mountTree(t, treeOf(&fakeSource{show: versioned}))
	if _, err := Prepare(point); err == nil || !strings.Contains(err.Error(), "test is mounted there already") {
		t.Errorf("got %v", err)
	}
}

func TestWaitUnmountsWhenItsContextEnds(t *testing.T) {
	point := must(Resolve(t.TempDir()))
	m, err := Start(point, treeOf(&fakeSource{show: versioned}), Options{Source: "test"})
	needFUSE(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(0, m.Wait(ctx))
	if strings.Contains(string(must(os.ReadFile("/proc/self/mounts"))), point) {
		t.Errorf("it was still mounted; unmounting gave %v", Unmount(point))
	}
}
