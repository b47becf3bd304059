package query

import (
	"context"
	"sync"

	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
)

// Amount is how much of a file is left to read. Bytes are those of pages, as stored.
type Amount struct {
	RowGroups int   `json:"row_groups"`
	Pages     int   `json:"pages"`
	Rows      int64 `json:"rows"`
	Bytes     int64 `json:"bytes"`
}

// Add adds another amount.
func (a *Amount) Add(b Amount) {
	a.RowGroups += b.RowGroups
	a.Pages += b.Pages
	a.Rows += b.Rows
	a.Bytes += b.Bytes
}

// Plan is what a filter leaves of a whole file: to pqfs, and to other readers.
type Plan struct {
	Funnel   [Kept + 1]Amount // before each stage, and after the last
	Verdicts []*Verdict
	Columns  []ColumnPlan
	Readings []*Reading
	Remedy   Remedy
}

// ColumnPlan is one column's share.
type ColumnPlan struct {
	Column      *schema.Column
	Whole, Left Amount
}

// NewPlan judges a filter, and adds up what is left of the wanted columns and of its own.
func NewPlan(ctx context.Context, f *file.File, e Expr, wanted []*schema.Column) (*Plan, error) {
	verdicts, err := policy{sight: provedSight, explains: true}.judgeAll(ctx, f, e)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Verdicts: verdicts}
	plan.Readings, err = readings(ctx, f, e, verdicts)
	if err != nil {
		return nil, err
	}
	plan.Remedy, err = findRemedy(ctx, f, e)
	if err != nil {
		return nil, err
	}
	plan.Columns = columnsRead(f.Schema, e, wanted)
	for _, v := range verdicts {
		plan.add(v, Amount{RowGroups: 1, Rows: f.RowsIn(v.Group)}, Amount{RowGroups: 1, Rows: v.Rows.Rows()})
	}
	var mu sync.Mutex
	columns := len(plan.Columns)
	return plan, parallel.Each(len(verdicts)*columns, f.Workers(), func(i int) error {
		share := &plan.Columns[i%columns]
		return plan.addChunk(ctx, f.NewChunk(i/columns, share.Column.Index), share, &mu)
	})
}

// columnsRead returns the wanted columns and the filter's, once each and in file order.
func columnsRead(s *schema.Schema, e Expr, wanted []*schema.Column) (columns []ColumnPlan) {
	isRead := make([]bool, len(s.Columns))
	for _, c := range wanted {
		isRead[c.Index] = true
	}
	for _, t := range e.Tests() {
		isRead[t.Column.Index] = true
	}
	for _, c := range s.Columns {
		if isRead[c.Index] {
			columns = append(columns, ColumnPlan{Column: c})
		}
	}
	return columns
}

// add counts something whole before each stage that its row group has reached, and what is left after the last.
func (p *Plan) add(v *Verdict, whole, left Amount) {
	for stage := Statistics; stage <= min(v.SkippedBy, PageIndex); stage++ {
		p.Funnel[stage].Add(whole)
	}
	p.Funnel[Kept].Add(v.ifKept(left))
}

func (v *Verdict) ifKept(amount Amount) Amount {
	if v.SkippedBy != Kept {
		return Amount{}
	}
	return amount
}

// addChunk measures a chunk, and then adds it to the totals under mu.
func (p *Plan) addChunk(ctx context.Context, c *file.Chunk, share *ColumnPlan, mu *sync.Mutex) (err error) {
	whole := Amount{Bytes: c.CompressedSize}
	if c.Err == nil {
		whole.Pages, err = c.Count(ctx)
		if err != nil {
			return err
		}
	}
	v := p.Verdicts[c.Group]
	left, err := v.left(ctx, c, whole)
	if err != nil {
		return err
	}
	read := make([]Amount, len(p.Readings))
	for i, r := range p.Readings {
		read[i], err = r.verdicts[c.Group].left(ctx, c, whole)
		if err != nil {
			return err
		}
	}

	mu.Lock()
	defer mu.Unlock()
	p.add(v, whole, left)
	share.Whole.Add(whole)
	share.Left.Add(left)
	for i, r := range p.Readings {
		r.Bytes += read[i].Bytes
	}
	return nil
}

// left returns what the verdict leaves of a chunk of this size.
func (v *Verdict) left(ctx context.Context, c *file.Chunk, whole Amount) (Amount, error) {
	if v.SkippedBy != Kept || v.Rows.Rows() == c.Rows() || c.Err != nil {
		return v.ifKept(whole), nil
	}
	kept, err := v.pages(ctx, c)
	left := Amount{Pages: len(kept)}
	for _, p := range kept {
		left.Bytes += p.Size
	}
	if dictionary, _ := c.LocateDictionary(ctx); dictionary != nil && len(kept) > 0 {
		left.Bytes += dictionary.Size
	}
	return left, err
}

// pages returns the data pages of a chunk that hold rows which are left.
func (v *Verdict) pages(ctx context.Context, c *file.Chunk) (kept []*file.Page, err error) {
	for k := 0; ; k++ {
		p, err := c.Locate(ctx, k)
		if p == nil {
			return kept, err
		}
		if v.Rows.MeetPage(p, 0) {
			kept = append(kept, p)
		}
	}
}
