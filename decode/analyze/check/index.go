package check

import (
	"context"
	"fmt"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// readIndexes keeps those of the chunk's indexes that can be held against its pages.
func (c *chunkCheck) readIndexes(ctx context.Context, pages []*file.Page) error {
	if err := c.readOffsetIndex(ctx, pages); err != nil {
		return err
	}
	if err := c.readColumnIndex(ctx, pages); err != nil {
		return err
	}
	return c.readBloom(ctx)
}

// listsAll tests the number of pages that an index lists, and reports whether each page has an entry.
// Where damage has cut the walk short, an index may rightly list more than were found.
func (c *chunkCheck) listsAll(at Place, listed int, pages []*file.Page) bool {
	found := 0
	cutShort := false
	for _, p := range pages {
		found = max(found, p.Index+1)
		cutShort = cutShort || p.Size == 0
	}
	if cutShort {
		return listed >= found
	}
	c.count(at, "the number of pages", int64(listed), int64(found))
	return listed == found
}

func (c *chunkCheck) readOffsetIndex(ctx context.Context, pages []*file.Page) error {
	at := c.at(nil, OffsetIndex)
	index, err := c.chunk.ReadOffsetIndex(ctx)
	if err := c.unreadable(at, "offset index", err); err != nil {
		return err
	}
	if index == nil || !c.listsAll(at, len(index.Pages), pages) {
		return nil
	}
	c.offsetIndex = index
	c.lacks(at, meta.OffsetIndexSpec.Missing(index.Raw))
	return nil
}

func (c *chunkCheck) readColumnIndex(ctx context.Context, pages []*file.Page) error {
	at := c.at(nil, ColumnIndex)
	index, err := c.chunk.ReadColumnIndex(ctx)
	if err := c.unreadable(at, "column index", err); err != nil {
		return err
	}
	if index == nil || !c.listsAll(at, len(index.NullPages), pages) {
		return nil
	}
	c.columnIndex = index
	c.lacks(at, meta.ColumnIndexSpec.Missing(index.Raw))
	for _, counts := range [][]int64{index.NullCounts, index.NaNCounts} {
		if counts != nil {
			c.count(at, "the number of counts", int64(len(counts)), int64(len(index.NullPages)))
		}
	}
	return nil
}

func (c *chunkCheck) readBloom(ctx context.Context) error {
	at := c.at(nil, BloomFilter)
	bloom, err := c.chunk.ReadBloom(ctx)
	if err != nil || bloom == nil {
		return c.unreadable(at, "bloom filter", err)
	}
	if claimed := c.chunk.BloomFilter.Length; claimed != 0 {
		c.count(c.at(nil, Metadata), "bloom_filter_length", claimed, bloom.Size)
	}
	c.lacks(at, meta.BloomFilterHeaderSpec.Missing(bloom.Raw))
	c.bloom, err = bloom.Bits(ctx)
	return c.unreadable(at, "bloom filter", err)
}

// boundaryOrder tests the column index's claim that its bounds ascend or descend.
func (c *chunkCheck) boundaryOrder(at Place) {
	index := c.columnIndex
	t := c.chunk.Column.Type
	var wrong int // how a page's bound compares with the next page's, if the claim is false
	switch index.Order {
	case meta.Ascending:
		wrong = 1
	case meta.Descending:
		wrong = -1
	default:
		return
	}
	var last value.Bounds
	for k := range index.NullPages {
		b := c.rules.Of(new(index.Entry(k)))
		if !b.Known() {
			continue
		}
		if last.Known() && (c.rules.Compare(last.Min, b.Min) == wrong || c.rules.Compare(last.Max, b.Max) == wrong) {
			truth := fmt.Sprintf("page %d has %s to %s, after %s to %s", k,
				text.Brief(t, b.Min), text.Brief(t, b.Max), text.Brief(t, last.Min), text.Brief(t, last.Max))
			c.fault(at, "boundary_order", "boundary_order is "+index.Order.String(), truth)
			return
		}
		last = b
	}
}

// indexEntries tests what the two indexes say of a page.
func (c *chunkCheck) indexEntries(p *file.Page, f *truth) {
	if index := c.offsetIndex; index != nil {
		at := c.entryOf(p, OffsetIndex)
		location := index.Pages[p.Index]
		c.count(at, "offset", location.Offset, p.Offset)
		c.count(at, "compressed_page_size", location.Size, p.Size)
		if !c.damaged {
			c.count(at, "first_row_index", location.FirstRow, c.total.Rows)
		}
		if p.Index < len(index.UnencodedBytes) && c.chunk.Type == meta.ByteArray {
			c.unencodedBytes(at, index.UnencodedBytes[p.Index], f)
		}
	}
	index := c.columnIndex
	if index == nil {
		return
	}
	at := c.entryOf(p, ColumnIndex)
	entry := index.Entry(p.Index)
	if values := f.Entries - f.Nulls; index.NullPages[p.Index] && values > 0 {
		report := c.fault
		// parquet-mr marks a page without statistics as a null page with a negative count.
		if p.Index < len(index.NullCounts) && index.NullCounts[p.Index] < 0 {
			report = c.note
		}
		report(at, "null_pages",
			fmt.Sprintf("page %d has only nulls", p.Index), fmt.Sprintf("it has %d values", values))
	}
	c.statistics(at, &entry, f)
	repetitions := index.Histogram(index.RepetitionHistograms, p.Index)
	definitions := index.Histogram(index.DefinitionHistograms, p.Index)
	c.histograms(at, repetitions, definitions, f)
}
