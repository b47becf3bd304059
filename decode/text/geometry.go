package text

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"pqfs/decode/base/fault"
)

var shapeNames = [...]string{
	1: "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION",
}

const (
	point = iota + 1
	lineString
	polygon
	collection = 7
)

// axes lists which of x, y, z and m a point has, by the thousands of its type code.
var (
	axes      = [...][]int{{0, 1}, {0, 1, 2}, {0, 1, 3}, {0, 1, 2, 3}}
	axesNames = [...]string{"", " Z", " M", " ZM"}
)

// wkbReader walks well-known binary, and writes well-known text as it goes.
type wkbReader struct {
	src, out []byte
	order    binary.ByteOrder
	err      error
	visit    func(axis int, value float64) // if set, takes the place of the numbers' text
	sink     io.Writer                     // if set, takes the text whenever there is a piece of it
}

func appendWKT(dst, raw []byte) ([]byte, error) {
	r := wkbReader{src: raw, out: dst}
	_, err := r.whole()
	return r.out, err
}

// VisitGeometry passes each coordinate to visit, and returns the geometry's ISO type code.
// Axes 0 to 3 are x, y, z and m.
func VisitGeometry(raw []byte, visit func(axis int, value float64)) (int, error) {
	return (&wkbReader{src: raw, visit: visit}).whole()
}

func (r *wkbReader) whole() (int, error) {
	code := r.geometry(1, true)
	if len(r.src) > 0 {
		r.fail("%d bytes follow its end", len(r.src))
	}
	return code, r.err
}

func (r *wkbReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fault.Corrupt.New("corrupt geometry: "+format, args...)
	}
}

func (r *wkbReader) take(size int) []byte {
	if len(r.src) < size {
		r.fail("it ends early")
		return make([]byte, size)
	}
	taken := r.src[:size]
	r.src = r.src[size:]
	return taken
}

// header reads a geometry's byte order, and returns its ISO type code. PostGIS has flags where ISO adds
// 1000 for z and 2000 for m.
func (r *wkbReader) header() int {
	const extendedZ, extendedM, extendedSRID = 1 << 31, 1 << 30, 1 << 29
	r.order = binary.BigEndian
	if r.take(1)[0] == 1 {
		r.order = binary.LittleEndian
	}
	stored := r.order.Uint32(r.take(4))
	code := int(stored & (extendedSRID - 1))
	if stored&extendedZ != 0 {
		code += 1000
	}
	if stored&extendedM != 0 {
		code += 2000
	}
	if stored&extendedSRID != 0 {
		r.take(4)
	}
	return code
}

// geometry reads one geometry, and returns its type code. The parts of a MULTI shape are not named.
func (r *wkbReader) geometry(depth int, named bool) int {
	code := r.header()
	shape := code % 1000
	dimensions := code / 1000
	switch {
	case r.err != nil:
	case depth > fault.MaxNesting:
		r.err = fault.TooDeep("a geometry")
	case shape < point || shape > collection || dimensions >= len(axes):
		r.err = fault.Unsupported.New("unsupported geometry type %d", code)
	default:
		if named {
			r.out = append(r.out, shapeNames[shape]...)
			r.out = append(r.out, axesNames[dimensions]...)
			r.out = append(r.out, ' ')
		}
		r.body(shape, axes[dimensions], depth)
	}
	return code
}

func (r *wkbReader) body(shape int, axes []int, depth int) {
	switch shape {
	case point:
		start := len(r.out)
		r.out = append(r.out, '(')
		empty := r.coordinates(axes)
		r.out = append(r.out, ')')
		if empty {
			r.out = append(r.out[:start], "EMPTY"...)
		}
	case lineString:
		r.list(func() { r.coordinates(axes) })
	case polygon:
		r.list(func() { r.body(lineString, axes, depth) })
	default:
		r.list(func() { r.geometry(depth+1, shape == collection) })
	}
}

func (r *wkbReader) list(item func()) {
	count := r.order.Uint32(r.take(4))
	if count == 0 {
		r.out = append(r.out, "EMPTY"...)
		return
	}
	separator := "("
	for ; count > 0 && r.err == nil; count-- {
		r.out = append(r.out, separator...)
		separator = ", "
		item()
		if r.sink != nil && r.err == nil && len(r.out) >= pieceSize {
			_, r.err = r.sink.Write(r.out)
			r.out = r.out[:0]
		}
	}
	r.out = append(r.out, ')')
}

// coordinates reports whether they are all NaN, which is how an empty point is stored.
func (r *wkbReader) coordinates(axes []int) (empty bool) {
	empty = true
	for i, axis := range axes {
		value := math.Float64frombits(r.order.Uint64(r.take(8)))
		empty = empty && math.IsNaN(value)
		if r.visit != nil {
			r.visit(axis, value)
			continue
		}
		if i > 0 {
			r.out = append(r.out, ' ')
		}
		r.out = bytes.TrimSuffix(AppendFloat(r.out, value), []byte(".0"))
	}
	return empty
}
