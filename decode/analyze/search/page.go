package search

import (
	"bytes"
	"context"
	"slices"

	"pqfs/decode/column"
	"pqfs/decode/value"
)

// position is how far the search of a page has got.
type position struct {
	entry int   // the next, or the one that a hit is in
	lines int64 // that have been selected

	// Line numbers and rows are counted only for a hit, from where the last count ended.
	breaksCounted, rowsCounted int
	breaks, rowsStarted        int64
}

// Hit is a selected line.
type Hit struct {
	Place
	Text []byte

	page     *column.Page
	position *position
	inValue  int64 // the value's lines before this one
	firstRow int64 // of those that start in the page
	hasRow   bool
}

// Line is the number of the page's lines before this one. A string may have several.
func (h *Hit) Line() int64 {
	p := h.position
	if h.Column.Type.IsString() && p.breaksCounted < p.entry {
		before := h.page.Slice(p.breaksCounted, p.entry)
		for n := range before.Present() {
			raw := before.Value(n)
			if breaks := bytes.Count(raw, []byte{'\n'}); breaks > 0 && value.IsText(raw) {
				p.breaks += int64(breaks)
			}
		}
		p.breaksCounted = p.entry
	}
	return int64(p.entry) + p.breaks + h.inValue
}

// Row is the row of the row group that the line belongs to.
func (h *Hit) Row(ctx context.Context) (int64, error) {
	if !h.hasRow {
		span, err := h.page.Span(ctx)
		if err != nil {
			return 0, err
		}
		h.firstRow = span.To - int64(h.page.Rows())
		h.hasRow = true
	}
	p := h.position
	since := h.page.Slice(p.rowsCounted, p.entry+1)
	p.rowsStarted += int64(since.Rows())
	p.rowsCounted = p.entry + 1
	return h.firstRow + p.rowsStarted - 1, nil
}

// searchEntries goes through a page from the run's position. The hit is reused for all its lines.
func (r *run) searchEntries(ctx context.Context, hit *Hit) (finished bool, err error) {
	for r.entry < hit.page.Len && r.lines < r.MostLines {
		if r.sink.Full() {
			return false, nil
		}
		block := hit.page.Block(r.entry, hit.page.Len)
		hasValue := r.siftBlock(&block)
		mayHaveNull := r.selectsNull && block.Definition != nil
		if !hasValue && !mayHaveNull {
			r.entry += block.Len
			continue
		}
		if err := r.reportBlock(ctx, hit, &block); err != nil {
			return false, err
		}
	}
	return true, nil
}

// siftBlock sets selected for each of a block's values, and reports whether any is.
func (r *run) siftBlock(b *column.Batch) bool {
	r.selected = resized(r.selected, b.Present())
	if b.Dictionary == nil {
		return r.sieve.sift(r.selected, &b.Values)
	}
	verdicts := r.dictionary.selected
	for n, index := range b.Indices {
		r.selected[n] = verdicts[index]
	}
	return slices.Contains(r.selected, true)
}

func (r *run) reportBlock(ctx context.Context, hit *Hit, b *column.Batch) (err error) {
	present := 0
	for i := 0; i < b.Len && err == nil; i++ {
		if b.Definition != nil && b.Definition[i] < b.Column.MaxDefinition {
			if r.selectsNull {
				err = r.reportLines(ctx, hit, nil)
			}
		} else {
			if r.selected[present] {
				err = r.reportValue(ctx, hit, b.Value(present))
			}
			present++
		}
		r.entry++
	}
	return err
}

func (r *run) reportValue(ctx context.Context, hit *Hit, raw []byte) error {
	spelt, err := r.sieve.spell(raw)
	if err != nil {
		return r.chunk.WrapPage(hit.page.Stored, err)
	}
	return r.reportLines(ctx, hit, spelt)
}

func (r *run) reportLines(ctx context.Context, hit *Hit, spelt []byte) error {
	hit.inValue = 0
	for line := range bytes.SplitSeq(spelt, []byte{'\n'}) {
		if r.lines < r.MostLines && r.selects(line) {
			r.lines++
			hit.Text = line
			if err := r.sink.Line(ctx, hit); err != nil {
				return err
			}
		}
		hit.inValue++
	}
	return nil
}
