// Package cache keeps decoded items within a byte budget.
package cache

import (
	"context"
	"sync"

	"pqfs/decode/base/fault"
)

// Item is a cached value.
type Item interface {
	// Weight is the number of bytes that the item keeps alive.
	Weight() int64
}

// A Recycler is an Item whose memory is reused once it has left the cache and no Pin holds it.
type Recycler interface {
	Recycle()
}

// Kind tells apart the users of one Space.
type Kind int32

// The kinds of key.
const (
	Chunk Kind = iota
	Dictionary
	Page
	PageText
	Text
	Summary
)

// Key names an item within a Space.
type Key struct {
	Kind    Kind
	A, B, C int32
	D       int64
}

// Cache evicts the least recently used items. Pinned items stay, even past the budget.
type Cache struct {
	mu           sync.Mutex
	budget       int64
	idle, pinned int64
	recent       entry // head of the ring of idle entries
}

// Space holds the items of one version of one source.
type Space struct {
	cache   *Cache
	entries map[Key]*entry
}

type entry struct {
	space      *Space
	key        Key
	item       Item
	err        error
	weight     int64
	pins       int
	spent      bool
	loading    bool
	loaded     chan struct{} // made by the first waiter
	prev, next *entry
}

const entryOverhead = 200

// New returns a cache that holds budget bytes.
func New(budget int64) *Cache {
	c := &Cache{budget: budget}
	c.recent.prev, c.recent.next = &c.recent, &c.recent
	return c
}

// Bytes is the weight of all that the cache holds.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.idle + c.pinned
}

// NewSpace returns an empty key space that shares the cache's budget.
func (c *Cache) NewSpace() *Space { return &Space{c, map[Key]*entry{}} }

// Budget is the size of the whole cache.
func (s *Space) Budget() int64 { return s.cache.budget }

// Clear drops every item as soon as it is unpinned.
func (s *Space) Clear() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	for _, e := range s.entries {
		if e.spent = true; e.pins == 0 {
			s.cache.evict(e)
		}
	}
}

// Has reports whether key is cached or being loaded.
func (s *Space) Has(key Key) bool {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	return s.entries[key] != nil
}

// Grow accounts for an item that has become heavier.
func (s *Space) Grow(key Key, bytes int64) {
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := s.entries[key]; e != nil && !e.loading {
		c.pin(e)
		e.weight += bytes
		c.pinned += bytes
		c.unpin(e)
	}
}

// Get returns the item for key, pinned. Concurrent callers share one load; if its caller is
// cancelled, a waiter takes over. Errors are not cached.
func Get[T Item](ctx context.Context, s *Space, key Key, load func() (T, error)) (T, Pin, error) {
	var none T
	for {
		e, loaded, leader := s.claim(key)
		if leader {
			item, err := guarded(load)
			s.settle(e, item, err)
		} else if loaded != nil {
			select {
			case <-loaded:
			case <-ctx.Done():
				Pin{e}.Release()
				return none, Pin{}, ctx.Err()
			}
		}
		if e.err == nil {
			item, _ := e.item.(T)
			return item, Pin{e}, nil
		}
		if leader || !fault.Cancelled(e.err) {
			return none, Pin{}, e.err
		}
	}
}

func guarded[T Item](load func() (T, error)) (item T, err error) {
	defer fault.Recover(&err)
	return load()
}

func (s *Space) claim(key Key) (e *entry, loaded chan struct{}, leader bool) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	if e = s.entries[key]; e == nil {
		e = &entry{space: s, key: key, pins: 1, loading: true}
		s.entries[key] = e
		return e, nil, true
	}
	s.cache.pin(e)
	if e.loading && e.loaded == nil {
		e.loaded = make(chan struct{})
	}
	return e, e.loaded, false
}

func (s *Space) settle(e *entry, item Item, err error) {
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.err = err; err != nil {
		delete(s.entries, e.key)
	} else {
		e.item, e.weight = item, item.Weight()+entryOverhead
		c.pinned += e.weight
		c.trim()
	}
	if e.loaded != nil {
		close(e.loaded)
	}
	e.loading, e.loaded = false, nil
}

func (c *Cache) pin(e *entry) {
	if e.pins++; e.pins == 1 {
		e.prev.next, e.next.prev = e.next, e.prev
		c.idle -= e.weight
		c.pinned += e.weight
	}
}

func (c *Cache) unpin(e *entry) {
	if e.pins--; e.pins > 0 || e.err != nil {
		return
	}
	e.prev, e.next = &c.recent, c.recent.next
	e.prev.next, e.next.prev = e, e
	c.idle += e.weight
	c.pinned -= e.weight
	if e.spent || e.weight > c.budget {
		c.evict(e)
	}
	c.trim()
}

// trim leaves idle items a quarter of the budget, so that one huge page does not flush them all.
func (c *Cache) trim() {
	for c.idle > max(c.budget-c.pinned, c.budget/4) {
		c.evict(c.recent.prev)
	}
}

func (c *Cache) evict(e *entry) {
	e.prev.next, e.next.prev = e.next, e.prev
	c.idle -= e.weight
	delete(e.space.entries, e.key)
	if r, ok := e.item.(Recycler); ok {
		r.Recycle()
	}
	e.item, e.prev, e.next = nil, nil, nil
}

// Pin keeps an item in the cache until Release or Spend is called, once.
type Pin struct{ entry *entry }

// Release lets the item be evicted in its turn.
func (p Pin) Release() { p.end(false) }

// Spend says that the item will not be wanted again, so its memory is reused while it is warm.
func (p Pin) Spend() { p.end(true) }

func (p Pin) end(spent bool) {
	c := p.entry.space.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	p.entry.spent = p.entry.spent || spent
	c.unpin(p.entry)
}
