package salvage

import (
	"math"
	"slices"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
)

// reading is one way to cut pages into the chunks of a row group.
type reading struct {
	start int
	ends  []int // of each chunk, as far as the pages go
	rows  int64
	whole bool
}

func (r reading) end() int { return r.ends[len(r.ends)-1] }

func (r reading) group(pages []*Page) foundGroup {
	g := foundGroup{whole: r.whole}
	if r.whole {
		g.rows = r.rows
	}
	start := r.start
	for _, end := range r.ends {
		g.chunks = append(g.chunks, pages[start:end])
		start = end
	}
	return g
}

// columnOf is the column that the reading gives a page, or -1.
func (r reading) columnOf(page int) int {
	if column, _ := slices.BinarySearch(r.ends, page+1); column < len(r.ends) {
		return column
	}
	return -1
}

// assigner cuts a run of pages, with none missing between them, into row groups. It accepts a
// reading only if no other is possible: a page must decode exactly as its column's type, a
// dictionary starts a chunk, and all of a row group's chunks have the same number of rows.
type assigner struct {
	pages   []*Page
	classes []int // of the columns
	marked  bool  // every chunk's last page is marked
	splits  bool  // the writer lets rows cross pages
	budget  *int  // steps left; the search is linear because it gives up
	// A thorough search follows each reading to the end of the pages, and not only for a few row groups.
	thorough bool

	leadsOn  map[int]bool // the answers of leadsToEnd, by page
	deadEnds int          // places where a row group must start, and none can
}

// growingChunk is what is known of a chunk from the pages that a reading has given it so far.
type growingChunk struct {
	pages      int
	rows       int64
	dictionary int           // its number of entries
	fellBack   bool          // it has had a page without the dictionary
	encoding   meta.Encoding // of that page
	codec      thrift.Optional[meta.Codec]
}

// accept adds page i to the chunk if it can be the next.
func (a *assigner) accept(c *growingChunk, i, column int) bool {
	p := a.pages[i]
	f := p.fits[a.classes[column]]
	*a.budget--
	indexed := p.Encoding.UsesDictionary()
	switch {
	case !f.ok:
		return false
	case c.pages > 0 && i > 0 && a.pages[i-1].endsChunk:
		return false
	case p.Codec.Set && c.codec.Set && p.Codec != c.codec:
		return false
	case p.Type == meta.DictionaryPage:
		if c.pages > 0 {
			return false
		}
		c.dictionary = f.entries
	case c.rows == 0 && !f.startsRow:
		return false
	case f.entries > c.dictionary: // an index lies beyond the dictionary
		return false
	case c.fellBack && f.entries > 0: // no writer goes back to its dictionary
		return false
	case !indexed && c.fellBack && p.Encoding != c.encoding:
		return false
	case !indexed && p.NumValues > 0:
		c.fellBack = true
		c.encoding = p.Encoding
	}
	c.pages++
	c.rows += f.rows
	if p.Codec.Set {
		c.codec = p.Codec
	}
	return true
}

// canEnd reports whether a chunk can end before page i.
func (a *assigner) canEnd(i, column int) bool {
	if i == len(a.pages) {
		return true
	}
	next := (column + 1) % len(a.classes)
	return (!a.marked || a.pages[i-1].endsChunk) && a.accept(&growingChunk{}, i, next)
}

// complete reads the columns after the first, given that one's end and rows.
func (a *assigner) complete(r reading, first int) (reading, bool) {
	for column := first + 1; column < len(a.classes); column++ {
		var c growingChunk
		i := r.end()
		if i == len(a.pages) {
			return r, true
		}
		for ; i < len(a.pages) && (c.rows < r.rows || a.continues(i, column)); i++ {
			if !a.accept(&c, i, column) || c.rows > r.rows {
				return r, false
			}
			i = a.leap(&c, i, column, r.rows)
		}
		r.ends = append(r.ends, i)
		if c.rows < r.rows {
			return r, true
		}
		if !a.canEnd(i, column) {
			return r, false
		}
	}
	// The rest of the last row may have been lost with the next page.
	r.whole = r.end() < len(a.pages) || !a.splits || a.pages[r.end()-1].endsChunk
	return r, true
}

// continues reports whether page i holds only the rest of a row that the page before it started.
func (a *assigner) continues(i, column int) bool {
	f := a.pages[i].fits[a.classes[column]]
	return f.ok && f.rows == 0 && a.pages[i].Type != meta.DictionaryPage && !a.pages[i-1].endsChunk
}

// readings returns the ways in which a column's chunk can start at a page, and the rest of its row
// group follow. It gives up, and returns false, if there are too many.
func (a *assigner) readings(start, first int) (all []reading, ok bool) {
	const most = 16
	var c growingChunk
	for i := start; i < len(a.pages) && a.accept(&c, i, first); i++ {
		if !a.canEnd(i+1, first) { // nor can it before any other alike page
			i = a.leap(&c, i, first, math.MaxInt64)
		}
		r := reading{start: start, ends: []int{i + 1}, rows: c.rows}
		switch {
		case c.rows == 0 && i+1 == len(a.pages): // the pages end after a dictionary
			all = append(all, r)
		case c.rows > 0 && a.canEnd(i+1, first):
			if completed, possible := a.complete(r, first); possible {
				all = append(all, completed)
			}
		}
		if len(a.classes) == 1 && len(all) > 1 { // with one column, any cut is as good as another
			all = all[1:]
		}
		if len(all) > most && !a.thorough || *a.budget < 0 {
			return nil, false
		}
	}
	return all, true
}

