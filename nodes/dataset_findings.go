package nodes

import (
	"context"
	"slices"

	"pqfs/decode/analyze/check"
	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/source"
	"pqfs/nodes/report"
)

// census reads the footers, for the rules on how files go together.
func (v *datasetView) census(ctx context.Context) (_ *findings.Census, err error) {
	census := &findings.Census{IsTable: v.Fields != nil}
	census.Coverage, err = v.eachPart(ctx, func(p compare.Part) error {
		census.Add(p)
		return nil
	})
	return census, err
}

var datasetFindingsKey = cache.NewKind().Key()

func (v *datasetView) findingsText(ctx context.Context) ([]byte, error) {
	return renderShared(ctx, v.space, datasetFindingsKey, v.findAll, report.DatasetFindings)
}

func (v *datasetView) findingsJSON(ctx context.Context) ([]byte, error) {
	return renderShared(ctx, v.space, datasetFindingsKey, v.findAll, report.DatasetFindingsJSON)
}

// findAll applies every rule. Walking a file's page headers takes longer than opening it, so several are
// walked side by side.
func (v *datasetView) findAll(ctx context.Context) (*findings.Dataset, error) {
	members := v.Parts()
	all := &findings.Dataset{Census: findings.Census{IsTable: v.Fields != nil, Coverage: v.coverage()}}
	workers := parallel.Decoders(source.IsRemote(v.place.Location))
	examine := func(i int) examined { return v.examine(ctx, members[i]) }
	for i, e := range parallel.Ahead(len(members), workers, examine) {
		if err := endsPass(ctx, e.err); err != nil {
			return nil, err
		}
		if e.err != nil {
			all.Coverage.Leave(v.pathOf(members[i]), e.err)
			continue
		}
		all.Add(e.part, e.found)
		if e.unmeasured != nil {
			all.Incomplete.Leave(e.part.Path, e.unmeasured)
		}
	}
	return all, nil
}

// examined is a file's findings. The file has been freed, which leaves its footer.
type examined struct {
	part  compare.Part
	found []findings.Finding
	err   error

	unmeasured error // why some chunk could not be looked at
}

func (v *datasetView) examine(ctx context.Context, m dataset.Member) (e examined) {
	defer fault.Recover(&e.err)
	f, err := v.tree.openOrSalvage(ctx, m)
	if err != nil {
		return examined{err: err}
	}
	e.part = compare.NewPart(v.Dataset, m, f)
	defer e.part.Release()
	survey, err := layout.New(ctx, f)
	if err != nil {
		return examined{err: err}
	}
	e.unmeasured = survey.Unmeasured()
	e.found, e.err = findings.Find(ctx, survey)
	return e
}

// CheckDatasets applies the chosen rules on datasets to each source that is one. It returns an outcome for
// each in which some rule fires.
func (t *Tree) CheckDatasets(ctx context.Context, chosen findings.Selection) (faulty []check.Outcome, _ error) {
	if !chosen.HasDatasetRule() {
		return nil, nil
	}
	for _, location := range t.locations {
		v, err := t.viewOf(ctx, location)
		if err != nil {
			return nil, err
		}
		if v.isFile() {
			continue
		}
		census, err := v.census(ctx)
		if err != nil {
			return nil, err
		}
		if found := census.Find(); slices.ContainsFunc(found, chosen.Has) {
			faulty = append(faulty, check.Outcome{Source: location.String(), Report: check.OfFindings(found, chosen)})
		}
	}
	return faulty, nil
}
