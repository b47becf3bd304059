package encoding

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/bitpack"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Decoder is a cursor over a decompressed page. Its first error sticks, and makes results void. It is for
// one goroutine.
type Decoder struct {
	arena *buffer.Arena
	src   []byte
	pos   int
	err   error

	// Explain, if set, is told what each run of bytes is. The runs tile what has been consumed.
	Explain   func(offset, size int, what string)
	explained int
}

// NewDecoder returns a decoder whose results live in arena or in src.
func NewDecoder(arena *buffer.Arena, src []byte) *Decoder { return new(Decoder).Reset(arena, src) }

// Reset makes d a new decoder, and returns it.
func (d *Decoder) Reset(arena *buffer.Arena, src []byte) *Decoder {
	if cap(src)-len(src) < buffer.Padding { // bitpack's assembly reads past its input
		src = append(arena.Bytes(len(src))[:0], src...)
	}
	*d = Decoder{arena: arena, src: src}
	return d
}

// Err is the first error met.
func (d *Decoder) Err() error { return d.err }

// Pos is the number of bytes consumed.
func (d *Decoder) Pos() int { return d.pos }

// Left is the number of bytes not consumed.
func (d *Decoder) Left() int { return len(d.src) - d.pos }

// Skip passes over the bytes that are left, and explains them.
func (d *Decoder) Skip(what string) {
	d.pos = len(d.src)
	d.note("%s", what)
}

// note explains the bytes consumed since the last note. Loops check Explain first, as passing
// the arguments allocates.
func (d *Decoder) note(format string, args ...any) {
	if d.Explain != nil && d.err == nil && d.pos > d.explained {
		d.Explain(d.explained, d.pos-d.explained, fmt.Sprintf(format, args...))
		d.explained = d.pos
	}
}

func (d *Decoder) fail(kind fault.Kind, format string, args ...any) {
	if d.err == nil {
		d.err = kind.New("%s", fmt.Sprintf(format, args...))
	}
}

func (d *Decoder) corrupt(format string, args ...any) {
	d.fail(fault.Corrupt, "corrupt at byte %d of the page's data: %s", d.pos, fmt.Sprintf(format, args...))
}

// has checks a size before it is trusted.
func (d *Decoder) has(size int, what string) bool {
	if size < 0 || size > d.Left() {
		d.corrupt("%d bytes are left for %s of %d", d.Left(), what, size)
	}
	return d.err == nil
}

func (d *Decoder) take(size int, what string) []byte {
	if !d.has(size, what) {
		return nil
	}
	d.pos += size
	return d.src[d.pos-size : d.pos]
}

// fixed reads a little-endian integer of up to eight bytes.
func (d *Decoder) fixed(size int, what string) uint64 {
	var word [8]byte
	copy(word[:], d.take(size, what))
	return binary.LittleEndian.Uint64(word[:])
}

func (d *Decoder) uvarint() uint64 {
	n, size := binary.Uvarint(d.src[d.pos:])
	if size <= 0 {
		d.corrupt("the data ends before all values are read")
		return 0
	}
	d.pos += size
	return n
}

func (d *Decoder) varint() int64 {
	n := d.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// within confines decode to the next size bytes.
func (d *Decoder) within(size int, what string, decode func()) {
	if !d.has(size, what) {
		return
	}
	whole := d.src
	d.src = whole[:d.pos+size]
	decode()
	d.Skip("unused")
	d.src = whole
}

// unpack reads len(dst) bit-packed values, and passes over stored bytes if the page has them all.
// Writers may leave out the padding of the last group.
func (d *Decoder) unpack[T int32 | int64](dst []T, width, stored int) {
	if !d.has((len(dst)*width+7)/8, "bit-packed values") {
		return
	}
	if width == 0 {
		clear(dst)
	} else {
		bitpack.Unpack(dst, d.src[d.pos:], uint(width))
	}
	d.pos += min(stored, d.Left())
}

type valueEncoding struct {
	types  []meta.Type // nil for all
	decode func(d *Decoder, t schema.Type, count int) Values
}

var valueEncodings = map[meta.Encoding]valueEncoding{
	meta.Plain:                {nil, (*Decoder).plain},
	meta.RLE:                  {[]meta.Type{meta.Boolean}, (*Decoder).rleBooleans},
	meta.DeltaBinaryPacked:    {[]meta.Type{meta.Int32, meta.Int64}, (*Decoder).deltaIntegers},
	meta.DeltaLengthByteArray: {[]meta.Type{meta.ByteArray}, (*Decoder).deltaLengths},
	meta.DeltaByteArray:       {[]meta.Type{meta.ByteArray, meta.FixedLenByteArray}, (*Decoder).deltaPrefixes},
	meta.ByteStreamSplit: {
		[]meta.Type{meta.Int32, meta.Int64, meta.Float, meta.Double, meta.FixedLenByteArray},
		(*Decoder).byteStreams,
	},
	meta.ALP: {[]meta.Type{meta.Float, meta.Double}, (*Decoder).alp},
}

// Values decodes count values in any encoding but a dictionary's.
func (d *Decoder) Values(id meta.Encoding, t schema.Type, count int) Values {
	e, known := valueEncodings[id]
	switch {
	case d.err != nil:
	case t.Physical < meta.Boolean || t.Physical > meta.FixedLenByteArray:
		d.fail(fault.Unsupported, "unsupported physical type %s", t.Physical)
	case !known || e.types != nil && !slices.Contains(e.types, t.Physical):
		d.fail(fault.Unsupported, "unsupported encoding %s for %s", id, t.Physical)
	case count == 0 && d.Left() == 0: // an all-null page may omit the encoding's header
		return d.plain(t, 0)
	default:
		return e.decode(d, t, count)
	}
	return Values{}
}
