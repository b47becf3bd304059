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

	start          sync.Once
	started        atomic.Bool
	done, finished chan struct{}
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
	for !wantsToStop(r.pid) { // there is no second interrupt, even for SIGKILL
		select {
		case <-time.After(20 * time.Millisecond):
		case <-r.finished:
			return
		}
	}
	close(r.done)
}
