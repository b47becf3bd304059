// Package report writes what the packages of decode have found as text, CSV, JSON and HTML.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"

	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// JSON is a value with a two-space indent.
func JSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// page is a text report being written. Whatever goes through it is made safe for a terminal.
type page struct{ out []byte }

func (p *page) line(format string, args ...any) {
	p.out = append(append(p.out, text.Printable(fmt.Sprintf(format, args...))...), '\n')
}

// table writes rows in aligned columns. Align has an l or an r for each.
func (p *page) table(align string, rows [][]string) {
	const widest = 60 // one long name must not push every other line's numbers off the screen
	widths := make([]int, len(align))
	for _, row := range rows {
		for i := range row {
			row[i] = text.Printable(row[i])
			widths[i] = max(widths[i], min(displayWidth(row[i]), widest))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			pad := strings.Repeat(" ", max(widths[i]-displayWidth(cell), 0))
			if align[i] == 'r' {
				cell, pad = pad, cell
			}
			p.out = append(append(append(p.out, cell...), pad...), "  "...)
		}
		p.out = append(bytes.TrimRight(p.out, " "), '\n')
	}
}

func displayWidth(s string) (cells int) {
	for _, r := range s {
		cells++
		if r >= 0x1100 {
			if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
				cells++
			}
		}
	}
	return cells
}

func number[T int | int64](n T) string { return humanize.Comma(int64(n)) }

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func percent[T int | int64](part, whole T) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func joined[T fmt.Stringer](items []T, separator string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return strings.Join(names, separator)
}

// ranges writes ascending numbers briefly: 0-3, 7.
func ranges(numbers []int) string {
	const most = 8
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		switch {
		case len(parts) == most:
			return strings.Join(parts, ", ") + ", ..."
		case numbers[i] == first:
			parts = append(parts, fmt.Sprint(first))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", first, numbers[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// row builds a line of a report that may have millions, without fmt.
type row []byte

func (r row) text(s string) row { return append(r, s...) }
func (r row) int(n int64) row   { return text.AppendInt(r, n) }

// cell and its kin add a CSV field and a comma. Words must need no quotes.
func (r row) cell(n int64) row  { return append(r.int(n), ',') }
func (r row) word(s string) row { return append(r.text(s), ',') }
func (r row) name(s string) row { return append(text.AppendSheetCell(r, s), ',') }

func (r row) count(n meta.Count) row {
	if n.Set {
		return r.cell(n.Value)
	}
	return r.word("")
}

// known adds a number, or nothing for a negative one.
func (r row) known(n int64) row { return r.count(meta.Count{Value: n, Set: n >= 0}) }

// end closes a CSV line with its error field. That never needs quotes, which a loader that has
// sampled only the first lines would not expect.
func (r row) end(err error) row {
	if err != nil {
		r = text.AppendSheetCell(r, strings.NewReplacer(",", ";", `"`, "'").Replace(describe.Error(err)))
	}
	return append(r, '\n')
}

// paragraph is a line after a blank one.
func (p *page) paragraph(format string, args ...any) {
	p.out = append(p.out, '\n')
	p.line(format, args...)
}

// section is a table after a blank line.
func (p *page) section(align string, rows [][]string) {
	p.line("")
	p.table(align, rows)
}
