package query

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"pqfs/decode/file"
)

// Span is the rows from From up to To, in a row group or in the file.
type Span struct{ From, To int64 }

// Spans are in order, and do not touch.
type Spans []Span

// Rows is the number of rows in all.
func (s Spans) Rows() (rows int64) {
	for _, span := range s {
		rows += span.To - span.From
	}
	return rows
}

// Meets reports whether any of the rows from from up to to is in s.
func (s Spans) Meets(from, to int64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].To > from })
	return i < len(s) && s[i].From < to
}

// add appends a span that starts no earlier than the last.
func (s Spans) add(span Span) Spans {
	switch {
	case span.To <= span.From:
	case len(s) > 0 && s[len(s)-1].To >= span.From:
		s[len(s)-1].To = max(s[len(s)-1].To, span.To)
	default:
		s = append(s, span)
	}
	return s
}

func (s Spans) union(other Spans) (result Spans) {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, span := range all {
		result = result.add(span)
	}
	return result
}

func (s Spans) intersection(other Spans) (result Spans) {
	for len(s) > 0 && len(other) > 0 {
		result = result.add(Span{max(s[0].From, other[0].From), min(s[0].To, other[0].To)})
		if s[0].To < other[0].To {
			s = s[1:]
		} else {
			other = other[1:]
		}
	}
	return result
}

// cover reports whether s has all the rows of other.
func (s Spans) cover(other Spans) bool { return s.intersection(other).Rows() == other.Rows() }

// Weight is the spans' memory.
func (s Spans) Weight() int64 { return 16 * int64(cap(s)) }

// Within yields the parts of s that lie in a span.
func (s Spans) Within(limits Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		first := sort.Search(len(s), func(i int) bool { return s[i].To > limits.From })
		for _, span := range s[first:] {
			part := Span{max(span.From, limits.From), min(span.To, limits.To)}
			if part.From >= part.To || !yield(part) {
				return
			}
		}
	}
}

// MeetPage reports whether a page may hold any of the rows, given the number of its row group's first.
// It says yes for a page whose rows are not known, such as a dictionary.
func (s Spans) MeetPage(p *file.Page, groupStart int64) bool {
	from := groupStart + p.FirstRow
	return p.FirstRow == file.Unknown || p.Rows == file.Unknown || s.Meets(from, from+p.Rows)
}
