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
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

// readyLine is what a server writes to stderr once it has mounted. No message starts with a NUL.
const readyLine = "\x00ready"

// server is a background process. Closing its input ends it, if it is temporary or not yet ready.
type server struct {
	*exec.Cmd
	input    io.Closer
	messages *bufio.Scanner // a temporary one ends them with the reasons of the errors that it gave
}

// startServer returns once the tree is mounted. The server is a process of its own because one
// that uses its own mount, or starts a child in it, can deadlock.
func (job *mountJob) startServer(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := job.Settings.readKeys(); err != nil { // here, as the server could not read a pipe of ours
		return nil, err
	}
	progress := startProgress("") // a pipe, a salvage or a slow server takes a while
	defer progress.stop()
	cmd := exec.Command(self, "serve")
	cmd.ExtraFiles, err = job.holdStreams(ctx)
	if err != nil {
		return nil, err
	}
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
	var said []string // by the server, and by fusermount3
	lines := bufio.NewScanner(messages)
	for lines.Scan() {
		if lines.Text() != readyLine {
			said = append(said, strings.TrimPrefix(lines.Text(), "pqfs: "))
			continue
		}
		progress.stop()
		for _, warning := range said {
			complain(errors.New(warning))
		}
		return &server{Cmd: cmd, input: input, messages: lines}, nil
	}
	err = cmd.Wait()
	if len(said) == 0 {
		return nil, fmt.Errorf("the server ended before it had mounted: %w", err)
	}
	return nil, errors.New(strings.Join(said, "; "))
}

func newServe() *cobra.Command {
	return &cobra.Command{Use: "serve", Hidden: true, Args: cobra.NoArgs, RunE: action(serveInBackground)}
}

// serveInBackground is the other end of startServer.
func serveInBackground(ctx context.Context, _ []string) error {
	var job mountJob
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return fmt.Errorf("serve is started by `pqfs mount`: %w", err)
	}
	if err := job.adoptStreams(ctx); err != nil {
		return err
	}
	if job.Temporary {
		// The pipe gets a descriptor of its own, as stderr is about to be silenced.
		pipe, err := unix.FcntlInt(os.Stderr.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer job.reasons.write(os.NewFile(uintptr(pipe), "messages"))
	}
	// The input ends when the parent does, however that dies. Unless the server has detached, it ends too.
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
	ready := func() {
		if !job.Temporary {
			close(detached)
		}
		_ = os.Chdir("/") // so as not to keep the user's folder busy
		fmt.Fprintln(os.Stderr, readyLine)
		_ = unix.Dup2(int(os.Stdout.Fd()), int(os.Stderr.Fd())) // /dev/null; nobody reads the pipe meanwhile
	}
	return job.serve(ctx, ready)
}
