package text

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"pqfs/decode/value"
)

// zeros is eight '0' characters. ORed into a word of digits, it turns them into text.
const zeros = 0x3030303030303030

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// fourDigits holds the digits of each number below 1e4, as eightDigits does.
var fourDigits = func() (table [1e4]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// eightDigits puts each decimal digit of n, which is below 1e8, in a byte of its own, first digit lowest.
// Two lookups take half the time of doing it with multiplications.
func eightDigits(n uint64) uint64 {
	upper := uint32(n) / 1e4
	return uint64(fourDigits[upper]) | uint64(fourDigits[uint32(n)-upper*1e4])<<32
}

// appendWord appends the first count bytes of a word.
func appendWord(dst []byte, word uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+count]
}

// AppendUint appends n in decimal.
func AppendUint(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendWord(AppendUint(dst, n/1e8), eightDigits(n%1e8)|zeros, 8)
	}
	word, size := shortUint(eightDigits(n))
	return appendWord(dst, word, size)
}

// shortUint turns the result of eightDigits into text without leading zeros, and returns that with its length.
func shortUint(digits uint64) (word uint64, size int) {
	leadingBits := bits.TrailingZeros64(digits|1<<56) & 56
	return (digits | zeros) >> leadingBits, 8 - leadingBits/8
}

// AppendInt appends n in decimal.
func AppendInt(dst []byte, n int64) []byte {
	dst, size := appendSign(dst, n)
	return AppendUint(dst, size)
}

func appendSign(dst []byte, n int64) ([]byte, uint64) {
	if n < 0 {
		return append(dst, '-'), -uint64(n)
	}
	return dst, uint64(n)
}

// appendPadded appends n, which has at most width digits, with leading zeros.
func appendPadded(dst []byte, n uint64, width int) []byte {
	if width > 8 {
		dst = appendPadded(dst, n/1e8, width-8)
		n %= 1e8
		width = 8
	}
	return appendWord(dst, (eightDigits(n)|zeros)>>(8*(8-width)&63), width)
}

func appendDecimal(dst []byte, unscaled int64, scale int) []byte {
	dst, n := appendSign(dst, unscaled)
	switch {
	case scale == 0:
		return AppendUint(dst, n)
	case scale >= len(powersOfTen):
		return appendPadded(append(dst, "0."...), n, scale)
	}
	dst = append(AppendUint(dst, n/powersOfTen[scale]), '.')
	return appendPadded(dst, n%powersOfTen[scale], scale)
}

// appendWideDecimal spells a big-endian two's complement integer of any length.
func appendWideDecimal(dst, raw []byte, scale int) []byte {
	if len(raw) > 16 {
		n := value.BigEndianInt(raw)
		if n.Sign() < 0 {
			dst = append(dst, '-')
		}
		return insertPoint(n.Abs(n).Append(dst, 10), len(dst), scale)
	}
	high, low := value.Int128(raw)
	if high == int64(low)>>63 { // it fits in 64 bits
		return appendDecimal(dst, int64(low), scale)
	}
	if high < 0 {
		dst = append(dst, '-')
		high = ^high
		low = -low
		if low == 0 {
			high++
		}
	}
	upper, lower := bits.Div64(uint64(high), low, 1e19)
	if upper == 0 {
		return insertPoint(AppendUint(dst, lower), len(dst), scale)
	}
	return insertPoint(appendPadded(AppendUint(dst, upper), lower, 19), len(dst), scale)
}

// insertPoint puts a point before the last scale of the digits in dst[start:].
func insertPoint(dst []byte, start, scale int) []byte {
	if scale == 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
