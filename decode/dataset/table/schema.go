package table

import (
	"fmt"
	"math"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Schema is a table's columns, and how to know them in a data file.
type Schema struct {
	Fields []*Field
	ByID   bool // a field id in a file counts for more than the name beside it
	// Strict has Adapt refuse a file that lacks a field with a default. It is for files that the log says have them all.
	Strict bool
}

// Shape is what kind of value a field has.
type Shape uint8

// The shapes.
const (
	Primitive Shape = iota
	Struct
	List
	Map
	Variant
)

// Field is a column of a table, or a part of one.
type Field struct {
	Name        string
	ID          int64
	StoredNames []string // what a file may call it
	TypeName    string   // a primitive's, as the format spells it
	Shape       Shape
	Children    []*Field // a struct's fields, a list's element, or a map's key and value
	HasDefault  bool     // it is not null in a file that lacks it
}

// Names returns the names of the top-level columns.
func (s *Schema) Names() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

// Type returns how Parquet stores a primitive field, if pqfs knows. The formats agree on the names that they share
// but for timestamp, which is Iceberg's here.
func (f *Field) Type() (schema.Type, bool) {
	plain := func(physical meta.Type, kind meta.Annotation) (schema.Type, bool) {
		return schema.NewType(physical, meta.Logical{Kind: kind}), true
	}
	clock := func(kind meta.Annotation, digits int, isUTC bool) (schema.Type, bool) {
		return schema.NewType(meta.Int64, meta.Logical{Kind: kind, Digits: digits, UTC: isUTC}), true
	}
	switch f.TypeName {
	case "boolean":
		return plain(meta.Boolean, meta.Unannotated)
	case "byte", "short", "integer", "int":
		return plain(meta.Int32, meta.Unannotated)
	case "long":
		return plain(meta.Int64, meta.Unannotated)
	case "float":
		return plain(meta.Float, meta.Unannotated)
	case "double":
		return plain(meta.Double, meta.Unannotated)
	case "string":
		return plain(meta.ByteArray, meta.String)
	case "binary":
		return plain(meta.ByteArray, meta.Unannotated)
	case "date":
		return plain(meta.Int32, meta.Date)
	case "time":
		return clock(meta.Time, 6, false)
	case "timestamp", "timestamp_ntz":
		return clock(meta.Timestamp, 6, false)
	case "timestamptz":
		return clock(meta.Timestamp, 6, true)
	case "timestamp_ns":
		return clock(meta.Timestamp, 9, false)
	case "timestamptz_ns":
		return clock(meta.Timestamp, 9, true)
	case "uuid":
		return schema.Type{Physical: meta.FixedLenByteArray, Width: 16, Logical: meta.Logical{Kind: meta.UUID}}, true
	}
	var width int
	if _, err := fmt.Sscanf(f.TypeName, "fixed[%d]", &width); err == nil && width > 0 {
		return schema.Type{Physical: meta.FixedLenByteArray, Width: width}, true
	}
	return decimalType(f.TypeName)
}

func decimalType(name string) (schema.Type, bool) {
	decimal := meta.Logical{Kind: meta.Decimal}
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &decimal.Precision, &decimal.Scale)
	switch {
	case err != nil || decimal.Precision > 38 || decimal.Scale < 0 || decimal.Scale > 38:
		return schema.Type{}, false
	case decimal.Precision <= 9:
		return schema.NewType(meta.Int32, decimal), true
	case decimal.Precision <= 18:
		return schema.NewType(meta.Int64, decimal), true
	}
	bits := float64(decimal.Precision)*math.Log2(10) + 1 // with the sign
	return schema.Type{Physical: meta.FixedLenByteArray, Width: int(math.Ceil(bits / 8)), Logical: decimal}, true
}

// KeepsText reports whether values that were stored as one type are spelt the same as another, wider one.
func KeepsText(from, to string) bool {
	a, knowsA := (&Field{TypeName: from}).Type()
	b, knowsB := (&Field{TypeName: to}).Type()
	switch {
	case from == to || from == "unknown": // which has only nulls
		return true
	case !knowsA || !knowsB || a.Kind != b.Kind:
		return false
	case a.Kind == meta.Decimal:
		return a.Scale == b.Scale
	}
	return a.Kind == meta.Unannotated && a.IsInteger() && b.IsInteger()
}
