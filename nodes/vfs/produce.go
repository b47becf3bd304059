package vfs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// segmentsAhead is how many of a part's segments may wait for the consumer, if there is room.
const segmentsAhead = 8

// madeSegment is a segment on its way to the consumer, or the error that took its place.
type madeSegment struct {
	at      address
	segment *segment
	err     error

	// Its memory counts against the cache's budget either way: by pin if it is cached, and else by charge.
	cached bool
	pin    cache.Pin
	charge cache.Charge
}

func (m *madeSegment) release() {
	m.pin.Release()
	m.charge.Release()
	if !m.cached && m.segment != nil {
		m.segment.Recycle()
	}
}

// pipeline makes a file's parts side by side, and consumes their segments in order.
//
// Only the segment that the consumer waits for is necessary. All others are optional work, which the
// cache refuses when it has no room, and which is then tried again once the consumer has moved on.
type pipeline struct {
	file    *File
	reading *Reading
	consume func(address, []byte) error
	toKeep  atomic.Int64 // how many more bytes of segments go through the cache

	// Only the consumer's goroutine uses these three.
	running []chan madeSegment // the output of each part that has been started, the oldest first
	cancel  context.CancelFunc
	err     error

	mu    sync.Mutex
	next  address   // the numbers of the segment that the consumer waits for
	moved sync.Cond // next has changed
}

// produce passes all of the file's segments to consume. The first toKeep bytes stay in the cache.
func (f *File) produce(ctx context.Context, toKeep int64, consume func(address, []byte) error) (err error) {
	defer fault.Recover(&err)
	p := &pipeline{file: f, reading: &Reading{space: f.Space}, consume: consume}
	defer p.reading.Close()
	p.toKeep.Store(toKeep)
	p.moved.L = &p.mu

	// Most files have one part, which needs no goroutine. So the first is held back until a second shows up.
	var first Part
	var count int
	var listErr error
	partsCtx := ctx
	defer p.stop()
	for part, err := range f.Content(ctx, p.reading) {
		listErr = err
		if err != nil || p.err != nil {
			break
		}
		count++
		if count == 1 {
			first = part
			continue
		}
		if count == 2 {
			partsCtx, p.cancel = context.WithCancel(ctx)
			p.start(partsCtx, address{part: first})
		}
		p.start(partsCtx, address{part: part, partNumber: count - 1})
	}
	if count == 1 {
		p.makePart(ctx, address{part: first}, p.take)
	}
	for len(p.running) > 0 {
		p.drainOldest()
	}
	return cmp.Or(p.err, listErr)
}

// stop waits for all parts, so that the reading can be closed even after a panic.
func (p *pipeline) stop() {
	if p.cancel == nil {
		return
	}
	p.cancel()
	p.err = cmp.Or(p.err, context.Canceled)
	for len(p.running) > 0 {
		p.drainOldest()
	}
}

// start makes a part in the background. If enough are running, it then consumes the oldest.
func (p *pipeline) start(ctx context.Context, at address) {
	out := make(chan madeSegment, segmentsAhead)
	p.running = append(p.running, out)
	go func() {
		defer close(out)
		p.makePart(ctx, at, func(m madeSegment) bool {
			out <- m
			return true
		})
	}()
	if len(p.running) >= parallel.Parts() {
		p.drainOldest()
	}
}

// makePart passes each of a part's segments to emit, until that says to stop.
func (p *pipeline) makePart(ctx context.Context, at address, emit func(madeSegment) bool) {
	for at.from != End {
		m := p.makeInTurn(ctx, at)
		if m.err != nil {
			emit(m)
			return
		}
		at.from = m.segment.next
		at.segmentNumber++
		if !emit(m) {
			return
		}
	}
}

// makeInTurn makes a segment as soon as there is room for it, or it is the one that the consumer waits for.
func (p *pipeline) makeInTurn(ctx context.Context, at address) madeSegment {
	for {
		next := p.awaited()
		if next.hasNumbersOf(at) {
			return p.makeSegment(ctx, at)
		}
		m := p.makeSegment(cache.Optional(ctx), at)
		if !errors.Is(m.err, cache.ErrNoRoom) {
			return m
		}
		p.awaitOther(next)
	}
}

func (a address) hasNumbersOf(other address) bool {
	return a.partNumber == other.partNumber && a.segmentNumber == other.segmentNumber
}

// awaited returns the numbers of the segment that the consumer waits for.
func (p *pipeline) awaited() address {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.next
}

// awaitOther returns once the consumer waits for another segment than the one seen.
func (p *pipeline) awaitOther(seen address) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.next.hasNumbersOf(seen) {
		p.moved.Wait()
	}
}

func (p *pipeline) moveTo(partNumber, segmentNumber int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = address{partNumber: partNumber, segmentNumber: segmentNumber}
	p.moved.Broadcast()
}

func (p *pipeline) makeSegment(ctx context.Context, at address) madeSegment {
	m := madeSegment{at: at, cached: p.toKeep.Load() > 0}
	if m.cached {
		m.segment, m.pin, m.err = p.file.cached(ctx, p.reading, at)
	} else {
		m.segment, m.err = p.reading.render(ctx, at)
	}
	switch {
	case m.err != nil:
	case m.cached:
		p.toKeep.Add(-m.segment.Weight())
	default:
		m.charge = p.file.Space.Charge(m.segment.Weight())
	}
	return m
}

// take consumes a segment. After an error, it only frees it.
func (p *pipeline) take(m madeSegment) bool {
	defer p.moveTo(m.at.partNumber, m.at.segmentNumber+1)
	defer m.release()
	if p.err == nil {
		p.err = m.err
	}
	if p.err == nil {
		p.err = p.consume(m.at, m.segment.data)
	}
	return p.err == nil
}

// drainOldest consumes all the segments of the oldest part that is running.
func (p *pipeline) drainOldest() {
	for m := range p.running[0] {
		if !p.take(m) {
			p.cancel()
		}
	}
	p.running = p.running[1:]
	p.moveTo(p.next.partNumber+1, 0) // only this goroutine changes next
}
