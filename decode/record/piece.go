package record

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/column"
	"pqfs/decode/text"
)

// mostPieceBytes bounds the text of one piece.
const mostPieceBytes = 24 << 20

var errLargePiece = errors.New("too many rows at once")

// piece is the scratch memory in which some rows become cells. It is reused from piece to piece.
type piece struct {
	*Writer
	assembler
	group int
	hold  *cache.Hold

	nested []text.Cells  // for each field that is no leaf, or each band
	cells  []*text.Cells // for each field, or each band
	lines  text.Cells

	size    atomic.Int64 // of the text so far
	mu      sync.Mutex
	charges []cache.Charge
}

var pieces buffer.Pool[piece]

// newPiece returns scratch memory for some rows of a row group. The caller closes it.
func (w *Writer) newPiece(group int, hold *cache.Hold) *piece {
	p := pieces.Get()
	p.Writer = w
	p.group = group
	p.hold = hold
	p.assembler = assembler{columns: resized(p.columns, len(w.styles)), out: p.out}
	p.nested = resized(p.nested, len(w.fields))
	p.cells = resized(p.cells, len(w.fields))
	return p
}

// resized keeps the elements that a slice has had, for the sake of their buffers.
func resized[T any](s []T, length int) []T {
	s = s[:cap(s)]
	return slices.Grow(s, max(length-len(s), 0))[:length]
}

func (p *piece) close() {
	p.releaseMemory()
	p.Writer = nil
	p.hold = nil
	pieces.Put(p)
}

// grow counts more text. The caller has allowed for a usual piece; a larger one is charged in steps.
func (p *piece) grow(ctx context.Context, bytes int64) error {
	const step = 2 << 20
	const copies = 3 // the columns' cells, the fields' cells, and the lines
	size := p.size.Add(bytes)
	if size > mostPieceBytes {
		return errLargePiece
	}
	steps := size/step - (size-bytes)/step
	if steps <= 0 {
		return nil
	}
	charge, err := p.file.Space.Admit(ctx, copies*steps*step)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.charges = append(p.charges, charge)
	return err
}

func (p *piece) releaseMemory() {
	for i := range p.charges {
		p.charges[i].Release()
	}
	p.charges = p.charges[:0]
	p.size.Store(0)
}

// fill calls build with as many of the first rows as fit in a piece, and returns those.
func (p *piece) fill(rows column.Rows, build func(column.Rows) error) (column.Rows, error) {
	for {
		p.releaseMemory()
		err := build(rows)
		if !errors.Is(err, errLargePiece) {
			return rows, err
		}
		if rows.Len() == 1 {
			return rows, ErrLongRow
		}
		const shrink = 8 // each failed try costs a whole piece's work, so halving would be too slow
		rows, _ = rows.Split(max(rows.Len()/shrink, 1))
	}
}

// each runs jobs at a pace.
func (p *piece) each(count int, pace Pace, job func(i int) error) error {
	workers := 1
	if pace == Parallel || p.file.Source.Remote() {
		workers = p.file.Workers()
	}
	return parallel.Each(count, workers, func(i int) error {
		if pace == Backward {
			i = count - 1 - i
		}
		return job(i)
	})
}

// allFields makes every field's cells: it spells all the columns, and then assembles the nested fields.
func (p *piece) allFields(ctx context.Context, rows column.Rows, pace Pace) error {
	err := p.each(len(p.columns), pace, func(i int) error { return p.gather(ctx, i, rows) })
	if err != nil {
		return err
	}
	for i, field := range p.fields {
		p.cells[i] = &p.nested[i]
		switch field.kind {
		case leaf:
			p.cells[i] = &p.columns[field.first].Cells
		case given:
			p.cells[i].Repeat(field.text, rows.Len())
		default:
			if err := p.assemble(i, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// gather fills a column's cursor with the selected rows' entries.
func (p *piece) gather(ctx context.Context, index int, rows column.Rows) error {
	c := &p.columns[index]
	c.clear()
	stored := p.stored[index].Index
	return column.ScanColumn(ctx, p.file, p.group, stored, rows, p.hold, func(b *column.Batch) error {
		if b.Long() != nil {
			return errLargePiece
		}
		if !p.flat[index] {
			c.addLevels(b)
		}
		before := len(c.Data)
		if err := b.AddCells(&c.Cells, p.styles[index]); err != nil {
			return p.file.Wrap(p.group, stored, err)
		}
		const boundSize = 4 // of a cell's entry in Bounds
		return p.grow(ctx, int64(len(c.Data)-before)+int64(b.Len)*(boundSize+p.entryCost[index]))
	})
}

// assemble makes a cell for each row of a nested field.
func (p *piece) assemble(index int, rows column.Rows) error {
	field := p.fields[index]
	cells := &p.nested[index]
	cells.Reset(cells.Data[:0])
	p.err = nil
	done := 0
	for done < rows.Len() && p.err == nil {
		p.addCell(cells, field)
		done++
	}
	for i := field.first; i < field.end; i++ {
		if p.columns[i].hasEntry() {
			p.fail(errLevels)
		}
	}
	if p.err != nil {
		return p.wrap(p.group, index, rows.At(done-1), p.err)
	}
	return nil
}

// addCell assembles one row of a nested field.
func (p *piece) addCell(cells *text.Cells, field *shape) {
	switch {
	case p.style == text.JSON:
		// JSON needs no further quoting, so the assembler writes straight into the cells.
		scratch := p.out
		p.out = cells.Data
		p.write(field, 0)
		cells.Data = p.out
		p.out = scratch
	case field.kind == nullable && !p.reaches(field, field.definition):
		p.skip(field, 0)
	default:
		p.out = p.out[:0]
		p.write(field, 0)
		cells.Data = text.AppendCSV(cells.Data, p.out)
	}
	cells.End()
	if len(cells.Data) > 2*mostPieceBytes { // a variant's text can be far more than its bytes
		p.fail(errLargePiece)
	}
}
