// Package salvage finds the pages of a file without its footer, and rebuilds a footer for those
// whose column is certain. It would sooner lose a row than give one that the file did not have.
//
// There are four steps. Whole files at the object's start and end are set aside (whole.go). The rest is
// scanned for page headers (scan.go), and each page is tried as each kind of column of a known schema
// (fit.go). Runs of pages are cut into chunks wherever only one cut is possible (assign.go). Last, a
// footer is written for those chunks (footer.go), so that the rest of pqfs reads them as any file.
package salvage

import (
	"context"
	"iter"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/source"
)

// Result is what could be recovered.
type Result struct {
	// Files are the whole files that the object starts or ends with, if it is not just one.
	Files []Whole
	// Scanned is the rest of the object, in which pages were looked for.
	Scanned Stretch

	Found      int     // whole pages in Scanned
	Unassigned []*Page // whose column is not known
	Damage     []Stretch
	Tail       Stretch // after the last whole page
	Codecs     []meta.Codec
	Exhausted  bool // the search gave up before the end

	// These are set only if there is a schema: a sibling's, or that of the whole files.
	Trailer   *file.Trailer
	Groups    []Group
	Zeroed    []Stretch // pages that seem to hold a block of zeros, whose row groups are left out
	Ambiguous bool      // some pages could be cut into chunks in more than one way
	Misfit    bool      // the schema is not that of the pages
}

// Stretch is a run of the object's bytes.
type Stretch struct{ Offset, Length int64 }

// End is the offset after it.
func (s Stretch) End() int64 { return s.Offset + s.Length }

// Group is a row group found by its pages. One that is not whole comes last, and counts as having no rows.
type Group struct {
	Stretch
	Rows  int64
	Pages int
	Whole bool
}

// Opener opens a whole file by its footer.
type Opener func(context.Context, source.Object) (*file.File, error)

// Recover scans an object. Like is a file with the same schema, or nil.
func Recover(ctx context.Context, object source.Object, like *file.File, open Opener) (*Result, error) {
	if err := rememberEnd(ctx, object); err != nil {
		return nil, err
	}
	r := &Result{}
	if err := r.findWholeFiles(ctx, object, open); err != nil {
		return nil, err
	}
	if like == nil && len(r.Files) > 0 {
		like = r.Files[0].File
	}
	s := newScanner(source.Section(object, 0, r.Scanned.End()), like)
	if err := s.run(ctx, r.Scanned.Offset); err != nil {
		return nil, err
	}
	if len(s.pages) == 0 && len(r.Files) == 0 {
		return nil, fault.Corrupt.New(
			"nothing to salvage: no whole page was found; it may be encrypted, or not Parquet",
		)
	}
	r.Found = len(s.pages)
	r.Unassigned = s.pages
	r.Damage = s.damage
	r.Tail = s.tail
	r.Exhausted = s.budget <= 0
	for _, p := range s.pages {
		if p.Codec.Set && !slices.Contains(r.Codecs, p.Codec.Value) {
			r.Codecs = append(r.Codecs, p.Codec.Value)
		}
	}
	if like != nil && len(like.Schema.Columns) > 0 && r.filesAreLike(like) {
		r.rebuild(object, like, r.assign(s, like))
	}
	return r, nil
}

// rememberEnd has the object keep its last bytes, by which it can tell later that it has changed.
// A sound file's footer serves for that.
func rememberEnd(ctx context.Context, object source.Object) error {
	const witnessSize = 64 << 10
	end := make([]byte, min(object.Size(), witnessSize))
	offset := object.Size() - int64(len(end))
	if err := object.ReadAt(ctx, end, offset); err != nil {
		return err
	}
	object.Remember(offset, end)
	return nil
}

// foundGroup is a row group's pages, by column. One that is not whole may lack the last columns.
type foundGroup struct {
	chunks [][]*Page
	rows   int64
	whole  bool
}

func (g foundGroup) pages() []*Page { return slices.Concat(g.chunks...) }

// assign returns the row groups that are certain.
func (r *Result) assign(s *scanner, like *file.File) []foundGroup {
	// Pages that all look alike can be cut in very many ways, so the search has a limit on its steps.
	const (
		stepsPerPage = 200
		spareSteps   = 16 << 20
	)
	budget := stepsPerPage*len(s.pages) + spareSteps
	a := assigner{classes: s.classes.of, marked: s.marked, budget: &budget, splits: splitsRows(s, like)}
	var groups []foundGroup
	for start, end := range unbrokenRuns(s.pages) {
		a.pages = s.pages[start:end]
		readings, ambiguous := a.assign(start > 0 || s.pages[0].afterDamage)
		r.Ambiguous = r.Ambiguous || ambiguous
		isLastRun := !slices.ContainsFunc(s.pages[end:], (*Page).usable) && r.Scanned.End() >= r.filesEnd()
		for i, reading := range readings {
			if reading.whole || isLastRun && i == len(readings)-1 {
				groups = append(groups, reading.group(a.pages))
			}
		}
	}
	if schemaLooksWrong(len(groups), a.deadEnds+misfits(s.pages)) {
		r.Misfit = true
		return nil
	}
	return r.withoutZeroed(groups, len(like.Schema.Columns))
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
