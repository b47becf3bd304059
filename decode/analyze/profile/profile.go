// Package profile describes each column from its data: bounds, nulls, distinct and frequent values, order.
//
// It is one pass, in memory that does not grow with the column. A column is cut into parts that are
// tallied side by side and then merged in order. The cuts depend only on the file, so the same bytes
// give the same profile on any machine.
package profile

import (
	"cmp"
	"context"
	"sync/atomic"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Profile describes one column.
type Profile struct {
	Column *schema.Column
	Err    error // why the column cannot be read; nothing else is set then

	facts.Facts
	Distinct int64
	// Exact is set if Distinct and the counts of Frequent are. Otherwise Distinct is within 2%, and a count
	// may be too low.
	Exact    bool
	Frequent []Frequent

	Shortest, Longest int   // of a BYTE_ARRAY's values
	Order             Order // empty if the type has none, or there are no values
	// Histogram counts a sample of numbers in equal steps from Least to Greatest. It is nil for others.
	Histogram []int
}

// Frequent is a value with how often it occurs.
type Frequent struct {
	Value []byte
	IsCut bool // Value is only its start
	Count int64
}

// Weight is roughly the profile's memory.
func (p *Profile) Weight() int64 {
	return int64(500 + len(p.Least) + len(p.Greatest) + len(p.Frequent)*(50+longestShown))
}

const (
	mostFrequent = 10
	bins         = 12
	sampleSize   = 4096

	hasHistogram = schema.Integers | schema.Floats | schema.Halves | schema.Decimals | schema.Temporal

	// A part has about so many rows, as each starts by counting exactly, which is slow.
	partRows  = 1 << 20
	mostParts = 8
)

// Columns profiles some of a file's columns. Damage is in the profile of the column that has it.
func Columns(ctx context.Context, f *file.File, columns []*schema.Column) ([]*Profile, error) {
	parts := max(min(int(f.Rows()/partRows), len(f.RowGroups), mostParts), 1)
	passes := make([]pass, len(columns))
	profiles := make([]*Profile, len(columns))
	for i, c := range columns {
		passes[i] = pass{column: c, tallies: make([]*tally, parts), errs: make([]error, parts)}
	}
	err := parallel.Each(len(columns)*parts, parallel.Decoders(f.Source.Remote()), func(job int) error {
		p := &passes[job/parts]
		part := job % parts
		p.tallies[part], p.errs[part] = tallyPart(ctx, f, p.column, part, parts)
		if fault.Passing(p.errs[part]) {
			return p.errs[part]
		}
		if int(p.done.Add(1)) == parts {
			profiles[job/parts] = p.finish()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return profiles, f.Source.Confirm(ctx)
}

// pass is the work on one column. Whoever ends its last part finishes it.
type pass struct {
	column  *schema.Column
	tallies []*tally
	errs    []error
	done    atomic.Int32
}

func tallyPart(ctx context.Context, f *file.File, column *schema.Column, part, parts int) (*tally, error) {
	groups := len(f.RowGroups)
	var c file.Chunk
	t := newTally(column, sampleStep(f, column))
	for group := part * groups / parts; group < (part+1)*groups/parts; group++ {
		if f.RowsIn(group) == 0 { // salvage gives a partial row group no rows
			continue
		}
		f.ParseChunk(&c, group, column.Index)
		f.Source.Prefetch(c.Start(), c.CompressedSize)
		if err := t.addChunk(ctx, &c); err != nil {
			return t, err
		}
	}
	return t, nil
}

// sampleStep is odd, so that it does not keep step with the most usual patterns.
func sampleStep(f *file.File, column *schema.Column) int {
	entries := f.Rows()
	if column.MaxRepetition > 0 {
		var totals file.Totals
		var c file.Chunk
		for group := range f.RowGroups {
			f.ParseChunk(&c, group, column.Index)
			totals.Add(&c)
		}
		entries = max(entries, totals.Values)
	}
	return int(entries/sampleSize) | 1
}

func (p *pass) finish() *Profile {
	tallies := p.tallies
	p.tallies = nil
	defer func() {
		for _, t := range tallies {
			t.counter.index.Recycle()
		}
	}()
	if err := cmp.Or(p.errs...); err != nil {
		return &Profile{Column: p.column, Err: err}
	}
	t := tallies[0]
	for _, later := range tallies[1:] {
		t.merge(later)
	}
	result := &Profile{Column: p.column, Facts: t.Facts, Shortest: min(t.shortest, t.longest), Longest: t.longest}
	differByChance := result.takeCounts(&t.counter, t.order)
	if !t.order.Defined() {
		result.Least = nil
		result.Greatest = nil
	} else if t.Entries > t.Nulls {
		result.Order = t.trend.order(differByChance)
	}
	result.Histogram = t.histogram()
	return result
}

// takeCounts returns the chance that two of the values differ.
func (p *Profile) takeCounts(c *counter, o value.Order) (differByChance float64) {
	values := p.Entries - p.Nulls
	p.Exact = c.estimator == nil
	p.Distinct = int64(len(c.entries))
	if !p.Exact {
		p.Distinct = min(c.sketch.estimate(), values)
	}
	for _, e := range c.mostFrequent(mostFrequent, o.Compare) {
		// Among many values, one that was seen a few times may well not be among the most frequent.
		if p.Exact || e.count >= newcomerStep {
			p.Frequent = append(p.Frequent, Frequent{Value: facts.Kept(c.value(e)), IsCut: e.isCut, Count: e.count})
		}
	}
	differByChance = 1
	for _, e := range c.entries {
		share := float64(e.count) / float64(values)
		differByChance -= share * share
	}
	return differByChance
}

func (t *tally) histogram() []int {
	if t.sample.Len == 0 || t.Least == nil {
		return nil
	}
	counts := make([]int, bins)
	for i := range t.sample.Len {
		raw := t.sample.At(i)
		if !t.order.IsNaN(raw) {
			counts[min(int(bins*t.order.Fraction(raw, t.Least, t.Greatest)), bins-1)]++
		}
	}
	return counts
}
