package schema

import (
	"fmt"
	"strconv"
	"strings"

	"pqfs/decode/format/meta"
)

// Type is how a column's values are stored, and what they mean.
type Type struct {
	Physical meta.Type
	Width    int // the bytes of one decoded value, or Variable

	// Logical is the zero value if the annotation is unknown or cannot apply to Physical.
	meta.Logical
	Misannotated bool // an annotation was set aside
}

const (
	// Variable is the Width of a BYTE_ARRAY.
	Variable = -1
	// NoValue is a Width that no bytes have, for statistics whose type is unknown.
	NoValue = -2
)

// maxScale keeps a corrupt scale from turning each value into gigabytes of zeros.
const maxScale = 4096

var widths = map[meta.Type]int{
	meta.Boolean:   1,
	meta.Int32:     4,
	meta.Int64:     8,
	meta.Int96:     12,
	meta.Float:     4,
	meta.Double:    8,
	meta.ByteArray: Variable,
}

// NewType returns a type that is not FIXED_LEN_BYTE_ARRAY.
func NewType(physical meta.Type, logical meta.Logical) Type {
	return Type{Physical: physical, Width: widths[physical], Logical: logical}
}

func typeOf(e *meta.SchemaElement) Type {
	t := NewType(e.Type.Value, e.Logical)
	if t.Physical == meta.FixedLenByteArray {
		t.Width = max(e.TypeLength, 0)
	}
	if !t.annotationFits() {
		t.Logical = meta.Logical{}
		t.Misannotated = true
	}
	return t
}

// IsInteger reports whether the physical type is INT32 or INT64.
func (t Type) IsInteger() bool { return t.Physical == meta.Int32 || t.Physical == meta.Int64 }

// IsBytes reports whether the physical type is a byte array of either kind.
func (t Type) IsBytes() bool {
	return t.Physical == meta.ByteArray || t.Physical == meta.FixedLenByteArray
}

// IsFloat reports whether values may be NaN.
func (t Type) IsFloat() bool {
	return t.Physical == meta.Float || t.Physical == meta.Double || t.Kind == meta.Float16
}

// IsString reports whether values are meant to be UTF-8.
func (t Type) IsString() bool {
	return t.Kind == meta.String || t.Kind == meta.EnumString || t.Kind == meta.JSON
}

// IsGeometry reports whether values are well-known binary.
func (t Type) IsGeometry() bool { return t.Kind == meta.Geometry || t.Kind == meta.Geography }

// Holds reports whether raw has the size of a value.
func (t Type) Holds(raw []byte) bool {
	return raw != nil && (t.Width == Variable || t.Width == len(raw))
}

func (t Type) annotationFits() bool {
	fixed := t.Physical == meta.FixedLenByteArray
	switch t.Kind {
	case meta.Unannotated, meta.AlwaysNull:
		return true
	case meta.String, meta.EnumString, meta.JSON, meta.BSON, meta.Geometry, meta.Geography:
		return t.IsBytes()
	case meta.Decimal:
		return (t.IsInteger() || t.IsBytes()) && t.Scale >= 0 && t.Scale <= maxScale
	case meta.Integer:
		return t.IsInteger()
	case meta.Date:
		return t.Physical == meta.Int32
	case meta.Time:
		return t.IsInteger() && t.Digits > 0
	case meta.Timestamp:
		return t.Physical == meta.Int64 && t.Digits > 0
	case meta.Interval:
		return fixed && t.Width == 12
	case meta.UUID:
		return fixed && t.Width == 16
	case meta.Float16:
		return fixed && t.Width == 2
	default:
		return false
	}
}

// Declaration is the node's line in `message { }` notation, under the given name.
func (n *Node) Declaration(name string) string {
	line := strings.ToLower(n.Repetition.String()) + " " + n.PhysicalName() + " " + name
	if annotation := n.Annotation(); annotation != "" {
		line += " (" + annotation + ")"
	}
	if n.FieldID.Set {
		line += " = " + strconv.FormatInt(n.FieldID.Value, 10)
	}
	return line
}

// PhysicalName is the node's type in `message { }` notation.
func (n *Node) PhysicalName() string {
	switch {
	case n.Column == nil:
		return "group"
	case n.Type.Value == meta.ByteArray:
		return "binary"
	case n.Type.Value == meta.FixedLenByteArray:
		return fmt.Sprintf("fixed_len_byte_array(%d)", n.TypeLength)
	}
	return strings.ToLower(n.Type.Value.String())
}

// Annotation is the node's logical type, or else its converted type, as stored.
func (n *Node) Annotation() string {
	l := n.Logical
	var parameters []string
	switch {
	case l.Kind == meta.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", l.Precision, l.Scale)
	case !n.HasLogical && n.Converted.Set:
		name, _ := meta.ConvertedTypes.Name(n.Converted.Value)
		return name
	case !n.HasLogical:
		return ""
	case l.Kind == meta.Time || l.Kind == meta.Timestamp:
		return fmt.Sprintf("%s(%s,%t)", l.Kind, []string{"?", "MILLIS", "MICROS", "NANOS"}[l.Digits/3], l.UTC)
	case l.Kind == meta.Integer:
		return fmt.Sprintf("INTEGER(%d,%t)", l.Bits, !l.Unsigned)
	case l.CRS != "":
		parameters = append(parameters, l.CRS)
	}
	if l.Parameter.Set {
		parameter := strconv.FormatInt(l.Parameter.Value, 10)
		if l.Kind == meta.Geography {
			parameter, _ = meta.EdgeAlgorithms.Name(l.Parameter.Value)
		}
		parameters = append(parameters, parameter)
	}
	if parameters == nil {
		return l.Kind.String()
	}
	return fmt.Sprintf("%s(%s)", l.Kind, strings.Join(parameters, ","))
}
