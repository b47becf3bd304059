package profile

import (
	"cmp"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/value"
)

// Order says how a column's values follow each other, without its nulls.
type Order string

// The orders. Values that are all equal ascend.
const (
	Ascending  Order = "ascending"
	Descending Order = "descending"
	InRuns     Order = "runs" // equal values stand together, or long stretches are sorted
	Unordered  Order = "none"
)

// trend counts the steps from each value to the next.
type trend struct {
	ups, downs, equals int64
	first, last        []byte // nil until there is a value
}

func (t *trend) step(comparison int) {
	switch {
	case comparison < 0:
		t.ups++
	case comparison > 0:
		t.downs++
	default:
		t.equals++
	}
}

// add takes in a page. Once the values are known not to be sorted, only the shares of the steps matter,
// and the start of each page is enough for those.
func (t *trend) add(page *column.Page, o value.Order) {
	const enough = 512
	count := page.Present()
	if count == 0 {
		return
	}
	t.follow(facts.Kept(page.Value(0)), o)
	for from := 0; from < count-1 && (from == 0 || t.ups == 0 || t.downs == 0); from += enough {
		t.addSteps(page, o, from, min(from+enough+1, count))
	}
	t.last = facts.Kept(page.Value(count - 1))
}

// addSteps takes in the steps between the values from from to to.
func (t *trend) addSteps(page *column.Page, o value.Order, from, to int) {
	if !o.Keyed() {
		for i := from + 1; i < to; i++ {
			t.step(o.Compare(page.Value(i-1), page.Value(i)))
		}
		return
	}
	var arena buffer.Arena
	defer arena.Recycle()
	keys := arena.Alloc[int64](to - from)
	if page.Dictionary == nil {
		o.Keys(keys, &page.Values, from)
	} else {
		o.Keys(keys, new(page.Dictionary.Take(&arena, page.Indices[from:to])), 0)
	}
	for i := 1; i < len(keys); i++ {
		t.step(cmp.Compare(keys[i-1], keys[i]))
	}
}

// follow takes in the step from the last value to the first of some others.
func (t *trend) follow(next []byte, o value.Order) {
	if t.first == nil {
		t.first = next
	} else {
		t.step(o.Compare(t.last, next))
	}
}

func (t *trend) merge(later *trend, o value.Order) {
	if later.first == nil {
		return
	}
	t.follow(later.first, o)
	t.ups += later.ups
	t.downs += later.downs
	t.equals += later.equals
	t.last = later.last
}

// order takes the chance that two values picked at random differ.
func (t *trend) order(differByChance float64) Order {
	// A run is at least so long on average, or so many times longer than chance would make it.
	const sortedRun, equalRun = 16, 4
	changes := t.ups + t.downs
	switch {
	case t.downs == 0:
		return Ascending
	case t.ups == 0:
		return Descending
	case sortedRun*min(t.ups, t.downs) <= changes:
		return InRuns
	case equalRun*float64(changes) <= differByChance*float64(changes+t.equals):
		return InRuns
	default:
		return Unordered
	}
}
