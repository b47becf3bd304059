package findings

import (
	"fmt"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/format/meta"
)

// The rules on the sizes of row groups, pages and the footer.

const usualPage = 1 << 20

// A row group is tiny if it has less than both.
const tinyGroupRows, tinyGroupBytes = 10_000, 8 << 20

const hugePage = 16 << 20

// someGroups returns a finding on the row groups for which is says yes. All their bytes are at stake.
func someGroups(s *layout.Survey, is func(*meta.RowGroup) bool) *Finding {
	f := &Finding{Severity: Warning}
	for i := range s.File.RowGroups {
		if is(&s.File.RowGroups[i]) {
			f.RowGroups = append(f.RowGroups, i)
			for c := range s.Columns {
				f.Bytes += s.Columns[c].Chunks[i].Compressed
			}
			f.Bytes += int64(len(s.File.RowGroups[i].Raw))
		}
	}
	return f
}

// areMany reports whether small row groups or files are a writer's habit, and not just its last few.
func areMany(small, all int) bool { return small >= 10 && 2*small >= all }

func tinyRowGroups(s *layout.Survey) *Finding {
	f := someGroups(s, func(g *meta.RowGroup) bool {
		return g.NumRows < tinyGroupRows && g.TotalByteSize < tinyGroupBytes
	})
	tiny := len(f.RowGroups)
	all := len(s.File.RowGroups)
	if !areMany(tiny, all) {
		return nil
	}
	f.Evidence = fmt.Sprintf("%s have under 10,000 rows; the mean is %s",
		shareOf(tiny, all), number(s.File.Rows()/int64(all)))
	return f
}

func hugeRowGroup(s *layout.Survey) *Finding {
	f := someGroups(s, func(g *meta.RowGroup) bool { return g.TotalByteSize > 1<<30 || g.NumRows > 50_000_000 })
	if f.RowGroups == nil {
		return nil
	}
	first := s.File.RowGroups[f.RowGroups[0]]
	f.Evidence = fmt.Sprintf("row group %d has %s rows, and %s before compression",
		f.RowGroups[0], number(first.NumRows), size(first.TotalByteSize))
	return f
}

// usualRowGroups asks for a page index too, as the chunks will have several pages.
func usualRowGroups(o occasion) options {
	rows := o.UsualGroupRows()
	return options{
		pyarrow: one("row_group_size", rows).With("write_page_index", true),
		polars:  one("row_group_size", rows),
		duckDB:  one("ROW_GROUP_SIZE", rows),
		java:    one("parquet.block.size", 256<<20).With("parquet.block.row.count.limit", rows),
	}
}

// mergedRowGroups is usualRowGroups for a file whose chunks are short. Columns of distinct values get by
// there, but in long chunks they overflow a dictionary and defeat Snappy.
func mergedRowGroups(o occasion) options {
	change := usualRowGroups(o)
	rows := min(o.UsualGroupRows(), o.File.Rows())
	repeats := func(c *layout.Column) bool { return estimateDistinct(c) < float64(rows) }
	if rows >= fewestEntries && slices.ContainsFunc(o.Columns, func(c layout.Column) bool { return !repeats(&c) }) {
		change.pyarrow = append(change.pyarrow, o.keepDictionaries(repeats)...)
		change.duckDB = change.duckDB.With("COMPRESSION", "zstd")
		change.java = change.java.With("parquet.compression", "zstd")
	}
	return change
}

// estimateDistinct tells how many values a column draws from by how seldom its dictionaries meet one
// twice: of draws from n values, about one pair in n is equal. It is 0 if there is no dictionary to go by.
func estimateDistinct(c *layout.Column) float64 {
	var pairs, repeats float64
	for i := range c.Chunks {
		if chunk := &c.Chunks[i]; chunk.DictionaryEntries > 0 && chunk.FallbackPage == 0 {
			values := float64(chunk.Values - chunk.Statistics.NullCount.Value)
			pairs += values * (values - 1) / 2
			repeats += max(values-float64(chunk.DictionaryEntries), 0)
		}
	}
	if pairs == 0 {
		return 0
	}
	// Where most values are repeats, the dictionaries have met nearly all that there are.
	if 2*repeats > float64(c.Values) {
		return (float64(c.Values) - repeats) / float64(len(c.Chunks))
	}
	return pairs / (repeats + 1)
}

func largerRowGroups(o occasion) advice {
	return mergedRowGroups(o).advice("Write larger row groups, from large batches.")
}

func smallerRowGroups(o occasion) advice {
	return usualRowGroups(o).advice("Write smaller row groups.")
}

// standsOut reports whether bytes that hold no data are many by any measure, or else more than least and
// than a tenth of their file.
func standsOut(bytes, least, total int64) bool {
	return bytes > 16<<20 || bytes > least && 10*bytes > total
}

func fatFooter(s *layout.Survey) *Finding {
	footer := s.Bytes[layout.Footer]
	total := s.File.Source.Size()
	if !standsOut(footer, 64<<10, total) {
		return nil
	}
	chunks := int64(len(s.File.RowGroups)) * int64(len(s.Columns))
	evidence := fmt.Sprintf("the footer has %s, %.0f%% of the file, for %s column chunks; key-values take %s",
		size(footer), 100*float64(footer)/float64(total), number(chunks), size(s.File.Sizes.KeyValues))
	return &Finding{Severity: Warning, Bytes: footer, Evidence: evidence, Spot: InFooter}
}

