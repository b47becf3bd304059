// Package value reads a stored value as a number, compares values, and parses them from text.
//
// A value is its bytes as PLAIN stores them, without a length, and a boolean is one byte. Filters,
// reports and the check all compare through an Order, so that they agree.
package value

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Order is the order of one type's values. NaN equals NaN and is above every number, and the two
// zeros are equal.
type Order struct {
	kind  kind
	width int
}

type kind uint8

const (
	undefined kind = iota
	lexical
	wideDecimal
	legacyInstant

	// These map to an int64 key.
	boolean
	signed
	unsigned
	floating
)

// NaNKey is the key of every NaN.
const NaNKey = math.MaxInt64

// OrderOf returns a type's order.
func OrderOf(t schema.Type) Order {
	o := Order{undefined, t.Width}
	switch {
	case t.Kind == meta.Interval || t.IsGeometry():
	case t.IsFloat():
		o.kind = floating
	case t.IsBytes() && t.Kind == meta.Decimal:
		o.kind = wideDecimal
	case t.IsBytes():
		o.kind = lexical
	case t.IsInteger() && t.Unsigned:
		o.kind = unsigned
	case t.IsInteger():
		o.kind = signed
	case t.Physical == meta.Int96:
		o.kind = legacyInstant
	case t.Physical == meta.Boolean:
		o.kind = boolean
	}
	return o
}

// Defined reports whether the type has an order at all.
func (o Order) Defined() bool { return o.kind != undefined }

// Keyed reports whether Key and Keys apply.
func (o Order) Keyed() bool { return o.kind >= boolean }

// Fits reports whether raw can be compared. A bound on bytes may be cut to any length.
func (o Order) Fits(raw []byte) bool {
	return raw != nil && (len(raw) == o.width || o.width == schema.Variable || o.kind == lexical)
}

// Key returns an integer that sorts as the value does.
func (o Order) Key(raw []byte) int64 {
	switch o.kind {
	case boolean:
		return int64(min(raw[0], 1))
	case unsigned:
		return int64(Unsigned(raw) ^ 1<<63)
	case floating:
		return floatKey(math.Float64bits(Float(raw)))
	default:
		return Signed(raw)
	}
}

// floatKey turns a double's sign and magnitude into two's complement, which makes the two zeros equal.
func floatKey(bits uint64) int64 {
	const infinity = 0x7FF << 52
	size := int64(bits & math.MaxInt64)
	sign := int64(bits) >> 63
	if size > infinity {
		return NaNKey
	}
	return (size ^ sign) - sign // -size if the sign is set
}

// Keys fills keys with those of the values from from on.
func (o Order) Keys(keys []int64, v *encoding.Values, from int) {
	data := v.Data[from*v.Width:]
	switch {
	case o.kind == signed && v.Width == 8:
		for i := range keys {
			keys[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	case o.kind == signed:
		for i := range keys {
			keys[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case o.kind == floating && v.Width == 8:
		for i := range keys {
			keys[i] = floatKey(binary.LittleEndian.Uint64(data[8*i:]))
		}
	case o.kind == floating && v.Width == 4:
		for i := range keys {
			keys[i] = floatKey(math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))))
		}
	case o.kind == boolean:
		for i := range keys {
			keys[i] = int64(data[i])
		}
	default:
		for i := range keys {
			keys[i] = o.Key(v.At(from + i))
		}
	}
}

// IsNaN reports whether a value is NaN.
func (o Order) IsNaN(raw []byte) bool { return o.kind == floating && o.Key(raw) == NaNKey }

// Compare returns -1, 0 or 1. Values of a type without an order are compared as bytes.
func (o Order) Compare(a, b []byte) int {
	switch o.kind {
	case undefined, lexical:
		return bytes.Compare(a, b)
	case wideDecimal:
		if len(a) > 16 || len(b) > 16 {
			return BigEndianInt(a).Cmp(BigEndianInt(b))
		}
		aHigh, aLow := Int128(a)
		bHigh, bLow := Int128(b)
		return cmp.Or(cmp.Compare(aHigh, bHigh), cmp.Compare(aLow, bLow))
	case legacyInstant:
		aSeconds, aNanos := Int96(a)
		bSeconds, bNanos := Int96(b)
		return cmp.Or(cmp.Compare(aSeconds, bSeconds), cmp.Compare(aNanos, bNanos))
	default:
		return cmp.Compare(o.Key(a), o.Key(b))
	}
}

// Extremes returns the least and the greatest of the values that are not NaN, or nil, and the
// number that are NaN.
func (o Order) Extremes(v *encoding.Values) (least, greatest []byte, nans int) {
	if o.Keyed() {
		return o.keyedExtremes(v)
	}
	if v.Len == 0 {
		return nil, nil, 0
	}
	compare := o.Compare
	if o.kind == lexical {
		compare = bytes.Compare
	}
	least = v.At(0)
	greatest = v.At(0)
	for i := 1; i < v.Len; i++ {
		if value := v.At(i); compare(value, greatest) > 0 {
			greatest = value
		} else if compare(value, least) < 0 {
			least = value
		}
	}
	return least, greatest, 0
}

func (o Order) keyedExtremes(v *encoding.Values) (least, greatest []byte, nans int) {
	var block [512]int64
	lowAt := -1
	highAt := -1
	var low, high int64
	for from := 0; from < v.Len; from += len(block) {
		keys := block[:min(len(block), v.Len-from)]
		o.Keys(keys, v, from)
		for i, key := range keys {
			switch {
			case key >= low && key <= high && lowAt >= 0: // the usual case, so it is tested first
			case key == NaNKey && o.kind == floating:
				nans++
			case lowAt < 0:
				low = key
				high = key
				lowAt = from + i
				highAt = from + i
			case key < low:
				low = key
				lowAt = from + i
			default:
				high = key
				highAt = from + i
			}
		}
	}
	if lowAt < 0 {
		return nil, nil, nans
	}
	return v.At(lowAt), v.At(highAt), nans
}

// Fraction returns how far a value lies from low to high, as a number from 0 to 1.
func (o Order) Fraction(value, low, high []byte) float64 {
	if o.Compare(value, low) <= 0 {
		return 0
	}
	if o.Compare(value, high) >= 0 {
		return 1
	}
	// Only eight bytes of a string count towards its magnitude, so the start that all three share is left
	// out.
	common := 0
	for o.kind == lexical && common < min(len(low), len(high)) && low[common] == high[common] {
		common++
	}
	start := o.magnitude(low[common:])
	fraction := (o.magnitude(value[common:]) - start) / (o.magnitude(high[common:]) - start)
	if math.IsNaN(fraction) { // the ends are infinite, or too close to tell apart
		return 0.5
	}
	return fraction
}

// magnitude returns a number that grows with the value.
func (o Order) magnitude(raw []byte) float64 {
	switch o.kind {
	case undefined, lexical:
		var start [8]byte
		copy(start[:], raw)
		return float64(binary.BigEndian.Uint64(start[:]))
	case wideDecimal:
		unscaled, _ := BigEndianInt(raw).Float64()
		return unscaled
	case legacyInstant:
		seconds, _ := Int96(raw)
		return float64(seconds)
	case floating:
		return Float(raw)
	default:
		return float64(o.Key(raw))
	}
}

// MostBetween returns how many different values can lie within bounds.
func (o Order) MostBetween(b Bounds) float64 {
	if !o.Keyed() {
		return math.Inf(1)
	}
	return float64(uint64(o.Key(b.Max)-o.Key(b.Min))) + 1
}
