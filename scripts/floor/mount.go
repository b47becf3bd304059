package main

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/fs"
	"pqfs/nodes/vfs"
)

// snapshot is a folder that never changes.
type snapshot struct{ vfs.Dir }

func (snapshot) Open(context.Context) error   { return nil }
func (snapshot) Version() vfs.Version         { return vfs.Version{} }
func (snapshot) Stale() bool                  { return false }
func (snapshot) TrustedFor() time.Duration    { return 0 }
func (snapshot) Recheck(context.Context) bool { return false }
func (snapshot) ModTime() time.Time           { return time.Time{} }
func (snapshot) Weight() int64                { return 0 }
func (snapshot) Retire()                      {}

// load reads a folder into the cache, where its files are as pqfs's are once read-ahead has made them.
func load(folder string, space *cache.Space) vfs.Dir {
	dir := vfs.Plus{Dir: vfs.Named(nil, nil)}
	for _, entry := range must(os.ReadDir(folder)) {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			dir.Extra = append(dir.Extra, vfs.Entry{Name: entry.Name(), Node: load(path, space)})
			continue
		}
		file := &vfs.File{Content: vfs.Only(vfs.Bytes(must(os.ReadFile(path)))), Space: space, Cost: vfs.Prepared}
		must(file.Prepare(context.Background()))
		dir.Extra = append(dir.Extra, vfs.Entry{Name: entry.Name(), Node: file})
	}
	return dir
}

// mountJob loads a folder. The job then mounts it, runs a command in it, and unmounts it.
func mountJob(folder, script string) func() error {
	const unlimited = math.MaxInt64 / 8
	root := snapshot{load(folder, cache.New(unlimited).NewSpace())}
	tree := fs.Tree{
		Root:   func(context.Context) vfs.Snapshot { return root },
		Failed: func(string, error) {},
	}
	runtime.GC()
	return func() error {
		point := must(os.MkdirTemp("", "floor-"))
		must(fs.Start(point, tree, fs.Options{Source: "floor"}))
		runtime.GOMAXPROCS(parallel.Threads())
		// The shell enters the mount after it has started, so this process never waits on itself.
		command := exec.Command("sh", "-c", `cd "$0" && `+script, point)
		command.Stdout = os.Stdout
		command.Stderr = os.Stderr
		return errors.Join(command.Run(), fs.Unmount(point), os.Remove(point))
	}
}
