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

// plainRoom is the memory that putPlain may touch, which is more than its text takes.
type plainRoom = [64]byte

// roomAfter makes sure that a plainRoom follows dst, and returns both.
func roomAfter(dst []byte) ([]byte, *plainRoom) {
	dst = slices.Grow(dst, len(plainRoom{}))
	return dst, (*plainRoom)(dst[len(dst):cap(dst)])
}

// AppendFloat appends the shortest digits that read back as v.
func AppendFloat(dst []byte, v float64) []byte {
	if !isPlain(v, 1<<53) {
		return appendShortest(dst, v, 64)
	}
	dst, room := roomAfter(dst)
	return dst[:len(dst)+putDouble(room, v)]
}

// isPlain reports whether v has no exponent in its text, and is below the size at which its type has gaps
// between whole numbers. Most floats in data are so.
func isPlain(v, gapsFrom float64) bool {
	size := math.Abs(v)
	return size >= 1e-6 && size < gapsFrom
}

// putDouble spells a plain double, and returns the length of its text.
func putDouble(out *plainRoom, v float64) int {
	stored := math.Float64bits(v)
	digits, places := shortestDigits(stored&(1<<52-1)|1<<52, int(stored>>52&0x7FF)-1075, stored<<12 == 0)
	return putPlain(out, uint(stored>>63), uint64(int64(math.Abs(v))), digits, places)
}

func appendFloat32(dst, raw []byte) []byte {
	stored := binary.LittleEndian.Uint32(raw)
	v := float64(math.Float32frombits(stored))
	if !isPlain(v, 1<<24) {
		return appendShortest(dst, v, 32)
	}
	digits, places := shortestDigits(uint64(stored&(1<<23-1)|1<<23), int(stored>>23&0xFF)-150, stored<<9 == 0)
	dst, room := roomAfter(dst)
	return dst[:len(dst)+putPlain(room, uint(stored>>31), uint64(int64(math.Abs(v))), digits, places)]
}

// fractionDigits is the most digits that a double needs.
const fractionDigits = 17

// placeScale says how digits with some number of places split into a whole part and fractionDigits more.
type placeScale struct {
	whole, fraction uint64
	leadingZeros    uint // between the point and those digits
}

var placeScales = func() (table [32]placeScale) {
	for places := range table {
		table[places] = placeScale{
			whole:        powersOfTen[min(places, fractionDigits)],
			fraction:     powersOfTen[max(fractionDigits-places, 0)],
			leadingZeros: uint(max(places-fractionDigits, 0)),
		}
	}
	return table
}()

// putPlain spells digits / 10^places, whose whole part is known, and returns the length of the text.
// It always writes all the digits, and leaves the trailing zeros out of that length: a loop over them would
// be mispredicted. The masks change nothing, and let the compiler drop its bounds checks.
func putPlain(out *plainRoom, minusSigns uint, whole, digits uint64, places int) int {
	out[0] = '-'
	end := minusSigns & 1
	if whole < 1e4 {
		word, size := shortUint(uint64(fourDigits[whole]) << 32)
		binary.LittleEndian.PutUint64(out[end:], word)
		end += uint(size)
	} else {
		end = uint(len(AppendUint(out[:end], whole)))
	}
	end &= 31
	binary.LittleEndian.PutUint64(out[end:], zeros<<8&math.MaxUint64|'.')

	scale := &placeScales[places&31]
	fraction := (digits - whole*scale.whole) * scale.fraction
	upper := fraction / 1e8
	first := uint64(uint32(upper) / 1e8)
	middle := eightDigits(upper - first*1e8)
	last := eightDigits(fraction - upper*1e8)
	end += scale.leadingZeros & 7
	out[end+1] = '0' + byte(first)
	binary.LittleEndian.PutUint64(out[end+2:], middle|zeros)
	binary.LittleEndian.PutUint64(out[end+10:], last|zeros)

	trailingZeros := bits.LeadingZeros64(last) / 8
	if last == 0 {
		trailingZeros += bits.LeadingZeros64(middle) / 8
	}
	return int(end) + 1 + fractionDigits - trailingZeros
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

// appendShortest leaves to strconv the floats that are not plain.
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
