package vfs

import (
	"context"
	"runtime"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
)

// segment is one call of a Part.
type segment struct {
	data   []byte
	next   int64
	served atomic.Int64
}

func (s *segment) Weight() int64 { return int64(cap(s.data)) }
func (s *segment) Recycle()      { buffer.Free(s.data) }

const scratchSize = SegmentSize*3/2 - buffer.Padding

// render calls a part. A short result is moved to a buffer of its own size.
func render(ctx context.Context, at placed) (s *segment, err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	scratch := buffer.Get(scratchSize)
	s = &segment{}
	if s.data, s.next, err = at.part(ctx, scratch[:0], at.from); err != nil {
		return nil, err
	}
	if len(s.data) < scratchSize/2 {
		s.data = append(buffer.Get(len(s.data))[:0], s.data...)
	}
	if cap(s.data) != cap(scratch) {
		buffer.Free(scratch)
	}
	return s, nil
}

func (f *File) keyOf(at placed) cache.Key {
	key := f.Key
	key.D = at.index
	return key
}

func (f *File) cached(ctx context.Context, at placed) (*segment, cache.Pin, error) {
	return cache.Get(ctx, f.Space, f.keyOf(at), func() (*segment, error) { return render(ctx, at) })
}

// made is a segment on its way to the consumer, or the error that took its place.
type made struct {
	at      placed
	segment *segment
	pin     cache.Pin
	cached  bool
	err     error
}

func (m made) release() {
	if m.cached {
		m.pin.Release()
	} else if m.segment != nil {
		m.segment.Recycle()
	}
}

// makePart passes each of a part's segments to emit, until that says to stop. They go through the
// cache while keep, a number of bytes, lasts.
func (f *File) makePart(ctx context.Context, part Part, index int64, keep *atomic.Int64, emit func(made) bool) {
	for at := (placed{part: part, index: index << 32}); at.from != End; at.index++ {
		m := made{at: at}
		if keep != nil && keep.Load() > 0 {
			if m.segment, m.pin, m.err = f.cached(ctx, at); m.err == nil {
				m.cached = true
				keep.Add(-m.segment.Weight())
			}
		} else {
			m.segment, m.err = render(ctx, at)
		}
		if m.err != nil {
			emit(m)
			return
		}
		if at.from = m.segment.next; !emit(m) {
			return
		}
	}
}

// pipeline makes parts side by side, and consumes their segments in order.
type pipeline struct {
	consume func(placed, []byte) error
	running []chan made
	err     error
}

func (p *pipeline) take(m made) bool {
	defer m.release()
	if p.err == nil {
		if p.err = m.err; p.err == nil {
			p.err = p.consume(m.at, m.segment.data)
		}
	}
	return p.err == nil
}

// drain consumes the oldest part. After an error, it only frees what the part has made.
func (p *pipeline) drain(cancel func()) {
	for m := range p.running[0] {
		if !p.take(m) {
			cancel()
		}
	}
	p.running = p.running[1:]
}

// produce passes all of the file's segments to consume.
func (f *File) produce(ctx context.Context, keep *atomic.Int64, consume func(placed, []byte) error) (err error) {
	defer fault.Recover(&err)
	const segmentsAhead = 8
	p := pipeline{consume: consume}
	cancel := func() {}
	start := func(part Part, index int64) {
		if index == 0 {
			ctx, cancel = context.WithCancel(ctx)
		}
		out, ctx := make(chan made, segmentsAhead), ctx
		p.running = append(p.running, out)
		go func() {
			defer close(out)
			f.makePart(ctx, part, index, keep, func(m made) bool { out <- m; return true })
		}()
	}
	defer func() { cancel() }()

	// The first part waits for the second, as most files have one and need no goroutine.
	var only Part
	var count int64
	var listErr error
	for part, err := range f.Content(ctx) {
		if listErr = err; err != nil || p.err != nil {
			break
		}
		if count++; count == 1 {
			only = part
			continue
		} else if count == 2 {
			start(only, 0)
		}
		if start(part, count-1); len(p.running) > runtime.NumCPU()+1 {
			p.drain(cancel)
		}
	}
	if count == 1 {
		f.makePart(ctx, only, 0, keep, p.take)
	}
	for len(p.running) > 0 {
		p.drain(cancel)
	}
	if p.err != nil {
		return p.err
	}
	return listErr
}
