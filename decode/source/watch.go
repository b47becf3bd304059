package source

import (
	"cmp"
	"context"
	"sync"
	"time"
)

const defaultRecheck = 30 * time.Second

// watch asks now and then, in the background, whether a remote source has changed.
type watch struct {
	mu      sync.Mutex
	every   time.Duration
	changed func(ctx context.Context) bool
	asked   time.Time
	asking  bool // a question is under way
	marked  bool // the source is known to have changed
}

func (w *watch) start(s *System, changed func(ctx context.Context) bool) {
	w.every = cmp.Or(s.Recheck, defaultRecheck)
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
	if !w.marked && !w.asking && time.Since(w.asked) >= w.every {
		w.asking = true
		go func() {
			changed := w.changed(context.Background())
			w.mu.Lock()
			defer w.mu.Unlock()
			w.marked = w.marked || changed
			w.asking = false
			w.asked = time.Now()
		}()
	}
	return w.marked
}
