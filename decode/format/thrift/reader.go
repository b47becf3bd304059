// Package thrift reads and writes Thrift's compact protocol.
//
// A footer may have millions of structs, of which a caller wants few. So there are no generated types: a
// Reader is a cursor over the bytes, and callers pick out fields by id. It trusts no length and limits
// nesting, so any bytes are safe to read. The writer is for small structs, and is not fast.
package thrift

import (
	"encoding/binary"
	"iter"
	"math"

	"pqfs/decode/base/fault"
)

// Kind is a value's type on the wire.
type Kind uint8

// The wire types.
const (
	none Kind = iota
	True
	False
	I8
	I16
	I32
	I64
	Double
	Binary
	List
	Set
	Map
	Struct
	UUID
)

// ErrShort means that the bytes end inside a value.
var ErrShort = fault.Corrupt.New("Thrift data ends inside a value")

// Reader is a cursor that stands on one value. A value that the caller does not read, or reads as
// the wrong type, is skipped. Nothing is allocated, and the first error ends all iteration.
type Reader struct {
	buf   []byte
	pos   int
	kind  Kind
	depth int
	err   error
}

// NewReader stands on the struct that starts buf.
func NewReader(buf []byte) *Reader { return &Reader{buf: buf, kind: Struct} }

// Err is the first error met.
func (r *Reader) Err() error { return r.err }

// Pos is the number of bytes consumed.
func (r *Reader) Pos() int { return r.pos }

// Kind is the type of the current value.
func (r *Reader) Kind() Kind { return r.kind }

// Rest returns the bytes from the current value on.
func (r *Reader) Rest() []byte { return r.buf[r.pos:] }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.buf)
	r.kind = none
}

func (r *Reader) byte() byte {
	if r.pos >= len(r.buf) {
		r.fail(ErrShort)
		return 0
	}
	r.pos++
	return r.buf[r.pos-1]
}

func (r *Reader) uvarint() uint64 {
	n, size := binary.Uvarint(r.buf[r.pos:])
	switch {
	case size == 0:
		r.fail(ErrShort)
	case size < 0:
		r.fail(fault.Corrupt.New("Thrift integer is over 64 bits"))
	default:
		r.pos += size
	}
	return n
}

func (r *Reader) varint() int64 {
	n := r.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// count checks a length against the bytes that remain: every element takes at least one.
func (r *Reader) count(n uint64) int {
	if n > uint64(len(r.buf)-r.pos) {
		r.fail(ErrShort)
		return 0
	}
	return int(n)
}

func (r *Reader) take(n uint64) []byte {
	size := r.count(n)
	r.pos += size
	return r.buf[r.pos-size : r.pos : r.pos]
}

func (r *Reader) enter() bool {
	r.kind = none
	r.depth++
	if r.depth > fault.MaxNesting {
		r.fail(fault.TooDeep("Thrift data"))
	}
	return r.err == nil
}

// field moves to the next field of a struct, given the id of the last.
func (r *Reader) field(id *int) bool {
	head := r.byte()
	if head == 0 {
		return false
	}
	// The high four bits are the step from the last id. If they are 0, the whole id follows.
	*id += int(head >> 4)
	if head < 16 {
		*id = int(int16(r.varint()))
	}
	return r.stand(Kind(head & 15))
}

func (r *Reader) stand(kind Kind) bool {
	r.kind = kind
	if kind == none || kind > UUID {
		r.fail(fault.Corrupt.New("Thrift type %d does not exist", kind))
	}
	return r.err == nil
}

// Fields stands on each field of the current struct in turn, and yields its id.
func (r *Reader) Fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		if r.kind != Struct || !r.enter() {
			return
		}
		for id := 0; r.field(&id) && yield(id); {
			if r.kind != none {
				r.Skip()
			}
		}
		r.depth--
	}
}

// Elements stands on each element of the current list or set in turn, and yields its index.
// A map yields its keys and values alternately.
func (r *Reader) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		count, kinds := r.container()
		for i := 0; i < count && r.element(kinds[i&1]) && yield(i); i++ {
			r.Skip()
		}
		if count >= 0 {
			r.depth--
		}
	}
}

