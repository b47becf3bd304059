package query

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// pyarrowSight uses only the chunks' statistics.
func pyarrowSight(t *Test, c *file.Chunk, categorical bool) sight {
	if t.Operator == NotIn && !hasNoNulls(c) { // to pyarrow, a null is not in any list
		return sight{}
	}
	if t.Operator == IsNotNull && categorical {
		return sight{}
	}
	s := sight{kinds: trust.ChunkAllNull, ignoresNaN: true}
	if c.File.ColumnOrder(t.Column.Index) == meta.NoOrder {
		s.bounds = deprecatedBounds
	}
	if !categorical && pyarrowSimplifies(t, c) {
		s.kinds |= trust.ChunkBounds | trust.ChunkNoNulls
	}
	return s
}

func deprecatedBounds(rules trust.Rules, s *meta.Statistics) value.Bounds {
	return rules.OfDeprecated(s.OldMin, s.OldMax)
}

// pyarrowSimplifies reports whether pyarrow goes by a chunk's bounds. It turns the statistics into an
// expression, and can simplify a filter only by a plain one: one value, or a range without nulls.
func pyarrowSimplifies(t *Test, c *file.Chunk) bool {
	const (
		ranged = schema.Booleans | schema.Integers | schema.Floats | schema.Decimals | schema.Dates |
			schema.Timestamps | schema.Times | schema.Strings | schema.Binary
		longestList = 50
	)
	kind := t.Column.Type
	if isConstant(c) && (ranged | schema.FixedBinary).Has(kind) {
		return true
	}
	isTime32 := kind.Kind == meta.Time && kind.Physical == meta.Int32
	isPlainRange := hasNoNulls(c) && ranged.Has(kind) && !isTime32
	return isPlainRange && listLength(t) <= longestList && t.Operator != Like
}
