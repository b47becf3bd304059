package meta

import (
	"strconv"

	"pqfs/decode/format/thrift"
)

// Annotation is the id of the member that a LogicalType union has set.
type Annotation int

// The annotations. Interval exists only as a converted type; the union reserves its id.
const (
	Unannotated Annotation = iota
	String
	Map
	List
	EnumString
	Decimal
	Date
	Time
	Timestamp
	Interval
	Integer
	AlwaysNull
	JSON
	BSON
	UUID
	Float16
	Variant
	Geometry
	Geography
	File
	FiniteVector
)

// Known reports whether pqfs knows the annotation.
func (a Annotation) Known() bool { return a == Interval || logicalTypeSpec.Field(int(a)).Name != "" }

func (a Annotation) String() string {
	switch {
	case a == Interval:
		return "INTERVAL"
	case a.Known():
		return logicalTypeSpec.Field(int(a)).Name
	}
	return "LogicalType.field_" + strconv.Itoa(int(a))
}

// Logical is a logical type with its parameters.
type Logical struct {
	Kind             Annotation
	Scale, Precision int
	Digits           int // of a second: 3, 6 or 9; 0 if the unit is unknown
	UTC              bool
	Bits             int
	Unsigned         bool
	CRS              string
	Parameter        thrift.Optional[int64] // a variant's version, a geography's algorithm, a vector's length
}

func parseLogical(r *thrift.Reader) (l Logical) {
	for kind := range r.Fields() {
		l.Kind = Annotation(kind)
		for id := range r.Fields() {
			l.parseParameter(r, id)
		}
	}
	return l
}

func (l *Logical) parseParameter(r *thrift.Reader, id int) {
	clock := l.Kind == Time || l.Kind == Timestamp
	switch {
	case l.Kind == Decimal && id == decimalScale:
		l.Scale = int(r.Int())
	case l.Kind == Decimal && id == decimalPrecision:
		l.Precision = int(r.Int())
	case clock && id == clockIsAdjustedToUTC:
		l.UTC = r.Bool()
	case clock && id == clockUnit:
		if unit := unionMember(r); unit >= 1 && unit <= 3 {
			l.Digits = 3 * unit // the members are MILLIS, MICROS and NANOS
		}
	case l.Kind == Integer && id == integerBitWidth:
		l.Bits = int(r.Int())
	case l.Kind == Integer && id == integerIsSigned:
		l.Unsigned = !r.Bool()
	case (l.Kind == Geometry || l.Kind == Geography) && id == geographyCRS:
		l.CRS = string(r.Bytes())
	case l.Kind == Geography && id == geographyAlgorithm,
		(l.Kind == Variant || l.Kind == FiniteVector) && id == onlyField:
		l.Parameter = r.OptionalInt()
	}
}

// unionMember returns the id of the member that a union has set, or 0.
func unionMember(r *thrift.Reader) (member int) {
	for id := range r.Fields() {
		member = id
	}
	return member
}

// convertedMeanings gives the logical type of each of ConvertedTypes.
var convertedMeanings = []Logical{
	{Kind: String},
	{Kind: Map},
	{Kind: Map},
	{Kind: List},
	{Kind: EnumString},
	{Kind: Decimal},
	{Kind: Date},
	{Kind: Time, Digits: 3, UTC: true},
	{Kind: Time, Digits: 6, UTC: true},
	{Kind: Timestamp, Digits: 3, UTC: true},
	{Kind: Timestamp, Digits: 6, UTC: true},
	{Kind: Integer, Bits: 8, Unsigned: true},
	{Kind: Integer, Bits: 16, Unsigned: true},
	{Kind: Integer, Bits: 32, Unsigned: true},
	{Kind: Integer, Bits: 64, Unsigned: true},
	{Kind: Integer, Bits: 8},
	{Kind: Integer, Bits: 16},
	{Kind: Integer, Bits: 32},
	{Kind: Integer, Bits: 64},
	{Kind: JSON},
	{Kind: BSON},
	{Kind: Interval},
}

// SchemaElement is one node of the schema.
type SchemaElement struct {
	Raw         []byte
	Name        string
	Type        thrift.Optional[Type]
	TypeLength  int
	Repetition  Repetition
	NumChildren int
	Converted   thrift.Optional[int64]
	FieldID     thrift.Optional[int64]
	Logical     Logical // as stored, or else what the converted type means
	HasLogical  bool    // a logicalType is stored
}

func parseSchemaElement(r *thrift.Reader) (e SchemaElement) {
	var scale, precision int
	rest := r.Rest()
	for id := range r.Fields() {
		switch id {
		case elementType:
			e.Type = thrift.Some(Type(r.Int()))
		case elementTypeLength:
			e.TypeLength = int(int32(r.Int()))
		case elementRepetitionType:
			e.Repetition = Repetition(r.Int())
		case elementName:
			e.Name = string(r.Bytes())
		case elementNumChildren:
			e.NumChildren = int(r.Int())
		case elementConvertedType:
			e.Converted = r.OptionalInt()
		case elementScale:
			scale = int(r.Int())
		case elementPrecision:
			precision = int(r.Int())
		case elementFieldID:
			e.FieldID = r.OptionalInt()
		case elementLogicalType:
			e.Logical = parseLogical(r)
		}
	}
	e.Raw = consumed(r, rest)
	e.HasLogical = e.Logical.Kind != Unannotated
	if _, known := ConvertedTypes.Name(e.Converted.Value); known && e.Converted.Set && !e.HasLogical {
		e.Logical = convertedMeanings[e.Converted.Value]
		if e.Logical.Kind == Decimal {
			e.Logical.Scale = scale
			e.Logical.Precision = precision
		}
	}
	return e
}

// consumed returns what r has read since its Rest was rest.
func consumed(r *thrift.Reader, rest []byte) []byte { return rest[:len(rest)-len(r.Rest())] }
