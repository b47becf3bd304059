// Package nodes is the tree: which names exist, and what each file says. The mount, `pqfs ls` and
// `pqfs cat` all use it.
//
// Each kind of folder is a vfs.Table with a row for each entry, and a small type, such as pageFolder,
// whose methods make those entries. Such a value is only an address. The kernel may hold on to
// hundreds of thousands, so whatever is read or decoded lives in the cache, and can be made again.
//
// A sourceFolder shows one version of a source, and nothing below it ever changes. When the source
// does, a new sourceFolder takes its place.
package nodes

import (
	"context"
	"fmt"

	"pqfs/decode/analyze/check"
	"pqfs/decode/base/cache"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/format/crypt"
	"pqfs/decode/source"
	"pqfs/nodes/vfs"
)

// Options are what the user can choose.
type Options struct {
	Source          source.Options
	CacheSize       int64
	IgnoreChecksums bool
	Keys            crypt.Keys
	Salvage         bool
	Like            string
	Snapshot        string // of a table; empty for the current one
	AllFiles        bool   // a table's dead files are listed too
}

// Tree shows one or several sources. It owns the cache, and is safe to share.
type Tree struct {
	system    source.System
	cache     *cache.Cache
	space     *cache.Space // for files that belong to no source
	files     file.Options
	finder    dataset.Finder
	locations []source.Location
	salvage   bool
	like      *file.File
	failures  failures
}

// New prepares the tree of sources as a user types them. Only the Like file is read.
func New(ctx context.Context, sources []string, options Options) (*Tree, error) {
	t := &Tree{cache: cache.New(options.CacheSize), salvage: options.Salvage || options.Like != ""}
	t.space = t.cache.NewSpace()
	t.system.Options = options.Source
	t.system.Memory = t.space
	t.files.Keys = options.Keys
	t.files.IgnoreChecksums = options.IgnoreChecksums
	t.finder.Snapshot = options.Snapshot
	t.finder.AllFiles = options.AllFiles
	t.finder.Cache = t.cache
	t.finder.Files = &t.files
	for _, typed := range sources {
		location, err := t.system.Locate(typed)
		if err != nil {
			return nil, err
		}
		t.locations = append(t.locations, location)
	}
	if options.Like == "" {
		return t, nil
	}
	location, err := t.system.Locate(options.Like)
	if err != nil {
		return nil, fmt.Errorf("--like: %w", err)
	}
	t.like, _, err = t.openMember(ctx, dataset.Member{Location: location})
	if err != nil {
		return nil, fmt.Errorf("--like %s: %w", location, err)
	}
	return t, nil
}

// Locations returns the sources.
func (t *Tree) Locations() []source.Location { return t.locations }

// Root opens the sources as they are now. The root is usable even if some cannot be opened: it
// shows why. The errors say the same, one for each such source.
func (t *Tree) Root(ctx context.Context) (vfs.Snapshot, []error) {
	folders := make([]*sourceFolder, len(t.locations))
	var errs []error
	for i, location := range t.locations {
		folders[i] = t.newSourceFolder(source.Entry{Location: location}, dataset.Whole(location))
		if err := folders[i].problem(ctx); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", location, err))
		}
	}
	if len(folders) == 1 {
		return t.withStatus(folders[0]), errs
	}
	return t.withStatus(t.several(folders)), errs
}

// Check checks every file of the tree's sources. It is the tree that sets run.Open.
func (t *Tree) Check(ctx context.Context, run check.Run) error {
	run.Open = t.openOrSalvage
	members, err := t.members(ctx)
	if err != nil {
		return err
	}
	return run.Members(ctx, members)
}
