package query

import (
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
)

// sparkSight uses statistics, the page index and bloom filters, for the types whose filters Spark hands down.
func sparkSight(t *Test, c *file.Chunk, _ bool) sight {
	const (
		filtered = schema.Booleans | schema.SignedIntegers | schema.Floats | schema.Decimals | schema.Dates |
			schema.Strings | schema.Binary
		allNull     = trust.ChunkAllNull | trust.PageAllNull
		longestList = 10 // of a longer one, it goes only by the ends
	)
	kind := t.Column.Type
	isInstant := kind.Kind == meta.Timestamp && kind.UTC
	if !filtered.Has(kind) && !isInstant {
		return sight{}
	}
	s := sight{kinds: trust.Statistics | trust.PageIndex, ignoresNaN: true}
	// To parquet-java, a null differs from every value. Spark asks for false as "not true".
	asksForFalse := schema.Booleans.Has(kind) && t.True.Has([]byte{0}) && !t.True.Has([]byte{1})
	if !hasNoNulls(c) && (isOneOf(t, NotEqual, NotIn) || asksForFalse) {
		s.kinds = allNull
		if t.Operator == NotIn || t.IsAlternative || t.InNegatedGroup {
			s.kinds = 0
		}
	}
	if schema.Booleans.Has(kind) && !isOneOf(t, Equal, NotEqual, In, IsNull, IsNotNull) {
		s.kinds &= allNull
	}
	if t.Operator == In && listLength(t) > longestList {
		s.meets = hullMeets
	}
	// Where there is a dictionary, it reads that before it gets to a bloom filter.
	if isOneOf(t, Equal, In) && !slices.ContainsFunc(c.Encodings(), meta.Encoding.UsesDictionary) {
		s.kinds |= trust.BloomFilters
	}
	return s
}
