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
	since int64 // the cache's turnover when it was parked
}

// mostParked is how many readers can take turns without having their pages decoded again.
const mostParked = 16

// Park hands over work that may go on later, as a reader of a mount does with its next request.
// It then ages like an idle item: the cache closes it if its memory is needed before Unpark, or once
// others have loaded as much as the cache can hold.
func (s *Space) Park(work Closer) {
	c := s.cache
	c.mu.Lock()
	c.parked = append(c.parked, parked{work: work, space: s, since: c.turnover})
	tooMany := len(c.parked) > mostParked
	cleared := s.cleared
	c.mu.Unlock()
	if cleared { // the work was under way when its source went
		c.closeParked(func(p parked) bool { return p.work == work })
	} else if tooMany {
		c.closeParked(anyParked)
	}
}

// Unpark takes work back, and reports whether it is still open.
func (s *Space) Unpark(work Closer) bool {
	return s.cache.unpark(func(p parked) bool { return p.work == work }) != nil
}

// hasStaleWork reports whether the oldest parked work has been passed by a whole cache of newer items.
// The caller holds the lock.
func (c *Cache) hasStaleWork() bool {
	return len(c.parked) > 0 && c.turnover-c.parked[0].since > c.budget+WorkRoom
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
