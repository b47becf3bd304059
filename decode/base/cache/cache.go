// Package cache owns pqfs's memory. Whatever grows with a file is counted here, against one budget.
//
// An item is loaded once, however many ask for it, and is pinned while anybody uses it. An item
// without pins is idle, and the least recently used idle ones are evicted to keep within the budget.
// Memory that is no item, such as a page while it is being decoded, is counted by a Charge.
//
// Pins and charges together are the busy memory, which may pass the budget by WorkRoom. Past that,
// optional work is refused, large loads take turns, and a Hold keeps no more.
//
// Every Pin and Charge is released exactly once, by whoever took it or was handed it. Releasing the
// zero value does nothing, and releasing twice panics.
package cache

import (
	"context"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
)

// Item is a cached value.
type Item interface {
	// Weight is the number of bytes that the item keeps alive.
	Weight() int64
}

// A Recycler is an Item whose memory is reused once it has left the cache. It may be used only while pinned.
type Recycler interface {
	Recycle()
}

// Kind tells the users of a Space apart. Each makes its own with NewKind, and stores one type under it.
type Kind uint64

var kinds atomic.Uint64

// NewKind returns a Kind that nobody else has.
func NewKind() Kind { return Kind(kinds.Add(1)) }

// Key names an item within a Space.
type Key struct {
	kind    Kind
	numbers [5]int32
	depth   int32
}

// Key returns the key with some numbers, which mean what the kind's user likes.
func (k Kind) Key(numbers ...int) Key { return Key{kind: k}.Below(numbers...) }

// Below returns the key with more numbers. It can have five in all.
func (k Key) Below(numbers ...int) Key {
	for _, n := range numbers {
		k.numbers[k.depth] = int32(n)
		k.depth++
	}
	return k
}

// Cache is one budget. It is safe for concurrent use.
type Cache struct {
	budget int64

	mu                    sync.Mutex
	idle, pinned, charged int64
	turnover              int64 // the weight of all that has ever been loaded
	recent                entry // the head of the ring of idle entries, the most recent first
	parked                []parked
	turns                 int           // the reservations that are out
	turnEnded             chan struct{} // made by the first who waits
}

// Space holds the items of one version of one source. It is safe for concurrent use.
type Space struct {
	cache   *Cache
	entries map[Key]*entry
	cleared bool
}

// entry is the cache's record of one item, from the first request for it until it is evicted.
type entry struct {
	space *Space
	key   Key
	item  parallel.Once[Item]

	// The cache's lock guards the rest.
	weight     int64 // 0 until the item is loaded
	pins       int
	spent      bool // it is evicted as soon as it is idle
	prev, next *entry
}

// entryOverhead is roughly the bytes of an entry and its slot in the map, so that tiny items are not free.
const entryOverhead = 250

// New returns a cache that holds budget bytes.
func New(budget int64) *Cache {
	c := &Cache{budget: budget}
	c.recent.prev = &c.recent
	c.recent.next = &c.recent
	return c
}

// Bytes is the weight of all items.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.idle + c.pinned
}

// NewSpace returns an empty key space that shares the cache's budget.
func (c *Cache) NewSpace() *Space { return &Space{cache: c, entries: map[Key]*entry{}} }

// Budget is the size of the whole cache.
func (s *Space) Budget() int64 { return s.cache.budget }

// Clear drops every item as soon as it is unpinned, and closes what is parked, now or later.
func (s *Space) Clear() {
	s.spendAll()
	isOurs := func(p parked) bool { return p.space == s }
	for found := true; found; {
		found = s.cache.closeParked(isOurs)
	}
}

