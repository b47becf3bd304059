package nodes

import (
	"context"
	"errors"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/source"
	"pqfs/nodes/describe"
	"pqfs/nodes/vfs"
)

// place is the folder for one version of a location: a Parquet file, or a folder of them.
type place struct {
	source.Entry
	tree   *Tree
	opened parallel.Once[*opened]
}

type opened struct {
	vfs.Dir
	version source.Version // nil if the location could not be opened
	space   *cache.Space
	weight  int64
	err     error
}

func (t *Tree) newPlace(entry source.Entry) *place {
	return &place{Entry: entry, tree: t}
}

// problem opens the place, and returns why it shows less than it should.
func (p *place) problem(ctx context.Context) error {
	o, err := p.open(ctx)
	if err != nil {
		return err
	}
	return o.err
}

func (p *place) open(ctx context.Context) (*opened, error) {
	return p.opened.Get(ctx, func() (*opened, error) { return p.load(ctx) })
}

// load returns an error only if another try may do better. Otherwise the folder shows it.
func (p *place) load(ctx context.Context) (*opened, error) {
	o := &opened{space: p.tree.cache.NewSpace()}
	version, err := p.Location.Open(ctx)
	o.err = err
	if err == nil {
		o.version = version
		o.err = p.tree.load(ctx, p.Location, o)
	}
	_, local := source.LocalPath(p.Location)
	if fault.Passing(o.err) && (!local || !source.Lasting(o.err)) {
		return nil, o.err
	}
	if o.Dir == nil {
		o.Dir = brokenTable.Of(o)
	}
	return o, nil
}

func (t *Tree) load(ctx context.Context, location source.Location, o *opened) error {
	object, isFile := o.version.(source.Object)
	if isFile { // a place may be opened only to be listed, and then is never retired
		defer object.Release()
	}
	switch folder, _ := o.version.(*source.Folder); {
	case !isFile:
		o.Dir = t.folder(location, folder)
		o.weight = int64(300 * len(folder.Entries))
		return nil
	case t.salvage:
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

func (p *place) Open(ctx context.Context) error {
	_, err := p.open(ctx)
	return err
}

func (p *place) List(ctx context.Context, from int) vfs.Entries {
	o, err := p.open(ctx)
	if err != nil {
		return vfs.NoEntries(err)
	}
	return o.List(ctx, from)
}

// Lookup gives the reason, and not "no such file", for a name that a sound file might have had.
func (p *place) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	o, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	node, err := o.Lookup(ctx, name)
	if o.err != nil && errors.Is(err, vfs.ErrNotFound) {
		return nil, o.err
	}
	return node, err
}

func (p *place) IsDir() bool { return true }

func (p *place) Stale() bool {
	o, _ := p.opened.Peek()
	switch {
	case o == nil:
		return false
	case o.version == nil: // it was missing or unreadable, and is local
		_, err := p.Location.Open(context.Background())
		return err == nil
	default:
		return o.version.Stale()
	}
}

func (p *place) ModTime() time.Time {
	if o, _ := p.opened.Peek(); o != nil && o.version != nil {
		return o.version.ModTime()
	}
	return p.Modified
}

func (p *place) Version() vfs.Version {
	o, _ := p.opened.Peek()
	if o == nil || o.version == nil {
		return vfs.Version{}
	}
	_, isFolder := o.version.(*source.Folder)
	return vfs.Version{ID: o.version.ID(), IsFolder: isFolder}
}

func (p *place) Weight() int64 {
	if o, _ := p.opened.Peek(); o != nil {
		return o.weight
	}
	return 0
}

func (p *place) Retire() {
	if o, _ := p.opened.Peek(); o != nil {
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
	{
		Name: "crypto_metadata.json",
		Make: func(l locked) vfs.Node { return fixed(l.space, describe.Crypto(nil, l.trailer)) },
	},
	{Name: "footer.bin", Unlisted: true, Make: func(l locked) vfs.Node { return fixed(l.space, l.trailer.Stored) }},
}

func fixed(space *cache.Space, data []byte) *vfs.File {
	return &vfs.File{Content: vfs.Only(vfs.Bytes(data)), Space: space, Cost: vfs.Light}
}

func whole(space *cache.Space, cost vfs.Cost, render func(context.Context, []byte) ([]byte, error)) *vfs.File {
	return &vfs.File{Content: vfs.Whole(render), Space: space, Cost: cost}
}
