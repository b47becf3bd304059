package search

import (
	"context"
	"slices"
	"sync"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/column"
)

// windowRows is how many rows share one bitmap.
const windowRows = 1 << 12

// RowSet is some of a row group's rows. It takes a bit for each row near one that it has.
type RowSet struct {
	mu      sync.Mutex
	windows map[int64]*[windowRows / 64]uint64

	// Damage has an error for each page that could not be searched.
	Damage []error
}

// Rows returns the rows of a row group that have a selected line.
func (q *Query) Rows(ctx context.Context, group int, hold *cache.Hold) (*RowSet, error) {
	set := &RowSet{windows: map[int64]*[windowRows / 64]uint64{}}
	tasks := slices.Collect(q.Tasks(ctx, group, group+1))
	return set, parallel.Each(len(tasks), parallel.Decoders(q.File.Source.Remote()), func(i int) error {
		return tasks[i].Run(ctx, hold, rowSink{set})
	})
}

// Pick returns the set's rows, or the others, among the next few from a row on. It stops at end.
func (s *RowSet) Pick(from, end int64, others bool) column.Rows {
	rows := column.Rows{From: from, To: min((from/windowRows+1)*windowRows, end), Picked: []int32{}}
	window := s.windows[from/windowRows]
	if window == nil && !others {
		return rows
	}
	for row := from; row < rows.To; row++ {
		has := window != nil && window[row%windowRows/64]>>(row%64)&1 == 1
		if has != others {
			rows.Picked = append(rows.Picked, int32(row-from))
		}
	}
	return rows
}

// rowSink is a Sink that is safe to share.
type rowSink struct{ *RowSet }

func (s rowSink) Line(ctx context.Context, hit *Hit) error {
	row, err := hit.Row(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	window := s.windows[row/windowRows]
	if window == nil {
		window = new([windowRows / 64]uint64)
		s.windows[row/windowRows] = window
	}
	window[row%windowRows/64] |= 1 << (row % 64)
	return nil
}

func (s rowSink) PageDone(Place, int64) {}
func (s rowSink) Full() bool            { return false }

func (s rowSink) Damaged(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Damage = append(s.Damage, err)
}
