package file

import (
	"sync"
	"sync/atomic"
)

// RowCounts records the rows of a chunk's pages as they are decoded, for a chunk whose headers and
// index do not give them, or give them wrongly. It is safe for concurrent use.
type RowCounts struct {
	// Needed is set once a page has not had the rows that its header or the index says.
	Needed atomic.Bool

	mu   sync.Mutex
	ends []int64
}

// Ends returns the number of rows started by the end of each page, as far as they are known.
func (r *RowCounts) Ends() []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ends
}

// Record notes the end of page k, if it is the next one.
func (r *RowCounts) Record(k int, end int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.ends) == k {
		r.ends = append(r.ends, end)
	}
}
