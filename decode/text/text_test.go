package text

import (
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

func le(n int64, width int) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n))[:width] }

func unhex(s string) []byte {
	raw, _ := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	return raw
}

func fixed(width int, l meta.Logical) schema.Type {
	return schema.Type{Physical: meta.FixedLenByteArray, Width: width, Logical: l}
}

func TestValuesAreSpeltAsTheManualSays(t *testing.T) {
	double := func(v float64) []byte { return le(int64(math.Float64bits(v)), 8) }
	of := func(p meta.Type, k meta.Annotation) schema.Type { return schema.NewType(p, meta.Logical{Kind: k}) }
	doubles := of(meta.Double, 0)
	millis := schema.NewType(meta.Int32, meta.Logical{Kind: meta.Time, Digits: 3})
	for _, c := range []struct {
		t          schema.Type
		raw        []byte
		line, json string
	}{
		{doubles, double(12), "12.0", "12.0"},
		{doubles, double(math.Copysign(0, -1)), "-0.0", "-0.0"},
		{doubles, double(6e-8), "6e-8", "6e-8"},
		{doubles, double(1e21), "1e+21", "1e+21"},
		{doubles, double(math.NaN()), "NaN", `"NaN"`},
		{doubles, double(math.Inf(-1)), "-inf", `"-inf"`},
		{fixed(2, meta.Logical{Kind: meta.Float16}), unhex("662e"), "0.1", "0.1"},
		{fixed(2, meta.Logical{Kind: meta.Float16}), unhex("ff7b"), "65500.0", "65500.0"},
		{schema.NewType(meta.Int64, meta.Logical{Kind: meta.Integer, Unsigned: true}), le(-1, 8), "18446744073709551615", "18446744073709551615"},
		{of(meta.Int32, meta.Date), le(2932896, 4), "9999-12-31", `"9999-12-31"`},
		{of(meta.Int32, meta.Date), le(2932897, 4), "+10000-01-01", `"+10000-01-01"`},
		{of(meta.Int32, meta.Date), le(-800000, 4), "-0221-09-04", `"-0221-09-04"`},
		{millis, le(25*3600_000, 4), "25:00:00.000", `"25:00:00.000"`},
		{millis, le(-3600_000, 4), "-01:00:00.000", `"-01:00:00.000"`},
		{of(meta.Int96, 0), append(le(1, 8), le(value.JulianEpoch, 4)...), "1970-01-01T00:00:00.000000001", `"1970-01-01T00:00:00.000000001"`},
		{fixed(12, meta.Logical{Kind: meta.Interval}), unhex("0e000000 03000000 a50f0000"), "P14M3DT4.005S", `"P14M3DT4.005S"`},
		{fixed(16, meta.Logical{Kind: meta.UUID}), unhex("00112233445566778899aabbccddeeff"), "00112233-4455-6677-8899-aabbccddeeff", `"00112233-4455-6677-8899-aabbccddeeff"`},
		{of(meta.ByteArray, meta.String), []byte{}, `""`, `""`},
		{of(meta.ByteArray, meta.String), []byte("a\x00\\"), `a\x00\x5C`, `"a\u0000\\"`},
		{of(meta.ByteArray, meta.String), []byte("\xff"), `\xFF`, `{"hex": "ff"}`},
		{of(meta.ByteArray, 0), []byte("é,\n"), `"é,\x0A"`, `"é,\\x0A"`},
		{of(meta.ByteArray, meta.Geometry), unhex("01 01000000 000000000000f03f 0000000000000440"), "POINT (1 2.5)", `"POINT (1 2.5)"`},
		{of(meta.ByteArray, meta.Geometry), unhex("00 000003ea 00000000"), "LINESTRING Z EMPTY", `"LINESTRING Z EMPTY"`},
	} {
		for style, want := range map[Style]string{Line: c.line, JSON: c.json} {
			if got, err := For(c.t).Append(nil, c.raw, style); string(got) != want || err != nil {
				t.Errorf("%x: got %s (%v), want %s", c.raw, got, err, want)
			}
		}
	}
}

func TestFloatsMatchStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	want := func(v float64, size int) string {
		s := strconv.FormatFloat(v, 'f', -1, size)
		if !strings.Contains(s, ".") {
			s += ".0"
		}
		return s
	}
	for i := range 400_000 {
		v := math.Ldexp(1+random.Float64(), random.IntN(80)-19)
		switch i % 4 {
		case 1:
			v = -float64(1+random.IntN(1e7)) / math.Pow10(random.IntN(6))
		case 2: // few bits make ties, and powers of two have uneven gaps
			v = math.Ldexp(1+float64(random.IntN(64))/64, random.IntN(80)-19)
		case 3:
			v = math.Nextafter(math.Pow10(random.IntN(22)-5), float64(random.IntN(2))*1e30)
		}
		if got := string(AppendFloat(nil, v)); got != want(v, 64) {
			t.Fatalf("got %s, want %s", got, want(v, 64))
		}
		got := string(appendFloat32(nil, le(int64(math.Float32bits(float32(v))), 4)))
		// 2^-12 lies exactly between two candidates. numpy takes the even one, and strconv does not.
		if got != want(float64(float32(v)), 32) && got != "0.00024414062" {
			t.Fatalf("float32: got %s, want %s", got, want(float64(float32(v)), 32))
		}
	}
}

