package search

import (
	"bytes"
	"slices"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// sieve finds the values that have a selected line. It is scratch memory for one goroutine.
type sieve struct {
	*Query
	format text.Format

	cells         text.Cells
	spelt, folded []byte
}

// A block's text stays in the processor's cache.
const blockValues, blockBytes = 4096, 256 << 10

// sift fills selected, which has an element for each value, and reports whether any is set. It also sets
// those that cannot be spelt, so that the error is met if they are used.
func (s *sieve) sift(selected []bool, v *encoding.Values) bool {
	clear(selected)
	for from := 0; from < v.Len; {
		block := v.Slice(from, min(from+blockValues, v.Len))
		for block.Len > 1 && block.Size() > blockBytes {
			block = v.Slice(from, from+block.Len/2)
		}
		s.siftBlock(selected[from:from+block.Len], &block)
		from += block.Len
	}
	return slices.Contains(selected, true)
}

func (s *sieve) siftBlock(selected []bool, v *encoding.Values) {
	if s.format.IsBytes() && s.Pattern.inBytes.texts != nil && !s.Invert {
		s.markStored(selected, v)
		for i := range selected {
			if selected[i] {
				spelt, err := s.spell(v.At(i))
				selected[i] = err != nil || s.selectsALine(spelt)
			}
		}
		return
	}
	s.cells.Reset(s.cells.Data[:0])
	failed := s.format.AddCells(&s.cells, v, text.Line) != nil
	isNarrowed := s.Pattern.inText.texts != nil && !s.Invert && !failed
	if isNarrowed {
		s.Pattern.inText.mark(selected, s.cells.Data, func(i int) int { return int(s.cells.Bounds[i+1]) }, &s.folded)
	}
	for i := range selected {
		if selected[i] || !isNarrowed {
			selected[i] = failed || s.selectsALine(s.cells.At(i))
		}
	}
}

// markStored marks the strings whose stored bytes have a literal.
func (s *sieve) markStored(found []bool, v *encoding.Values) {
	data := v.Data[:v.Len*max(v.Width, 0)]
	end := func(i int) int { return (i + 1) * v.Width }
	if v.Width == schema.Variable {
		data = v.Data[v.Bounds[0]:v.Bounds[v.Len]]
		end = func(i int) int { return int(v.Bounds[i+1] - v.Bounds[0]) }
	}
	s.Pattern.inBytes.mark(found, data, end, &s.folded)
}

// spell returns a value's text, which is valid until the next call.
func (s *sieve) spell(raw []byte) (_ []byte, err error) {
	s.spelt, err = s.format.Append(s.spelt[:0], raw, text.Line)
	return s.spelt, err
}

func (s *sieve) selectsALine(spelt []byte) bool {
	for line := range bytes.SplitSeq(spelt, []byte{'\n'}) {
		if s.selects(line) {
			return true
		}
	}
	return false
}
