package prune

import (
	"context"
	"sync"

	"pqfs/decode/file"
	"pqfs/decode/filter"
	"pqfs/decode/parallel"
	"pqfs/decode/schema"
)

// Amount is how much of a file is left to read. Bytes are those of pages, as stored.
type Amount struct {
	RowGroups int   `json:"row_groups"`
	Pages     int   `json:"pages"`
	Rows      int64 `json:"rows"`
	Bytes     int64 `json:"bytes"`
}

func (a *Amount) add(b Amount) {
	*a = Amount{a.RowGroups + b.RowGroups, a.Pages + b.Pages, a.Rows + b.Rows, a.Bytes + b.Bytes}
}

// Plan is what a filter leaves of a whole file.
type Plan struct {
	Funnel   [Kept + 1]Amount // before each stage, and after the last
	Verdicts []*Verdict
	Columns  []ColumnPlan
}

// ColumnPlan is one column's share.
type ColumnPlan struct {
	Column      *schema.Column
	Whole, Left Amount
}

// JudgeAll judges every row group.
func JudgeAll(ctx context.Context, f *file.File, e filter.Expr) ([]*Verdict, error) {
	verdicts := make([]*Verdict, len(f.RowGroups))
	return verdicts, parallel.Each(len(verdicts), f.Workers(), func(group int) (err error) {
		verdicts[group], err = Judge(ctx, f, e, group)
		return err
	})
}

// NewPlan adds up verdicts.
func NewPlan(ctx context.Context, f *file.File, verdicts []*Verdict) (*Plan, error) {
	columns := len(f.Schema.Columns)
	plan := &Plan{Verdicts: verdicts, Columns: make([]ColumnPlan, columns)}
	for i, c := range f.Schema.Columns {
		plan.Columns[i].Column = c
	}
	for _, v := range verdicts {
		plan.add(v, Amount{RowGroups: 1, Rows: f.RowsIn(v.Group)}, Amount{RowGroups: 1, Rows: v.Rows.Rows()})
	}
	var mu sync.Mutex
	return plan, parallel.Each(len(verdicts)*columns, f.Workers(), func(i int) error {
		v := verdicts[i/columns]
		whole, left, err := v.measure(ctx, f.NewChunk(v.Group, i%columns))
		mu.Lock()
		defer mu.Unlock()
		plan.add(v, whole, left)
		plan.Columns[i%columns].Whole.add(whole)
		plan.Columns[i%columns].Left.add(left)
		return err
	})
}

func (p *Plan) add(v *Verdict, whole, left Amount) {
	for stage := Statistics; stage <= min(v.SkippedBy, PageIndex); stage++ {
		p.Funnel[stage].add(whole)
	}
	if v.SkippedBy == Kept {
		p.Funnel[Kept].add(left)
	}
}

func (v *Verdict) measure(ctx context.Context, c *file.Chunk) (whole, left Amount, err error) {
	if whole.Bytes = c.CompressedSize; c.Err != nil {
		if v.SkippedBy == Kept {
			left = whole
		}
		return whole, left, nil
	}
	if whole.Pages, err = c.Count(ctx); err != nil {
		return whole, left, err
	}
	kept, err := v.Pages(ctx, c)
	for _, p := range kept {
		left.Pages, left.Bytes = left.Pages+1, left.Bytes+p.Size
	}
	if dictionary, _ := c.LocateDictionary(ctx); dictionary != nil && len(kept) > 0 {
		left.Bytes += dictionary.Size
	}
	return whole, left, err
}

// Pages returns the data pages of a chunk that hold rows which are left.
func (v *Verdict) Pages(ctx context.Context, c *file.Chunk) (kept []*file.Page, err error) {
	for k := 0; v.SkippedBy == Kept; k++ {
		p, err := c.Locate(ctx, k)
		if p == nil {
			return kept, err
		}
		if p.FirstRow == file.Unknown || p.Rows == file.Unknown || v.Rows.Meets(p.FirstRow, p.FirstRow+p.Rows) {
			kept = append(kept, p)
		}
	}
	return nil, nil
}
