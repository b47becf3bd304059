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
func (p pageFolder) linesFile(header []byte, withLevels bool) *vfs.File {
	part := vfs.Part(lines{first: p, count: 1, withLevels: withLevels}.write)
	return p.heavy(vfs.Only(part.After(header)))
}

// values is a page's values.csv, which work ahead may have made already.
func (p pageFolder) values() vfs.Node {
	if p.filter != nil {
		return p.valuesFile()
	}
	return p.ahead.file(p)
}

var pageTextKind = cache.NewKind()

// valuesFile has a key made from the page's address, so that every path to a page, and work ahead,
// share one text in the cache.
func (p pageFolder) valuesFile() *vfs.File {
	f := p.heavy(func(ctx context.Context, r *vfs.Reading) vfs.Parts {
		return p.linesFile(valuesHeader(p.column), false).Content(ctx, r)
	})
	f.Key = pageTextKind.Key(p.index, p.column.Index, p.k)
	return f
}

func (c columnFolder) values() vfs.Node {
	groupAt := func(i int) groupFolder { return groupFolder{parquet: c.parquet, index: i} }
	return c.chunkValues(c.column, len(c.RowGroups), groupAt)
}

func (c chunkFolder) values() vfs.Node {
	return c.chunkValues(c.column, 1, func(int) groupFolder { return c.groupFolder })
}

// chunkValues is the values.csv of a column's chunks in some row groups.
func (p *parquet) chunkValues(c *schema.Column, count int, groupAt func(int) groupFolder) vfs.Node {
	return p.heavy(func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		return vfs.Headed(valuesHeader(c), func(yield func(vfs.Part, error) bool) {
			for i := range count {
				chunk := chunkFolder{groupAt(i), c}
				if !chunk.yieldLines(ctx, yield) {
					return
				}
			}
		})
	})
}

// smallestPart is how much text is worth a job of its own. Smaller pages are joined to their neighbours.
const smallestPart = vfs.SegmentSize / 4

// yieldLines yields a part for each large page, and for each run of small ones. It reports whether to go on.
func (c chunkFolder) yieldLines(ctx context.Context, yield func(vfs.Part, error) bool) bool {
	stored, openErr := c.open(ctx)
	isShown, filterErr := c.shownPages(ctx)
	if err := cmp.Or(openErr, filterErr); err != nil {
		yield(nil, err)
		return false
	}
	start := 0     // the first page that is in no part yet
	var size int64 // of the text from there on
	for k := 0; ; k++ {
		located, err := stored.Locate(ctx, k)
		if err != nil {
			yield(nil, err)
			return false
		}
		shown := located != nil && isShown(located)
		if k > start && (!shown || size >= smallestPart) {
			part := lines{first: pageFolder{c, start}, count: k - start}
			if !yield(part.write, nil) {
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
}

// textSize estimates the size of a page's values.csv.
func textSize(p *file.Page) int64 {
	const textPerValue = 8 // beyond its stored bytes, which with a dictionary are next to none
	return max(p.Size, int64(p.UncompressedSize)) + textPerValue*max(int64(p.NumValues), p.Rows)
}

// entries is a dictionary's entries.csv. It is cheap if the dictionary has been decoded already.
func (p pageFolder) entries() vfs.Node {
	f := p.valuesFile()
	if column.HasDictionary(p.File, p.index, p.column.Index) {
		f.Cost = vfs.Light
	}
	return f
}

func (p pageFolder) levels() vfs.Node {
	return p.linesFile([]byte("row,repetition,definition,dictionary_index,value\n"), true)
}
