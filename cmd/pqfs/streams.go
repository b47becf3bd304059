package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"pqfs/decode/source"
)

// A server does not share the standard input of the process that starts it, nor its <(command) pipes. So
// that process reads them into files, and the server inherits those.

// firstInherited is the descriptor of exec.Cmd's first extra file.
const firstInherited = 3

// holdStreams returns the files for the server to inherit, and notes in the job what each stands for.
func (job *mountJob) holdStreams(ctx context.Context) ([]*os.File, error) {
	var files []*os.File
	for _, typed := range append(slices.Clone(job.Sources), job.Settings.Like) {
		descriptor, isStream := source.Descriptor(typed)
		if !isStream || slices.Contains(job.Streams, descriptor) { // the server refuses a repeated one
			continue
		}
		file, err := source.Hold(ctx, descriptor)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.StreamName(typed), err)
		}
		files = append(files, file)
		job.Streams = append(job.Streams, descriptor)
	}
	return files, nil
}

// adoptStreams is the server's end of holdStreams.
func (job *mountJob) adoptStreams(ctx context.Context) error {
	for i, descriptor := range job.Streams {
		unix.CloseOnExec(firstInherited + i)
		if err := source.Adopt(ctx, descriptor, os.NewFile(uintptr(firstInherited+i), "input")); err != nil {
			return err
		}
	}
	return nil
}

// commandInput is the standard input of run's command. If ours was a source, that is the terminal, so that
// a shell or a pager still works. Without a terminal it is nil, and the command reads nothing.
func (job *mountJob) commandInput() *os.File {
	if !slices.Contains(job.Streams, unix.Stdin) {
		return os.Stdin
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	return terminal
}
