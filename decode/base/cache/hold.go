package cache

import (
	"context"
	"slices"

	"pqfs/decode/base/parallel"
)

// Hold keeps the items that one long read has used last, such as a page of each column. Its next
// steps find them however small the cache is, and the items behind it are recycled at once.
//
// Items follow each other in lanes. A Hold is for the items of one cache, whose lock makes it safe for
// concurrent use. The zero Hold is empty, and a nil one keeps nothing. Its owner closes it.
type Hold struct {
	lanes    map[Key][]*entry // the oldest first
	cache    *Cache
	heaviest int64
}

// Keep takes over a pin, and makes its item the newest of a lane. It lets go of the lane's older items
// when there are too many, or when memory is short.
func (h *Hold) Keep(lane Key, pin *Pin) {
	if h == nil || pin.entry == nil {
		pin.Release()
		return
	}
	e := pin.take()
	c := e.space.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if h.lanes == nil {
		h.lanes = map[Key][]*entry{}
		h.cache = c
	}
	h.heaviest = max(h.heaviest, e.weight)
	held := h.lanes[lane]
	if i := slices.Index(held, e); i >= 0 {
		held = c.drop(held, i)
	}
	held = append(held, e)

	// Parts are made side by side, so a slower one may still want an earlier item.
	if len(held) > parallel.Parts() {
		held[0].spent = true
		held = c.drop(held, 0)
	}
	for len(held) > 1 && c.room() < 0 {
		held = c.drop(held, 0)
	}
	// When memory is still short, the newest item goes too. But the heaviest item does not count against
	// the limit: one that passes it alone would be loaded again for each step.
	if c.room()+h.heaviest < 0 {
		held = c.drop(held, 0)
	}
	h.lanes[lane] = held
}

// drop unpins item i of a lane, and returns the lane without it. The caller holds the cache's lock.
func (c *Cache) drop(held []*entry, i int) []*entry {
	c.unpin(held[i])
	return slices.Delete(held, i, i+1)
}

// Finish spends a pin, and lets go of its item if the lane has it.
func (h *Hold) Finish(lane Key, pin *Pin) {
	defer pin.Spend()
	if h == nil || pin.entry == nil {
		return
	}
	c := pin.entry.space.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(h.lanes[lane], pin.entry); i >= 0 {
		h.lanes[lane] = c.drop(h.lanes[lane], i)
	}
}

// MakeRoom is called before a lane's next item is loaded, which takes so many bytes. It spends the items that
// are far behind, whose memory the next can then reuse. For necessary work that does not fit, it empties the lane.
func (h *Hold) MakeRoom(ctx context.Context, s *Space, lane Key, bytes int64) {
	if h == nil {
		return
	}
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(h.lanes[lane]) > 0 && c.room() < bytes && !IsOptional(ctx) {
		h.lanes[lane] = c.drop(h.lanes[lane], 0)
	}
	for held := h.lanes[lane]; len(held) > 1 && isFarBehind(held[1:]); held = h.lanes[lane] {
		held[0].spent = true
		h.lanes[lane] = c.drop(held, 0)
	}
}

// isFarBehind reports whether the items after some item are more than all the parts under way can span.
func isFarBehind(later []*entry) bool {
	const perPart = 1 << 20 // of one lane
	var weight int64
	for _, e := range later {
		weight += e.weight
	}
	return weight > perPart*int64(parallel.Parts())
}

// Close releases all that is held. Nobody else may be using the Hold.
func (h *Hold) Close() {
	if h.cache == nil {
		return
	}
	h.cache.mu.Lock()
	defer h.cache.mu.Unlock()
	for _, held := range h.lanes {
		for _, e := range held {
			h.cache.unpin(e)
		}
	}
	clear(h.lanes)
}
