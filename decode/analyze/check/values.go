package check

import (
	"fmt"
	"math/big"
	"unicode/utf8"

	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// firstBad returns the first value for which isBad says yes, or nil.
func firstBad(values *encoding.Values, isBad func([]byte) bool) []byte {
	for i := range values.Len {
		if isBad(values.At(i)) {
			return values.At(i)
		}
	}
	return nil
}

// eachValue holds a page's values against their type and the bloom filter.
func (c *chunkCheck) eachValue(page *column.Page, values *encoding.Values, f *truth) {
	t := page.Column.Type
	at := c.at(page.Stored, Values)
	if t.IsString() && !plainlyUTF8(values) {
		bad := firstBad(values, func(v []byte) bool { return !utf8.Valid(v) })
		if bad != nil {
			c.fault(at, "utf-8", "the values are strings", text.Brief(t, bad)+" is not UTF-8")
		}
	}
	if c.bloom != nil && t.Physical != meta.Boolean {
		bad := firstBad(values, func(v []byte) bool { return !c.bloom.MayHold(v) })
		if bad != nil {
			truth := fmt.Sprint("it is in page ", page.Stored.Index)
			c.fault(c.at(nil, BloomFilter), "bloom filter", text.Brief(t, bad)+" is absent", truth)
		}
	}
	for _, extreme := range [][]byte{f.Least, f.Greatest} {
		if extreme != nil && !inRange(t, extreme) {
			c.fault(at, "range", "the type is "+page.Column.Annotation(), "it holds "+text.Brief(t, extreme))
			break
		}
	}
	if !t.IsGeometry() {
		return
	}
	for i := range values.Len {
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
		return n>>(t.Bits-1) == n>>63 // all the bits above it repeat the sign
	}
}

// plainlyUTF8 is a shortcut, as testing short strings one by one is slow. In a PLAIN page a length
// stands before each value. A length below 128 reads as ASCII, which no character can run across, so
// the whole page can be tested at once. False means only that the values must be tested singly.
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
