package fs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// request is the context of one FUSE request. The kernel interrupts a request for any signal, but
// a timer or a resized terminal must not fail a read: no disk would. So the context ends only once
// the reader has a signal pending that asks it to end.
type request struct {
	interrupted <-chan struct{}
	pid         uint32

	// Most requests never call Done, so these and the goroutine that watches are made only then.
	start    sync.Once
	started  atomic.Bool
	done     chan struct{} // closed if the reader wants to stop
	finished chan struct{} // closed when the request has been answered
}

func newRequest(interrupted <-chan struct{}, pid uint32) *request {
	return &request{interrupted: interrupted, pid: pid}
}

func (r *request) Deadline() (time.Time, bool) { return time.Time{}, false }
func (r *request) Value(any) any               { return nil }

func (r *request) Done() <-chan struct{} {
	r.start.Do(func() {
		r.done = make(chan struct{})
		r.finished = make(chan struct{})
		r.started.Store(true)
		go r.watch()
	})
	return r.done
}

func (r *request) Err() error {
	select {
	case <-r.interrupted:
	default:
		return nil
	}
	select {
	case <-r.Done():
		return context.Canceled
	default:
		return nil
	}
}

func (r *request) end() {
	if r.started.Load() {
		close(r.finished)
	}
}

func (r *request) watch() {
	select {
	case <-r.interrupted:
	case <-r.finished:
		return
	}
	// There is no second interrupt, even for SIGKILL, so from here on the signals must be polled.
	const pollInterval = 20 * time.Millisecond
	for !wantsToStop(r.pid) {
		select {
		case <-time.After(pollInterval):
		case <-r.finished:
			return
		}
	}
	close(r.done)
}