// container enters a list, set or map. The count is negative for any other value.
func (r *Reader) container() (count int, kinds [2]Kind) {
	kind := r.kind
	if kind < List || kind > Map || !r.enter() {
		return -1, kinds
	}
	if kind == Map {
		count = 2 * r.count(r.uvarint())
		if count > 0 {
			head := r.byte()
			kinds = [2]Kind{Kind(head >> 4), Kind(head & 15)}
		}
		return count, kinds
	}
	head := r.byte()
	count = int(head >> 4)
	if count == 15 {
		count = r.count(r.uvarint())
	}
	return count, [2]Kind{Kind(head & 15), Kind(head & 15)}
}

// element stands on a list's element. There, unlike in a struct, a boolean takes a byte.
func (r *Reader) element(kind Kind) bool {
	if kind == True || kind == False {
		kind = False
		if r.byte() == 1 {
			kind = True
		}
	}
	return r.stand(kind)
}

// Skip passes over the current value.
func (r *Reader) Skip() {
	switch r.kind {
	case I8:
		r.byte()
	case I16, I32, I64:
		r.uvarint()
	case Double:
		r.take(8)
	case UUID:
		r.take(16)
	case Binary:
		r.take(r.uvarint())
	case List, Set, Map:
		count, kinds := r.container()
		for i := 0; i < count && r.element(kinds[i&1]); i++ {
			r.Skip()
		}
		r.depth--
	case Struct:
		if r.enter() {
			r.skipFields()
		}
		r.depth--
	default:
	}
	r.kind = none
}

// skipFields is the loop that opening a wide footer spends its time in, so it passes over
// integers and short strings without a call.
func (r *Reader) skipFields() {
	buf := r.buf
	pos := r.pos
	for {
		if pos+1 < len(buf) && buf[pos] >= 16 {
			switch kind := Kind(buf[pos] & 15); {
			case kind >= I16 && kind <= I64:
				for pos++; pos < len(buf)-1 && buf[pos] >= 0x80; pos++ {
				}
				pos++
				continue
			case kind == Binary && buf[pos+1] < 0x80:
				pos = min(pos+2+int(buf[pos+1]), len(buf))
				continue
			}
		}
		var id int
		r.pos = pos
		if !r.field(&id) {
			return
		}
		r.Skip()
		pos = r.pos
	}
}

// Raw returns the bytes of the current value.
func (r *Reader) Raw() []byte {
	start := r.pos
	r.Skip()
	return r.buf[start:r.pos]
}

// Detach returns a reader on the current value, and passes over it.
func (r *Reader) Detach() Reader {
	value := *r
	r.Skip()
	return value
}

// Optional is a field that tells absent from zero.
type Optional[T any] struct {
	Value T
	Set   bool
}

// Some returns a field that is set.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// OptionalInt reads an integer of any width.
func (r *Reader) OptionalInt() Optional[int64] {
	switch r.kind {
	case I8:
		r.kind = none
		return Some(int64(int8(r.byte())))
	case I16, I32, I64:
		r.kind = none
		return Some(r.varint())
	default:
		return Optional[int64]{}
	}
}

// Int reads an integer of any width.
func (r *Reader) Int() int64 { return r.OptionalInt().Value }

// Ints reads a list of integers. It is nil only if the value is no list.
func (r *Reader) Ints() (list []int64) {
	if r.kind == List {
		list = []int64{}
	}
	for range r.Elements() {
		list = append(list, r.Int())
	}
	return list
}

// Bool reads a boolean.
func (r *Reader) Bool() bool { return r.kind == True }

// Float reads a double.
func (r *Reader) Float() Optional[float64] {
	if r.kind == Double {
		if raw := r.Raw(); len(raw) == 8 {
			return Some(math.Float64frombits(binary.LittleEndian.Uint64(raw)))
		}
	}
	return Optional[float64]{}
}

// Bytes reads a string or binary, without a copy. It is nil only if the value is neither.
func (r *Reader) Bytes() []byte {
	if r.kind != Binary {
		return nil
	}
	r.kind = none
	return r.take(r.uvarint())
}
