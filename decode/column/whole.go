package column

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
)

// ScanColumn is Scan for a chunk by its place. For a small chunk, the cache's bookkeeping would cost more than
// the decoding. So one that will not be wanted again is decoded past the cache: that is when all its rows are
// selected, or when there is no hold.
func ScanColumn(
	ctx context.Context,
	f *file.File,
	group, column int,
	rows Rows,
	hold *cache.Hold,
	visit func(*Batch) error,
) error {
	isWhole := rows.Picked == nil && rows.From == 0 && rows.To == f.RowsIn(group)
	hasCountsInHeaders := f.Schema.Columns[column].MaxRepetition == 0 && !f.Source.Remote()
	if isWhole || hold == nil && hasCountsInHeaders && !f.HasChunk(group, column) {
		once := chunkScans.Get()
		defer chunkScans.Put(once)
		once.chunk.Parse(f, group, column)
		if once.chunk.IsSmall() {
			return once.scan(ctx, rows, visit)
		}
	}
	c, err := f.Chunk(ctx, group, column)
	if err != nil {
		return err
	}
	return Scan(ctx, c, rows, hold, visit)
}

// chunkScan is the memory for reading one small chunk whole. It is pooled, as a wide file has millions.
type chunkScan struct {
	chunk  file.Reused
	reader Reader
}

var chunkScans buffer.Pool[chunkScan]

// scan visits the selected rows. If they are not all, it needs each page's header to give its rows: the column
// must be flat, and the source local, as a remote chunk's pages are taken from its offset index.
func (s *chunkScan) scan(ctx context.Context, rows Rows, visit func(*Batch) error) error {
	c := &s.chunk.Chunk
	if err := s.reader.Open(ctx, c, nil); err != nil {
		return err
	}
	defer s.reader.Close()
	if rows.Len() == int(c.Rows()) {
		return s.scanWhole(ctx, visit)
	}
	left := scan{chunk: c, visit: visit, rows: rows}
	for left.rows.Len() > 0 {
		stored, err := c.PageOfRow(ctx, left.rows.At(0))
		if err == nil && stored == nil {
			return tooFewRows(c, s.rowsFound(ctx))
		}
		if err == nil {
			err = s.visitPage(ctx, stored.Index, &left)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *chunkScan) visitPage(ctx context.Context, k int, left *scan) error {
	stored, err := s.chunk.Page(ctx, k)
	if err != nil {
		return err
	}
	page, err := s.reader.Read(ctx, stored)
	if err != nil {
		return err
	}
	_, err = left.visitPage(page, stored.FirstRow, false)
	return err
}

// rowsFound is for a chunk whose pages have all been found.
func (s *chunkScan) rowsFound(ctx context.Context) (rows int64) {
	pages, _ := s.chunk.Pages(ctx)
	for _, p := range pages {
		rows += p.Rows
	}
	return rows
}

func (s *chunkScan) scanWhole(ctx context.Context, visit func(*Batch) error) error {
	c := &s.chunk.Chunk
	var done int64
	// A row of a repeated column may go on in a page that starts no other.
	for k := 0; done < c.Rows() || c.Column.MaxRepetition > 0; k++ {
		stored, err := c.Page(ctx, k)
		switch {
		case err != nil || stored == nil && done == c.Rows():
			return err
		case stored == nil:
			return tooFewRows(c, done)
		}
		page, err := s.reader.Read(ctx, stored)
		if err != nil {
			return err
		}
		if err := page.checkStart(done); err != nil {
			return err
		}
		end := page.start(c.Rows() - done)
		if err := page.visitRun(0, end, visit); err != nil || end < page.Len {
			return err
		}
		done += int64(page.rows)
	}
	return nil
}

func tooFewRows(c *file.Chunk, rows int64) error {
	return c.Wrap(fault.Corrupt.New("its pages hold %d rows, and the row group claims %d", rows, c.Rows()))
}
