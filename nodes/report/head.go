package report

import (
	"context"
	"slices"
	"strings"

	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
)

// Widths, in a terminal's cells.
const (
	// HeadWidth is that of a table of a whole file's first rows.
	HeadWidth = 120

	widestCell = 36 // a UUID, and so also any timestamp
	columnGap  = 2
)

// headColumn is a field's name and its first values, safe for a terminal and cut.
type headColumn struct {
	cells    []string
	width    int
	isNumber bool
	err      error
}

// Head is head.txt: a file's first rows, with as many of the fields as fit in a width. The overview in cmd/pqfs
// looks for "more column" in its last paragraph.
func Head(ctx context.Context, f *file.File, fields []record.Field, rows int64, widest int) ([]byte, error) {
	rows = min(rows, f.Rows())
	columns, err := headColumns(ctx, f, fields, rows, widest)
	if err != nil {
		return nil, err
	}
	var out textReport
	for line := 0; line <= int(rows) && len(columns) > 0; line++ {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = c.padded(line)
		}
		out.line("%s", strings.TrimRight(strings.Join(cells, strings.Repeat(" ", columnGap)), " "))
	}
	out.paragraph("%s of %s", number(rows), counted(f.Rows(), "row"))
	if rest := fields[len(columns):]; len(rest) > 0 {
		out.line("%s", fitted(counted(len(rest), "more column")+": "+firstNames(rest), widest, false))
		out.line("select/A,B/rows/head.txt shows the columns A and B")
	}
	return out.out, nil
}

// headColumns reads fields until one does not fit. From a remote source it reads a few at a time.
func headColumns(
	ctx context.Context, f *file.File, fields []record.Field, rows int64, widest int,
) (columns []headColumn, err error) {
	step := 1
	if f.Source.Remote() {
		step = 8 // about as many as fit
	}
	used := -columnGap
	for some := range slices.Chunk(fields, step) {
		read := make([]headColumn, len(some))
		err := parallel.Each(len(some), len(some), func(i int) error {
			read[i] = newHeadColumn(ctx, f, some[i], rows)
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, c := range read {
			used += columnGap + c.width
			if c.err != nil || used > widest {
				return columns, c.err
			}
			columns = append(columns, c)
		}
	}
	return columns, nil
}

func newHeadColumn(ctx context.Context, f *file.File, field record.Field, rows int64) headColumn {
	const numbers = schema.Integers | schema.Floats | schema.Halves | schema.Decimals
	previews, err := record.Previews(ctx, f, field, rows)
	c := headColumn{cells: []string{fitted(field.Name, widestCell, false)}, err: err}
	if stored := field.Node.Column; stored != nil {
		c.isNumber = stored.IsTopLevel() && numbers.Has(stored.Type)
	}
	widest := widestCell
	if c.isNumber {
		widest = len("-0.") + 38 // a number with its end cut off would mislead, and this holds any usual decimal
	}
	for _, preview := range previews {
		if preview.Null {
			c.cells = append(c.cells, "NULL")
		} else {
			c.cells = append(c.cells, fitted(preview.Text, widest, preview.Cut))
		}
	}
	for _, cell := range c.cells {
		c.width = max(c.width, displayWidth(cell))
	}
	return c
}

func (c headColumn) padded(line int) string {
	pad := strings.Repeat(" ", c.width-displayWidth(c.cells[line]))
	if c.isNumber {
		return pad + c.cells[line]
	}
	return c.cells[line] + pad
}

// firstNames lists more of the fields' names than a line can hold.
func firstNames(fields []record.Field) string {
	var names []string
	for _, field := range fields[:min(len(fields), HeadWidth)] {
		names = append(names, fitted(field.Name, widestCell, false))
	}
	return strings.Join(names, ", ")
}
