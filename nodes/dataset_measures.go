package nodes

import (
	"context"
	"fmt"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/profile"
	"pqfs/decode/analyze/tuning"
	"pqfs/decode/base/fault"
	"pqfs/decode/dataset"
	"pqfs/nodes/report"
)

// The reports on a dataset that decode values.

func (v *datasetView) profileText(ctx context.Context) ([]byte, error) {
	var first *compare.Coverage
	walk := func(add func(compare.Part) error) error {
		coverage, err := v.handOutParts(ctx, func(_ int, p compare.Part) error { return add(p) })
		if first == nil {
			first = &coverage
		}
		if err == nil && coverage.LeftOut != first.LeftOut {
			return fault.Unavailable.New("some file could be read in one pass over the dataset, and not in another")
		}
		return err
	}
	profiles, err := profile.Dataset(ctx, v.space, walk)
	if err != nil {
		return nil, err
	}
	return report.DatasetProfiles(profiles, *first), nil
}

func (v *datasetView) tuningText(ctx context.Context) ([]byte, error) {
	return renderShared(ctx, v.space, tuningKey, v.tune, report.Tuning)
}

func (v *datasetView) tuningJSON(ctx context.Context) ([]byte, error) {
	return renderShared(ctx, v.space, tuningKey, v.tune, report.TuningJSON)
}

func (v *datasetView) tune(ctx context.Context) (*tuning.Tuning, error) {
	var picker tuning.Picker
	var readable []int // the numbers of the members that the picker has
	coverage, err := v.handOutParts(ctx, func(i int, p compare.Part) error {
		defer p.Release()
		picker.Add(p.File)
		readable = append(readable, i)
		return nil
	})
	if err != nil {
		return nil, err
	}
	members := v.Parts()
	var picked []dataset.Member
	for _, n := range picker.Pick() {
		picked = append(picked, members[readable[n]])
	}
	if picked == nil {
		return nil, fault.Invalid.New("no file that can be read has rows, so there is nothing to measure")
	}
	t, err := v.tuneBy(ctx, &picker, picked)
	if err != nil {
		return nil, err
	}
	t.Coverage = coverage
	return t, nil
}

func (v *datasetView) tuneBy(
	ctx context.Context,
	picker *tuning.Picker,
	picked []dataset.Member,
) (*tuning.Tuning, error) {
	var files []compare.Part
	defer func() {
		for _, f := range files {
			f.Release()
		}
	}()
	for _, o := range v.tree.openAll(ctx, picked) {
		if o.err != nil {
			return nil, fmt.Errorf("%s: %w", o.Path, o.err)
		}
		files = append(files, compare.Part{File: o.file, Path: o.Path})
	}
	return picker.Tune(ctx, files)
}
