package check

import (
	"context"
	"slices"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
)

// chunkCheck checks one chunk after another, and reuses its buffers. It belongs to one job.
type chunkCheck struct {
	*batchResult
	progress               func(int64)
	chunk                  file.Reused
	rules                  trust.Rules
	reader                 column.Reader
	measurer               facts.Measurer
	withPrevious, withNext outliner
	perChunk
}

// perChunk is the part of a chunkCheck that starts anew with each chunk.
type perChunk struct {
	details     meta.Details
	columnIndex *meta.ColumnIndex
	offsetIndex *meta.OffsetIndex
	bloom       file.BloomBits

	dictionaryFailed bool
	total            truth
	geometries       geometries
	damaged          bool // a page did not decode, so the totals prove nothing
	falseIndexBound  bool // a bound in the column index is false, so the bounds' order proves nothing
	summary          summary
}

// at returns a place in the chunk, or in one of its pages.
func (c *chunkCheck) at(page *file.Page, part Part) Place {
	return Place{Part: part, Group: c.chunk.Group, Column: c.chunk.Column, Page: page}
}

// entryOf returns the place of a page's entry in one of the chunk's indexes.
func (c *chunkCheck) entryOf(page *file.Page, index Part) Place {
	at := c.at(nil, index)
	at.entry = page
	return at
}

// unreadable records an error in the file, and passes on one that is not the file's.
func (c *chunkCheck) unreadable(at Place, kind string, err error) error {
	if err == nil || fault.Passing(err) {
		return err
	}
	c.failed(at, kind, err)
	return nil
}

// reset forgets the chunk before. Until the pages show otherwise, the sizes found are those claimed.
func (c *chunkCheck) reset() {
	chunk := &c.chunk.Chunk
	c.perChunk = perChunk{details: chunk.Details()}
	claimed := sizes{chunk.CompressedSize, chunk.UncompressedSize}
	c.summary = summary{
		described: chunk.RawMetaData != nil,
		external:  chunk.External(),
		claimed:   claimed,
		found:     claimed,
	}
	c.withPrevious.reset(chunk.File.Schema, chunk.Column.Index, chunk.Column.Index-1)
	c.withNext.reset(chunk.File.Schema, chunk.Column.Index, chunk.Column.Index+1)
}

// run checks the chunk that c.chunk holds.
func (c *chunkCheck) run(ctx context.Context) error {
	c.reset()
	chunk := &c.chunk.Chunk
	c.lacks(c.at(nil, Metadata), meta.ColumnChunkSpec.Missing(chunk.Raw))
	if chunk.External() {
		c.note(c.at(nil, Metadata), "file_path",
			"", "the chunk's pages are in another file, which is checked on its own")
		return nil
	}
	if chunk.Err != nil {
		return c.unreadable(c.at(nil, Metadata), "chunk", chunk.Err)
	}
	chunk.File.Source.Prefetch(chunk.Start(), chunk.CompressedSize)
	pages, err := chunk.AllPages(ctx)
	if err != nil {
		return err
	}
	c.claims, err = layout.AppendClaims(ctx, c.claims, chunk, pages)
	if err != nil {
		return err
	}
	if err := c.readIndexes(ctx, pages); err != nil {
		return err
	}
	if err := c.reader.Open(ctx, chunk, pages); err != nil {
		return err
	}
	defer c.reader.Close()
	for _, p := range pages {
		if err := c.page(ctx, p); err != nil {
			return err
		}
		c.progress(p.Size)
	}
	if !slices.ContainsFunc(pages, func(p *file.Page) bool { return p.Err != nil }) {
		c.sizes(pages)
		c.encodings(pages)
	}
	if !c.damaged {
		c.totals()
	}
	if c.columnIndex != nil && !c.falseIndexBound {
		c.boundaryOrder(c.at(nil, ColumnIndex))
	}
	return nil
}

// page checks one page. For a dictionary, it is enough that it decodes.
func (c *chunkCheck) page(ctx context.Context, p *file.Page) error {
	checkCRC := !c.chunk.File.Options.IgnoreChecksums
	if p.Err != nil {
		c.damaged = true
		c.dictionaryFailed = c.dictionaryFailed || p.Index == file.NotData
		return c.unreadable(c.at(p, Metadata), "page header", p.Err)
	}
	c.lacks(c.at(p, Metadata), meta.PageHeaderSpec.Missing(p.Raw))
	c.Pages++
	if !p.CRC.Set && !c.chunk.Authenticated() {
		c.PagesWithoutCRC++
	} else if p.CRC.Set && !checkCRC {
		c.untested(Item{Place: c.at(p, Metadata), Kind: "crc ignored", Truth: "checksums are being ignored"})
	}
	if c.chunk.Codec == meta.Uncompressed && !c.chunk.Encrypted {
		c.count(c.at(p, Metadata), "uncompressed_page_size", int64(p.UncompressedSize), int64(p.CompressedSize))
	}
	switch {
	case p.Type == meta.IndexPage:
		return nil
	case p.Type == meta.DictionaryPage:
		_, err := c.reader.Dictionary(ctx)
		c.dictionaryFailed = err != nil
		return c.unreadable(c.at(p, Values), "page", err)
	case p.Encoding.UsesDictionary() && c.dictionaryFailed:
		c.damaged = true // the dictionary's fault stands for all the pages that need it
		return nil
	}
	page, err := c.reader.Read(ctx, p)
	if err != nil {
		c.damaged = true
		return c.unreadable(c.at(p, Values), "page", err)
	}
	c.dataPage(page)
	return nil
}

// dataPage holds a decoded page against its header and the indexes, and adds it to the chunk's totals.
func (c *chunkCheck) dataPage(page *column.Page) {
	p := page.Stored
	found := c.measure(page)
	header := c.at(p, Metadata)
	c.Values += found.Entries
	if p.Type == meta.DataPageV2 {
		c.nullCount(header, "num_nulls", int64(p.NumNulls), &found)
		c.count(header, "num_rows", int64(p.NumRows), found.Rows)
	}
	if page.Len > 0 && page.Repetition != nil && page.Repetition[0] > 0 {
		if p.Index == 0 || c.offsetIndex != nil {
			c.fault(header, "row boundary", "the page starts a row", "it starts in the middle of one")
		} else if p.Type == meta.DataPageV2 {
			c.note(header, "row boundary", "a version 2 page starts a row", "it starts in the middle of one")
		}
	}
	c.statistics(header, new(p.Statistics()), &found)
	c.indexEntries(p, &found)
	c.total.add(&found, c.rules.Order)
	c.withPrevious.add(&page.Batch)
	c.withNext.add(&page.Batch)
}
