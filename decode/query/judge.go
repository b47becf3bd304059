package query

import (
	"context"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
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
	Evidence  []Evidence // only in a Plan
}

// Evidence is what one stage says of one test.
type Evidence struct {
	Test   string `json:"test"`
	Stage  string `json:"stage"`
	Detail string `json:"detail"`
	// Obstacle is why the stage skips nothing for the test, if it does not.
	Obstacle string `json:"obstacle,omitempty"`
}

// RowsLeft returns the rows of the whole file that pqfs must read.
func RowsLeft(ctx context.Context, f *file.File, e Expr) (Spans, error) {
	verdicts, err := policy{sight: provedSight}.judgeAll(ctx, f, e)
	if err != nil {
		return nil, err
	}
	var left Spans
	for _, v := range verdicts {
		first := f.FirstRow(v.Group)
		for _, span := range v.Rows {
			left = left.add(Span{first + span.From, first + span.To})
		}
	}
	return left, nil
}

func (p policy) judgeAll(ctx context.Context, f *file.File, e Expr) ([]*Verdict, error) {
	verdicts := make([]*Verdict, len(f.RowGroups))
	err := parallel.Each(len(verdicts), f.Workers(), func(group int) error {
		j := &judge{policy: p, file: f, verdict: &Verdict{Group: group}, ruledOut: map[*Test]bool{}}
		verdicts[group] = j.verdict
		return j.run(ctx, e)
	})
	return verdicts, err
}

// judge reaches the verdict on one row group, and belongs to one job. Statistics that are damaged only
// keep it from skipping. An error that says nothing of the file, such as a cancellation, sticks in err.
type judge struct {
	policy
	file     *file.File
	verdict  *Verdict
	ruledOut map[*Test]bool // by an earlier stage
	err      error
}

// run applies each stage in turn, until one leaves nothing.
func (j *judge) run(ctx context.Context, e Expr) error {
	v := j.verdict
	for ; v.SkippedBy < Kept; v.SkippedBy++ { // until the end, SkippedBy is the stage being tried
		v.Rows = j.spans(ctx, e)
		if j.err != nil || len(v.Rows) == 0 {
			break
		}
	}
	return j.err
}

func (j *judge) whole() Spans {
	if rows := j.file.RowsIn(j.verdict.Group); rows > 0 {
		return Spans{{0, rows}}
	}
	return nil
}

// spans returns the rows that the current stage leaves.
func (j *judge) spans(ctx context.Context, e Expr) (spans Spans) {
	switch e := e.(type) {
	case And:
		spans = j.whole()
		for i := 0; i < len(e) && len(spans) > 0; i++ {
			spans = spans.intersection(j.spans(ctx, e[i]))
		}
	case Or:
		if j.looksInto != nil && !j.looksInto(e, j.verdict.SkippedBy) {
			return j.whole()
		}
		for _, part := range e {
			spans = spans.union(j.spans(ctx, part))
		}
	case *Test:
		if !j.ruledOut[e] {
			spans = j.test(ctx, e)
			j.ruledOut[e] = len(spans) == 0
		}
	}
	return spans
}

// outcome is a stage's answer for one test.
type outcome struct {
	rows             Spans
	detail, obstacle string
}

// cannot is the outcome of a stage that skips nothing, and why.
func (j *judge) cannot(why string) outcome {
	return outcome{rows: j.whole(), detail: why, obstacle: why}
}

func (j *judge) test(ctx context.Context, t *Test) Spans {
	o, err := j.apply(ctx, t)
	if err != nil {
		o = outcome{rows: j.whole(), detail: err.Error(), obstacle: "it cannot be read"}
	}
	if fault.Passing(err) {
		j.err = err
	}
	if j.explains && o.detail != "" {
		evidence := Evidence{Test: t.Text, Stage: j.verdict.SkippedBy.String(), Detail: o.detail, Obstacle: o.obstacle}
		j.verdict.Evidence = append(j.verdict.Evidence, evidence)
	}
	return o.rows
}

func (j *judge) apply(ctx context.Context, t *Test) (outcome, error) {
	if t.None {
		return j.cannot("not on a repeated column cannot be tested without the values"), nil
	}
	c, err := j.file.Chunk(ctx, j.verdict.Group, t.Column.Index)
	if err != nil {
		return outcome{}, err
	}
	if c.Err != nil && !c.External() {
		return outcome{}, c.Err
	}
	s, err := j.sight(ctx, t, c)
	if err != nil {
		return outcome{}, err
	}
	switch j.verdict.SkippedBy {
	case Statistics:
		return j.byStatistics(s, t, c), nil
	case BloomFilters:
		return j.byBloom(ctx, s, t, c)
	default:
		return j.byPageIndex(ctx, s, t, c)
	}
}
