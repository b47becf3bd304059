package query

import (
	"bytes"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// duckDBSight uses the chunks' statistics, and bloom filters for one value. It reads no page index.
func duckDBSight(t *Test, _ *file.Chunk, _ bool) sight {
	const (
		bounded = schema.Integers | schema.Floats | schema.Halves | schema.Decimals | schema.Temporal | byteTypes
		hashed  = schema.Integers | schema.Floats | byteTypes
	)
	kind := t.Column.Type
	isList := t.Operator == In && listLength(t) > 1
	isEquality := isOneOf(t, Equal, In) && !isList
	s := sight{ignoresNaN: true, bounds: duckDBBounds(kind)}
	switch {
	case t.InNegatedGroup, isOneOf(t, NotIn, NotBetween, IsNull, IsNotNull):
		return s
	case isList && !t.Column.IsTopLevel():
		return s
	}
	s.kinds = trust.ChunkAllNull
	isUnequalBytes := t.Operator == NotEqual && byteTypes.Has(kind)
	if bounded.Has(kind) && !isUnequalBytes {
		s.kinds |= trust.ChunkBounds
	}
	if (isList || t.IsAlternative) && byteTypes.Has(kind) {
		s.meets = prefixMeets
	}
	if isEquality && hashed.Has(kind) && t.Column.IsTopLevel() {
		s.kinds |= trust.BloomFilters
	}
	return s
}

// duckDBBounds takes the deprecated bounds of any number, though they are in signed order.
func duckDBBounds(kind schema.Type) func(trust.Rules, *meta.Statistics) value.Bounds {
	if byteTypes.Has(kind) {
		return currentBounds
	}
	return trust.Rules.AsStored
}

// prefixMeets compares only the first 8 bytes of each string in a filter.
func prefixMeets(matching Set, low, high []byte) bool {
	compare := func(value, bound []byte) int {
		const prefixLength = 8
		length := min(len(value), prefixLength)
		return bytes.Compare(value[:length], bound[:min(len(bound), length)])
	}
	return slices.ContainsFunc(matching.Ranges(), func(r Range) bool {
		return (low == nil || compare(r.High, low) >= 0) && (high == nil || compare(r.Low, high) <= 0)
	})
}

// duckDBLooksInto takes only plain comparisons of one top-level column, and only to its bounds.
func duckDBLooksInto(parts Or, stage Stage) bool {
	column := parts.Tests()[0].Column
	for _, part := range parts {
		t, isTest := part.(*Test)
		if !isTest || t.Column != column || !isComparison(t) {
			return false
		}
	}
	return stage == Statistics && column.IsTopLevel()
}
