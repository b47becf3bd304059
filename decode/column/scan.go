package column

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"weak"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
)

// state is what decoding has shown about a chunk.
type state struct {
	dictionary  atomic.Pointer[weak.Pointer[Dictionary]]
	prefetched  atomic.Bool
	misnumbered atomic.Bool // a page did not have the rows that its header or the index says

	mu      sync.Mutex
	counted []int64 // the rows started by the end of each page, as far as they have been decoded
}

func stateOf(c *file.Chunk) *state {
	if c.Decoded.Load() == nil {
		c.Decoded.CompareAndSwap(nil, &state{})
	}
	s, _ := c.Decoded.Load().(*state)
	return s
}

// Rows selects rows of a row group: those from From up to To or, if Picked is set, only those at
// these ascending distances from From.
type Rows struct {
	From, To int64
	Picked   []int32
}

// Len is the number of rows selected.
func (r Rows) Len() int {
	if r.Picked != nil {
		return len(r.Picked)
	}
	return int(r.To - r.From)
}

// Split returns the first n rows, and the rest.
func (r Rows) Split(n int) (first, rest Rows) {
	if r.Picked != nil {
		return Rows{r.From, r.To, r.Picked[:n]}, Rows{r.From, r.To, r.Picked[n:]}
	}
	return Rows{From: r.From, To: r.From + int64(n)}, Rows{From: r.From + int64(n), To: r.To}
}

// At is the nth row selected.
func (r Rows) At(n int) int64 {
	if r.Picked != nil {
		return r.From + int64(r.Picked[n])
	}
	return r.From + int64(n)
}

func (r Rows) before(row int64) int {
	return sort.Search(r.Len(), func(n int) bool { return r.At(n) >= row })
}

