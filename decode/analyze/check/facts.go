package check

import (
	"bytes"
	"math"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/value"
)

// facts is the truth about a page, or about a chunk so far.
type facts struct {
	entries, rows, nulls, nans int64
	bytes                      int64  // of all BYTE_ARRAY values
	least, greatest            []byte // copies; nil if there are no values but NaN
	hasPositiveZero            bool   // set only under the total order, which tells the zeros apart
	hasNegativeZero            bool
	repetitions, definitions   []int64 // entries by level
}

// longestKept cuts the extremes that are kept, as one value may be a gigabyte.
const longestKept = 1 << 20

func (f *facts) add(page *facts, o value.Order) {
	f.entries += page.entries
	f.rows += page.rows
	f.bytes += page.bytes
	f.nulls += page.nulls
	f.nans += page.nans
	f.hasPositiveZero = f.hasPositiveZero || page.hasPositiveZero
	f.hasNegativeZero = f.hasNegativeZero || page.hasNegativeZero
	if page.least != nil && (f.least == nil || o.Compare(page.least, f.least) < 0) {
		f.least = page.least
	}
	if page.greatest != nil && (f.greatest == nil || o.Compare(page.greatest, f.greatest) > 0) {
		f.greatest = page.greatest
	}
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

func (f *facts) findZeros(floats *encoding.Values) {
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
func (c *chunkCheck) measure(page *column.Page) facts {
	col := page.Column
	f := facts{
		entries:     int64(page.Len),
		rows:        int64(page.Rows()),
		nulls:       int64(page.Len - page.Present()),
		repetitions: histogram(page.Repetition, page.Len, col.MaxRepetition, 0),
		definitions: histogram(page.Definition, page.Len, col.MaxDefinition, col.MaxDefinition),
	}
	if col.Type.Physical == meta.ByteArray {
		f.bytes = int64(page.Size())
	}
	var arena buffer.Arena
	defer arena.Recycle()
	values := c.distinct(page, &arena)
	least, greatest, nans := c.rules.Extremes(&values)
	if least != nil {
		f.least = append([]byte{}, least[:min(len(least), longestKept)]...)
		f.greatest = append([]byte{}, greatest[:min(len(greatest), longestKept)]...)
	}
	f.nans = int64(nans)
	if nans > 0 && page.Dictionary != nil {
		// So far a NaN of the dictionary has counted once, however often the page uses it.
		_, _, nans = c.rules.Extremes(new(page.Resolved(&arena)))
		f.nans = int64(nans)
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

// distinct returns a page's values, each dictionary entry once.
func (c *chunkCheck) distinct(page *column.Page, arena *buffer.Arena) encoding.Values {
	d := page.Dictionary
	if d == nil {
		return page.Values
	}
	if len(c.seen) < d.Len {
		c.seen = make([]bool, d.Len)
	}
	seen := c.seen
	used := buffer.Alloc[int32](arena, min(d.Len, len(page.Indices)))[:0]
	if d.Len <= len(page.Indices) { // marking has no branch, and then the small dictionary is scanned
		for _, index := range page.Indices {
			seen[index] = true
		}
		for index, is := range seen[:d.Len] {
			if is {
				used = append(used, int32(index))
			}
		}
	} else {
		for _, index := range page.Indices {
			if !seen[index] {
				seen[index] = true
				used = append(used, index)
			}
		}
	}
	for _, index := range used {
		seen[index] = false
	}
	if len(used) == d.Len {
		return d.Values
	}
	return d.Take(arena, used)
}
