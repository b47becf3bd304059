package compare

import (
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// The orders of a column's row groups.
const (
	Ascending  = "ascending"
	Descending = "descending"
	Constant   = "constant"
	Unsorted   = "unsorted"
)

// Order says how the ranges of the column's row groups follow each other. It is empty if the statistics do
// not tell, as when there is one row group.
func (c *ColumnSummary) Order() string {
	switch t := &c.trend; {
	case t.rises && t.falls:
		return Unsorted
	case t.unknown || t.ranges < 2:
		return ""
	case t.rises:
		return Ascending
	case t.falls:
		return Descending
	}
	return Constant
}

// trend follows the ranges of a column's chunks, remembering only the last.
type trend struct {
	valueType    schema.Type
	ranges       int
	low, high    []byte // copies, so that no footer stays alive
	rises, falls bool   // some range has gone above the start of the one before, or below its end
	unknown      bool
}

func (t *trend) mayHold() bool { return !t.unknown && (!t.rises || !t.falls) }

// setType gives up if a file's bounds cannot be compared with those of the one before.
func (t *trend) setType(next schema.Type) {
	if next == t.valueType {
		return
	}
	if t.ranges > 0 && (next.Physical != t.valueType.Physical || typeName(next) != typeName(t.valueType)) {
		t.unknown = true
	}
	t.valueType = next
}

func (t *trend) add(order value.Order, bounds value.Bounds) {
	if !bounds.Known() {
		t.unknown = true
		return
	}
	if t.ranges > 0 {
		t.rises = t.rises || order.Compare(bounds.Max, t.low) > 0
		t.falls = t.falls || order.Compare(bounds.Min, t.high) < 0
	}
	t.low = append(t.low[:0], bounds.Min...)
	t.high = append(t.high[:0], bounds.Max...)
	t.ranges++
}
