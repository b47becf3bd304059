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

// Spread measures ranges. None may have its Min above its Max.
func (o Order) Spread(ranges []Bounds) Spread {
	s := Spread{Lookup: 1}
	ends := o.distinctEnds(ranges)
	ranked := make([]rankedRange, len(ranges))
	for i, r := range ranges {
		if r.Known() {
			s.Known++
			ranked[i].known = true
			ranked[i].low, _ = slices.BinarySearchFunc(ends, r.Min, o.Compare)
			ranked[i].high, _ = slices.BinarySearchFunc(ends, r.Max, o.Compare)
		}
	}
	depth, sharedBefore := coverage(ranked, len(ends))
	read := 0
	for _, r := range ranked {
		if !r.known {
			continue
		}
		first := 2 * r.low
		last := 2 * r.high
		covering := depth[first+o.halfway(ends[r.low:r.high+1])]
		// One value far out puts the middle where few others are, so the middle by rank counts too. But that is
		// where a neighbour starts, however little it overlaps, so it takes more than those two ranges.
		const withNeighbour = 2
		if byRank := depth[(first+last)/2]; byRank > withNeighbour {
			covering = max(covering, byRank)
		}
		read += covering + len(ranges) - s.Known // a range without bounds is always read

		// To share an end is no overlap, unless the range is nothing but that end.
		inset := min(r.high-r.low, 1)
		if sharedBefore[last-inset+1] > sharedBefore[first+inset] {
			s.Overlapping++
		}
	}
	if s.Known > 0 {
		s.Lookup = float64(read) / float64(s.Known*len(ranges))
		s.Sorted = sortedness(ranked, len(ends))
	}
	return s
}

// rankedRange has a range's bounds as their ranks among the distinct ends of all ranges.
type rankedRange struct {
	known     bool
	low, high int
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
func coverage(ranges []rankedRange, ends int) (depth, sharedBefore []int) {
	depth = make([]int, 2*ends+1)
	for _, r := range ranges {
		if r.known {
			depth[2*r.low]++
			depth[2*r.high+1]--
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

func sortedness(ranges []rankedRange, distinct int) string {
	ascending := true
	descending := true
	for i := 1; i < len(ranges); i++ {
		previous := ranges[i-1]
		r := ranges[i]
		known := previous.known && r.known
		ascending = ascending && known && previous.high <= r.low
		descending = descending && known && previous.low >= r.high
	}
	switch {
	case len(ranges) < 2:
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
