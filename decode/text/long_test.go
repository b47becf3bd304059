package text_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// pieceBoundary is where Write first cuts a long value.
const pieceBoundary = 128 << 10

func formatOf(kind meta.Annotation) text.Format {
	return text.For(schema.NewType(meta.ByteArray, meta.Logical{Kind: kind}))
}

func expectWriteEqualsAppend(t *testing.T, kind meta.Annotation, raw []byte) {
	t.Helper()
	for style := range text.NumStyles {
		want, appendErr := formatOf(kind).Append(nil, raw, style)
		var got bytes.Buffer
		writeErr := formatOf(kind).Write(&got, raw, style)
		if appendErr != nil || writeErr != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("kind %d, style %d, %d bytes that end in %q: the texts differ (%v, %v)",
				kind, style, len(raw), raw[len(raw)-12:], appendErr, writeErr)
		}
	}
}

func TestWriteEqualsAppendWithCharactersAcrossPieces(t *testing.T) {
	characters := []string{"é", "\u2028", "😀", `"`, ",", "\r\n", "\x00", `\`, "\xFF", "\x80\x80\x80\x80\x80"}
	for _, character := range characters {
		for before := range len(character) + 1 {
			raw := []byte(strings.Repeat("a", pieceBoundary-before) + character + "z")
			expectWriteEqualsAppend(t, meta.String, raw)
			expectWriteEqualsAppend(t, meta.Unannotated, raw)
		}
	}
}

func TestWriteEqualsAppendWhenOneByteDecidesTheQuoting(t *testing.T) {
	filler := strings.Repeat("a", 2*pieceBoundary)
	for _, raw := range []string{filler, "," + filler, filler + "\r", "\n" + filler + "\xC3"} {
		expectWriteEqualsAppend(t, meta.String, []byte(raw))
		expectWriteEqualsAppend(t, meta.Unannotated, []byte(raw))
	}
}

// lineString is well-known binary.
func lineString(points int) []byte {
	raw := binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, uint32(points))
	for n := range 2 * points {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(float64(n)/7))
	}
	return raw
}

func TestWriteEqualsAppendForGeometries(t *testing.T) {
	expectWriteEqualsAppend(t, meta.Geometry, lineString(2))
	expectWriteEqualsAppend(t, meta.Geometry, lineString(9000))
	collectionOfTwo := []byte{1, 7, 0, 0, 0, 2, 0, 0, 0}
	expectWriteEqualsAppend(t, meta.Geography, append(collectionOfTwo, bytes.Repeat(lineString(4500), 2)...))
}

func TestALongGeometryThatEndsEarlyIsCorrupt(t *testing.T) {
	raw := lineString(9000)
	err := formatOf(meta.Geometry).Write(new(bytes.Buffer), raw[:len(raw)-1], text.CSV)
	if fault.KindOf(err) != fault.Corrupt {
		t.Errorf("got %v", err)
	}
}
