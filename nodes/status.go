package nodes

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pqfs/decode/text"
	"pqfs/nodes/describe"
	"pqfs/nodes/vfs"
)

const statusName = ".pqfs"

// root is a snapshot with .pqfs added.
type root struct {
	vfs.Snapshot
	entries vfs.Plus
}

func (t *Tree) withStatus(s vfs.Snapshot) vfs.Snapshot {
	status := vfs.Entry{Name: statusName, Node: statusTable.Of(t), Unlisted: true}
	return root{Snapshot: s, entries: vfs.Plus{Dir: s, Extra: []vfs.Entry{status}}}
}

func (r root) List(ctx context.Context, from int) vfs.Entries { return r.entries.List(ctx, from) }

func (r root) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	return r.entries.Lookup(ctx, name)
}

var statusTable = vfs.Table[*Tree]{
	{Name: "stats.json", Make: (*Tree).statsFile},
	{Name: "errors.txt", Make: (*Tree).errorsFile},
}

func (t *Tree) statsFile() vfs.Node  { return t.statusFile(t.stats()) }
func (t *Tree) errorsFile() vfs.Node { return t.statusFile(t.failures.text()) }

// statusFile holds what was true at one lookup. The next lookup makes another.
func (t *Tree) statusFile(data []byte) *vfs.File {
	return &vfs.File{Content: vfs.Only(vfs.Bytes(data)), Space: t.space, Fresh: true}
}

// Stats is .pqfs/stats.json.
type Stats struct {
	PID               int   `json:"pid"`
	PagesDecompressed int64 `json:"pages_decompressed"`
	SourceReads       int64 `json:"source_reads"`
	SourceBytesRead   int64 `json:"source_bytes_read"`
	CacheBytes        int64 `json:"cache_bytes"`
	Goroutines        int   `json:"goroutines"`
}

// Stats counts the work done so far.
func (t *Tree) Stats() Stats {
	return Stats{
		PID:               os.Getpid(),
		PagesDecompressed: t.files.Decompressed.Load(),
		SourceReads:       t.system.Reads.Load(),
		SourceBytesRead:   t.system.BytesRead.Load(),
		CacheBytes:        t.cache.Bytes(),
		Goroutines:        runtime.NumGoroutine(),
	}
}

func (t *Tree) stats() []byte {
	out, _ := json.MarshalIndent(t.Stats(), "", "  ") // integers always marshal
	return append(out, '\n')
}

// failures holds the latest distinct failures, oldest first.
type failures struct {
	mu    sync.Mutex
	lines []string
}

// Failed records why a path could not be read, for .pqfs/errors.txt.
func (t *Tree) Failed(path string, err error) {
	const kept = 200
	f := &t.failures
	line := text.Printable(path) + ": " + oneLine(err) + "\n"
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lines = slices.DeleteFunc(f.lines, func(old string) bool { return old == line })
	f.lines = append(f.lines, line)
	f.lines = f.lines[max(len(f.lines)-kept, 0):]
}

func (f *failures) text() []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return []byte(strings.Join(f.lines, ""))
}

func oneLine(err error) string { return text.Printable(describe.Error(err)) }
