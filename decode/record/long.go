package record

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/text"
)

// A row may be too long to hold: one value of a gigabyte, or a list of millions. It is then written a
// field at a time by the same assembler, whose cursors hold one batch each, and whose text is passed
// on in pieces.

// longRowPiece is about how much of a long row's text is held.
const longRowPiece = 128 << 10

// longCell is a value that is too long to be spelt in one go.
type longCell struct {
	raw    []byte
	format text.Format
	style  text.Style
}

func (a *assembler) flush() {
	if a.err == nil {
		_, err := a.sink.Write(a.out)
		a.fail(err)
	}
	a.out = a.out[:0]
}

func (a *assembler) writeLong(cell longCell) {
	a.flush()
	if a.err == nil {
		a.fail(cell.format.Write(a.sink, cell.raw, cell.style))
	}
}

// WriteLong writes one row, for which Append has returned ErrLongRow.
func (w *Writer) WriteLong(ctx context.Context, out io.Writer, group int, row int64, hold *cache.Hold) error {
	l := w.newLongRow(out, group, row, hold)
	if w.style == text.JSON {
		l.out = append(l.out, '{')
	}
	for index := range w.fields {
		if w.style == text.JSON {
			l.out = append(l.out, w.joiner.prefixes[index]...)
		} else if index > 0 {
			l.out = append(l.out, ',')
		}
		l.flush()
		if err := l.field(ctx, index); err != nil {
			return err
		}
	}
	if w.style == text.JSON {
		l.out = append(l.out, '}')
	}
	l.out = append(l.out, '\n')
	l.flush()
	return l.err
}

// longRow is the writing of one row.
type longRow struct {
	*Writer
	assembler
	group int
	row   int64
	hold  *cache.Hold
	clip  *clip // the sink, if only a preview is wanted

	readErr error // it names its own place, and explains what the assembler finds missing
}

func (w *Writer) newLongRow(sink io.Writer, group int, row int64, hold *cache.Hold) *longRow {
	return &longRow{
		Writer:    w,
		assembler: assembler{columns: make([]cursor, len(w.stored)), sink: sink},
		group:     group,
		row:       row,
		hold:      hold,
	}
}

// field writes a top-level field. Only its own columns' pages are in use meanwhile.
func (l *longRow) field(ctx context.Context, index int) error {
	field := l.fields[index]
	var stops []func()
	defer func() {
		for _, stop := range stops {
			stop()
		}
	}()
	for i := field.first; i < field.end; i++ {
		next, stop := iter.Pull(l.batches(ctx, i))
		stops = append(stops, stop)
		l.columns[i].refill = func() bool { return l.load(i, next) }
	}
	if l.style == text.CSV && field.kind != leaf && field.kind != given {
		l.writeCSVField(field)
	} else {
		l.write(field, 0)
	}
	for i := field.first; i < field.end; i++ {
		if l.columns[i].hasEntry() {
			l.fail(errLevels)
		}
		l.columns[i] = cursor{}
	}
	if l.readErr != nil || l.err == nil {
		return l.readErr
	}
	return l.wrap(l.group, index, l.row, l.err)
}

var errStopped = errors.New("no more batches are wanted")

func (l *longRow) batches(ctx context.Context, index int) iter.Seq[*column.Batch] {
	return func(yield func(*column.Batch) bool) {
		rows := column.Rows{From: l.row, To: l.row + 1}
		visit := func(b *column.Batch) error {
			if b.Len == 0 || yield(b) {
				return nil
			}
			return errStopped
		}
		err := column.ScanColumn(ctx, l.file, l.group, l.stored[index].Index, rows, l.hold, visit)
		if !errors.Is(err, errStopped) {
			l.readErr = cmp.Or(l.readErr, err)
		}
	}
}

// load puts a column's next batch in its cursor.
func (l *longRow) load(index int, next func() (*column.Batch, bool)) bool {
	if l.clip != nil && len(l.clip.text)+len(l.out) > previewBytes { // read no more of a wide struct's columns
		l.clip.add(l.out)
		l.fail(errClipped)
		return false
	}
	b, more := next()
	if !more {
		return false
	}
	c := &l.columns[index]
	c.clear()
	c.addLevels(b)
	if raw := b.Long(); raw != nil {
		c.long = &longCell{raw: raw, format: text.For(b.Column.Type), style: l.styles[index]}
		return true
	}
	if err := b.AddCells(&c.Cells, l.styles[index]); err != nil {
		l.readErr = cmp.Or(l.readErr, l.file.Wrap(l.group, b.Column.Index, err))
		c.clear()
		return false
	}
	return true
}

// writeCSVField writes a nested field's JSON as a CSV field. Text that is long enough to be passed on in
// pieces has a comma or a quote, and so is in quotes.
func (l *longRow) writeCSVField(field *shape) {
	if field.kind == nullable && !l.reaches(field, field.definition) {
		l.skip(field, 0)
		return
	}
	quoted := &quoter{out: l.sink}
	l.sink = quoted
	l.write(field, 0)
	l.sink = quoted.out
	if quoted.started {
		l.out = append(text.AppendDoubled(nil, l.out), '"')
	} else {
		l.out = text.AppendCSV(nil, l.out)
	}
}

// quoter writes the start of a CSV field in quotes.
type quoter struct {
	out     io.Writer
	started bool
	scratch []byte
}

func (q *quoter) Write(piece []byte) (int, error) {
	q.scratch = q.scratch[:0]
	if !q.started {
		q.scratch = append(q.scratch, '"')
		q.started = true
	}
	q.scratch = text.AppendDoubled(q.scratch, piece)
	_, err := q.out.Write(q.scratch)
	return len(piece), err
}
