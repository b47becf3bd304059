package query

import (
	"slices"

	"pqfs/decode/value"
)

// cut is a place between values: just before one, or just after it. The zero cut is before all.
type cut struct {
	value []byte
	after bool
}

// Set is a set of values, kept as the places where its ranges start and end. Going up from the least
// value, membership starts out false, and flips at each cut. So a value is in the set if it has
// passed an odd number of cuts. A Set never changes, and is safe to share.
type Set struct {
	order value.Order
	cuts  []cut
}

func (s Set) compare(a, b cut) int {
	if a.value == nil || b.value == nil {
		return boolInt(a.value != nil) - boolInt(b.value != nil)
	}
	if c := s.order.Compare(a.value, b.value); c != 0 {
		return c
	}
	return boolInt(a.after) - boolInt(b.after)
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// passed is the number of cuts at or before c.
func (s Set) passed(c cut) int {
	n, found := slices.BinarySearchFunc(s.cuts, c, s.compare)
	return n + boolInt(found)
}

// Has reports whether a value is in the set.
func (s Set) Has(value []byte) bool { return s.passed(cut{value: value})%2 == 1 }

// Meets reports whether the set has a value from low to high. Either may be nil, for no bound.
func (s Set) Meets(low, high []byte) bool {
	n := s.passed(cut{value: low})
	if n%2 == 1 { // low itself is in the set
		return true
	}
	// Otherwise the next cut starts a range, which must come no later than high.
	return n < len(s.cuts) && (high == nil || s.compare(s.cuts[n], cut{value: high, after: true}) < 0)
}

// Range is a run of a set's values. An end is nil if there is none, and may itself be left out.
type Range struct{ Low, High []byte }

// Ranges returns the set's runs, in order.
func (s Set) Ranges() []Range {
	var ranges []Range
	for i := 0; i < len(s.cuts); i += 2 {
		r := Range{Low: s.cuts[i].value}
		if i+1 < len(s.cuts) {
			r.High = s.cuts[i+1].value
		}
		ranges = append(ranges, r)
	}
	return ranges
}

// Points returns the set's values, if it is a list of single ones.
func (s Set) Points() (points [][]byte, ok bool) {
	for _, r := range s.Ranges() {
		if r.Low == nil || r.High == nil || s.order.Compare(r.Low, r.High) != 0 {
			return nil, false
		}
		points = append(points, r.Low)
	}
	return points, true
}

// Hull returns the set with its gaps filled.
func (s Set) Hull() Set {
	switch {
	case len(s.cuts) <= 2:
		return s
	case len(s.cuts)%2 == 1:
		return Set{s.order, s.cuts[:1]}
	default:
		return Set{s.order, []cut{s.cuts[0], s.cuts[len(s.cuts)-1]}}
	}
}

// complement adds or removes the cut before all values, which flips every value's membership.
func (s Set) complement() Set {
	if len(s.cuts) > 0 && s.cuts[0].value == nil {
		return Set{s.order, s.cuts[1:]}
	}
	return Set{s.order, append([]cut{{}}, s.cuts...)}
}

// union merges the two lists of cuts. Having passed an odd number of a set's cuts is being inside it.
func (s Set) union(other Set) Set {
	result := Set{order: s.order}
	mine := 0
	theirs := 0
	for mine < len(s.cuts) || theirs < len(other.cuts) {
		var next cut
		if theirs == len(other.cuts) || mine < len(s.cuts) && s.compare(s.cuts[mine], other.cuts[theirs]) <= 0 {
			next = s.cuts[mine]
		} else {
			next = other.cuts[theirs]
		}
		for mine < len(s.cuts) && s.compare(s.cuts[mine], next) == 0 {
			mine++
		}
		for theirs < len(other.cuts) && s.compare(other.cuts[theirs], next) == 0 {
			theirs++
		}
		inside := mine%2 == 1 || theirs%2 == 1
		if inside != (len(result.cuts)%2 == 1) {
			result.cuts = append(result.cuts, next)
		}
	}
	return result
}

// unionOf joins one or more sets by halves, as joining them one by one would take quadratic time.
func unionOf(sets []Set) Set {
	if len(sets) == 1 {
		return sets[0]
	}
	half := len(sets) / 2
	return unionOf(sets[:half]).union(unionOf(sets[half:]))
}

func (s Set) intersection(other Set) Set {
	return s.complement().union(other.complement()).complement()
}
