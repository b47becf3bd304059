package source

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"pqfs/decode/base/parallel"
)

// glob is a source with wildcards. It opens as the folder above the first of them, with only the entries
// that match or lead to a match. A folder that matches is there whole.
type glob struct {
	matching
	literal   Location    // the same text as a plain name, which comes first
	isLiteral atomic.Bool // the last Open found something of that name
}

// newGlob returns literal if the text is no pattern after all.
func (s *System) newGlob(literal, root Location, text string) Location {
	p, ok := parsePattern(text)
	if !ok {
		return literal
	}
	return &glob{matching: matching{Location: root, system: s, pattern: p}, literal: literal}
}

// IsGlob reports whether a source that has been opened picks files by a pattern, and so is not the folder that it
// opens as.
func IsGlob(l Location) bool {
	g, hasWildcards := l.(*glob)
	return hasWildcards && !g.isLiteral.Load()
}

// noMatch is the state of the path, as a missing file is.
type noMatch struct{}

func (noMatch) Error() string { return "no Parquet file or folder matches the pattern" }
func (noMatch) Unwrap() error { return unix.ENOENT }

// place is the file or folder that the glob stands for.
func (g *glob) place() Location {
	if g.isLiteral.Load() {
		return g.literal
	}
	return g.Location
}

func (g *glob) Name() string                       { return g.place().Name() }
func (g *glob) String() string                     { return g.literal.String() }
func (g *glob) child(relativePath string) Location { return Child(g.place(), relativePath) }
func (g *glob) parent() (Location, bool)           { return Parent(g.place()) }

func (g *glob) Open(ctx context.Context) (Version, error) {
	if IsRemote(g.literal) { // Locate has looked for a local one
		version, err := g.literal.Open(ctx)
		g.isLiteral.Store(err == nil)
		// Some stores refuse a name with wildcards, or will not say that it is missing.
		if !IsNotFound(err) && !refusedWith(err, http.StatusBadRequest, http.StatusForbidden) {
			return version, err
		}
	}
	folder, err := g.search(ctx, newTurns(g.Location))
	isMissing := IsNotFound(err) && !isRefusal(err) // a refusal, as for a missing bucket, says more
	if isMissing || err == nil && len(folder.Entries) == 0 {
		return nil, noMatch{}
	}
	return asVersion(folder, err)
}

// matching is a folder, of which only what a pattern matches is shown.
type matching struct {
	Location
	system  *System
	pattern pattern

	// The search of the folder above had to list this one, to know that it holds a match. The first Open
	// takes that listing.
	found   atomic.Pointer[Folder]
	foundAt time.Time
}

func (m *matching) child(relativePath string) Location { return Child(m.Location, relativePath) }
func (m *matching) parent() (Location, bool)           { return Parent(m.Location) }

func (m *matching) Open(ctx context.Context) (Version, error) {
	found := m.found.Swap(nil)
	if found != nil && time.Since(m.foundAt) < m.system.RecheckAfter() && !found.Stale() {
		return found, nil
	}
	return asVersion(m.search(ctx, newTurns(m.Location)))
}

// turns bounds the listings of one search that are under way, at all its depths together.
type turns chan struct{}

func newTurns(l Location) turns { return make(turns, Workers(l)) }

func (m *matching) list(ctx context.Context, limit turns) (*Folder, error) {
	limit <- struct{}{}
	defer func() { <-limit }()
	if inStore, ok := m.Location.(*storeLocation); ok {
		return inStore.folder(ctx, m.pattern.start())
	}
	version, err := m.Location.Open(ctx)
	folder, isFolder := version.(*Folder)
	if err == nil && !isFolder {
		return nil, unix.ENOTDIR
	}
	return folder, err
}

// search lists the folder, and those below it that the pattern leads into. The result has no Others: a glob
// picks files, and so is not the table that they may belong to.
func (m *matching) search(ctx context.Context, limit turns) (*Folder, error) {
	whole, err := m.list(ctx, limit)
	if err != nil {
		return nil, err
	}
	entries := slices.Clone(whole.Entries)
	for _, other := range whole.Others {
		if other.IsFolder || namedParquet(other.Name()) { // it is hidden, but the pattern may spell it out
			entries = append(entries, other)
		}
	}
	slices.SortStableFunc(entries, byName)
	var kept []Entry
	var below []*matching
	for _, entry := range entries {
		rest, isMatch := m.pattern.step(entry)
		if isMatch {
			kept = append(kept, entry)
		} else if entry.IsFolder && len(rest.at) > 0 {
			inner := &matching{Location: entry.Location, system: m.system, pattern: rest}
			below = append(below, inner)
			entry.Location = inner
			kept = append(kept, entry)
		}
	}
	err = parallel.Each(len(below), cap(limit), func(i int) error {
		below[i].foundAt = time.Now()
		found, _ := below[i].search(ctx, limit) // a folder that cannot be listed is kept, so that its error shows
		below[i].found.Store(found)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return withoutBarren(whole.Watched, kept), nil
}

// withoutBarren makes a folder of entries, less the subfolders in which nothing matched.
func withoutBarren(listing Watched, entries []Entry) *Folder {
	watched := &matchedFolder{Watched: listing}
	folder := &Folder{Watched: watched}
	for _, entry := range entries {
		var found *Folder
		if inner, ok := entry.Location.(*matching); ok {
			found = inner.found.Load()
		}
		if found != nil && len(found.Entries) == 0 {
			watched.barren = append(watched.barren, found.Watched)
		} else {
			folder.Entries = append(folder.Entries, entry)
		}
	}
	return folder
}

// matchedFolder is also stale when a subfolder that was left out has changed, as that may hold a match now.
type matchedFolder struct {
	Watched
	barren []Watched
}

func (f *matchedFolder) Stale() bool {
	return f.Watched.Stale() || slices.ContainsFunc(f.barren, Watched.Stale)
}
