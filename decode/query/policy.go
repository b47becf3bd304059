package query

import (
	"context"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// policy is what one reader goes by when it skips: pqfs, or another program that a plan predicts.
type policy struct {
	sight func(context.Context, *Test, *file.Chunk) (sight, error)

	// looksInto reports whether a stage tries the parts of an OR. If it is nil, all do.
	looksInto func(Or, Stage) bool

	// explains asks for evidence in the verdicts.
	explains bool
}

// sight is what a policy sees of one chunk's statistics, for one test.
type sight struct {
	kinds      trust.Kinds
	ignoresNaN bool // it takes the bounds to hold for all values

	// bounds, if set, replaces the specification's rules for a chunk's bounds.
	bounds func(trust.Rules, *meta.Statistics) value.Bounds
	// meets, if set, replaces the exact test of whether a matching value lies within bounds.
	meets func(matching Set, low, high []byte) bool
}

// Unproved is the obstacle where pqfs does not go by what is stored.
const Unproved = "such statistics from this writer are not proved right"

func provedSight(ctx context.Context, _ *Test, c *file.Chunk) (sight, error) {
	kinds, err := trust.Proved(ctx, c)
	return sight{kinds: kinds}, err
}

// provedSightWithoutNaN is what a reader could safely skip by if the file held no NaN.
func provedSightWithoutNaN(ctx context.Context, t *Test, c *file.Chunk) (sight, error) {
	s, err := provedSight(ctx, t, c)
	s.ignoresNaN = true
	return s, err
}

// allows reports whether entries with these claims may match a test.
func (s sight) allows(t *Test, c trust.Claims) bool {
	return nullMatches(t, c) || s.valueMatches(t, c) || s.nanMatches(t, c)
}

func nullMatches(t *Test, c trust.Claims) bool {
	return t.NullTrue && t.Column.MaxDefinition > 0 && !c.NoNulls
}

func mayHaveValue(t *Test, c trust.Claims) bool {
	return !c.AllNull || t.Column.MaxDefinition == 0
}

func (s sight) valueMatches(t *Test, c trust.Claims) bool {
	if s.meets != nil {
		return mayHaveValue(t, c) && s.meets(t.True, c.Min, c.Max)
	}
	return mayHaveValue(t, c) && t.True.Meets(c.Min, c.Max)
}

// nans has a NaN of each width.
var nans = map[int][]byte{2: {0, 0x7E}, 4: {0, 0, 0xC0, 0x7F}, 8: {0, 0, 0, 0, 0, 0, 0xF8, 0x7F}}

// hasNaN reports whether some values of a column include NaN.
func hasNaN(values Set, c *schema.Column) bool {
	return c.Type.IsFloat() && values.Has(nans[c.Type.Width])
}

func (s sight) nanMatches(t *Test, c trust.Claims) bool {
	return mayHaveValue(t, c) && !s.ignoresNaN && !c.NoNaN && hasNaN(t.True, t.Column)
}
