package nodes

import (
	"bytes"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pqfs/decode/base/fault"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/vfs"
)

// twins are two files of one size, whose footers and values differ.
func twins() (first, second []byte) {
	mark := func(writer string) []byte { return Edit(large(false), func(e *Editor) { e.Footer[6] = writer }) }
	second = mark("second")
	second[3<<20] ^= 1
	return mark("first!"), second
}

func TestAServerWithoutTagsCannotMixTwoObjects(t *testing.T) {
	data, replacement := twins()
	url := serve(t, &data, func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Del("ETag")
		return false
	})
	v := openWith(t, url, Options{})
	v.cat("rows/head.csv")
	data = replacement
	v.fails("rows/all.csv", "changed")
	if !v.root.Stale() {
		t.Error("the tree will not follow")
	}
}

// changing calls change once the first bytes have been written.
type changing struct {
	bytes.Buffer
	change func()
}

func (c *changing) Write(data []byte) (int, error) {
	if c.Len() == 0 {
		c.change()
	}
	return c.Buffer.Write(data)
}

func TestAnExportOutlastsChangesThatLeaveTheBytes(t *testing.T) {
	path := Write(t, large(false))
	v := openWith(t, path, Options{})
	Must(0, os.Chmod(path, 0o640))
	out := &changing{change: func() { Must(0, os.Link(path, path+".link")) }}
	err := v.file("rows/all.csv").Stream(t.Context(), out)
	if err != nil || strings.Count(out.String(), "\n") != 1+64<<14 {
		t.Errorf("%d bytes, %v", out.Len(), err)
	}
}

func TestARewriteThatPutsTheTimeBackIsNoticed(t *testing.T) {
	first, second := twins()
	path := Write(t, first)
	v := openWith(t, path, Options{})
	modified := Must(os.Stat(path)).ModTime()
	Must(0, os.WriteFile(path, second, 0o600))
	Must(0, os.Chtimes(path, modified, modified))
	v.fails("rows/all.csv", "changed")
}

func TestAWriterWithASharedMappingIsNoticed(t *testing.T) {
	first, second := twins()
	path := Write(t, first)
	writer := Must(os.OpenFile(path, os.O_RDWR, 0))
	mapped := Must(syscall.Mmap(int(writer.Fd()), 0, len(first), syscall.PROT_WRITE, syscall.MAP_SHARED))
	copy(mapped, first) // only the first write to a page moves the time stamps
	v := openWith(t, path, Options{})
	err := v.file("rows/all.csv").Stream(t.Context(), &changing{change: func() { copy(mapped, second) }})
	if err == nil || fault.KindOf(err) != fault.Changed || !v.root.Stale() {
		t.Errorf("got %v", err)
	}
	Must(0, syscall.Munmap(mapped))
	Must(0, writer.Close())
}

func TestRacingLookupsOpenAChangedSourceOnce(t *testing.T) {
	readsFor := func(lookups int) int64 {
		path := Write(t, Read("special.parquet"))
		tree := Must(New(t.Context(), []string{path, Path("plain.parquet")}, Options{}))
		root, _ := tree.Root(t.Context())
		Must(0, os.Rename(Write(t, Read("indexed.parquet")), path))
		start := make(chan struct{})
		var racers sync.WaitGroup
		for range lookups {
			racers.Go(func() {
				<-start
				found := Must(root.Lookup(t.Context(), "test.parquet")).(vfs.Snapshot)
				Must(found.Lookup(t.Context(), "schema.txt"))
				if found.Stale() {
					t.Error("a lookup found the old version")
				}
			})
		}
		close(start)
		racers.Wait()
		return tree.Stats().SourceReads
	}
	alone := readsFor(1)
	if racing := readsFor(16); racing != alone {
		t.Errorf("racing lookups took %d reads, and one takes %d", racing, alone)
	}
}
