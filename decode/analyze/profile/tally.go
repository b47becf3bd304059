package profile

import (
	"context"
	"math"
	"slices"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// tally is what has been seen of some of a column's row groups. It is for one goroutine.
type tally struct {
	facts.Facts
	order   value.Order
	counter counter
	trend   trend

	shortest, longest int

	// Every so many'th value is kept, for the histogram.
	sample          [][]byte
	step, untilNext int

	measurer facts.Measurer
}

func newTally(c *schema.Column, sampleStep int) *tally {
	return &tally{order: value.OrderOf(c.Type), shortest: math.MaxInt, step: sampleStep}
}

// addChunk counts the uses of a dictionary's entries by index, and the entries themselves only once.
func (t *tally) addChunk(ctx context.Context, c *file.Chunk) error {
	pages, err := c.AllPages(ctx)
	if err != nil {
		return err
	}
	var reader column.Reader
	if err := reader.Open(ctx, c, pages); err != nil {
		return err
	}
	defer reader.Close()
	var uses dictionaryUses
	for _, stored := range pages {
		if stored.Index == file.NotData {
			continue
		}
		if !stored.Encoding.UsesDictionary() { // the reader is about to free the dictionary
			t.addUses(&uses)
		}
		page, err := reader.Read(ctx, stored)
		if err != nil {
			return err
		}
		t.addPage(page, &uses)
	}
	t.addUses(&uses)
	return nil
}

type dictionaryUses struct {
	dictionary *column.Dictionary
	counts     []int64
}

func (t *tally) addPage(page *column.Page, uses *dictionaryUses) {
	var arena buffer.Arena
	defer arena.Recycle()
	found, _ := t.measurer.Measure(page, t.order, &arena)
	t.Add(&found, t.order)
	t.trend.add(page, t.order)
	t.addToSample(page)
	if page.Dictionary == nil {
		t.addValues(&page.Values, nil)
		return
	}
	if uses.dictionary == nil {
		*uses = dictionaryUses{page.Dictionary, make([]int64, page.Dictionary.Len)}
	}
	counts := uses.counts
	for _, index := range page.Indices {
		counts[index]++
	}
}

func (t *tally) addUses(uses *dictionaryUses) {
	if uses.dictionary != nil {
		t.addValues(&uses.dictionary.Values, uses.counts)
	}
	*uses = dictionaryUses{}
}

// addValues takes each value once, or as often as counts says.
func (t *tally) addValues(v *encoding.Values, counts []int64) {
	for from, hashes := range facts.Hashes(t.order, v) {
		for n, hash := range hashes {
			count := int64(1)
			if counts != nil {
				count = counts[from+n]
			}
			if count > 0 {
				t.counter.add(hash, count, v, from+n)
			}
		}
	}
	for i := 0; i < v.Len && v.Width == schema.Variable; i++ {
		if counts == nil || counts[i] > 0 {
			t.shortest = min(t.shortest, len(v.At(i)))
			t.longest = max(t.longest, len(v.At(i)))
		}
	}
}

func (t *tally) addToSample(page *column.Page) {
	if !hasHistogram.Has(page.Column.Type) {
		return
	}
	for ; t.untilNext < page.Present() && len(t.sample) < 2*sampleSize; t.untilNext += t.step {
		t.sample = append(t.sample, slices.Clone(page.Value(t.untilNext)))
	}
	t.untilNext = max(t.untilNext-page.Present(), 0)
}

func (t *tally) merge(later *tally) {
	t.Add(&later.Facts, t.order)
	t.counter.merge(&later.counter)
	t.trend.merge(&later.trend, t.order)
	t.shortest = min(t.shortest, later.shortest)
	t.longest = max(t.longest, later.longest)
	t.sample = append(t.sample, later.sample...)
}
