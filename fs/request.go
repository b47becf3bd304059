package fs

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// request is the context of one FUSE request. The kernel interrupts a request for any signal, but
// a resized terminal or a child's exit must not fail a read: no disk would. So the context ends
// only once the reader has a signal pending that it would want to stop for.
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
		r.done, r.finished = make(chan struct{}), make(chan struct{})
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

const harmless = 1<<(syscall.SIGCHLD-1) | 1<<(syscall.SIGWINCH-1) | 1<<(syscall.SIGURG-1) | 1<<(syscall.SIGPROF-1) |
	1<<(syscall.SIGCONT-1) | 1<<(syscall.SIGTSTP-1) | 1<<(syscall.SIGSTOP-1)

func wantsToStop(pid uint32) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return true
	}
	for line := range strings.Lines(string(status)) {
		if name, mask, _ := strings.Cut(line, ":"); name == "SigPnd" || name == "ShdPnd" {
			if pending, err := strconv.ParseUint(strings.TrimSpace(mask), 16, 64); err != nil || pending&^harmless != 0 {
				return true
			}
		}
	}
	return false
}