func TestEveryFloat16ReadsBack(t *testing.T) {
	for half := range int64(value.HalfInfinity) {
		spelt := string(appendFloat16(nil, le(half, 2)))
		v, err := strconv.ParseFloat(spelt, 64)
		if err != nil || value.NearestHalf(v) != uint16(half) || len(strings.Trim(spelt, "0.")) > 9 {
			t.Fatalf("%#x is spelt %s", half, spelt)
		}
	}
}

func TestIntegersDecimalsAndInstantsMatchTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	instants := For(schema.NewType(meta.Int64, meta.Logical{Kind: meta.Timestamp, Digits: 3, UTC: true}))
	for range 50_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		if got := string(AppendInt(nil, n)); got != strconv.FormatInt(n, 10) {
			t.Fatalf("got %s, want %d", got, n)
		}
		for _, millis := range []int64{n, n + random.Int64N(1e8)} {
			got, _ := instants.Append(nil, le(millis, 8), Line)
			want := time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
			if strings.TrimPrefix(string(got), "+") != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
		raw := slices.Concat(le(n, 8), le(int64(random.Uint64()), 8), le(n, 8))[:random.IntN(25)]
		scale := random.IntN(40)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		want := new(big.Rat).SetFrac(value.BigEndianInt(raw), unit).FloatString(scale)
		if got := string(appendWideDecimal(nil, raw, scale)); got != want {
			t.Fatalf("%x at scale %d: got %s, want %s", raw, scale, got, want)
		}
	}
}

// The block path must agree with the value-by-value one, and both with the standard parsers.
func TestBlocksOfStringsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	odd := []string{",", `"`, "\n", `\`, "\t", "é", "\x7f", "\x00", "\xff", strings.Repeat(`"`, 9)}
	for round := range 400 {
		v := encoding.Values{Len: 300, Width: schema.Variable, Bounds: []uint32{0}}
		for range v.Len {
			v.Data = append(v.Data, strings.Repeat("x", random.IntN(70)+round%2)...)
			if random.IntN(200) == 0 {
				v.Data = append(v.Data, odd[random.IntN(len(odd))]...)
			}
			v.Bounds = append(v.Bounds, uint32(len(v.Data)))
		}
		for _, kind := range []meta.Annotation{meta.Unannotated, meta.String} {
			for style := range NumStyles {
				format := For(schema.NewType(meta.ByteArray, meta.Logical{Kind: kind}))
				cells := Cells{Bounds: []uint32{0}}
				if err := format.AddCells(&cells, &v, style); err != nil {
					t.Fatal(err)
				}
				for i := range v.Len {
					if want, _ := format.Append(nil, v.At(i), style); string(cells.At(i)) != string(want) {
						t.Fatalf("style %d: got %q, want %q", style, cells.At(i), want)
					}
					if kind == meta.String && round < 40 && value.IsText(v.At(i)) {
						checkReadsBack(t, style, cells.At(i), string(v.At(i)))
					}
				}
			}
		}
	}
}

func checkReadsBack(t *testing.T, style Style, cell []byte, want string) {
	t.Helper()
	got := string(cell)
	if style == JSON {
		_ = json.Unmarshal(cell, &got)
	} else if fields, err := csv.NewReader(strings.NewReader(got)).Read(); style != Raw && err == nil {
		got = fields[0]
	}
	if got != want {
		t.Fatalf("%q reads back as %q, want %q", cell, got, want)
	}
}

func TestTextFromAFileStaysText(t *testing.T) {
	if got := Printable("a\x1b[2J\u202eé\u009b"); got != `a\x1B[2J\xE2\x80\xAEé\xC2\x9B` {
		t.Errorf("got %s", got)
	}
	for name, want := range map[string]string{"=1+1": `\x3D1+1`, "@a,b": `"\x40a,b"`, "\tx": `\x09x`, "a-b": "a-b"} {
		if got := string(AppendSheetCell(nil, name)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHostileGeometriesAreRefused(t *testing.T) {
	if _, err := appendWKT(nil, unhex(strings.Repeat("01 07000000 01000000", 300))); fault.KindOf(err) != fault.Limit {
		t.Errorf("deep nesting: got %v", err)
	}
	if _, err := appendWKT(nil, unhex("01 02000000 ffffffff")); fault.KindOf(err) != fault.Corrupt {
		t.Errorf("four billion points: got %v", err)
	}
}

func FuzzGeometry(f *testing.F) {
	f.Add(unhex("01 04000000 01000000 01 01000000 000000000000f03f 0000000000000440"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		wkt, err := appendWKT(nil, raw)
		if err == nil && strings.Count(string(wkt), "(") != strings.Count(string(wkt), ")") {
			t.Errorf("unbalanced: %s", wkt)
		}
	})
}
