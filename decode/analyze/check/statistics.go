package check

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/query/trust"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// statistics tests a chunk's or a page's.
func (c *chunkCheck) statistics(at Place, s *meta.Statistics, f *truth) {
	if s.NullCount.Set {
		c.nullCount(at, "null_count", s.NullCount.Value, f)
	}
	if s.NaNCount.Set {
		c.count(at, "nan_count", s.NaNCount.Value, f.NaNs)
	}
	if s.Min != nil || s.Max != nil {
		trusted := c.rules.Of(s)
		low := bound{name: "min_value", claimed: s.Min, actual: f.Least, side: lower, exact: s.MinExact}
		high := bound{name: "max_value", claimed: s.Max, actual: f.Greatest, side: upper, exact: s.MaxExact}
		c.bound(at, low, trusted, f)
		c.bound(at, high, trusted, f)
	}
	if !bytes.Equal(s.OldMin, s.Min) || !bytes.Equal(s.OldMax, s.Max) {
		trusted := c.rules.OfDeprecated(s.OldMin, s.OldMax)
		c.bound(at, bound{name: "min", claimed: s.OldMin, actual: f.Least, side: lower}, trusted, f)
		c.bound(at, bound{name: "max", claimed: s.OldMax, actual: f.Greatest, side: upper}, trusted, f)
	}
}

// nullCount allows for nested columns, where writers disagree on how null parents and empty lists count.
func (c *chunkCheck) nullCount(at Place, field string, claimed int64, f *truth) {
	var quirks []int64
	col := c.chunk.Column
	nested := col.MaxRepetition > 0 || col.Parent.MaxDefinition > 0
	if nested && claimed != f.Nulls && f.Nulls > 0 {
		nullLeaves := f.definitions[col.MaxDefinition-1]
		countsSomeParents := claimed >= nullLeaves && claimed <= f.Entries
		leafIsNeverNull := claimed == 0 && col.Repetition != meta.Optional
		if countsSomeParents || leafIsNeverNull {
			quirks = append(quirks, claimed)
		}
	}
	c.count(at, field, claimed, f.Nulls, quirks...)
}

// unencodedBytes allows for Arrow, whose DELTA_BYTE_ARRAY leaves out values that are all prefix.
func (c *chunkCheck) unencodedBytes(at Place, claimed int64, f *truth) {
	var quirks []int64
	if claimed < f.Bytes && slices.Contains(c.chunk.Encodings(), meta.DeltaByteArray) {
		quirks = append(quirks, claimed)
	}
	c.count(at, "unencoded_byte_array_data_bytes", claimed, f.Bytes, quirks...)
}

// The sides of a bound. Each is what Compare gives for a value that lies beyond such a bound.
const (
	lower = -1
	upper = 1
)

// bound is a stored minimum or maximum, beside the true one.
type bound struct {
	name            string
	claimed, actual []byte
	side            int // lower or upper
	exact           thrift.Optional[bool]
}

// missesOtherZero reports whether the bound is a zero, and the zero of the other sign lies beyond it.
func (b bound) missesOtherZero(f *truth) bool {
	claimed := value.Float(b.claimed)
	if claimed != 0 {
		return false
	}
	if b.side == upper {
		return math.Signbit(claimed) && f.hasPositiveZero
	}
	return !math.Signbit(claimed) && f.hasNegativeZero
}

// bound reports a false bound as a fault if a reader may rely on it, and otherwise as a note.
func (c *chunkCheck) bound(at Place, b bound, trusted value.Bounds, f *truth) {
	t := c.chunk.Column.Type
	o := c.rules.Order
	if b.claimed == nil || !o.Defined() || len(b.claimed) >= facts.LongestKept {
		return
	}
	report := func(serious bool, truth string) {
		claim := fmt.Sprintf("%s is %s", at.field(b.name), text.Brief(t, b.claimed))
		if serious {
			c.falseIndexBound = c.falseIndexBound || at.entry != nil
			c.fault(at, b.name, claim, truth)
		} else {
			c.note(at, b.name, claim, truth)
		}
	}
	actual := func() string {
		if b.side == lower {
			return "the least value is " + text.Brief(t, b.actual)
		}
		return "the greatest value is " + text.Brief(t, b.actual)
	}
	relied := trusted.Why == "" || trusted.Why == trust.Inverted || trusted.Why == trust.Undeclared
	switch {
	case b.actual == nil && f.NaNs == 0: // there are only nulls
	case !o.Fits(b.claimed):
		report(trusted.Why == trust.WrongSize, trust.WrongSize)
	case o.IsNaN(b.claimed):
		if !c.totalOrder() || b.actual != nil {
			report(c.totalOrder(), "NaN bounds nothing, so readers must ignore it")
		}
	case b.actual == nil: // there are only nulls and NaN
	case o.Compare(b.actual, b.claimed) == b.side:
		if relied {
			report(true, actual())
		} else {
			report(false, actual()+"; readers must ignore this bound, as "+trusted.Why)
		}
	case o.Compare(b.actual, b.claimed) != 0:
		if b.exact.Value {
			report(relied, "it is flagged as exact, and "+actual())
		}
	case c.totalOrder() && t.IsFloat() && b.missesOtherZero(f):
		report(true, "in the declared total order, the other zero lies beyond it")
	}
}

// histograms tests those that are stored. Writers leave out one that says nothing.
func (c *chunkCheck) histograms(at Place, repetitions, definitions []int64, f *truth) {
	test := func(name string, claimed, actual []int64) {
		if len(claimed) > 0 && f.Entries > 0 && !slices.Equal(claimed, actual) {
			c.fault(at, name, fmt.Sprintf("%s is %v", at.field(name), claimed), fmt.Sprint("it should be ", actual))
		}
	}
	test("repetition_level_histogram", repetitions, f.repetitions)
	test("definition_level_histogram", definitions, f.definitions)
}
