package dataset

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/delta"
	"pqfs/decode/dataset/iceberg"
	"pqfs/decode/source"
)

// Place is a source, or a folder below one.
type Place struct {
	source.Location
	Root source.Location // the source
	Path string          // from the source

	table    *tableAddress // if it is known to be in one
	inTable  string        // the path from that table's folder
	isFolder bool          // as its listing or its table says
}

// Whole is the place of all of a source.
func Whole(location source.Location) Place { return Place{Location: location, Root: location} }

// Below is the place of a folder's entry, which is shown under some name.
func (p Place) Below(entry source.Entry, name string) Place {
	below := Place{Location: entry.Location, Root: p.Root, Path: path.Join(p.Path, name), table: p.table}
	if p.table != nil {
		below.inTable = path.Join(p.inTable, entry.Name())
		below.isFolder = entry.IsFolder
	}
	return below
}

// tableAddress says where a table and its log are.
type tableAddress struct {
	root, log source.Location
	pinned    string // the name of the Iceberg metadata file that the user has chosen
}

func (a *tableAddress) isDelta() bool { return a.pinned == "" && a.log.Name() == delta.LogFolder }

var errNoTable = fault.Invalid.New("a snapshot was asked for, but this is not a Delta Lake or Iceberg table")

// settle finds the table that a place is, or is in. The place of a metadata.json becomes that of its table.
func (f *Finder) settle(ctx context.Context, at Place, version source.Version) (_ Place, err error) {
	var found *tableAddress
	var inTable string
	folder, isFolder := version.(*source.Folder)
	switch {
	case isFolder:
		found, err = f.tableAt(ctx, at.Location, folder)
		if found == nil && err == nil && at.table == nil && at.Path == "" && !source.IsGlob(at.Location) {
			found, inTable, err = f.tableAbove(ctx, at.Location)
		}
	case at.Path == "" && at.table == nil && (iceberg.IsMetadata(at.Name()) || at.Name() == "metadata.json"):
		found = pinnedTable(at.Location)
		if found != nil {
			at.Location = found.root
		}
	}
	if found != nil {
		at.table = found
		at.inTable = inTable
		at.isFolder = true
	}
	if err == nil && at.table == nil && f.Snapshot != "" {
		err = errNoTable
	}
	return at, err
}

func pinnedTable(metadata source.Location) *tableAddress {
	log, exists := source.Parent(metadata)
	if !exists {
		return nil
	}
	root, exists := source.Parent(log)
	if !exists {
		return nil
	}
	return &tableAddress{root: root, log: log, pinned: metadata.Name()}
}

var errGlobInTable = fault.Unsupported.New("the glob picks files of a Delta Lake or Iceberg table, which may be dead " +
	"or have deleted rows: give the table's folder and a filter, or --all-files for the files as they are stored")

// refuseGlobInTable returns why a source gives no rows, if it is a pattern that starts in a table's folder or below it.
func (f *Finder) refuseGlobInTable(ctx context.Context, l source.Location) error {
	if !source.IsGlob(l) {
		return nil
	}
	start, _ := source.Parent(source.Child(l, "x"))
	found, err := f.tableAtUnlisted(ctx, start)
	if found == nil && err == nil {
		found, _, err = f.tableAbove(ctx, start)
	}
	if found != nil {
		return errGlobInTable
	}
	return err
}

// logFolders are in the order of preference: a table that is both keeps its Iceberg metadata behind.
var logFolders = [...]string{delta.LogFolder, iceberg.MetadataFolder}

// tableAt returns the table that a listed folder is, or nil.
func (f *Finder) tableAt(ctx context.Context, root source.Location, folder *source.Folder) (*tableAddress, error) {
	for _, name := range logFolders {
		isLog := func(e source.Entry) bool { return e.IsFolder && e.Name() == name }
		if !slices.ContainsFunc(folder.Others, isLog) && !slices.ContainsFunc(folder.Entries, isLog) {
			continue
		}
		found, err := f.probe(ctx, root, name)
		if name == iceberg.MetadataFolder && source.Lasting(err) { // the name is too common to prove anything
			return nil, nil
		}
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// probe returns the table at root if its log is in the folder of this name, or nil.
func (f *Finder) probe(ctx context.Context, root source.Location, name string) (*tableAddress, error) {
	at := &tableAddress{root: root, log: source.Child(root, name+"/")}
	listing, err := at.list(ctx)
	if err != nil {
		return nil, err
	}
	isMetadata := func(e source.Entry) bool { return !e.IsFolder && iceberg.IsMetadata(e.Name()) }
	if !at.isDelta() && !slices.ContainsFunc(listing.entries, isMetadata) {
		return nil, nil
	}
	return at, f.tables.slot(at).offer(ctx, listing)
}

// tableAbove looks for a table that a source is a part of, and returns the path from it. Each step costs requests,
// so it goes up only past names that tables give their folders.
func (f *Finder) tableAbove(ctx context.Context, folder source.Location) (*tableAddress, string, error) {
	var inTable string
	for mayBeInTable(folder.Name()) {
		above, exists := source.Parent(folder)
		if !exists {
			break
		}
		inTable = path.Join(folder.Name(), inTable)
		folder = above
		found, err := f.tableAtUnlisted(ctx, folder)
		if found != nil || err != nil {
			return found, inTable, err
		}
	}
	return nil, "", nil
}

// tableAtUnlisted is tableAt for a folder that the user has not named, and may have no right to list.
func (f *Finder) tableAtUnlisted(ctx context.Context, root source.Location) (*tableAddress, error) {
	for _, name := range logFolders {
		found, err := f.probe(ctx, root, name)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && mayHideTable(root, name, err):
			return nil, fmt.Errorf("cannot tell which files are live, as %s may be a table: %w", root, err)
		case err == nil && found != nil:
			return found, nil
		}
	}
	return nil, nil
}

// mayHideTable reports whether the failure to list a log's folder leaves it likely that there is one.
func mayHideTable(root source.Location, logFolder string, err error) bool {
	switch {
	case source.IsRemote(root): // credentials for one prefix are refused above it, whatever is there
		return source.IsOutage(err)
	case source.IsNotFound(err) || !fault.Passing(err): // nothing has the name, or no folder does
		return false
	case logFolder == iceberg.MetadataFolder: // the name is too common to prove anything
		return !source.Lasting(err)
	}
	return true
}

// mayBeInTable knows partitions, Iceberg's data folder, and the random prefixes that spread files over a store.
func mayBeInTable(name string) bool {
	const deltaPrefixLength = 2
	isBits := strings.Trim(name, "01") == ""
	return strings.Contains(name, "=") || name == "data" || len(name) == deltaPrefixLength || isBits
}