func slimmerFooter(o occasion) advice {
	groups := int64(len(o.File.RowGroups))
	switch {
	case 2*int64(o.File.Sizes.KeyValues) > o.Bytes[layout.Footer]:
		return advice{what: "Store less in the key-values."}
	case groups > 1 && o.File.Rows()/groups < o.UsualGroupRows()/2:
		return mergedRowGroups(o).advice("Write fewer, larger row groups.")
	default:
		return advice{what: "Put more rows in a file, or fewer columns."}
	}
}

func unclaimedBytes(s *layout.Survey) *Finding {
	unclaimed := s.Bytes[layout.Unclaimed]
	total := s.File.Source.Size()
	isIncomplete := slices.ContainsFunc(s.Columns, func(c layout.Column) bool { return !c.Complete() })
	if s.File.Trailer.Rebuilt || isIncomplete || !standsOut(unclaimed, 4<<10, total) {
		return nil
	}
	evidence := fmt.Sprintf("%s, %.0f%% of the file, belong to no page, index or footer",
		size(unclaimed), 100*float64(unclaimed)/float64(total))
	severity := warningIf(unclaimed >= 1<<20)
	return &Finding{Severity: severity, Bytes: unclaimed, Evidence: evidence, Spot: InUnclaimedBytes}
}

func writeAgain(occasion) advice {
	return advice{
		what: "Write the file again. These bytes may be padding, old metadata, or data that was meant to be gone.",
	}
}

func tinyPages(c subject) *Finding {
	tiny := c.Groups(func(c *layout.Chunk) bool {
		return c.Pages >= 8 && c.Uncompressed/int64(c.Pages) < 8<<10 && c.Values/int64(c.Pages) < 2000
	})
	pages := int64(max(c.Pages, 1))
	return c.about(tiny, Warning, "%s pages hold %s values and %s on average; their headers take %s",
		number(c.Pages), number(c.Values/pages), size(c.Uncompressed/pages), size(c.Bytes[layout.PageHeader]))
}

func largerPages(occasion) advice {
	const rows = 20_000
	return options{
		pyarrow: one("data_page_size", usualPage).With("max_rows_per_page", rows),
		polars:  one("data_page_size", usualPage),
		java:    one("parquet.page.size", usualPage).With("parquet.page.row.count.limit", rows),
	}.advice("Write larger pages.")
}

func hugePages(c subject) *Finding {
	huge := c.Groups(func(c *layout.Chunk) bool { return c.LargestPage > hugePage })
	largest := 0
	for _, group := range huge {
		largest = max(largest, c.Chunks[group].LargestPage)
	}
	return c.about(huge, Warning, "the largest page has %s, all of which is decompressed to read one value",
		size(largest)).at(InLargestPage)
}

// smallerPages allows for writers that look at a page's size only after a batch of values.
func smallerPages(o occasion) advice {
	var rowSize int64 = 1
	for _, c := range o.all {
		rowSize = max(rowSize, c.Uncompressed/max(o.File.Rows(), 1))
	}
	if rowSize > hugePage {
		return advice{what: "One row fills such a page, so no setting helps. Split the values over several rows."}
	}
	batch := min(max(usualPage/rowSize, 1), 1024)
	change := options{
		pyarrow: one("data_page_size", usualPage).With("write_batch_size", batch).With("write_page_index", true),
		polars:  one("data_page_size", usualPage),
		duckDB:  duckDBPages(rowSize),
		java:    one("parquet.page.size", usualPage).With("parquet.page.size.row.check.min", min(batch, 100)),
	}
	// A dictionary is one page, which no setting splits. It is kept where the huge page may be its indices.
	const indexBytes = 4
	hasManyIndices := func(c *layout.Chunk) bool { return c.DictionaryEntries > 0 && c.Values > hugePage/indexBytes }
	keeps := func(c *layout.Column) bool { return !o.fires(c) || c.Count(hasManyIndices) > 0 }
	dictionaries := o.keepDictionaries(keeps)
	if dictionaries == nil {
		dictionaries = one("dictionary_pagesize_limit", usualPage)
	}
	change.pyarrow = append(change.pyarrow, dictionaries...)
	return change.advice("Write smaller pages.")
}

// duckDBPages limits the row group, as DuckDB has no setting for a page. It counts rows, because it
// takes ROW_GROUP_SIZE_BYTES only with the rows' order given up. There is no setting if its steps of
// 2,048 rows leave only pages that are huge, or row groups that are tiny.
func duckDBPages(rowSize int64) setting.Options {
	const page, step = hugePage / 4 * 3, 2048 // the rest is for rows above the mean
	rows := page / rowSize / step * step
	if rows < tinyGroupRows && rows*rowSize < tinyGroupBytes {
		return nil
	}
	return one("ROW_GROUP_SIZE", rows)
}

func hugePageHeaders(c subject) *Finding {
	huge := c.Groups(func(c *layout.Chunk) bool { return c.LargestHeader > 2<<10 })
	largest := 0
	for _, group := range huge {
		largest = max(largest, c.Chunks[group].LargestHeader)
	}
	headers := c.Bytes[layout.PageHeader]
	return c.about(huge, warningIf(10*headers > c.Compressed || largest > 16<<10),
		"a page header has %s, as it holds long bounds; all take %s", size(largest), size(headers)).costing(headers)
}

func slimmerHeaders(o occasion) advice {
	if a := dropBounds(o); a.pyarrow != "" {
		return a
	}
	return options{pyarrow: one("write_page_index", true)}.advice("Keep the pages' bounds in a page index.")
}
