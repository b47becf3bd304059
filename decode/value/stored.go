package value

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"unicode/utf8"
)

// SecondsPerDay holds for every day, as Parquet has no leap seconds.
const SecondsPerDay = 86400

// IsText reports whether bytes are UTF-8 without a NUL, which grep would take for binary data.
func IsText(raw []byte) bool { return bytes.IndexByte(raw, 0) < 0 && utf8.Valid(raw) }

// Signed reads an INT32 or an INT64.
func Signed(raw []byte) int64 {
	if len(raw) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(raw)))
	}
	return int64(binary.LittleEndian.Uint64(raw))
}

// Unsigned reads an INT32 or an INT64 that is annotated as unsigned.
func Unsigned(raw []byte) uint64 {
	if len(raw) == 4 {
		return uint64(binary.LittleEndian.Uint32(raw))
	}
	return binary.LittleEndian.Uint64(raw)
}

// Int128 reads a big-endian two's complement integer of up to 16 bytes.
func Int128(raw []byte) (high int64, low uint64) {
	if len(raw) == 16 {
		return int64(binary.BigEndian.Uint64(raw)), binary.BigEndian.Uint64(raw[8:])
	}
	if len(raw) > 0 && raw[0] >= 0x80 {
		high = -1
		low = 1<<64 - 1
	}
	for _, b := range raw {
		high = high<<8 | int64(low>>56)
		low = low<<8 | uint64(b)
	}
	return high, low
}

// BigEndianInt reads a two's complement integer of any length.
func BigEndianInt(raw []byte) *big.Int {
	n := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return n
}

// Float reads a FLOAT16, a FLOAT or a DOUBLE.
func Float(raw []byte) float64 {
	switch len(raw) {
	case 2:
		return FromHalf(binary.LittleEndian.Uint16(raw))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(raw))
}

// The bits of a FLOAT16.
const (
	HalfSign     = 0x8000
	HalfInfinity = 0x7C00
)

const halfNaN = 0x7E00

// FromHalf returns the value of a FLOAT16.
func FromHalf(half uint16) float64 {
	var size float64
	switch magnitude := half &^ HalfSign; {
	case magnitude > HalfInfinity:
		size = math.NaN()
	case magnitude == HalfInfinity:
		size = math.Inf(1)
	case magnitude < 1<<10: // subnormal: the ten bits of the fraction have no leading 1
		size = math.Ldexp(float64(magnitude), -24)
	default:
		size = math.Ldexp(float64(magnitude&0x3FF|1<<10), int(magnitude>>10)-25)
	}
	return math.Copysign(size, float64(int16(half)))
}

// NearestHalf rounds v, which is not NaN, to a FLOAT16.
func NearestHalf(v float64) uint16 {
	sign := uint16(math.Float64bits(v)>>48) & HalfSign
	size := math.Abs(v)
	const overflow = 65520 // halfway from the largest FLOAT16 to the next power of two
	if size >= overflow {
		return sign | HalfInfinity
	}
	_, exponent := math.Frexp(max(size, 0x1p-14))
	// The rounded mantissa keeps its leading 1, which adds one to the exponent's bits. That way a
	// subnormal, and a mantissa that rounds up to the next power of two, need no case of their own.
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}

// JulianEpoch is the day number that an INT96 gives 1970-01-01.
const JulianEpoch = 2440588

// Int96 returns the seconds since 1970 and the nanoseconds of a legacy timestamp.
func Int96(raw []byte) (seconds, nanos int64) {
	seconds, nanos = FloorDivide(int64(binary.LittleEndian.Uint64(raw)), 1e9)
	seconds += (Signed(raw[8:12]) - JulianEpoch) * SecondsPerDay
	// Spark computes the day in 64-bit microseconds, which wrap for the latest instants. So an instant
	// below the lowest that those can hold has 2^64 microseconds added back.
	const lowestSecond, lowestNano = -9223372036855, 224192000
	if seconds < lowestSecond || seconds == lowestSecond && nanos < lowestNano {
		carry, rest := FloorDivide(nanos+1<<64%1_000_000*1000, 1e9)
		return seconds + 1<<64/1_000_000 + carry, rest
	}
	return seconds, nanos
}

// FloorDivide rounds down, so that the remainder is never negative.
func FloorDivide(n, by int64) (quotient, rest int64) {
	quotient = n / by
	rest = n % by
	if rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}
