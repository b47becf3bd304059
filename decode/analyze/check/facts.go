package check

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// facts is the truth about a page, or about a chunk so far.
type facts struct {
	entries, rows, nulls, nans, bytes int64
	least, greatest                   []byte  // nil if there are no values but NaN
	zeros                             [2]bool // whether there is a +0, and a -0
	repetitions, definitions          []int64 // entries by level
}

// longestKept cuts the extremes that are kept, as one value may be a gigabyte.
const longestKept = 1 << 20

func (f *facts) add(page *facts, o value.Order) {
	f.entries = f.entries + page.entries
	f.rows = f.rows + page.rows
	f.bytes = f.bytes + page.bytes
	f.nulls = f.nulls + page.nulls
	f.nans = f.nans + page.nans
	f.zeros = [2]bool{f.zeros[0] || page.zeros[0], f.zeros[1] || page.zeros[1]}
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

func histogram(levels []uint8, count int, highest, usual uint8) []int64 {
	counts := make([]int64, int(highest)+1)
	if levels == nil {
		counts[usual] = int64(count)
	}
	for level := 0; levels != nil && level < len(counts); level++ {
		counts[level] = int64(bytes.Count(levels, []byte{byte(level)}))
	}
	return counts
}

// measure finds a page's facts, and tests each of its values.
func (c *chunkCheck) measure(page *column.Page) facts {
	col := page.Column
	f := facts{
		entries: int64(page.Len), rows: int64(page.Rows()), nulls: int64(page.Len - page.Present()),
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
		_, _, nans = c.rules.Extremes(new(page.Resolved(&arena)))
		f.nans = int64(nans)
	}
	for i := 0; i < values.Len && col.Type.IsFloat() && c.totalOrder(); i++ {
		if v := value.Float(values.At(i)); v == 0 {
			f.zeros[math.Float64bits(v)>>63] = true
		}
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
	if d.Len <= len(page.Indices) {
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

func (c *chunkCheck) eachValue(page *column.Page, values *encoding.Values, f *facts) {
	t := page.Column.Type
	at := c.at(page.Stored, Values)
	find := func(bad func([]byte) bool) []byte {
		for i := range values.Len {
			if bad(values.At(i)) {
				return values.At(i)
			}
		}
		return nil
	}
	if t.IsString() && !plainlyUTF8(values) {
		if bad := find(func(v []byte) bool { return !utf8.Valid(v) }); bad != nil {
			c.fault(at, "utf-8", "the values are strings", text.Brief(t, bad)+" is not UTF-8")
		}
	}
	if c.bloom != nil && t.Physical != meta.Boolean {
		if bad := find(func(v []byte) bool { return !c.bloom.MayHold(v) }); bad != nil {
			c.fault(
				c.at(nil, BloomFilter),
				"bloom filter",
				text.Brief(t, bad)+" is absent",
				fmt.Sprint("it is in page ", page.Stored.Index),
			)
		}
	}
	for _, extreme := range [][]byte{f.least, f.greatest} {
		if extreme != nil && !inRange(t, extreme) {
			c.fault(at, "range", "the type is "+page.Column.Annotation(), "it holds "+text.Brief(t, extreme))
			break
		}
	}
	for i := 0; i < values.Len && t.IsGeometry(); i++ {
		if err := c.geometries.add(values.At(i), &c.details, t.Kind == meta.Geography); err != nil {
			c.failed(at, "geometry", err)
		}
	}
}

// inRange reports whether a value has no more bits, or digits, than its annotation allows.
func inRange(t schema.Type, raw []byte) bool {
	switch {
	case t.Kind == meta.Decimal && t.Precision > 0:
		var unscaled *big.Int
		if t.IsBytes() {
			unscaled = value.BigEndianInt(raw)
		} else {
			unscaled = big.NewInt(value.Signed(raw))
		}
		// A digit takes less than 4 bits, and the text of a huge number would take long.
		return unscaled.BitLen() <= 4*t.Precision && len(unscaled.Abs(unscaled).String()) <= t.Precision
	case t.Kind != meta.Integer || t.Bits <= 0 || t.Bits >= 8*t.Width:
		return true
	case t.Unsigned:
		return value.Unsigned(raw)>>t.Bits == 0
	default:
		n := value.Signed(raw)
		return n>>(t.Bits-1) == n>>63
	}
}

// plainlyUTF8 tests a PLAIN page in one pass. Lengths below 128 are ASCII, and so keep the values apart.
func plainlyUTF8(v *encoding.Values) bool {
	if v.Gap == 0 || v.Len == 0 {
		return false
	}
	var longest uint32
	for i, end := range v.Bounds[1:] {
		longest = max(longest, end-v.Bounds[i])
	}
	return longest-v.Gap < utf8.RuneSelf && utf8.Valid(v.Data[v.Bounds[0]:v.Bounds[v.Len]])
}
