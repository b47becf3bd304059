package query

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
)

// polarsSight skips nothing where Polars casts the column to the type that a value has in Python.
func polarsSight(t *Test, c *file.Chunk, categorical bool) sight {
	const (
		bounded     = schema.Booleans | schema.Integers | schema.Floats | schema.Temporal | byteTypes
		longestList = 100
	)
	kind := t.Column.Type
	isWidest := kind.Kind == meta.Decimal && kind.Precision == 38 // the most digits that 128 bits hold
	isNarrow := schema.Integers.Has(kind) && (kind.Physical == meta.Int32 || kind.Unsigned)
	s := sight{bounds: currentBounds}
	switch {
	case categorical:
	case isOneOf(t, IsNull, IsNotNull):
		s.kinds = trust.ChunkNoNulls | trust.ChunkAllNull
	case isConstant(c) && hasNoNulls(c) && !kind.IsFloat() && (bounded | schema.Decimals).Has(kind):
		s.kinds = trust.ChunkBounds // it tries the filter on the one value
	case !bounded.Has(kind) && !isWidest:
	case isOneOf(t, NotIn, Like), t.Operator == NotEqual && schema.Booleans.Has(kind):
	case t.Operator == In && (kind.IsFloat() || isNarrow || isWidest):
	case t.Operator == In && listLength(t) > longestList:
		s.kinds = trust.ChunkBounds | trust.ChunkAllNull
		s.meets = hullMeets
	case isOneOf(t, Equal, In):
		s.kinds = trust.ChunkBounds | trust.ChunkAllNull
	default:
		s.kinds = trust.ChunkBounds
	}
	return s
}
