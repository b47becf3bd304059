// Command floor measures what FUSE itself costs. It mounts a tree of empty files that is held in
// memory, and runs a command in it: floor LISTING COMMAND..., with a listing from `pqfs ls -R`.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/fs"
	"pqfs/nodes/vfs"
)

type snapshot struct{ vfs.Dir }

func (snapshot) Open(context.Context) error   { return nil }
func (snapshot) Version() vfs.Version         { return vfs.Version{} }
func (snapshot) Stale() bool                  { return false }
func (snapshot) TrustedFor() time.Duration    { return 0 }
func (snapshot) Recheck(context.Context) bool { return false }
func (snapshot) ModTime() time.Time           { return time.Time{} }
func (snapshot) Weight() int64                { return 0 }
func (snapshot) Retire()                      {}

func load(listing string) vfs.Dir {
	empty := &vfs.File{Content: vfs.Only(vfs.Bytes(nil)), Space: cache.New(0).NewSpace()}
	open := []*vfs.Plus{{Dir: vfs.Named(nil, nil)}} // the folders from the root down to the current line
	for line := range strings.Lines(listing) {
		name, isDir := strings.CutSuffix(strings.TrimSuffix(line, "\n"), "/")
		open = open[:1+strings.Count(name, "/")]
		parent := open[len(open)-1]
		entry := vfs.Entry{Name: path.Base(name), Node: empty}
		if isDir {
			open = append(open, &vfs.Plus{Dir: parent.Dir})
			entry.Node = open[len(open)-1]
		}
		parent.Extra = append(parent.Extra, entry)
	}
	return open[0]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	listing := must(os.ReadFile(os.Args[1]))
	root := snapshot{load(string(listing))}
	point := must(os.MkdirTemp("", "floor-"))
	tree := fs.Tree{
		Root:   func(context.Context) vfs.Snapshot { return root },
		Failed: func(string, error) {},
	}
	must(fs.Start(point, tree, fs.Options{Source: "floor"}))
	// The shell enters the mount after it has started, so this process never waits on itself.
	command := exec.Command("sh", append([]string{"-c", `cd "$0" && exec "$@"`, point}, os.Args[2:]...)...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if err := errors.Join(command.Run(), fs.Unmount(point), os.Remove(point)); err != nil {
		log.Fatal(err)
	}
}
