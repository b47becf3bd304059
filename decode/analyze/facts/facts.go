// Package facts measures decoded values. The check holds a file's claims against these facts, a
// profile reports them, and tuning counts distinct values with the same hashes.
package facts

import (
	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Facts is the truth about a page, or about several.
type Facts struct {
	Entries, Rows   int64
	Nulls, NaNs     int64  // an empty list counts as a null, as it does in statistics
	Bytes           int64  // of the values of a BYTE_ARRAY
	Least, Greatest []byte // nil if there are no values but NaN
}

// LongestKept cuts the extremes that are kept, as one value may be a gigabyte.
const LongestKept = 1 << 20

// Add takes in more facts of the same column.
func (f *Facts) Add(other *Facts, o value.Order) {
	f.Entries += other.Entries
	f.Rows += other.Rows
	f.Nulls += other.Nulls
	f.NaNs += other.NaNs
	f.Bytes += other.Bytes
	if other.Least != nil && (f.Least == nil || o.Compare(other.Least, f.Least) < 0) {
		f.Least = other.Least
	}
	if other.Greatest != nil && (f.Greatest == nil || o.Compare(other.Greatest, f.Greatest) > 0) {
		f.Greatest = other.Greatest
	}
}

// Kept returns a copy of a value that outlives its page. It is never nil.
func Kept(raw []byte) []byte { return append([]byte{}, raw[:min(len(raw), LongestKept)]...) }

// OfLevels returns the facts that take no look at a page's values.
func OfLevels(page *column.Page) Facts {
	return Facts{Entries: int64(page.Len), Rows: int64(page.Rows()), Nulls: int64(page.Len - page.Present())}
}

// OfValues returns the others. Each value counts once, or as often as counts says.
func OfValues(o value.Order, v *encoding.Values, counts []int64) Facts {
	least, greatest, nans := o.Extremes(v)
	f := Facts{NaNs: int64(nans)}
	if least != nil {
		f.Least = Kept(least)
		f.Greatest = Kept(greatest)
	}
	if v.Width == schema.Variable {
		f.Bytes = int64(v.Size())
		for i, count := range counts {
			f.Bytes += (count - 1) * int64(len(v.At(i)))
		}
	}
	for i := 0; i < len(counts) && nans > 0; i++ {
		if o.IsNaN(v.At(i)) {
			f.NaNs += counts[i] - 1
		}
	}
	return f
}

// Measurer is scratch memory for one goroutine.
type Measurer struct {
	seen []bool // an entry for each of a dictionary's, all false between pages
}

// Measure returns a page's facts, and its values with each dictionary entry only once. Those live in
// arena or in the page.
func (m *Measurer) Measure(page *column.Page, o value.Order, arena *buffer.Arena) (Facts, encoding.Values) {
	values := m.distinct(page, arena)
	f := OfValues(o, &values, nil)
	if page.Dictionary != nil { // each entry was counted once, however often it is used
		if f.NaNs > 0 {
			f.NaNs = OfValues(o, new(page.Resolved(arena)), nil).NaNs
		}
		if values.Width == schema.Variable {
			f.Bytes = int64(page.Size())
		}
	}
	f.Add(new(OfLevels(page)), o)
	return f, values
}

func (m *Measurer) distinct(page *column.Page, arena *buffer.Arena) encoding.Values {
	d := page.Dictionary
	if d == nil {
		return page.Values
	}
	if len(m.seen) < d.Len {
		m.seen = make([]bool, d.Len)
	}
	used := m.usedEntries(page, arena.Alloc[int32](min(d.Len, len(page.Indices)))[:0])
	for _, index := range used {
		m.seen[index] = false
	}
	if len(used) == d.Len {
		return d.Values
	}
	return d.Take(arena, used)
}

// usedEntries appends the dictionary entries that a page uses, and leaves them marked as seen.
func (m *Measurer) usedEntries(page *column.Page, used []int32) []int32 {
	seen := m.seen[:page.Dictionary.Len]
	if len(seen) > len(page.Indices) {
		for _, index := range page.Indices {
			if !seen[index] {
				seen[index] = true
				used = append(used, index)
			}
		}
		return used
	}
	// With a small dictionary, two passes without a branch in the long one are faster.
	for _, index := range page.Indices {
		seen[index] = true
	}
	for index, isUsed := range seen {
		if isUsed {
			used = append(used, int32(index))
		}
	}
	return used
}
