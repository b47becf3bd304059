package column

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
)

// ScanColumn is Scan for a chunk by its place. One that is small and wanted whole is decoded past
// the cache, whose bookkeeping would cost more than the decoding.
func ScanColumn(
	ctx context.Context,
	f *file.File,
	group, column int,
	rows Rows,
	hold *cache.Hold,
	visit func(*Batch) error,
) error {
	const small = 64 << 10
	if rows.Picked == nil && rows.From == 0 && rows.To == f.RowsIn(group) {
		once := chunkScans.Get()
		defer chunkScans.Put(once)
		f.ParseChunk(&once.chunk, group, column)
		if once.chunk.UncompressedSize <= small && once.chunk.CompressedSize <= small {
			return once.scan(ctx, visit)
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
	chunk  file.Chunk
	reader Reader
}

var chunkScans buffer.Pool[chunkScan]

func (s *chunkScan) scan(ctx context.Context, visit func(*Batch) error) error {
	c := &s.chunk
	if err := s.reader.Open(ctx, c, nil); err != nil {
		return err
	}
	defer s.reader.Close()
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
