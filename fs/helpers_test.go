package fs

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/nodes/vfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eventually waits far longer than anything should take, as it must not time anything.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func fileOf(content vfs.Content) *vfs.File {
	return &vfs.File{Content: content, Space: cache.New(0).NewSpace()}
}

func textFile(text string) *vfs.File { return fileOf(vfs.Only(vfs.Bytes([]byte(text)))) }

func failingFile(err error) *vfs.File {
	return fileOf(func(context.Context, *vfs.Reading) vfs.Parts { return vfs.Failed(err) })
}

func folder(name string, node vfs.Node) vfs.Dir {
	return vfs.Named([]string{name}, func(int) vfs.Node { return node })
}

// failingFolder can be neither listed nor searched.
func failingFolder(err error) vfs.Dir {
	return &vfs.Indexed{At: func(context.Context, int) (vfs.Node, error) { return nil, err }}
}

// fakeSource is something that changes. It has a version, and shows what show makes of that.
type fakeSource struct {
	show             func(version uint64) vfs.Dir
	weight           int64
	trustedFor       time.Duration
	changes, retired atomic.Uint64
	questions        atomic.Int64
}

func unchanging(dir vfs.Dir) *fakeSource {
	return &fakeSource{show: func(uint64) vfs.Dir { return dir }}
}

func (s *fakeSource) version() uint64 { return s.changes.Load() + 1 }

func (s *fakeSource) open(context.Context) vfs.Snapshot {
	version := s.version()
	return &fakeSnapshot{Dir: s.show(version), source: s, version: version}
}

type fakeSnapshot struct {
	vfs.Dir
	source  *fakeSource
	version uint64
}

func (s *fakeSnapshot) Stale() bool {
	s.source.questions.Add(1)
	return s.version != s.source.version()
}

func (s *fakeSnapshot) Recheck(context.Context) bool { return s.Stale() }
func (s *fakeSnapshot) TrustedFor() time.Duration    { return s.source.trustedFor }
func (s *fakeSnapshot) ModTime() time.Time           { return time.Unix(int64(s.version), 0) }
func (s *fakeSnapshot) Open(context.Context) error   { return nil }
func (s *fakeSnapshot) Version() vfs.Version         { return vfs.Version{ID: s.version} }
func (s *fakeSnapshot) Weight() int64                { return s.source.weight }
func (s *fakeSnapshot) Retire()                      { s.source.retired.Add(1) }

// failureLog has the paths that a tree has been told about.
type failureLog struct {
	mu    sync.Mutex
	paths []string
}

func (l *failureLog) add(path string, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paths = append(l.paths, path)
}

func (l *failureLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.paths, " ")
}

func treeOf(root *fakeSource) Tree {
	return Tree{Root: root.open, Failed: func(string, error) {}}
}

// needFUSE skips a test if nothing can be mounted, but fails it under CI.
func needFUSE(t *testing.T, err error) {
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI needs FUSE: %v", err)
	} else if err != nil {
		t.Skipf("it needs FUSE: %v", err)
	}
}

// mountTree returns the mount point. Read it only through inside: a process that reads its own mount can deadlock.
func mountTree(t *testing.T, tree Tree) string {
	point := must(Resolve(t.TempDir()))
	_, err := Start(point, tree, Options{Source: "test"})
	needFUSE(t, err)
	t.Cleanup(func() { _ = Unmount(point) }) // the test may have done so
	return point
}

// inside runs a script in a mount, and returns all that it prints, even if it fails.
func inside(point, script string) string {
	cmd := exec.Command("sh", "-c", `cd "$0" || exit; `+script, point)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	output, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(output))
}