// lookAhead is how many further row groups are read to rule a reading out.
const lookAhead = 2

// viable is readings without the dead ends: those after which no row group can start.
func (a *assigner) viable(start, first, depth int) ([]reading, bool) {
	all, ok := a.readings(start, first)
	if len(all) < 2 && first == 0 || depth == 0 {
		return all, ok
	}
	isDeadEnd := func(r reading) bool {
		if a.thorough || r.end() == len(a.pages) {
			return !a.leadsToEnd(r.end())
		}
		next, ok := a.viable(r.end(), 0, depth-1)
		return ok && len(next) == 0
	}
	return slices.DeleteFunc(all, isDeadEnd), ok
}

// leadsToEnd reports whether row groups that start at a page could take all the pages after it.
func (a *assigner) leadsToEnd(start int) bool {
	if start == len(a.pages) {
		return true
	}
	leads, known := a.leadsOn[start]
	if !known {
		all, ok := a.readings(start, 0)
		leads = !ok || slices.ContainsFunc(all, func(r reading) bool { return a.leadsToEnd(r.end()) })
		a.leadsOn[start] = leads
	}
	return leads
}

// assign returns the readings that are certain. Lost means that it is not known which column the
// first page is of, as after damage. Ambiguous is set if pages were left because they could be read in
// several ways.
func (a *assigner) assign(lost bool) (groups []reading, ambiguous bool) {
	noteAlike(a.pages)
	a.leadsOn = map[int]bool{}
	for start := 0; start < len(a.pages) && *a.budget > 0; {
		if lost && !a.couldFollow(start, len(a.classes)-1) {
			start++
			continue
		}
		all, ok := a.viable(start, 0, lookAhead)
		switch {
		case len(all) == 1 && (!lost || all[0].whole && a.mustStartGroup(start)):
			groups = append(groups, all[0])
			start = all[0].end()
			lost = false
			continue
		case len(all) == 0 && ok && !lost:
			a.deadEnds++
		case len(all) > 1 && !lost:
			groups = append(groups, agreed(all))
		}
		severalCuts := !lost && (!ok || len(all) > 1)
		passedOverGroup := len(all) > 0 && all[0].whole
		ambiguous = ambiguous || severalCuts || passedOverGroup
		start++
		lost = true
	}
	return groups, ambiguous || *a.budget <= 0
}

// mustStartGroup reports whether a page, in a run whose start is unknown, can be nothing but the
// first of a row group. Otherwise one column's last pages might be paired with the next one's first.
func (a *assigner) mustStartGroup(start int) bool {
	if len(a.classes) == 1 { // any cut is as good as another
		return true
	}
	for column := range a.classes {
		if a.couldBeInside(start, column) || column > 0 && a.couldStart(start, column) {
			return false
		}
	}
	return true
}

// couldFollow reports whether the page before i could be of a column. One that is lost could.
func (a *assigner) couldFollow(i, column int) bool {
	return i == 0 || a.pages[i-1].fits[a.classes[column]].ok
}

// couldStart reports whether page i could be the first of a column's chunk.
func (a *assigner) couldStart(i, column int) bool {
	all, ok := a.viable(i, column, lookAhead)
	return a.couldFollow(i, column-1) && (!ok || len(all) > 0)
}

// couldBeInside reports whether page start could follow others of a column's chunk.
func (a *assigner) couldBeInside(start, column int) bool {
	if !a.couldFollow(start, column) {
		return false
	}
	// The unknown earlier pages had at least a row, and a dictionary of any size.
	c := growingChunk{pages: 1, rows: 1, dictionary: math.MaxInt}
	next := (column + 1) % len(a.classes)
	for i := start; a.accept(&c, i, column); i++ {
		if !a.canEnd(i+1, column) {
			i = a.leap(&c, i, column, math.MaxInt64)
		}
		if i+1 == len(a.pages) || *a.budget < 0 {
			return true
		}
		if !a.canEnd(i+1, column) {
			continue
		}
		rest, ok := a.viable(i+1, next, lookAhead)
		hasRoom := func(r reading) bool { return next == 0 || r.rows >= c.rows || r.ends[0] == len(a.pages) }
		if !ok || slices.ContainsFunc(rest, hasRoom) {
			return true
		}
	}
	return false
}

// agreed is the start that all readings share.
func agreed(all []reading) reading {
	first := all[0]
	disputed := func(page int) bool {
		return slices.ContainsFunc(all, func(r reading) bool { return r.columnOf(page) != first.columnOf(page) })
	}
	end := first.start
	for first.columnOf(end) >= 0 && !disputed(end) {
		end++
	}
	wholeChunks := slices.Clone(first.ends[:first.columnOf(end-1)])
	return reading{start: first.start, ends: append(wholeChunks, end)}
}
