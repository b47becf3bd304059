package fs

import (
	"context"
	"time"
)

// To ask a remote source whether it has changed costs a request, so it is asked only when it is used. The
// kernel would hide each use behind its caches. So it may keep a remote source's names and listings only
// for a while, and the lookup or listing that follows has the source asked.

// entryLife is how long the kernel may keep a name that was found in the scope.
func (sc *scope) entryLife() time.Duration {
	if sc.trustedFor == 0 {
		return forever
	}
	return sc.trustedFor / 6 // so that the kernel adds little to the age of what a reader sees
}

// recheck reports whether a remote snapshot that is about to be used has changed.
func (s *server) recheck(ctx context.Context, sc *scope) bool {
	if sc.trustedFor == 0 {
		return false
	}
	s.mu.Lock()
	snapshot := sc.snapshot
	isDue := !sc.expired && time.Since(sc.checked) >= sc.entryLife()
	s.mu.Unlock()
	if !isDue {
		return false
	}
	isStale := snapshot.Recheck(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	sc.checked = time.Now()
	sc.listingDropped = false
	return isStale
}

// dropOldListing has the next listing of a remote snapshot's root come here, once a check is due.
func (s *server) dropOldListing(sc *scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !sc.listingDropped && time.Since(sc.checked) >= sc.entryLife() {
		sc.listingDropped = true
		s.notices = append(s.notices, notice{id: sc.root.id})
	}
}
