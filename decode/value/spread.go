package value

import (
	"slices"
	"sort"
)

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
}

// Spread measures ranges.
func (o Order) Spread(ranges []Bounds) Spread {
	s := Spread{Lookup: 1}
	ends := o.distinctEnds(ranges)
	ranks := make([][2]int, len(ranges)) // each known range's ends as places among those, and -1 for others
	for i, r := range ranges {
		ranks[i] = [2]int{-1, -1}
		if r.Known() {
			s.Known++
			ranks[i][0], _ = slices.BinarySearchFunc(ends, r.Min, o.Compare)
			ranks[i][1], _ = slices.BinarySearchFunc(ends, r.Max, o.Compare)
		}
	}
	depth, sharedBefore := coverage(ranks, len(ends))
	read := 0
	for _, r := range ranks {
		if r[0] < 0 {
			continue
		}
		first := 2 * r[0]
		last := 2 * r[1]
		covering := depth[first+o.halfway(ends[r[0]:r[1]+1])]
		// One value far out puts the middle where few others are, so the middle by rank counts too. But that is
		// where a neighbour starts, however little it overlaps.
		if byRank := depth[(first+last)/2]; byRank > 2 {
			covering = max(covering, byRank)
		}
		read += covering + len(ranges) - s.Known // a range without bounds is always read

		// To share an end is no overlap, unless the range is nothing but that end.
		inset := min(r[1]-r[0], 1)
		if sharedBefore[last-inset+1] > sharedBefore[first+inset] {
			s.Overlapping++
		}
	}
	if s.Known > 0 {
		s.Lookup = float64(read) / float64(s.Known*len(ranges))
		s.Sorted = sortedness(ranks, len(ends))
	}
	return s
}

// halfway returns the place, as coverage counts them, of the value midway between the first end and the last.
func (o Order) halfway(ends [][]byte) int {
	if len(ends) == 1 {
		return 0
	}
	fraction := func(i int) float64 { return o.Fraction(ends[i], ends[0], ends[len(ends)-1]) }
	next := sort.Search(len(ends), func(i int) bool { return fraction(i) >= 0.5 })
	if fraction(next) == 0.5 {
		return 2 * next
	}
	return 2*next - 1
}

// distinctEnds returns the bounds of the known ranges, sorted and without repeats.
func (o Order) distinctEnds(ranges []Bounds) [][]byte {
	var ends [][]byte
	for _, r := range ranges {
		if r.Known() {
			ends = append(ends, r.Min, r.Max)
		}
	}
	slices.SortFunc(ends, o.Compare)
	return slices.CompactFunc(ends, func(a, b []byte) bool { return o.Compare(a, b) == 0 })
}

// coverage spares Spread from comparing every range with every other. It cuts the line of values into
// places: place 2r is the end of rank r, and the odd places are the gaps between ends. For each place it
// returns how many ranges cover it, and how many of the places before it are covered by two or more.
func coverage(ranks [][2]int, ends int) (depth, sharedBefore []int) {
	depth = make([]int, 2*ends+1)
	for _, r := range ranks {
		if r[0] >= 0 {
			depth[2*r[0]]++
			depth[2*r[1]+1]--
		}
	}
	sharedBefore = make([]int, len(depth)+1)
	for i := range depth {
		if i > 0 {
			depth[i] += depth[i-1]
		}
		sharedBefore[i+1] = sharedBefore[i] + min(depth[i]/2, 1)
	}
	return depth, sharedBefore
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
