package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"pqfs/decode/analyze/compare"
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

// Columns is a file's columns.txt.
func Columns(_ context.Context, survey *layout.Survey) ([]byte, error) {
	var sizes layout.Sizes
	sizes.AddSurvey(survey)
	var p textReport
	p.line("%s", sizesHeading(&sizes))
	p.sizes(&sizes)
	p.unmeasured(survey)
	return p.out, nil
}

// DatasetColumns is a dataset's.
func DatasetColumns(s *layout.Sizes, coverage compare.Coverage) []byte {
	var p textReport
	p.line("%s, %s", counted(s.Files, "file"), sizesHeading(s))
	p.coverage(coverage)
	if s.Files > 0 {
		p.sizes(s)
	}
	for _, c := range s.Columns {
		if c.Undescribed > 0 {
			p.paragraph("Incomplete for %s of the chunks of %s, whose metadata is damaged or needs a key.",
				number(c.Undescribed), c.Name)
		}
	}
	return p.out
}

func sizesHeading(s *layout.Sizes) string {
	return fmt.Sprintf("%s bytes (%s): %s rows in %s row groups, %s columns",
		number(s.Total), size(s.Total), number(s.Rows), number(s.RowGroups), number(len(s.Columns)))
}

func (p *textReport) sizes(s *layout.Sizes) {
	columns := slices.Clone(s.Columns)
	slices.SortStableFunc(columns, func(a, b *layout.ColumnSize) int { return cmp.Compare(b.Total(), a.Total()) })
	p.section("lrrlrrll", sizeTable(s, columns))
	p.paragraph("RATIO is the size before compression over the size after. BYTES includes all of the split below.")
	split := splitTable(s, columns)
	if s.FromFooters {
		p.line("It is what the footers say, so a page's header counts with its page.")
		for i, cells := range split {
			split[i] = slices.Delete(cells, 1, 2)
		}
	}
	p.section("lrrrrrr", split)
	if s.Bytes[layout.Footer] > 0 { // salvage finds none
		p.section("lrr", footerTable(s))
	}
}

const restLabel = "(rest of footer, magic)"

// restBytes is how much of the footer, and of the frame around the file, belongs to no column.
func restBytes(s *layout.Sizes) int64 {
	rest := s.Bytes[layout.Footer] + s.Bytes[layout.Magic] + s.Bytes[layout.FooterLength]
	for i := range s.Columns {
		rest -= s.Columns[i].Bytes[layout.Footer]
	}
	return rest
}

func sizeTable(s *layout.Sizes, columns []*layout.ColumnSize) [][]string {
	const barWidth = 20
	total := s.Total
	share := func(name string, bytes int64) []string {
		bar := strings.Repeat("#", int(math.Round(barWidth*float64(bytes)/float64(total))))
		return []string{name, number(bytes), percent(bytes, total), bar}
	}
	rows := [][]string{{"COLUMN", "BYTES", "SHARE", "", "RATIO", "BYTES/VALUE", "CODEC", "ENCODINGS"}}
	for _, c := range columns {
		cells := share(c.Name, c.Total())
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

func splitTable(s *layout.Sizes, columns []*layout.ColumnSize) [][]string {
	rows := [][]string{{"COLUMN", "PAGE HEADERS", "DICTIONARY", "DATA", "INDEXES", "BLOOM FILTER", "FOOTER"}}
	for _, c := range columns {
		rows = append(rows, splitRow(c.Name, &c.Bytes))
	}
	rest := [layout.NumKinds]int64{layout.Footer: restBytes(s)}
	claimed := s.Bytes
	claimed[layout.Unclaimed] = 0
	return append(rows, splitRow(restLabel, &rest), splitRow("(total)", &claimed))
}

func footerTable(s *layout.Sizes) [][]string {
	footer := s.Bytes[layout.Footer]
	schema := s.SchemaBytes
	keyValues := s.KeyValueBytes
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
