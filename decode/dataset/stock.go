package dataset

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset/iceberg"
	"pqfs/decode/source"
)

// Stock holds what a table's log says against what its folder has.
type Stock struct {
	Live    Pile // with the sizes that the log gives
	Missing Pile // live, and not there
	Resized Pile // live, and not of the size that the log gives
	Unseen  Pile // live, and could not be opened
	Dead    Pile // Parquet files that this snapshot does not use
	Deletes Pile // live files that say which rows are deleted

	WithDeletes int   // live files from which rows may be deleted
	Unlisted    error // why some folder's dead files are not counted
}

// Pile is some files. It names only the first.
type Pile struct {
	Files int
	Bytes int64
	First []PileFile
}

// PileFile is a file by its path from the dataset's folder.
type PileFile struct {
	Path  string
	Bytes int64
}

func (p *Pile) add(path string, bytes int64) {
	const mostNamed = 20
	p.Files++
	p.Bytes += bytes
	if len(p.First) < mostNamed {
		p.First = append(p.First, PileFile{path, bytes})
	}
}

// storedFile is a file that a listing has shown.
type storedFile struct {
	path      string // from the table's folder
	size      int64
	isParquet bool
}

// Folder is the path from the table's folder to the dataset's.
func (d *Dataset) Folder() string { return d.folder }

// TakeStock lists all that is below a table's dataset. It opens only the live files that no listing shows.
func (d *Dataset) TakeStock(ctx context.Context) (*Stock, error) {
	t := d.Table
	var w storeWalk
	folder := t.home.Root
	if d.folder != "" {
		folder = t.home.Locate(d.folder + "/")
	}
	if err := w.walk(ctx, folder, d.folder, source.Workers(t.home.Root)); err != nil {
		return nil, err
	}
	slices.SortFunc(w.files, func(a, b storedFile) int { return strings.Compare(a.path, b.path) })
	stock := &Stock{Unlisted: w.failure}
	isUsed := make([]bool, len(w.files))
	var unlisted []int
	for i, f := range t.Below(d.folder) {
		stock.Live.add(d.Members[i].Path, f.Size)
		if f.Deleted != nil {
			stock.WithDeletes++
		}
		at, isListed := w.find(f.Path)
		if !isListed {
			unlisted = append(unlisted, i)
			continue
		}
		isUsed[at] = true
		if w.files[at].size != f.Size {
			stock.Resized.add(d.Members[i].Path, w.files[at].size)
		}
	}
	for _, path := range t.DeleteFiles {
		if at, isListed := w.find(path); isListed && !isUsed[at] {
			isUsed[at] = true
			stock.Deletes.add(pathFrom(d.folder, path), w.files[at].size)
		}
	}
	for at, f := range w.files {
		if f.isParquet && !isUsed[at] {
			stock.Dead.add(pathFrom(d.folder, f.path), f.size)
		}
	}
	d.openUnlisted(ctx, unlisted, stock)
	return stock, ctx.Err()
}

// openUnlisted looks for some members, which may be in a hidden folder or outside the table's.
func (d *Dataset) openUnlisted(ctx context.Context, members []int, stock *Stock) {
	files := d.Table.Below(d.folder)
	type result struct {
		size int64
		err  error
	}
	open := func(i int) result {
		object, err := d.Members[members[i]].Object(ctx)
		if err != nil {
			return result{err: err}
		}
		return result{size: object.Size()}
	}
	for i, r := range parallel.Ahead(len(members), source.Workers(d.Table.home.Root), open) {
		path := d.Members[members[i]].Path
		switch logged := files[members[i]].Size; {
		case errors.Is(r.err, errMissing):
			stock.Missing.add(path, logged)
		case r.err != nil:
			stock.Unseen.add(path, logged)
		case r.size != logged:
			stock.Resized.add(path, r.size)
		}
	}
}

// storeWalk gathers the files below a folder, but not those in hidden folders.
type storeWalk struct {
	mu      sync.Mutex
	files   []storedFile
	failure error
}

func (w *storeWalk) find(path string) (int, bool) {
	return slices.BinarySearchFunc(w.files, path, func(f storedFile, path string) int {
		return strings.Compare(f.path, path)
	})
}

func (w *storeWalk) walk(ctx context.Context, location source.Location, at string, workers int) error {
	version, err := location.Open(ctx)
	folder, isFolder := version.(*source.Folder)
	if err != nil || !isFolder {
		w.fail(err)
		return ctx.Err()
	}
	w.add(at, folder)
	below := slices.DeleteFunc(slices.Clone(folder.Entries), func(e source.Entry) bool {
		return !e.IsFolder || at == "" && e.Name() == iceberg.MetadataFolder
	})
	return parallel.Each(len(below), workers, func(i int) error {
		return w.walk(ctx, below[i].Location, path.Join(at, below[i].Name()), max(workers/len(below), 1))
	})
}

func (w *storeWalk) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = cmp.Or(w.failure, err, errNoListing)
}

var errNoListing = errors.New("the server lists no folders")

func (w *storeWalk) add(at string, folder *source.Folder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, entry := range slices.Concat(folder.Entries, folder.Others) {
		if !entry.IsFolder {
			isParquet := i < len(folder.Entries)
			found := storedFile{path: path.Join(at, entry.Name()), size: entry.Size, isParquet: isParquet}
			w.files = append(w.files, found)
		}
	}
}
