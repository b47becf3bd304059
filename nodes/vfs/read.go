package vfs

import (
	"context"
	"sort"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// Lease is bytes of a file that are valid until Done.
type Lease struct {
	Slices [][]byte
	pins   []leased
}

type leased struct {
	pin   cache.Pin
	spent bool // all of the segment has been handed out
}

// Done ends the lease. A segment that has been handed out in full is dropped: the kernel has it.
func (l *Lease) Done() {
	for i := range l.pins {
		if l.pins[i].spent {
			l.pins[i].pin.Spend()
		} else {
			l.pins[i].pin.Release()
		}
	}
}

var errUnstable = fault.Internal.New("internal error (please report it): a file's text changed size")

// reader is the state of the reads at offsets. They come as separate requests with no end marked, so
// they share one Reading, which is parked between them. It is closed when the last byte has been
// read, or when the cache needs its memory.
type reader struct {
	mu       sync.Mutex
	reading  *Reading // parked, or closed by the cache, while there are no users
	users    int
	finished bool

	lastRead atomic.Int64 // the number of the segment last read, plus one so that 0 means none
	ahead    atomic.Int64 // the first segment that has not been started ahead of the reader
}

func (f *File) enterReading() *Reading {
	r := &f.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users == 0 {
		resumed := r.reading != nil && f.Space.Unpark(r.reading)
		if !resumed {
			r.reading = &Reading{space: f.Space}
		}
	}
	r.users++
	return r.reading
}

func (f *File) leaveReading(finished bool) {
	r := &f.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users--
	r.finished = r.finished || finished
	switch {
	case r.users > 0:
	case r.finished || !r.reading.used.Load():
		r.reading.Close()
		r.reading = nil
		r.finished = false
	default:
		f.Space.Park(r.reading)
	}
}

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
	lease := &Lease{}
	if err != nil || len(segments) == 0 {
		return lease, err
	}
	last := segments[len(segments)-1]
	end := min(offset+int64(size), last.end)
	reading := f.enterReading()
	defer f.leaveReading(end == last.end)
	for offset < end && err == nil {
		offset, err = f.lend(ctx, reading, segments, lease, offset, end)
	}
	if err == nil && end == last.end && last.endsLongFile() {
		err = f.confirm(ctx)
	}
	if err != nil {
		lease.Done()
		return nil, err
	}
	return lease, nil
}

// endsLongFile reports whether the file whose last segment this is takes long enough to be worth reading the
// source's witness again. A walk meets thousands of pages' files, which are one part of a few segments.
func (p placed) endsLongFile() bool {
	const fewSegments = 16
	return p.partNumber > 0 || p.segmentNumber >= fewSegments
}

// lend adds to a lease the bytes from offset, up to end or to their segment's end, and returns where they stop.
func (f *File) lend(
	ctx context.Context, r *Reading, segments []placed, lease *Lease, offset, end int64,
) (int64, error) {
	i := sort.Search(len(segments), func(i int) bool { return segments[i].end > offset })
	at := segments[i]
	var start int64
	if i > 0 {
		start = segments[i-1].end
	}
	f.readAhead(segments, i)
	s, pin, err := f.cached(ctx, r, at.address)
	if err != nil {
		return 0, err
	}
	if int64(len(s.data)) != at.end-start {
		pin.Spend()
		return 0, errUnstable
	}
	end = min(end, at.end)
	if end < at.end && r.used.Load() { // the next read wants the rest, however small the cache is
		r.Hold.Keep(f.Key, new(pin.Clone()))
	}
	served := s.served.Add(end - offset)
	lease.Slices = append(lease.Slices, s.data[offset-start:end-start])
	lease.pins = append(lease.pins, leased{pin, served >= int64(len(s.data))})
	return end, nil
}

// readAhead makes the segments after segment i in the background, if the reader is going through them in order.
func (f *File) readAhead(segments []placed, i int) {
	previous := int(f.reader.lastRead.Swap(int64(i)+1)) - 1
	if i == 0 || previous != i-1 {
		return
	}
	// Two for each processor keep them all busy, but one reader gets only an eighth of the cache.
	depth := min(2*parallel.Processors(), int(f.Space.Budget()/(8*SegmentSize)))
	end := min(i+1+depth, len(segments))
	first := int(f.reader.ahead.Swap(int64(end)))
	if first <= i || first > end { // the reader has jumped since the last were started
		first = i + 1
	}
	for _, at := range segments[first:end] {
		if at.from.Piece > 0 { // the pieces of a long text come only one after another
			return
		}
		if f.Space.Has(f.keyOf(at.address)) {
			continue
		}
		reading := f.enterReading()
		go func() {
			defer f.leaveReading(false)
			ctx := cache.Optional(context.Background())
			_, pin, _ := f.cached(ctx, reading, at.address) // an error is the reader's to meet
			pin.Release()
		}()
	}
}
