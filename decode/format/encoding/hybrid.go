package encoding

import (
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/bitpacked"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// run reads the header of one run of the RLE and bit-packing hybrid. It returns the number of
// values, at most want, and either the value that they repeat or the bytes that they are packed in.
func (d *Decoder) run(width, want int) (count int, repeated uint64, packedSize int, packed bool) {
	header := d.uvarint()
	length := int(min(header>>1, 1<<32))
	if header&1 == 1 {
		return min(8*length, want), 0, length * width, true
	}
	return min(length, want), d.fixed((width+7)/8, "a repeated value"), 0, false
}

func (d *Decoder) noteRun(count, width int, repeated uint64, packed bool) {
	if packed {
		d.note("bit-packed run: %d values of %d bits", count, width)
	} else {
		d.note("RLE run: %d times the value %d", count, repeated)
	}
}

// repeat fills dst. After the first few values it doubles what is done, as copy is faster than a loop.
func repeat[T uint8 | int32](dst []T, value T) {
	const seed = 32
	for i := range dst[:min(len(dst), seed)] {
		dst[i] = value
	}
	for done := seed; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// smallHybrid decodes count values of at most highest. It returns nil if the first run shows that
// they all equal usual, which saves most pages the memory for their levels.
func (d *Decoder) smallHybrid(count int, highest uint8, usual int) []uint8 {
	width := bits.Len8(highest)
	var dst []uint8
	for done := 0; done < count && d.err == nil; {
		n, repeated, size, packed := d.run(width, count-done)
		allUsual := !packed && n == count && int(repeated) == usual
		if dst == nil && !allUsual && d.err == nil {
			dst = d.arena.Bytes(count)
		}
		switch {
		case d.err != nil || allUsual:
		case packed:
			d.unpackSmall(dst[done:done+n], highest, size)
		case repeated > uint64(highest):
			d.corrupt("level %d is above the column's maximum, %d", repeated, highest)
		default:
			repeat(dst[done:done+n], uint8(repeated))
		}
		if d.Explain != nil {
			d.noteRun(n, width, repeated, packed)
		}
		done += n
	}
	return dst
}

// unpackSmall is unpack for values of a byte each, none of which may be above highest.
func (d *Decoder) unpackSmall(dst []uint8, highest uint8, stored int) {
	width := bits.Len8(highest)
	if !d.has((len(dst)*width+7)/8, "bit-packed levels") {
		return
	}
	if src := d.src[d.pos:]; width == 1 {
		spreadBits(dst, src)
	} else {
		var window uint64
		var most uint8
		have := 0 // the bits in window
		for i := range dst {
			if have < width {
				window |= uint64(src[0]) << have
				src = src[1:]
				have += 8
			}
			dst[i] = uint8(window) & (1<<width - 1)
			window >>= width
			have -= width
			most = max(most, dst[i])
		}
		if most > highest {
			d.corrupt("level %d is above the column's maximum, %d", most, highest)
		}
	}
	d.pos += min(stored, d.Left())
}

// LevelsV1 decodes count levels of a version 1 page. It may return nil if they all equal usual.
func (d *Decoder) LevelsV1(id meta.Encoding, count int, highest, usual uint8) []uint8 {
	switch {
	case highest == 0:
		return nil
	case id == meta.RLE:
		size := int(d.fixed(4, "the levels' length"))
		d.note("length of the levels: %d bytes", size)
		return d.LevelsV2(size, count, highest, usual)
	case id == meta.BitPacked:
		return d.legacyLevels(count, highest)
	}
	d.fail(fault.Unsupported, "unsupported encoding %s for levels", id)
	return nil
}

// LevelsV2 is LevelsV1 for levels whose size is known.
func (d *Decoder) LevelsV2(size, count int, highest, usual uint8) (levels []uint8) {
	d.within(size, "levels", func() {
		if highest > 0 {
			levels = d.smallHybrid(count, highest, int(usual))
		}
	})
	return levels
}

func (d *Decoder) legacyLevels(count int, highest uint8) []uint8 {
	width := bits.Len8(highest)
	src := d.take((count*width+7)/8, "BIT_PACKED levels")
	if d.err != nil {
		return nil
	}
	levels, err := (&bitpacked.Encoding{BitWidth: width}).DecodeLevels(d.arena.Bytes(count+8), src)
	if err != nil {
		d.corrupt("%v", err)
		return nil
	}
	levels = levels[:count]
	if count > 0 && slices.Max(levels) > highest {
		d.corrupt("level %d is above the column's maximum, %d", slices.Max(levels), highest)
	}
	d.note("BIT_PACKED: %d values of %d bits", count, width)
	return levels
}

func (d *Decoder) rleBooleans(t schema.Type, count int) Values {
	v := Values{Len: count, Width: t.Width}
	size := int(d.fixed(4, "the booleans' length"))
	d.note("length of the runs: %d bytes", size)
	const noUsual = -1 // values, unlike levels, are wanted even if they are all the same
	d.within(size, "booleans", func() { v.Data = d.smallHybrid(count, 1, noUsual) })
	return v
}

// Indices decodes count indices into a dictionary with the given number of entries.
func (d *Decoder) Indices(count, entries int) []int32 {
	if d.err != nil || count == 0 && d.Left() == 0 {
		return nil
	}
	width := int(d.fixed(1, "the bit width"))
	if width > 32 {
		d.corrupt("bit width %d is above 32", width)
	}
	d.note("bit width: %d", width)
	indices := d.arena.Alloc[int32](count)
	for done := 0; done < count && d.err == nil; {
		n, repeated, size, packed := d.run(width, count-done)
		run := indices[done : done+n]
		highest := repeated
		if packed {
			d.unpack(run, width, size)
			if 1<<width > entries { // otherwise no index of this width can be too high
				highest = uint64(largest(run))
			}
		} else {
			repeat(run, int32(repeated))
		}
		if n > 0 && highest >= uint64(entries) {
			d.corrupt("index %d is outside a dictionary of %d entries", highest, entries)
		}
		if d.Explain != nil {
			d.noteRun(n, width, repeated, packed)
		}
		done += n
	}
	return indices
}

// largest keeps four maxima, so that each comparison need not wait for the one before.
func largest(indices []int32) uint32 {
	var a, b, c, d uint32
	for ; len(indices) >= 4; indices = indices[4:] {
		a = max(a, uint32(indices[0]))
		b = max(b, uint32(indices[1]))
		c = max(c, uint32(indices[2]))
		d = max(d, uint32(indices[3]))
	}
	for _, index := range indices {
		a = max(a, uint32(index))
	}
	return max(a, b, c, d)
}
