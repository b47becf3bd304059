package column

import (
	"slices"
	"sort"
)

// Rows selects rows of a row group: those from From up to To or, if Picked is set, only those at
// these ascending distances from From.
type Rows struct {
	From, To int64
	Picked   []int32
}

// Len is the number of rows selected.
func (r Rows) Len() int {
	if r.Picked != nil {
		return len(r.Picked)
	}
	return int(r.To - r.From)
}

// Split returns the first n rows, and the rest.
func (r Rows) Split(n int) (first, rest Rows) {
	if r.Picked != nil {
		return Rows{From: r.From, To: r.To, Picked: r.Picked[:n]}, Rows{From: r.From, To: r.To, Picked: r.Picked[n:]}
	}
	return Rows{From: r.From, To: r.From + int64(n)}, Rows{From: r.From + int64(n), To: r.To}
}

// At is the nth row selected.
func (r Rows) At(n int) int64 {
	if r.Picked != nil {
		return r.From + int64(r.Picked[n])
	}
	return r.From + int64(n)
}

// before is the number of selected rows that come before a row.
func (r Rows) before(row int64) int {
	return sort.Search(r.Len(), func(n int) bool { return r.At(n) >= row })
}

// Without returns the rows that are not among some of the file's, which ascend. The row group starts at first.
func (r Rows) Without(others []int64, first int64) Rows {
	start, _ := slices.BinarySearch(others, first+r.From)
	others = others[start:]
	if len(others) == 0 || others[0] >= first+r.To {
		return r
	}
	left := Rows{From: r.From, To: r.To, Picked: make([]int32, 0, r.Len())}
	for n := range r.Len() {
		row := r.At(n)
		for len(others) > 0 && others[0] < first+row {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != first+row {
			left.Picked = append(left.Picked, int32(row-r.From))
		}
	}
	return left
}
