package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// sizes holds the chunk's offsets and sizes against its page headers.
func (c *chunkCheck) sizes(pages []*file.Page) {
	chunk := &c.chunk.Chunk
	at := c.at(nil, Metadata)
	var compressed, uncompressed, dictionaryHeader, values int64
	var firstData *file.Page
	for _, p := range pages {
		compressed += p.Size
		uncompressed += int64(p.HeaderSize + p.UncompressedSize)
		if p.Type == meta.DictionaryPage {
			dictionaryHeader = int64(p.HeaderSize)
			c.count(at, "dictionary_page_offset", chunk.DictionaryPageOffset, p.Offset, 0)
			continue
		}
		values += int64(p.NumValues)
		if firstData == nil && p.Index == 0 {
			firstData = p
		}
	}
	c.summary.found = sizes{compressed, uncompressed}
	c.summary.start = chunk.Start()
	if firstData != nil {
		c.summary.firstData = firstData.Offset
		// Some writers leave it 0, point at the dictionary, or forget the dictionary's header.
		quirks := []int64{0, chunk.Start(), firstData.Offset - dictionaryHeader}
		c.count(at, "data_page_offset", chunk.DataPageOffset, firstData.Offset, quirks...)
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
		c.note(at, "path_in_schema",
			fmt.Sprintf("path_in_schema is %q", c.details.Path), fmt.Sprintf("the schema has %q", path))
	}
}

// pageClass gives one key to pages that writers mix up: those of the two versions, and those with
// the different names that dictionary encoding has had.
func pageClass(page meta.PageType, e meta.Encoding) meta.EncodingStat {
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

// encodings holds the chunk's encodings and encoding_stats against its page headers.
func (c *chunkCheck) encodings(pages []*file.Page) {
	at := c.at(nil, Metadata)
	listed := c.chunk.Encodings()
	actual := map[meta.EncodingStat]int64{}
	claimed := map[meta.EncodingStat]int64{}
	for _, p := range pages {
		key := pageClass(p.Type, p.Encoding)
		actual[key]++
		describesPage := func(e meta.Encoding) bool { return pageClass(p.Type, e) == key }
		if actual[key] == 1 && p.IsData() && !slices.ContainsFunc(listed, describesPage) {
			c.note(at, "encodings",
				fmt.Sprintf("encodings is %v", listed), fmt.Sprintf("page %d is %s", p.Index, p.Encoding))
		}
	}
	for _, stat := range c.details.EncodingStats {
		if stat.Count != 0 {
			claimed[pageClass(stat.PageType, stat.Encoding)] += stat.Count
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

// totals holds the chunk's statistics against the sum of its pages, all of which have decoded.
func (c *chunkCheck) totals() {
	at := c.at(nil, Metadata)
	total := &c.total
	c.summary.decoded = true
	c.summary.rows = total.Rows
	c.summary.outlines = outlines{c.withPrevious.sum(), c.withNext.sum()}
	c.statistics(at, &c.chunk.Statistics, total)
	if distinct := c.chunk.Statistics.DistinctCount; distinct.Set && distinct.Value > total.Entries {
		c.fault(at, "distinct_count",
			fmt.Sprintf("distinct_count is %d", distinct.Value), fmt.Sprintf("the chunk has %d values", total.Entries))
	}
	if claimed := c.details.UnencodedBytes; claimed.Set && c.chunk.Type == meta.ByteArray {
		c.unencodedBytes(at, claimed.Value, total)
	}
	c.histograms(at, c.details.RepetitionHistogram, c.details.DefinitionHistogram, total)
	c.geospatial(at)
}
