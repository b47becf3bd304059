package fs

import (
	"context"
	"time"

	"pqfs/nodes/vfs"
)

// A program that handles Ctrl-C may open the same file again at once. Measuring a large file takes
// long, so that work outlives an interrupted lookup for a moment, and the next one joins it.

// retryWindow is how long a measurement goes on with nobody waiting for it.
const retryWindow = 500 * time.Millisecond

// measurement is the making of one file, to learn its size. The server's lock guards its counts.
type measurement struct {
	measured
	within  *scope
	done    chan struct{}
	cancel  context.CancelFunc
	waiting int // the lookups that wait for it now
	joined  int // all that ever have, by which a timer sees that another has come and gone
}

// measure returns a file with its size, or with why it has none.
func (s *server) measure(ctx context.Context, at edge, within *scope, file *vfs.File) (measured, error) {
	if file.Cost != vfs.Heavy || file.Touched != nil { // it is a page at most
		return sizeOf(ctx, file)
	}
	m := s.join(at, within, file)
	defer s.leave(at, m)
	select {
	case <-m.done:
		return m.measured, nil
	case <-ctx.Done():
		return measured{}, ctx.Err()
	}
}

func sizeOf(ctx context.Context, file *vfs.File) (measured, error) {
	size, failure := file.Size(ctx)
	if failure != nil {
		return measured{node: file, size: vfs.FailedSize, failure: failure}, ctx.Err()
	}
	return measured{node: file, size: size}, nil
}

func (s *server) join(at edge, within *scope, file *vfs.File) *measurement {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.measuring[at]
	if m == nil || m.within != within {
		ctx, cancel := context.WithCancel(context.Background())
		m = &measurement{within: within, done: make(chan struct{}), cancel: cancel}
		s.measuring[at] = m
		go func() {
			defer close(m.done)
			m.measured, _ = sizeOf(ctx, file) // it is cancelled only when nobody waits
		}()
	}
	m.waiting++
	m.joined++
	return m
}

func (s *server) leave(at edge, m *measurement) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.waiting--
	select {
	case <-m.done:
		s.endMeasurement(at, m)
		return
	default:
	}
	joined := m.joined
	time.AfterFunc(retryWindow, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if m.waiting == 0 && m.joined == joined {
			s.endMeasurement(at, m)
		}
	})
}

func (s *server) endMeasurement(at edge, m *measurement) {
	m.cancel()
	if s.measuring[at] == m {
		delete(s.measuring, at)
	}
}
