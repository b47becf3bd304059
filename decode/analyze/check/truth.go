package check

import (
	"bytes"
	"math"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/value"
)

// truth is what a page holds, or a chunk so far.
type truth struct {
	facts.Facts
	hasPositiveZero          bool // set only under the total order, which tells the zeros apart
	hasNegativeZero          bool
	repetitions, definitions []int64 // entries by level
}

func (f *truth) add(page *truth, o value.Order) {
	f.Add(&page.Facts, o)
	f.hasPositiveZero = f.hasPositiveZero || page.hasPositiveZero
	f.hasNegativeZero = f.hasNegativeZero || page.hasNegativeZero
	f.repetitions = addCounts(f.repetitions, page.repetitions)
	f.definitions = addCounts(f.definitions, page.definitions)
}

func addCounts(total, counts []int64) []int64 {
	if total == nil {
		return counts
	}
	for level, count := range counts {
		total[level] += count
	}
	return total
}

// histogram counts the entries at each level. Without levels, all count entries are at the usual one.
func histogram(levels []uint8, count int, highest, usual uint8) []int64 {
	counts := make([]int64, int(highest)+1)
	if levels == nil {
		counts[usual] = int64(count)
		return counts
	}
	for level := range counts {
		counts[level] = int64(bytes.Count(levels, []byte{byte(level)}))
	}
	return counts
}

func (f *truth) findZeros(floats *encoding.Values) {
	for i := range floats.Len {
		v := value.Float(floats.At(i))
		if v != 0 {
			continue
		}
		if math.Signbit(v) {
			f.hasNegativeZero = true
		} else {
			f.hasPositiveZero = true
		}
	}
}

// measure finds a page's facts, and tests each of its values.
func (c *chunkCheck) measure(page *column.Page) truth {
	col := page.Column
	var arena buffer.Arena
	defer arena.Recycle()
	found, values := c.measurer.Measure(page, c.rules.Order, &arena)
	f := truth{
		Facts:       found,
		repetitions: histogram(page.Repetition, page.Len, col.MaxRepetition, 0),
		definitions: histogram(page.Definition, page.Len, col.MaxDefinition, col.MaxDefinition),
	}
	if col.Type.IsFloat() && c.totalOrder() {
		f.findZeros(&values)
	}
	c.eachValue(page, &values, &f)
	return f
}

func (c *chunkCheck) totalOrder() bool {
	return c.chunk.File.ColumnOrder(c.chunk.Column.Index) == meta.IEEE754TotalOrder
}
