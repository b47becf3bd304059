package encoding

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go"
	reference "github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bitpacked"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unhex(s string) []byte { return must(hex.DecodeString(strings.ReplaceAll(s, " ", ""))) }

func typeOf(physical meta.Type) schema.Type {
	if physical == meta.FixedLenByteArray {
		return schema.Type{Physical: physical, Width: 5}
	}
	return schema.NewType(physical, meta.Logical{})
}

// explained returns a decoder that holds its explanation to tile the bytes.
func explained(t *testing.T, src []byte) *Decoder {
	d := NewDecoder(nil, src)
	end := 0
	d.Explain = func(offset, size int, what string) {
		if offset != end || size <= 0 {
			t.Fatalf("%q is at %d+%d, after %d", what, offset, size, end)
		}
		end += size
	}
	t.Cleanup(func() {
		if d.Err() == nil && end != d.Pos() {
			t.Errorf("%d bytes were explained, and %d consumed", end, d.Pos())
		}
	})
	return d
}

// runs returns numbers of a bit width, in runs and alone.
func runs(random *rand.Rand, width int) (numbers []uint64) {
	for range random.IntN(300) {
		number := random.Uint64() >> (64 - width)
		repeats := 1 + random.IntN(40)*random.IntN(8)/7/4*random.IntN(9)
		numbers = append(numbers, slices.Repeat([]uint64{number}, repeats)...)
	}
	return numbers
}

func encode(e reference.Encoding, physical meta.Type, values [][]byte) []byte {
	data := slices.Concat(values...)
	offsets := []uint32{0}
	for i, v := range values {
		offsets = append(offsets, offsets[i]+uint32(len(v)))
	}
	switch physical {
	case meta.Int32:
		return must(e.EncodeInt32(nil, unsafecast.Slice[int32](data)))
	case meta.Int64:
		return must(e.EncodeInt64(nil, unsafecast.Slice[int64](data)))
	case meta.ByteArray:
		return must(e.EncodeByteArray(nil, data, offsets))
	default:
		return must(e.EncodeFixedLenByteArray(nil, data, 5))
	}
}

func TestValuesThatParquetGoEncodesReadBack(t *testing.T) {
	for e, types := range map[reference.Encoding][]meta.Type{
		&parquet.Plain:                {meta.Int32, meta.Int64, meta.ByteArray, meta.FixedLenByteArray},
		&parquet.DeltaBinaryPacked:    {meta.Int32, meta.Int64},
		&parquet.DeltaLengthByteArray: {meta.ByteArray},
		&parquet.DeltaByteArray:       {meta.ByteArray, meta.FixedLenByteArray},
		&parquet.ByteStreamSplit:      {meta.Int32, meta.Int64, meta.FixedLenByteArray},
	} {
		random := rand.New(rand.NewPCG(uint64(e.Encoding()), 1))
		for _, physical := range types {
			for width := range 65 {
				kind := typeOf(physical)
				var want [][]byte
				for _, n := range runs(random, width) {
					size := kind.Width
					if size == schema.Variable {
						size = int(n % 9)
					}
					want = append(want, binary.LittleEndian.AppendUint64(nil, n)[:size])
				}
				d := explained(t, encode(e, physical, want))
				got := d.Values(meta.Encoding(e.Encoding()), kind, len(want))
				for i := range want {
					if d.Err() != nil || !bytes.Equal(got.At(i), want[i]) {
						t.Fatalf("%s, %s, %d bits: value %d is wrong (%v)", e, physical, width, i, d.Err())
					}
				}
			}
		}
	}
}

