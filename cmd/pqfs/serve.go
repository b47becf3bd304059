package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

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
	Point    string
	fs.Access
	Temporary bool // it ends with the process that started it, and removes its mount point
}

// serve mounts the tree, calls ready, and returns when it has been unmounted.
func (job *mountJob) serve(ctx context.Context, ready func()) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	runtime.GOMAXPROCS(parallel.Threads())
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
	roots := make(chan vfs.Snapshot, 1)
	roots <- first
	mount, err := fs.Start(
		point,
		fs.Tree{Failed: tree.Failed, Sweep: tree.Sweep, Root: func(ctx context.Context) (root vfs.Snapshot) {
			select {
			case root = <-roots:
			default:
				root, _ = tree.Root(ctx) // the tree shows the errors
			}
			return root
		}},
		fs.Options{Source: shown, Access: job.Access},
	)
	if err != nil {
		undo()
		return fmt.Errorf("%s: %w", job.Point, err)
	}
	if job.Temporary {
		defer os.Remove(point) //nolint:errcheck // nobody is left to tell
	}
	ready()
	return mount.Wait(ctx)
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
		} else if real, err := fs.Resolve(path); err == nil && (real == point || strings.HasPrefix(real, point+string(filepath.Separator))) {
			return "", fmt.Errorf("a mount there would hide the source %s", location)
		}
		names = append(names, path)
	}
	if joined := strings.Join(names, "+"); len(joined) < 1024 || len(names) == 1 {
		return joined, nil
	}
	return fmt.Sprintf("%s+%d more", names[0], len(names)-1), nil
}

const readyLine = "\x00ready"

// server is a background process. Closing its input ends it, if it is temporary or not yet ready.
type server struct {
	*exec.Cmd
	input io.Closer
}

// startServer returns once the tree is mounted. The server is a process of its own because one
// that uses its own mount, or starts a child in it, can deadlock.
func (job *mountJob) startServer(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err = errors.Join(err, job.Settings.readKeys()); err != nil {
		return nil, err
	}
	cmd := exec.Command(self, "serve")
	cmd.Args[0] = "pqfs"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, inputErr := cmd.StdinPipe()
	messages, messagesErr := cmd.StderrPipe()
	if err := errors.Join(inputErr, messagesErr, cmd.Start()); err != nil {
		return nil, err
	}
	if err := gob.NewEncoder(input).Encode(job); err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = input.Close() }) // the server then gives up
	defer stopWatching()
	progress := startProgress("") // a salvage or a slow server takes a while
	defer progress.stop()
	var said []string // by the server, and by fusermount3
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if lines.Text() != readyLine {
			said = append(said, strings.TrimPrefix(lines.Text(), "pqfs: "))
			continue
		}
		progress.stop()
		for _, warning := range said {
			complain(errors.New(warning))
		}
		return &server{cmd, input}, nil
	}
	if err := cmd.Wait(); len(said) == 0 {
		return nil, fmt.Errorf("the server ended before it had mounted: %w", err)
	}
	return nil, errors.New(strings.Join(said, "; "))
}

func newServe() *cobra.Command {
	return &cobra.Command{
		Use:    "serve",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			var job mountJob
			if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
				return fmt.Errorf("serve is started by `pqfs mount`: %w", err)
			}
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			detached := make(chan struct{})
			go func() {
				_, _ = io.Copy(io.Discard, os.Stdin)
				select {
				case <-detached:
				default:
					cancel()
				}
			}()
			return job.serve(ctx, func() {
				if !job.Temporary {
					close(detached)
				}
				_ = os.Chdir("/") // so as not to keep the user's folder busy
				fmt.Fprintln(os.Stderr, readyLine)
				_ = unix.Dup2(int(os.Stdout.Fd()), int(os.Stderr.Fd())) // /dev/null; nobody reads the pipe now
			})
		}),
	}
}
