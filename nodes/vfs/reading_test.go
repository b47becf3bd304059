package vfs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/nodes/vfs"
)

// threePieces has two full pieces and a short one.
var threePieces = noise(2*vfs.SegmentSize + 100)

func pieceOf(data []byte, piece int) []byte {
	return data[piece*vfs.SegmentSize : min((piece+1)*vfs.SegmentSize, len(data))]
}

// writer writes a long text, and counts its runs.
type writer struct {
	data             []byte
	started, running atomic.Int64
}

func (w *writer) write(_ context.Context, out io.Writer) error {
	w.started.Add(1)
	w.running.Add(1)
	defer w.running.Add(-1)
	for block := range slices.Chunk(w.data, 300_000) {
		if _, err := out.Write(block); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) text(id int) vfs.LongText { return vfs.LongText{ID: id, Write: w.write} }

func checkPiece(t *testing.T, r *vfs.Reading, text vfs.LongText, data []byte, piece int) {
	t.Helper()
	want := pieceOf(data, piece)
	got, more, err := r.AppendPiece(t.Context(), []byte("before"), text, piece)
	if err != nil || !bytes.Equal(got, append([]byte("before"), want...)) || more != (len(want) == vfs.SegmentSize) {
		t.Errorf("piece %d: got %d bytes, more is %v, %v", piece, len(got), more, err)
	}
}

func TestALongTextStartsAgainOnlyToGoBack(t *testing.T) {
	for name, c := range map[string]struct {
		pieces []int
		starts int64
	}{
		"in order":  {[]int{0, 1, 2}, 1},
		"skipping":  {[]int{0, 2}, 1},
		"backwards": {[]int{2, 1, 0}, 3},
		"repeating": {[]int{1, 1}, 2},
	} {
		inBubble(t, name, func(t *testing.T) {
			var r vfs.Reading
			defer r.Close()
			w := &writer{data: threePieces}
			for _, piece := range c.pieces {
				checkPiece(t, &r, w.text(0), w.data, piece)
			}
			if w.started.Load() != c.starts {
				t.Errorf("it started %d times, want %d", w.started.Load(), c.starts)
			}
		})
	}
}

func TestALongTextMayEndWithAFullPiece(t *testing.T) {
	var r vfs.Reading
	defer r.Close()
	w := &writer{data: threePieces[:vfs.SegmentSize]}
	checkPiece(t, &r, w.text(0), w.data, 0)
	checkPiece(t, &r, w.text(0), w.data, 1)
}

func TestLongTextsAreToldApart(t *testing.T) {
	var r vfs.Reading
	defer r.Close()
	writers := []*writer{{data: threePieces}, {data: threePieces[1:]}}
	for piece := range 3 {
		for id, w := range writers {
			checkPiece(t, &r, w.text(id), w.data, piece)
		}
	}
}

func TestOnlyAFewLongTextsStayPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r vfs.Reading
		defer r.Close()
		w := &writer{data: threePieces}
		for id := range parallel.Parts() + 2 {
			checkPiece(t, &r, w.text(id), w.data, 0)
		}
		if w.running.Load() != int64(parallel.Parts()) {
			t.Errorf("%d are paused, want %d", w.running.Load(), parallel.Parts())
		}
	})
}

func TestALongTextOutlivesTheCallThatStartedIt(t *testing.T) {
	var r vfs.Reading
	defer r.Close()
	text := vfs.LongText{Write: func(ctx context.Context, w io.Writer) error {
		_, err := w.Write(threePieces)
		return errors.Join(err, ctx.Err())
	}}
	request, end := context.WithCancel(t.Context())
	_, _, err := r.AppendPiece(request, nil, text, 0)
	end()
	must(0, err)
	checkPiece(t, &r, text, threePieces, 2)
}

func TestALongTextCanBeReadAfterACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r vfs.Reading
		defer r.Close()
		impatient, cancel := context.WithCancel(t.Context())
		stalling := vfs.LongText{ID: 0, Write: func(ctx context.Context, w io.Writer) error {
			must(w.Write(threePieces[:vfs.SegmentSize+10]))
			cancel()
			<-ctx.Done()
			return nil
		}}
		checkPiece(t, &r, stalling, threePieces, 0)
		if _, _, err := r.AppendPiece(impatient, nil, stalling, 1); !fault.Cancelled(err) {
			t.Errorf("the cancelled call got %v", err)
		}
		w := &writer{data: threePieces}
		checkPiece(t, &r, w.text(0), w.data, 1)
	})
}

