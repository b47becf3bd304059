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

// splitRow is a row of the table that splits each column's bytes by kind.
func splitRow(name string, bytes *[layout.NumKinds]int64) []string {
	cells := []string{name}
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
	total := s.File.Source.Size()
	columns := slices.Clone(s.Columns)
	slices.SortStableFunc(columns, func(a, b layout.Column) int { return cmp.Compare(b.Total(), a.Total()) })

	var p textReport
	p.line("%s bytes (%s): %s rows in %s row groups, %s columns",
		number(total), size(total), number(s.File.Rows()), number(len(s.File.RowGroups)), number(len(columns)))
	p.section("lrrlrrll", sizeTable(s, columns))
	p.paragraph("RATIO is the size before compression over the size after. BYTES includes all of the split below.")
	p.section("lrrrrrr", splitTable(s, columns))
	if !s.File.Trailer.Rebuilt {
		p.section("lrr", footerTable(s))
	}
	p.unmeasured(s)
	return p.out, nil
}

const restLabel = "(rest of footer, magic)"

// restBytes is how much of the footer, and of the frame around the file, belongs to no column.
func restBytes(s *layout.Survey) int64 {
	rest := s.Bytes[layout.Footer] + s.Bytes[layout.Magic] + s.Bytes[layout.FooterLength]
	for i := range s.Columns {
		rest -= s.Columns[i].Bytes[layout.Footer]
	}
	return rest
}

func sizeTable(s *layout.Survey, columns []layout.Column) [][]string {
	const barWidth = 20
	total := s.File.Source.Size()
	share := func(name string, bytes int64) []string {
		bar := strings.Repeat("#", int(math.Round(barWidth*float64(bytes)/float64(total))))
		return []string{name, number(bytes), percent(bytes, total), bar}
	}
	rows := [][]string{{"COLUMN", "BYTES", "SHARE", "", "RATIO", "BYTES/VALUE", "CODEC", "ENCODINGS"}}
	for _, c := range columns {
		cells := share(c.Label(), c.Total())
		cells = append(cells, ratio(c.Uncompressed, c.Compressed), ratio(c.Total(), c.Values))
		cells = append(cells, joined(c.Codecs, " "), joined(c.Encodings, " "))
		rows = append(rows, cells)
	}
	rows = append(rows, share(restLabel, restBytes(s)))
	if unclaimed := s.Bytes[layout.Unclaimed]; unclaimed > 0 {
		rows = append(rows, share("(unclaimed)", unclaimed))
	}
	return append(rows, []string{"(total)", number(total), percent(total, total)})
}

func splitTable(s *layout.Survey, columns []layout.Column) [][]string {
	rows := [][]string{{"COLUMN", "PAGE HEADERS", "DICTIONARY", "DATA", "INDEXES", "BLOOM FILTER", "FOOTER"}}
	for _, c := range columns {
		rows = append(rows, splitRow(c.Label(), &c.Bytes))
	}
	rest := [layout.NumKinds]int64{layout.Footer: restBytes(s)}
	claimed := s.Bytes
	claimed[layout.Unclaimed] = 0
	return append(rows, splitRow(restLabel, &rest), splitRow("(total)", &claimed))
}

func footerTable(s *layout.Survey) [][]string {
	footer := s.Bytes[layout.Footer]
	schema := int64(s.File.Sizes.Schema)
	keyValues := int64(s.File.Sizes.KeyValues)
	var chunks, statistics int64
	for i := range s.Columns {
		chunks += s.Columns[i].Bytes[layout.Footer]
		statistics += s.Columns[i].StatisticsBytes
	}
	share := func(name string, bytes int64) []string { return []string{name, number(bytes), percent(bytes, footer)} }
	return [][]string{
		{"FOOTER", "BYTES", "SHARE"},
		share("schema", schema),
		share("chunk metadata", chunks-statistics),
		share("statistics", statistics),
		share("key-values", keyValues),
		share("other", footer-schema-chunks-keyValues),
		share("(total)", footer),
	}
}

// unmeasured keeps a report on a damaged or encrypted file from passing for a whole one.
func (p *textReport) unmeasured(s *layout.Survey) {
	for i := range s.Columns {
		c := &s.Columns[i]
		if groups := c.Groups(func(c *layout.Chunk) bool { return c.Err != nil }); groups != nil {
			p.paragraph("Incomplete for %d of the chunks of %s: %v",
				len(groups), c.Label(), describe.Error(c.Chunks[groups[0]].Err))
		}
	}
}
