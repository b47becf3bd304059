package cache

import (
	"context"
	"errors"
)

// WorkRoom is how far the busy memory may pass the budget, so that a small cache does not stop work
// from running side by side.
const WorkRoom = 96 << 20

// room is how much more memory may be busy. It is negative once necessary work has passed the limit.
func (c *Cache) room() int64 { return c.budget + WorkRoom - c.pinned - c.charged }

// HasRoom reports whether so many more bytes may be busy.
func (s *Space) HasRoom(bytes int64) bool {
	s.cache.lockWithRoom(bytes)
	defer s.cache.mu.Unlock()
	return s.cache.room() >= bytes
}

// lockWithRoom takes the cache's lock, after closing the parked work that is stale or in the way.
func (c *Cache) lockWithRoom(bytes int64) {
	c.mu.Lock()
	for c.hasStaleWork() || c.room() < bytes && len(c.parked) > 0 {
		c.mu.Unlock()
		c.closeParked(anyParked)
		c.mu.Lock()
	}
}

// ErrNoRoom is how optional work is refused. It may be tried again.
var ErrNoRoom = errors.New("no memory is free for work ahead")

type optionalKey struct{}

// Optional marks work that nobody is waiting for yet.
func Optional(ctx context.Context) context.Context {
	return context.WithValue(ctx, optionalKey{}, true)
}

// IsOptional reports whether ctx came from Optional.
func IsOptional(ctx context.Context) bool { return ctx.Value(optionalKey{}) != nil }

// Charge counts memory that is no item, until Release.
type Charge struct {
	cache    *Cache
	bytes    int64
	isTurn   bool // it came from Reserve, so other loads may be waiting for its release
	released bool
}

func (c *Cache) charge(bytes int64) Charge {
	c.charged += bytes
	c.trim()
	return Charge{cache: c, bytes: bytes}
}

// Charge counts memory that is in use already.
func (s *Space) Charge(bytes int64) Charge {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	return s.cache.charge(bytes)
}

// Admit counts memory that is about to be used. It refuses optional work that there is no room for.
func (s *Space) Admit(ctx context.Context, bytes int64) (Charge, error) {
	c := s.cache
	c.lockWithRoom(bytes)
	defer c.mu.Unlock()
	if c.room() < bytes && IsOptional(ctx) {
		return Charge{}, ErrNoRoom
	}
	return c.charge(bytes), nil
}

// smallLoad is the size up to which a load is not counted. A worker has only one load at a time, so small
// ones add up to little.
const smallLoad = 1 << 20

// Reserve is Admit for a load. Necessary ones that there is no room for take turns, so the caller must
// not reserve again, or wait for anybody who might, before it releases the charge.
func (s *Space) Reserve(ctx context.Context, bytes int64) (Charge, error) {
	if bytes <= smallLoad {
		return Charge{}, nil
	}
	for {
		charge, turnEnded := s.cache.tryReserve(bytes, IsOptional(ctx))
		if turnEnded == nil {
			return charge, nil
		}
		if IsOptional(ctx) {
			return Charge{}, ErrNoRoom
		}
		select {
		case <-turnEnded:
		case <-ctx.Done():
			return Charge{}, ctx.Err()
		}
	}
}

// tryReserve returns a charge, or else what to wait for.
func (c *Cache) tryReserve(bytes int64, optional bool) (_ Charge, turnEnded <-chan struct{}) {
	c.lockWithRoom(bytes)
	defer c.mu.Unlock()
	if c.room() < bytes && (optional || c.turns > 0) {
		if c.turnEnded == nil {
			c.turnEnded = make(chan struct{})
		}
		return Charge{}, c.turnEnded
	}
	c.turns++
	charge := c.charge(bytes)
	charge.isTurn = true
	return charge, nil
}

// Release stops counting the memory.
func (ch *Charge) Release() {
	c := ch.cache
	if c == nil {
		return
	}
	if ch.released {
		panic("a charge was released twice")
	}
	ch.released = true
	c.mu.Lock()
	defer c.mu.Unlock()
	c.charged -= ch.bytes
	if !ch.isTurn {
		return
	}
	c.turns--
	if c.turnEnded != nil {
		close(c.turnEnded)
		c.turnEnded = nil
	}
}
