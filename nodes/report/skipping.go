package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
)

// Skipping is skipping.txt.
func Skipping(ctx context.Context, s *layout.Survey) ([]byte, error) {
	rows := [][]string{
		{"COLUMN", "ORDER", "OVERLAP", "LOOKUP READS", "OF ITS PAGES", "STATISTICS", "PAGE INDEX", "BLOOM FILTER"},
	}
	var remarks page
	for i := range s.Columns {
		c := &s.Columns[i]
		pages, indexed, err := c.PageLookup(ctx, s.File)
		if err != nil {
			return nil, err
		} else if !indexed {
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
		rows = append(rows, []string{
			c.Label(),
			sortOrder(s, c),
			overlap,
			fmt.Sprintf("%.0f%%", 100*c.Spread.Lookup),
			fmt.Sprintf("%.0f%%", 100*pages),
			cost(func(c *layout.Chunk) bool { return c.Statistics.Size > 1 }, c.StatisticsBytes),
			cost(
				func(c *layout.Chunk) bool { return c.HasColumnIndex },
				c.Bytes[layout.ColumnIndex]+c.Bytes[layout.OffsetIndex],
			),
			cost(func(c *layout.Chunk) bool { return c.HasBloom }, c.Bytes[layout.BloomFilter]),
		})
		if unusable := c.Groups(
			func(c *layout.Chunk) bool { return c.Bounds.Why != "" && c.Bounds.Why != trust.NoneStored },
		); unusable != nil {
			remarks.line(
				"%s: readers must ignore the bounds in row groups %s: %s",
				c.Label(),
				ranges(unusable),
				c.Chunks[unusable[0]].Bounds.Why,
			)
		}
	}
	var p page
	p.line("How much a reader can skip in %s row groups", number(len(s.File.RowGroups)))
	p.section("llrrrrrr", rows)
	p.paragraph("ORDER         how the row groups' ranges follow each other; declared: it is in sorting_columns")
	p.line("OVERLAP       the row groups whose range overlaps another's, of those with usable bounds")
	p.line("LOOKUP READS  the share of row groups that column = value must read, by their bounds alone")
	p.line("OF ITS PAGES  the share of such a row group's pages that it must read, by the page index")
	p.line("The last three give the row groups that have each, and its bytes. where/ shows a real filter.")
	if remarks.out != nil {
		p.out = append(append(p.out, '\n'), remarks.out...)
	}
	p.unmeasured(s)
	return p.out, nil
}

func sortOrder(s *layout.Survey, c *layout.Column) string {
	name := cmp.Or(c.Spread.Sorted, "unsorted")
	if c.Spread.Known < 2 {
		name = "-"
	}
	if groups := s.File.RowGroups; len(groups) > 0 &&
		slices.ContainsFunc(groups[0].Sorting, func(k meta.SortingColumn) bool { return k.Column == c.Index }) {
		name += " (declared)"
	}
	return name
}

// FindingsJSON is findings.json.
func FindingsJSON(ctx context.Context, s *layout.Survey) ([]byte, error) {
	found, err := findings.Find(ctx, s)
	if err != nil {
		return nil, err
	}
	return JSON(found)
}

// Findings is findings.txt. The findings of one rule and severity stand together, over their advice.
func Findings(ctx context.Context, s *layout.Survey) ([]byte, error) {
	found, err := findings.Find(ctx, s)
	var p page
	warnings := 0
	var order []findings.Finding
	rows := map[[2]string][][]string{}
	for _, f := range found {
		key := [2]string{f.Severity, f.Rule}
		if rows[key] == nil {
			order = append(order, f)
		}
		if len(f.RowGroups) > 0 && len(f.RowGroups) < len(s.File.RowGroups) {
			f.Evidence += " (row groups " + ranges(f.RowGroups) + ")"
		}
		rows[key] = append(rows[key], []string{"", cmp.Or(f.Column, "(file)"), f.Evidence})
		if f.Severity == findings.Warning {
			warnings++
		}
	}
	p.line("%s, %s", counted(warnings, "warning"), counted(len(found)-warnings, "note"))
	for _, f := range order {
		p.paragraph("%s: %s", f.Severity, f.Rule)
		p.table("lll", rows[[2]string{f.Severity, f.Rule}])
		p.line("  -> %s", f.Advice)
	}
	p.unmeasured(s)
	return p.out, err
}

func counted[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
