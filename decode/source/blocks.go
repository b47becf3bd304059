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

// extentBudget is how many fetched bytes are kept, for all remote objects together. They count as busy
// memory, so they get only a share of the room for work and of the cache.
func (s *System) extentBudget() int64 {
	const most = 96 << 20
	return min(cache.WorkRoom/2+s.Memory.Budget()/4, most)
}

// aheadBudget is how many are fetched ahead, for all the sequential readers of one object.
func (s *System) aheadBudget() int64 { return s.extentBudget() / 3 }

// extent is a run of whole blocks, fetched or being fetched. Its data and err may be read once done is
// closed.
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
	fetched map[int64]*extent // by the number of each block that the extent covers
	streaks map[int64]streak  // by the block in which the last read ended
}

// streak is a run of reads that each went on where the last ended, and so probably have one reader.
type streak struct {
	reads, bytes int64
	requestedTo  int64 // the offset up to which bytes have been fetched ahead
}

// ReadAt takes what it can from the tail, and the rest from extents that other readers share.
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
		o.blocks = blocks{fetched: map[int64]*extent{}, streaks: map[int64]streak{}}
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

// readAhead spares a sequential reader a round trip for each read. Reads do not say who makes them, so
// one that starts in the block where a streak ended, or in the next, is taken to continue that streak.
func (o *remote) readAhead(offset, end int64) {
	const (
		leastReads = 3  // fewer may be neighbours by chance
		growth     = 4  // a reader is expected to go this many times as far as it has come
		mostShares = 64 // the budget is split among the streaks, but no finer than this
	)
	streaks := o.blocks.streaks
	first := offset / blockSize
	last := end / blockSize
	if _, known := streaks[last]; known { // the read has not left the block that a streak stands in
		return
	}
	s, continues := streaks[first]
	if !continues {
		first--
		s = streaks[first]
	}
	delete(streaks, first)
	s.reads++
	s.bytes += (last - first) * blockSize
	aheadBudget := o.system.aheadBudget()
	// Each random read leaves a streak that nobody continues, so they are all forgotten now and then.
	if int64(len(streaks)) >= aheadBudget/blockSize/4 {
		clear(streaks)
	}
	share := aheadBudget / int64(min(len(streaks)+1, mostShares))
	window := min(growth*s.bytes, mostAhead, share)
	// Waiting until half the window is used keeps the requests large.
	if s.reads >= leastReads && s.requestedTo < end+window/2 {
		o.cover(max(end, s.requestedTo), end+window)
		s.requestedTo = end + window
	}
	streaks[last] = s
}

// startFetch requests an extent. The fetch outlives its caller, as other readers may come to wait for the
// same bytes.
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

// forget hides an extent from later reads. Those that have it already can still use it.
func (e *extent) forget() {
	fetched := e.owner.blocks.fetched
	for block := e.offset / blockSize; fetched[block] == e; block++ {
		delete(fetched, block)
	}
}
