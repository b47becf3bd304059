package source

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// StandardInput is how a user names it as a source.
const StandardInput = "-"

// Descriptor returns the number of the process's open file that a source names, if it names one: standard
// input, or what a shell makes of <(command).
func Descriptor(typed string) (int, bool) {
	if typed == StandardInput || typed == "/dev/stdin" {
		return unix.Stdin, true
	}
	for _, folder := range []string{"/dev/fd/", "/proc/self/fd/"} {
		if name, ok := strings.CutPrefix(typed, folder); ok {
			number, err := strconv.ParseUint(name, 10, 31)
			return int(number), err == nil
		}
	}
	return 0, false
}

// stream is a source that the process was given open. It has no path by which to open it again.
type stream struct {
	system     *System
	typed      string
	descriptor int
}

func (s *System) locateStream(typed string, descriptor int) (Location, error) {
	located := &stream{system: s, typed: typed, descriptor: descriptor}
	if _, repeated := s.streams.LoadOrStore(descriptor, located); repeated {
		return nil, fault.Invalid.New("%s is given twice, but can be read only once", located)
	}
	return located, nil
}

func (s *stream) Name() string { return path.Base(s.String()) }

func (s *stream) String() string { return StreamName(s.typed) }

// StreamName is what messages call a source that names a descriptor.
func StreamName(typed string) string {
	if typed == StandardInput {
		return "stdin"
	}
	return typed
}

func (s *stream) Open(ctx context.Context) (Version, error) {
	file, err := Hold(ctx, s.descriptor)
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	if err := fstat(file, &st); err != nil {
		return nil, err
	}
	version := localVersion{path: s.typed, held: file, stamp: stampOf(&st)}
	return &localFile{localVersion: version, system: s.system}, nil
}

// holding is the outcome of reading a descriptor. A failure is kept too, as it may have used up half a pipe.
type holding struct {
	file *os.File
	err  error
}

// holdings maps a descriptor to its *parallel.Once[holding]. Descriptors belong to the process, and so
// this belongs to no System. Its files stay open until the process ends.
var holdings sync.Map

func holdingOf(descriptor int) *parallel.Once[holding] {
	stored, _ := holdings.LoadOrStore(descriptor, &parallel.Once[holding]{})
	once, _ := stored.(*parallel.Once[holding])
	return once
}

// Hold returns a regular file with a descriptor's bytes. Parquet is read from its end, so a pipe is first
// copied to a temporary file that has no name. The caller must not close the file.
func Hold(ctx context.Context, descriptor int) (*os.File, error) {
	held, err := holdingOf(descriptor).Get(ctx, func() (holding, error) {
		file, err := regularFile(ctx, descriptor)
		return holding{file, err}, nil
	})
	if err != nil {
		return nil, err
	}
	return held.file, held.err
}

// Adopt has this process read a file that another got from Hold, wherever a source names that descriptor.
func Adopt(ctx context.Context, descriptor int, file *os.File) error {
	_, err := holdingOf(descriptor).Get(ctx, func() (holding, error) { return holding{file: file}, nil })
	return err
}

func regularFile(ctx context.Context, descriptor int) (*os.File, error) {
	if term.IsTerminal(descriptor) {
		return nil, fault.Invalid.New("it is a terminal; pipe or redirect a Parquet file into it")
	}
	var st unix.Stat_t
	if err := unix.Fstat(descriptor, &st); err != nil {
		return nil, fault.Invalid.New("it is not open")
	}
	kind := st.Mode & unix.S_IFMT
	if kind != unix.S_IFREG && kind != unix.S_IFIFO && kind != unix.S_IFSOCK {
		return nil, fault.Invalid.New("it is neither a file nor a pipe; pipe or redirect a Parquet file into it")
	}
	input, err := duplicate(uintptr(descriptor))
	if err != nil {
		return nil, err
	}
	// Where an earlier program has read the start of a file, the input is only the rest.
	if offset, err := input.Seek(0, io.SeekCurrent); kind == unix.S_IFREG && err == nil && offset == 0 {
		return input, nil
	}
	defer input.Close() //nolint:errcheck // nothing was written
	return spool(ctx, input)
}

func duplicate(descriptor uintptr) (*os.File, error) {
	copied, err := unix.FcntlInt(descriptor, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "input"), nil
}

// spool copies the input to a file that is unlinked first, so that nothing is left however the process ends.
func spool(ctx context.Context, input *os.File) (*os.File, error) {
	failed := func(err error) error {
		return fmt.Errorf("cannot keep the pipe's bytes in %s (TMPDIR): %w", os.TempDir(), withoutPath(err))
	}
	file, err := os.CreateTemp("", "pqfs-input-")
	if err != nil {
		return nil, failed(err)
	}
	err = os.Remove(file.Name())
	if err == nil {
		err = copyUntilCancelled(ctx, file, input)
	}
	if err != nil {
		_ = file.Close() // its bytes are of no use
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, failed(err)
	}
	return file, nil
}

// copyUntilCancelled leaves the copy behind if ctx ends, as a read of an inherited pipe cannot be interrupted.
func copyUntilCancelled(ctx context.Context, to, from *os.File) error {
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(to, from)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
