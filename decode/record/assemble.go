package record

import (
	"io"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/text"
)

// cursor stands on one entry of a column.
type cursor struct {
	text.Cells
	repetition, definition []uint8
	at                     int

	// These are set only for a long row, whose entries come a batch at a time.
	refill func() bool // replaces the entries with the next ones, if there are any
	long   *longCell   // stands in for the cell of the batch's only entry
}

func (c *cursor) clear() {
	c.Reset(c.Data[:0])
	c.repetition = c.repetition[:0]
	c.definition = c.definition[:0]
	c.at = 0
	c.long = nil
}

func (c *cursor) addLevels(b *column.Batch) {
	c.repetition = appendLevels(c.repetition, b.Repetition, b.Len, 0)
	c.definition = appendLevels(c.definition, b.Definition, b.Len, b.Column.MaxDefinition)
}

// hasEntry reports whether the cursor stands on an entry.
func (c *cursor) hasEntry() bool { return c.at < len(c.repetition) || c.refill != nil && c.refill() }

// assembler writes nested values as JSON. Its first error sticks.
type assembler struct {
	columns []cursor
	out     []byte
	sink    io.Writer // for a long row: takes out whenever there is a piece of it
	err     error
	names   variantNames
	formats [len(primitives)]*text.Format // of variants' primitives, as they are met

	// For a check, strict also fails on faults that would not stop a variant from being shown. Keys out of
	// order are a lesser fault, and the first are described in unsorted.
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
	return c.hasEntry() && c.definition[c.at] >= definition
}

// repeats reports whether the list s has another element.
func (a *assembler) repeats(s *shape) bool {
	c := &a.columns[s.first]
	return c.hasEntry() && c.repetition[c.at] == s.repetition && a.err == nil
}

// next consumes a column's entry, which must have the repetition level that the others imply.
func (a *assembler) next(column int, repetition uint8) []byte {
	c := &a.columns[column]
	if !c.hasEntry() || c.repetition[c.at] != repetition {
		a.fail(errLevels)
		return nil
	}
	c.at++
	if c.long != nil {
		return c.long.raw
	}
	return c.At(c.at - 1)
}

// writeCell consumes a column's entry, and writes it.
func (a *assembler) writeCell(column int, repetition uint8) {
	cell := a.next(column, repetition)
	if long := a.columns[column].long; long != nil {
		a.writeLong(*long)
	} else {
		a.out = append(a.out, cell...)
	}
}

// skip consumes the one entry that each column has for a null or an empty list.
func (a *assembler) skip(s *shape, repetition uint8) {
	for column := s.first; column < s.end; column++ {
		if c := &a.columns[column]; c.hasEntry() && c.definition[c.at] >= s.definition {
			a.fail(errLevels)
		}
		a.next(column, repetition)
	}
}

func (a *assembler) write(s *shape, repetition uint8) {
	switch s.kind {
	case leaf:
		a.writeCell(s.first, repetition)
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
	case constant, given:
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
		element(repetition)
		for a.repeats(s) {
			a.comma()
			element(s.repetition)
		}
	}
	a.out = append(a.out, ']')
}

// comma separates two elements or members, which is where a long row's text can be passed on.
func (a *assembler) comma() {
	a.out = append(a.out, ',')
	if a.sink != nil && len(a.out) >= longRowPiece {
		a.flush()
	}
}

// appendLevels appends count levels. If levels is nil, they all equal usual.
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
