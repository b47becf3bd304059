package arrow

import (
	"fmt"
	"strconv"
)

// The members of the union Type in Schema.fbs that have parameters, or children of a special form.
const (
	typeInt             = 2
	typeFloat           = 3
	typeDecimal         = 7
	typeDate            = 8
	typeTime            = 9
	typeTimestamp       = 10
	typeInterval        = 11
	typeUnion           = 14
	typeFixedSizeBinary = 15
	typeFixedSizeList   = 16
	typeMap             = 17
	typeDuration        = 18
)

// The places of those members' parameters in their tables. A unit or a mode is read by table.variety.
const (
	intBitWidth = 0
	intIsSigned = 1

	decimalPrecision = 0
	decimalScale     = 1
	decimalBitWidth  = 2

	timeBitWidth  = 1
	timestampZone = 1
	fixedSize     = 0
	mapKeysSorted = 0
)

// plainTypes are the other members.
var plainTypes = map[uint8]string{
	1: "null", 4: "binary", 5: "string", 6: "bool", 12: "list", 13: "struct", 19: "large_binary", 20: "large_string",
	21: "large_list", 22: "run_end_encoded", 23: "binary_view", 24: "string_view", 25: "list_view",
	26: "large_list_view",
}

// The field metadata that makes an extension type.
const (
	extensionName     = "ARROW:extension:name"
	extensionMetadata = "ARROW:extension:metadata"
)

// typeName is a type as Arrow C++ and pyarrow print it, in the parts that stand before and after its children.
type typeName struct{ before, after string }

// nameType reads a type's table. The defaults are those of Schema.fbs.
func nameType(member uint8, t table) typeName {
	const milliseconds = 1
	unit := func(usual int16) string { return choose(t.variety(usual), "s", "ms", "us", "ns") }
	switch member {
	case typeInt:
		return typeName{before: integerName(t)}
	case typeFloat:
		return typeName{before: choose(t.variety(0), "halffloat", "float", "double")}
	case typeDecimal:
		bits := t.integer(decimalBitWidth, 128)
		precision := t.integer(decimalPrecision, 0)
		scale := t.integer(decimalScale, 0)
		return typeName{before: fmt.Sprintf("decimal%d(%d, %d)", bits, precision, scale)}
	case typeDate:
		return typeName{before: choose(t.variety(milliseconds), "date32[day]", "date64[ms]")}
	case typeTime:
		return typeName{before: fmt.Sprintf("time%d[%s]", t.integer(timeBitWidth, 32), unit(milliseconds))}
	case typeTimestamp:
		if zone := t.text(timestampZone); zone != "" {
			return typeName{before: fmt.Sprintf("timestamp[%s, tz=%s]", unit(0), zone)}
		}
		return typeName{before: "timestamp[" + unit(0) + "]"}
	case typeInterval:
		return typeName{before: choose(t.variety(0), "month", "day_time", "month_day_nano") + "_interval"}
	case typeUnion:
		return typeName{before: choose(t.variety(0), "sparse", "dense") + "_union"}
	case typeFixedSizeBinary:
		return typeName{before: fmt.Sprintf("fixed_size_binary[%d]", t.integer(fixedSize, 0))}
	case typeFixedSizeList:
		return typeName{before: "fixed_size_list", after: fmt.Sprintf("[%d]", t.integer(fixedSize, 0))}
	case typeMap:
		return typeName{before: "map"}
	case typeDuration:
		return typeName{before: "duration[" + unit(milliseconds) + "]"}
	}
	if name, known := plainTypes[member]; known {
		return typeName{before: name}
	}
	return typeName{before: fmt.Sprintf("unknown_type_%d", member)}
}

func integerName(t table) string {
	name := fmt.Sprintf("int%d", t.integer(intBitWidth, 0))
	if t.octet(intIsSigned) == 0 {
		return "u" + name
	}
	return name
}

// choose names an enum's value, or gives its number if it is unknown.
func choose(value int16, names ...string) string {
	if value < 0 || int(value) >= len(names) {
		return strconv.Itoa(int(value))
	}
	return names[value]
}

// Append writes the field as pyarrow does: its name, its type, and "not null" if it is required.
// An extension type also shows how it is stored, which needs no knowledge of it.
func (f *Field) Append(dst []byte) []byte {
	dst = append(dst, f.Name+": "...)
	dst = f.appendType(dst)
	if !f.nullable {
		dst = append(dst, " not null"...)
	}
	return dst
}

func (f *Field) appendType(dst []byte) []byte {
	if f.extension == "" {
		return f.appendStorage(dst)
	}
	dst = append(dst, "extension<"+f.extension+", storage="...)
	dst = f.appendStorage(dst)
	if f.extensionMetadata != "" {
		dst = append(dst, ", metadata="+f.extensionMetadata...)
	}
	return append(dst, '>')
}

func (f *Field) appendStorage(dst []byte) []byte {
	if !f.Dictionary {
		return f.appendValues(dst)
	}
	dst = append(dst, "dictionary<values="...)
	dst = f.appendValues(dst)
	return fmt.Appendf(dst, ", indices=%s, ordered=%d>", f.indices, f.ordered)
}

func (f *Field) appendValues(dst []byte) []byte {
	dst = append(dst, f.kind.before...)
	if len(f.Children) == 0 {
		return dst
	}
	dst = append(dst, '<')
	if entry := f.Children[0].Children; f.kind.before == "map" && len(entry) == 2 {
		dst = entry[0].appendType(dst)
		dst = append(dst, ", "...)
		dst = entry[1].appendType(dst)
		if f.keysSorted {
			dst = append(dst, ", keys_sorted"...)
		}
		return append(dst, '>')
	}
	for i := range f.Children {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = f.Children[i].Append(dst)
	}
	return append(dst, ">"+f.kind.after...)
}