func TestLevelsIndicesAndBooleansThatParquetGoEncodesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 310 {
		width := round%31 + 1
		var indices []int32
		var levels, flags []uint8
		for _, n := range runs(random, width) {
			indices = append(indices, int32(n))
			levels = append(levels, uint8(n))
			flags = append(flags, uint8(n&1))
		}
		runs := must((&rle.Encoding{BitWidth: width}).EncodeInt32(nil, indices))
		d := explained(t, append([]byte{byte(width)}, runs...))
		if got := d.Indices(len(indices), 1<<width); !slices.Equal(got, indices) || d.Err() != nil {
			t.Fatalf("indices of %d bits: %v", width, d.Err())
		}
		if len(levels) == 0 || slices.Max(levels) == 0 {
			continue
		}
		highest := slices.Max(levels)
		hybrid := must((&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(nil, levels))
		if got := explained(t, hybrid).LevelsV2(len(hybrid), len(levels), highest, 0); !slices.Equal(got, levels) {
			t.Fatalf("levels up to %d", highest)
		}
		legacy := must((&bitpacked.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(nil, levels))
		if got := explained(t, legacy).LevelsV1(meta.BitPacked, len(levels), highest, 0); !slices.Equal(got, levels) {
			t.Fatalf("BIT_PACKED levels up to %d", highest)
		}
		packed := make([]byte, (len(flags)+7)/8)
		for i, flag := range flags {
			packed[i/8] |= flag << (i % 8)
		}
		for _, e := range []reference.Encoding{&parquet.Plain, &parquet.RLE} {
			d := explained(t, must(e.EncodeBoolean(nil, packed)))
			got := d.Values(meta.Encoding(e.Encoding()), typeOf(meta.Boolean), len(flags))
			if !slices.Equal(got.Data, flags) {
				t.Fatalf("%s booleans: %v", e, d.Err())
			}
		}
	}
}

// The worked example of AlpEncoding.md: 15000, an exception, 25000 and 3335, with e=4 and f=3.
var alpExample = slices.Concat(unhex("00 00 0a 04000000 04000000 04 03 0100 070d000000000000 0f"),
	binary.LittleEndian.AppendUint64(nil, 11665|11665<<15|21665<<30), unhex("0100 000000000000f87f"))

func TestExamplesOfTheSpecification(t *testing.T) {
	got := unsafecast.Slice[float64](explained(t, alpExample).Values(meta.ALP, typeOf(meta.Double), 4).Data)
	if len(got) != 4 || got[0] != 1500 || !math.IsNaN(got[1]) || got[2] != 2500 || got[3] != 333.5 {
		t.Errorf("ALP doubles: %v", got)
	}
	alpFloats := unhex("00 00 03 02000000 04000000 01 00 0000 fbffffff 04 a0")
	floats := explained(t, alpFloats).Values(meta.ALP, typeOf(meta.Float), 2)
	if got := unsafecast.Slice[float32](floats.Data); !slices.Equal(got, []float32{-0.5, 0.5}) {
		t.Errorf("ALP floats: %v", got)
	}
	levels := explained(t, []byte{0b00000101, 0b00111001, 0b01110111}).LevelsV1(meta.BitPacked, 8, 7, 0)
	if !slices.Equal(levels, []byte{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("BIT_PACKED: %v", levels)
	}
}

// DuckDB computes an INT32's deltas in 64 bits, so the jump from the least to the greatest takes 33.
func TestDeltasOfThirtyThreeBits(t *testing.T) {
	src := binary.AppendVarint(unhex("8001 04 03"), math.MinInt32)
	src = append(binary.AppendVarint(src, -math.MaxUint32), 33, 0, 0, 0)
	src = append(binary.LittleEndian.AppendUint64(src, 2*math.MaxUint32), make([]byte, 124)...)
	got := unsafecast.Slice[int32](explained(t, src).Values(meta.DeltaBinaryPacked, typeOf(meta.Int32), 3).Data)
	if !slices.Equal(got, []int32{math.MinInt32, math.MaxInt32, math.MinInt32}) {
		t.Errorf("got %v", got)
	}
}

func FuzzValues(f *testing.F) {
	words := [][]byte{[]byte("apple"), []byte("apply"), []byte("berry")}
	f.Add(uint8(meta.ALP), uint8(meta.Double), uint16(4), alpExample)
	f.Add(uint8(meta.RLE), uint8(meta.Boolean), uint16(9), unhex("04000000 03 a5 02 01"))
	deltas := encode(&parquet.DeltaBinaryPacked, meta.Int32, [][]byte{{1, 0, 0, 0}, {9, 9, 0, 0}})
	f.Add(uint8(meta.DeltaBinaryPacked), uint8(meta.Int32), uint16(2), deltas)
	f.Add(uint8(meta.ByteStreamSplit), uint8(meta.FixedLenByteArray), uint16(3), slices.Concat(words...))
	for _, e := range []reference.Encoding{&parquet.Plain, &parquet.DeltaLengthByteArray, &parquet.DeltaByteArray} {
		f.Add(uint8(e.Encoding()), uint8(meta.ByteArray), uint16(3), encode(e, meta.ByteArray, words))
	}
	f.Fuzz(func(t *testing.T, id, physical uint8, count uint16, src []byte) {
		d := explained(t, src)
		if v := d.Values(meta.Encoding(id%11), typeOf(meta.Type(physical%8)), int(count)); d.Err() == nil {
			size := 0
			for i := range int(count) {
				size += len(v.At(i))
			}
			if size != v.Size() {
				t.Errorf("the values have %d bytes, and claim %d", size, v.Size())
			}
		}
	})
}

func FuzzLevels(f *testing.F) {
	f.Add(uint8(3), uint16(9), unhex("05000000 03 e4e4 02 01"))
	f.Add(uint8(7), uint16(9), unhex("03 03 88c6fa 02 01"))
	f.Fuzz(func(t *testing.T, highest uint8, count uint16, src []byte) {
		for _, id := range []meta.Encoding{meta.RLE, meta.BitPacked} {
			d := explained(t, src)
			levels := d.LevelsV1(id, int(count), highest, 0)
			if d.Err() == nil && len(levels) > 0 && slices.Max(levels) > highest {
				t.Errorf("a level is above %d", highest)
			}
		}
		d := explained(t, src)
		indices := d.Indices(int(count), int(highest))
		if d.Err() == nil && len(indices) > 0 && largest(indices) >= uint32(highest) {
			t.Errorf("an index is outside %d entries", highest)
		}
	})
}
