// Package dataset finds the Parquet files below a folder.
//
// The order of the members is that of the folders' entries, however many are listed at once. A
// folder that cannot be listed becomes a member with an error, so that it neither ends the search
// nor goes unnoticed.
package dataset

import (
	"context"
	"path"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/source"
)

// Member is a file below a folder, or a folder that could not be listed.
type Member struct {
	source.Location
	Path string // from the folder
	Err  error  // why it could not be opened, if that has been tried

	version source.Version // if it has been opened
}

// Members lists a location's files, in order. If it is a file, that is the only one.
func Members(ctx context.Context, location source.Location) ([]Member, error) {
	return below(ctx, Member{Location: location}, source.Workers(location))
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
		child := Member{Location: entry.Location, Path: path.Join(m.Path, entry.Name())}
		found[i] = []Member{child}
		if entry.IsFolder {
			found[i], err = below(ctx, child, 1) // only the top level fans out, or the workers would multiply
		}
		return err
	})
	return slices.Concat(found...), err
}

// Object opens the member, unless listing it has.
func (m Member) Object(ctx context.Context) (source.Object, error) {
	if m.version == nil && m.Err == nil {
		m.version, m.Err = m.Open(ctx)
	}
	object, isFile := m.version.(source.Object)
	if m.Err == nil && !isFile {
		return nil, fault.Invalid.New("it is a folder, not a file")
	}
	return object, m.Err
}
