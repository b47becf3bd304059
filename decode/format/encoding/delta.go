package encoding

import (
	"math"

	"github.com/parquet-go/bitpack/unsafecast"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/schema"
)

// deltas decodes DELTA_BINARY_PACKED. It sums in 64 bits and then narrows, because DuckDB packs
// the deltas of an INT32 in up to 33 bits.
func (d *Decoder) deltas[T int32 | int64](count int, what string) []T {
	blockSize := d.uvarint()
	miniblocks := d.uvarint()
	total := d.uvarint()
	value := d.varint()
	switch {
	case d.err != nil:
	case total != uint64(count):
		d.corrupt("the delta header counts %d %s, and the page %d", total, what, count)
	case count > 1 && (miniblocks == 0 || blockSize > math.MaxInt32 || blockSize < miniblocks ||
		blockSize%miniblocks != 0 || blockSize/miniblocks%8 != 0):
		d.corrupt("a block of %d values does not split into %d miniblocks", blockSize, miniblocks)
	}
	if d.err != nil {
		return nil
	}
	d.note("delta header: %d %s, blocks of %d in %d miniblocks, first value %d",
		count, what, blockSize, miniblocks, value)
	out := d.arena.Alloc[T](count)
	if count == 0 {
		return out
	}
	out[0] = T(value)
	// A miniblock may be of any size, so it is unpacked in parts that stay in the processor's cache.
	const mostAtOnce = 512
	scratch := d.arena.Alloc[int64](min(count, mostAtOnce))
	for rest := out[1:]; len(rest) > 0 && d.err == nil; {
		minDelta := d.varint()
		widths := d.take(int(miniblocks), "miniblock widths")
		if d.Explain != nil {
			d.note("block: smallest delta %d, bit widths %v", minDelta, widths)
		}
		for _, width := range widths {
			if len(rest) == 0 {
				break // the widths of unused miniblocks may be anything
			}
			if width > 64 {
				d.corrupt("bit width %d is above 64", width)
			}
			size := int(blockSize / miniblocks)
			n := min(size, len(rest))
			end := d.pos + size*int(width)/8
			for mini := rest[:n]; len(mini) > 0 && d.err == nil; {
				part := scratch[:min(len(mini), len(scratch))]
				d.unpack(part, int(width), len(part)*int(width)/8)
				for i, delta := range part {
					value += minDelta + delta
					mini[i] = T(value)
				}
				mini = mini[len(part):]
			}
			d.pos = min(end, len(d.src))
			rest = rest[n:]
			if d.Explain != nil {
				d.note("miniblock: %d deltas of %d bits", n, width)
			}
		}
	}
	return out
}

func (d *Decoder) deltaIntegers(t schema.Type, count int) Values {
	if t.Width == 4 {
		return Values{Len: count, Width: 4, Data: unsafecast.Slice[byte](d.deltas[int32](count, "values"))}
	}
	return Values{Len: count, Width: 8, Data: unsafecast.Slice[byte](d.deltas[int64](count, "values"))}
}

func (d *Decoder) deltaLengths(_ schema.Type, count int) Values {
	return d.lengthsThenBytes(count, "lengths", "values")
}

func (d *Decoder) lengthsThenBytes(count int, lengthsName, bytesName string) Values {
	lengths := d.deltas[int32](count, lengthsName)
	if d.err != nil {
		return Values{}
	}
	v := Values{Len: count, Width: schema.Variable, Bounds: d.arena.Alloc[uint32](count + 1)}
	total := 0
	for i, length := range lengths {
		v.Bounds[i] = uint32(total)
		total += int(uint32(length))
	}
	v.Bounds[count] = uint32(total)
	v.Data = d.take(total, bytesName)
	d.note("the bytes of %d %s", count, bytesName)
	return v
}

// deltaPrefixes decodes DELTA_BYTE_ARRAY, where each value starts with some bytes of the one before. A
// first pass checks and adds up the lengths, so that the second can copy into one buffer.
func (d *Decoder) deltaPrefixes(t schema.Type, count int) Values {
	prefixes := d.deltas[int32](count, "prefix lengths")
	suffixes := d.lengthsThenBytes(count, "suffix lengths", "suffixes")
	if d.err != nil {
		return Values{}
	}
	bounds := d.arena.Alloc[uint32](count + 1)
	total := 0
	length := 0
	for i, prefix := range prefixes {
		if prefix < 0 || int(prefix) > length {
			d.corrupt("value %d shares %d bytes with a value of %d", i, prefix, length)
			return Values{}
		}
		length = int(prefix) + int(suffixes.Bounds[i+1]-suffixes.Bounds[i])
		if t.Width != schema.Variable && length != t.Width {
			d.corrupt("value %d has %d bytes, not %d", i, length, t.Width)
			return Values{}
		}
		bounds[i] = uint32(total)
		total += length
	}
	if total > math.MaxInt32 {
		d.fail(fault.Limit, "the page's values expand to %d bytes, past the limit of 2 GiB", total)
		return Values{}
	}
	bounds[count] = uint32(total)
	data := d.arena.Bytes(total)
	previous := uint32(0)
	for i, prefix := range prefixes {
		value := data[bounds[i]:bounds[i+1]]
		copy(value[:prefix], data[previous:])
		copy(value[prefix:], suffixes.At(i))
		previous = bounds[i]
	}
	return Values{Len: count, Width: t.Width, Data: data, Bounds: bounds}
}
