package text

import (
	"encoding/binary"

	"pqfs/decode/value"
)

// pairs holds the two digits of each number below 100. It has 128 entries, so that an index masked with
// 127 needs no bounds check.
var pairs = func() (table [128]uint64) {
	for n := range uint64(100) {
		table[n] = '0' + n/10 | ('0'+n%10)<<8
	}
	return table
}()

// appendDate uses the arithmetic of Neri and Schneider, on 400-year eras whose years start in March.
// The time package is five times slower, and cannot reach the ends of these types.
func appendDate(dst []byte, days int64) []byte {
	const daysPerEra, epochInEra, erasBack = 146097, 719468, 1 << 30
	quarters := uint64(4*(days+epochInEra+erasBack*daysPerEra) + 3)
	century := quarters / daysPerEra
	ofCentury := (quarters%daysPerEra | 3) * 2939745
	ofYear := uint32(ofCentury) / (4 * 2939745)
	monthAndDay := 2141*ofYear + 197913
	year := int64(100*century+ofCentury>>32) - 400*erasBack
	month := monthAndDay >> 16
	day := monthAndDay&0xFFFF/2141 + 1
	if month > 12 {
		year++
		month -= 12
	}
	dst, size := appendSign(dst, year)
	if year > 9999 {
		dst = append(dst, '+')
	}
	if size > 9999 {
		dst = AppendUint(dst, size)
	} else {
		dst = appendWord(dst, pairs[size/100&127]|pairs[size%100]<<16, 4)
	}
	return appendWord(dst, '-'|pairs[month&127]<<8|'-'<<24|pairs[day&127]<<32, 6)
}

// clockWord returns the eight characters of HH:MM:SS. Whole hours in seconds are ignored.
func clockWord(hours, seconds uint32) uint64 {
	return pairs[hours&127] | ':'<<16 | pairs[seconds/60%60]<<24 | ':'<<40 | pairs[seconds%60]<<48
}

// appendFraction adds the point and 3, 6 or 9 digits.
func appendFraction(dst []byte, fraction uint64, digits int) []byte {
	if digits == 9 {
		return appendWord(append(dst, '.', '0'+byte(fraction/1e8)), eightDigits(fraction%1e8)|zeros, 8)
	}
	return appendWord(dst, (eightDigits(fraction)|zeros)>>(8*(8-digits)&63)<<8|'.', 1+digits)
}

func appendTime(dst []byte, ticks int64, digits int) []byte {
	dst, size := appendSign(dst, ticks)
	seconds := size / powersOfTen[digits]
	hours := seconds / 3600
	if hours > 99 {
		dst = AppendUint(dst, hours/100)
		hours %= 100
	}
	dst = appendWord(dst, clockWord(uint32(hours), uint32(seconds%3600)), 8)
	return appendFraction(dst, size%powersOfTen[digits], digits)
}

// calendar spells instants. It remembers the last day, which neighbouring values often share.
type calendar struct {
	digits   int
	utc      bool
	midnight int64    // in seconds
	date     [16]byte // that day's text, with the T
	size     int      // of the text in date; 0 if there is none
}

func (c *calendar) appendInstant(dst []byte, seconds, fraction int64) []byte {
	ofDay := seconds - c.midnight
	if uint64(ofDay) < value.SecondsPerDay && c.size > 0 {
		dst = append(dst, c.date[:]...)[:len(dst)+c.size]
	} else {
		var days int64
		days, ofDay = value.FloorDivide(seconds, value.SecondsPerDay)
		start := len(dst)
		dst = append(appendDate(dst, days), 'T')
		c.midnight = seconds - ofDay
		c.size = 0
		if len(dst)-start <= len(c.date) {
			c.size = copy(c.date[:], dst[start:])
		}
	}
	dst = appendFraction(appendWord(dst, clockWord(uint32(ofDay)/3600, uint32(ofDay)), 8), uint64(fraction), c.digits)
	if c.utc {
		return append(dst, 'Z')
	}
	return dst
}

func (c *calendar) appendTimestamp(dst, raw []byte) []byte {
	var seconds, fraction int64
	switch ticks := int64(binary.LittleEndian.Uint64(raw)); c.digits { // constants divide faster
	case 3:
		seconds, fraction = value.FloorDivide(ticks, 1e3)
	case 6:
		seconds, fraction = value.FloorDivide(ticks, 1e6)
	default:
		seconds, fraction = value.FloorDivide(ticks, 1e9)
	}
	return c.appendInstant(dst, seconds, fraction)
}

func (c *calendar) appendInt96(dst, raw []byte) []byte {
	seconds, nanos := value.Int96(raw)
	return c.appendInstant(dst, seconds, nanos)
}

func appendInterval(dst, raw []byte) []byte {
	dst = AppendUint(append(dst, 'P'), value.Unsigned(raw[:4]))
	dst = AppendUint(append(dst, 'M'), value.Unsigned(raw[4:8]))
	return append(appendDecimal(append(dst, "DT"...), int64(value.Unsigned(raw[8:])), 3), 'S')
}
