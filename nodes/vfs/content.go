package vfs

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// SegmentSize is about where a Part should end a segment.
const SegmentSize = 1 << 20

// Part is a piece of a file that can be made apart from the others. A call appends one segment to
// dst, starting at the position from, and returns the position of the next, or End.
// Positions mean what the part likes, and the first is 0. The same call gives the same bytes.
type Part func(ctx context.Context, dst []byte, from int64) (out []byte, next int64, err error)

// End is the position after a part's last segment.
const End = -1

// Parts yields a file's parts in order. An error ends it.
type Parts = iter.Seq2[Part, error]

// Content finds a file's parts.
type Content func(ctx context.Context) Parts

// Whole is the content of a file that is one segment.
func Whole(render func(ctx context.Context, dst []byte) ([]byte, error)) Content {
	return Only(func(ctx context.Context, dst []byte, _ int64) ([]byte, int64, error) {
		out, err := render(ctx, dst)
		return out, End, err
	})
}

// Only is the content of a file that is one part.
func Only(part Part) Content {
	return func(context.Context) Parts {
		return func(yield func(Part, error) bool) { yield(part, nil) }
	}
}

// Bytes is a part that shows bytes that are in memory.
func Bytes(data []byte) Part {
	return func(_ context.Context, dst []byte, from int64) ([]byte, int64, error) {
		if int64(len(data))-from <= SegmentSize {
			return append(dst, data[from:]...), End, nil
		}
		return append(dst, data[from:from+SegmentSize]...), from + SegmentSize, nil
	}
}

// Headed puts a header before parts, within the first.
func Headed(header []byte, parts Parts) Parts {
	return func(yield func(Part, error) bool) {
		started := false
		for part, err := range parts {
			if !started && err == nil {
				part = part.After(header)
			}
			if started = true; !yield(part, err) {
				return
			}
		}
		if !started {
			yield(Bytes(header), nil)
		}
	}
}

// After returns the part with a header before it.
func (part Part) After(header []byte) Part {
	return func(ctx context.Context, dst []byte, from int64) ([]byte, int64, error) {
		if from == 0 {
			dst = append(dst, header...)
		}
		return part(ctx, dst, from)
	}
}

// Failed yields only an error.
func Failed(err error) Parts {
	return func(yield func(Part, error) bool) { yield(nil, err) }
}

// Large is the content of a file that can only be made in one go, and may be too large for one
// segment. The bytes are kept while segments are being cut from them.
func Large(render func(ctx context.Context) ([]byte, error)) Content {
	const idle = 2 * time.Second
	var (
		kept  atomic.Pointer[[]byte]
		timer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(idle, func() { kept.Store(nil) }) })
	)
	return Only(func(ctx context.Context, dst []byte, from int64) ([]byte, int64, error) {
		data := kept.Load()
		if data == nil {
			made, err := render(ctx)
			if err != nil {
				return nil, 0, err
			}
			data = &made
		}
		if len(*data) > SegmentSize {
			kept.Store(data)
			timer().Reset(idle)
		}
		return Bytes(*data)(ctx, dst, from)
	})
}
