package nodes

import (
	"context"
	"errors"
	"fmt"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

func (p *parquet) summaryText() vfs.Node {
	return p.heavy(vfs.Large(func(context.Context) ([]byte, error) {
		var s compare.Summary
		if err := s.Add(compare.Part{File: p.File}); err != nil {
			return nil, err
		}
		return report.Summary(&s, compare.Coverage{}), nil
	}))
}

// filesOf opens the files of one of the tree's sources in turn. So far a source is one file.
func (t *Tree) filesOf(side compare.Side) compare.Files {
	members := []dataset.Member{{Location: t.locations[side]}}
	return func(ctx context.Context) (*file.File, error) {
		if len(members) == 0 {
			return nil, nil
		}
		m := members[0]
		members = members[1:]
		if t.salvage {
			return t.salvageMember(ctx, m)
		}
		f, _, err := t.openMember(ctx, m)
		return f, err
	}
}

// summarize adds up a table's footers, holding one at a time.
func summarize(ctx context.Context, next compare.Files) (*compare.Summary, error) {
	s := &compare.Summary{}
	for {
		f, err := next(ctx)
		if f == nil || err != nil {
			return s, err
		}
		err = s.Add(compare.Part{File: f})
		f.Space.Clear()
		f.Source.Release()
		if err != nil {
			return nil, err
		}
	}
}

// DiffLayout compares the footers of the tree's two sources.
func (t *Tree) DiffLayout(ctx context.Context) (*compare.LayoutDiff, error) {
	var summaries [2]*compare.Summary
	err := parallel.Each(len(summaries), len(summaries), func(i int) (err error) {
		summaries[i], err = summarize(ctx, t.filesOf(compare.Side(i)))
		if err != nil {
			return fmt.Errorf("%s: %w", t.locations[i], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return compare.Layout(summaries[compare.SideA], summaries[compare.SideB]), nil
}

// DiffRecords compares the records of the tree's two sources.
func (t *Tree) DiffRecords(ctx context.Context, progress func(bytes int64)) (*compare.RecordDiff, error) {
	diff, err := compare.Records(ctx, t.filesOf(compare.SideA), t.filesOf(compare.SideB), progress)
	if inSide, ok := errors.AsType[*compare.SideError](err); ok {
		return nil, fmt.Errorf("%s: %w", t.locations[inSide.Side], inSide.Err)
	}
	return diff, err
}
