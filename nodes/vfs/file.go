package vfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"syscall"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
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
type File struct {
	Content Content
	Space   *cache.Space
	// Key, if set, lets files with the same content share segments. It leaves D to the file.
	Key  cache.Key
	Cost Cost
	// Fresh marks a file that may differ at each lookup.
	Fresh bool
	// Touched, if set, is told when a reader asks for the file's size or its first byte.
	Touched func(context.Context)
	// Source, if set, is asked before a long read ends well.
	Source Confirmer

	mu       sync.Mutex
	layout   *layout
	lastRead atomic.Int64 // the segment, plus one
	ahead    atomic.Int64 // the first segment that has not been started ahead of the reader
}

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

// layout is where a file's segments end, or why it cannot be made.
type layout struct {
	segments []placed
	err      error
	done     chan struct{}
}

type placed struct {
	part  Part
	index int64 // the part's and the segment's, as a key
	from  int64
	end   int64
}

// Stream writes the file, without a pass to measure it.
func (f *File) Stream(ctx context.Context, w io.Writer) error {
	err := f.produce(ctx, nil, func(_ placed, data []byte) error {
		_, err := w.Write(data)
		return err
	})
	// A change is the better reason for an error in decoding, too.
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

var fileKeys atomic.Uint64

func (f *File) measured(ctx context.Context) ([]placed, error) {
	for {
		f.mu.Lock()
		l, leader := f.layout, f.layout == nil
		if leader {
			l = &layout{done: make(chan struct{})}
			if f.layout = l; f.Key == (cache.Key{}) {
				id := fileKeys.Add(1)
				f.Key = cache.Key{Kind: cache.Text, A: int32(id), B: int32(id >> 32)}
			}
		}
		f.mu.Unlock()
		if leader {
			f.measure(ctx, l)
			return l.segments, l.err
		}
		select {
		case <-l.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if !fault.Cancelled(l.err) {
			return l.segments, l.err
		}
	}
}

func (f *File) measure(ctx context.Context, l *layout) {
	defer close(l.done)
	var keep atomic.Int64
	keep.Store(f.Space.Budget() / 2)
	var end int64
	l.err = f.produce(ctx, &keep, func(at placed, data []byte) error {
		if end += int64(len(data)); len(data) > 0 {
			at.end = end
			l.segments = append(l.segments, at)
		}
		return nil
	})
	if l.err != nil {
		l.segments = nil
	}
	if fault.Passing(l.err) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.layout = nil
	}
}

// Lease is bytes of a file that are valid until Done.
type Lease struct {
	Slices [][]byte
	pins   []leased
}

type leased struct {
	pin   cache.Pin
	spent bool
}

// Done ends the lease. A segment that has been handed out in full is dropped: the kernel has it.
func (l *Lease) Done() {
	for _, p := range l.pins {
		if p.spent {
			p.pin.Spend()
		} else {
			p.pin.Release()
		}
	}
	l.pins = nil
}

var errUnstable = fault.Internal.New("internal error (please report it): a file's text changed size")

// Read returns up to size bytes from offset, without a copy.
func (f *File) Read(ctx context.Context, offset int64, size int) (*Lease, error) {
	if offset == 0 && f.Touched != nil {
		f.Touched(ctx)
	}
	return f.Peek(ctx, offset, size)
}

// Peek is Read for a caller who is not a reader.
func (f *File) Peek(ctx context.Context, offset int64, size int) (*Lease, error) {
	segments, err := f.measured(ctx)
	if err != nil {
		return nil, err
	}
	lease, end := &Lease{}, offset+int64(size)
	for i := sort.Search(len(segments), func(i int) bool { return segments[i].end > offset }); i < len(segments) && offset < end; i++ {
		f.readAhead(segments, i)
		s, pin, err := f.cached(ctx, segments[i])
		if err != nil {
			lease.Done()
			return nil, err
		}
		start := segments[i].end - int64(len(s.data))
		if i > 0 && start != segments[i-1].end || i == 0 && start != 0 {
			pin.Release()
			lease.Done()
			return nil, errUnstable
		}
		data := s.data[offset-start : min(end, segments[i].end)-start]
		lease.Slices = append(lease.Slices, data)
		lease.pins = append(lease.pins, leased{pin, s.served.Add(int64(len(data))) >= int64(len(s.data))})
		offset += int64(len(data))
	}
	if len(lease.Slices) > 0 && endsLongFile(segments, offset) {
		if err := f.confirm(ctx); err != nil {
			lease.Done()
			return nil, err
		}
	}
	return lease, nil
}

// endsLongFile reports whether offset is the end of a file of several parts.
func endsLongFile(segments []placed, offset int64) bool {
	last := segments[len(segments)-1]
	return offset == last.end && last.index>>32 > 0
}

// readAhead makes the next segments while a reader who has moved on from one to the next is busy.
func (f *File) readAhead(segments []placed, i int) {
	if last := f.lastRead.Swap(int64(i) + 1); last != int64(i) || i == 0 {
		return
	}
	depth := min(2*runtime.NumCPU(), int(f.Space.Budget()/(8*SegmentSize)))
	first, end := int(f.ahead.Swap(int64(i+1+depth))), min(i+1+depth, len(segments))
	if first <= i || first > end {
		first = i + 1
	}
	for _, at := range segments[first:max(first, end)] {
		if f.Space.Has(f.keyOf(at)) {
			continue
		}
		go func() {
			if _, pin, err := f.cached(context.Background(), at); err == nil { // else the reader will meet it
				pin.Release()
			}
		}()
	}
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
