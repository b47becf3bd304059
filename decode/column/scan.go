package column

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
)

// Scan passes the selected rows' entries to visit, in batches of a bounded size unless one value is
// larger. It decodes no other pages, unless only decoding can tell where rows start. A batch is valid
// during its visit. The hold may be nil.
func Scan(ctx context.Context, c *file.Chunk, rows Rows, hold *cache.Hold, visit func(*Batch) error) error {
	s := scan{chunk: c, hold: hold, visit: visit, rows: rows}
	for s.rows.Len() > 0 {
		if err := s.fromNextRow(ctx); err != nil {
			return err
		}
	}
	return nil
}

// scan is the state of one call of Scan.
type scan struct {
	chunk *file.Chunk
	hold  *cache.Hold
	visit func(*Batch) error
	rows  Rows // that are left
}

// fromNextRow visits the page in which the next row starts, and those that a selected row runs on into.
func (s *scan) fromNextRow(ctx context.Context) error {
	page, firstRow, err := pageOfRow(ctx, s.chunk, s.rows.At(0), s.hold)
	inRow := false
	for err == nil {
		next := page.Stored.Index + 1
		endRow := firstRow + int64(page.rows)
		inRow, err = s.visitPage(page, firstRow, inRow)
		if err != nil || !inRow {
			return err
		}
		inRow, err = mayContinue(ctx, s.chunk, next)
		if err != nil || !inRow {
			return err
		}
		firstRow = endRow
		page, err = LoadPage(ctx, s.chunk, next, s.hold)
	}
	return err
}

// visitPage visits the rows that start in a page, after the rest of an earlier page's row if inRow. It
// reports whether the page ends in a selected row.
func (s *scan) visitPage(p *Page, firstRow int64, inRow bool) (endsInRow bool, err error) {
	defer p.Keep(s.hold)
	endRow := firstRow + int64(p.rows)
	var here Rows
	here, s.rows = s.rows.Split(s.rows.before(endRow))
	if here.Len() == 0 { // only the rest of the earlier row is wanted
		return inRow && p.rows == 0, p.visitRun(0, p.start(0), s.visit)
	}
	lastRow := here.At(here.Len() - 1)
	from := 0
	to := p.start(lastRow + 1 - firstRow)
	if !inRow {
		from = p.start(here.At(0) - firstRow)
	}
	endsInRow = lastRow == endRow-1
	if here.Picked == nil || here.Len() == 1 && !inRow {
		return endsInRow, p.visitRun(from, to, s.visit)
	}
	return endsInRow, s.visitPicked(p, here, firstRow, from, to)
}

// visitPicked visits some rows of a page that are no run. Their entries lie from from to to.
func (s *scan) visitPicked(p *Page, rows Rows, firstRow int64, from, to int) error {
	if from < p.start(0) { // the rest of an earlier page's row
		if err := p.visitRun(0, p.start(0), s.visit); err != nil {
			return err
		}
	}
	if !p.isOneBatch(from, to) { // a copy could be huge
		for n := range rows.Len() {
			row := rows.At(n) - firstRow
			if err := p.visitRun(p.start(row), p.start(row+1), s.visit); err != nil {
				return err
			}
		}
		return nil
	}
	var arena buffer.Arena
	defer arena.Recycle()
	entries := arena.Alloc[int32](to - from)[:0]
	for n := range rows.Len() {
		row := rows.At(n) - firstRow
		end := p.start(row + 1)
		for entry := p.start(row); entry < end; entry++ {
			entries = append(entries, int32(entry))
		}
	}
	return s.visit(new(p.take(&arena, entries)))
}

// isOneBatch reports whether a run of entries is small enough to be passed on at once.
func (p *Page) isOneBatch(from, to int) bool {
	const mostEntries = 256 << 10
	if to-from > mostEntries {
		return false
	}
	b := p.Slice(from, to)
	return b.MostSize() <= longValue
}

// visitRun passes on the entries from from to to.
func (p *Page) visitRun(from, to int, visit func(*Batch) error) error {
	if p.isOneBatch(from, to) {
		p.visited = p.Slice(from, to)
		return visit(&p.visited)
	}
	for from < to {
		block := p.Block(from, to)
		if err := visit(&block); err != nil {
			return err
		}
		from += block.Len
	}
	return nil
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
	case p.Rows == file.Unknown || c.Counted.Needed.Load():
		return true, nil
	case c.OffsetIndex.Exists() || p.Type != meta.DataPageV2:
		return false, nil
	}
	// A version 2 page must start with a row, but older Arrow writers broke that rule. Its levels are not
	// compressed, so the first one is cheap to look at.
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
