// Package filter parses the expressions of where/, and finds the rows that match them.
package filter

import (
	"slices"

	"pqfs/decode/order"
)

// cut is a place between values: just before one, or just after it. The zero cut is before all.
type cut struct {
	value []byte
	after bool
}

// Set is a set of values. Membership starts out false, and flips at each cut.
type Set struct {
	order order.Order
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
	return n%2 == 1 || n < len(s.cuts) && (high == nil || s.compare(s.cuts[n], cut{high, true}) < 0)
}

// Points returns the set's values, if it is a list of single ones.
func (s Set) Points() (points [][]byte, ok bool) {
	for i := 0; i < len(s.cuts); i += 2 {
		if i+1 == len(s.cuts) || s.cuts[i].value == nil || s.order.Compare(s.cuts[i].value, s.cuts[i+1].value) != 0 {
			return nil, false
		}
		points = append(points, s.cuts[i].value)
	}
	return points, true
}

func (s Set) complement() Set {
	if len(s.cuts) > 0 && s.cuts[0].value == nil {
		return Set{s.order, s.cuts[1:]}
	}
	return Set{s.order, append([]cut{{}}, s.cuts...)}
}

func (s Set) union(other Set) Set {
	all := slices.Concat(s.cuts, other.cuts)
	slices.SortFunc(all, s.compare)
	result := Set{order: s.order}
	for _, c := range all {
		if inside := s.passed(c)%2 == 1 || other.passed(c)%2 == 1; inside != (len(result.cuts)%2 == 1) {
			result.cuts = append(result.cuts, c)
		}
	}
	return result
}

func (s Set) intersection(other Set) Set {
	return s.complement().union(other.complement()).complement()
}
