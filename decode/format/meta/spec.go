package meta

import "pqfs/decode/format/thrift"

// Spec describes a struct or union of parquet.thrift, so that it can be shown whole.
type Spec struct {
	Name   string
	Fields []Field // by field id

	required    uint64 // a bit for the id of each required field
	requiresAny bool   // it has one, or a struct within it does
}

// Field describes a field or, if the field is a list, its elements.
type Field struct {
	Name  string
	Enum  Enum
	Spec  *Spec
	Bound bool // the bytes are a value of the column's type

	// Required is the wire type of a field that must be there, and 0 for an optional one.
	Required thrift.Kind
}

// Field returns the field with this id. Its name is empty if the id is unknown.
func (s *Spec) Field(id int) Field {
	if id < 0 || id >= len(s.Fields) {
		return Field{}
	}
	return s.Fields[id]
}

func newSpec(name string, fields []Field) *Spec {
	s := &Spec{Name: name, Fields: fields}
	for id, field := range fields {
		if field.Required != 0 {
			s.required |= 1 << id
		}
		s.requiresAny = s.requiresAny || field.Required != 0 || field.Spec != nil && field.Spec.requiresAny
	}
	return s
}

// spec is for a struct whose fields no parser names. They are numbered from 1.
func spec(name string, fields ...Field) *Spec { return newSpec(name, append([]Field{{}}, fields...)) }

func scalar(name string) Field             { return Field{Name: name} }
func bound(name string) Field              { return Field{Name: name, Bound: true} }
func enum(name string, names Enum) Field   { return Field{Name: name, Enum: names} }
func nested(name string, spec *Spec) Field { return Field{Name: name, Spec: spec} }

// required takes thrift.True for a boolean.
func (f Field) required(kind thrift.Kind) Field {
	f.Required = kind
	return f
}

// reserved holds the place of an id that has no field.
var reserved Field
