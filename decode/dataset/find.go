package dataset

import (
	"context"
	"path"
	"slices"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// Finder lists datasets. It remembers the tables that it has read, is safe to share, and must not be copied.
type Finder struct {
	Snapshot string // of a table; empty for the current one
	AllFiles bool   // Open lists a table's dead files too

	// For the Parquet files of a table's log. Either may be nil.
	Cache *cache.Cache
	Files *file.Options

	tables tableCache
}

// Find lists a place's files, in order. If it is a file, that is the only one.
func (f *Finder) Find(ctx context.Context, at Place) (*Dataset, error) {
	top := Member{Location: at.Location}
	if at.table == nil {
		top.version, top.Err = at.Open(ctx)
		if top.Err != nil {
			return &Dataset{Members: []Member{top}}, ctx.Err()
		}
		var err error
		at, err = f.settle(ctx, at, top.version)
		if err != nil {
			return nil, err
		}
	}
	if at.table != nil {
		t, _, err := f.read(ctx, at.table, listingLife(at.Location))
		if err != nil {
			return nil, err
		}
		return t.dataset(at.inTable), nil
	}
	found, err := f.below(ctx, top, source.Workers(at.Location))
	if err != nil {
		return nil, err
	}
	d := &Dataset{Members: found}
	d.addHiveKeys(at.Path)
	d.expandTables()
	_, isFolder := top.version.(*source.Folder)
	if isFolder && d.NoRows == nil && !f.AllFiles {
		d.NoRows = f.refuseGlobInTable(ctx, at.Root)
	}
	return d, ctx.Err()
}

// below takes a member that has been opened. A table below it becomes one member, for expandTables.
func (f *Finder) below(ctx context.Context, m Member, workers int) ([]Member, error) {
	folder, isFolder := m.version.(*source.Folder)
	if !isFolder || m.Err != nil {
		return []Member{m}, ctx.Err()
	}
	found := make([][]Member, len(folder.Entries))
	err := parallel.Each(len(found), workers, func(i int) (err error) {
		entry := folder.Entries[i]
		child := Member{Location: entry.Location, Path: path.Join(m.Path, entry.Name()), Tag: tagOf(entry)}
		found[i] = []Member{child}
		if entry.IsFolder {
			// The folders that are listed side by side share the workers, which would otherwise multiply.
			found[i], err = f.enter(ctx, child, max(workers/len(found), 1))
		}
		return err
	})
	return slices.Concat(found...), err
}

// tagOf falls back on what every store lists.
func tagOf(entry source.Entry) string {
	if entry.Tag != "" {
		return entry.Tag
	}
	return entry.Modified.String()
}

func (f *Finder) enter(ctx context.Context, m Member, workers int) ([]Member, error) {
	m.version, m.Err = m.Open(ctx)
	folder, isFolder := m.version.(*source.Folder)
	if !isFolder || m.Err != nil {
		return []Member{m}, ctx.Err()
	}
	at, err := f.tableAt(ctx, m.Location, folder)
	if at == nil && err == nil {
		return f.below(ctx, m, workers)
	}
	if err == nil {
		m.table, _, err = f.read(ctx, at, listingLife(m.Location))
	}
	m.version = nil
	m.Err = err
	if err == nil {
		m.Path += "/" // so that its own name may give a key
	}
	return []Member{m}, ctx.Err()
}
