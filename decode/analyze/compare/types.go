package compare

import (
	"fmt"
	"strings"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Storage tells apart the types whose values have other bytes or another meaning.
func Storage(t schema.Type) string {
	if form := physicalForm(t); form != "" {
		return typeName(t) + " as " + form
	}
	return typeName(t)
}

var unitNames = map[int]string{3: "ms", 6: "us", 9: "ns"}

// typeName says what values mean, and not how they are stored.
func typeName(t schema.Type) string {
	switch t.Kind {
	case meta.Unannotated:
		return physicalName(t)
	case meta.Integer:
		if t.Unsigned {
			return fmt.Sprintf("uint%d", t.Bits)
		}
		return fmt.Sprintf("int%d", t.Bits)
	case meta.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case meta.Time: // writers set its UTC flag as they like, and readers ignore it
		return "time(" + unitNames[t.Digits] + ")"
	case meta.Timestamp:
		if t.UTC {
			return "timestamp(" + unitNames[t.Digits] + ", UTC)"
		}
		return "timestamp(" + unitNames[t.Digits] + ")"
	case meta.AlwaysNull:
		return "null"
	}
	name := strings.ToLower(t.Kind.String())
	if t.CRS != "" {
		name += "(" + shortened(t.CRS) + ")"
	}
	return name
}

func physicalName(t schema.Type) string {
	switch t.Physical {
	case meta.Int96:
		return "timestamp(ns)"
	case meta.ByteArray:
		return "binary"
	case meta.FixedLenByteArray:
		return fmt.Sprintf("binary(%d)", t.Width)
	}
	return strings.ToLower(t.Physical.String())
}

// physicalForm names the physical type where typeName leaves a writer the choice.
func physicalForm(t schema.Type) string {
	switch {
	case t.Kind == meta.Decimal && t.Physical == meta.FixedLenByteArray:
		return fmt.Sprintf("FIXED(%d)", t.Width)
	case t.Kind == meta.Decimal || t.Physical == meta.Int96:
		return t.Physical.String()
	}
	return ""
}
