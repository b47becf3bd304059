package query

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
)

// polarsSight uses only the chunks' statistics, and none of a categorical.
func polarsSight(t *Test, c *file.Chunk, categorical bool) sight {
	const longestList = 100 // of a longer one, it goes only by the ends
	s := sight{bounds: currentBounds}
	switch {
	case categorical:
		return s
	case isOneOf(t, IsNull, IsNotNull):
		s.kinds = trust.ChunkNoNulls | trust.ChunkAllNull
	case polarsTriesValue(t, c):
		s.kinds = trust.ChunkBounds
	case !polarsUsesRange(t):
		return s
	case isOneOf(t, Equal, In):
		s.kinds = trust.ChunkBounds | trust.ChunkAllNull
		if t.Operator == In && listLength(t) > longestList {
			s.meets = hullMeets
		}
	default:
		s.kinds = trust.ChunkBounds
	}
	return s
}

const polarsBounded = schema.Booleans | schema.Integers | schema.Floats | schema.Temporal | byteTypes

// polarsTriesValue reports whether a chunk has one value, on which Polars then tries any filter.
func polarsTriesValue(t *Test, c *file.Chunk) bool {
	kind := t.Column.Type
	return isConstant(c) && hasNoNulls(c) && !kind.IsFloat() && (polarsBounded | schema.Decimals).Has(kind)
}

// polarsUsesRange reports whether Polars holds a test against a chunk's bounds. It does not where it casts
// the column to the type that a value has in Python.
func polarsUsesRange(t *Test) bool {
	kind := t.Column.Type
	isWidest := kind.Kind == meta.Decimal && kind.Precision == 38 // the most digits that 128 bits hold
	if !polarsBounded.Has(kind) && !isWidest {
		return false
	}
	switch t.Operator {
	case NotIn, Like:
		return false
	case NotEqual:
		return !schema.Booleans.Has(kind)
	case In:
		isNarrow := schema.Integers.Has(kind) && (kind.Physical == meta.Int32 || kind.Unsigned)
		return !kind.IsFloat() && !isNarrow && !isWidest
	default:
		return true
	}
}
