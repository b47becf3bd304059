package vfs

import (
	"context"
	"iter"

	"pqfs/decode/base/cache"
)

// SegmentSize is about where a Part should end a segment.
const SegmentSize = 1 << 20

// Position is a place in a part at which a segment starts. The zero Position is the part's start.
type Position struct {
	Page  int   // the pages or chunks done, if the part has several
	Entry int64 // the entries, rows or bytes done, within that
	Piece int   // the segments done of an entry whose text is too long for one
}

// End is the position after a part's last segment.
var End = Position{Page: -1}

// Part is a piece of a file that can be made apart from the others. A call appends one segment to
// dst, and returns the position of the next. The same call gives the same bytes.
type Part func(ctx context.Context, r *Reading, dst []byte, from Position) (out []byte, next Position, err error)

// Parts yields a file's parts in order. An error ends it.
type Parts = iter.Seq2[Part, error]

// Content finds a file's parts. They outlive the reading, and so must not refer to what it holds.
type Content func(ctx context.Context, r *Reading) Parts

// Whole is the content of a file that is one segment.
func Whole(render func(ctx context.Context, dst []byte) ([]byte, error)) Content {
	return Only(func(ctx context.Context, _ *Reading, dst []byte, _ Position) ([]byte, Position, error) {
		out, err := render(ctx, dst)
		return out, End, err
	})
}

// Only is the content of a file that is one part.
func Only(part Part) Content {
	return func(context.Context, *Reading) Parts {
		return func(yield func(Part, error) bool) { yield(part, nil) }
	}
}

// Bytes is a part that shows bytes that are in memory.
func Bytes(data []byte) Part {
	return func(_ context.Context, _ *Reading, dst []byte, from Position) ([]byte, Position, error) {
		rest := data[from.Entry:]
		if len(rest) <= SegmentSize {
			return append(dst, rest...), End, nil
		}
		return append(dst, rest[:SegmentSize]...), Position{Entry: from.Entry + SegmentSize}, nil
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
			started = true
			if !yield(part, err) {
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
	return func(ctx context.Context, r *Reading, dst []byte, from Position) ([]byte, Position, error) {
		if from == (Position{}) {
			dst = append(dst, header...)
		}
		return part(ctx, r, dst, from)
	}
}

// Failed yields only an error.
func Failed(err error) Parts {
	return func(yield func(Part, error) bool) { yield(nil, err) }
}

// wholeText is all of a file's bytes, in the cache.
type wholeText []byte

func (t wholeText) Weight() int64 { return int64(cap(t)) }

// Large is the content of a file that can only be made in one go, and may be too large for one segment.
func Large(render func(ctx context.Context) ([]byte, error)) Content {
	key := cache.NewKind().Key()
	return Only(func(ctx context.Context, r *Reading, dst []byte, from Position) ([]byte, Position, error) {
		data, pin, err := r.space.Get(ctx, key, func() (wholeText, error) { return render(ctx) })
		if err != nil {
			return nil, End, err
		}
		if from.Entry > int64(len(data)) {
			pin.Spend()
			return nil, End, errUnstable
		}
		out, next, err := Bytes(data)(ctx, r, dst, from)
		if next == End {
			r.Hold.Finish(key, &pin)
		} else {
			r.Hold.Keep(key, &pin)
		}
		return out, next, err
	})
}
