package vfs

import (
	"context"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
)

// address is where a segment starts.
type address struct {
	part          Part
	from          Position
	partNumber    int
	segmentNumber int // within the part
}

// segment is what one call of a Part has made. Its data is a pooled buffer: the cache frees that if the
// segment is cached, and otherwise whoever had it made does.
type segment struct {
	data   []byte
	next   Position
	served atomic.Int64 // the bytes that readers have been given
}

func (s *segment) Weight() int64 { return int64(cap(s.data)) }
func (s *segment) Recycle()      { buffer.Free(s.data) }

const (
	// scratchSize leaves room for a part to overshoot, as it stops only once it has passed SegmentSize.
	scratchSize = SegmentSize*3/2 - buffer.Padding

	// renderCost is the memory that making a usual segment takes: its text, and the cells of its piece.
	renderCost = 3 * scratchSize
)

// render calls a part.
func (r *Reading) render(ctx context.Context, at address) (_ *segment, err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	charge, err := r.space.Admit(ctx, renderCost)
	if err != nil {
		return nil, err
	}
	defer charge.Release()
	r.used.Store(true)
	scratch := buffer.Get(scratchSize)
	data, next, err := at.part(ctx, r, scratch[:0], at.from)
	if err != nil {
		buffer.Free(scratch)
		return nil, err
	}
	if cap(data) != cap(scratch) { // it has outgrown the scratch
		buffer.Free(scratch[:min(len(data), scratchSize)])
	}
	return &segment{data: data, next: next}, nil
}

// shrink moves a short segment to a buffer of its own size.
func (s *segment) shrink() {
	if roomy := s.data; len(roomy) < cap(roomy)/2 {
		s.data = append(buffer.Get(len(roomy))[:0], roomy...)
		buffer.Free(roomy)
	}
}

func (f *File) keyOf(at address) cache.Key { return f.Key.Below(at.partNumber, at.segmentNumber) }

func (f *File) cached(ctx context.Context, r *Reading, at address) (*segment, cache.Pin, error) {
	return f.Space.Get(ctx, f.keyOf(at), func() (*segment, error) {
		s, err := r.render(ctx, at)
		if err == nil {
			s.shrink()
		}
		return s, err
	})
}
