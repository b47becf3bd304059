package record

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/text"
)

// Writer writes a file's rows in one style: text.CSV or text.JSON. It is safe for concurrent use.
type Writer struct {
	file   *file.File
	style  text.Style
	names  []string
	fields []*shape
	styles []text.Style // for each column
	flat   []bool       // for each column: it is a field by itself
	joiner joiner
	pieces buffer.Pool[piece]
}

// piece is the scratch memory for one call of Append.
type piece struct {
	assembler
	nested []text.Cells
	cells  []*text.Cells // for each field
	size   atomic.Int64
}

// NewWriter plans a file's rows.
func NewWriter(f *file.File, style text.Style) *Writer {
	columns := len(f.Schema.Columns)
	w := &Writer{file: f, style: style, names: fieldNames(f.Schema.Root), flat: make([]bool, columns)}
	p := planner{styles: make([]text.Style, columns)}
	for _, n := range f.Schema.Root.Children {
		field := p.field(n)
		if w.fields = append(w.fields, field); field.kind == leaf {
			p.styles[field.first], w.flat[field.first] = style, true
		}
	}
	w.styles, w.joiner = p.styles, newJoiner(w.names, style)
	return w
}

// Header is what precedes the rows.
func (w *Writer) Header() (header []byte) {
	if w.style == text.JSON {
		return nil
	}
	for i, name := range w.names {
		if i > 0 {
			header = append(header, ',')
		}
		header = text.AppendCSV(header, []byte(name))
	}
	return append(header, '\n')
}

// RowSize estimates the text of one of a row group's rows.
func (w *Writer) RowSize(group int) int64 {
	stored := max(w.file.RowGroups[group].TotalByteSize, 0) / max(w.file.RowsIn(group), 1)
	return min(stored, 1<<30) + int64(6*len(w.styles)+w.joiner.fixed) + 1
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

// mostPieceBytes bounds the values of one call of Append, unless it is for a single row.
const mostPieceBytes = 32 << 20

var (
	errLargePiece = errors.New("too many rows at once")
	errLongRow    = fault.Limit.New("a row's text is past the limit of 2 GiB")
)

// Append writes the first of the selected rows, at least one, and returns how many.
func (w *Writer) Append(ctx context.Context, dst []byte, group int, rows column.Rows, hold *column.Hold, pace Pace) ([]byte, int, error) {
	p := w.pieces.Get()
	defer w.pieces.Put(p)
	if p.columns == nil {
		p.columns, p.nested, p.cells = make([]cursor, len(w.styles)), make([]text.Cells, len(w.fields)), make([]*text.Cells, len(w.fields))
	}
	err := w.gatherAll(ctx, p, group, rows, hold, pace)
	for errors.Is(err, errLargePiece) {
		rows, _ = rows.Split(max(rows.Len()/8, 1))
		err = w.gatherAll(ctx, p, group, rows, hold, pace)
	}
	for i := 0; i < len(w.fields) && err == nil; i++ {
		if field := w.fields[i]; field.kind == leaf {
			p.cells[i] = &p.columns[field.first].Cells
		} else {
			p.cells[i], err = &p.nested[i], w.assemble(p, i, group, rows)
		}
	}
	if err != nil {
		return nil, 0, err
	}
	if w.style == text.CSV && len(p.cells) == 1 {
		return append(dst, p.cells[0].Data...), rows.Len(), nil
	}
	return w.joiner.join(dst, p.cells, rows.Len()), rows.Len(), nil
}

func (w *Writer) gatherAll(ctx context.Context, p *piece, group int, rows column.Rows, hold *column.Hold, pace Pace) error {
	p.size.Store(0)
	workers, count := 1, len(p.columns)
	if pace == Parallel || w.file.Source.Remote() {
		workers = w.file.Workers()
	}
	return parallel.Each(count, workers, func(i int) error {
		if pace == Backward {
			i = count - 1 - i
		}
		return w.gather(ctx, p, i, group, rows, hold)
	})
}

// gather fills a column's cursor with the selected rows' entries.
func (w *Writer) gather(ctx context.Context, p *piece, index, group int, rows column.Rows, hold *column.Hold) error {
	c := &p.columns[index]
	c.Reset(c.Data[:0])
	c.repetition, c.definition, c.at = c.repetition[:0], c.definition[:0], 0
	var size int64
	return column.ScanColumn(ctx, w.file, group, index, rows, hold, func(b *column.Batch) error {
		added := int64(b.MostSize() + b.Len)
		if size += added; p.size.Add(added) > mostPieceBytes && rows.Len() > 1 {
			return errLargePiece
		} else if size > math.MaxInt32 {
			return w.file.Wrap(group, index, errLongRow)
		}
		if !w.flat[index] {
			c.repetition = appendLevels(c.repetition, b.Repetition, b.Len, 0)
			c.definition = appendLevels(c.definition, b.Definition, b.Len, b.Column.MaxDefinition)
		}
		if err := b.AddCells(&c.Cells, w.styles[index]); err != nil {
			return w.file.Wrap(group, index, err)
		} else if len(c.Data) > math.MaxInt32 {
			return w.file.Wrap(group, index, errLongRow)
		}
		return nil
	})
}

func appendLevels(dst, levels []uint8, count int, usual uint8) []uint8 {
	if levels != nil {
		return append(dst, levels...)
	}
	dst = slices.Grow(dst, count)
	added := dst[len(dst) : len(dst)+count]
	for i := range added {
		added[i] = usual
	}
	return dst[:len(dst)+count]
}

// assemble makes a cell for each row of a nested field.
func (w *Writer) assemble(p *piece, index, group int, rows column.Rows) error {
	field, cells, a := w.fields[index], &p.nested[index], &p.assembler
	size := 0
	for i := field.first; i < field.end; i++ {
		size += len(a.columns[i].Data)
	}
	cells.Reset(slices.Grow(cells.Data[:0], size+size/64)) // growing by steps would copy a huge value again
	scratch := a.out
	if w.style == text.CSV {
		a.out = slices.Grow(a.out[:0], size+size/64)
	}
	a.err = nil
	n := 0
	for ; n < rows.Len() && a.err == nil; n++ {
		switch {
		case w.style == text.JSON:
			a.out = cells.Data
			a.write(field, 0)
			cells.Data, a.out = a.out, scratch
		case field.kind == nullable && !a.reaches(field, field.definition):
			a.skip(field, 0)
		default:
			a.out = a.out[:0]
			a.write(field, 0)
			cells.Data = text.AppendCSV(cells.Data, a.out)
		}
		if cells.End(); len(cells.Data) > math.MaxInt32 {
			a.fail(errLongRow)
		}
	}
	for i := field.first; i < field.end; i++ {
		if a.columns[i].at != a.columns[i].Len() {
			a.fail(errLevels)
		}
	}
	if a.err != nil {
		return fmt.Errorf("row group %d, field %q, row %d: %w", group, w.names[index], w.file.FirstRow(group)+rows.At(n-1), a.err)
	}
	return nil
}
