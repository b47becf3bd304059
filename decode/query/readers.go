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
// to skip nothing. Each one's sight is in a file named for it.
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

// listLength is the number of distinct values that in or not in lists.
func listLength(t *Test) int {
	if t.Operator == NotIn {
		return len(t.False.Ranges())
	}
	return len(t.True.Ranges())
}

// isConstant reports whether a chunk's two bounds are one value.
func isConstant(c *file.Chunk) bool {
	low, high := c.Statistics.Stored()
	return low != nil && bytes.Equal(low, high)
}

func hasNoNulls(c *file.Chunk) bool { return c.Statistics.NullCount == meta.Count{Set: true} }

// hullMeets goes only by the least and the greatest value of a list.
func hullMeets(matching Set, low, high []byte) bool { return matching.Hull().Meets(low, high) }

// currentBounds passes over the deprecated bounds, and asks nothing of the others.
func currentBounds(rules trust.Rules, s *meta.Statistics) value.Bounds {
	return rules.AsStored(&meta.Statistics{Min: s.Min, Max: s.Max})
}
