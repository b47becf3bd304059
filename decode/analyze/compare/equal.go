package compare

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// family groups the types whose values can equal each other.
type family uint8

const (
	byteStrings family = iota
	booleans
	exactNumbers // integers and decimals
	floats
	dates
	times
	instants
)

func familyOf(t schema.Type) family {
	switch {
	case t.Kind == meta.Date:
		return dates
	case t.Kind == meta.Time:
		return times
	case t.Kind == meta.Timestamp || t.Physical == meta.Int96:
		return instants
	case t.Physical == meta.Boolean:
		return booleans
	case t.IsFloat():
		return floats
	case t.IsInteger() || t.Kind == meta.Decimal:
		return exactNumbers
	}
	return byteStrings
}

// equality compares values of two types.
type equality struct {
	equal func(a, b []byte) bool

	// byBytes is set if equal bytes are equal values. Other bytes may still be: NaNs, and the two zeros.
	byBytes bool
}

// same is equal, but spares the call where the bytes tell.
func (e *equality) same(a, b []byte) bool {
	return e.byBytes && string(a) == string(b) || e.equal(a, b)
}

func equalityOf(a, b schema.Type) equality {
	familyA := familyOf(a)
	familyB := familyOf(b)
	switch {
	case familyA == exactNumbers && familyB == floats:
		return equality{equal: exactAndFloat(a)}
	case familyA == floats && familyB == exactNumbers:
		swapped := exactAndFloat(b)
		return equality{equal: func(x, y []byte) bool { return swapped(y, x) }}
	case familyA != familyB:
		return equality{equal: func(_, _ []byte) bool { return false }}
	}
	sameForm := a.Physical == b.Physical && a.Width == b.Width
	switch familyA {
	case floats:
		return equality{equal: equalFloats, byBytes: sameForm}
	case exactNumbers:
		byBytes := sameForm && a.Scale == b.Scale && a.Unsigned == b.Unsigned
		if byBytes && a.Width != schema.Variable {
			return equality{equal: bytes.Equal, byBytes: true}
		}
		return equality{equal: equalExact(a, b), byBytes: byBytes}
	case times, instants:
		return equality{equal: equalInstants(a, b), byBytes: sameForm && a.Digits == b.Digits}
	}
	return equality{equal: bytes.Equal, byBytes: true}
}

// unequalWords appends the positions at which values of 4 or 8 bytes differ.
func unequalWords(positions []int32, a, b *encoding.Values, areFloats bool) []int32 {
	for n := range a.Len {
		var differs bool
		if a.Width == 4 {
			x := binary.LittleEndian.Uint32(a.Data[4*n:])
			y := binary.LittleEndian.Uint32(b.Data[4*n:])
			differs = x != y && (!areFloats || !sameFloat(math.Float32frombits(x), math.Float32frombits(y)))
		} else {
			x := binary.LittleEndian.Uint64(a.Data[8*n:])
			y := binary.LittleEndian.Uint64(b.Data[8*n:])
			differs = x != y && (!areFloats || !sameFloat(math.Float64frombits(x), math.Float64frombits(y)))
		}
		if differs {
			positions = append(positions, int32(n))
		}
	}
	return positions
}

func sameFloat[T float32 | float64](x, y T) bool {
	return x == y || math.IsNaN(float64(x)) && math.IsNaN(float64(y))
}

func equalFloats(a, b []byte) bool { return sameFloat(value.Float(a), value.Float(b)) }

// equalInstants also serves times of day, which are instants of the first day.
func equalInstants(a, b schema.Type) func(x, y []byte) bool {
	if a.Physical != meta.Int96 && b.Physical != meta.Int96 {
		return equalScaled(a.Digits, b.Digits)
	}
	instantA := instantOf(a)
	instantB := instantOf(b)
	return func(x, y []byte) bool {
		secondsX, nanosX := instantA(x)
		secondsY, nanosY := instantB(y)
		return secondsX == secondsY && nanosX == nanosY
	}
}

func instantOf(t schema.Type) func(raw []byte) (seconds, nanos int64) {
	if t.Physical == meta.Int96 {
		return value.Int96
	}
	perSecond := int64(math.Pow10(t.Digits))
	return func(raw []byte) (int64, int64) {
		seconds, rest := value.FloorDivide(value.Signed(raw), perSecond)
		return seconds, rest * (1e9 / perSecond)
	}
}

// equalScaled compares INT32s or INT64s that have so many decimal places, at most 18 apart.
func equalScaled(placesA, placesB int) func(x, y []byte) bool {
	if placesA > placesB {
		swapped := equalScaled(placesB, placesA)
		return func(x, y []byte) bool { return swapped(y, x) }
	}
	factor := int64(math.Pow10(placesB - placesA))
	largest := math.MaxInt64 / factor
	smallest := math.MinInt64 / factor
	return func(x, y []byte) bool {
		coarse := value.Signed(x)
		return coarse >= smallest && coarse <= largest && coarse*factor == value.Signed(y)
	}
}

// int128Size is the most bytes of a decimal that is compared without math/big.
const int128Size = 16

func equalExact(a, b schema.Type) func(x, y []byte) bool {
	if a.Scale > b.Scale {
		swapped := equalExact(b, a)
		return func(x, y []byte) bool { return swapped(y, x) }
	}
	factor := powerOfTen(b.Scale - a.Scale)
	return func(x, y []byte) bool {
		if len(x) <= int128Size && len(y) <= int128Size {
			highX, lowX := unscaled(&a, x)
			highY, lowY := unscaled(&b, y)
			if a.Scale == b.Scale {
				return highX == highY && lowX == lowY
			}
			if highX == int64(lowX)>>63 && factor.IsInt64() { // then the product fits
				high, low := bits.Mul64(lowX, factor.Uint64())
				return int64(high)+highX*factor.Int64() == highY && low == lowY
			}
		}
		scaled := bigUnscaled(&a, x)
		return scaled.Mul(scaled, factor).Cmp(bigUnscaled(&b, y)) == 0
	}
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// unscaled reads an integer, or a decimal's digits, of up to 128 bits.
func unscaled(t *schema.Type, raw []byte) (high int64, low uint64) {
	switch {
	case t.Physical != meta.Int32 && t.Physical != meta.Int64:
		return value.Int128(raw)
	case t.Unsigned:
		return 0, value.Unsigned(raw)
	}
	n := value.Signed(raw)
	return n >> 63, uint64(n)
}

func bigUnscaled(t *schema.Type, raw []byte) *big.Int {
	switch {
	case t.IsBytes():
		return value.BigEndianInt(raw)
	case t.Unsigned:
		return new(big.Int).SetUint64(value.Unsigned(raw))
	}
	return big.NewInt(value.Signed(raw))
}

// exactAndFloat finds an integer or a decimal equal to a float only if nothing was rounded. pandas makes
// floats of integers with nulls, and a large one that this has changed must show.
func exactAndFloat(t schema.Type) func(exact, float []byte) bool {
	const mostExact = 1 << 53 // a float holds every integer up to this
	denominator := powerOfTen(t.Scale)
	isSignedInteger := t.IsInteger() && t.Scale == 0 && !t.Unsigned
	return func(exact, float []byte) bool {
		f := value.Float(float)
		if isSignedInteger {
			if n := value.Signed(exact); n >= -mostExact && n <= mostExact {
				return float64(n) == f
			}
		}
		fraction := new(big.Rat).SetFloat64(f) // nil unless it is finite
		return fraction != nil && fraction.Cmp(new(big.Rat).SetFrac(bigUnscaled(&t, exact), denominator)) == 0
	}
}
