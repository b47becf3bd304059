package column

import (
	"slices"

	"pqfs/decode/base/buffer"
	"pqfs/decode/text"
)

// speller is scratch memory for AddCells.
type speller struct {
	values    text.Cells
	positions []int32
	arena     buffer.Arena
}

var spellers buffer.Pool[speller]

// AddCells adds a cell for each entry.
func (b *Batch) AddCells(cells *text.Cells, style text.Style) error {
	s := spellers.Get()
	defer spellers.Put(s)
	if b.Dictionary != nil {
		if spelt := b.Dictionary.cells(b.Column.Type, style, len(b.Indices)); spelt != nil {
			cells.Gather(&spelt.Cells, s.withNulls(b, b.Indices, spelt.Len()-1), spelt.longest)
			return nil
		}
	}
	values := b.Values
	format := text.For(b.Column.Type)
	if b.Dictionary != nil {
		values = b.Resolved(&s.arena)
		defer s.arena.Recycle()
	}
	if values.Len == b.Len {
		return format.AddCells(cells, &values, style)
	}
	s.values.Reset(s.values.Data[:0])
	if err := format.AddCells(&s.values, &values, style); err != nil {
		return err
	}
	s.values.AddNull(style)
	s.values.Pad()
	cells.Gather(&s.values, s.withNulls(b, nil, values.Len), s.values.Longest())
	return nil
}

// withNulls returns a cell number for each entry: null, or else the value's index or position.
func (s *speller) withNulls(b *Batch, indices []int32, null int) []int32 {
	if b.Definition == nil {
		return indices
	}
	s.positions = slices.Grow(s.positions[:0], b.Len)[:b.Len]
	positions := s.positions
	present := b.Column.MaxDefinition
	next := 0
	for i, level := range b.Definition[:len(positions)] {
		// Nulls come at random, so this is written for conditional moves.
		position := int32(next)
		step := 0
		if next < len(indices) {
			position = indices[next]
		}
		if level == present {
			step = 1
		}
		positions[i] = int32(null) + (position-int32(null))*int32(step)
		next += step
	}
	return positions
}

// longValue is the size from which a value's text is written in pieces.
const longValue = 2 << 20

// Long returns the batch's value if that is all it has, and too long to be spelt in one go.
// A Block, and a batch of a Scan, has such a value only by itself.
func (b *Batch) Long() []byte {
	if b.Len == 1 && b.Present() == 1 && len(b.Value(0)) > longValue {
		return b.Value(0)
	}
	return nil
}
