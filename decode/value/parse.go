package value

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Floor returns the greatest value of a type that is not above a literal, or nil if there is none.
// The literal need not be a value that the type can hold: exact says whether it is. The error says
// what the literal should have been.
func Floor(t schema.Type, literal string) (floor []byte, exact bool, err error) {
	switch {
	case t.IsFloat():
		return floatFloor(t.Width, literal)
	case t.IsInteger() || t.Kind == meta.Decimal || t.Physical == meta.Int96:
		return integerFloor(t, strings.TrimSpace(literal))
	default:
		floor, err = parseBytes(t, literal)
		return floor, true, err
	}
}

// HasTwoReadings reports whether a literal with \xNN may also mean the string of these very characters.
func HasTwoReadings(t schema.Type, literal string) bool {
	return t.IsString() && !IsText(unescapeBytes(literal))
}

// IsNumber reports whether a literal is a finite number.
func IsNumber(literal string) bool { return patterns().number.MatchString(literal) }

// IsInstant reports whether a literal is a date, with or without a time.
func IsInstant(literal string) bool { return patterns().instant.MatchString(literal) }

// IsGeometry reports whether a literal is well-known text.
func IsGeometry(literal string) bool { return patterns().geometry.MatchString(literal) }

func unescapeBytes(literal string) []byte {
	raw := []byte{}
	for i := 0; i < len(literal); i++ {
		if strings.HasPrefix(literal[i:], `\x`) && i+4 <= len(literal) {
			if b, err := hex.DecodeString(literal[i+2 : i+4]); err == nil {
				raw = append(raw, b[0])
				i += 3
				continue
			}
		}
		raw = append(raw, literal[i])
	}
	return raw
}

func parseBytes(t schema.Type, literal string) ([]byte, error) {
	switch raw := unescapeBytes(literal); {
	case t.Physical == meta.Boolean:
		value, err := strconv.ParseBool(strings.ToLower(literal))
		if err != nil {
			return nil, errors.New("true or false")
		}
		if value {
			return []byte{1}, nil
		}
		return []byte{0}, nil
	case t.Kind == meta.UUID:
		raw, err := hex.DecodeString(strings.ReplaceAll(literal, "-", ""))
		if err != nil || len(raw) != 16 {
			return nil, errors.New("a UUID")
		}
		return raw, nil
	case t.Kind == meta.Interval && !patterns().interval.MatchString(literal):
		return nil, errors.New("an interval such as P14M3DT4.005S")
	case t.IsGeometry() && !strings.HasSuffix(literal, ")") && !strings.HasSuffix(literal, " EMPTY"):
		return nil, errors.New("a geometry such as POINT (1 2)")
	case t.IsString() && IsText(raw):
		return append([]byte{}, literal...), nil
	default: // types without an order are compared by their text
		return raw, nil
	}
}

// literalPatterns are the forms that literals take.
type literalPatterns struct{ number, clock, instant, interval, geometry *regexp.Regexp }

