package nodes

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

func valuesHeader(c *schema.Column) []byte {
	return append(text.AppendCSV(nil, []byte(c.DottedPath())), '\n')
}

var cellBounds buffer.Pool[text.Cells]

// appendLines adds a line for each entry from from on, until the segment is full.
func appendLines(dst []byte, page *column.Page, from int) (out []byte, next int, err error) {
	cells := cellBounds.Get()
	defer cellBounds.Put(cells)
	for next = from; next < page.Len && err == nil && (next == from || len(dst) < vfs.SegmentSize); {
		block := page.Block(next)
		cells.Reset(dst)
		err = block.AddCells(cells, text.Line)
		dst, next = cells.Data, next+block.Len
	}
	if cells.Data = nil; err != nil {
		return nil, 0, page.Chunk.WrapPage(page.Stored, err)
	}
	return dst, next, nil
}

// withPage lends out the decoded page. Unless use has finished with it, hold keeps it.
func (p page) withPage(ctx context.Context, hold *column.Hold, use func(*column.Page) (finished bool, err error)) error {
	c, err := p.open(ctx)
	if err != nil {
		return err
	}
	decoded, pin, err := column.LoadPage(ctx, c, p.k)
	if err != nil {
		return err
	}
	finished, err := use(decoded)
	if finished {
		hold.Finish(decoded, pin)
	} else {
		hold.Keep(decoded, pin)
	}
	return err
}

// lines is the part for the values of the pages from p up to end. A position is a page and an entry.
func (p page) lines(end int, hold *column.Hold) vfs.Part {
	return func(ctx context.Context, dst []byte, from int64) ([]byte, int64, error) {
		at, entry := page{p.chunk, p.k + int(from>>32)}, int(uint32(from))
		for {
			err := at.withPage(ctx, hold, func(page *column.Page) (finished bool, err error) {
				if dst, entry, err = appendLines(dst, page, entry); entry == page.Len {
					at.k, entry, finished = at.k+1, 0, true
				}
				return finished, err
			})
			if err != nil || at.k == end {
				return dst, vfs.End, err
			} else if len(dst) >= vfs.SegmentSize {
				return dst, int64(at.k-p.k)<<32 | int64(entry), nil
			}
		}
	}
}

// values is a page's values.csv, which work ahead may have made already.
func (p page) values() vfs.Node {
	if p.left != nil {
		return p.valuesFile()
	}
	return p.ahead.file(p)
}

func (p page) valuesFile() *vfs.File {
	f := p.heavy(func(ctx context.Context) vfs.Parts {
		return vfs.Only(p.lines(p.k+1, new(column.Hold)).After(valuesHeader(p.column)))(ctx)
	})
	f.Key = cache.Key{Kind: cache.PageText, A: int32(p.index), B: int32(p.column.Index), C: int32(p.k)}
	return f
}

func (c wholeColumn) values() vfs.Node {
	return c.chunkValues(c.column, len(c.RowGroups), func(i int) group { return group{parquet: c.parquet, index: i} })
}

func (c chunk) values() vfs.Node {
	return c.chunkValues(c.column, 1, func(int) group { return c.group })
}

// chunkValues is the values.csv of a column's chunks in some row groups.
func (p *parquet) chunkValues(c *schema.Column, count int, groupAt func(int) group) vfs.Node {
	hold := new(column.Hold)
	return p.heavy(func(ctx context.Context) vfs.Parts {
		return vfs.Headed(valuesHeader(c), func(yield func(vfs.Part, error) bool) {
			for i := range count {
				if !(chunk{groupAt(i), c}).yieldLines(ctx, hold, yield) {
					return
				}
			}
		})
	})
}

// yieldLines yields a part for each large page, and for each run of small ones.
func (c chunk) yieldLines(ctx context.Context, hold *column.Hold, yield func(vfs.Part, error) bool) bool {
	stored, err := c.open(ctx)
	var size int64
	for start, k := 0, 0; err == nil; k++ {
		var located *file.Page
		if located, err = stored.Locate(ctx, k); err != nil {
			break
		}
		shown := located != nil && c.shows(located)
		if k > start && (!shown || size >= vfs.SegmentSize/4) {
			if !yield(page{c, start}.lines(k, hold), nil) {
				return false
			}
			start = k
			size = 0
		}
		switch {
		case located == nil:
			return true
		case shown:
			size += textSize(located)
		default:
			start = k + 1
		}
	}
	yield(nil, err)
	return false
}

// textSize estimates the size of a page's values.csv.
func textSize(p *file.Page) int64 {
	return max(p.Size, int64(p.UncompressedSize)) + 8*max(int64(p.NumValues), p.Rows)
}

func (p page) entries() vfs.Node {
	part := vfs.Part(func(ctx context.Context, dst []byte, from int64) ([]byte, int64, error) {
		c, stored, err := p.header(ctx)
		if err != nil {
			return nil, 0, err
		}
		dictionary, err := column.LoadDictionary(ctx, c)
		if err != nil {
			return nil, 0, err
		}
		entries := &column.Page{Batch: column.Batch{Column: p.column, Len: dictionary.Len, Values: dictionary.Values}, Stored: stored, Chunk: c}
		out, next, err := appendLines(dst, entries, int(from))
		return out, position(next, entries.Len), err
	})
	f := p.heavy(vfs.Only(part.After(valuesHeader(p.column))))
	if column.HasDictionary(p.File, p.index, p.column.Index) {
		f.Cost = vfs.Light
	}
	return f
}

func position(next, end int) int64 {
	if next >= end {
		return vfs.End
	}
	return int64(next)
}

func (p page) levels() vfs.Node {
	hold := new(column.Hold)
	header := []byte("row,repetition,definition,dictionary_index,value\n")
	part := vfs.Part(func(ctx context.Context, dst []byte, from int64) (_ []byte, next int64, _ error) {
		err := p.withPage(ctx, hold, func(page *column.Page) (bool, error) {
			span, err := page.Span(ctx)
			if err != nil {
				return false, err
			}
			entry, row := int(from), p.FirstRow(p.index)+span.To-1-int64(new(page.Slice(int(from), page.Len)).Rows())
			for entry < page.Len && err == nil && len(dst) < vfs.SegmentSize {
				block := page.Block(entry)
				dst, err = appendLevels(dst, &block, row)
				entry, row = entry+block.Len, row+int64(block.Rows())
			}
			next = position(entry, page.Len)
			return false, err
		})
		return dst, next, err
	})
	return p.heavy(vfs.Only(part.After(header)))
}

// appendLevels adds the lines of levels.csv for entries that follow the given row's start.
func appendLevels(dst []byte, b *column.Batch, row int64) ([]byte, error) {
	var cells text.Cells
	cells.Reset(nil)
	if err := b.AddCells(&cells, text.Line); err != nil {
		return nil, err
	}
	for i, values := 0, 0; i < b.Len; i++ {
		repetition, definition := b.Levels(i)
		if repetition == 0 {
			row++
		}
		for _, n := range [...]int64{row, int64(repetition), int64(definition)} {
			dst = append(text.AppendInt(dst, n), ',')
		}
		if b.Dictionary != nil && definition == b.Column.MaxDefinition {
			dst = text.AppendInt(dst, int64(b.Indices[values]))
			values++
		}
		dst = append(append(append(dst, ','), cells.At(i)...), '\n')
	}
	return dst, nil
}
