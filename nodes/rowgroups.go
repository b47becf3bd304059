package nodes

import (
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// group is rowgroups/N. Like chunk and page it is only an address, as the kernel may hold on to
// hundreds of thousands; what they point to lives in the cache.
type group struct {
	*parquet
	index  int
	filter *filtered // nil unless it is under where/
}

func (p *parquet) rowGroups() vfs.Node {
	return &vfs.Indexed{
		At: vfs.Below(len(p.RowGroups), func(i int) vfs.Node { return groupTable.Of(group{parquet: p, index: i}) }),
	}
}

var groupTable = vfs.Table[group]{
	{Name: "metadata.json", Make: func(g group) vfs.Node {
		return g.fromFooter(func(dst []byte) []byte { return describe.RowGroup(dst, g.File, g.index) })
	}},
	{Name: "rows.csv", Unlisted: true, Make: func(g group) vfs.Node { return g.records(text.CSV) }},
	{Name: "rows.jsonl", Unlisted: true, Make: func(g group) vfs.Node { return g.records(text.JSON) }},
	{Name: "columns", Make: func(g group) vfs.Node {
		return g.byColumn(func(c *schema.Column) vfs.Node { return chunkTable.Of(chunk{g, c}) })
	}},
}

func (g group) records(style text.Style) vfs.Node {
	return g.rowsFile(style, query.Span{From: g.FirstRow(g.index), To: g.FirstRow(g.index + 1)}, g.filter)
}

// chunk is rowgroups/N/columns/NAME.
type chunk struct {
	group
	column *schema.Column
}

var chunkTable = vfs.Table[chunk]{
	{Name: "metadata.json", Make: func(c chunk) vfs.Node {
		return c.small(
			func(_ context.Context, dst []byte, c *file.Chunk) ([]byte, error) { return describe.Chunk(dst, c) },
		)
	}},
	{Name: "pages.csv", If: chunk.isHere, Make: chunk.pageList},
	{
		Name: "column_index.json",
		If:   chunk.hasColumnIndex,
		Make: func(c chunk) vfs.Node { return c.small(describe.ColumnIndex) },
	},
	{
		Name: "offset_index.json",
		If:   chunk.hasOffsetIndex,
		Make: func(c chunk) vfs.Node { return c.small(describe.OffsetIndex) },
	},
	{Name: "bloom_filter.json", If: chunk.hasBloom, Make: func(c chunk) vfs.Node { return c.small(describe.Bloom) }},
	{Name: "values.csv", Unlisted: true, If: chunk.isHere, Make: chunk.values},
	{
		Name: "dictionary",
		If:   chunk.hasDictionary,
		Make: func(c chunk) vfs.Node { return dictionaryTable.Of(page{c, file.NotData}) },
	},
	{Name: "pages", If: chunk.isHere, Make: chunk.pages},
}

func (c chunk) open(ctx context.Context) (*file.Chunk, error) {
	return c.Chunk(ctx, c.index, c.column.Index)
}

// stores reports whether the chunk's pages are in this file, and has says yes.
func (c chunk) stores(ctx context.Context, has func(*file.Chunk) bool) (bool, error) {
	stored, err := c.open(ctx)
	return err == nil && !stored.External() && has(stored), err
}

func (c chunk) isHere(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(*file.Chunk) bool { return true })
}

func (c chunk) hasColumnIndex(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.ColumnIndex.Exists() })
}

func (c chunk) hasOffsetIndex(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.OffsetIndex.Exists() })
}

func (c chunk) hasBloom(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.BloomFilter.Exists() })
}

func (c chunk) hasDictionary(ctx context.Context) (bool, error) {
	stored, err := c.open(ctx)
	if err != nil {
		return false, err
	}
	dictionary, err := stored.LocateDictionary(ctx)
	return dictionary != nil, err
}

// small is a file made from a chunk's headers and indexes.
func (c chunk) small(render func(context.Context, []byte, *file.Chunk) ([]byte, error)) *vfs.File {
	cost := vfs.Light
	if c.Source.Remote() {
		cost = vfs.Heavy
	}
	return whole(c.Space, cost, func(ctx context.Context, dst []byte) ([]byte, error) {
		stored, err := c.open(ctx)
		if err != nil {
			return nil, err
		}
		return render(ctx, dst, stored)
	})
}

func (c chunk) pageList() vfs.Node {
	return c.small(func(ctx context.Context, dst []byte, stored *file.Chunk) ([]byte, error) {
		isShown, err := c.shownPages(ctx)
		if err != nil {
			return nil, err
		}
		return report.ChunkPages(ctx, dst, stored, isShown)
	})
}

