package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"sync/atomic"
)

// AppendFloat appends the shortest digits that read back as v.
func AppendFloat(dst []byte, v float64) []byte {
	// Most stored doubles were typed as short decimals. If 15 digits or fewer read back as v,
	// no other such digits do.
	if size := math.Abs(v); size < 1e9 {
		if millionths := int64(size*1e6 + 0.5); float64(millionths)/1e6 == size {
			return appendMillionths(dst, math.Signbit(v), uint64(millionths))
		}
	}
	return appendShortest(dst, v, 64)
}

func appendFloat32(dst, raw []byte) []byte {
	v := float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	if size := math.Abs(v); size < 1e4 { // as above, with 6 digits
		if hundredths := int64(size*100 + 0.5); float32(float64(hundredths)/100) == float32(size) {
			return appendMillionths(dst, math.Signbit(v), uint64(hundredths)*1e4)
		}
	}
	return appendShortest(dst, v, 32)
}

func appendMillionths(dst []byte, negative bool, n uint64) []byte {
	if negative {
		dst = append(dst, '-')
	}
	fraction := eightDigits(n%1e6) >> 16
	length := (bits.Len64(fraction|1) + 7) / 8
	return appendWord(AppendUint(dst, n/1e6), (fraction|zeros)<<8|'.', 1+length)
}

func appendShortest(dst []byte, v float64, size int) []byte {
	small, large := 1e-6, 1e21
	if size == 32 {
		small, large = float64(float32(small)), float64(float32(large))
	}
	switch abs := math.Abs(v); {
	case abs >= small && abs < large:
		if dst = strconv.AppendFloat(dst, v, 'f', -1, size); v == math.Trunc(v) {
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
	if n := len(dst); dst[n-3] == '-' && dst[n-2] == '0' {
		return append(dst[:n-2], dst[n-1])
	}
	return dst
}

// Float reads a FLOAT16, a FLOAT or a DOUBLE.
func Float(raw []byte) float64 {
	switch len(raw) {
	case 2:
		return halfValue(binary.LittleEndian.Uint16(raw))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(raw))
}

const (
	halfSign     = 0x8000
	halfInfinity = 0x7C00
)

func halfValue(half uint16) float64 {
	var size float64
	switch magnitude := half &^ halfSign; {
	case magnitude > halfInfinity:
		size = math.NaN()
	case magnitude == halfInfinity:
		size = math.Inf(1)
	case magnitude < 1<<10:
		size = math.Ldexp(float64(magnitude), -24)
	default:
		size = math.Ldexp(float64(magnitude&0x3FF|1<<10), int(magnitude>>10)-25)
	}
	return math.Copysign(size, float64(int16(half)))
}

// NearestHalf rounds v, which is not NaN, to a FLOAT16.
func NearestHalf(v float64) uint16 {
	sign, size := uint16(math.Float64bits(v)>>48)&halfSign, math.Abs(v)
	if size >= 65520 {
		return sign | halfInfinity
	}
	_, exponent := math.Frexp(max(size, 0x1p-14))
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}

// shortHalves remembers, for each FLOAT16 met, the double that has its shortest digits.
var shortHalves [halfInfinity]atomic.Uint64

func appendFloat16(dst, raw []byte) []byte {
	half := binary.LittleEndian.Uint16(raw)
	magnitude := half &^ halfSign
	if magnitude == 0 || magnitude >= halfInfinity {
		return AppendFloat(dst, halfValue(half))
	}
	short := shortHalves[magnitude].Load()
	if short == 0 {
		short = math.Float64bits(shortestHalf(magnitude))
		shortHalves[magnitude].Store(short)
	}
	return AppendFloat(dst, math.Float64frombits(short|uint64(half&halfSign)<<48))
}

func shortestHalf(half uint16) float64 {
	exact := halfValue(half)
	for places := -4; ; places++ {
		// Above a power of two the gaps are wider, so the nearest digits may miss and the next hit.
		nearest := math.RoundToEven(exact * math.Pow10(places))
		for _, digits := range []float64{nearest, nearest + 1} {
			candidate := digits / math.Pow10(places)
			if places < 0 {
				candidate = digits * math.Pow10(-places)
			}
			if NearestHalf(candidate) == half {
				return candidate
			}
		}
	}
}
