package value_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	. "pqfs/decode/pqtest"
	"pqfs/decode/value"
)

func long(n int64) []byte     { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }
func double(v float64) []byte { return long(int64(math.Float64bits(v))) }
func single(v float32) []byte { return Ints(int32(math.Float32bits(v))) }

func int96(day int32, nanos int64) []byte { return append(long(nanos), Ints(day)...) }

var (
	int32s    = schema.NewType(meta.Int32, meta.Logical{})
	int64s    = schema.NewType(meta.Int64, meta.Logical{})
	uint32s   = schema.NewType(meta.Int32, meta.Logical{Kind: meta.Integer, Bits: 32, Unsigned: true})
	uint64s   = schema.NewType(meta.Int64, meta.Logical{Kind: meta.Integer, Bits: 64, Unsigned: true})
	singles   = schema.NewType(meta.Float, meta.Logical{})
	doubles   = schema.NewType(meta.Double, meta.Logical{})
	booleans  = schema.NewType(meta.Boolean, meta.Logical{})
	int96s    = schema.NewType(meta.Int96, meta.Logical{})
	texts     = schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.String})
	cents     = schema.NewType(meta.Int32, meta.Logical{Kind: meta.Decimal, Scale: 2})
	wideCents = schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.Decimal, Scale: 2})
	dates     = schema.NewType(meta.Int32, meta.Logical{Kind: meta.Date})
	times     = schema.NewType(meta.Int32, meta.Logical{Kind: meta.Time, Digits: 3})
	micros    = schema.NewType(meta.Int64, meta.Logical{Kind: meta.Timestamp, Digits: 6})
)

func TestValuesSortAsTheSpecificationSays(t *testing.T) {
	huge := bytes.Repeat([]byte{1}, 17)
	for kind, ascending := range map[schema.Type][][]byte{
		booleans:  {{0}, {1}},
		int32s:    {Ints(math.MinInt32), Ints(-1), Ints(0), Ints(256), Ints(math.MaxInt32)},
		int64s:    {long(math.MinInt64), long(-1), long(1), long(math.MaxInt64)},
		uint32s:   {Ints(0), Ints(math.MaxInt32), Ints(math.MinInt32), Ints(-1)},
		uint64s:   {long(0), long(math.MaxInt64), long(math.MinInt64), long(-1)},
		singles:   {single(-2), single(-1), single(0), single(1e-45), single(1)},
		doubles:   {double(math.Inf(-1)), double(-5e-324), double(0), double(math.Inf(1)), double(math.NaN())},
		texts:     {{}, []byte("a"), []byte("ab"), []byte("z"), []byte("é")},
		wideCents: {append([]byte{0xFF}, huge...), {0xFF, 0}, {0x80}, {0xFF}, {0}, {0x7F}, {0, 0x80}, huge[:16], huge},
		int96s:    {int96(2440587, 86399e9), int96(2440588, 0), int96(2440588, 1), int96(2440588, 1e9)},
	} {
		for i, a := range ascending {
			for k, b := range ascending {
				if got := value.OrderOf(kind).Compare(a, b); got != cmp.Compare(i, k) {
					t.Errorf("%s: %x against %x is %d", kind.Physical, a, b, got)
				}
			}
		}
	}
}

func TestTheZerosAreEqualAndSoAreAllNaNs(t *testing.T) {
	for _, v := range []float64{0, math.NaN()} {
		if value.OrderOf(doubles).Compare(double(v), double(math.Copysign(v, -1))) != 0 {
			t.Errorf("%v differs from its negative", v)
		}
	}
}

func TestExtremesAreFoundAnywhere(t *testing.T) {
	const count = 1100
	for kind, store := range map[schema.Type]func(int) []byte{
		int32s:  func(n int) []byte { return Ints(int32(n)) },
		int64s:  func(n int) []byte { return long(int64(n)) },
		uint32s: func(n int) []byte { return Ints(int32(n) + math.MaxInt32) },
		singles: func(n int) []byte { return single(float32(n)) },
		doubles: func(n int) []byte { return double(float64(n)) },
		int96s:  func(n int) []byte { return int96(2440588+int32(n), 0) },
	} {
		for _, at := range []int{0, 511, 512, count - 1} {
			data := bytes.Repeat(store(1), count)
			copy(data[at*kind.Width:], store(-7))
			copy(data[(count-1-at)*kind.Width:], store(7))
			values := &encoding.Values{Data: data, Width: kind.Width, Len: count}
			least, greatest, _ := value.OrderOf(kind).Extremes(values)
			if !bytes.Equal(least, store(-7)) || !bytes.Equal(greatest, store(7)) {
				t.Errorf("%s, at %d: got %x and %x", kind.Physical, at, least, greatest)
			}
		}
	}
}

func TestExtremesLeaveOutNaN(t *testing.T) {
	data := slices.Concat(double(math.NaN()), double(2), double(math.NaN()))
	least, greatest, nans := value.OrderOf(doubles).Extremes(&encoding.Values{Data: data, Width: 8, Len: 3})
	if value.Float(least) != 2 || value.Float(greatest) != 2 || nans != 2 {
		t.Errorf("got %x, %x and %d NaNs", least, greatest, nans)
	}
}

type literal struct {
	kind schema.Type
	text string
}

