// Package nodes is the tree: which names exist, and what each file says.
package nodes

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"pqfs/decode/analyze/check"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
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
}

// Tree shows one or several sources.
type Tree struct {
	system    source.System
	cache     *cache.Cache
	space     *cache.Space // for files that belong to no source
	files     file.Options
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
	if t.like, _, err = t.openMember(ctx, dataset.Member{Location: location}); err != nil {
		return nil, fmt.Errorf("--like %s: %w", location, err)
	}
	return t, nil
}

// Sweep ends the reads that have not gone on since the last Sweep.
func (t *Tree) Sweep() { t.cache.Sweep() }

// Locations returns the sources.
func (t *Tree) Locations() []source.Location { return t.locations }

// Root opens the sources as they are now. The root is usable even if some cannot be opened: it
// shows why. The errors say the same, one for each such source.
func (t *Tree) Root(ctx context.Context) (vfs.Snapshot, []error) {
	places := make([]*place, len(t.locations))
	var errs []error
	for i, location := range t.locations {
		places[i] = t.newPlace(source.Entry{Location: location})
		if err := places[i].problem(ctx); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", location, err))
		}
	}
	if len(places) == 1 {
		return t.withStatus(places[0]), errs
	}
	return t.withStatus(t.several(places)), errs
}

// Check checks every file of the tree's sources, and passes on the outcomes in order.
// Progress is told the bytes of each page that is done.
func (t *Tree) Check(ctx context.Context, progress func(bytes int64), done func(check.Outcome)) error {
	open := func(ctx context.Context, m dataset.Member) (*file.File, error) {
		if t.salvage {
			return t.salvageMember(ctx, m)
		}
		f, _, err := t.openMember(ctx, m)
		return f, err
	}
	return check.Run{Open: open, Progress: progress, Done: done}.Locations(ctx, t.locations)
}

// several is the root of more than one source. It never changes; its folders do.
type several struct {
	vfs.Indexed
	modified time.Time
	lock     parallel.Lock // so that a source that has changed is opened again only once
}

func (t *Tree) several(places []*place) *several {
	s := &several{}
	names := make([]string, len(places))
	index := map[string]int{statusName: -1}
	for i, p := range places {
		names[i] = p.Name()
		for n := 2; ; n++ {
			if _, taken := index[names[i]]; !taken {
				break
			}
			names[i] = p.Name() + "~" + strconv.Itoa(n)
		}
		index[names[i]] = i
		if p.ModTime().After(s.modified) {
			s.modified = p.ModTime()
		}
	}
	s.Names = func() ([]string, map[string]int) { return names, index }
	s.At = func(ctx context.Context, i int) (vfs.Node, error) {
		if i < 0 || i >= len(places) {
			return nil, nil
		}
		if err := s.lock.Lock(ctx); err != nil {
			return nil, err
		}
		defer s.lock.Unlock()
		if places[i].Stale() {
			places[i] = t.newPlace(places[i].Entry)
			_ = places[i].problem(ctx) // for its time of modification; it shows the error itself
		}
		return places[i], nil
	}
	return s
}

func (s *several) Open(context.Context) error { return nil }
func (s *several) Stale() bool                { return false }
func (s *several) ModTime() time.Time         { return s.modified }
func (s *several) Version() vfs.Version       { return vfs.Version{} }
func (s *several) Weight() int64              { return 0 }
func (s *several) Retire()                    {}
