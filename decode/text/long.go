package text

import (
	"encoding/hex"
	"io"
	"unicode/utf8"

	"pqfs/decode/value"
)

// pieceSize is how much of a long value is spelt at a time.
const pieceSize = 128 << 10

// Write writes what Append would append, in pieces, for a value whose text is too long to hold.
func (f Format) Write(w io.Writer, raw []byte, style Style) error {
	switch {
	case len(raw) <= pieceSize || f.spell != nil || style == Raw:
		whole, err := f.Append(nil, raw, style)
		if err == nil {
			_, err = w.Write(whole)
		}
		return err
	case f.class == geometry:
		return writeWKT(w, raw)
	default:
		return f.spellingOf(raw, style).write(w, raw)
	}
}

// spelling is how one long string is written. It depends on all the string's bytes.
type spelling struct {
	start, end string
	escape     func(dst, piece []byte) []byte // nil if the bytes stand for themselves
	quote      func(dst, piece []byte) []byte
}

func (f Format) spellingOf(raw []byte, style Style) spelling {
	if f.class == utf8Text && style == JSON && !utf8.Valid(raw) {
		return spelling{start: hexStart, end: hexEnd, quote: hex.AppendEncode}
	}
	s := spelling{start: `"`, end: `"`, quote: AppendDoubled}
	needsQuotes := ",\"\n\r"
	if f.class == anyBytes || style == Line && !value.IsText(raw) {
		s.escape = appendEscapedBytes
		needsQuotes = `,"`
	}
	if style == JSON {
		s.quote = appendJSONEscaped
	} else if !containsAny(raw, needsQuotes) {
		s.start = ""
		s.end = ""
	}
	return s
}

func (s spelling) write(w io.Writer, raw []byte) error {
	var escaped []byte
	out := []byte(s.start)
	for len(raw) > 0 {
		piece := raw[:pieceEnd(raw)]
		raw = raw[len(piece):]
		if s.escape != nil {
			escaped = s.escape(escaped[:0], piece)
			piece = escaped
		}
		out = s.quote(out, piece)
		if len(raw) == 0 {
			out = append(out, s.end...)
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
		out = out[:0]
	}
	return nil
}

// pieceEnd cuts no character in two, as its halves would be escaped.
func pieceEnd(raw []byte) int {
	if len(raw) <= pieceSize {
		return len(raw)
	}
	for end := pieceSize; end > pieceSize-utf8.UTFMax; end-- {
		if utf8.RuneStart(raw[end]) {
			return end
		}
	}
	return pieceSize
}

// writeWKT takes a geometry that is long enough to have a comma, and so quotes in any style.
func writeWKT(w io.Writer, raw []byte) error {
	r := wkbReader{src: raw, out: []byte{'"'}, sink: w}
	if _, err := r.whole(); err != nil {
		return err
	}
	_, err := w.Write(append(r.out, '"'))
	return err
}
