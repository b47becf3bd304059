package query

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

func pyarrowSight(t *Test, c *file.Chunk, categorical bool) sight {
	const (
		ranged = schema.Booleans | schema.Integers | schema.Floats | schema.Decimals | schema.Dates |
			schema.Timestamps | schema.Times | schema.Strings | schema.Binary
		longestList = 50
	)
	kind := t.Column.Type
	noNulls := hasNoNulls(c)
	if t.Operator == NotIn && !noNulls || t.Operator == IsNotNull && categorical {
		return sight{} // to pyarrow, a null is not in any list
	}
	s := sight{kinds: trust.ChunkAllNull, ignoresNaN: true}
	if c.File.ColumnOrder(t.Column.Index) == meta.NoOrder {
		s.bounds = func(rules trust.Rules, s *meta.Statistics) value.Bounds {
			return rules.OfDeprecated(s.OldMin, s.OldMax)
		}
	}
	// It turns the statistics into an expression, and can simplify a filter only by a plain one.
	isTime32 := kind.Kind == meta.Time && kind.Physical == meta.Int32
	simplifies := noNulls && ranged.Has(kind) && !isTime32 && listLength(t) <= longestList && t.Operator != Like
	if !categorical && (simplifies || isConstant(c) && (ranged|schema.FixedBinary).Has(kind)) {
		s.kinds |= trust.ChunkBounds | trust.ChunkNoNulls
	}
	return s
}
