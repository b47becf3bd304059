package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/parallel"
)

// bothSides lists the tree's two sources, and has each do something with its files.
func (t *Tree) bothSides(ctx context.Context, each func(compare.Side, *datasetView) error) error {
	return parallel.Each(len(t.locations), len(t.locations), func(i int) error {
		v, err := t.viewOf(ctx, t.locations[i])
		if err == nil && len(v.Parts()) == 0 && v.Fields == nil {
			err = errNoFiles
		}
		if err == nil {
			err = each(compare.Side(i), v)
		}
		return within(t.locations[i].String(), err)
	})
}

// within puts a place before an error, if there are both.
func within(place string, err error) error {
	if err == nil || place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

// DiffLayout compares the footers of the tree's two sources. A file that cannot be read is an error, as
// leaving it out would show as a difference, or hide one.
func (t *Tree) DiffLayout(ctx context.Context) (*compare.LayoutDiff, error) {
	var summaries [2]compare.Summary
	var coverages [2]compare.Coverage
	err := t.bothSides(ctx, func(side compare.Side, v *datasetView) error {
		coverage, err := v.eachPart(ctx, summaries[side].Add)
		coverages[side] = coverage
		if err != nil || v.isFile() {
			return cmp.Or(err, coverage.FirstErr)
		}
		return within(coverage.First, coverage.FirstErr)
	})
	if err != nil {
		return nil, err
	}
	diff := compare.Layout(&summaries[compare.SideA], &summaries[compare.SideB])
	diff.HasDeletes = coverages[compare.SideA].HasDeletes || coverages[compare.SideB].HasDeletes
	return diff, nil
}

// DiffRecords compares the records of the tree's two sources.
func (t *Tree) DiffRecords(ctx context.Context, progress func(bytes int64)) (*compare.RecordDiff, error) {
	var views [2]*datasetView
	err := t.bothSides(ctx, func(side compare.Side, v *datasetView) error {
		views[side] = v
		return v.NoRows
	})
	if err != nil {
		return nil, err
	}
	a, stopA := views[compare.SideA].asTable(ctx)
	defer stopA()
	b, stopB := views[compare.SideB].asTable(ctx)
	defer stopB()
	diff, err := compare.Records(ctx, a, b, progress)
	if inSide, ok := errors.AsType[*compare.SideError](err); ok {
		return nil, within(t.locations[inSide.Side].String(), within(inSide.Path, inSide.Err))
	}
	return diff, err
}

// asTable opens the files as they are asked for, and the next few, until stop is called.
func (v *datasetView) asTable(ctx context.Context) (table compare.Table, stop func()) {
	next, stop := iter.Pull2(v.tree.openAll(ctx, v.Parts()))
	table.Fields = v.Fields
	table.Next = func(ctx context.Context) (compare.Part, error) {
		_, o, more := next()
		if !more || o.err != nil {
			return compare.Part{}, within(o.Path, o.err)
		}
		part, err := v.withDeletions(ctx, o)
		return part, within(o.Path, err)
	}
	if !v.isFile() {
		table.Schemas = func(ctx context.Context) (*compare.Schemas, error) {
			census, err := v.census(ctx)
			return &census.Schemas, err
		}
	}
	return table, stop
}

func (v *datasetView) withDeletions(ctx context.Context, o openedMember) (part compare.Part, err error) {
	part = compare.NewPart(v.Dataset, o.Member, o.file)
	if o.Deleted != nil {
		part.Deleted, err = o.Deleted(ctx)
	}
	if err != nil {
		part.Release()
		return compare.Part{}, err
	}
	return part, nil
}
