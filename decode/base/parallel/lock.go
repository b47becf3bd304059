package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Lock is a mutex whose wait can be cancelled, for holders that may be waiting for the network. The
// zero Lock is free. It allocates only when somebody has to wait.
type Lock struct {
	mu    sync.Mutex
	held  bool
	freed chan struct{} // made by the first who waits
}

// Lock takes the lock, unless ctx ends while it waits.
func (l *Lock) Lock(ctx context.Context) error {
	for {
		freed, taken := l.try()
		if taken {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *Lock) try() (freed <-chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.held {
		l.held = true
		return nil, true
	}
	if l.freed == nil {
		l.freed = make(chan struct{})
	}
	return l.freed, false
}

// Unlock frees the lock.
func (l *Lock) Unlock() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = false
	if l.freed != nil {
		close(l.freed)
		l.freed = nil
	}
}

// Once is a value that is made by the first caller who needs it, while the others wait. An error is
// not kept, so when one caller is cancelled the next takes over.
type Once[T any] struct {
	lock  Lock
	made  atomic.Bool
	value T
}

// Get returns the value, and calls build if there is none yet.
func (o *Once[T]) Get(ctx context.Context, build func() (T, error)) (value T, err error) {
	if o.made.Load() {
		return o.value, nil
	}
	if err := o.lock.Lock(ctx); err != nil {
		return value, err
	}
	defer o.lock.Unlock()
	if o.made.Load() {
		return o.value, nil
	}
	if value, err = build(); err != nil {
		return value, err
	}
	o.value = value
	o.made.Store(true)
	return value, nil
}

// Peek returns the value if it has been made.
func (o *Once[T]) Peek() (value T, made bool) {
	if !o.made.Load() {
		return value, false
	}
	return o.value, true
}
