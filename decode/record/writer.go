package record

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Writer writes some fields of a file's rows in one style: text.CSV or text.JSON. It is safe for
// concurrent use.
//
// It numbers the columns that it reads from 0, in its fields' order. Shapes and cursors go by those
// numbers, so that three columns of a wide file cost no more than a file of three.
type Writer struct {
	file       *file.File
	style      text.Style
	fieldNames []string
	fields     []*shape
	stored     []*schema.Column // for each column: which of the file's it is
	styles     []text.Style     // for each column
	flat       []bool           // for each column: it is a field by itself
	entryCost  []int64          // for each column: the text round an entry, at most
	givenSize  int64            // of a row's constants
	joiner     joiner
	bands      func() []band // called only if the table is wide
}

// NewWriter plans a file's rows, with all its top-level columns.
func NewWriter(f *file.File, style text.Style) *Writer {
	return NewFieldWriter(f, style, Fields(f.Schema))
}

// NewFieldWriter plans rows that have these fields, in this order. It reads no other columns.
func NewFieldWriter(f *file.File, style text.Style, fields []Field) *Writer {
	w := &Writer{file: f, style: style, stored: Columns(fields)}
	w.flat = make([]bool, len(w.stored))
	p := planner{styles: make([]text.Style, len(w.stored))}
	for _, field := range fields {
		var planned *shape
		if field.Node == nil {
			planned = &shape{kind: given, text: field.Constant.spell(style)}
			w.givenSize += int64(len(planned.text) + 1)
		} else {
			planned = p.field(field.Node)
		}
		w.fields = append(w.fields, planned)
		w.fieldNames = append(w.fieldNames, field.Name)
		if planned.kind == leaf {
			p.styles[planned.first] = style
			w.flat[planned.first] = true
		}
	}
	w.styles = p.styles
	w.joiner = newJoiner(w.fieldNames, style)
	w.bands = sync.OnceValue(func() []band { return w.newBands(fields) })
	w.entryCost = make([]int64, len(w.stored))
	for i, c := range w.stored {
		if style == text.JSON || !w.flat[i] {
			w.entryCost[i] = keysSize(c)
		}
	}
	return w
}

// keysSize is the size of the JSON keys that lead to a column's value.
func keysSize(c *schema.Column) (size int64) {
	for n := c.Node; n.Parent != nil; n = n.Parent {
		size += int64(len(n.Name) + len(`"":,`))
	}
	return size
}

// Columns are those that it reads.
func (w *Writer) Columns() []*schema.Column { return w.stored }

// NumColumns is how many columns it reads.
func (w *Writer) NumColumns() int { return len(w.stored) }

// StoredSize is what the footer gives as the uncompressed size of the columns that it reads, in a row group.
func (w *Writer) StoredSize(group int) (size int64) {
	if len(w.stored) == len(w.file.Schema.Columns) {
		return max(w.file.RowGroups[group].TotalByteSize, 0)
	}
	const largestChunk = 1 << 40 // keeps sums of false sizes from overflowing
	for _, c := range w.stored {
		size += min(max(w.file.NewChunk(group, c.Index).UncompressedSize, 0), largestChunk)
	}
	return size
}

// PagesFit reports whether a page of each column that it reads can be held. If not, some are decoded
// again for each piece.
func (w *Writer) PagesFit(group int) bool {
	const usualColumn = 2 << 20 // about one column's page and dictionary, by writers' defaults
	inUse := min(w.StoredSize(group), int64(w.NumColumns())*usualColumn)
	return inUse <= w.file.Space.Budget()+cache.WorkRoom
}

// Header is what precedes the rows.
func (w *Writer) Header() []byte { return Header(w.fieldNames, w.style) }

// Header is what precedes rows with fields of these names.
func Header(names []string, style text.Style) (header []byte) {
	if style == text.JSON {
		return nil
	}
	for i, name := range names {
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
	stored := w.StoredSize(group) / max(w.file.RowsIn(group), 1)
	return min(stored, mostStored) + int64(perColumn*len(w.styles)+w.joiner.fixed) + w.givenSize + 1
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
	p := w.newPiece(group, hold)
	defer p.close()
	build := p.allFields
	joiner := w.joiner
	if w.IsWide() {
		build = p.allBands
		joiner = joiner.ofBands()
	}
	rows, err := p.fill(rows, func(rows column.Rows) error { return build(ctx, rows, pace) })
	if err != nil {
		return dst, 0, err
	}
	if w.style == text.CSV && len(p.cells) == 1 { // its cells are the lines already
		return append(dst, p.cells[0].Data...), rows.Len(), nil
	}
	p.lines.Reset(buffer.Grow(dst, joiner.size(p.cells, rows.Len())))
	joiner.join(&p.lines, p.cells, rows.Len())
	dst = p.lines.Data
	p.lines.Data = nil
	return dst, rows.Len(), nil
}

// wrap puts a field's place before an error.
func (w *Writer) wrap(group, field int, row int64, err error) error {
	return fmt.Errorf("row group %d, field %q, row %d: %w", group, w.fieldNames[field], w.file.FirstRow(group)+row, err)
}
