package text

import "encoding/binary"

const secondsPerDay = 86400

func floorDivide(n, by int64) (quotient, rest int64) {
	quotient, rest = n/by, n%by
	if rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}

// pairs holds the two digits of each number below 100.
var pairs = func() (table [128]uint64) {
	for n := range uint64(100) {
		table[n] = '0' + n/10 | ('0'+n%10)<<8
	}
	return table
}()

// appendDate counts in 400-year eras whose years start in March, which puts leap days last.
// The time package is five times slower, and cannot reach the ends of these types.
func appendDate(dst []byte, days int64) []byte {
	const daysPerEra, epochInEra = 146097, 719468
	era, rest := floorDivide(days+epochInEra, daysPerEra)
	ofEra := uint32(rest)
	yearOfEra := (ofEra - ofEra/1460 + ofEra/36524 - ofEra/146096) / 365
	ofYear := ofEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	fromMarch := (5*ofYear + 2) / 153
	year, month, day := 400*era+int64(yearOfEra), fromMarch+3, ofYear-(153*fromMarch+2)/5+1
	if month > 12 {
		year, month = year+1, month-12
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

func appendClock(dst []byte, seconds, fraction uint64, digits int) []byte {
	hours := seconds / 3600
	if hours > 99 {
		dst, hours = AppendUint(dst, hours/100), hours%100
	}
	dst = appendWord(dst, pairs[hours&127]|':'<<16|pairs[seconds/60%60]<<24|':'<<40|pairs[seconds%60]<<48, 8)
	return appendPadded(append(dst, '.'), fraction, digits)
}

func appendTime(dst []byte, ticks int64, digits int) []byte {
	dst, size := appendSign(dst, ticks)
	return appendClock(dst, size/powersOfTen[digits], size%powersOfTen[digits], digits)
}

func appendInstant(dst []byte, seconds, fraction int64, digits int) []byte {
	days, ofDay := floorDivide(seconds, secondsPerDay)
	return appendClock(append(appendDate(dst, days), 'T'), uint64(ofDay), uint64(fraction), digits)
}

func timestampSpeller(digits int, utc bool) func(dst, raw []byte) []byte {
	perSecond := int64(powersOfTen[digits])
	return func(dst, raw []byte) []byte {
		seconds, fraction := floorDivide(int64(binary.LittleEndian.Uint64(raw)), perSecond)
		if dst = appendInstant(dst, seconds, fraction, digits); utc {
			return append(dst, 'Z')
		}
		return dst
	}
}

// JulianEpoch is the day number that an INT96 gives 1970-01-01.
const JulianEpoch = 2440588

// Int96 returns the seconds since 1970 and the nanoseconds of a legacy timestamp.
func Int96(raw []byte) (seconds, nanos int64) {
	seconds, nanos = floorDivide(int64(binary.LittleEndian.Uint64(raw)), 1e9)
	seconds += (Signed(raw[8:12]) - JulianEpoch) * secondsPerDay
	// Spark computes the day in 64-bit microseconds, which wrap for the latest instants.
	const lowestSecond, lowestNano = -9223372036855, 224192000
	if seconds < lowestSecond || seconds == lowestSecond && nanos < lowestNano {
		carry, rest := floorDivide(nanos+1<<64%1_000_000*1000, 1e9)
		return seconds + 1<<64/1_000_000 + carry, rest
	}
	return seconds, nanos
}

func appendInt96(dst, raw []byte) []byte {
	seconds, nanos := Int96(raw)
	return appendInstant(dst, seconds, nanos, 9)
}

func appendInterval(dst, raw []byte) []byte {
	dst = AppendUint(append(dst, 'P'), Unsigned(raw[:4]))
	dst = AppendUint(append(dst, 'M'), Unsigned(raw[4:8]))
	return append(appendDecimal(append(dst, "DT"...), int64(Unsigned(raw[8:])), 3), 'S')
}
