package cache

import (
	"slices"
)

// A Closer is work that has been set aside, and has pins or charges.
type Closer interface{ Close() }

// parked is work that the cache owns until somebody comes back for it.
type parked struct {
	work  Closer
	space *Space
	swept bool // a Sweep has seen it, and the next one closes it
}

// mostParked is how many readers can take turns without having their pages decoded again.
const mostParked = 16

// Park hands over work that may go on later, as a reader of a mount does with its next request.
// The cache closes it if its memory is needed before Unpark.
func (s *Space) Park(work Closer) {
	c := s.cache
	c.mu.Lock()
	c.parked = append(c.parked, parked{work: work, space: s})
	tooMany := len(c.parked) > mostParked
	c.mu.Unlock()
	if tooMany {
		c.closeParked(anyParked)
	}
}

// Unpark takes work back, and reports whether it is still open.
func (s *Space) Unpark(work Closer) bool {
	return s.cache.unpark(func(p parked) bool { return p.work == work }) != nil
}

// Sweep closes the work that has been parked ever since the last Sweep, as nobody came back for it.
func (c *Cache) Sweep() {
	for c.closeParked(func(p parked) bool { return p.swept }) {
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.parked {
		c.parked[i].swept = true
	}
}

func anyParked(parked) bool { return true }

// unpark takes out the oldest work that matches, if there is any.
func (c *Cache) unpark(matches func(parked) bool) Closer {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.parked, matches)
	if i < 0 {
		return nil
	}
	work := c.parked[i].work
	c.parked = slices.Delete(c.parked, i, i+1)
	return work
}

func (c *Cache) closeParked(matches func(parked) bool) (found bool) {
	work := c.unpark(matches)
	if work != nil {
		work.Close()
	}
	return work != nil
}
