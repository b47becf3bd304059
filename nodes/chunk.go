package nodes

import (
	"context"

	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// chunkFolder is rowgroups/N/columns/NAME.
type chunkFolder struct {
	groupFolder
	column *schema.Column
}

var chunkTable = vfs.Table[chunkFolder]{
	{Name: "metadata.json", Make: chunkFolder.metadata},
	{Name: "pages.csv", If: chunkFolder.isHere, Make: chunkFolder.pageList},
	{Name: "column_index.json", If: chunkFolder.hasColumnIndex, Make: chunkFolder.columnIndex},
	{Name: "offset_index.json", If: chunkFolder.hasOffsetIndex, Make: chunkFolder.offsetIndex},
	{Name: "bloom_filter.json", If: chunkFolder.hasBloom, Make: chunkFolder.bloom},
	{Name: "values.csv", Unlisted: true, If: chunkFolder.isHere, Make: chunkFolder.values},
	{Name: "dictionary", If: chunkFolder.hasDictionary, Make: chunkFolder.dictionary},
	{Name: "pages", If: chunkFolder.isHere, Make: chunkFolder.pages},
}

func (c chunkFolder) metadata() vfs.Node {
	return c.small(func(_ context.Context, dst []byte, stored *file.Chunk) ([]byte, error) {
		return describe.Chunk(dst, stored)
	})
}

func (c chunkFolder) columnIndex() vfs.Node { return c.small(describe.ColumnIndex) }
func (c chunkFolder) offsetIndex() vfs.Node { return c.small(describe.OffsetIndex) }
func (c chunkFolder) bloom() vfs.Node       { return c.small(describe.Bloom) }
func (c chunkFolder) dictionary() vfs.Node  { return dictionaryTable.Of(pageFolder{c, file.NotData}) }

func (c chunkFolder) open(ctx context.Context) (*file.Chunk, error) {
	return c.Chunk(ctx, c.index, c.column.Index)
}

// stores reports whether the chunk's pages are in this file, and has says yes.
func (c chunkFolder) stores(ctx context.Context, has func(*file.Chunk) bool) (bool, error) {
	stored, err := c.open(ctx)
	return err == nil && !stored.External() && has(stored), err
}

func (c chunkFolder) isHere(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(*file.Chunk) bool { return true })
}

func (c chunkFolder) hasColumnIndex(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.ColumnIndex.Exists() })
}

func (c chunkFolder) hasOffsetIndex(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.OffsetIndex.Exists() })
}

func (c chunkFolder) hasBloom(ctx context.Context) (bool, error) {
	return c.stores(ctx, func(c *file.Chunk) bool { return c.BloomFilter.Exists() })
}

func (c chunkFolder) hasDictionary(ctx context.Context) (bool, error) {
	stored, err := c.open(ctx)
	if err != nil {
		return false, err
	}
	dictionary, err := stored.LocateDictionary(ctx)
	return dictionary != nil, err
}

// small is a file made from a chunk's headers and indexes.
func (c chunkFolder) small(render func(context.Context, []byte, *file.Chunk) ([]byte, error)) *vfs.File {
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

func (c chunkFolder) pageList() vfs.Node {
	return c.small(func(ctx context.Context, dst []byte, stored *file.Chunk) ([]byte, error) {
		isShown, err := c.shownPages(ctx)
		if err != nil {
			return nil, err
		}
		return report.ChunkPages(ctx, dst, stored, isShown)
	})
}

func (c chunkFolder) pages() vfs.Node {
	if c.filter != nil {
		return c.pagesLeft()
	}
	return &vfs.Indexed{At: c.pageAt}
}

func (c chunkFolder) pageAt(ctx context.Context, k int) (vfs.Node, error) {
	stored, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	if located, err := stored.Locate(ctx, k); located == nil {
		return nil, err
	}
	return pageTable.Of(pageFolder{c, k}), nil
}
