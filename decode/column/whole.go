package column

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
)

// ScanColumn is Scan for a chunk by its place. One that is small and wanted whole is decoded past
// the cache, whose bookkeeping would cost more than the decoding.
func ScanColumn(ctx context.Context, f *file.File, group, column int, rows Rows, hold *Hold, visit func(*Batch) error) error {
	const small = 64 << 10
	if rows.Picked == nil && rows.From == 0 && rows.To == f.RowsIn(group) {
		once := chunkScans.Get()
		defer chunkScans.Put(once)
		if f.ParseChunk(&once.chunk, group, column); once.chunk.UncompressedSize <= small && once.chunk.CompressedSize <= small {
			return once.scan(ctx, visit)
		}
	}
	c, err := f.Chunk(ctx, group, column)
	if err != nil {
		return err
	}
	return Scan(ctx, c, rows, hold, visit)
}

type chunkScan struct {
	chunk file.Chunk
	arena buffer.Arena
}

var chunkScans buffer.Pool[chunkScan]

func (s *chunkScan) scan(ctx context.Context, visit func(*Batch) error) error {
	defer s.arena.Recycle()
	c, checkCRC := &s.chunk, !s.chunk.File.Options.IgnoreChecksums
	var dictionary *Dictionary
	readDictionary := func() (_ *Dictionary, err error) {
		if dictionary == nil {
			dictionary, err = ReadDictionary(ctx, c, &s.arena, checkCRC)
		}
		return dictionary, err
	}
	for k, done := 0, int64(0); done < c.Rows() || c.Column.MaxRepetition > 0; k++ {
		stored, err := c.Page(ctx, k)
		if stored == nil && (err != nil || done == c.Rows()) {
			return err
		} else if stored == nil {
			return tooFewRows(c, done)
		}
		page, err := ReadPage(ctx, c, stored, checkCRC, readDictionary)
		if err != nil {
			return err
		}
		b := page.Slice(0, page.start(c.Rows()-done))
		if err = page.checkStart(done); err == nil {
			err = visit(&b)
		}
		done += int64(b.Rows())
		if page.Recycle(); err != nil || b.Len < page.Len {
			return err
		}
	}
	return nil
}

func tooFewRows(c *file.Chunk, rows int64) error {
	return c.Wrap(fault.Corrupt.New("its pages hold %d rows, and the row group claims %d", rows, c.Rows()))
}

// checkStart refuses entries before the chunk's first row.
func (p *Page) checkStart(rowsBefore int64) error {
	if rowsBefore == 0 && p.start(0) > 0 {
		return p.Chunk.WrapPage(p.Stored, fault.Corrupt.New("the chunk starts in the middle of a row"))
	}
	return nil
}
