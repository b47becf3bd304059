package check

import (
	"context"
	"fmt"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// readIndexes keeps those of the chunk's indexes that can be held against its pages.
func (c *chunkCheck) readIndexes(ctx context.Context, pages []*file.Page) error {
	var count int64
	for _, p := range pages {
		count = max(count, int64(p.Index+1))
	}
	allFound := !slices.ContainsFunc(pages, func(p *file.Page) bool { return p.Size == 0 })
	fits := func(at Place, listed int) bool {
		if allFound {
			c.count(at, "the number of pages", int64(listed), count)
		}
		return int64(listed) == count || !allFound && int64(listed) > count
	}

	at := c.at(nil, OffsetIndex)
	offsets, err := c.chunk.ReadOffsetIndex(ctx)
	if err := c.unreadable(at, "offset index", err); err != nil {
		return err
	} else if offsets != nil && fits(at, len(offsets.Pages)) {
		c.offsetIndex = offsets
		c.lacks(at, meta.OffsetIndexSpec.Missing(offsets.Raw))
	}

	at = c.at(nil, ColumnIndex)
	bounds, err := c.chunk.ReadColumnIndex(ctx)
	if err := c.unreadable(at, "column index", err); err != nil {
		return err
	} else if bounds != nil && fits(at, len(bounds.NullPages)) {
		c.columnIndex = bounds
		c.lacks(at, meta.ColumnIndexSpec.Missing(bounds.Raw))
		for _, counts := range [][]int64{bounds.NullCounts, bounds.NaNCounts} {
			if counts != nil {
				c.count(at, "the number of counts", int64(len(counts)), int64(len(bounds.NullPages)))
			}
		}
	}

	bloom, err := c.chunk.ReadBloom(ctx)
	if err == nil && bloom != nil {
		if claimed := c.chunk.BloomFilter.Length; claimed != 0 {
			c.count(c.at(nil, Metadata), "bloom_filter_length", claimed, bloom.Size)
		}
		c.lacks(c.at(nil, BloomFilter), meta.BloomFilterHeaderSpec.Missing(bloom.Raw))
		c.bloom, err = bloom.Bits(ctx)
	}
	return c.unreadable(c.at(nil, BloomFilter), "bloom filter", err)
}

func (c *chunkCheck) boundaryOrder(at Place) {
	index := c.columnIndex
	t := c.chunk.Column.Type
	wrong := map[meta.BoundaryOrder]int{meta.Ascending: 1, meta.Descending: -1}[index.Order]
	var last value.Bounds
	for k := 0; k < len(index.NullPages) && wrong != 0; k++ {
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
func (c *chunkCheck) indexEntries(p *file.Page, f *facts) {
	if index := c.offsetIndex; index != nil {
		at := c.entryOf(p, OffsetIndex)
		location := index.Pages[p.Index]
		c.count(at, "offset", location.Offset, p.Offset)
		c.count(at, "compressed_page_size", location.Size, p.Size)
		if !c.damaged {
			c.count(at, "first_row_index", location.FirstRow, c.total.rows)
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
	if values := f.entries - f.nulls; index.NullPages[p.Index] && values > 0 {
		report := c.fault
		if p.Index < len(index.NullCounts) &&
			index.NullCounts[p.Index] < 0 { // parquet-mr's mark for a page without statistics
			report = c.note
		}
		report(
			at,
			"null_pages",
			fmt.Sprintf("page %d has only nulls", p.Index),
			fmt.Sprintf("it has %d values", values),
		)
	}
	c.statistics(at, &entry, f)
	c.histograms(
		at,
		index.Histogram(index.RepetitionHistograms, p.Index),
		index.Histogram(index.DefinitionHistograms, p.Index),
		f,
	)
}
