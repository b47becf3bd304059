package dataset

import (
	"context"
	"path"
	"slices"

	"pqfs/decode/base/parallel"
	"pqfs/decode/source"
)

// Place is a source, or a folder below one.
type Place struct {
	source.Location
	Root source.Location // the source
	Path string          // from the source
}

// Whole is the place of all of a source.
func Whole(location source.Location) Place { return Place{Location: location, Root: location} }

// Finder lists datasets.
type Finder struct{}

// Find lists a place's files, in order. If it is a file, that is the only one.
func (f *Finder) Find(ctx context.Context, at Place) (*Dataset, error) {
	members, err := below(ctx, Member{Location: at.Location}, source.Workers(at.Location))
	if err != nil {
		return nil, err
	}
	d := &Dataset{Members: members}
	d.addHiveKeys(at.Path)
	return d, nil
}

func below(ctx context.Context, m Member, workers int) ([]Member, error) {
	m.version, m.Err = m.Open(ctx)
	folder, isFolder := m.version.(*source.Folder)
	if !isFolder || m.Err != nil {
		return []Member{m}, ctx.Err()
	}
	found := make([][]Member, len(folder.Entries))
	err := parallel.Each(len(found), workers, func(i int) (err error) {
		entry := folder.Entries[i]
		child := Member{Location: entry.Location, Path: path.Join(m.Path, entry.Name()), Tag: entry.Modified.String()}
		found[i] = []Member{child}
		if entry.IsFolder {
			// The folders that are listed side by side share the workers, which would otherwise multiply.
			found[i], err = below(ctx, child, max(workers/len(found), 1))
		}
		return err
	})
	return slices.Concat(found...), err
}
