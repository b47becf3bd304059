package dataset

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"pqfs/decode/dataset/table"
	"pqfs/decode/source"
)

// Listing is what is at a place, one level deep.
type Listing struct {
	Place   Place          // which now knows its table, for Find and Below
	Version source.Version // a file, or a folder; in a table, that has only live files and the folders that hold some
	Dead    []source.Entry // the rest of such a folder's Parquet files and subfolders
}

// Open is a place's own Open, as its table sees it. If the place can be watched, a Version comes with an error too.
func (f *Finder) Open(ctx context.Context, at Place) (Listing, error) {
	version, err := at.Open(ctx)
	if err != nil {
		return f.openUnlisted(ctx, at, err)
	}
	listing := Listing{Version: version}
	listing.Place, err = f.settle(ctx, at, version)
	if err != nil || listing.Place.table == nil {
		return listing, err
	}
	folder, isFolder := version.(*source.Folder)
	switch {
	case isFolder:
		return f.withoutDead(ctx, listing.Place, folder)
	case at.table == nil: // a metadata.json, which has become its table's folder
		return f.Open(ctx, listing.Place)
	}
	return f.openFile(ctx, listing)
}

// openFile serves web servers, which may answer for a folder with a page.
func (f *Finder) openFile(ctx context.Context, listing Listing) (Listing, error) {
	if !listing.Place.isFolder {
		return listing, nil
	}
	return f.withoutDead(ctx, listing.Place, &source.Folder{})
}

// openUnlisted makes do with the log for a table's folder that is missing, or that its server does not list.
func (f *Finder) openUnlisted(ctx context.Context, at Place, cause error) (Listing, error) {
	if at.table == nil || !at.isFolder || f.AllFiles || ctx.Err() != nil {
		return Listing{Place: at}, cause
	}
	return f.withoutDead(ctx, at, &source.Folder{})
}

func (f *Finder) withoutDead(ctx context.Context, at Place, folder *source.Folder) (Listing, error) {
	if f.AllFiles && folder.Watched != nil {
		return Listing{Place: at, Version: folder}, nil
	}
	t, log, err := f.read(ctx, at.table, math.MaxInt64)
	if log == nil {
		return Listing{Place: at}, err
	}
	live := &source.Folder{Watched: log}
	if folder.Watched != nil {
		live.Watched = both{folder.Watched, log}
	}
	listing := Listing{Place: at, Version: live, Dead: folder.Entries}
	if err != nil {
		return listing, err
	}
	live.Entries = t.entries(at.inTable)
	listing.Dead = nil
	for _, entry := range folder.Entries {
		if i, isLive := FindEntry(live.Entries, entry.Name()); isLive && live.Entries[i].IsFolder == entry.IsFolder {
			live.Entries[i] = entry
		} else {
			listing.Dead = append(listing.Dead, entry)
		}
	}
	return listing, nil
}

// FindEntry searches entries that are in the order of their names.
func FindEntry(entries []source.Entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e source.Entry, name string) int {
		return strings.Compare(e.Name(), name)
	})
}

// entries returns what the log says is directly in one of the table's folders.
func (t *Table) entries(folder string) (entries []source.Entry) {
	var last string
	for _, f := range t.Below(folder) {
		if !table.IsInside(f.Path) {
			continue
		}
		_, rest, isFolder := strings.Cut(pathFrom(folder, f.Path), "/")
		entryPath := strings.TrimSuffix(f.Path, rest) // a folder's keeps its slash
		if entryPath != last {
			entry := source.Entry{Location: t.home.Locate(entryPath), IsFolder: isFolder, Modified: t.Time}
			entries = append(entries, entry)
		}
		last = entryPath
	}
	return entries
}

// both is a table's folder with the table's log.
type both struct{ folder, log source.Watched }

func (b both) Stale() bool { return b.log.Stale() || b.folder.Stale() }

func (b both) ModTime() time.Time {
	if b.log.ModTime().After(b.folder.ModTime()) {
		return b.log.ModTime()
	}
	return b.folder.ModTime()
}
