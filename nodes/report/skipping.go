package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
)

// Skipping is skipping.txt.
func Skipping(ctx context.Context, s *layout.Survey) ([]byte, error) {
	rows := [][]string{
		{"COLUMN", "ORDER", "OVERLAP", "LOOKUP READS", "OF ITS PAGES", "STATISTICS", "PAGE INDEX", "BLOOM FILTER"},
	}
	for i := range s.Columns {
		row, err := skippingRow(ctx, s, &s.Columns[i])
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	var p textReport
	p.line("How much a reader can skip in %s row groups", number(len(s.File.RowGroups)))
	p.section("llrrrrrr", rows)
	p.paragraph("ORDER         how the row groups' ranges follow each other; declared: it is in sorting_columns")
	p.line("OVERLAP       the row groups whose range overlaps another's, of those with usable bounds")
	p.line("LOOKUP READS  the share of row groups that column = value must read, by their bounds alone")
	p.line("OF ITS PAGES  the share of such a row group's pages that it must read, by the page index")
	p.line("The last three give the row groups that have each, and its bytes. where/ shows a real filter.")
	p.unusableBounds(s)
	p.unmeasured(s)
	return p.out, nil
}

func skippingRow(ctx context.Context, s *layout.Survey, c *layout.Column) ([]string, error) {
	pages, indexed, err := c.PageLookup(ctx, s.File)
	if err != nil {
		return nil, err
	}
	if !indexed {
		pages = 1
	}
	cost := func(has func(*layout.Chunk) bool, bytes int64) string {
		if count := c.Count(has); count > 0 {
			return fmt.Sprintf("%d/%d, %s B", count, len(c.Chunks), number(bytes))
		}
		return "none"
	}
	overlap := "-"
	if c.Spread.Known > 1 {
		overlap = fmt.Sprintf("%d/%d", c.Spread.Overlapping, c.Spread.Known)
	}
	indexBytes := c.Bytes[layout.ColumnIndex] + c.Bytes[layout.OffsetIndex]
	return []string{
		c.Label(),
		sortOrder(s, c),
		overlap,
		fmt.Sprintf("%.0f%%", 100*c.Spread.Lookup),
		fmt.Sprintf("%.0f%%", 100*pages),
		cost(func(c *layout.Chunk) bool { return c.Statistics.Size > 1 }, c.StatisticsBytes),
		cost(func(c *layout.Chunk) bool { return c.HasColumnIndex }, indexBytes),
		cost(func(c *layout.Chunk) bool { return c.HasBloom }, c.Bytes[layout.BloomFilter]),
	}, nil
}

func (p *textReport) unusableBounds(s *layout.Survey) {
	isUnusable := func(c *layout.Chunk) bool { return c.Bounds.Why != "" && c.Bounds.Why != trust.NoneStored }
	write := p.paragraph
	for i := range s.Columns {
		c := &s.Columns[i]
		if groups := c.Groups(isUnusable); groups != nil {
			why := c.Chunks[groups[0]].Bounds.Why
			write("%s: readers must ignore the bounds in row groups %s: %s", c.Label(), ranges(groups), why)
			write = p.line
		}
	}
}

func sortOrder(s *layout.Survey, c *layout.Column) string {
	name := cmp.Or(c.Spread.Sorted, "unsorted")
	if c.Spread.Known < 2 {
		name = "-"
	}
	isThis := func(k meta.SortingColumn) bool { return k.Column == c.Index }
	if groups := s.File.RowGroups; len(groups) > 0 && slices.ContainsFunc(groups[0].Sorting, isThis) {
		name += " (declared)"
	}
	return name
}
