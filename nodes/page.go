package nodes

import (
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// pageFolder is a chunk's pages/K, or its dictionary/.
type pageFolder struct {
	chunkFolder
	k int // file.NotData for the dictionary
}

var pageTable = vfs.Table[pageFolder]{
	{Name: "metadata.json", Make: pageFolder.metadata},
	{Name: "values.csv", Make: pageFolder.values},
	{Name: "levels.csv", Unlisted: true, Make: pageFolder.levels},
	{Name: "rows.csv", Unlisted: true, Make: pageFolder.rowsCSV},
	{Name: "rows.jsonl", Unlisted: true, Make: pageFolder.rowsJSON},
	{Name: "encoding.txt", Unlisted: true, Make: pageFolder.encoding},
	{Name: "raw.bin", Unlisted: true, Make: pageFolder.raw},
	{Name: "data.bin", Unlisted: true, Make: pageFolder.data},
}

var dictionaryTable = vfs.Table[pageFolder]{
	{Name: "metadata.json", Make: pageFolder.metadata},
	{Name: "entries.csv", Make: pageFolder.entries},
	{Name: "encoding.txt", Unlisted: true, Make: pageFolder.encoding},
	{Name: "raw.bin", Unlisted: true, Make: pageFolder.raw},
	{Name: "data.bin", Unlisted: true, Make: pageFolder.data},
}

func (p pageFolder) header(ctx context.Context) (*file.Chunk, *file.Page, error) {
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

func (p pageFolder) metadata() vfs.Node {
	return p.small(func(ctx context.Context, dst []byte, _ *file.Chunk) ([]byte, error) {
		c, stored, err := p.header(ctx)
		if err != nil {
			return nil, err
		}
		return describe.Page(ctx, dst, c, stored)
	})
}

// fromBytes is a file that is made in one go from a page's bytes.
func (p pageFolder) fromBytes(render func(context.Context, *file.Chunk, *file.Page) ([]byte, error)) vfs.Node {
	return p.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		c, stored, err := p.header(ctx)
		if err != nil {
			return nil, err
		}
		return render(ctx, c, stored)
	}))
}

func (p pageFolder) raw() vfs.Node {
	return p.fromBytes(func(ctx context.Context, c *file.Chunk, stored *file.Page) ([]byte, error) {
		return c.Stored(ctx, nil, stored)
	})
}

// data skips the checksum: a page that fails it is the one whose bytes people want to see.
func (p pageFolder) data() vfs.Node {
	return p.fromBytes(func(ctx context.Context, c *file.Chunk, stored *file.Page) ([]byte, error) {
		return c.Data(ctx, nil, stored, false)
	})
}

func (p pageFolder) encoding() vfs.Node { return p.fromBytes(report.Encoding) }

func (p pageFolder) rowsCSV() vfs.Node  { return p.records(text.CSV) }
func (p pageFolder) rowsJSON() vfs.Node { return p.records(text.JSON) }

func (p pageFolder) records(style text.Style) vfs.Node {
	return p.heavy(func(ctx context.Context, r *vfs.Reading) vfs.Parts {
		rows, err := p.span(ctx, &r.Hold)
		if err != nil {
			return vfs.Failed(err)
		}
		return p.selected().rowsFile(style, rows, p.filter).Content(ctx, r)
	})
}

// span returns the rows of the file that the page has entries of.
func (p pageFolder) span(ctx context.Context, hold *cache.Hold) (query.Span, error) {
	decoded, err := p.load(ctx, hold)
	if err != nil {
		return query.Span{}, err
	}
	defer decoded.Keep(hold)
	rows, err := decoded.Span(ctx)
	if whole := p.RowsIn(p.index); err == nil && rows.To > whole {
		err = fault.Corrupt.New("row group %d has only %d whole rows, and the page goes on to row %d of it",
			p.index, whole, rows.To-1)
	}
	first := p.FirstRow(p.index)
	return query.Span{From: first + rows.From, To: first + rows.To}, err
}

// load decodes the page, or the dictionary.
func (p pageFolder) load(ctx context.Context, hold *cache.Hold) (*column.Page, error) {
	c, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	if p.k == file.NotData {
		return column.LoadEntries(ctx, c, hold)
	}
	return column.LoadPage(ctx, c, p.k, hold)
}