func expectFloors(t *testing.T, floors map[literal][]byte, wantExact bool) {
	t.Helper()
	for l, want := range floors {
		got, exact, err := value.Floor(l.kind, l.text)
		if !bytes.Equal(got, want) || exact != wantExact || err != nil {
			t.Errorf("%s as %s: got %x, %t, %v, want %x", l.text, l.kind.Physical, got, exact, err, want)
		}
	}
}

func TestALiteralThatATypeHoldsIsExact(t *testing.T) {
	instant := func(text string) []byte { return long(Must(time.Parse(time.RFC3339, text)).UnixMicro()) }
	expectFloors(t, map[literal][]byte{
		{int32s, "-2147483648"}:                  Ints(math.MinInt32),
		{int32s, "2147483647"}:                   Ints(math.MaxInt32),
		{int32s, "010"}:                          Ints(10),
		{int64s, "1e3"}:                          long(1000),
		{uint64s, "18446744073709551615"}:        long(-1),
		{cents, "-1.25"}:                         Ints(-125),
		{wideCents, "1.28"}:                      {0, 0x80},
		{singles, "0.1"}:                         single(0.1),
		{doubles, "-inf"}:                        double(math.Inf(-1)),
		{booleans, "TRUE"}:                       {1},
		{texts, `\xFFa`}:                         {0xFF, 'a'},
		{dates, "1969-12-31"}:                    Ints(-1),
		{times, "01:02:03.004"}:                  Ints(3723004),
		{int96s, "1969-12-31T00:00:01"}:          int96(2440587, 1e9),
		{micros, "2024-02-29 13:05:00.25+05:30"}: instant("2024-02-29T13:05:00.25+05:30"),
		{micros, "1900-01-01T00:00-08"}:          instant("1900-01-01T00:00:00-08:00"),
	}, true)
}

func TestOtherLiteralsAreRoundedDown(t *testing.T) {
	expectFloors(t, map[literal][]byte{
		{int32s, "2.5"}:             Ints(2),
		{int32s, "-2.5"}:            Ints(-3),
		{int32s, "2147483648"}:      Ints(math.MaxInt32),
		{int32s, "-2147483649"}:     nil,
		{uint32s, "-1"}:             nil,
		{cents, "-0.001"}:           Ints(-1),
		{singles, "1e39"}:           single(math.MaxFloat32),
		{doubles, "1e-999"}:         double(0),
		{doubles, "-1e-999"}:        double(-math.SmallestNonzeroFloat64),
		{dates, "1969-12-31 12:00"}: Ints(-1),
	}, false)
}

func TestALiteralOfAnotherKindIsRefused(t *testing.T) {
	for _, l := range []literal{
		{int32s, "0x10"},
		{doubles, "1_000"},
		{booleans, "yes"},
		{dates, "2023-02-29"},
		{micros, "2024-01-01 24:00"},
		{times, "1:60"},
	} {
		if got, _, err := value.Floor(l.kind, l.text); err == nil {
			t.Errorf("%s: got %x", l.text, got)
		}
	}
}

func TestHalvesAreThoseOfIEEE754(t *testing.T) {
	for half, want := range map[uint16]float64{
		0x0001: 0x1p-24, 0x03FF: 0x1p-14 - 0x1p-24, 0x0400: 0x1p-14, 0x3C00: 1, 0xC000: -2, 0x7BFF: 65504,
		0xFC00: math.Inf(-1),
	} {
		if got := value.FromHalf(half); got != want {
			t.Errorf("%04x reads as %v", half, got)
		}
		if got := value.NearestHalf(want); got != half {
			t.Errorf("%v rounds to %04x", want, got)
		}
	}
}

func TestATieBetweenHalvesGoesToTheEvenOne(t *testing.T) {
	for half := range uint16(0x7BFF) {
		tie := (value.FromHalf(half) + value.FromHalf(half+1)) / 2
		if got := value.NearestHalf(tie); got != half+half%2 {
			t.Fatalf("%v rounds to %04x", tie, got)
		}
	}
}

func TestSpread(t *testing.T) {
	type measures struct {
		sorted      string
		overlapping int
		lookup      float64
	}
	for want, ends := range map[measures][]int32{
		{sorted: "ascending", lookup: 0.5}:              {1, 5, 5, 9},
		{sorted: "descending", lookup: 0.5}:             {6, 9, 1, 5},
		{sorted: "constant", overlapping: 2, lookup: 1}: {3, 3, 3, 3},
		{overlapping: 2, lookup: 1}:                     {1, 9, 4, 5},
		{overlapping: 2, lookup: 0.5}:                   {0, 101, 99, 200},
		{overlapping: 3, lookup: 1}:                     {0, 9, 0, 9, 0, 1000},
		{overlapping: 5, lookup: 1}:                     {0, 1000, 0, 1001, 0, 1002, 0, 1003, 0, 1004},
		{lookup: 1.0 / 3}:                               {1, 2, 7, 8, 4, 5},
	} {
		var ranges []value.Bounds
		for pair := range slices.Chunk(ends, 2) {
			ranges = append(ranges, value.Bounds{Min: Ints(pair[0]), Max: Ints(pair[1])})
		}
		s := value.OrderOf(int32s).Spread(ranges)
		if got := (measures{sorted: s.Sorted, overlapping: s.Overlapping, lookup: s.Lookup}); got != want {
			t.Errorf("%v: got %+v, want %+v", ends, got, want)
		}
	}
}
