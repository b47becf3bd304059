package schema

import "pqfs/decode/format/meta"

// Classes is a set of classes of types. The types of one class are alike to writers and readers.
type Classes uint32

// The classes.
const (
	Booleans Classes = 1 << iota
	SignedIntegers
	UnsignedIntegers
	Floats // FLOAT and DOUBLE
	Halves
	IntegerDecimals
	FixedDecimals
	VariableDecimals
	Dates
	Times
	Timestamps // not INT96
	Strings
	Binary
	FixedBinary
	UUIDs

	Integers = SignedIntegers | UnsignedIntegers
	Decimals = IntegerDecimals | FixedDecimals | VariableDecimals
	Temporal = Dates | Times | Timestamps
)

// Has reports whether a type is of one of the classes.
func (c Classes) Has(t Type) bool { return c&t.class() != 0 }

// class is 0 for a type without a usable order.
func (t Type) class() Classes {
	if t.Misannotated {
		return 0
	}
	switch t.Kind {
	case meta.Unannotated, meta.Integer, meta.BSON:
		return t.physicalClass()
	case meta.Decimal:
		return t.decimalClass()
	case meta.String, meta.EnumString, meta.JSON:
		return Strings
	case meta.Float16:
		return Halves
	case meta.Date:
		return Dates
	case meta.Time:
		return Times
	case meta.Timestamp:
		return Timestamps
	case meta.UUID:
		return UUIDs
	default:
		return 0
	}
}

func (t Type) physicalClass() Classes {
	switch {
	case t.Physical == meta.Boolean:
		return Booleans
	case t.IsInteger() && t.Unsigned:
		return UnsignedIntegers
	case t.IsInteger():
		return SignedIntegers
	case t.IsFloat():
		return Floats
	case t.Physical == meta.ByteArray:
		return Binary
	case t.Physical == meta.FixedLenByteArray:
		return FixedBinary
	default:
		return 0
	}
}

func (t Type) decimalClass() Classes {
	switch t.Physical {
	case meta.ByteArray:
		return VariableDecimals
	case meta.FixedLenByteArray:
		return FixedDecimals
	default:
		return IntegerDecimals
	}
}
