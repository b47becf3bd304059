package encoding

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

func (d *Decoder) plain(t schema.Type, count int) Values {
	v := Values{Len: count, Width: t.Width}
	switch t.Physical {
	case meta.Boolean:
		if packed := d.take((count+7)/8, "booleans"); d.err == nil {
			v.Data = d.arena.Bytes(count)
			spreadBits(v.Data, packed)
		}
		d.note("%d booleans, one bit each", count)
	case meta.ByteArray:
		d.plainByteArrays(&v)
	default:
		v.Data = d.take(count*t.Width, "values")
		d.note("%d values of %d bytes", count, t.Width)
	}
	return v
}

func (d *Decoder) plainByteArrays(v *Values) {
	if !d.has(4*v.Len, "lengths") {
		return
	}
	src := d.src
	bounds := d.arena.Alloc[uint32](v.Len + 1)
	pos := d.pos
	for i := range v.Len {
		if pos+4 > len(src) {
			pos = len(src) + 1 // it fails below, as a last value that is too long does
			break
		}
		bounds[i] = uint32(pos)
		pos += 4 + int(binary.LittleEndian.Uint32(src[pos:]))
	}
	if pos > len(src) {
		d.corrupt("the lengths of %d values add up to more than the %d bytes left", v.Len, d.Left())
		return
	}
	bounds[v.Len] = uint32(pos)
	v.Data = src
	v.Bounds = bounds
	v.Gap = 4
	d.pos = pos
	d.note("%d values, each after its length: %d bytes of lengths, %d of content", v.Len, 4*v.Len, v.Size())
}

// spreadBits turns each bit, lowest first, into a byte.
func spreadBits(dst, packed []byte) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		// Each byte of the product keeps one bit, which the addition carries to its top.
		kept := uint64(packed[i/8]) * 0x0101010101010101 & 0x8040201008040201
		binary.LittleEndian.PutUint64(dst[i:], (kept+0x7F7F7F7F7F7F7F7F)>>7&0x0101010101010101)
	}
	for ; i < len(dst); i++ {
		dst[i] = packed[i/8] >> (i % 8) & 1
	}
}

func (d *Decoder) byteStreams(t schema.Type, count int) Values {
	v := Values{Len: count, Width: t.Width}
	// A stream's length is the page's size over the width, so spare bytes would shift them all.
	if d.Left() != count*t.Width {
		d.corrupt("%d bytes are not %d streams of %d", d.Left(), t.Width, count)
	}
	if d.err != nil || d.Left() == 0 {
		return v
	}
	src := d.src[d.pos:]
	dst := d.arena.Bytes(d.Left())
	var split bytestreamsplit.Encoding
	var err error
	switch t.Width {
	case 4:
		var out []float32
		out, err = split.DecodeFloat(unsafecast.Slice[float32](dst), src)
		v.Data = unsafecast.Slice[byte](out)
	case 8:
		var out []float64
		out, err = split.DecodeDouble(unsafecast.Slice[float64](dst), src)
		v.Data = unsafecast.Slice[byte](out)
	default:
		v.Data, err = split.DecodeFixedLenByteArray(dst, src, t.Width)
	}
	if err != nil {
		d.corrupt("%v", err)
	}
	for stream := range t.Width {
		d.pos += count
		d.note("stream %d: byte %d of each of %d values", stream, stream, count)
	}
	return v
}
