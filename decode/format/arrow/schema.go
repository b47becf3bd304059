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
	Metadata   []Entry // without the two keys that make an extension type

	kind       typeName
	nullable   bool
	keysSorted bool   // of a map
	indices    string // the type of a dictionary's indices
	ordered    uint8  // 1 if a dictionary's order has a meaning

	extension, extensionMetadata string
}

// Entry is a key and a value of a field's metadata.
type Entry struct{ Key, Value string }

// The places of fields in their tables, from Message.fbs and Schema.fbs.
const (
	messageHeader = 2

	schemaFields = 1

	fieldName       = 0
	fieldNullable   = 1
	fieldTypeMember = 2
	fieldType       = 3
	fieldDictionary = 4
	fieldChildren   = 5
	fieldMetadata   = 6

	dictionaryIndices = 1
	dictionaryOrdered = 2

	entryKey   = 0
	entryValue = 1
)

// Key is that of the schema among a file's key-value entries.
const Key = "ARROW:schema"

// Stored returns the top-level fields of a file's Arrow schema, or none if it has no such key.
func Stored(footer *meta.Footer) ([]Field, error) {
	for _, entry := range footer.KeyValues {
		if string(entry.Key) == Key {
			return parse(entry.Value)
		}
	}
	return nil, nil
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

func parse(encoded []byte) (fields []Field, err error) {
	framed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, fault.Corrupt.New("ARROW:schema is not base64: %w", err)
	}
	// The flatbuffers package checks no offset, and so panics on a false one. The parser's limits panic too.
	defer func() {
		if recover() != nil {
			err = fault.Corrupt.New("ARROW:schema is no Arrow schema")
		}
	}()
	// A message follows its length and, since Arrow 0.15, a marker before that.
	message := bytes.TrimPrefix(framed, []byte{0xFF, 0xFF, 0xFF, 0xFF})[4:]
	root := table{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}
	p := parser{bytesLeft: len(message), textLeft: mostSharing * len(message)}
	return p.fields(root.child(messageHeader), schemaFields, 1), nil
}

// parser bounds the work that a damaged schema can cause. Offsets that point back make a tree without end, so
// each field is charged the bytes that it must take. Any number of fields can point to one long string, so
// their text is charged too.
type parser struct{ bytesLeft, textLeft int }

// mostSharing is how many times longer than a schema its strings may be. Writers share none, or short ones.
const mostSharing = 16

// smallestField is the bytes that a field or an entry of metadata must take: those of its offset.
const smallestField = 4

// spend charges for a field or an entry that has these strings.
func (p *parser) spend(texts ...string) {
	p.bytesLeft -= smallestField
	for _, text := range texts {
		p.textLeft -= len(text)
	}
	if p.bytesLeft < 0 || p.textLeft < 0 {
		panic("the fields form no tree")
	}
}

// field reads all of a field but its children.
func (p *parser) field(t table) Field {
	f := Field{Name: t.text(fieldName), Dictionary: t.has(fieldDictionary), nullable: t.octet(fieldNullable) != 0}
	if t.has(fieldType) {
		member := t.octet(fieldTypeMember)
		f.kind = nameType(member, t.child(fieldType))
		f.keysSorted = member == typeMap && t.child(fieldType).octet(mapKeysSorted) != 0
	}
	p.spend(f.Name, f.kind.before)
	if f.Dictionary {
		dictionary := t.child(fieldDictionary)
		f.ordered = dictionary.octet(dictionaryOrdered)
		f.indices = "int32"
		if dictionary.has(dictionaryIndices) {
			f.indices = integerName(dictionary.child(dictionaryIndices))
		}
	}
	for i := range t.length(fieldMetadata) {
		stored := t.element(fieldMetadata, i)
		entry := Entry{Key: stored.text(entryKey), Value: stored.text(entryValue)}
		p.spend(entry.Key, entry.Value)
		switch entry.Key {
		case extensionName:
			f.extension = entry.Value
		case extensionMetadata:
			f.extensionMetadata = entry.Value
		default:
			f.Metadata = append(f.Metadata, entry)
		}
	}
	return f
}

func (p *parser) fields(parent table, place, depth int) []Field {
	var fields []Field
	for i := range parent.length(place) {
		if depth > fault.MaxNesting {
			panic("the fields are nested too deeply")
		}
		t := parent.element(place, i)
		field := p.field(t)
		field.Children = p.fields(t, fieldChildren, depth+1)
		fields = append(fields, field)
	}
	return fields
}
