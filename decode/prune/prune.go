// Package prune finds what a reader could skip for a filter, without decompressing anything.
// It never skips a match: whatever cannot be trusted keeps its rows.
package prune

import (
	"context"
	"fmt"
	"math"
	"slices"

	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/filter"
	"pqfs/decode/meta"
	"pqfs/decode/order"
	"pqfs/decode/text"
)

// Stage is one of the means of skipping, in the order that readers use them.
type Stage int

// The stages. Kept comes after them all.
const (
	Statistics Stage = iota
	BloomFilters
	PageIndex
	Kept
)

func (s Stage) String() string {
	return [...]string{"statistics", "bloom filters", "page index", "kept"}[s]
}

// Verdict is what a filter leaves of a row group.
type Verdict struct {
	Group     int
	SkippedBy Stage
	Rows      Spans
	Evidence  []Evidence
}

// Evidence is what one stage says of one test.
type Evidence struct {
	Test   string `json:"test"`
	Stage  string `json:"stage"`
	Detail string `json:"detail"`
	// Obstacle is why the stage skips nothing for the test, if it does not.
	Obstacle string `json:"obstacle,omitempty"`
}

// Judge applies each stage in turn to a row group.
func Judge(ctx context.Context, f *file.File, e filter.Expr, group int) (*Verdict, error) {
	j := &judge{file: f, verdict: &Verdict{Group: group}, left: map[*filter.Test]Spans{}}
	v := j.verdict
	for ; v.SkippedBy < Kept; v.SkippedBy++ {
		if v.Rows = j.spans(ctx, e); j.err != nil {
			return nil, j.err
		} else if len(v.Rows) == 0 {
			break
		}
	}
	return v, nil
}

type judge struct {
	file    *file.File
	verdict *Verdict
	left    map[*filter.Test]Spans
	err     error
}

func (j *judge) whole() Spans {
	if rows := j.file.RowsIn(j.verdict.Group); rows > 0 {
		return Spans{{0, rows}}
	}
	return nil
}

func (j *judge) spans(ctx context.Context, e filter.Expr) (spans Spans) {
	switch e := e.(type) {
	case filter.And:
		spans = j.whole()
		for i := 0; i < len(e) && len(spans) > 0; i++ {
			spans = spans.intersection(j.spans(ctx, e[i]))
		}
	case filter.Or:
		for _, part := range e {
			spans = spans.union(j.spans(ctx, part))
		}
	case *filter.Test:
		var seen bool
		if spans, seen = j.left[e]; !seen || len(spans) > 0 {
			spans = j.apply(ctx, e)
			j.left[e] = spans
		}
	}
	return spans
}

// outcome is a stage's answer for one test.
type outcome struct {
	rows             Spans
	detail, obstacle string
}

func (j *judge) cannot(why string) outcome { return outcome{j.whole(), why, why} }

func (j *judge) apply(ctx context.Context, t *filter.Test) Spans {
	stage := j.verdict.SkippedBy
	c, err := j.file.Chunk(ctx, j.verdict.Group, t.Column.Index)
	var o outcome
	switch {
	case err != nil:
	case t.None:
		o = j.cannot("not on a repeated column cannot be tested without the values")
	case c.Err != nil && !c.External():
		err = c.Err
	case stage == Statistics:
		o, err = j.byStatistics(ctx, t, c)
	case stage == BloomFilters:
		o, err = j.byBloom(ctx, t, c)
	default:
		o, err = j.byPageIndex(ctx, t, c)
	}
	if err != nil {
		if o = (outcome{j.whole(), err.Error(), "it cannot be read"}); fault.Passing(err) {
			j.err = err
		}
	}
	if o.detail != "" {
		j.verdict.Evidence = append(j.verdict.Evidence, Evidence{t.Text, stage.String(), o.detail, o.obstacle})
	}
	return o.rows
}

// claims is what is stored about a chunk or a page, as far as it can be trusted.
type claims struct {
	order.Bounds
	mayHaveNull, mayHaveValue, mayHaveNaN bool
}

func claimsOf(t *filter.Test, trust order.Trust, s *meta.Statistics, allNull bool) claims {
	c := claims{Bounds: trust.Of(s), mayHaveValue: !allNull || t.Column.MaxDefinition == 0}
	// Writers disagree on whether a null list or a null parent counts as a null of the column.
	c.mayHaveNull = t.Column.MaxDefinition > 0 && (s.NullCount != meta.Count{Set: true} || t.Column.Parent.MaxDefinition > 0 || t.Column.MaxRepetition > 0)
	c.mayHaveNaN = t.Column.Type.IsFloat() && s.NaNCount != meta.Count{Set: true}
	return c
}

var nans = map[int][]byte{2: {0, 0x7E}, 4: {0, 0, 0xC0, 0x7F}, 8: {0, 0, 0, 0, 0, 0, 0xF8, 0x7F}}

