// Package text spells values: once for each type, for CSV, JSON and reports alike.
//
// A Format turns a value's stored bytes into text in a Style. There are three ways in, which must give the
// same text: Append for one value, AddCells for a run of them, and Write for one that is too long to hold.
//
// Spelling is most of an export's time. So numbers are built eight digits at a time, and short copies are
// done with wide loads and stores. Those may touch a slice's spare capacity, which must hold nothing that
// is still wanted.
package text

import (
	"math"
	"unicode/utf8"
	"uuid"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Style is where a value's text is going.
type Style uint8

// The styles.
const (
	Line Style = iota // a CSV field that grep can read
	CSV               // a CSV field with strings unaltered
	JSON
	Raw // the stored bytes
	NumStyles
)

// class says what quoting a type's text can need. The order matters: up to token, CSV needs none.
type class uint8

const (
	literal  class = iota // none
	float                 // JSON quotes, unless it is finite
	token                 // JSON quotes
	utf8Text              // any
	anyBytes              // any, after \xNN escapes
	geometry              // any, and it may not parse
)

// Format spells the values of one type. It is for one goroutine.
type Format struct {
	class class
	spell func(dst, raw []byte) []byte                  // for literal, float and token
	bulk  func(Format, *Cells, *encoding.Values, Style) // if set, it is AddCells for every style but Raw

	// Alphabet has every character that a value's text can have in the Line style. It is empty if any can.
	Alphabet string
}

// The alphabets.
const (
	wholeNumbers = "0123456789-"
	decimals     = wholeNumbers + "."
	floats       = decimals + "+eNainf"
	instants     = decimals + "+:TZ"
	intervals    = decimals + "PMDTS"
	uuids        = wholeNumbers + "abcdef"
	booleans     = "truefals"
)

// IsBytes reports whether a value's text is its stored bytes, but for quotes and \xNN escapes.
func (f Format) IsBytes() bool { return f.class == utf8Text || f.class == anyBytes }

// For returns a type's format.
func For(t schema.Type) Format {
	switch {
	case t.IsString():
		return Format{class: utf8Text}
	case t.IsGeometry():
		return Format{class: geometry}
	case t.Kind == meta.Decimal:
		return Format{class: token, spell: decimalSpeller(t), Alphabet: decimals}
	case t.Kind == meta.Date:
		return Format{class: token, spell: appendStoredDate, Alphabet: instants}
	case t.Kind == meta.Time:
		return Format{class: token, spell: timeSpeller(t.Digits), Alphabet: instants}
	case t.Kind == meta.Timestamp:
		c := &calendar{digits: t.Digits, utc: t.UTC}
		return Format{class: token, spell: c.appendTimestamp, Alphabet: instants}
	case t.Kind == meta.Interval:
		return Format{class: token, spell: appendInterval, Alphabet: intervals}
	case t.Kind == meta.UUID:
		return Format{class: token, spell: appendUUID, Alphabet: uuids}
	case t.Kind == meta.Float16:
		return Format{class: float, spell: appendFloat16, Alphabet: floats}
	case t.IsInteger() && t.Unsigned:
		return Format{class: literal, spell: appendUnsigned, bulk: addIntegers, Alphabet: wholeNumbers}
	case t.IsInteger():
		return Format{class: literal, spell: appendSigned, bulk: addIntegers, Alphabet: wholeNumbers}
	case t.Physical == meta.Boolean:
		return Format{class: literal, spell: appendBoolean, Alphabet: booleans}
	case t.Physical == meta.Int96:
		c := &calendar{digits: 9}
		return Format{class: token, spell: c.appendInt96, Alphabet: instants}
	case t.Physical == meta.Float:
		return Format{class: float, spell: appendFloat32, Alphabet: floats}
	case t.Physical == meta.Double:
		return Format{class: float, spell: appendDouble, bulk: addDoubles, Alphabet: floats}
	}
	return Format{class: anyBytes}
}

// Append spells one value, which must have its type's size. Only a geometry can fail.
func (f Format) Append(dst, raw []byte, style Style) ([]byte, error) {
	start := len(dst)
	switch {
	case style == Raw:
		return append(dst, raw...), nil
	case f.class == literal, f.class <= token && style != JSON:
		return f.spell(dst, raw), nil
	case f.class == float:
		dst = f.spell(dst, raw)
		if dst[len(dst)-1] <= '9' { // NaN and inf end in a letter
			return dst, nil
		}
		return append(f.spell(append(dst[:start], '"'), raw), '"'), nil
	case f.class == token:
		return append(f.spell(append(dst, '"'), raw), '"'), nil
	case f.class == utf8Text && style == JSON:
		return AppendJSONBytes(dst, raw), nil
	case f.class == utf8Text && (style == CSV || value.IsText(raw)):
		return AppendCSV(dst, raw), nil
	case f.class == geometry:
		var err error
		if dst, err = appendWKT(dst, raw); err != nil {
			return dst[:start], err
		}
	default:
		dst = appendEscapedBytes(dst, raw)
	}
	// The quoted form is built after the bare one, and moved over it.
	bare := len(dst)
	if style == JSON {
		dst = AppendJSON(dst, dst[start:])
	} else {
		dst = AppendCSV(dst, dst[start:])
	}
	return append(dst[:start], dst[bare:]...), nil
}

// AppendBound spells a statistic for JSON. Bytes that are no value of the type appear in hex.
func AppendBound(dst []byte, t schema.Type, raw []byte) []byte {
	if t.Holds(raw) {
		if out, err := For(t).Append(dst, raw, JSON); err == nil {
			return out
		}
	}
	return appendHex(dst, raw)
}

// Bare spells a value without quotes. Bytes that are no value of the type are escaped.
func Bare(t schema.Type, raw []byte) string {
	switch f := For(t); {
	case !t.Holds(raw):
	case f.spell != nil:
		return string(f.spell(nil, raw))
	case f.class == utf8Text && value.IsText(raw):
		return string(raw)
	case f.class == geometry:
		if wkt, err := appendWKT(nil, raw); err == nil {
			return string(wkt)
		}
	}
	return string(appendEscapedBytes(nil, raw))
}

// Brief spells a value for a report: safe on a terminal, and cut if it is long.
func Brief(t schema.Type, raw []byte) string {
	const longest = 48
	spelt := Bare(t, raw)
	start := spelt[:min(len(spelt), utf8.UTFMax*(longest+1))] // enough to tell whether it is too long
	if runes := []rune(start); len(runes) > longest {
		spelt = string(runes[:longest]) + "..."
	}
	if For(t).spell == nil {
		return "'" + Printable(spelt) + "'"
	}
	return spelt
}

// AppendBrief appends what Brief returns.
func AppendBrief(dst []byte, t schema.Type, raw []byte) []byte {
	// Up to the size of a DECIMAL(38), a value's text is too short to be cut, and needs no string in
	// between.
	if f := For(t); f.spell != nil && t.Holds(raw) && len(raw) <= 16 && t.Scale <= 38 {
		return f.spell(dst, raw)
	}
	return append(dst, Brief(t, raw)...)
}

func decimalSpeller(t schema.Type) func(dst, raw []byte) []byte {
	scale := t.Scale
	if t.IsBytes() {
		return func(dst, raw []byte) []byte { return appendWideDecimal(dst, raw, scale) }
	}
	return func(dst, raw []byte) []byte { return appendDecimal(dst, value.Signed(raw), scale) }
}

func timeSpeller(digits int) func(dst, raw []byte) []byte {
	return func(dst, raw []byte) []byte { return appendTime(dst, value.Signed(raw), digits) }
}

func appendStoredDate(dst, raw []byte) []byte { return appendDate(dst, value.Signed(raw)) }
func appendSigned(dst, raw []byte) []byte     { return AppendInt(dst, value.Signed(raw)) }
func appendUnsigned(dst, raw []byte) []byte   { return AppendUint(dst, value.Unsigned(raw)) }

func appendDouble(dst, raw []byte) []byte {
	return AppendFloat(dst, math.Float64frombits(value.Unsigned(raw)))
}

func appendBoolean(dst, raw []byte) []byte {
	if raw[0] != 0 {
		return append(dst, "true"...)
	}
	return append(dst, "false"...)
}

func appendUUID(dst, raw []byte) []byte {
	dst, _ = uuid.UUID(raw).AppendText(dst) // it cannot fail
	return dst
}
