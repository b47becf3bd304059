// Package trust says what a file's statistics are worth.
//
// There are two questions. Rules answers what the specification lets any reader conclude from
// them, which is what the check and the reports go by. Proved answers whether this file's writer
// is known to store the truth, and only then are rows skipped: many writers store statistics that
// are well-formed and false.
package trust

import (
	"bytes"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// The reasons for having no bounds that callers tell apart.
const (
	NoneStored = "no statistics"
	WrongSize  = "a bound is not a value of the column's type"
	Undeclared = "the footer declares no column order"
	Inverted   = "the minimum is above the maximum"
)

// Rules applies the specification, and the errata that all readers know, to one column's bounds.
type Rules struct {
	value.Order
	column *schema.Column

	// refused, if set, is why no bound of the column counts.
	refused string
	// signedOnly, if set, is why the bounds may have been found by comparing as signed. They then
	// count only where that order is the type's own, or where both are the same value.
	signedOnly string
}

// NewRules prepares the rules for a column.
func NewRules(f *file.File, c *schema.Column) Rules {
	r := Rules{Order: value.OrderOf(c.Type), column: c}
	t := c.Type
	declared := f.ColumnOrder(c.Index)
	w := f.Writer()
	switch {
	case !r.Defined():
		r.refused = "the type has no order"
	case t.Misannotated:
		r.refused = "the logical type's order is unknown"
	case t.Physical == meta.Int96 && declared != meta.Int96TimestampOrder:
		r.refused = "INT96 bounds have no declared order"
	case !orderFits(declared, t):
		r.refused = "the declared column order is unknown for this type"
	case t.IsBytes() && w.Before("parquet-mr", 1, 8):
		r.refused = "parquet-mr before 1.8 stored wrong bounds for bytes"
	case w.Library == "Polars" && t.Width == 16 && t.Kind == meta.Unannotated:
		r.refused = "Polars stores the bounds of 128-bit integers in another byte order than the values"
	case w.Before("parquet-mr", 1, 10) || w.Before("parquet-cpp", 1, 3):
		r.signedOnly = "this version of the writer compared as signed"
	case t.IsBytes() && t.Kind == meta.Decimal && (w.Library == "parquet-cpp" || w.Before("parquet-cpp-arrow", 4, 0)):
		r.signedOnly = "Arrow before 4.0 compared decimals wrongly"
	case declared == meta.NoOrder:
		r.signedOnly = Undeclared
	}
	return r
}

func orderFits(declared meta.ColumnOrder, t schema.Type) bool {
	switch declared {
	case meta.NoOrder, meta.TypeOrder:
		return true
	case meta.IEEE754TotalOrder:
		return t.IsFloat()
	default:
		return declared == meta.Int96TimestampOrder && t.Physical == meta.Int96
	}
}

// Of returns the bounds that a reader may rely on.
func (r Rules) Of(s *meta.Statistics) value.Bounds {
	if s.Min == nil && s.Max == nil {
		return r.OfDeprecated(s.OldMin, s.OldMax)
	}
	return r.judge(s.Min, s.Max, r.signedOnly)
}

// OfDeprecated is Of for the fields min and max.
func (r Rules) OfDeprecated(low, high []byte) value.Bounds {
	return r.judge(low, high, "the deprecated min and max are in signed order")
}

// AsStored returns the bounds that a reader finds who does not ask in what order they were made.
func (r Rules) AsStored(s *meta.Statistics) value.Bounds {
	low, high := s.Stored()
	return r.judge(low, high, "")
}

func (r Rules) judge(low, high []byte, signedOnly string) value.Bounds {
	single := low != nil && high != nil && bytes.Equal(low, high)
	switch {
	case low == nil && high == nil:
		return value.Bounds{Why: NoneStored}
	case r.refused != "":
		return value.Bounds{Why: r.refused}
	case low != nil && !r.Fits(low), high != nil && !r.Fits(high):
		return value.Bounds{Why: WrongSize}
	case signedOnly != "" && !r.sameWhenSigned() && !single:
		return value.Bounds{Why: signedOnly}
	case low != nil && r.IsNaN(low), high != nil && r.IsNaN(high):
		return value.Bounds{Why: "a bound is NaN"}
	case low != nil && high != nil && r.Compare(low, high) > 0:
		return value.Bounds{Why: Inverted}
	}
	return value.Bounds{Min: low, Max: high}
}

func (r Rules) sameWhenSigned() bool {
	t := r.column.Type
	return !t.IsBytes() && t.Physical != meta.Int96 && !t.Unsigned
}
