package source

import (
	"context"
	"io"
	"sync"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
)

const (
	blockSize     = 32 << 10
	largestExtent = 4 << 20 // of one request
	mostAhead     = 8 << 20 // for one sequential reader
)

// extentBudget is how many fetched bytes are kept, for all remote objects together.
func (s *System) extentBudget() int64 { return min(cache.WorkRoom/2+s.Memory.Budget()/4, 96<<20) }

// aheadBudget is how many are fetched ahead, for all the sequential readers of one object.
func (s *System) aheadBudget() int64 { return s.extentBudget() / 3 }

// extent is a run of whole blocks, fetched or being fetched.
type extent struct {
	owner  *remote
	offset int64
	data   []byte
	err    error
	done   chan struct{}
	charge cache.Charge
}

// extents holds what has been fetched, oldest first. Its lock also guards each object's blocks.
type extents struct {
	mu    sync.Mutex
	queue []*extent
	bytes int64
}

// blocks is what one object has fetched, and where its sequential readers are.
type blocks struct {
	fetched map[int64]*extent
	streaks map[int64]streak // by the block in which the last read ended
}

type streak struct{ reads, bytes, requestedTo int64 }

func (o *remote) ReadAt(ctx context.Context, p []byte, offset int64) error {
	end := offset + int64(len(p))
	tailStart := o.size - int64(len(o.tail))
	if offset < 0 || end > o.size {
		return io.ErrUnexpectedEOF
	}
	if end > tailStart {
		start := max(offset, tailStart)
		copy(p[start-offset:], o.tail[start-tailStart:])
		p = p[:start-offset]
		end = start
	}
	switch {
	case len(p) == 0:
		return nil
	case len(p) > largestExtent:
		return o.fetch(ctx, p, offset)
	}
	for _, e := range o.request(offset, end, true) {
		select {
		case <-e.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if e.err != nil {
			return e.err
		}
		start := max(offset, e.offset)
		copy(p[start-offset:], e.data[start-e.offset:])
	}
	return nil
}

func (o *remote) Prefetch(offset, length int64) {
	if offset >= 0 && length > 0 && length <= mostAhead {
		o.request(offset, offset+length, false)
	}
}

// request returns the extents that cover a range, and starts fetching those that are missing.
func (o *remote) request(offset, end int64, isRead bool) []*extent {
	o.system.extents.mu.Lock()
	defer o.system.extents.mu.Unlock()
	if o.blocks.fetched == nil {
		o.blocks = blocks{map[int64]*extent{}, map[int64]streak{}}
	}
	covering := o.cover(offset, end)
	if isRead {
		o.readAhead(offset, end)
	}
	return covering
}

// cover makes one request for each run of missing blocks.
func (o *remote) cover(offset, end int64) (covering []*extent) {
	limit := o.size - int64(len(o.tail))
	end = min(end, limit)
	for offset < end {
		e := o.blocks.fetched[offset/blockSize]
		if e == nil {
			first := offset / blockSize * blockSize
			stop := first
			for stop < end && stop-first <= largestExtent && o.blocks.fetched[stop/blockSize] == nil {
				stop += blockSize
			}
			e = o.startFetch(first, min(stop, limit))
		}
		covering = append(covering, e)
		offset = e.offset + int64(len(e.data))
	}
	return covering
}

// readAhead fetches ahead of a reader that has moved forward three times in a row, four times
// as far as it has come.
func (o *remote) readAhead(offset, end int64) {
	streaks := o.blocks.streaks
	first := offset / blockSize
	last := end / blockSize
	if _, known := streaks[last]; known {
		return
	}
	s, continues := streaks[first]
	if !continues {
		first--
		s = streaks[first]
	}
	delete(streaks, first)
	s.reads = s.reads + 1
	s.bytes = s.bytes + (last-first)*blockSize
	aheadBudget := o.system.aheadBudget()
	if int64(len(streaks)) >= aheadBudget/blockSize/4 {
		clear(streaks)
	}
	window := min(4*s.bytes, mostAhead, aheadBudget/int64(min(len(streaks)+1, 64)))
	if s.reads >= 3 && s.requestedTo < end+window/2 {
		o.cover(max(end, s.requestedTo), end+window)
		s.requestedTo = end + window
	}
	streaks[last] = s
}

// startFetch outlives its caller, as other readers may come to wait for the same bytes.
func (o *remote) startFetch(offset, end int64) *extent {
	e := &extent{owner: o, offset: offset, data: make([]byte, end-offset), done: make(chan struct{})}
	for block := offset / blockSize; block*blockSize < end; block++ {
		o.blocks.fetched[block] = e
	}
	all := &o.system.extents
	e.charge = o.system.Memory.Charge(end - offset)
	all.queue = append(all.queue, e)
	all.bytes += end - offset
	for all.bytes > o.system.extentBudget() {
		all.dropOldest()
	}
	go func() {
		defer close(e.done)
		defer fault.Recover(&e.err)
		e.err = o.fetch(context.Background(), e.data, offset)
		if e.err != nil {
			all.mu.Lock()
			defer all.mu.Unlock()
			e.forget()
		}
	}()
	return e
}

func (all *extents) dropOldest() {
	oldest := all.queue[0]
	oldest.forget()
	oldest.charge.Release()
	all.queue[0] = nil
	all.queue = all.queue[1:]
	all.bytes -= int64(len(oldest.data))
}

func (e *extent) forget() {
	fetched := e.owner.blocks.fetched
	for block := e.offset / blockSize; fetched[block] == e; block++ {
		delete(fetched, block)
	}
}
