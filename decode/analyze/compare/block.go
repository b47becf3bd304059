package compare

import (
	"bytes"

	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
)

// blocks returns equally many of each side's next entries.
func (c *comparer) blocks() (a, b column.Batch) {
	a = c.cursorA.block(c.cursorB.to - c.cursorB.from)
	b = c.cursorB.block(a.Len)
	if b.Len < a.Len {
		a = c.cursorA.page.Slice(c.cursorA.from, c.cursorA.from+b.Len)
	}
	return a, b
}

func (c *comparer) compareBlocks() {
	a, b := c.blocks()
	if !c.levelsAgree(&a, &b) {
		c.compareEntries(&a, &b)
		return
	}
	c.findUnequal(&a, &b)
	c.markValues(&a)
	c.row += int64(a.Rows())
	c.cursorA.from += a.Len
	c.cursorB.from += b.Len
}

// levelsAgree reports whether two blocks have their rows, nulls and values in the same places.
func (c *comparer) levelsAgree(a, b *column.Batch) bool {
	if a.Repetition == nil || b.Repetition == nil {
		if a.Rows() != b.Rows() {
			return false
		}
	} else if !bytes.Equal(a.Repetition, b.Repetition) {
		return false
	}
	if c.sameLevels || a.Definition == nil || b.Definition == nil {
		return bytes.Equal(a.Definition, b.Definition)
	}
	for i, level := range a.Definition {
		if c.passedA[level] != c.passedB[b.Definition[i]] {
			return false
		}
	}
	return true
}

// findUnequal compares the values of two blocks that have equally many.
func (c *comparer) findUnequal(a, b *column.Batch) {
	// Twins save nothing on values that differ. If many of the last block's did, words are quicker.
	const many = 256
	preferWords := len(c.unequal) >= many && c.inWords()
	c.unequal = c.unequal[:0]
	switch {
	case a.Present() == 0:
	case a.Dictionary != nil && b.Dictionary != nil && !preferWords:
		c.findUnequalIndices(a, b)
	case c.a.Type.Width == schema.Variable || c.b.Type.Width == schema.Variable:
		if !c.byBytes || a.Dictionary != nil || b.Dictionary != nil || !sameBytes(&a.Values, &b.Values) {
			c.findUnequalValues(a, b)
		}
	default:
		defer c.arena.Recycle()
		c.findUnequalFixed(a.Resolved(&c.arena), b.Resolved(&c.arena))
	}
}

func (c *comparer) findUnequalIndices(a, b *column.Batch) {
	if len(c.twins) == 0 {
		c.twins = append(c.twins, make([]int32, a.Dictionary.Len)...)
	}
	twins := c.twins
	indicesB := b.Indices[:len(a.Indices)]
	for n, i := range a.Indices {
		j := indicesB[n]
		switch {
		case twins[i] == j+1:
		case c.same(a.Dictionary.At(int(i)), b.Dictionary.At(int(j))):
			twins[i] = j + 1
		default:
			c.unequal = append(c.unequal, int32(n))
		}
	}
}

func (c *comparer) findUnequalValues(a, b *column.Batch) {
	for n := range a.Present() {
		if !c.same(a.Value(n), b.Value(n)) {
			c.unequal = append(c.unequal, int32(n))
		}
	}
}

func (c *comparer) findUnequalFixed(a, b encoding.Values) {
	if c.byBytes && bytes.Equal(a.Data[:a.Size()], b.Data[:b.Size()]) {
		return
	}
	if c.inWords() {
		c.unequal = unequalWords(c.unequal, &a, &b, c.a.Type.IsFloat())
		return
	}
	for n := range a.Len {
		if !c.same(a.At(n), b.At(n)) {
			c.unequal = append(c.unequal, int32(n))
		}
	}
}

// inWords reports whether unequalWords can compare the pair's values.
func (p *pair) inWords() bool {
	width := p.a.Type.Width
	return p.byBytes && width == p.b.Type.Width && (width == 4 || width == 8)
}

// sameBytes compares two runs of byte arrays at once. It may miss that they are equal.
func sameBytes(a, b *encoding.Values) bool {
	if a.Width != b.Width || a.Gap != b.Gap {
		return false
	}
	shift := a.Bounds[0] - b.Bounds[0]
	for i, bound := range a.Bounds[:a.Len+1] {
		if bound-b.Bounds[i] != shift {
			return false
		}
	}
	return bytes.Equal(a.Data[a.Bounds[0]:a.Bounds[a.Len]], b.Data[b.Bounds[0]:b.Bounds[b.Len]])
}

// markValues marks the rows of a block's unequal values.
func (c *comparer) markValues(b *column.Batch) {
	if b.Definition == nil && b.Repetition == nil {
		c.marks.addAll(c.row+1, c.unequal)
		return
	}
	row := c.row
	unequal := c.unequal
	position := int32(0)
	for entry := 0; len(unequal) > 0; entry++ {
		repetition, definition := b.Levels(entry)
		if repetition == 0 {
			row++
		}
		if definition != b.Column.MaxDefinition {
			continue
		}
		if position == unequal[0] {
			c.marks.add(row)
			unequal = unequal[1:]
		}
		position++
	}
}

// place is how far a block has been read.
type place struct {
	*column.Batch
	entry, position int // position counts only values
}

func (p *place) startsRow() bool { return p.Repetition == nil || p.Repetition[p.entry] == 0 }

func (p *place) isValue() bool {
	return p.Definition == nil || p.Definition[p.entry] == p.Column.MaxDefinition
}

func (p *place) advance() {
	if p.isValue() {
		p.position++
	}
	p.entry++
}

// compareEntries goes through blocks whose levels differ, to the end of either. Where one side's row is
// longer, the other waits for it.
func (c *comparer) compareEntries(blockA, blockB *column.Batch) {
	a := place{Batch: blockA}
	b := place{Batch: blockB}
	for a.entry < a.Len && b.entry < b.Len {
		startsA := a.startsRow()
		startsB := b.startsRow()
		switch {
		case startsA && !startsB:
			c.marks.add(c.row)
			b.advance()
		case startsB && !startsA:
			c.marks.add(c.row)
			a.advance()
		default:
			if startsA {
				c.row++
			}
			if !c.sameEntry(&a, &b) {
				c.marks.add(c.row)
			}
			a.advance()
			b.advance()
		}
	}
	c.cursorA.from += a.entry
	c.cursorB.from += b.entry
}

func (p *pair) sameEntry(a, b *place) bool {
	repetitionA, definitionA := a.Levels(a.entry)
	repetitionB, definitionB := b.Levels(b.entry)
	if repetitionA != repetitionB || p.passedA[definitionA] != p.passedB[definitionB] {
		return false
	}
	return !a.isValue() || p.same(a.Value(a.position), b.Value(b.position))
}
