package query

import (
	"context"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/arrow"
)

// Reading is what another reader reads for a filter, if it is asked for the plan's columns.
type Reading struct {
	*Reader
	RowGroups []int
	Bytes     int64
	SkipsBy   []Stage

	// MayLoseRows is set if it skips by statistics that the writer is not proved to get right.
	MayLoseRows bool
	// MayLoseNaN is set if it skips rows that would match if they held a NaN.
	MayLoseNaN bool

	// MaySkipMore is set if the filter has a pattern for which the reader is only assumed to skip nothing.
	MaySkipMore bool

	verdicts []*Verdict
}

// readings judges a filter as each reader does. own is pqfs's verdicts.
func readings(ctx context.Context, f *file.File, e Expr, own []*Verdict) ([]*Reading, error) {
	withoutNaN, err := policy{sight: provedSightWithoutNaN}.judgeAll(ctx, f, e)
	if err != nil {
		return nil, err
	}
	arrowFields, _ := arrow.Stored(f.Footer) // one that cannot be read makes no column a categorical
	var all []*Reading
	for _, reader := range readers {
		verdicts, err := reader.policy(arrowFields).judgeAll(ctx, f, e)
		if err != nil {
			return nil, err
		}
		r := &Reading{Reader: reader, RowGroups: []int{}, verdicts: verdicts}
		r.MaySkipMore = slices.ContainsFunc(e.Tests(), isUnprovedPattern)
		for group, v := range verdicts {
			r.note(v, f.RowsIn(group))
			r.MayLoseRows = r.MayLoseRows || !v.Rows.cover(withoutNaN[group].Rows)
			r.MayLoseNaN = r.MayLoseNaN || reader.nanIsGreatest && !v.Rows.cover(own[group].Rows)
		}
		slices.Sort(r.SkipsBy)
		all = append(all, r)
	}
	return all, nil
}

func (r *Reader) policy(arrowFields []arrow.Field) policy {
	see := func(_ context.Context, t *Test, c *file.Chunk) (sight, error) {
		if t.Column.MaxRepetition > 0 || isUnprovedPattern(t) {
			return sight{}, nil
		}
		return r.sight(t, c, arrow.IsDictionary(arrowFields, t.Column.Path())), nil
	}
	return policy{sight: see, looksInto: r.looksInto}
}

// note takes in the verdict on a row group of so many rows.
func (r *Reading) note(v *Verdict, rows int64) {
	if v.SkippedBy == Kept {
		r.RowGroups = append(r.RowGroups, v.Group)
	}
	stage := min(v.SkippedBy, PageIndex)
	if v.Rows.Rows() < rows && !slices.Contains(r.SkipsBy, stage) {
		r.SkipsBy = append(r.SkipsBy, stage)
	}
}
