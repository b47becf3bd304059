package record_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/record"
)

// lineString returns a geometry and its text. All its coordinates but the first are 0.
func lineString(first, points int) (wkb []byte, wkt string) {
	const littleEndian, lineStringType = 1, 2
	wkb = append([]byte{littleEndian}, Ints(lineStringType, int32(points))...)
	wkb = binary.LittleEndian.AppendUint64(wkb, math.Float64bits(float64(first)))
	wkb = append(wkb, make([]byte, 8*(2*points-1))...)
	return wkb, fmt.Sprintf("LINESTRING (%d 0%s)", first, strings.Repeat(", 0 0", points-1))
}

func TestAGeometrysPreviewIsCutOnlyIfItGoesOn(t *testing.T) {
	const kept = 256
	// With 48 points, the texts have from 254 to 257 bytes. The last line is written in pieces.
	for first, points := range map[int]int{1: 2, 1e3: 48, 1e4: 48, 1e5: 48, 1e6: 48, 2: 40_000} {
		wkb, wkt := lineString(first, points)
		element := Annotated(Leaf("g", meta.Required, meta.ByteArray), meta.Geometry, Struct{})
		f := Open(Build(1, 1, []Struct{element}, []Page{DataPage(1, meta.Plain, Strings(string(wkb)))}))
		got := Must(record.Previews(t.Context(), f, record.Fields(f.Schema)[0], 1))[0]
		want := record.Preview{Text: wkt[:min(len(wkt), kept)], Cut: len(wkt) > kept}
		if got != want {
			t.Errorf("a text of %d bytes: got %d, cut: %t", len(wkt), len(got.Text), got.Cut)
		}
	}
}
