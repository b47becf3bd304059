package salvage

import (
	"slices"
	"sort"

	"pqfs/decode/format/meta"
)

// Neighbouring columns without dictionaries can be cut apart at any page, and each cut must be tried
// to the row group's end. Page by page, that takes quadratic time. So the search leaps over pages
// that are alike: those of which any chunk that takes one can take the next.

// noteAlike prepares a run of pages for leap.
func noteAlike(pages []*Page) {
	for i, p := range slices.Backward(pages) {
		p.alikeAfter = 0
		if i+1 == len(pages) || !areAlike(p, pages[i+1]) {
			continue
		}
		next := pages[i+1]
		p.alikeAfter = next.alikeAfter + 1
		for class := range p.fits {
			p.fits[class].rowsAfter = next.fits[class].rowsAfter + next.fits[class].rows
		}
	}
}

func areAlike(p, next *Page) bool {
	isPlainData := func(p *Page) bool {
		return p.Type != meta.DictionaryPage && !p.Encoding.UsesDictionary() && p.NumValues > 0
	}
	sameFit := func(a, b fit) bool { return a.ok == b.ok && (!a.ok || a.startsRow == b.startsRow) }
	return isPlainData(p) && isPlainData(next) && !p.endsChunk &&
		p.Encoding == next.Encoding && p.Codec == next.Codec && slices.EqualFunc(p.fits, next.fits, sameFit)
}

// leap gives a chunk that has taken page i as many alike pages as leave it below a number of rows.
// It returns the last page taken.
func (a *assigner) leap(c *growingChunk, i, column int, below int64) int {
	class := a.classes[column]
	rowsIn := func(pages int) int64 {
		return a.pages[i].fits[class].rowsAfter - a.pages[i+pages].fits[class].rowsAfter
	}
	pages := sort.Search(a.pages[i].alikeAfter, func(n int) bool { return c.rows+rowsIn(n+1) >= below })
	c.pages += pages
	c.rows += rowsIn(pages)
	return i + pages
}
