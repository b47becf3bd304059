package nodes

import (
	"context"
	"slices"
	"strings"
	"time"

	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/source"
	"pqfs/nodes/vfs"
)

// currentDataset is a folder's files as they were a moment ago. Watching them all would cost too much, so
// they are listed again for a lookup that comes a little later. It is safe to share.
type currentDataset struct {
	tree  *Tree
	place dataset.Place

	lock   parallel.Lock // guards the rest
	view   *datasetView
	listed time.Time
	recent []namedNode // of the view, the newest last
}

// namedNode lets a stat and the open that follows it share one file, and so its measured size.
type namedNode struct {
	path string
	node vfs.Node
}

// How long a listing is reused. A remote one costs a request for each folder.
const (
	localListingLife  = 500 * time.Millisecond
	remoteListingLife = 10 * time.Second
)

// refresh keeps the view if the files are as they were.
func (c *currentDataset) refresh(ctx context.Context) error {
	life := localListingLife
	if source.IsRemote(c.place.Location) {
		life = remoteListingLife
	}
	if c.view != nil && time.Since(c.listed) < life {
		return nil
	}
	found, err := c.tree.finder.Find(ctx, c.place)
	if err != nil {
		return err
	}
	c.listed = time.Now()
	if c.view != nil && c.view.Equal(found) {
		return nil
	}
	if c.view != nil {
		c.view.space.Clear()
	}
	c.view = c.tree.newDatasetView(c.place, found)
	c.recent = nil
	return nil
}

// find returns what the files have at a path now.
func (c *currentDataset) find(ctx context.Context, names []string) (vfs.Node, error) {
	const mostRecent = 2 // each may keep a few words for every file
	if err := c.lock.Lock(ctx); err != nil {
		return nil, err
	}
	defer c.lock.Unlock()
	if err := c.refresh(ctx); err != nil {
		return nil, err
	}
	path := strings.Join(names, "/")
	if i := slices.IndexFunc(c.recent, func(n namedNode) bool { return n.path == path }); i >= 0 {
		return c.recent[i].node, nil
	}
	node, err := walk(ctx, datasetTable.Of(c.view), names)
	if file, isFile := node.(*vfs.File); isFile {
		file.Fresh = true
		if len(c.recent) == mostRecent {
			c.recent = slices.Delete(c.recent, 0, 1)
		}
		c.recent = append(c.recent, namedNode{path, file})
	}
	return node, err
}

func walk(ctx context.Context, node vfs.Node, names []string) (_ vfs.Node, err error) {
	for _, name := range names {
		dir, isDir := node.(vfs.Dir)
		if !isDir {
			return nil, vfs.ErrNotFound
		}
		if node, err = dir.Lookup(ctx, name); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// freshDir is a folder below datasetTable. It is only a path, which each lookup follows in the current view.
type freshDir struct {
	current *currentDataset
	names   []string
}

func (d freshDir) IsDir() bool { return true }

func (d freshDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	names := append(slices.Clip(d.names), name)
	node, err := d.current.find(ctx, names)
	if err != nil || !node.IsDir() {
		return node, err
	}
	return freshDir{d.current, names}, nil
}

func (d freshDir) List(ctx context.Context, from int) vfs.Entries {
	node, err := d.current.find(ctx, d.names)
	if err != nil {
		return vfs.NoEntries(err)
	}
	dir, _ := node.(vfs.Dir) // a path is a folder in every view, or in none
	return func(yield func(vfs.Entry, error) bool) {
		for entry, err := range dir.List(ctx, from) {
			if err == nil && !entry.Unlisted {
				entry.Node, err = d.Lookup(ctx, entry.Name)
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}
