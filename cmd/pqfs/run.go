package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] SOURCE... [-- COMMAND...]",
		Short: "Mount sources, run a command in the tree, and unmount",
		Long:  "Run exits with COMMAND's status. Without a COMMAND, it starts $SHELL.",
		Example: `  pqfs run trips.parquet
  pqfs run trips.parquet -- grep -rn needle rowgroups
  pqfs run a.parquet b.parquet -- diff -r -x '*.csv' a.parquet b.parquet`,
	}
	split := func(args []string) (sources, command []string) {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
			return args[:dash], args[dash:]
		}
		return args, []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		sources, _ := split(args)
		return arguments(1, unlimited)(cmd, sources)
	}
	job := addMountFlags(cmd)
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		var command []string
		job.Sources, command = split(args)
		return job.run(ctx, command)
	})
	return cmd
}

// The statuses that shells use.
const (
	exitNotFound = 127
	exitSignal   = 128
)

func (job *mountJob) run(ctx context.Context, command []string) (err error) {
	// A relative path means what it did where it was typed, and not inside the mount.
	program, err := exec.LookPath(command[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		complain(err)
		return exit(exitNotFound)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, stopSignals...)
	starting, stopWatching := signal.NotifyContext(ctx, stopSignals...)
	defer stopWatching()
	job.Point, err = os.MkdirTemp("", "pqfs-")
	if err != nil {
		return err
	}
	defer os.Remove(job.Point) //nolint:errcheck // the server has, unless it failed
	job.Temporary = true
	server, err := job.startServer(starting)
	if err == nil {
		defer server.stop(job.Point)
	}
	if starting.Err() != nil {
		received, _ := (<-signals).(syscall.Signal)
		return exit(exitSignal + int(received))
	}
	if err != nil {
		return err
	}
	return runChild(program, command, job.Point, signals)
}

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}

// stop ends a temporary server.
func (s *server) stop(point string) {
	_ = s.input.Close() // a signal may have closed it already
	if s.Wait() != nil {
		_ = unmount(point) // it died, and left its mount behind
	}
}

// runChild runs a command in a folder, passes signals on to it, and returns its status.
func runChild(program string, command []string, folder string, signals <-chan os.Signal) error {
	child := exec.Command(program, command[1:]...)
	child.Args[0] = command[0]
	child.Dir = folder
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	if err := child.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", command[0], err)
	}
	go func() {
		for received := range signals {
			fromKeyboard := received == os.Interrupt || received == syscall.SIGQUIT
			if !fromKeyboard || !inForeground() {
				_ = child.Process.Signal(received) // it may have ended
			}
		}
	}()
	err := child.Wait()
	status, ok := child.ProcessState.Sys().(syscall.WaitStatus)
	if ok && status.Signaled() {
		return exit(exitSignal + int(status.Signal()))
	}
	if ok && err != nil {
		return exit(status.ExitStatus())
	}
	return err
}

// inForeground reports whether a terminal's Ctrl-C reaches the child by itself.
func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
