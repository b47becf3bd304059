package nodes

import (
	"cmp"
	"context"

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

// linesFile is a file of one page's lines.
func (p page) linesFile(header []byte, withLevels bool) *vfs.File {
	part := vfs.Part(lines{first: p, count: 1, withLevels: withLevels}.write)
	return p.heavy(vfs.Only(part.After(header)))
}

// values is a page's values.csv, which work ahead may have made already.
func (p page) values() vfs.Node {
	if p.filter != nil {
		return p.valuesFile()
	}
	return p.ahead.file(p)
}

var pageTextKind = cache.NewKind()

func (p page) valuesFile() *vfs.File {
	f := p.heavy(func(ctx context.Context, r *vfs.Reading) vfs.Parts {
		return p.linesFile(valuesHeader(p.column), false).Content(ctx, r)
	})
	f.Key = pageTextKind.Key(p.index, p.column.Index, p.k)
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
	return p.heavy(func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		return vfs.Headed(valuesHeader(c), func(yield func(vfs.Part, error) bool) {
			for i := range count {
				if !(chunk{groupAt(i), c}).yieldLines(ctx, yield) {
					return
				}
			}
		})
	})
}

// yieldLines yields a part for each large page, and for each run of small ones.
func (c chunk) yieldLines(ctx context.Context, yield func(vfs.Part, error) bool) bool {
	stored, openErr := c.open(ctx)
	isShown, filterErr := c.shownPages(ctx)
	err := cmp.Or(openErr, filterErr)
	var size int64
	for start, k := 0, 0; err == nil; k++ {
		var located *file.Page
		if located, err = stored.Locate(ctx, k); err != nil {
			break
		}
		shown := located != nil && isShown(located)
		if k > start && (!shown || size >= vfs.SegmentSize/4) {
			if !yield(lines{first: page{c, start}, count: k - start}.write, nil) {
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
	f := p.valuesFile()
	if column.HasDictionary(p.File, p.index, p.column.Index) {
		f.Cost = vfs.Light
	}
	return f
}

func (p page) levels() vfs.Node {
	return p.linesFile([]byte("row,repetition,definition,dictionary_index,value\n"), true)
}
