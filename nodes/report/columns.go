package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/nodes/describe"
)

// splitKinds are the columns of the split in columns.txt.
var splitKinds = [...][]layout.Kind{
	{layout.PageHeader},
	{layout.DictionaryPage},
	{layout.DataPage, layout.IndexPage, layout.Unreadable},
	{layout.ColumnIndex, layout.OffsetIndex},
	{layout.BloomFilter},
	{layout.Footer, layout.FooterLength, layout.Magic, layout.Unclaimed},
}

func split(bytes *[layout.NumKinds]int64) (cells []string) {
	for _, kinds := range splitKinds {
		var total int64
		for _, kind := range kinds {
			total += bytes[kind]
		}
		cells = append(cells, number(total))
	}
	return cells
}

func ratio(a, b int64) string {
	if b <= 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", float64(a)/float64(b))
}

// Columns is columns.txt.
func Columns(_ context.Context, s *layout.Survey) ([]byte, error) {
	const barWidth = 20
	total := s.File.Source.Size()
	footer := s.Bytes[layout.Footer]
	columns := slices.Clone(s.Columns)
	slices.SortStableFunc(columns, func(a, b layout.Column) int { return cmp.Compare(b.Total(), a.Total()) })
	sizes := [][]string{{"COLUMN", "BYTES", "SHARE", "", "RATIO", "BYTES/VALUE", "CODEC", "ENCODINGS"}}
	splits := [][]string{{"COLUMN", "PAGE HEADERS", "DICTIONARY", "DATA", "INDEXES", "BLOOM FILTER", "FOOTER"}}
	share := func(name string, bytes int64) []string {
		return []string{
			name,
			number(bytes),
			percent(bytes, total),
			strings.Repeat("#", int(math.Round(barWidth*float64(bytes)/float64(total)))),
		}
	}
	var chunks, statistics int64
	for _, c := range columns {
		sizes = append(sizes, append(
			share(c.Label(), c.Total()),
			ratio(
				c.Uncompressed,
				c.Compressed,
			),
			ratio(c.Total(), c.Values),
			joined(c.Codecs, " "),
			joined(c.Encodings, " "),
		))
		splits = append(splits, append([]string{c.Label()}, split(&c.Bytes)...))
		chunks = chunks + c.Bytes[layout.Footer]
		statistics = statistics + c.StatisticsBytes
	}
	rest := footer - chunks + s.Bytes[layout.Magic] + s.Bytes[layout.FooterLength]
	sizes = append(sizes, share("(rest of footer, magic)", rest))
	splits = append(
		splits,
		append([]string{"(rest of footer, magic)"}, split(&[layout.NumKinds]int64{layout.Footer: rest})...),
	)
	claimed := s.Bytes
	if unclaimed := s.Bytes[layout.Unclaimed]; unclaimed > 0 {
		sizes = append(sizes, share("(unclaimed)", unclaimed))
		claimed[layout.Unclaimed] = 0
	}

	var p page
	p.line(
		"%s bytes (%s): %s rows in %s row groups, %s columns",
		number(total),
		size(total),
		number(s.File.Rows()),
		number(len(s.File.RowGroups)),
		number(len(columns)),
	)
	p.section("lrrlrrll", append(sizes, share("(total)", total)[:3]))
	p.paragraph("RATIO is the size before compression over the size after. BYTES includes all of the split below.")
	p.section("lrrrrrr", append(splits, append([]string{"(total)"}, split(&claimed)...)))
	if !s.File.Trailer.Rebuilt {
		schema := int64(s.File.Sizes.Schema)
		keyValues := int64(s.File.Sizes.KeyValues)
		parts := [][]string{{"FOOTER", "BYTES", "SHARE"}}
		for i, bytes := range []int64{schema, chunks - statistics, statistics, keyValues, footer - schema - chunks - keyValues, footer} {
			name := []string{"schema", "chunk metadata", "statistics", "key-values", "other", "(total)"}[i]
			parts = append(parts, []string{name, number(bytes), percent(bytes, footer)})
		}
		p.section("lrr", parts)
	}
	p.unmeasured(s)
	return p.out, nil
}

// unmeasured keeps a report on a damaged or encrypted file from passing for a whole one.
func (p *page) unmeasured(s *layout.Survey) {
	for i := range s.Columns {
		c := &s.Columns[i]
		if groups := c.Groups(func(c *layout.Chunk) bool { return c.Err != nil }); groups != nil {
			p.paragraph(
				"Incomplete for %d of the chunks of %s: %v",
				len(groups),
				c.Label(),
				describe.Error(c.Chunks[groups[0]].Err),
			)
		}
	}
}
