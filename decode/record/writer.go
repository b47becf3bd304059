package record

import (
	"context"
	"errors"
	"fmt"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/text"
)

// Writer writes a file's rows in one style: text.CSV or text.JSON. It is safe for concurrent use.
type Writer struct {
	file       *file.File
	style      text.Style
	fieldNames []string
	fields     []*shape
	styles     []text.Style // for each column
	flat       []bool       // for each column: it is a field by itself
	entryCost  []int64      // for each column: the text round an entry, at most
	joiner     joiner
	pieces     buffer.Pool[piece]
}

// NewWriter plans a file's rows.
func NewWriter(f *file.File, style text.Style) *Writer {
	columns := len(f.Schema.Columns)
	w := &Writer{file: f, style: style, fieldNames: fieldNames(f.Schema.Root), flat: make([]bool, columns)}
	p := planner{styles: make([]text.Style, columns)}
	for _, n := range f.Schema.Root.Children {
		field := p.field(n)
		w.fields = append(w.fields, field)
		if field.kind == leaf {
			p.styles[field.first] = style
			w.flat[field.first] = true
		}
	}
	w.styles = p.styles
	w.joiner = newJoiner(w.fieldNames, style)
	w.entryCost = make([]int64, columns)
	for i, c := range f.Schema.Columns {
		for n := c.Node; n.Parent != nil && (style == text.JSON || !w.flat[i]); n = n.Parent {
			w.entryCost[i] += int64(len(n.Name) + len(`"":,`))
		}
	}
	return w
}

// Header is what precedes the rows.
func (w *Writer) Header() (header []byte) {
	if w.style == text.JSON {
		return nil
	}
	for i, name := range w.fieldNames {
		if i > 0 {
			header = append(header, ',')
		}
		header = text.AppendCSV(header, []byte(name))
	}
	return append(header, '\n')
}

// RowSize estimates the text of one of a row group's rows.
func (w *Writer) RowSize(group int) int64 {
	const (
		mostStored = 1 << 30 // keeps sums of false sizes from overflowing
		perColumn  = 6       // a guess at what spelling adds to a value's stored bytes
	)
	stored := max(w.file.RowGroups[group].TotalByteSize, 0) / max(w.file.RowsIn(group), 1)
	return min(stored, mostStored) + int64(perColumn*len(w.styles)+w.joiner.fixed) + 1
}

// Pace says how Append goes through the columns.
type Pace uint8

// The paces. Neighbouring pieces that are made side by side go in opposite directions, so that
// neither waits for the pages that both need.
const (
	Forward Pace = iota
	Backward
	Parallel
)

// ErrLongRow means that the first of the selected rows is for WriteLong.
var ErrLongRow = errors.New("a row is too long to hold")

// Append writes the first of the selected rows, at least one, and returns how many.
func (w *Writer) Append(
	ctx context.Context,
	dst []byte,
	group int,
	rows column.Rows,
	hold *cache.Hold,
	pace Pace,
) ([]byte, int, error) {
	p := w.pieces.Get()
	defer w.pieces.Put(p)
	defer p.releaseMemory()
	p.prepare(w, group, hold)
	rows, err := p.fill(rows, func(rows column.Rows) error { return p.allFields(ctx, rows, pace) })
	if err != nil {
		return dst, 0, err
	}
	if w.style == text.CSV && len(p.cells) == 1 {
		return append(dst, p.cells[0].Data...), rows.Len(), nil
	}
	return w.joiner.join(dst, p.cells, rows.Len()), rows.Len(), nil
}

// wrap puts a field's place before an error.
func (w *Writer) wrap(group, field int, row int64, err error) error {
	return fmt.Errorf("row group %d, field %q, row %d: %w", group, w.fieldNames[field], w.file.FirstRow(group)+row, err)
}
