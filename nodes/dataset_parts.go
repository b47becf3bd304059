package nodes

import (
	"context"
	"errors"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/dataset"
	"pqfs/decode/source"
)

// eachPart passes the dataset's files to add in order, and frees each afterwards.
func (v *datasetView) eachPart(ctx context.Context, add func(compare.Part) error) (compare.Coverage, error) {
	return v.handOutParts(ctx, func(_ int, p compare.Part) error {
		defer p.Release()
		return add(p)
	})
}

// handOutParts gives take each file that can be opened, with its number among the parts, and leaves the
// others out. It is for take to release them.
func (v *datasetView) handOutParts(ctx context.Context, take func(int, compare.Part) error) (compare.Coverage, error) {
	coverage := v.coverage()
	for i, o := range v.tree.openAll(ctx, v.Parts()) {
		if o.err != nil {
			coverage.Leave(v.pathOf(o.Member), o.err)
		} else if err := take(i, compare.NewPart(v.Dataset, o.Member, o.file)); err != nil {
			return coverage, err
		}
		if err := endsPass(ctx, o.err); err != nil {
			return coverage, err
		}
	}
	return coverage, nil
}

// coverage is that of a pass which has left nothing out so far.
func (v *datasetView) coverage() compare.Coverage {
	mayDelete := func(m dataset.Member) bool { return m.Deleted != nil }
	return compare.Coverage{HasDeletes: v.NoRows != nil || slices.ContainsFunc(v.Members, mayDelete)}
}

// endsPass returns the error that says nothing of one file, and so must not leave it out.
func endsPass(ctx context.Context, err error) error {
	if err != nil && (fault.Cancelled(err) || errors.Is(err, cache.ErrNoRoom)) {
		return err
	}
	return ctx.Err()
}

// pathOf names a member. One without a path is the folder itself, which could not be listed.
func (v *datasetView) pathOf(m dataset.Member) string {
	if m.Path == "" {
		return v.place.Name()
	}
	return m.Path
}

// viewOf lists a whole source, outside the tree.
func (t *Tree) viewOf(ctx context.Context, location source.Location) (*datasetView, error) {
	place := dataset.Whole(location)
	found, err := t.finder.Find(ctx, place)
	if err != nil {
		return nil, err
	}
	return t.newDatasetView(place, found), nil
}

// isFile reports whether the source is one file, or could not be listed.
func (v *datasetView) isFile() bool { return len(v.Members) == 1 && v.Members[0].Path == "" }
