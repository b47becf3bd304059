package nodes

import (
	"context"
	"errors"
	"iter"
	"path"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/source"
)

var errNoFiles = errors.New("the folder holds no Parquet files")

// members lists the files of all sources. Each Path is that of the file's folder in the tree.
func (t *Tree) members(ctx context.Context) ([]dataset.Member, error) {
	return t.membersFor(ctx, false)
}

// membersFor has an error in the place of a table whose records are wanted, and cannot be read rightly.
func (t *Tree) membersFor(ctx context.Context, records bool) ([]dataset.Member, error) {
	var members []dataset.Member
	used := map[string]int{statusName: -1}
	for i, location := range t.locations {
		d, err := t.finder.Find(ctx, dataset.Whole(location))
		if err != nil {
			return nil, err
		}
		below := d.Members
		if len(below) == 0 { // it must not pass for sound, or for searched
			below = []dataset.Member{{Location: location, Err: errNoFiles}}
		}
		if records && d.NoRows != nil {
			below = []dataset.Member{{Location: location, Err: d.NoRows}}
		}
		name := freeName(location.Name(), used)
		used[name] = i
		for _, m := range below {
			if len(t.locations) > 1 {
				m.Path = path.Join(name, m.Path)
			}
			members = append(members, m)
		}
	}
	return members, nil
}

// openedMember has a file or an error.
type openedMember struct {
	dataset.Member
	file *file.File
	err  error
}

// openAll yields members in order, while the footers of the next few are read.
func (t *Tree) openAll(ctx context.Context, members []dataset.Member) iter.Seq2[int, openedMember] {
	workers := 0
	if len(members) > 0 { // the tree's first source may be local, and these remote
		workers = source.Workers(members[0].Location)
	}
	return parallel.Ahead(len(members), workers, func(i int) (o openedMember) {
		defer fault.Recover(&o.err)
		o.Member = members[i]
		o.file, o.err = t.openOrSalvage(ctx, o.Member)
		return o
	})
}

func (t *Tree) openOrSalvage(ctx context.Context, m dataset.Member) (*file.File, error) {
	if t.salvage {
		return t.salvageMember(ctx, m)
	}
	f, _, err := t.openMember(ctx, m)
	return f, err
}

// openMember reads a file's footer, outside the tree.
func (t *Tree) openMember(ctx context.Context, m dataset.Member) (f *file.File, size meta.Count, err error) {
	object, err := m.Object(ctx)
	if err != nil {
		return nil, size, err
	}
	f, _, err = file.Open(ctx, object, t.cache.NewSpace(), &t.files)
	if err == nil && m.Adapt != nil {
		err = m.Adapt(f)
	}
	return f, thrift.Some(object.Size()), err
}