func (c claims) allow(t *filter.Test) bool {
	return t.NullTrue && c.mayHaveNull || c.mayHaveValue && (t.True.Meets(c.Min, c.Max) || c.nanMatches(t))
}

func (c claims) nanMatches(t *filter.Test) bool {
	return c.mayHaveNaN && t.True.Has(nans[t.Column.Type.Width])
}

func (j *judge) byStatistics(ctx context.Context, t *filter.Test, c *file.Chunk) (outcome, error) {
	s, trust := &c.Statistics, order.NewTrust(j.file, t.Column)
	if trust.LosesNaNPages {
		if index, err := c.ReadColumnIndex(ctx); err != nil || index == nil || slices.Contains(index.NullPages, true) {
			return j.cannot("Polars leaves pages that hold a NaN out of the bounds"), err
		}
	}
	low, high := s.Stored()
	allNull := s.NullCount.Set && s.NullCount.Value == c.NumValues && low == nil && high == nil
	claimed := claimsOf(t, trust, s, allNull)
	o := outcome{detail: claimed.Why}
	if claimed.Why == "" {
		o.detail = fmt.Sprintf("min %s, max %s", brief(t, claimed.Min), brief(t, claimed.Max))
	}
	if allNull {
		o.detail = "all null"
	} else if s.NullCount.Set {
		o.detail += fmt.Sprintf(", %d nulls", s.NullCount.Value)
	}
	switch {
	case !claimed.allow(t):
		return o, nil
	case t.NullTrue && claimed.mayHaveNull && !s.NullCount.Set:
		o.obstacle = "no null count"
	case t.NullTrue && claimed.mayHaveNull:
		o.obstacle = "there may be nulls"
	case claimed.Why != "":
		o.obstacle = claimed.Why
	case t.True.Meets(claimed.Min, claimed.Max):
		o.obstacle = "the ranges overlap the filter"
	default:
		o.obstacle = "NaN would match, lies outside the bounds, and no nan_count rules it out"
		o.detail += "; a NaN would match"
	}
	o.rows = j.whole()
	return o, nil
}

func brief(t *filter.Test, bound []byte) string {
	if bound == nil {
		return "unknown"
	}
	return text.Brief(t.Column.Type, bound)
}

// hashed returns the stored forms of the values that a test asks for, if they can be listed.
func hashed(t *filter.Test) (values [][]byte, ok bool) {
	kind, o := t.Column.Type, order.For(t.Column.Type)
	severalForms := kind.Physical == meta.Int96 || kind.Physical == meta.ByteArray && kind.Kind == meta.Decimal
	if values, ok = t.True.Points(); !ok || t.NullTrue || severalForms || !o.Defined() || kind.Physical == meta.Boolean {
		return nil, false
	}
	for _, value := range values {
		if kind.IsFloat() && math.IsNaN(text.Float(value)) {
			return nil, false
		} else if kind.IsFloat() && text.Float(value) == 0 {
			otherZero := slices.Clone(value)
			otherZero[len(value)-1] ^= 0x80
			values = append(values, otherZero)
		}
	}
	return values, true
}

func (j *judge) byBloom(ctx context.Context, t *filter.Test, c *file.Chunk) (outcome, error) {
	values, ok := hashed(t)
	if !ok {
		return outcome{rows: j.whole()}, nil
	}
	bloom, err := c.ReadBloom(ctx)
	if err != nil || bloom == nil {
		return j.cannot("no bloom filter"), err
	}
	if may, err := bloom.MayHoldAny(ctx, values); may {
		return j.cannot("the value may be present"), err
	}
	return outcome{detail: "the value is absent"}, nil
}

func (j *judge) byPageIndex(ctx context.Context, t *filter.Test, c *file.Chunk) (outcome, error) {
	index, err := c.ReadColumnIndex(ctx)
	if err != nil || index == nil {
		return j.cannot("no page index"), err
	}
	count, err := c.Count(ctx)
	if err != nil || count != len(index.NullPages) {
		return j.cannot("the column index does not fit the pages"), err
	}
	var o outcome
	trust, kept, end := order.NewTrust(j.file, t.Column), 0, int64(0)
	for k := range count {
		p, err := c.Locate(ctx, k)
		if err != nil || p.FirstRow != end || p.Rows == file.Unknown {
			return j.cannot("no offset index gives the pages' rows"), err
		}
		// Some writers mark a page without statistics as a null page, so the count must agree.
		entry := index.Entry(k)
		allNull := index.NullPages[k] && !trust.LosesNaNPages && entry.NullCount.Set && entry.NullCount.Value >= max(p.Rows, int64(p.NumValues))
		if end += p.Rows; claimsOf(t, trust, &entry, allNull).allow(t) {
			o.rows, kept = o.rows.add(Span{p.FirstRow, end}), kept+1
		}
	}
	if end != c.Rows() {
		return j.cannot("the pages' rows do not add up"), nil
	}
	if o.detail = fmt.Sprintf("%d of %d pages may match", kept, count); kept == count {
		o.obstacle = "every page may match"
	}
	return o, nil
}
