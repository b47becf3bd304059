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

// Reader is another program that skips parts of a file.
type Reader struct {
	Key, Name string
	Version   string // the one that `make prove` was last run with

	// UsesDictionaries is set if it may skip more by dictionary pages, which a plan does not read.
	UsesDictionaries bool
	// nanIsGreatest is set if a NaN matches its filters as it does those of pqfs.
	nanIsGreatest bool

	// sight is never asked about a repeated column, on which no reader skips. A categorical is a
	// column that the file's Arrow schema calls a dictionary.
	sight     func(t *Test, c *file.Chunk, categorical bool) sight
	looksInto func(Or, Stage) bool
}

// readers is what each reader skips by. scripts/prove_readers.py overwrites the bytes that a reader
// is said to skip, and runs it. Where a reader's ways depend on how a filter is spelt, it is said
// to skip nothing.
var readers = []*Reader{
	{
		Key:           "duckdb",
		Name:          "DuckDB",
		Version:       "1.5",
		nanIsGreatest: true,
		sight:         duckDBSight,
		looksInto:     duckDBLooksInto,
	},
	{Key: "pyarrow", Name: "pyarrow", Version: "25", sight: pyarrowSight},
	{Key: "polars", Name: "Polars", Version: "1.44", nanIsGreatest: true, sight: polarsSight},
	{Key: "spark", Name: "Spark", Version: "4.1", nanIsGreatest: true, UsesDictionaries: true, sight: sparkSight},
}

const byteTypes = schema.Strings | schema.Binary | schema.FixedBinary

func isOneOf(t *Test, operators ...Operator) bool {
	return slices.Contains(operators, t.Operator)
}

func isComparison(t *Test) bool {
	return isOneOf(t, Equal, Less, AtMost, Greater, AtLeast)
}

// isUnprovedPattern holds for all but like 'ab%' on a top-level string, outside any OR or NOT. Readers
// rewrite other patterns in many ways, so no sight is asked about them.
func isUnprovedPattern(t *Test) bool {
	if t.pattern == nil {
		return false
	}
	isPrefix := t.Operator == Like && t.pattern.isPrefix() && !t.pattern.hasEscape && !t.hasOpenPattern()
	isPlain := t.Column.IsTopLevel() && t.Column.Type.Kind == meta.String && !t.IsAlternative && !t.InNegatedGroup
	return !isPrefix || !isPlain
}

func listLength(t *Test) int {
	if t.Operator == NotIn {
		return len(t.False.Ranges())
	}
	return len(t.True.Ranges())
}

func isConstant(c *file.Chunk) bool {
	low, high := c.Statistics.Stored()
	return low != nil && bytes.Equal(low, high)
}

func hasNoNulls(c *file.Chunk) bool { return c.Statistics.NullCount == meta.Count{Set: true} }

// hullMeets goes only by the least and the greatest value of a list.
func hullMeets(matching Set, low, high []byte) bool { return matching.Hull().Meets(low, high) }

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
	if bounded.Has(kind) && (t.Operator != NotEqual || !byteTypes.Has(kind)) {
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

// currentBounds passes over the deprecated bounds, and asks nothing of the others.
func currentBounds(rules trust.Rules, s *meta.Statistics) value.Bounds {
	return rules.AsStored(&meta.Statistics{Min: s.Min, Max: s.Max})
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

func sparkSight(t *Test, c *file.Chunk, _ bool) sight {
	const (
		filtered = schema.Booleans | schema.SignedIntegers | schema.Floats | schema.Decimals | schema.Dates |
			schema.Strings | schema.Binary
		longestList = 10
	)
	kind := t.Column.Type
	if !filtered.Has(kind) && (kind.Kind != meta.Timestamp || !kind.UTC) {
		return sight{}
	}
	s := sight{kinds: trust.Statistics | trust.PageIndex, ignoresNaN: true}
	// To parquet-java, a null differs from every value. Spark asks for false as "not true".
	asksForFalse := schema.Booleans.Has(kind) && t.True.Has([]byte{0}) && !t.True.Has([]byte{1})
	if !hasNoNulls(c) && (isOneOf(t, NotEqual, NotIn) || asksForFalse) {
		s.kinds = trust.ChunkAllNull | trust.PageAllNull
		if t.Operator == NotIn || t.IsAlternative || t.InNegatedGroup {
			s.kinds = 0
		}
	}
	if schema.Booleans.Has(kind) && !isOneOf(t, Equal, NotEqual, In, IsNull, IsNotNull) {
		s.kinds &= trust.ChunkAllNull | trust.PageAllNull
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
