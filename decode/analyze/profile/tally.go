package profile

import (
	"context"
	"math"

	"pqfs/decode/analyze/compare"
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
	sample          encoding.Values
	step, untilNext int
}

func newTally(kind schema.Type, sampleStep int) *tally {
	return &tally{
		order:    value.OrderOf(kind),
		shortest: math.MaxInt,
		sample:   encoding.NewValues(kind),
		step:     sampleStep,
	}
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
	defer uses.arena.Recycle()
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

// addKey takes in some rows that all have a partition key's value.
func (t *tally) addKey(key *compare.Key, rows int64) {
	t.Entries += rows
	t.Rows += rows
	if key.Raw == nil {
		t.Nulls += rows
		return
	}
	values := encoding.NewValues(key.Type)
	values.Append(key.Raw)
	t.addValues(&values, []int64{rows})
	t.trend.merge(&trend{equals: rows - 1, first: key.Raw, last: key.Raw}, t.order)
	if hasHistogram.Has(key.Type) {
		t.takeSample(int(rows), func(int) []byte { return key.Raw })
	}
}

// weight is roughly the tally's memory.
func (t *tally) weight() int64 {
	const entryBytes, fixedBytes = 64, 200 << 10 // with its place in the index; the sketch and the sample
	kept := len(t.Least) + len(t.Greatest) + len(t.trend.first) + len(t.trend.last)
	return int64(fixedBytes + kept + entryBytes*cap(t.counter.entries) + cap(t.counter.values))
}

type dictionaryUses struct {
	dictionary *column.Dictionary
	counts     []int64
	arena      buffer.Arena
}

func (t *tally) addPage(page *column.Page, uses *dictionaryUses) {
	t.Add(new(facts.OfLevels(page)), t.order)
	t.trend.add(page, t.order)
	t.addToSample(page)
	if page.Dictionary == nil {
		t.addValues(&page.Values, nil)
		return
	}
	if uses.dictionary == nil {
		uses.dictionary = page.Dictionary
		uses.counts = uses.arena.Alloc[int64](page.Dictionary.Len)
		clear(uses.counts)
	}
	counts := uses.counts
	for _, index := range page.Indices {
		counts[index]++
	}
}

// addUses takes in the entries that were used, and forgets the dictionary.
func (t *tally) addUses(uses *dictionaryUses) {
	defer uses.arena.Recycle()
	if uses.dictionary == nil {
		return
	}
	used := uses.arena.Alloc[int32](len(uses.counts))[:0]
	counts := uses.counts[:0]
	for index, count := range uses.counts {
		if count > 0 {
			used = append(used, int32(index))
			counts = append(counts, count)
		}
	}
	entries := uses.dictionary.Values
	if len(used) < entries.Len {
		entries = entries.Take(&uses.arena, used)
	}
	t.addValues(&entries, counts)
	uses.dictionary = nil
}

// addValues takes each value once, or as often as counts says.
func (t *tally) addValues(v *encoding.Values, counts []int64) {
	t.Add(new(facts.OfValues(t.order, v, counts)), t.order)
	for from, hashes := range facts.Hashes(t.order, v) {
		t.counter.add(hashes, counts, v, from)
	}
	for i := 1; i < len(v.Bounds); i++ {
		length := int(v.Bounds[i] - v.Bounds[i-1] - v.Gap)
		t.shortest = min(t.shortest, length)
		t.longest = max(t.longest, length)
	}
}

func (t *tally) addToSample(page *column.Page) {
	if hasHistogram.Has(page.Column.Type) {
		t.takeSample(page.Present(), page.Value)
	}
}

func (t *tally) takeSample(count int, at func(int) []byte) {
	for ; t.untilNext < count && t.sample.Len < 2*sampleSize; t.untilNext += t.step {
		t.sample.Append(at(t.untilNext))
	}
	t.untilNext = max(t.untilNext-count, 0)
}

func (t *tally) merge(later *tally) {
	t.Add(&later.Facts, t.order)
	t.counter.merge(&later.counter)
	t.trend.merge(&later.trend, t.order)
	t.shortest = min(t.shortest, later.shortest)
	t.longest = max(t.longest, later.longest)
	for i := range later.sample.Len {
		t.sample.Append(later.sample.At(i))
	}
}
