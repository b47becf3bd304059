package column

import (
	"context"
	"slices"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
)

// pageOfRow loads the page in which a row starts, and returns the rows started before that page.
func pageOfRow(
	ctx context.Context,
	c *file.Chunk,
	row int64,
	hold *cache.Hold,
) (page *Page, firstRow int64, err error) {
	if !c.Counted.Needed.Load() {
		if page, err = pageByStoredCounts(ctx, c, row, hold); err != nil {
			return nil, 0, err
		}
		if page != nil {
			return page, page.Stored.FirstRow, nil
		}
	}
	reachesRow := func(ends []int64) bool { return len(ends) > 0 && ends[len(ends)-1] > row }
	ends, err := countRows(ctx, c, row, hold, reachesRow)
	if err != nil {
		return nil, 0, err
	}
	k, _ := slices.BinarySearch(ends, row+1)
	if page, err = LoadPage(ctx, c, k, hold); err != nil {
		return nil, 0, err
	}
	return page, ends[k] - int64(page.rows), nil
}

// pageByStoredCounts returns nil if the headers and the index do not tell the page, or tell it wrongly.
func pageByStoredCounts(ctx context.Context, c *file.Chunk, row int64, hold *cache.Hold) (*Page, error) {
	stored, err := c.PageOfRow(ctx, row)
	switch {
	case err != nil || stored == nil || stored.FirstRow == file.Unknown:
		return nil, err
	case stored.Err != nil || stored.Rows == file.Unknown:
		return nil, stored.Err
	}
	page, err := LoadPage(ctx, c, stored.Index, hold)
	if err != nil {
		return nil, err
	}
	if int64(page.rows) == stored.Rows && page.checkStart(stored.FirstRow) == nil {
		return page, nil
	}
	page.Keep(hold)
	c.Counted.Needed.Store(true)
	return nil, nil
}

// countRows decodes pages from the chunk's start until enough says so, and returns the rows started
// by the end of each. Pages that end near the wanted row stay in the cache, as the parts of an export
// before it will want them.
func countRows(
	ctx context.Context,
	c *file.Chunk,
	wanted int64,
	hold *cache.Hold,
	enough func(ends []int64) bool,
) ([]int64, error) {
	const nearRows = 1 << 17 // a guess at how far behind the other parts of an export are
	for {
		ends := c.Counted.Ends()
		if enough(ends) {
			return ends, nil
		}
		k := len(ends)
		var before int64
		if k > 0 {
			before = ends[k-1]
		}
		stored, err := c.Locate(ctx, k)
		if err != nil {
			return nil, err
		}
		if stored == nil {
			return nil, tooFewRows(c, before)
		}
		page, err := loadLevels(ctx, c, k, hold)
		if err != nil {
			return nil, err
		}
		end := before + int64(page.rows)
		err = page.checkStart(before)
		switch {
		case end > wanted: // the caller is about to load it
			page.Keep(hold)
		case end >= wanted-nearRows:
			page.Keep(nil)
		default:
			page.Finish(nil)
		}
		if err != nil {
			return nil, err
		}
		c.Counted.Record(k, end)
	}
}

// Span returns the rows of the row group that a page has entries of.
func (p *Page) Span(ctx context.Context) (Rows, error) {
	first := p.Stored.FirstRow
	k := p.Stored.Index
	if first == file.Unknown || p.Stored.Rows != int64(p.rows) || p.Chunk.Counted.Needed.Load() {
		ends, err := countRows(ctx, p.Chunk, 0, nil, func(ends []int64) bool { return len(ends) > k })
		if err != nil {
			return Rows{}, err
		}
		first = ends[k] - int64(p.rows)
	}
	rows := Rows{From: first, To: first + int64(p.rows)}
	if p.start(0) > 0 {
		rows.From = max(first-1, 0)
	}
	return rows, nil
}
