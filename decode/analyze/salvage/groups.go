package salvage

import (
	"context"
	"iter"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// foundGroup is a row group's pages, by column. One that is not whole may lack the last columns.
type foundGroup struct {
	chunks [][]*Page
	rows   int64
	whole  bool
}

func (g foundGroup) pages() []*Page { return slices.Concat(g.chunks...) }

// outcome is what one search for row groups has found.
type outcome struct {
	groups    []foundGroup
	ambiguous bool
	deadEnds  int
}

func (o outcome) rows() (rows int64) {
	for _, g := range o.groups {
		rows += g.rows
	}
	return rows
}

// assign returns the row groups that are certain.
func (r *Result) assign(ctx context.Context, s *scanner) ([]foundGroup, error) {
	found := r.search(s, false)
	contradictions := found.deadEnds + misfits(s.pages)
	if found.ambiguous {
		evidence, err := applyEvidence(ctx, s.pages, r.Like)
		if err != nil {
			return nil, err
		}
		// Evidence that is wrong for this file leads the search into dead ends.
		if better := r.search(s, true); better.deadEnds == 0 && better.rows() > found.rows() {
			found = better
			r.Evidence = evidence
		}
	}
	r.Ambiguous = found.ambiguous
	if schemaLooksWrong(len(found.groups), contradictions) {
		r.Misfit = true
		return nil, nil
	}
	return r.withoutZeroed(found.groups, len(r.Like.Schema.Columns)), nil
}

// search cuts each unbroken run of pages into row groups.
func (r *Result) search(s *scanner, thorough bool) (found outcome) {
	// Pages that all look alike can be cut in very many ways, so the search has a limit on its steps.
	const (
		stepsPerPage = 200
		spareSteps   = 16 << 20
	)
	budget := stepsPerPage*len(s.pages) + spareSteps
	a := assigner{classes: s.classes.of, marked: s.marked, splits: splitsRows(s, r.Like), budget: &budget, thorough: thorough}
	for start, end := range unbrokenRuns(s.pages) {
		a.pages = s.pages[start:end]
		readings, ambiguous := a.assign(start > 0 || s.pages[0].afterDamage)
		found.ambiguous = found.ambiguous || ambiguous
		isLastRun := !slices.ContainsFunc(s.pages[end:], (*Page).usable) && r.Scanned.End() >= r.filesEnd()
		for i, reading := range readings {
			if reading.whole || isLastRun && i == len(readings)-1 {
				found.groups = append(found.groups, reading.group(a.pages))
			}
		}
	}
	found.deadEnds = a.deadEnds
	return found
}

// unbrokenRuns yields the start and the end of each run of usable pages with none missing between them.
func unbrokenRuns(pages []*Page) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(pages); start++ {
			if !pages[start].usable() {
				continue
			}
			end := start + 1
			for end < len(pages) && pages[end].usable() && !pages[end].afterDamage {
				end++
			}
			if !yield(start, end) {
				return
			}
			start = end - 1
		}
	}
}

// schemaLooksWrong weighs the places where pages contradict the schema. Damage explains one among
// at least two sound row groups, and one more for each eight. Otherwise it is the schema that is
// wrong, and then row groups that seemed sound may have their pages in the wrong columns.
func schemaLooksWrong(groups, contradictions int) bool {
	return contradictions > 0 && groups < 2+8*(contradictions-1)
}

// misfits counts the pages that expand, and yet decode as no column's.
func misfits(pages []*Page) (count int) {
	for _, p := range pages {
		if p.fits != nil && !p.usable() && !p.hasZeros {
			count++
		}
	}
	return count
}

// usable reports whether the page decodes as some column's.
func (p *Page) usable() bool { return slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok }) }

// splitsRows reports whether the last column repeats, and some page can only start inside a row.
func splitsRows(s *scanner, like *file.File) bool {
	startsInsideRow := func(p *Page) bool {
		canStartRow := slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok && f.startsRow })
		return p.Type != meta.DictionaryPage && p.usable() && !canStartRow
	}
	last := like.Schema.Columns[len(like.Schema.Columns)-1]
	return last.MaxRepetition > 0 && slices.ContainsFunc(s.pages, startsInsideRow)
}
