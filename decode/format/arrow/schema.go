// Package arrow reads the schema that Arrow's writers store under the key ARROW:schema. It holds
// types that Parquet cannot express, and Arrow's readers restore them.
package arrow

import (
	"bytes"
	"encoding/base64"

	flatbuffers "github.com/google/flatbuffers/go"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

// Field is a field of an Arrow schema.
type Field struct {
	Name       string
	Dictionary bool // it is read as indices into a dictionary: a categorical, in pandas
	Children   []Field
}

// The places of fields in their tables, from Message.fbs and Schema.fbs.
const (
	messageHeader = 2

	schemaFields = 1

	fieldName       = 0
	fieldDictionary = 4
	fieldChildren   = 5
)

// Stored returns the top-level fields of a file's Arrow schema, or none if it has no such key.
func Stored(footer *meta.Footer) ([]Field, error) {
	for _, entry := range footer.KeyValues {
		if string(entry.Key) == "ARROW:schema" {
			return parse(entry.Value)
		}
	}
	return nil, nil
}

func parse(encoded []byte) (fields []Field, err error) {
	framed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, fault.Corrupt.New("ARROW:schema is not base64: %w", err)
	}
	// The flatbuffers package checks no offset, and so panics on a false one.
	defer func() {
		if recover() != nil {
			err = fault.Corrupt.New("ARROW:schema is no Arrow schema")
		}
	}()
	// A message follows its length and, since Arrow 0.15, a marker before that.
	message := bytes.TrimPrefix(framed, []byte{0xFF, 0xFF, 0xFF, 0xFF})[4:]
	root := table{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}
	p := parser{bytesLeft: len(message)}
	return p.fields(root.child(messageHeader), schemaFields, 1), nil
}

// parser counts the bytes that fields must take, as offsets that point back make a tree without end.
type parser struct{ bytesLeft int }

func (p *parser) fields(parent table, place, depth int) []Field {
	const smallestField = 4
	var fields []Field
	for i := range parent.length(place) {
		t := parent.element(place, i)
		field := Field{Name: t.text(fieldName), Dictionary: t.has(fieldDictionary)}
		p.bytesLeft -= smallestField
		if p.bytesLeft < 0 || depth > fault.MaxNesting {
			panic("the fields form no tree")
		}
		field.Children = p.fields(t, fieldChildren, depth+1)
		fields = append(fields, field)
	}
	return fields
}

// table finds the fields of a FlatBuffers table by their places.
type table struct{ flatbuffers.Table }

// offset is where a field is within the table, or 0 if it is absent. The table's vtable has two sizes, and
// then two bytes for each place.
func (t table) offset(place int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*place)))
}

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

// IsDictionary reports whether the field at a path of names is read as a dictionary.
func IsDictionary(fields []Field, path []string) bool {
	for _, field := range fields {
		if len(path) > 0 && field.Name == path[0] {
			return field.Dictionary || IsDictionary(field.Children, path[1:])
		}
	}
	return false
}
