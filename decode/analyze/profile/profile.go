// Package profile describes each column from its data: bounds, nulls, distinct and frequent values, order.
//
// It is one pass, in memory that does not grow with the column. A column is cut into parts that are
// tallied side by side and then merged in order. The cuts depend only on the files, so the same bytes
// give the same profile on any machine.
package profile

import (
	"context"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/facts"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Profile describes one column.
type Profile struct {
	Name string
	Type schema.Type
	Err  error // why the column cannot be read; nothing below is set then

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
)

// Columns profiles some of a file's columns. Damage is in the profile of the column that has it.
func Columns(ctx context.Context, f *file.File, columns []*schema.Column) ([]*Profile, error) {
	passes := make([]*pass, len(columns))
	for i, c := range columns {
		step := sampleStep(entriesOf(f, c))
		passes[i] = &pass{name: c.Label(), kind: c.Type, step: step, origins: []origin{{column: c}}}
	}
	only := newBatch([]compare.Part{{File: f}})
	only.isLast = true
	if err := only.addTo(ctx, passes); err != nil {
		return nil, err
	}
	profiles := make([]*Profile, len(columns))
	for i, p := range passes {
		profiles[i] = p.profile
	}
	return profiles, nil
}

// entriesOf goes by the footer.
func entriesOf(f *file.File, column *schema.Column) int64 {
	if column.MaxRepetition == 0 {
		return f.Rows()
	}
	var totals file.Totals
	var c file.Chunk
	for group := range f.RowGroups {
		f.ParseChunk(&c, group, column.Index)
		totals.Add(&c)
	}
	return max(f.Rows(), totals.Values)
}

func (p *Profile) take(t *tally) {
	p.Facts = t.Facts
	p.Shortest = min(t.shortest, t.longest)
	p.Longest = t.longest
	differByChance := p.takeCounts(&t.counter, t.order)
	if !t.order.Defined() {
		p.Least = nil
		p.Greatest = nil
	} else if t.Entries > t.Nulls {
		p.Order = t.trend.order(differByChance)
	}
	p.Histogram = t.histogram()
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
