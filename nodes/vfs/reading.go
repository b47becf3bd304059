package vfs

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// Reading is the scope of one pass through a file. It owns what the segments of that pass share, and
// is safe for concurrent use until it is closed.
type Reading struct {
	Hold  cache.Hold
	space *cache.Space
	used  atomic.Bool // it has made a segment

	mu     sync.Mutex
	paused []*longText // the oldest first
}

// Close ends the pass.
func (r *Reading) Close() {
	for _, text := range r.paused {
		text.close()
	}
	r.paused = nil
	r.Hold.Close()
}

// LongText is text that is too long for a segment, and can only be written from its start.
type LongText struct {
	// ID tells it from the file's other long texts.
	ID any
	// Write writes all of it. It may run on after the call that started it, but not after the reading.
	Write func(ctx context.Context, w io.Writer) error
}

// AppendPiece appends one segment's worth of a long text, and reports whether more may follow. If
// that is the piece after the last one asked for, the writer goes on from there; otherwise it starts again.
func (r *Reading) AppendPiece(
	ctx context.Context, dst []byte, text LongText, piece int,
) (out []byte, more bool, err error) {
	for {
		t := r.resume(ctx, text, piece)
		out, more, err = t.appendPiece(ctx, dst, piece)
		if more {
			r.pause(t)
			return out, true, nil
		}
		t.close()
		// A writer that was started as work ahead stays optional, and may be refused room even
		// now that it is needed. Then it is started again, as necessary work.
		if !errors.Is(err, cache.ErrNoRoom) || cache.IsOptional(ctx) {
			return out, false, err
		}
	}
}

// resume takes a paused writer that has not yet passed the piece, or starts a new one.
func (r *Reading) resume(ctx context.Context, text LongText, piece int) *longText {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.paused, func(t *longText) bool { return t.id == text.ID && t.piecesRead <= piece })
	if i < 0 {
		return startLongText(ctx, text)
	}
	t := r.paused[i]
	r.paused = slices.Delete(r.paused, i, i+1)
	return t
}

// pause keeps a writer for the next piece. Each holds memory, so past one for each part the oldest is closed.
func (r *Reading) pause(t *longText) {
	r.mu.Lock()
	r.paused = append(r.paused, t)
	var abandoned *longText
	if len(r.paused) > parallel.Parts() {
		abandoned = r.paused[0]
		r.paused = slices.Delete(r.paused, 0, 1)
	}
	r.mu.Unlock()
	if abandoned != nil {
		abandoned.close()
	}
}

// longText is a goroutine that writes a LongText into a pipe.
type longText struct {
	id         any
	pipe       *io.PipeReader
	piecesRead int
	cancel     context.CancelFunc
	ended      chan struct{}
}

func startLongText(ctx context.Context, text LongText) *longText {
	reader, writer := io.Pipe()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	t := &longText{id: text.ID, pipe: reader, cancel: cancel, ended: make(chan struct{})}
	go func() {
		var err error
		defer close(t.ended)
		defer func() { _ = writer.CloseWithError(err) }() // it never fails
		defer fault.Recover(&err)
		err = text.Write(ctx, writer)
	}()
	return t
}

// appendPiece reads up to the wanted piece. Any before it are read into the same place, and so dropped.
func (t *longText) appendPiece(ctx context.Context, dst []byte, piece int) (out []byte, more bool, err error) {
	stop := context.AfterFunc(ctx, t.interrupt)
	out = slices.Grow(dst, SegmentSize)
	size := SegmentSize
	for ; t.piecesRead <= piece && err == nil; t.piecesRead++ {
		size, err = readSegment(t.pipe, out[len(dst):len(dst)+SegmentSize])
	}
	if !stop() {
		return nil, false, ctx.Err()
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a source's EOF comes wrapped, and is an error
		return nil, false, err
	}
	return out[:len(dst)+size], err == nil, nil
}

// readSegment is io.ReadFull, but it keeps the end of the text apart from a source that ends early.
func readSegment(pipe io.Reader, segment []byte) (size int, err error) {
	for size < len(segment) && err == nil {
		var n int
		n, err = pipe.Read(segment[size:])
		size += n
	}
	return size, err
}

func (t *longText) interrupt() {
	t.cancel()
	_ = t.pipe.Close() // it never fails
}

// close returns once the writer has released all that it had.
func (t *longText) close() {
	t.interrupt()
	<-t.ended
}
