package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

func (j *judge) byStatistics(s sight, t *Test, c *file.Chunk) outcome {
	rules := trust.NewRules(j.file, t.Column)
	stored := rules.OfChunk(c)
	if s.bounds != nil {
		stored.Bounds = s.bounds(rules, &c.Statistics)
	}
	claims := stored.Only(s.kinds&trust.Statistics, Unproved)
	var o outcome
	if s.allows(t, claims) {
		o.rows = j.whole()
	}
	if j.explains {
		o.detail = describe(t, stored, c.Statistics.NullCount)
		o.obstacle = s.obstacle(t, stored, claims, c.Statistics.NullCount)
	}
	return o
}

func describe(t *Test, stored trust.Claims, nulls meta.Count) string {
	if stored.AllNull {
		return "all null"
	}
	detail := stored.Why
	if detail == "" {
		detail = fmt.Sprintf("min %s, max %s", brief(t, stored.Min), brief(t, stored.Max))
	}
	if nulls.Set {
		detail += fmt.Sprintf(", %d nulls", nulls.Value)
	}
	return detail
}

func brief(t *Test, bound []byte) string {
	if bound == nil {
		return "unknown"
	}
	return text.Brief(t.Column.Type, bound)
}

// obstacle says why the claims that are left of a chunk's stored ones do not rule a test out.
func (s sight) obstacle(t *Test, stored, claims trust.Claims, nulls meta.Count) string {
	switch {
	case !s.allows(t, claims):
		return ""
	case !s.allows(t, stored):
		return Unproved
	case nullMatches(t, stored) && !nulls.Set:
		return "no null count"
	case nullMatches(t, stored):
		return "there may be nulls"
	case t.hasOpenPattern():
		return "the pattern may match within any bounds, unlike 'ab%'"
	case stored.Why != "":
		return stored.Why
	case s.valueMatches(t, stored):
		return "the ranges overlap the filter"
	default:
		return "NaN would match, lies outside the bounds, and no nan_count rules it out"
	}
}

// hashed returns the stored forms of the values that a test asks for, if they can be listed.
// A bloom filter knows only bytes, so every form of each value must be among them.
func hashed(t *Test) (values [][]byte, ok bool) {
	kind := t.Column.Type
	severalForms := kind.Physical == meta.Int96 || kind.Physical == meta.ByteArray && kind.Kind == meta.Decimal
	if t.NullTrue || severalForms || !value.OrderOf(kind).Defined() || kind.Physical == meta.Boolean {
		return nil, false
	}
	values, ok = t.True.Points()
	if !ok || !kind.IsFloat() {
		return values, ok
	}
	for _, point := range values {
		if math.IsNaN(value.Float(point)) {
			return nil, false
		}
		if value.Float(point) == 0 {
			otherZero := slices.Clone(point)
			otherZero[len(point)-1] ^= 0x80 // the sign bit; 0 and -0 are equal, but hash apart
			values = append(values, otherZero)
		}
	}
	return values, true
}

func (j *judge) byBloom(ctx context.Context, s sight, t *Test, c *file.Chunk) (outcome, error) {
	values, ok := hashed(t)
	switch {
	case !ok:
		return outcome{rows: j.whole()}, nil
	case !c.BloomFilter.Exists():
		return j.cannot("no bloom filter"), nil
	case !s.kinds.Has(trust.BloomFilters):
		return j.cannot(Unproved), nil
	}
	bloom, err := c.ReadBloom(ctx)
	if err != nil {
		return outcome{}, err
	}
	present, err := bloom.MayHoldAny(ctx, values)
	if present {
		return j.cannot("the value may be present"), err
	}
	return outcome{detail: "the value is absent"}, nil
}

func (j *judge) byPageIndex(ctx context.Context, s sight, t *Test, c *file.Chunk) (outcome, error) {
	switch {
	case !c.ColumnIndex.Exists():
		return j.cannot("no page index"), nil
	case !s.kinds.Has(trust.PageIndex):
		return j.cannot(Unproved), nil
	}
	index, err := c.ReadColumnIndex(ctx)
	if err != nil {
		return outcome{}, err
	}
	count, err := c.Count(ctx)
	if err != nil || count != len(index.NullPages) {
		return j.cannot("the column index does not fit the pages"), err
	}
	var o outcome
	var kept int
	var end int64
	rules := trust.NewRules(j.file, t.Column)
	for k := range count {
		p, err := c.Locate(ctx, k)
		if err != nil || p.FirstRow != end || p.Rows == file.Unknown {
			return j.cannot("no offset index gives the pages' rows"), err
		}
		end += p.Rows
		if s.allows(t, rules.OfPage(index, p).Only(s.kinds&trust.PageIndex, Unproved)) {
			o.rows = o.rows.add(Span{p.FirstRow, end})
			kept++
		}
	}
	if end != c.Rows() {
		return j.cannot("the pages' rows do not add up"), nil
	}
	o.detail = fmt.Sprintf("%d of %d pages may match", kept, count)
	if kept == count {
		o.obstacle = "every page may match"
	}
	return o, nil
}
