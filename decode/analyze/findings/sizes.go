package findings

import (
	"fmt"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
)

// The rules on the sizes of row groups, pages and the footer.

const usualPage = 1 << 20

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

func tinyRowGroups(s *layout.Survey) *Finding {
	f := someGroups(s, func(g *meta.RowGroup) bool { return g.NumRows < 10_000 && g.TotalByteSize < 8<<20 })
	tiny := len(f.RowGroups)
	all := len(s.File.RowGroups)
	if tiny < 10 || 2*tiny < all {
		return nil
	}
	f.Evidence = fmt.Sprintf("%d of %d row groups have under 10,000 rows; the mean is %d rows",
		tiny, all, s.File.Rows()/int64(all))
	return f
}

func hugeRowGroup(s *layout.Survey) *Finding {
	f := someGroups(s, func(g *meta.RowGroup) bool { return g.TotalByteSize > 1<<30 || g.NumRows > 50_000_000 })
	if f.RowGroups == nil {
		return nil
	}
	first := s.File.RowGroups[f.RowGroups[0]]
	f.Evidence = fmt.Sprintf("row group %d has %d rows, and %s before compression",
		f.RowGroups[0], first.NumRows, size(first.TotalByteSize))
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

func largerRowGroups(o occasion) advice {
	return usualRowGroups(o).advice("Write larger row groups, from large batches.")
}

func smallerRowGroups(o occasion) advice {
	return usualRowGroups(o).advice("Write smaller row groups.")
}

func fatFooter(s *layout.Survey) *Finding {
	footer := s.Bytes[layout.Footer]
	total := s.File.Source.Size()
	if footer <= 16<<20 && (footer <= 64<<10 || 10*footer <= total) {
		return nil
	}
	evidence := fmt.Sprintf(
		"the footer has %s, %.0f%% of the file, for %d row groups of %d columns; key-values take %s",
		size(
			footer,
		),
		100*float64(footer)/float64(total),
		len(s.File.RowGroups),
		len(s.Columns),
		size(s.File.Sizes.KeyValues),
	)
	return &Finding{Severity: Warning, Bytes: footer, Evidence: evidence}
}

func slimmerFooter(o occasion) advice {
	groups := int64(len(o.File.RowGroups))
	switch {
	case 2*int64(o.File.Sizes.KeyValues) > o.Bytes[layout.Footer]:
		return advice{what: "Store less in the key-values."}
	case groups > 1 && o.File.Rows()/groups < o.UsualGroupRows()/2:
		return usualRowGroups(o).advice("Write fewer, larger row groups.")
	default:
		return advice{what: "Put more rows in a file, or fewer columns."}
	}
}

func unclaimedBytes(s *layout.Survey) *Finding {
	unclaimed := s.Bytes[layout.Unclaimed]
	total := s.File.Source.Size()
	isIncomplete := slices.ContainsFunc(s.Columns, func(c layout.Column) bool { return !c.Complete() })
	if s.File.Trailer.Rebuilt || isIncomplete || unclaimed <= 16<<20 && (unclaimed <= 4<<10 || 10*unclaimed <= total) {
		return nil
	}
	evidence := fmt.Sprintf("%s, %.0f%% of the file, belong to no page, index or footer",
		size(unclaimed), 100*float64(unclaimed)/float64(total))
	return &Finding{Severity: warningIf(unclaimed >= 1<<20), Bytes: unclaimed, Evidence: evidence}
}

func writeAgain(occasion) advice {
	return advice{
		what: "Write the file again. They may be padding, copies of metadata, or data that was meant to be gone.",
	}
}

func tinyPages(c subject) *Finding {
	tiny := c.Groups(func(c *layout.Chunk) bool {
		return c.Pages >= 8 && c.Uncompressed/int64(c.Pages) < 8<<10 && c.Values/int64(c.Pages) < 2000
	})
	pages := int64(max(c.Pages, 1))
	return c.about(tiny, Warning, "%d pages hold %d values and %s on average; their headers take %s",
		c.Pages, c.Values/pages, size(c.Uncompressed/pages), size(c.Bytes[layout.PageHeader]))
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
	huge := c.Groups(func(c *layout.Chunk) bool { return c.LargestPage > 16<<20 })
	largest := 0
	for _, group := range huge {
		largest = max(largest, c.Chunks[group].LargestPage)
	}
	return c.about(
		huge,
		Warning,
		"the largest page has %s, all of which must be decompressed to read one value",
		size(largest),
	)
}

// smallerPages allows for writers that look at a page's size only after a batch of values. DuckDB has
// no such limit, and writes each chunk as one page.
func smallerPages(o occasion) advice {
	const duckDBPage, duckDBStep = 12 << 20, 2048
	var rowSize int64 = 1
	for _, c := range o.all {
		rowSize = max(rowSize, c.Uncompressed/max(o.File.Rows(), 1))
	}
	batch := min(max(usualPage/rowSize, 1), 1024)
	change := options{
		pyarrow: one("data_page_size", usualPage).With("write_batch_size", batch).
			With("dictionary_pagesize_limit", usualPage).With("write_page_index", true),
		polars: one("data_page_size", usualPage),
		java:   one("parquet.page.size", usualPage).With("parquet.page.size.row.check.min", min(batch, 100)),
	}
	if rows := duckDBPage / rowSize / duckDBStep * duckDBStep; rows > 0 {
		change.duckDB = one("ROW_GROUP_SIZE", rows)
	}
	return change.advice("Write smaller pages.")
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
	if hasLongValues(o.column) {
		return dropBounds(o)
	}
	return options{pyarrow: one("write_page_index", true)}.advice("Keep the pages' bounds in a page index.")
}