// patterns compiles them on first use, as most commands parse no literal.
var patterns = sync.OnceValue(func() literalPatterns {
	const (
		date  = `([-+]?\d{4,10})-(\d\d?)-(\d\d?)`          // year, month, day
		clock = `(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d*)?))?` // hours, minutes, seconds
		zone  = `(?:Z|UTC|([-+])(\d\d):?([0-5]\d)?)`       // sign, hours, minutes
		shape = `(?:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)`
	)
	return literalPatterns{
		number:   regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`),
		clock:    regexp.MustCompile(`^(-?)` + clock + `$`),
		instant:  regexp.MustCompile(`^(?i)` + date + `(?:[T ]` + clock + ` ?` + zone + `?)?$`),
		interval: regexp.MustCompile(`^P(0|[1-9]\d*)M(0|[1-9]\d*)DT(0|[1-9]\d*)\.\d{3}S$`),
		geometry: regexp.MustCompile(`^` + shape + `(?: ZM?| M)? (?:EMPTY|\(.*\))$`),
	}
})

var errNumber = errors.New("a number")

// nonFinite reads NaN and the infinities.
func nonFinite(literal string) (float64, bool) {
	v, err := strconv.ParseFloat(literal, 64)
	return v, err == nil && (math.IsNaN(v) || math.IsInf(v, 0))
}

// floatFloor rounds to the column's own precision, so that the text of a value finds it.
func floatFloor(width int, literal string) (floor []byte, exact bool, err error) {
	literal = strings.TrimSpace(literal)
	v, special := nonFinite(literal)
	if !special && !patterns().number.MatchString(literal) {
		return nil, false, errNumber
	}
	if !special {
		v, _ = strconv.ParseFloat(literal, max(8*width, 32)) // out of range, it gives an infinity
	}
	bits := math.Float64bits(v)
	switch {
	case width == 4:
		bits = uint64(math.Float32bits(float32(v)))
	case width == 2 && math.IsNaN(v):
		bits = halfNaN
	case width == 2:
		bits = uint64(NearestHalf(v))
	}
	raw := func(bits uint64) []byte { return binary.LittleEndian.AppendUint64(nil, bits)[:width] }
	// A finite literal that rounds to an infinity or to zero is not that value. Its floor is the float on
	// its lower side: the largest finite one, -inf, the negative one nearest to zero, or zero.
	switch rounded := Float(raw(bits)); {
	case special:
	case math.IsInf(rounded, 1):
		return raw(bits - 1), false, nil
	case math.IsInf(rounded, -1):
		return raw(bits), false, nil
	case rounded == 0 && rational(literal).Sign() < 0:
		return raw(bits + 1), false, nil
	case rounded == 0 && rational(literal).Sign() > 0:
		return raw(bits), false, nil
	}
	return raw(bits), true, nil
}

func rational(digits string) *big.Rat {
	if r, ok := new(big.Rat).SetString(digits); ok { // leading zeros do not make it octal
		return r
	}
	return new(big.Rat)
}

func power(base, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
}

// inUnits returns a literal in the units that the type counts in.
func inUnits(t schema.Type, literal string) (value *big.Rat, err error) {
	unit := new(big.Rat).SetInt(power(10, t.Digits+t.Scale))
	switch v, special := nonFinite(literal); {
	case t.Kind == meta.Time:
		value, err = parseClock(literal)
	case t.Kind == meta.Date:
		unit.SetFrac64(1, SecondsPerDay)
		value, err = parseInstant(literal)
	case t.Kind == meta.Timestamp:
		value, err = parseInstant(literal)
	case t.Physical == meta.Int96:
		unit.SetInt64(1e9)
		value, err = parseInstant(literal)
	case special && v < 0: // an infinity or NaN stands for a number that is past the end of any type
		value = rational("-1e9999")
	case special:
		value = rational("1e9999")
	case patterns().number.MatchString(literal):
		value = rational(literal)
	default:
		err = errNumber
	}
	if err != nil {
		return nil, err
	}
	return value.Mul(value, unit), nil
}

func clockSeconds(hours, minutes, seconds string) *big.Rat {
	total := rational(hours)
	for _, part := range []string{minutes, seconds} {
		total.Add(total.Mul(total, big.NewRat(60, 1)), rational(part))
	}
	return total
}

func parseClock(literal string) (*big.Rat, error) {
	m := patterns().clock.FindStringSubmatch(literal)
	if m == nil {
		return nil, errors.New("a time such as 13:05:00.250")
	}
	seconds := clockSeconds(m[2], m[3], m[4])
	if m[1] == "-" {
		seconds.Neg(seconds)
	}
	return seconds, nil
}

// parseInstant returns seconds since 1970. Without an offset, a literal is in UTC.
func parseInstant(literal string) (*big.Rat, error) {
	wrong := errors.New("a date or timestamp such as 2024-03-09 or 2024-03-09T13:05:00Z")
	m := patterns().instant.FindStringSubmatch(literal)
	if m == nil {
		return nil, wrong
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // an absent hour is 0
		return n
	}
	month := time.Month(number(m[2]))
	day := number(m[3])
	hour := number(m[4])
	midnight := time.Date(number(m[1]), month, day, 0, 0, 0, 0, time.UTC)
	if midnight.Day() != day || midnight.Month() != month || hour > 23 { // Date turns 30 February into March
		return nil, wrong
	}
	seconds := clockSeconds(m[4], m[5], m[6])
	toUTC := clockSeconds(m[8], m[9], "")
	if m[7] == "+" {
		toUTC.Neg(toUTC)
	}
	seconds.Add(seconds, toUTC)
	return seconds.Add(seconds, big.NewRat(midnight.Unix(), 1)), nil
}

func integerFloor(t schema.Type, literal string) (floor []byte, exact bool, err error) {
	value, err := inUnits(t, literal)
	if err != nil {
		return nil, false, err
	}
	n := new(big.Int).Div(value.Num(), value.Denom())
	if t.Physical == meta.Int96 {
		floor, exact = int96Floor(n)
		return floor, exact && value.IsInt(), nil
	}
	width := t.Width
	if width == schema.Variable {
		width = n.BitLen()/8 + 1
	}
	floor, exact = clamp(n, width, t.Unsigned)
	if t.IsInteger() {
		slices.Reverse(floor)
	}
	return floor, exact && value.IsInt(), nil
}

// clamp returns the greatest big-endian integer of a width that is not above n, or nil.
func clamp(n *big.Int, width int, unsigned bool) (floor []byte, exact bool) {
	count := power(256, width)
	lowest := new(big.Int)
	if !unsigned {
		lowest.Neg(lowest.Rsh(count, 1))
	}
	highest := new(big.Int).Add(lowest, count)
	highest.Sub(highest, big.NewInt(1))
	if n.Cmp(lowest) < 0 {
		return nil, false
	}
	exact = n.Cmp(highest) <= 0
	if !exact {
		n = highest
	}
	return new(big.Int).Mod(n, count).FillBytes(make([]byte, width)), exact
}

func int96Floor(nanos *big.Int) (floor []byte, exact bool) {
	const nanosPerDay = 86400e9
	// Int96 reads an instant below the range of 64-bit microseconds as one that has wrapped.
	wrap := new(big.Int).Mul(power(2, 63), big.NewInt(1000))
	if nanos.CmpAbs(wrap) > 0 && nanos.Sign() < 0 {
		nanos.Sub(nanos, wrap.Lsh(wrap, 1)) // Int96 will add it back
	}
	days, ofDay := new(big.Int).DivMod(nanos, big.NewInt(nanosPerDay), new(big.Int))
	day, exact := clamp(days.Add(days, big.NewInt(JulianEpoch)), 4, false)
	if day == nil {
		return nil, false
	}
	if !exact {
		ofDay.SetInt64(math.MaxInt64)
	}
	slices.Reverse(day)
	return append(binary.LittleEndian.AppendUint64(nil, ofDay.Uint64()), day...), exact
}
