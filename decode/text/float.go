package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"sync/atomic"

	"pqfs/decode/value"
)

// AppendFloat appends the shortest digits that read back as v.
func AppendFloat(dst []byte, v float64) []byte {
	if size := math.Abs(v); size >= 1e-6 && size < 1<<53 {
		stored := math.Float64bits(v)
		digits, places := shortestDigits(stored&(1<<52-1)|1<<52, int(stored>>52&0x7FF)-1075, stored<<12 == 0)
		return appendPlain(dst, int(stored>>63), uint64(int64(size)), digits, places)
	}
	return appendShortest(dst, v, 64)
}

func appendFloat32(dst, raw []byte) []byte {
	stored := binary.LittleEndian.Uint32(raw)
	v := float64(math.Float32frombits(stored))
	if size := math.Abs(v); size >= 1e-6 && size < 1<<24 {
		digits, places := shortestDigits(uint64(stored&(1<<23-1)|1<<23), int(stored>>23&0xFF)-150, stored<<9 == 0)
		return appendPlain(dst, int(stored>>31), uint64(int64(size)), digits, places)
	}
	return appendShortest(dst, v, 32)
}

// appendPlain spells digits / 10^places, whose whole part is known, for the floats that most data holds:
// those without an exponent. It has no branch that depends on the fraction, as random data would mispredict
// them all. It only stores: a load from digits that were just stored stalls the processor.
func appendPlain(dst []byte, minusSigns int, whole, digits uint64, places int) []byte {
	const width = 17 // the most digits that a double needs
	fraction := digits - whole*powersOfTen[min(places, width)]
	fraction *= powersOfTen[max(width-places, 0)]
	leadingZeros := max(places-width, 0) & 7
	upper := fraction / 1e8
	middle := eightDigits(upper % 1e8)
	last := eightDigits(fraction % 1e8)
	trailing := bits.LeadingZeros64(last) / 8
	trailing += trailing / 8 * (bits.LeadingZeros64(middle) / 8)

	dst = append(slices.Grow(dst, 64), '-')[:len(dst)+minusSigns]
	dst = AppendUint(dst, whole)
	out := (*[32]byte)(dst[len(dst) : len(dst)+32])
	binary.LittleEndian.PutUint64(out[:], zeros<<8&math.MaxUint64|'.')
	out[leadingZeros+1] = '0' + byte(upper/1e8)
	binary.LittleEndian.PutUint64(out[leadingZeros+2:], middle|zeros)
	binary.LittleEndian.PutUint64(out[leadingZeros+10:], last|zeros)
	return dst[:len(dst)+1+leadingZeros+width-trailing]
}

// powersOfFive holds each shifted left as far as it goes.
var powersOfFive = func() (table [28]uint64) {
	power := uint64(1)
	for i := range table {
		table[i] = power << bits.LeadingZeros64(power)
		power *= 5
	}
	return table
}()

// shortestDigits is Giulietti's Schubfach for mantissa * 2^exponent, where the power of ten that
// it needs is exact in 64 bits. The result is digits / 10^places, perhaps with trailing zeros.
func shortestDigits(mantissa uint64, exponent int, closerBelow bool) (digits uint64, places int) {
	const log10Of2, log10Of4Thirds, log2Of10 = 1262611, 524031, 1741647 // times 2^22, 2^22 and 2^19
	below := 4*mantissa - 2
	places = -(exponent * log10Of2 >> 22)
	if closerBelow {
		places = -((exponent*log10Of2 - log10Of4Thirds) >> 22)
		below++
	}
	power := powersOfFive[places]
	shift := (exponent + places*log2Of10>>19 + 1) & 63
	scale := func(quarters uint64) uint64 { // rounded to odd
		high, low := bits.Mul64(power, quarters<<shift)
		return high | (low|-low)>>63
	}
	// The ends of the interval that reads back as this float belong to it if the mantissa is even.
	value := scale(4 * mantissa)
	lowest := scale(below) + mantissa&1
	highest := scale(4*mantissa+2) - mantissa&1
	nearest := (value + 1 + value>>2&1) / 4 // a tie goes to even
	nearest = min(max(nearest, (lowest+3)/4), highest/4)
	shorter := highest / 40 * 10
	fits := uint64(int64(lowest-4*shorter-1) >> 63) // all ones if one digit fewer will do
	return shorter&fits | nearest&^fits, places
}

// appendShortest leaves to strconv the floats that appendPlain does not take.
func appendShortest(dst []byte, v float64, size int) []byte {
	if math.Float64bits(v) == 0 {
		return append(dst, "0.0"...)
	}
	small := 1e-6
	large := 1e21
	if size == 32 {
		small = float64(float32(small))
		large = float64(float32(large))
	}
	switch abs := math.Abs(v); {
	case abs == 0 || abs >= small && abs < large:
		dst = strconv.AppendFloat(dst, v, 'f', -1, size)
		if v == math.Trunc(v) {
			dst = append(dst, ".0"...)
		}
		return dst
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "inf"...)
	case math.IsInf(v, -1):
		return append(dst, "-inf"...)
	}
	dst = strconv.AppendFloat(dst, v, 'e', -1, size)
	if n := len(dst); dst[n-3] == '-' && dst[n-2] == '0' { // e-07 becomes e-7
		return append(dst[:n-2], dst[n-1])
	}
	return dst
}

// shortHalves remembers, for each FLOAT16 met, the double that has its shortest digits.
var shortHalves [value.HalfInfinity]atomic.Uint64

func appendFloat16(dst, raw []byte) []byte {
	half := binary.LittleEndian.Uint16(raw)
	magnitude := half &^ value.HalfSign
	if magnitude == 0 || magnitude >= value.HalfInfinity {
		return AppendFloat(dst, value.FromHalf(half))
	}
	short := shortHalves[magnitude].Load()
	if short == 0 {
		short = math.Float64bits(shortestHalf(magnitude))
		shortHalves[magnitude].Store(short)
	}
	return AppendFloat(dst, math.Float64frombits(short|uint64(half&value.HalfSign)<<48))
}

func shortestHalf(half uint16) float64 {
	exact := value.FromHalf(half)
	for places := -4; ; places++ {
		// Above a power of two the gaps are wider, so the nearest digits may miss and the next hit.
		nearest := math.RoundToEven(exact * math.Pow10(places))
		for _, digits := range []float64{nearest, nearest + 1} {
			candidate := digits / math.Pow10(places)
			if places < 0 {
				candidate = digits * math.Pow10(-places)
			}
			if value.NearestHalf(candidate) == half {
				return candidate
			}
		}
	}
}
