// Package encoding decodes a page's levels and values, and can explain their bytes as it goes.
//
// Whatever the encoding, the result is Values or dictionary indices, so later code has few forms to know.
// Results are not copied where the page's own bytes will do: they are valid only as long as both the
// page's data and the Decoder's arena. Levels and indices have been checked against their range.
package encoding

import (
	"pqfs/decode/base/buffer"
	"pqfs/decode/format/schema"
)

// Values are non-null values as PLAIN stores them, except that a boolean takes a byte.
type Values struct {
	Len   int
	Width int // of each value, or schema.Variable
	Data  []byte

	// Value i of variable width is Data[Bounds[i]+Gap : Bounds[i+1]]. The gap is PLAIN's length
	// prefix, which lets such a page be used where it lies.
	Bounds []uint32
	Gap    uint32
}

// NewValues returns no values of a type, to which some can be appended.
func NewValues(t schema.Type) Values {
	if t.Width == schema.Variable {
		return Values{Width: t.Width, Bounds: []uint32{0}}
	}
	return Values{Width: t.Width}
}

// Append copies a value to the end of those that NewValues began.
func (v *Values) Append(raw []byte) {
	v.Len++
	v.Data = append(v.Data, raw...)
	if v.Width == schema.Variable {
		v.Bounds = append(v.Bounds, uint32(len(v.Data)))
	}
}

// At returns value i.
func (v *Values) At(i int) []byte {
	if v.Width == schema.Variable {
		return v.Data[v.Bounds[i]+v.Gap : v.Bounds[i+1]]
	}
	return v.Data[i*v.Width : (i+1)*v.Width]
}

// Slice returns values from to to, without a copy.
func (v *Values) Slice(from, to int) Values {
	part := *v
	part.Len = to - from
	if v.Width == schema.Variable {
		part.Bounds = v.Bounds[from : to+1]
	} else {
		part.Data = v.Data[from*v.Width : to*v.Width]
	}
	return part
}

// Size is the total length of the values.
func (v *Values) Size() int {
	if v.Width == schema.Variable && v.Len > 0 {
		return int(v.Bounds[v.Len]-v.Bounds[0]) - v.Len*int(v.Gap)
	}
	return v.Len * v.Width
}

// SizeOf is the total length of the values at the given indices.
func (v *Values) SizeOf(indices []int32) int {
	if v.Width != schema.Variable {
		return len(indices) * v.Width
	}
	size := 0
	for _, i := range indices {
		size += int(v.Bounds[i+1] - v.Bounds[i] - v.Gap)
	}
	return size
}

// Take copies the values at the given indices.
func (v *Values) Take(arena *buffer.Arena, indices []int32) Values {
	taken := Values{Len: len(indices), Width: v.Width, Data: arena.Bytes(v.SizeOf(indices))}
	switch v.Width {
	case 4:
		for n, i := range indices {
			*(*[4]byte)(taken.Data[4*n:]) = [4]byte(v.Data[4*int(i):])
		}
	case 8:
		for n, i := range indices {
			*(*[8]byte)(taken.Data[8*n:]) = [8]byte(v.Data[8*int(i):])
		}
	case schema.Variable:
		taken.Bounds = arena.Alloc[uint32](len(indices) + 1)
		taken.Bounds[0] = 0
		for n, i := range indices {
			taken.Bounds[n+1] = taken.Bounds[n] + uint32(copy(taken.Data[taken.Bounds[n]:], v.At(int(i))))
		}
	default:
		for n, i := range indices {
			copy(taken.Data[n*v.Width:], v.At(int(i)))
		}
	}
	return taken
}