func (s *Space) spendAll() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cleared = true
	for _, e := range s.entries {
		e.spent = true
		if e.pins == 0 {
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
	if e := s.entries[key]; e != nil && e.weight > 0 {
		c.pin(e)
		c.addWeight(e, bytes)
		c.unpin(e)
	}
}

// Get returns the item for key, pinned. Concurrent callers share one load. Errors are not cached.
func (s *Space) Get[T Item](ctx context.Context, key Key, load func() (T, error)) (T, Pin, error) {
	e := s.pinEntry(key)
	pin := Pin{e}
	item, err := e.item.Get(ctx, func() (_ Item, err error) {
		defer fault.Recover(&err)
		loaded, err := load()
		if err != nil {
			return nil, err
		}
		weight := loaded.Weight() + entryOverhead
		s.cache.mu.Lock()
		defer s.cache.mu.Unlock()
		s.cache.addWeight(e, weight)
		return loaded, nil
	})
	typed, _ := item.(T)
	if err != nil {
		pin.Release()
		return typed, Pin{}, err
	}
	return typed, pin, nil
}

func (s *Space) pinEntry(key Key) *entry {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	e := s.entries[key]
	if e == nil {
		e = &entry{space: s, key: key, pins: 1}
		s.entries[key] = e
	} else {
		s.cache.pin(e)
	}
	return e
}

// addWeight makes a pinned entry heavier. As with pin, unpin, trim and evict, the caller holds the lock.
func (c *Cache) addWeight(e *entry, bytes int64) {
	e.weight += bytes
	c.pinned += bytes
	c.turnover += bytes
	c.trim()
}

func (c *Cache) pin(e *entry) {
	e.pins++
	if e.pins == 1 {
		e.unlink()
		c.idle -= e.weight
		c.pinned += e.weight
	}
}

func (c *Cache) unpin(e *entry) {
	e.pins--
	if e.pins < 0 {
		panic("a copy of a pin was released again")
	}
	if e.pins > 0 {
		return
	}
	e.prev = &c.recent
	e.next = c.recent.next
	e.prev.next = e
	e.next.prev = e
	c.idle += e.weight
	c.pinned -= e.weight
	if e.spent || e.weight == 0 || e.weight > c.budget {
		c.evict(e)
	}
	c.trim()
}

func (e *entry) unlink() {
	e.prev.next = e.next
	e.next.prev = e.prev
	e.prev = nil
	e.next = nil
}

// trim evicts idle items until they fit in what the busy memory leaves. It always lets them have a little,
// so that one huge page does not flush every page table.
func (c *Cache) trim() {
	const enoughForPageTables = 8 << 20
	least := min(c.budget/4, enoughForPageTables)
	room := min(c.budget-c.pinned, c.room())
	for c.idle > max(room, least) {
		c.evict(c.recent.prev)
	}
}

// evict removes an idle entry, and recycles its item.
func (c *Cache) evict(e *entry) {
	e.unlink()
	c.idle -= e.weight
	delete(e.space.entries, e.key)
	item, _ := e.item.Peek()
	if r, ok := item.(Recycler); ok {
		r.Recycle()
	}
}

// Pin keeps an item in the cache until Release or Spend. It has one owner: to share the item, Clone it.
type Pin struct{ entry *entry }

// released stands in for the entry of a pin that has ended.
var released = new(entry)

// Clone returns another pin on the same item.
func (p *Pin) Clone() Pin {
	c := p.entry.space.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pin(p.entry)
	return Pin{p.entry}
}

// Release lets the item be evicted in its turn.
func (p *Pin) Release() { p.end(false) }

// Spend is Release for an item that will not be wanted again. Its memory is reused while it is warm.
func (p *Pin) Spend() { p.end(true) }

func (p *Pin) end(spent bool) {
	e := p.take()
	if e == nil {
		return
	}
	c := e.space.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	e.spent = e.spent || spent
	c.unpin(e)
}

// take ends the pin, and leaves its count on the entry to the caller.
func (p *Pin) take() *entry {
	e := p.entry
	if e == released {
		panic("a pin was released twice")
	}
	if e != nil {
		p.entry = released
	}
	return e
}
