package vfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"syscall"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// FailedSize is shown for a file that cannot be made. It keeps its place, so that globs do not
// drop it, and has a size, so that it does not read as empty.
const FailedSize = 4096

// Cost is what making a file would take.
type Cost uint8

// The costs.
const (
	Heavy    Cost = iota // decompression, or a pass over the whole source
	Light                // little, and no decompression
	Prepared             // it is being made, for a reader who is expected to ask
	Watched              // as Prepared, and Touched must learn whether the reader does ask
)

// File is a sequence of segments, each made alone. That one mechanism gives exact sizes, reads at
// any offset, parallel work and bounded memory. Sizes outlive the cached segments.
// Once its fields are set, it is safe to share.
type File struct {
	Content Content
	Space   *cache.Space
	// Key, if set, lets files with the same content share segments. It may have up to three numbers.
	Key  cache.Key
	Cost Cost
	// Fresh marks a file that may differ at each lookup.
	Fresh bool
	// Touched, if set, is told when a reader asks for the file's size or its first byte.
	Touched func(context.Context)
	// Source, if set, is asked before a long read ends well.
	Source Confirmer

	layout parallel.Once[layout]
	reader reader
}

// IsDir is false.
func (f *File) IsDir() bool { return false }

// A Confirmer fails if a source has changed in a way that reading it does not show.
type Confirmer interface {
	Confirm(context.Context) error
}

func (f *File) confirm(ctx context.Context) error {
	if f.Source == nil {
		return nil
	}
	return f.Source.Confirm(ctx)
}

// layout is where a file's segments end, or why it can never be made.
type layout struct {
	segments []placed
	err      error
}

// placed is a segment with the offset at which it ends.
type placed struct {
	address
	end int64
}

// Stream writes the file, without a pass to measure it.
func (f *File) Stream(ctx context.Context, w io.Writer) error {
	segments := 0
	err := f.produce(ctx, 0, func(_ address, data []byte) error {
		segments++
		_, err := w.Write(data)
		return err
	})
	if segments == 1 && err == nil { // it was all made before w could hold it up, so the source had no time to change
		return nil
	}
	// If the source has changed, that also explains any error in decoding, so it comes first.
	return cmp.Or(f.confirm(ctx), err)
}

// Size makes the file once, to measure it. What fits is kept for the reads that will follow.
func (f *File) Size(ctx context.Context) (int64, error) {
	if f.Touched != nil {
		f.Touched(ctx)
	}
	return f.Prepare(ctx)
}

// Prepare is Size for a caller who is not a reader.
func (f *File) Prepare(ctx context.Context) (int64, error) {
	segments, err := f.measured(ctx)
	if len(segments) == 0 {
		return 0, err
	}
	return segments[len(segments)-1].end, err
}

func (f *File) measured(ctx context.Context) ([]placed, error) {
	l, err := f.layout.Get(ctx, func() (layout, error) { return f.measure(ctx) })
	return l.segments, cmp.Or(err, l.err)
}

// measure makes the file, and notes where its segments end. An error that another try may avoid is
// returned. Any other becomes part of the layout, and so is remembered.
func (f *File) measure(ctx context.Context) (layout, error) {
	if f.Key == (cache.Key{}) {
		f.Key = cache.NewKind().Key()
	}
	var segments []placed
	var end int64
	toKeep := f.Space.Budget() * 3 / 4 // more would push out the start, which is read first
	err := f.produce(ctx, toKeep, func(at address, data []byte) error {
		if len(data) > 0 {
			end += int64(len(data))
			segments = append(segments, placed{at, end})
		}
		return nil
	})
	switch {
	case fault.Passing(err):
		return layout{}, err
	case err != nil:
		return layout{err: err}, nil
	}
	return layout{segments: segments}, nil
}

// Errno is the number that a file system should give for an error of this package.
func Errno(err error) syscall.Errno {
	if e, ok := errors.AsType[*fault.Error](err); ok {
		return e.Errno()
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return syscall.ENOENT
	case fault.Cancelled(err):
		return syscall.EINTR
	}
	return syscall.EIO
}
