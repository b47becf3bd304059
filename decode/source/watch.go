package source

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"
)

const defaultRecheck = 30 * time.Second

// RecheckAfter is for how long a remote source is taken to be as it was last seen.
func (s *System) RecheckAfter() time.Duration { return cmp.Or(s.Recheck, defaultRecheck) }

// watch asks in the background whether a remote source has changed. It has no timer: only a call of
// Stale starts a question.
type watch struct {
	mu      sync.Mutex
	system  *System
	changed func(ctx context.Context) bool
	asked   time.Time
	asking  bool // a question is under way
	marked  bool // the source is known to have changed
}

func (w *watch) start(s *System, changed func(ctx context.Context) bool) {
	w.system = s
	w.changed = changed
	w.asked = time.Now()
}

func (w *watch) mark() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.marked = true
}

// Stale answers from what is known, and starts a new question if the last answer is old.
func (w *watch) Stale() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.marked && !w.asking && time.Since(w.asked) >= w.system.RecheckAfter() {
		w.asking = true
		go w.ask(w.system.questions.begin())
	}
	return w.marked
}

func (w *watch) ask(answered func()) {
	defer answered()
	changed := w.changed(context.Background())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.marked = w.marked || changed
	w.asking = false
	w.asked = time.Now()
}

// questions are the checks for change that are under way. Each is a context, which ends when it is
// answered or no longer worth waiting for.
type questions struct {
	mu   sync.Mutex
	open map[context.Context]struct{}
}

func (q *questions) begin() (answered func()) {
	const patience = 2 * time.Second // a server that is down must not hold up what is cached
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil {
		q.open = map[context.Context]struct{}{}
	}
	q.open[ctx] = struct{}{}
	return func() {
		cancel()
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.open, ctx)
	}
}

// AwaitChecks gives the questions that calls of Stale have started a moment to be answered.
func (s *System) AwaitChecks(ctx context.Context) {
	s.questions.mu.Lock()
	open := maps.Clone(s.questions.open)
	s.questions.mu.Unlock()
	for question := range open {
		select {
		case <-question.Done():
		case <-ctx.Done():
			return
		}
	}
}