func TestALongTextThatFailsDoesNotPassForAShortOne(t *testing.T) {
	for _, want := range []error{errDamage, io.ErrUnexpectedEOF, fmt.Errorf("the source: %w", io.EOF)} {
		text := vfs.LongText{Write: func(_ context.Context, w io.Writer) error {
			must(w.Write([]byte("a start")))
			return want
		}}
		if _, _, err := new(vfs.Reading).AppendPiece(t.Context(), nil, text, 0); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAPanicInALongTextIsAnInternalError(t *testing.T) {
	text := vfs.LongText{Write: func(context.Context, io.Writer) error { panic("a bug") }}
	if _, _, err := new(vfs.Reading).AppendPiece(t.Context(), nil, text, 0); fault.KindOf(err) != fault.Internal {
		t.Errorf("got %v", err)
	}
}

// greedyText has no room for its second piece if it was started as optional work.
var greedyText = vfs.LongText{Write: func(ctx context.Context, w io.Writer) error {
	if cache.IsOptional(ctx) {
		must(w.Write(pieceOf(threePieces, 0)))
		return cache.ErrNoRoom
	}
	_, err := w.Write(threePieces)
	return err
}}

func TestALongTextThatBeganAsWorkAheadIsNotRefusedOnceNeeded(t *testing.T) {
	var r vfs.Reading
	defer r.Close()
	_, _, err := r.AppendPiece(cache.Optional(t.Context()), nil, greedyText, 0)
	must(0, err)
	checkPiece(t, &r, greedyText, threePieces, 1)
}

func TestALongTextThatIsStillWorkAheadIsRefused(t *testing.T) {
	_, _, err := new(vfs.Reading).AppendPiece(cache.Optional(t.Context()), nil, greedyText, 1)
	if !errors.Is(err, cache.ErrNoRoom) {
		t.Errorf("got %v", err)
	}
}

type page struct{}

func (page) Weight() int64 { return 1000 }

// holding is a file whose reading holds a page and a paused long text, as a file of rows does. The last
// piece of its last part fails with whatever failure points to.
func holding(memory *cache.Cache, failure *error) *vfs.File {
	f := &vfs.File{Space: memory.NewSpace()}
	key := cache.NewKind().Key()
	keepPage := func(ctx context.Context, r *vfs.Reading, _ vfs.Position) error {
		_, pin, err := f.Space.Get(ctx, key, func() (page, error) { return page{}, nil })
		r.Hold.Keep(key, &pin)
		return err
	}
	w := &writer{data: threePieces}
	long := func(ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
		if from.Piece == 2 && *failure != nil {
			return nil, vfs.End, *failure
		}
		out, more, err := r.AppendPiece(ctx, dst, w.text(0), from.Piece)
		if !more {
			return out, vfs.End, err
		}
		return out, vfs.Position{Piece: from.Piece + 1}, nil
	}
	parts := []vfs.Part{hooked(segments("a", "b"), keepPage), hooked(long, keepPage)}
	f.Content = func(context.Context, *vfs.Reading) vfs.Parts { return listed(parts, nil) }
	return f
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errOutage }

func TestAPassLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		failure error
		out     io.Writer
		want    error
	}{
		"to the end":       {out: io.Discard},
		"a part fails":     {failure: errDamage, out: io.Discard, want: errDamage},
		"the writer fails": {out: fullDisk{}, want: errOutage},
	} {
		inBubble(t, name, func(t *testing.T) {
			memory := cache.New(0)
			f := holding(memory, &c.failure)
			if err := f.Stream(t.Context(), c.out); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			checkFreed(t, memory, f)
		})
	}
}

func TestReadsToTheEndLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := cache.New(0)
		f := holding(memory, new(error))
		const size = 400_000
		for offset := 0; offset < len(threePieces); offset += size {
			must(read(t.Context(), f, offset, size))
		}
		checkFreed(t, memory, f)
	})
}

func TestAReadThatFailsLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := cache.New(0)
		var failure error
		f := holding(memory, &failure)
		size := must(f.Size(t.Context()))
		failure = errOutage
		if _, err := read(t.Context(), f, 0, int(size)); !errors.Is(err, errOutage) {
			t.Errorf("got %v", err)
		}
		checkFreed(t, memory, f)
	})
}

func TestAReaderCanGoOnAfterItsReadingWasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := cache.New(0)
		f := holding(memory, new(error))
		start := must(read(t.Context(), f, 0, 10))
		f.Space.Clear()
		if start+must(read(t.Context(), f, 10, len(threePieces))) != "ab"+string(threePieces) {
			t.Error("the bytes differ")
		}
	})
}

func TestALeaseOutlivesItsReading(t *testing.T) {
	f := fileOf(cache.New(0), vfs.Bytes(threePieces))
	lease := must(f.Read(t.Context(), 0, len(threePieces)))
	defer lease.Done()
	f.Space.Clear()
	if !bytes.Equal(slices.Concat(lease.Slices...), threePieces) {
		t.Error("the bytes differ")
	}
}
