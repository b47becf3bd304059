package arrow

import flatbuffers "github.com/google/flatbuffers/go"

// table finds the fields of a FlatBuffers table by their places.
type table struct{ flatbuffers.Table }

// offset is where a field is within the table, or 0 if it is absent.
func (t table) offset(place int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(place)))
}

// slot is where a place's offset is in a table's vtable, which has two sizes, and then two bytes for each place.
func slot(place int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*place) }

// A number that has its usual value is not stored.
func (t table) octet(place int) uint8                { return t.GetUint8Slot(slot(place), 0) }
func (t table) integer(place int, usual int32) int32 { return t.GetInt32Slot(slot(place), usual) }

// variety is the enum that some types start with, such as a unit.
func (t table) variety(usual int16) int16 { return t.GetInt16Slot(slot(0), usual) }

func (t table) has(place int) bool { return t.offset(place) != 0 }

func (t table) at(pointer flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pointer)}}
}

func (t table) child(place int) table { return t.at(t.Pos + t.offset(place)) }

func (t table) text(place int) string {
	if !t.has(place) {
		return ""
	}
	return t.String(t.Pos + t.offset(place))
}

func (t table) length(place int) int {
	if !t.has(place) {
		return 0
	}
	return t.VectorLen(t.offset(place))
}

func (t table) element(place, i int) table {
	return t.at(t.Vector(t.offset(place)) + flatbuffers.UOffsetT(4*i))
}