// Scan passes the selected rows' entries to visit, a page at a time. It decodes no other pages,
// unless only decoding can tell where rows start. A batch is valid during its visit.
func Scan(ctx context.Context, c *file.Chunk, rows Rows, hold *Hold, visit func(*Batch) error) error {
	for rows.Len() > 0 {
		page, pin, first, err := pageOfRow(ctx, c, rows.At(0))
		for open := false; err == nil; {
			end := first + int64(page.rows)
			var here Rows
			here, rows = rows.Split(rows.before(end))
			err = page.visit(here, first, open, visit)
			open = here.Len() > 0 && here.At(here.Len()-1) == end-1 || open && page.rows == 0
			next := page.Stored.Index + 1
			if hold.Keep(page, pin); err != nil || !open {
				break
			}
			if open, err = mayContinue(ctx, c, next); err != nil || !open {
				break
			}
			first = end
			page, pin, err = LoadPage(ctx, c, next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// visit passes on the given rows, after the rest of an earlier page's row if that is open.
func (p *Page) visit(rows Rows, first int64, open bool, visit func(*Batch) error) error {
	from, to := 0, p.start(0)
	if rows.Picked == nil || rows.Len() == 0 {
		if rows.Len() > 0 {
			to = p.start(rows.To - first)
		}
		if !open {
			from = p.start(rows.From - first)
		}
		return visit(new(p.Slice(from, to)))
	}
	var arena buffer.Arena
	defer arena.Recycle()
	span := p.start(rows.At(rows.Len()-1) - first + 1)
	if !open {
		span, to = span-p.start(rows.At(0)-first), 0
	}
	entries := buffer.Alloc[int32](&arena, span)[:0]
	for n := 0; ; n++ {
		for entry := from; entry < to; entry++ {
			entries = append(entries, int32(entry))
		}
		if n == rows.Len() {
			return visit(new(p.take(&arena, entries)))
		}
		row := rows.At(n) - first
		from, to = p.start(row), p.start(row+1)
	}
}

// mayContinue reports whether page k may start in the middle of a row.
func mayContinue(ctx context.Context, c *file.Chunk, k int) (bool, error) {
	if c.Column.MaxRepetition == 0 {
		return false, nil
	}
	p, err := c.Locate(ctx, k)
	switch {
	case err != nil || p == nil:
		return false, err
	case p.Rows == file.Unknown || stateOf(c).misnumbered.Load():
		return true, nil
	case c.OffsetIndex.Exists() || p.Type != meta.DataPageV2:
		return false, nil
	}
	// Version 2 forbids it, but older Arrow writers did it. The levels are not compressed.
	var arena buffer.Arena
	defer arena.Recycle()
	body, err := c.Body(ctx, &arena, p, false)
	if err != nil {
		return false, err
	}
	d := encoding.NewDecoder(&arena, body)
	levels := d.LevelsV2(p.RepetitionSize, min(p.NumValues, 1), c.Column.MaxRepetition, 0)
	return d.Err() != nil || p.NumValues == 0 || len(levels) > 0 && levels[0] > 0, nil
}

// pageOfRow loads the page in which a row starts, and returns the rows started before that page.
func pageOfRow(ctx context.Context, c *file.Chunk, row int64) (*Page, cache.Pin, int64, error) {
	if s := stateOf(c); !s.misnumbered.Load() {
		stored, err := c.PageOfRow(ctx, row)
		switch {
		case err != nil:
			return nil, cache.Pin{}, 0, err
		case stored != nil && stored.Err != nil && stored.FirstRow != file.Unknown:
			return nil, cache.Pin{}, 0, stored.Err
		case stored != nil && stored.Rows != file.Unknown && stored.FirstRow != file.Unknown:
			page, pin, err := LoadPage(ctx, c, stored.Index)
			if err != nil || int64(page.rows) == stored.Rows && page.checkStart(stored.FirstRow) == nil {
				return page, pin, stored.FirstRow, err
			}
			pin.Release()
			s.misnumbered.Store(true)
		}
	}
	counted, err := countRows(ctx, c, row, func(counted []int64) bool { return len(counted) > 0 && counted[len(counted)-1] > row })
	if err != nil {
		return nil, cache.Pin{}, 0, err
	}
	k, _ := slices.BinarySearch(counted, row+1)
	page, pin, err := LoadPage(ctx, c, k)
	if err != nil {
		return nil, pin, 0, err
	}
	return page, pin, counted[k] - int64(page.rows), nil
}

// countRows decodes pages from the chunk's start until enough says that it has counted enough.
// Pages that end near the wanted row are kept, as the parts of an export before it will want them.
func countRows(ctx context.Context, c *file.Chunk, wanted int64, enough func(counted []int64) bool) ([]int64, error) {
	const nearRows = 1 << 17
	s := stateOf(c)
	for {
		s.mu.Lock()
		counted := s.counted
		s.mu.Unlock()
		if enough(counted) {
			return counted, nil
		}
		k, total := len(counted), int64(0)
		if k > 0 {
			total = counted[k-1]
		}
		stored, err := c.Locate(ctx, k)
		if err != nil {
			return nil, err
		} else if stored == nil {
			return nil, tooFewRows(c, total)
		}
		page, pin, err := LoadPage(ctx, c, k)
		if err != nil {
			return nil, err
		}
		rows, err := int64(page.rows), page.checkStart(total)
		if total+rows < wanted-nearRows {
			pin.Spend()
		} else {
			pin.Release()
		}
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		if len(s.counted) == k {
			s.counted = append(s.counted, total+rows)
		}
		s.mu.Unlock()
	}
}

// Span returns the rows of the row group that a page has entries of.
func (p *Page) Span(ctx context.Context) (Rows, error) {
	first, k := p.Stored.FirstRow, p.Stored.Index
	if first == file.Unknown || p.Stored.Rows != int64(p.rows) || stateOf(p.Chunk).misnumbered.Load() {
		counted, err := countRows(ctx, p.Chunk, 0, func(counted []int64) bool { return len(counted) > k })
		if err != nil {
			return Rows{}, err
		}
		first = counted[k] - int64(p.rows)
	}
	rows := Rows{From: first, To: first + int64(p.rows)}
	if p.start(0) > 0 {
		rows.From = max(first-1, 0)
	}
	return rows, nil
}
