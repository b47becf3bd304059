package text

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pqfs/decode/format/schema"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// below sets the high bit of the first byte of word that is less than limit, and maybe of later ones.
func below(word, limit uint64) uint64 { return (word - limit*lowBits) &^ word & highBits }

// equal is below for the first byte that equals value.
func equal(word, value uint64) uint64 { return below(word^value*lowBits, 1) }

func needsCSVQuotes(field []byte) bool {
	const longField = 48 // from here on, four vectorised passes repay their calls
	if len(field) >= longField {
		return containsAny(field, ",\"\n\r")
	}
	var found uint64
	for ; len(field) >= 8; field = field[8:] {
		word := binary.LittleEndian.Uint64(field)
		found |= equal(word, ',') | equal(word, '"') | equal(word, '\n') | equal(word, '\r')
	}
	for _, b := range field {
		// The constant has a bit for each of the four characters, which are all below 64.
		found |= uint64(1<<','|1<<'"'|1<<'\n'|1<<'\r') >> b & 1
	}
	return found != 0
}

// containsAny is bytes.ContainsAny with one vectorised pass for each byte sought.
func containsAny(text []byte, sought string) bool {
	for i := range len(sought) {
		if bytes.IndexByte(text, sought[i]) >= 0 {
			return true
		}
	}
	return false
}

// AppendCSV appends a field, in quotes if it needs them.
func AppendCSV(dst, field []byte) []byte {
	if len(field) > 0 && !needsCSVQuotes(field) {
		return append(dst, field...)
	}
	return append(AppendDoubled(append(dst, '"'), field), '"')
}

// AppendDoubled appends some of a CSV field that is in quotes.
func AppendDoubled(dst, field []byte) []byte {
	quotes := bytes.Count(field, []byte{'"'})
	dst = slices.Grow(dst, len(field)+quotes+1)
	if quotes > len(field)/16 { // JSON, say: a call for each quote would cost more
		out := dst[:cap(dst)]
		n := len(dst)
		for _, b := range field {
			out[n] = b
			out[n+1] = '"'
			n += 1 + int((uint32(b^'"')-1)>>31) // keeps the second byte only after a quote, without a branch
		}
		return dst[:n]
	}
	for ; quotes > 0; quotes-- {
		end := bytes.IndexByte(field, '"') + 1
		dst = append(append(dst, field[:end]...), '"')
		field = field[end:]
	}
	return append(dst, field...)
}

// AppendJSON appends valid UTF-8 as a JSON string.
func AppendJSON(dst, text []byte) []byte {
	return append(appendJSONEscaped(append(dst, '"'), text), '"')
}

func appendJSONEscaped(dst, text []byte) []byte {
	for {
		plain := plainJSON(text)
		dst = append(dst, text[:plain]...)
		if plain == len(text) {
			return dst
		}
		if short := strings.IndexByte("\"\\\n\r\t", text[plain]); short >= 0 {
			dst = append(dst, '\\', `"\nrt`[short])
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), text[plain:plain+1])
		}
		text = text[plain+1:]
	}
}

// plainJSON is the number of leading bytes that need no escape.
func plainJSON(text []byte) int {
	n := 0
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		if found := below(word, ' ') | equal(word, '"') | equal(word, '\\'); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// AppendJSONBytes appends a JSON string or, as JSON cannot hold invalid UTF-8, {"hex": "..."}.
func AppendJSONBytes(dst, raw []byte) []byte {
	if utf8.Valid(raw) {
		return AppendJSON(dst, raw)
	}
	return appendHex(dst, raw)
}

const hexStart, hexEnd = `{"hex": "`, `"}`

func appendHex(dst, raw []byte) []byte {
	return append(hex.AppendEncode(append(dst, hexStart...), raw), hexEnd...)
}

func appendEscape(dst []byte, b byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '\\', 'x', digits[b>>4], digits[b&15])
}

func appendEscapedBytes(dst, raw []byte) []byte {
	for len(raw) > 0 {
		b := raw[0]
		size := 1
		if b >= 0xC2 { // the lowest byte that starts a character of several
			_, size = utf8.DecodeRune(raw)
		}
		switch {
		case size > 1:
			dst = append(dst, raw[:size]...)
		case b < ' ' || b >= 0x7F || b == '\\':
			dst = appendEscape(dst, b)
		default:
			dst = append(dst, b)
		}
		raw = raw[size:]
	}
	return dst
}

// Printable escapes what a terminal would act on: controls, direction marks and invalid UTF-8.
func Printable(s string) string {
	var out []byte
	kept := 0
	for i := 0; i < len(s); {
		if s[i] >= ' ' && s[i] < 0x7F {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out = append(out, s[kept:i]...)
			for _, b := range []byte(s[i : i+size]) {
				out = appendEscape(out, b)
			}
			kept = i + size
		}
		i += size
	}
	if out == nil {
		return s
	}
	return string(out) + s[kept:]
}

// AppendSheetCell appends a CSV field that a spreadsheet will not run as a formula.
func AppendSheetCell(dst []byte, s string) []byte {
	s = Printable(s)
	if s != "" && strings.IndexByte("=+-@", s[0]) >= 0 {
		s = string(appendEscape(nil, s[0])) + s[1:]
	}
	return AppendCSV(dst, []byte(s))
}

// AppendSheetValue appends a statistic to a report table. Numbers and dates keep their sign.
func AppendSheetValue(dst []byte, t schema.Type, raw []byte) []byte {
	if f := For(t); f.spell != nil && t.Holds(raw) {
		return f.spell(dst, raw)
	}
	return AppendSheetCell(dst, Bare(t, raw))
}

// ValidName returns a name as it is or, if it is not UTF-8, spelt as bytes are.
func ValidName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return string(appendEscapedBytes(nil, []byte(name)))
}
