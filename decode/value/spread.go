package value

import "slices"

// Bounds are what the statistics of a chunk or a page say of its values other than NaN.
type Bounds struct {
	Min, Max []byte // nil where nothing is said
	Why      string // why there are none
}

// Known reports whether there are both bounds.
func (b Bounds) Known() bool { return b.Min != nil && b.Max != nil }

// Spread says how a run of ranges, those of row groups or of pages, lie against each other.
type Spread struct {
	Known       int    // ranges that have both bounds
	Overlapping int    // of those, the ones that share more than an end with another
	Sorted      string // ascending, descending, constant, or empty

	// Lookup is the share of all ranges that a search for one value must read. It is the mean over
	// a value from the middle of each range.
	Lookup float64

	// Ranks gives each known range's ends as places among all the distinct ends, and -1 for others.
	Ranks [][2]int
}

// Spread measures ranges.
func (o Order) Spread(ranges []Bounds) Spread {
	s := Spread{Ranks: make([][2]int, len(ranges)), Lookup: 1}
	var ends [][]byte
	for _, r := range ranges {
		if r.Known() {
			ends = append(ends, r.Min, r.Max)
		}
	}
	s.Known = len(ends) / 2
	slices.SortFunc(ends, o.Compare)
	ends = slices.CompactFunc(ends, func(a, b []byte) bool { return o.Compare(a, b) == 0 })

	// Even places are the ends, and odd ones the gaps between them.
	depth := make([]int, 2*len(ends)+1)
	for i, r := range ranges {
		s.Ranks[i] = [2]int{-1, -1}
		if r.Known() {
			s.Ranks[i][0], _ = slices.BinarySearchFunc(ends, r.Min, o.Compare)
			s.Ranks[i][1], _ = slices.BinarySearchFunc(ends, r.Max, o.Compare)
			depth[2*s.Ranks[i][0]]++
			depth[2*s.Ranks[i][1]+1]--
		}
	}
	shared := make([]int, len(depth)+1) // the places before each that two ranges cover
	for i := range depth {
		if i > 0 {
			depth[i] += depth[i-1]
		}
		shared[i+1] = shared[i] + min(depth[i]/2, 1)
	}
	read := 0
	for _, r := range s.Ranks {
		if r[0] < 0 {
			continue
		}
		inset := min(r[1]-r[0], 1)
		read += depth[r[0]+r[1]] + len(ranges) - s.Known
		if shared[2*r[1]-inset+1] > shared[2*r[0]+inset] {
			s.Overlapping++
		}
	}
	if s.Known > 0 {
		s.Lookup = float64(read) / float64(s.Known*len(ranges))
		s.Sorted = sortedness(s.Ranks, len(ends))
	}
	return s
}

func sortedness(ranks [][2]int, distinct int) string {
	ascending := true
	descending := true
	for i := 1; i < len(ranks); i++ {
		known := ranks[i][0] >= 0 && ranks[i-1][0] >= 0
		ascending = ascending && known && ranks[i-1][1] <= ranks[i][0]
		descending = descending && known && ranks[i-1][0] >= ranks[i][1]
	}
	switch {
	case len(ranks) < 2:
		return ""
	case ascending && distinct == 1:
		return "constant"
	case ascending:
		return "ascending"
	case descending:
		return "descending"
	}
	return ""
}
