package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
)

// chunkCheck checks one chunk after another.
type chunkCheck struct {
	*result
	progress               func(int64)
	chunk                  file.Chunk
	rules                  trust.Rules
	reader                 column.Reader
	seen                   []bool // scratch: an entry for each of a dictionary's
	withPrevious, withNext outliner
	perChunk
}

type perChunk struct {
	details     meta.Details
	columnIndex *meta.ColumnIndex
	offsetIndex *meta.OffsetIndex
	bloom       file.BloomBits

	dictionaryFailed bool
	total            facts
	geometries       geometries
	damaged          bool // a page did not decode, so the totals prove nothing
	falseIndexBound  bool // so their order proves nothing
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

func (c *chunkCheck) run(ctx context.Context) error {
	chunk := &c.chunk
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
	c.lacks(c.at(nil, Metadata), meta.ColumnChunkSpec.Missing(chunk.Raw))
	if chunk.External() {
		c.note(
			c.at(nil, Metadata),
			"file_path",
			"",
			"the chunk's pages are in another file, which is checked on its own",
		)
		return nil
	} else if chunk.Err != nil {
		return c.unreadable(c.at(nil, Metadata), "chunk", chunk.Err)
	}
	chunk.File.Source.Prefetch(chunk.Start(), chunk.CompressedSize)
	pages, err := chunk.AllPages(ctx)
	if err != nil {
		return err
	}
	if c.claims, err = layout.AppendClaims(ctx, c.claims, chunk, pages); err != nil {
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

// page reads one page, which is all that a dictionary or an index page needs.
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
		c.damaged = true // reported once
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

func (c *chunkCheck) dataPage(page *column.Page) {
	p := page.Stored
	found := c.measure(page)
	header := c.at(p, Metadata)
	c.Values += found.entries
	if p.Type == meta.DataPageV2 {
		c.nullCount(header, "num_nulls", int64(p.NumNulls), &found)
		c.count(header, "num_rows", int64(p.NumRows), found.rows)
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

func (c *chunkCheck) sizes(pages []*file.Page) {
	chunk := &c.chunk
	at := c.at(nil, Metadata)
	var compressed, uncompressed, dictionaryHeader, values int64
	var firstData *file.Page
	for _, p := range pages {
		compressed += p.Size
		uncompressed += int64(p.HeaderSize + p.UncompressedSize)
		if p.Type == meta.DictionaryPage {
			dictionaryHeader = int64(p.HeaderSize)
			c.count(at, "dictionary_page_offset", chunk.DictionaryPageOffset, p.Offset, 0)
		} else if values += int64(p.NumValues); firstData == nil && p.Index == 0 {
			firstData = p
		}
	}
	c.summary.found = sizes{compressed, uncompressed}
	c.summary.start = chunk.Start()
	if firstData != nil {
		c.summary.firstData = firstData.Offset
		c.count(
			at,
			"data_page_offset",
			chunk.DataPageOffset,
			firstData.Offset,
			0,
			chunk.Start(),
			firstData.Offset-dictionaryHeader,
		)
		if dictionaryHeader == 0 && chunk.DictionaryPageOffset > 0 {
			c.count(at, "dictionary_page_offset", chunk.DictionaryPageOffset, 0, firstData.Offset)
		}
	}
	if !c.damaged { // otherwise it may be a page's count that is false
		c.count(at, "num_values", chunk.NumValues, values)
	}
	c.count(at, "total_compressed_size", chunk.CompressedSize, compressed, compressed-dictionaryHeader)
	c.size(at, "total_uncompressed_size", chunk.UncompressedSize, uncompressed)
	if path := chunk.Column.Path(); !slices.Equal(c.details.Path, path) {
		c.note(
			at,
			"path_in_schema",
			fmt.Sprintf("path_in_schema is %q", c.details.Path),
			fmt.Sprintf("the schema has %q", path),
		)
	}
}

func (c *chunkCheck) encodings(pages []*file.Page) {
	// Writers mix up the two page versions, and the names that dictionaries have had.
	class := func(page meta.PageType, e meta.Encoding) meta.EncodingStat {
		switch {
		case page == meta.DictionaryPage && e.UsesDictionary():
			e = meta.Plain
		case e.UsesDictionary():
			e = meta.RLEDictionary
		}
		if page == meta.DataPageV2 {
			page = meta.DataPage
		}
		return meta.EncodingStat{PageType: page, Encoding: e}
	}
	at := c.at(nil, Metadata)
	listed := c.chunk.Encodings()
	actual := map[meta.EncodingStat]int64{}
	claimed := map[meta.EncodingStat]int64{}
	for _, p := range pages {
		key := class(p.Type, p.Encoding)
		actual[key]++
		if actual[key] == 1 && p.IsData() &&
			!slices.ContainsFunc(listed, func(e meta.Encoding) bool { return class(p.Type, e) == key }) {
			c.note(
				at,
				"encodings",
				fmt.Sprintf("encodings is %v", listed),
				fmt.Sprintf("page %d is %s", p.Index, p.Encoding),
			)
		}
	}
	for _, stat := range c.details.EncodingStats {
		if stat.Count != 0 {
			claimed[class(stat.PageType, stat.Encoding)] += stat.Count
		}
	}
	if c.details.EncodingStats != nil && !maps.Equal(actual, claimed) {
		c.fault(at, "encoding_stats", "encoding_stats has "+spellCounts(claimed), "the pages are "+spellCounts(actual))
	}
}

func spellCounts(counts map[meta.EncodingStat]int64) string {
	var parts []string
	for stat, count := range counts {
		parts = append(parts, fmt.Sprintf("%s %s: %d", stat.PageType, stat.Encoding, count))
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ", ") + "]"
}

func (c *chunkCheck) totals() {
	at := c.at(nil, Metadata)
	total := &c.total
	c.summary.decoded = true
	c.summary.rows = total.rows
	c.summary.outlines = outlines{c.withPrevious.sum(), c.withNext.sum()}
	c.statistics(at, &c.chunk.Statistics, total)
	if distinct := c.chunk.Statistics.DistinctCount; distinct.Set && distinct.Value > total.entries {
		c.fault(
			at,
			"distinct_count",
			fmt.Sprintf("distinct_count is %d", distinct.Value),
			fmt.Sprintf("the chunk has %d values", total.entries),
		)
	}
	if claimed := c.details.UnencodedBytes; claimed.Set && c.chunk.Type == meta.ByteArray {
		c.unencodedBytes(at, claimed.Value, total)
	}
	c.histograms(at, c.details.RepetitionHistogram, c.details.DefinitionHistogram, total)
	c.geospatial(at)
}
