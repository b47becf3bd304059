// Package report writes what the packages of decode have found as text, CSV, JSON and HTML.
//
// Names and values come from the file, and cannot be trusted. Text for people is written through a
// textReport, which makes it safe for a terminal. Reports with a line for each chunk or page are
// built with row, which is faster, and leaves that care to its caller.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"pqfs/decode/text"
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

// textReport is a text report being written. Whatever goes through its methods is made safe for a terminal.
type textReport struct{ out []byte }

func (p *textReport) line(format string, args ...any) {
	p.out = append(p.out, text.Printable(fmt.Sprintf(format, args...))...)
	p.out = append(p.out, '\n')
}

// paragraph is a line after a blank one.
func (p *textReport) paragraph(format string, args ...any) {
	p.line("")
	p.line(format, args...)
}

// wrapped writes pieces with a space between them, starting a new line where one would be too long.
// A piece is never broken, so code still works when it is pasted.
func (p *textReport) wrapped(indent, laterIndent string, pieces []string) {
	const widest = 100
	line := indent
	for i, piece := range pieces {
		if i > 0 && len(line)+1+len(piece) > widest {
			p.line("%s", line)
			line = laterIndent
		} else if i > 0 {
			line += " "
		}
		line += piece
	}
	p.line("%s", line)
}

// section is a table after a blank line.
func (p *textReport) section(align string, rows [][]string) {
	p.line("")
	p.table(align, rows)
}

// table writes rows in aligned columns. Align has an l or an r for each.
func (p *textReport) table(align string, rows [][]string) {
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
				p.out = append(p.out, pad+cell...)
			} else {
				p.out = append(p.out, cell+pad...)
			}
			p.out = append(p.out, "  "...)
		}
		p.out = append(bytes.TrimRight(p.out, " "), '\n')
	}
}

func number[T int | int64](n T) string { return humanize.Comma(int64(n)) }

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func percent[T int | int64](part, whole T) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func counted[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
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
