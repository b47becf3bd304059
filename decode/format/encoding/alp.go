package encoding

import (
	"encoding/binary"
	"math"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/schema"
)

// The specification fixes these as correctly rounded literals, in the precision of the column.
var (
	tens64 = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
	}
	tenths64 = [...]float64{
		1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9,
		1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18,
	}
	tens32   = [...]float32{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}
	tenths32 = [...]float32{1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10}
)

// alp decodes floats that are stored as integers times a power of ten. They come in vectors, each with its
// own powers, and with the values that do not fit them stored whole as exceptions.
func (d *Decoder) alp(t schema.Type, count int) Values {
	mode := d.fixed(1, "the ALP header")
	integers := d.fixed(1, "the ALP header")
	logSize := d.fixed(1, "the ALP header")
	total := d.fixed(4, "the ALP header")
	switch {
	case mode != 0 || integers != 0:
		d.fail(fault.Unsupported, "unsupported ALP mode %d with integer encoding %d", mode, integers)
	case logSize < 3 || logSize > 15:
		d.corrupt("ALP vectors cannot have 2^%d values", logSize)
	case total != uint64(count):
		d.corrupt("the ALP header counts %d values, and the page %d", total, count)
	}
	if d.err != nil {
		return Values{}
	}
	size := 1 << logSize
	vectors := (count + size - 1) / size
	base := d.pos
	d.note("ALP header: %d values in vectors of %d", count, size)
	offsets := d.take(4*vectors, "vector offsets")
	d.note("offsets of %d vectors", vectors)
	vectorHeader := 5 + t.Width // exponent, factor, count of exceptions and bit width, and the reference
	if !d.has(vectors*vectorHeader, "vector headers") {
		return Values{}
	}
	v := Values{Len: count, Width: t.Width, Data: d.arena.Bytes(count * t.Width)}
	scratch := d.arena.Alloc[int64](min(size, count))
	for i := 0; i < vectors && d.err == nil; i++ {
		if offset := int(binary.LittleEndian.Uint32(offsets[4*i:])); offset != d.pos-base {
			d.corrupt("vector %d is at offset %d, not %d", i, d.pos-base, offset)
		}
		vector := v.Slice(i*size, min((i+1)*size, count))
		d.alpVector(i, &vector, scratch[:vector.Len])
	}
	return v
}

func (d *Decoder) alpVector(index int, v *Values, integers []int64) {
	const header = "a vector's header"
	exponent := int(d.fixed(1, header))
	factor := int(d.fixed(1, header))
	exceptions := int(d.fixed(2, header))
	reference := int64(d.fixed(v.Width, header))
	width := int(d.fixed(1, header))
	powers := len(tens64)
	if v.Width == 4 {
		reference = int64(int32(reference))
		powers = len(tens32)
	}
	if exponent >= powers || factor > exponent || width > 8*v.Width {
		d.corrupt("vector %d has exponent %d, factor %d and bit width %d", index, exponent, factor, width)
	}
	d.note("vector %d: exponent %d, factor %d, %d exceptions, frame of reference %d",
		index, exponent, factor, exceptions, reference)
	d.unpack(integers, width, (v.Len*width+7)/8)
	if d.err != nil {
		return
	}
	d.note("%d integers of %d bits", v.Len, width)
	for i, n := range integers {
		if v.Width == 4 {
			value := float32(float32(int32(n+reference))*tens32[factor]) * tenths32[exponent]
			binary.LittleEndian.PutUint32(v.Data[4*i:], math.Float32bits(value))
		} else {
			value := float64(float64(n+reference)*tens64[factor]) * tenths64[exponent]
			binary.LittleEndian.PutUint64(v.Data[8*i:], math.Float64bits(value))
		}
	}
	d.alpExceptions(index, v, exceptions)
}

// alpExceptions overwrites those of a vector's values that are stored whole.
func (d *Decoder) alpExceptions(index int, v *Values, exceptions int) {
	positions := d.take(2*exceptions, "exception positions")
	d.note("positions of %d exceptions", exceptions)
	values := d.take(exceptions*v.Width, "exceptions")
	d.note("%d exceptions, stored whole", exceptions)
	for i := 0; i < exceptions && d.err == nil; i++ {
		if at := int(binary.LittleEndian.Uint16(positions[2*i:])); at < v.Len {
			copy(v.At(at), values[i*v.Width:])
		} else {
			d.corrupt("vector %d of %d values has an exception at %d", index, v.Len, at)
		}
	}
}
