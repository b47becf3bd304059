package record

import (
	"pqfs/decode/base/fault"
	"pqfs/decode/text"
)

// cursor stands on one entry of a column.
type cursor struct {
	text.Cells
	repetition, definition []uint8
	at                     int
}

// assembler writes nested values as JSON. Its first error sticks.
type assembler struct {
	columns []cursor
	out     []byte
	err     error
	names   variantNames
	formats [len(primitives)]*text.Format // of variants' primitives, as they are met

	// strict also fails on variants that can be shown, and has unsorted tell of the first keys out of order.
	strict   bool
	unsorted string
}

var errLevels = fault.Corrupt.New("the levels of its columns do not fit together")

func (a *assembler) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// reaches reports whether the next entry below s has at least this definition level.
func (a *assembler) reaches(s *shape, definition uint8) bool {
	c := &a.columns[s.first]
	return c.at < len(c.definition) && c.definition[c.at] >= definition
}

// repeats reports whether the list s has another element.
func (a *assembler) repeats(s *shape) bool {
	c := &a.columns[s.first]
	return c.at < len(c.repetition) && c.repetition[c.at] == s.repetition && a.err == nil
}

// next consumes a column's entry, which must have the repetition level that the others imply.
func (a *assembler) next(column int, repetition uint8) []byte {
	c := &a.columns[column]
	if c.at >= len(c.repetition) || c.repetition[c.at] != repetition {
		a.fail(errLevels)
		return nil
	}
	c.at++
	return c.At(c.at - 1)
}

// skip consumes the one entry that each column has for a null or an empty list.
func (a *assembler) skip(s *shape, repetition uint8) {
	for column := s.first; column < s.end; column++ {
		if c := &a.columns[column]; c.at < len(c.definition) && c.definition[c.at] >= s.definition {
			a.fail(errLevels)
		}
		a.next(column, repetition)
	}
}

func (a *assembler) write(s *shape, repetition uint8) {
	switch s.kind {
	case leaf:
		cell := a.next(s.first, repetition)
		a.out = append(a.out, cell...)
	case nullable:
		if a.reaches(s, s.definition) {
			a.write(s.children[0], repetition)
		} else {
			a.skip(s, repetition)
			a.out = append(a.out, "null"...)
		}
	case list:
		a.writeList(s, repetition, func(repetition uint8) { a.write(s.children[0], repetition) })
	case object:
		a.out = append(a.out, '{')
		for _, child := range s.children {
			a.out = append(a.out, child.prefix...)
			a.write(child, repetition)
		}
		a.out = append(a.out, '}')
	case constant:
		a.out = append(a.out, s.text...)
	case variant:
		a.writeVariant(s.variant, repetition)
	}
}

func (a *assembler) writeList(s *shape, repetition uint8, element func(repetition uint8)) {
	a.out = append(a.out, '[')
	if !a.reaches(s, s.definition) {
		a.skip(s, repetition)
	} else {
		for element(repetition); a.repeats(s); element(s.repetition) {
			a.out = append(a.out, ',')
		}
	}
	a.out = append(a.out, ']')
}
