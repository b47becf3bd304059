package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/source"
	"pqfs/fs"
	"pqfs/nodes"
	"pqfs/nodes/vfs"
)

// mountJob is all that a server needs. It goes to a background process through a pipe, so that
// no key or signed URL is in that process's arguments.
type mountJob struct {
	Settings *settings
	Sources  []string
	Streams  []int // the descriptors that sources name, in the order of the files that the server inherits
	Point    string
	fs.Access
	Temporary bool // it ends with the process that started it, and removes its mount point

	reasons reasons // filled in by the server
}

// serve mounts the tree, calls ready, and returns when it has been unmounted.
func (job *mountJob) serve(ctx context.Context, ready func()) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	point, err := fs.Resolve(job.Point)
	if err != nil {
		return fmt.Errorf("%s: %w", job.Point, err)
	}
	tree, err := job.Settings.open(ctx, job.Sources, point)
	if err != nil {
		return err
	}
	shown, err := describeSources(tree, point)
	if err != nil {
		return fmt.Errorf("%s: %w", job.Point, err)
	}
	first, err := openRoot(ctx, tree)
	if err != nil {
		return err
	}
	undo, err := fs.Prepare(point)
	if err != nil {
		return fmt.Errorf("%s: %w", job.Point, err)
	}
	served := fs.Tree{Root: rootsAfter(first, tree), Failed: tree.Failed}
	if job.Temporary {
		served.Refused = job.reasons.add
	}
	mount, err := fs.Start(point, served, fs.Options{Source: shown, Access: job.Access})
	if err != nil {
		undo()
		return fmt.Errorf("%s: %w", job.Point, err)
	}
	if job.Temporary {
		defer os.Remove(point) //nolint:errcheck // nobody is left to tell
	}
	// go-fuse has by now chosen as many readers as there were threads. They take turns, so fewer stay warmer.
	runtime.GOMAXPROCS(parallel.Threads())
	ready()
	return mount.Wait(ctx)
}

// rootsAfter returns a function that gives the root that is open already, and from then on new ones.
func rootsAfter(first vfs.Snapshot, tree *nodes.Tree) func(context.Context) vfs.Snapshot {
	unused := make(chan vfs.Snapshot, 1)
	unused <- first
	return func(ctx context.Context) vfs.Snapshot {
		select {
		case root := <-unused:
			return root
		default:
			root, _ := tree.Root(ctx) // the tree shows the errors
			return root
		}
	}
}

// openRoot fails for a source that shows nothing. One that only lacks a key still shows something.
func openRoot(ctx context.Context, tree *nodes.Tree) (vfs.Snapshot, error) {
	root, problems := tree.Root(ctx)
	for _, problem := range problems {
		if fault.KindOf(problem) != fault.Locked {
			return nil, problem
		}
	}
	for _, problem := range problems {
		complain(problem)
	}
	return root, nil
}

// describeSources names the sources for the mount table, and makes sure that none is under point.
func describeSources(tree *nodes.Tree, point string) (string, error) {
	var names []string
	for _, location := range tree.Locations() {
		path, local := source.LocalPath(location)
		if !local {
			path = location.String()
		} else if isUnder(path, point) {
			return "", fmt.Errorf("a mount there would hide the source %s", location)
		}
		names = append(names, path)
	}
	const longest = 1024 // all of a mount's options must fit in a page of memory
	if joined := strings.Join(names, "+"); len(joined) < longest || len(names) == 1 {
		return joined, nil
	}
	return fmt.Sprintf("%s+%d more", names[0], len(names)-1), nil
}

// isUnder reports whether a path leads to a folder, or to something in it.
func isUnder(path, folder string) bool {
	resolved, err := fs.Resolve(path)
	return err == nil && (resolved == folder || strings.HasPrefix(resolved, folder+string(filepath.Separator)))
}