func (c chunk) pages() vfs.Node {
	if c.filter != nil {
		return c.pagesLeft()
	}
	return &vfs.Indexed{At: c.pageAt}
}

func (c chunk) pageAt(ctx context.Context, k int) (vfs.Node, error) {
	stored, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	if located, err := stored.Locate(ctx, k); located == nil {
		return nil, err
	}
	return pageTable.Of(page{c, k}), nil
}

// page is pages/K, or dictionary.
type page struct {
	chunk
	k int
}

var pageTable = vfs.Table[page]{
	{Name: "metadata.json", Make: page.metadata},
	{Name: "values.csv", Make: page.values},
	{Name: "levels.csv", Unlisted: true, Make: page.levels},
	{Name: "rows.csv", Unlisted: true, Make: func(p page) vfs.Node { return p.records(text.CSV) }},
	{Name: "rows.jsonl", Unlisted: true, Make: func(p page) vfs.Node { return p.records(text.JSON) }},
	{Name: "encoding.txt", Unlisted: true, Make: page.encoding},
	{Name: "raw.bin", Unlisted: true, Make: page.raw},
	{Name: "data.bin", Unlisted: true, Make: page.data},
}

var dictionaryTable = vfs.Table[page]{
	{Name: "metadata.json", Make: page.metadata},
	{Name: "entries.csv", Make: page.entries},
	{Name: "encoding.txt", Unlisted: true, Make: page.encoding},
	{Name: "raw.bin", Unlisted: true, Make: page.raw},
	{Name: "data.bin", Unlisted: true, Make: page.data},
}

func (p page) header(ctx context.Context) (*file.Chunk, *file.Page, error) {
	c, err := p.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	var stored *file.Page
	if p.k == file.NotData {
		stored, err = c.Dictionary(ctx)
	} else {
		stored, err = c.Page(ctx, p.k)
	}
	return c, stored, err
}

func (p page) metadata() vfs.Node {
	return p.small(func(ctx context.Context, dst []byte, _ *file.Chunk) ([]byte, error) {
		c, stored, err := p.header(ctx)
		if err != nil {
			return nil, err
		}
		return describe.Page(ctx, dst, c, stored)
	})
}

// fromBytes is a file that is made in one go from a page's bytes.
func (p page) fromBytes(render func(context.Context, *file.Chunk, *file.Page) ([]byte, error)) vfs.Node {
	return p.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		c, stored, err := p.header(ctx)
		if err != nil {
			return nil, err
		}
		return render(ctx, c, stored)
	}))
}

func (p page) raw() vfs.Node {
	return p.fromBytes(func(ctx context.Context, c *file.Chunk, stored *file.Page) ([]byte, error) {
		return c.Stored(ctx, nil, stored)
	})
}

// data skips the checksum: a page that fails it is the one whose bytes people want to see.
func (p page) data() vfs.Node {
	return p.fromBytes(func(ctx context.Context, c *file.Chunk, stored *file.Page) ([]byte, error) {
		return c.Data(ctx, nil, stored, false)
	})
}

func (p page) encoding() vfs.Node { return p.fromBytes(report.Encoding) }

func (p page) records(style text.Style) vfs.Node {
	return p.heavy(func(ctx context.Context, r *vfs.Reading) vfs.Parts {
		rows, err := p.span(ctx, &r.Hold)
		if err != nil {
			return vfs.Failed(err)
		}
		return p.rowsFile(style, rows, p.filter).Content(ctx, r)
	})
}

// span returns the rows of the file that the page has entries of.
func (p page) span(ctx context.Context, hold *cache.Hold) (query.Span, error) {
	decoded, err := p.load(ctx, hold)
	if err != nil {
		return query.Span{}, err
	}
	defer decoded.Keep(hold)
	rows, err := decoded.Span(ctx)
	if whole := p.RowsIn(p.index); err == nil && rows.To > whole {
		err = fault.Corrupt.New(
			"row group %d has only %d whole rows, and the page goes on to row %d of it",
			p.index,
			whole,
			rows.To-1,
		)
	}
	first := p.FirstRow(p.index)
	return query.Span{From: first + rows.From, To: first + rows.To}, err
}

// load decodes the page, or the dictionary.
func (p page) load(ctx context.Context, hold *cache.Hold) (*column.Page, error) {
	c, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	if p.k == file.NotData {
		return column.LoadEntries(ctx, c, hold)
	}
	return column.LoadPage(ctx, c, p.k, hold)
}
