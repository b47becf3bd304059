package nodes

import (
	"context"
	"errors"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/source"
	"pqfs/nodes/describe"
	"pqfs/nodes/vfs"
)

// sourceFolder shows one version of a location: a Parquet file, or a folder of them. It is a
// vfs.Snapshot, opens the location when it is first needed, and is safe to share.
type sourceFolder struct {
	source.Entry
	place  dataset.Place
	tree   *Tree
	opened parallel.Once[*opened]
}

// opened is what opening a location gave. If that failed, Dir shows err.
type opened struct {
	vfs.Dir
	version source.Version // nil if the location could not be opened
	space   *cache.Space
	weight  int64
	err     error
}

func (t *Tree) newSourceFolder(entry source.Entry, place dataset.Place) *sourceFolder {
	return &sourceFolder{Entry: entry, place: place, tree: t}
}

// problem opens the location, and returns why the folder shows less than it should.
func (s *sourceFolder) problem(ctx context.Context) error {
	o, err := s.open(ctx)
	if err != nil {
		return err
	}
	return o.err
}

func (s *sourceFolder) open(ctx context.Context) (*opened, error) {
	return s.opened.Get(ctx, func() (*opened, error) { return s.load(ctx) })
}

// load returns an error only if another try may do better. Otherwise the folder shows it.
func (s *sourceFolder) load(ctx context.Context) (*opened, error) {
	o := &opened{space: s.tree.cache.NewSpace()}
	listing, err := s.tree.finder.Open(ctx, s.place)
	o.version = listing.Version
	o.err = err
	if err == nil {
		o.err = s.tree.load(ctx, listing, o)
	}
	_, local := source.LocalPath(s.Location)
	if fault.Passing(o.err) && (!local || !source.Lasting(o.err)) {
		return nil, o.err
	}
	if o.Dir == nil {
		o.Dir = s.tree.withDead(brokenTable.Of(o), listing)
	}
	return o, nil
}

// entryWeight is roughly the memory of a folder's member, or of a salvaged page.
const entryWeight = 300

// load fills in o's folder. It may do so even if it returns an error.
func (t *Tree) load(ctx context.Context, listing dataset.Listing, o *opened) error {
	object, isFile := o.version.(source.Object)
	if !isFile {
		folder, _ := o.version.(*source.Folder)
		o.Dir = t.folder(listing, folder)
		o.weight = int64(entryWeight * (len(folder.Entries) + len(listing.Dead)))
		return nil
	}
	defer object.Release() // a source may be opened only to be listed, and then is never retired
	if t.salvage {
		return t.loadSalvaged(ctx, o, object)
	}
	f, trailer, err := file.Open(ctx, object, o.space, &t.files)
	switch {
	case err == nil:
		o.Dir = rootTable.Of(t.newParquet(f))
		o.weight = f.Weight()
	case fault.KindOf(err) == fault.Locked:
		o.Dir = lockedTable.Of(locked{o, trailer})
	}
	return err
}

func (s *sourceFolder) Open(ctx context.Context) error {
	_, err := s.open(ctx)
	return err
}

func (s *sourceFolder) List(ctx context.Context, from int) vfs.Entries {
	o, err := s.open(ctx)
	if err != nil {
		return vfs.NoEntries(err)
	}
	return o.List(ctx, from)
}

// Lookup gives the reason, and not "no such file", for a name that a sound file might have had.
func (s *sourceFolder) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	o, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	node, err := o.Lookup(ctx, name)
	if o.err != nil && errors.Is(err, vfs.ErrNotFound) {
		return nil, o.err
	}
	return node, err
}

func (s *sourceFolder) IsDir() bool { return true }

func (s *sourceFolder) Stale() bool {
	o, _ := s.opened.Peek()
	switch {
	case o == nil:
		return false
	case o.version == nil: // it was missing or unreadable, and is local
		_, err := s.tree.finder.Open(context.Background(), s.place)
		return err == nil
	default:
		return o.version.Stale()
	}
}

func (s *sourceFolder) TrustedFor() time.Duration {
	if !source.IsRemote(s.Location) {
		return 0
	}
	return s.tree.system.RecheckAfter()
}

func (s *sourceFolder) Recheck(ctx context.Context) bool {
	if s.Stale() {
		return true
	}
	s.tree.system.AwaitChecks(ctx)
	return s.Stale()
}

func (s *sourceFolder) ModTime() time.Time {
	if o, _ := s.opened.Peek(); o != nil && o.version != nil {
		return o.version.ModTime()
	}
	return s.Modified
}

func (s *sourceFolder) Version() vfs.Version {
	o, _ := s.opened.Peek()
	if o == nil || o.version == nil {
		return vfs.Version{}
	}
	_, isFolder := o.version.(*source.Folder)
	return vfs.Version{ID: o.version.ID(), IsFolder: isFolder}
}

func (s *sourceFolder) Weight() int64 {
	if o, _ := s.opened.Peek(); o != nil {
		return o.weight
	}
	return 0
}

func (s *sourceFolder) Retire() {
	if o, _ := s.opened.Peek(); o != nil {
		o.space.Clear()
		if object, isFile := o.version.(source.Object); isFile {
			object.Release()
		}
	}
}

// brokenTable is the folder of a file that cannot be opened. A walk meets an error in it.
var brokenTable = vfs.Table[*opened]{
	{Name: "error.txt", Make: (*opened).reason},
	{Name: "metadata.json", Make: (*opened).failing},
}

func (o *opened) reason() vfs.Node { return fixed(o.space, []byte(oneLine(o.err)+"\n")) }

func (o *opened) failing() vfs.Node {
	return whole(o.space, vfs.Light, func(context.Context, []byte) ([]byte, error) { return nil, o.err })
}

// locked is a file whose footer is encrypted with a key that was not given.
type locked struct {
	*opened
	trailer file.Trailer
}

var lockedTable = vfs.Table[locked]{
	{Name: "error.txt", Make: locked.reason},
	{Name: "metadata.json", Make: locked.failing},
	{Name: "crypto_metadata.json", Make: locked.cryptoMetadata},
	{Name: "footer.bin", Unlisted: true, Make: locked.footerBytes},
}

func (l locked) cryptoMetadata() vfs.Node { return fixed(l.space, describe.Crypto(nil, l.trailer)) }
func (l locked) footerBytes() vfs.Node    { return fixed(l.space, l.trailer.Stored) }

// fixed is a file whose bytes are at hand.
func fixed(space *cache.Space, data []byte) *vfs.File {
	return &vfs.File{Content: vfs.Only(vfs.Bytes(data)), Space: space, Cost: vfs.Light}
}

// whole is a file that is rendered in one go.
func whole(space *cache.Space, cost vfs.Cost, render func(context.Context, []byte) ([]byte, error)) *vfs.File {
	return &vfs.File{Content: vfs.Whole(render), Space: space, Cost: cost}
}
