package tuning

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parquet-go/bitpack/unsafecast"
	pqencoding "github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// form is the physical type that a writer gives a column.
type form struct {
	physical meta.Type
	width    int
}

// formOf returns a column's form. Only decimals and INT96 timestamps change in a rewrite.
func formOf(t schema.Type, decimalsAsIntegers bool) form {
	switch {
	case t.Physical == meta.Int96:
		return form{meta.Int64, 8}
	case t.Kind != meta.Decimal || t.Precision <= 0 || t.Precision > 38:
		return form{t.Physical, t.Width}
	case decimalsAsIntegers && t.Precision <= 9:
		return form{meta.Int32, 4}
	case decimalsAsIntegers && t.Precision <= 18:
		return form{meta.Int64, 8}
	default:
		bitsWithSign := math.Ceil(float64(t.Precision)*math.Log2(10)) + 1
		return form{meta.FixedLenByteArray, int(math.Ceil(bitsWithSign / 8))}
	}
}

// encodings lists those that fit, the fastest to read first.
func (f form) encodings() []meta.Encoding {
	usual := []meta.Encoding{meta.RLEDictionary, meta.Plain}
	switch f.physical {
	case meta.Boolean:
		return []meta.Encoding{meta.Plain, meta.RLE}
	case meta.Int32, meta.Int64:
		return append(usual, meta.DeltaBinaryPacked, meta.ByteStreamSplit)
	case meta.ByteArray:
		return append(usual, meta.DeltaLengthByteArray, meta.DeltaByteArray)
	case meta.FixedLenByteArray:
		if f.width > pqencoding.MaxFixedLenByteArraySize {
			return usual
		}
		return append(usual, meta.DeltaByteArray, meta.ByteStreamSplit)
	default:
		return append(usual, meta.ByteStreamSplit)
	}
}

// convert returns the values of a type in the form.
func (f form) convert(t schema.Type, v *encoding.Values) *encoding.Values {
	if f == (form{t.Physical, t.Width}) {
		return v
	}
	converted := &encoding.Values{Len: v.Len, Width: f.width, Data: make([]byte, 0, v.Len*f.width)}
	for i := range v.Len {
		high, low := asInteger(t, v.At(i))
		var bytes [16]byte
		if f.physical == meta.FixedLenByteArray {
			binary.BigEndian.PutUint64(bytes[:], uint64(high))
			binary.BigEndian.PutUint64(bytes[8:], low)
			converted.Data = append(converted.Data, bytes[16-f.width:]...)
		} else {
			binary.LittleEndian.PutUint64(bytes[:], low)
			converted.Data = append(converted.Data, bytes[:f.width]...)
		}
	}
	return converted
}

// asInteger returns a decimal's digits, or an INT96's nanoseconds, as 128 bits.
func asInteger(t schema.Type, raw []byte) (high int64, low uint64) {
	switch {
	case t.Physical == meta.Int96:
		seconds, nanos := value.Int96(raw)
		return 0, uint64(seconds*1e9 + nanos)
	case t.IsInteger():
		n := value.Signed(raw)
		return n >> 63, uint64(n)
	default:
		return value.Int128(raw)
	}
}

var encoders = map[meta.Encoding]pqencoding.Encoding{
	meta.Plain:                &plain.Encoding{},
	meta.RLE:                  &rle.Encoding{BitWidth: 1},
	meta.DeltaBinaryPacked:    &delta.BinaryPackedEncoding{},
	meta.DeltaLengthByteArray: &delta.LengthByteArrayEncoding{},
	meta.DeltaByteArray:       &delta.ByteArrayEncoding{},
	meta.ByteStreamSplit:      &bytestreamsplit.Encoding{},
}

// encode takes values of the form, and any of its encodings but the dictionary.
func (f form) encode(id meta.Encoding, v *encoding.Values) ([]byte, error) {
	encoder := encoders[id]
	switch {
	case v.Len == 0:
		return nil, nil
	case f.physical == meta.Boolean:
		return encoder.EncodeBoolean(nil, packBits(v.Data))
	case f.physical == meta.ByteArray:
		return encoder.EncodeByteArray(nil, v.Data, v.Bounds)
	case id == meta.Plain || f.width == 0:
		return v.Data, nil
	case f.physical == meta.FixedLenByteArray:
		return encoder.EncodeFixedLenByteArray(nil, v.Data, f.width)
	case f.width == 4: // floats are split into streams just as integers are
		return encoder.EncodeInt32(nil, unsafecast.Slice[int32](v.Data))
	default:
		return encoder.EncodeInt64(nil, unsafecast.Slice[int64](v.Data))
	}
}

func packBits(booleans []byte) []byte {
	packed := make([]byte, (len(booleans)+7)/8)
	for i, b := range booleans {
		packed[i/8] |= b << (i % 8)
	}
	return packed
}

func encodeIndices(indices []int32) ([]byte, error) {
	if len(indices) == 0 {
		return nil, nil
	}
	return new(rle.DictionaryEncoding).EncodeInt32(nil, indices)
}

// encodeLevels returns a page's two kinds of level as they precede its values.
func encodeLevels(c *schema.Column, p *page) ([]byte, error) {
	out, err := appendLevels(nil, p.repetition, c.MaxRepetition)
	if err != nil {
		return nil, err
	}
	return appendLevels(out, p.definition, c.MaxDefinition)
}

func appendLevels(out []byte, levels []uint8, highest uint8) ([]byte, error) {
	if len(levels) == 0 {
		return out, nil
	}
	encoder := rle.Encoding{BitWidth: bits.Len8(highest)}
	encoded, err := encoder.EncodeLevels(nil, levels)
	if err != nil {
		return nil, err
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(len(encoded)))
	return append(out, encoded...), nil
}
