package check

import (
	"context"
	"sync"

	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// Outcome is the result for one of several files. Err is set if it could not be read, which says
// nothing of its content.
type Outcome struct {
	Source string
	Report *Report
	Err    error
	Files  int // in the whole check
}

// Run checks many files side by side.
type Run struct {
	Open     func(context.Context, dataset.Member) (*file.File, error)
	FailOn   findings.Selection // the findings that count as faults
	Progress func(bytes int64)  // is told the stored size of each page that is done
	Done     func(Outcome)      // is called in the files' order, for one at a time
}

// Members checks some files, of which there is at least one.
func (r Run) Members(ctx context.Context, members []dataset.Member) error {
	queue := outcomeQueue{deliver: r.Done, waiting: map[int]Outcome{}}
	workers := min(source.Workers(members[0].Location), parallel.Decoders(source.IsRemote(members[0].Location)))
	return parallel.Each(len(members), workers, func(i int) error {
		outcome := Outcome{Source: members[i].String(), Files: len(members)}
		outcome.Report, outcome.Err = r.member(ctx, members[i])
		queue.put(i, outcome)
		return ctx.Err()
	})
}

// outcomeQueue delivers outcomes in the files' order, whichever is done first. It is safe to share.
type outcomeQueue struct {
	mu      sync.Mutex
	deliver func(Outcome)
	waiting map[int]Outcome // by file, until those before it are delivered
	next    int
}

func (q *outcomeQueue) put(i int, outcome Outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[i] = outcome
	for {
		ready, ok := q.waiting[q.next]
		if !ok {
			return
		}
		q.deliver(ready)
		delete(q.waiting, q.next)
		q.next++
	}
}

func (r Run) member(ctx context.Context, m dataset.Member) (*Report, error) {
	f, err := r.Open(ctx, m)
	if fault.Passing(err) {
		return nil, err
	}
	if err != nil {
		report := &Report{}
		report.failed(inFile(Metadata), "footer", err)
		return report, nil
	}
	defer f.Space.Clear()
	report, err := File(ctx, f, r.Progress)
	if err != nil || len(r.FailOn) == 0 {
		return report, err
	}
	return report, report.findings(ctx, f, r.FailOn)
}

// findings records the chosen findings as faults.
func (r *Report) findings(ctx context.Context, f *file.File, chosen findings.Selection) error {
	var found []findings.Finding
	survey, err := layout.New(ctx, f)
	if err == nil {
		found, err = findings.Find(ctx, survey)
	}
	if fault.Passing(err) {
		return err
	}
	if err != nil {
		r.failed(inFile(Findings), "findings", err)
	}
	r.merge(OfFindings(found, chosen))
	return nil
}

// OfFindings is a report whose faults are the chosen ones of some findings.
func OfFindings(found []findings.Finding, chosen findings.Selection) *Report {
	r := &Report{}
	for _, finding := range found {
		if chosen.Has(finding) {
			r.fault(inFile(Findings), finding.Rule, "", finding.String())
		}
	}
	return r
}
