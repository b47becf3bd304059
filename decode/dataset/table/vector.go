package table

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"pqfs/decode/base/fault"
	"pqfs/decode/source"
)

// MostDeleted is the most rows that may be deleted from one file. Their numbers then take 128 MiB.
const MostDeleted = 1 << 24

// ErrTooManyDeleted is the error for more than MostDeleted.
var ErrTooManyDeleted = fault.Limit.New("more than 16,777,216 rows are deleted from one file")

// VectorFrame is the size of the length before a stored deletion vector, and the checksum after it.
const VectorFrame = 8

// ReadVector reads a deletion vector that is said to have count rows. Both formats store one in the same way.
// The size includes the frame.
func (h *Home) ReadVector(ctx context.Context, resolved string, offset, size, count int64) (rows []int64, err error) {
	const largest = 64 << 20 // twice what MostDeleted scattered rows take
	err = h.Use(ctx, resolved, func(object source.Object) error {
		if offset < 0 || size < VectorFrame || size > object.Size()-offset {
			return fault.Corrupt.New("a deletion vector of %d bytes at %d is outside the file", size, offset)
		}
		if size > largest {
			return fault.Limit.New("a deletion vector is larger than 64 MiB")
		}
		framed := make([]byte, size)
		if err := object.ReadAt(ctx, framed, offset); err != nil {
			return err
		}
		vector := framed[4 : size-4]
		if int(binary.BigEndian.Uint32(framed)) != len(vector) {
			return fault.Corrupt.New("the deletion vector at %d does not have the size that the log says", offset)
		}
		if binary.BigEndian.Uint32(framed[size-4:]) != crc32.ChecksumIEEE(vector) {
			return fault.Corrupt.New("the deletion vector at %d does not match its checksum", offset)
		}
		rows, err = DecodeVector(vector, count)
		return err
	})
	return rows, err
}

// The numbers that start a deletion vector, and the two kinds of Roaring bitmap.
const (
	vectorMagic       = 1681511377
	cookieWithoutRuns = 12346
	cookieWithRuns    = 12347
)

// DecodeVector returns the rows of a deletion vector that is said to have count of them: a magic number, and
// a 64-bit Roaring bitmap in the portable form.
func DecodeVector(vector []byte, count int64) ([]int64, error) {
	if count > MostDeleted {
		return nil, ErrTooManyDeleted
	}
	d := &vectorDecoder{rest: vector, most: count}
	if d.number(4) != vectorMagic {
		d.fail("does not start with its magic number")
	}
	for buckets := d.number(8); buckets != 0 && d.err == nil; buckets-- {
		d.bitmap(d.number(4) << 32)
	}
	if int64(len(d.rows)) != count {
		d.fail("has fewer rows than the log says")
	}
	if d.err != nil {
		return nil, d.err
	}
	return d.rows, nil
}

// vectorDecoder keeps its first error, after which it reads only zeros.
type vectorDecoder struct {
	rest []byte
	rows []int64
	most int64
	err  error
}

func (d *vectorDecoder) fail(problem string) {
	if d.err == nil {
		d.err = fault.Corrupt.New("the deletion vector %s", problem)
	}
	d.rest = nil
}

func (d *vectorDecoder) take(size int64) []byte {
	if size > int64(len(d.rest)) {
		d.fail("is cut short")
		return nil
	}
	taken := d.rest[:size]
	d.rest = d.rest[size:]
	return taken
}

// number reads a little-endian number of so many bytes.
func (d *vectorDecoder) number(size int64) int64 {
	var padded [8]byte
	copy(padded[:], d.take(size))
	return int64(binary.LittleEndian.Uint64(padded[:]))
}

func (d *vectorDecoder) add(row int64) {
	switch n := len(d.rows); {
	case int64(n) >= d.most:
		d.fail("has more rows than the log says")
	case row < 0 || n > 0 && row <= d.rows[n-1]:
		d.fail("is out of order")
	default:
		d.rows = append(d.rows, row)
	}
}

// bitmap reads a 32-bit Roaring bitmap. It has a container for each 65,536 rows of which any is set.
func (d *vectorDecoder) bitmap(base int64) {
	const (
		fewestWithOffsets = 4    // containers, in a bitmap with runs
		largestArray      = 4096 // rows; a container with more is a set of bits
	)
	var containers int64
	var isRuns []byte // a bit for each container
	switch cookie := d.number(4); {
	case cookie == cookieWithoutRuns:
		containers = d.number(4)
	case cookie&0xffff == cookieWithRuns:
		containers = cookie>>16 + 1
		isRuns = d.take((containers + 7) / 8)
	default:
		d.fail("holds no Roaring bitmap")
	}
	headers := d.take(4 * containers)
	if isRuns == nil || containers >= fewestWithOffsets {
		d.take(4 * containers)
	}
	for i := int64(0); i < containers && d.err == nil; i++ {
		first := base + int64(binary.LittleEndian.Uint16(headers[4*i:]))<<16
		count := int(binary.LittleEndian.Uint16(headers[4*i+2:])) + 1
		switch {
		case isRuns != nil && isRuns[i/8]>>(i%8)&1 == 1:
			d.runs(first)
		case count > largestArray:
			d.bits(first)
		default:
			d.array(first, count)
		}
	}
}

func (d *vectorDecoder) array(first int64, count int) {
	for range count {
		d.add(first + d.number(2))
	}
}

func (d *vectorDecoder) bits(first int64) {
	for at := first; at-first < 1<<16; at += 64 {
		for word := uint64(d.number(8)); word != 0; word &= word - 1 {
			d.add(at + int64(bits.TrailingZeros64(word)))
		}
	}
}

func (d *vectorDecoder) runs(first int64) {
	for range d.number(2) {
		start := first + d.number(2)
		more := d.number(2)
		for i := int64(0); i <= more && d.err == nil; i++ {
			d.add(start + i)
		}
	}
}
