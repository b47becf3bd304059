package query

import (
	"context"
	"math"

	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// Remedy is how a file could be laid out for a filter. It is estimated from the footer and the
// dictionaries' headers, as if each chunk's values were spread evenly between its bounds.
type Remedy struct {
	// Column is the one to sort by. It is nil if the filter does not narrow any one column.
	Column *schema.Column
	// Unbounded is set if most of the column's chunks have no bounds. Share is then no estimate.
	Unbounded bool
	// Share is that of the rows which may match, by this column alone.
	Share float64
	// Runs is the number of places at which those rows would lie in a sorted file.
	Runs int
	// OpenToNaN is set if a NaN would match, which no bound rules out.
	OpenToNaN bool
}

// GroupsLeft returns about how many of so many row groups a sorted file would leave.
func (r Remedy) GroupsLeft(groups int) int {
	touched := math.Max(r.Share*float64(groups)+float64(r.Runs-1), float64(r.Runs))
	return min(int(math.Ceil(touched)), groups)
}

// findRemedy picks the column that the filter narrows most.
func findRemedy(ctx context.Context, f *file.File, e Expr) (Remedy, error) {
	var best Remedy
	seen := map[*schema.Column]bool{}
	for _, t := range e.Tests() {
		if seen[t.Column] || t.hasOpenPattern() || !value.OrderOf(t.Column.Type).Defined() {
			continue
		}
		seen[t.Column] = true
		values, null := Allowed(e, t.Column)
		ranges := values.Ranges()
		allowsAll := null && len(ranges) == 1 && ranges[0].Low == nil && ranges[0].High == nil
		if allowsAll {
			continue
		}
		r, err := estimate(ctx, f, t.Column, ranges, null)
		if err != nil {
			return Remedy{}, err
		}
		r.OpenToNaN = hasNaN(values, t.Column)
		if best.Column == nil || r.Share < best.Share {
			best = r
		}
	}
	return best, nil
}

func estimate(ctx context.Context, f *file.File, column *schema.Column, ranges []Range, null bool) (Remedy, error) {
	r := Remedy{Column: column, Runs: len(ranges)}
	if null {
		r.Runs++
	}
	rules := trust.NewRules(f, column)
	var matching, unbounded float64
	for group := range f.RowGroups {
		c, err := f.Chunk(ctx, group, column.Index)
		if err != nil {
			return r, err
		}
		nulls := min(max(c.Statistics.NullCount.Value, 0), c.Rows())
		values := float64(c.Rows() - nulls)
		if null {
			matching += float64(nulls)
		}
		bounds := rules.Of(&c.Statistics)
		if !bounds.Known() {
			matching += values
			unbounded += values
			continue
		}
		distinct := math.Min(distinctValues(ctx, c), rules.MostBetween(bounds))
		matching += values * shareWithin(rules.Order, bounds, ranges, distinct)
	}
	rows := math.Max(float64(f.Rows()), 1)
	r.Share = matching / rows
	r.Unbounded = unbounded > rows/2
	return r, nil
}

// distinctValues is the size of a chunk's dictionary. Without one, it supposes that no value repeats.
func distinctValues(ctx context.Context, c *file.Chunk) float64 {
	if dictionary, _ := c.Dictionary(ctx); dictionary != nil && dictionary.NumValues > 0 {
		return float64(dictionary.NumValues)
	}
	return math.Max(float64(c.Rows()), 1)
}

// shareWithin returns the share of a chunk's values that lie in some ranges.
func shareWithin(o value.Order, bounds value.Bounds, ranges []Range, distinct float64) float64 {
	var share float64
	for _, r := range ranges {
		if r.Low != nil && o.Compare(r.Low, bounds.Max) > 0 || r.High != nil && o.Compare(r.High, bounds.Min) < 0 {
			continue
		}
		from := 0.0
		to := 1.0
		if r.Low != nil {
			from = o.Fraction(r.Low, bounds.Min, bounds.Max)
		}
		if r.High != nil {
			to = o.Fraction(r.High, bounds.Min, bounds.Max)
		}
		share += math.Max(to-from, 1/distinct) // even a single point holds one of the distinct values
	}
	return math.Min(share, 1)
}
