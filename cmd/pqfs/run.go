package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] SOURCE... [-- COMMAND...]",
		Short: "Mount sources, run a command in the tree, and unmount",
		Long: `Run exits with COMMAND's status. Without a COMMAND, it starts $SHELL. If the tree gave COMMAND
errors, run then prints their reasons.

COMMAND starts at the tree's root, so its relative paths are the tree's. Only the program and its
script, as in "python count.py", are found in the folder that you came from. That folder is in
$PQFS_ORIGIN.`,
		Example: `  pqfs run trips.parquet
  pqfs run trips.parquet -- grep -rn needle rowgroups
  pqfs run a.parquet b.parquet -- diff -r -x '*.csv' a.parquet b.parquet
  pqfs run trips.parquet -- sh -c 'cp reports/*.csv "$PQFS_ORIGIN"'`,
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
	origin, err := os.Getwd()
	if err != nil {
		origin = os.Getenv("PWD") // the folder has been removed, which a command need not mind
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
	return runChild(job.child(program, command, origin), signals)
}

// child prepares a command that was typed in the folder origin to run in the mount.
func (job *mountJob) child(program string, command []string, origin string) *exec.Cmd {
	child := exec.Command(program, withScriptFound(command, origin)[1:]...)
	if !strings.Contains(command[0], "/") { // otherwise it stays whole: .venv/bin/python finds its packages by it
		child.Args[0] = command[0]
	}
	child.Dir = job.Point
	child.Env = append(child.Environ(), "PQFS_ORIGIN="+origin)
	if input := job.commandInput(); input != nil {
		child.Stdin = input
	}
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	return child
}

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}

// stop ends a temporary server, and prints the reasons of the errors that it gave.
func (s *server) stop(point string) {
	_ = s.input.Close() // a signal may have closed it already
	for s.messages.Scan() {
		complain(errors.New(s.messages.Text()))
	}
	if s.Wait() != nil {
		_ = unmount(point) // it died, and left its mount behind
	}
}

// runChild runs a command, passes signals on to it, and returns its status.
func runChild(child *exec.Cmd, signals <-chan os.Signal) error {
	if err := child.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", child.Args[0], err)
	}
	go func() {
		for received := range signals {
			fromKeyboard := received == os.Interrupt || received == syscall.SIGQUIT
			if !fromKeyboard || !inForeground(child) {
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
func inForeground(child *exec.Cmd) bool {
	input, hasInput := child.Stdin.(*os.File)
	if !hasInput {
		return false
	}
	group, err := unix.IoctlGetInt(int(input.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
