package dataset

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset/delta"
	"pqfs/decode/dataset/iceberg"
	"pqfs/decode/dataset/table"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// logListing is a table's log at one time.
type logListing struct {
	source.Watched
	entries []source.Entry // by name
	tag     string         // changes with any commit
	listed  time.Time
}

func (a *tableAddress) list(ctx context.Context) (*logListing, error) {
	if a.pinned != "" {
		return a.listPinned(ctx)
	}
	version, err := a.log.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.log.Name(), err)
	}
	folder, isFolder := version.(*source.Folder)
	if !isFolder {
		return nil, fault.Unsupported.New("%s cannot be listed", a.log.Name())
	}
	listing := &logListing{Watched: folder, entries: allEntries(folder), listed: time.Now()}
	hash := fnv.New64a()
	for _, entry := range listing.entries {
		_, _ = fmt.Fprintln(hash, entry.Name(), tagOf(entry))
	}
	listing.tag = strconv.FormatUint(hash.Sum64(), 36)
	return listing, nil
}

// listPinned watches only the one file. It does without a listing, which a web server has none of.
func (a *tableAddress) listPinned(ctx context.Context) (*logListing, error) {
	metadata, err := source.Child(a.log, a.pinned).Open(ctx)
	if err != nil {
		return nil, err
	}
	listing := &logListing{Watched: metadata, tag: strconv.FormatUint(metadata.ID(), 36), listed: time.Now()}
	version, _ := a.log.Open(ctx)
	if folder, isFolder := version.(*source.Folder); isFolder {
		listing.entries = allEntries(folder)
	}
	return listing, ctx.Err()
}

func allEntries(folder *source.Folder) []source.Entry {
	entries := slices.Concat(folder.Entries, folder.Others)
	slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// listingLife is how long Find trusts a listing of a log. It saves one command from asking a store twice.
func listingLife(l source.Location) time.Duration {
	if source.IsRemote(l) {
		return 2 * time.Second
	}
	return 0
}

// read returns a table as it is now, and what says when it no longer is. That may come with an error too.
// The log is listed again if it is known to have changed, or was listed longer ago than life.
func (f *Finder) read(ctx context.Context, at *tableAddress, life time.Duration) (*Table, source.Watched, error) {
	slot := f.tables.slot(at)
	if err := slot.lock.Lock(ctx); err != nil {
		return nil, nil, err
	}
	defer slot.lock.Unlock()
	if slot.listing == nil || time.Since(slot.listing.listed) >= life || slot.listing.Stale() {
		listing, err := at.list(ctx)
		if err != nil {
			return nil, nil, err
		}
		slot.listing = listing
	}
	if slot.table.version() != slot.listing.tag {
		slot.table = nil // so that two snapshots are not kept while one is read
		t, err := f.readLog(ctx, at, slot.listing)
		if err != nil {
			return nil, slot.listing.Watched, err
		}
		slot.table = t
		f.tables.weigh(at, len(t.Files)+len(slot.listing.entries))
	}
	return slot.table, slot.listing.Watched, nil
}

func (f *Finder) readLog(ctx context.Context, at *tableAddress, listing *logListing) (_ *Table, err error) {
	defer fault.Recover(&err)
	memory := f.Cache
	if memory == nil {
		memory = cache.New(0)
	}
	home := table.NewHome(at.root, memory, cmp.Or(f.Files, &file.Options{}))
	var snapshot *table.Snapshot
	if at.isDelta() {
		snapshot, err = delta.Read(ctx, home, listing.entries, f.Snapshot)
	} else {
		log := iceberg.Log{Home: home, Folder: at.log.Name(), Entries: listing.entries, Pinned: at.pinned}
		snapshot, err = log.Read(ctx, f.Snapshot)
	}
	if err != nil {
		return nil, err
	}
	return newTable(home, snapshot, listing.tag), nil
}

// tableCache keeps the tables that have been read, as each of a table's folders needs all of its log.
type tableCache struct {
	mu    sync.Mutex
	slots map[string]*tableSlot
}

type tableSlot struct {
	weight int // in files; guarded by the cache's lock

	lock    parallel.Lock // guards the rest, and is held while the log is read
	listing *logListing
	table   *Table
}

func (a *tableAddress) key() string { return a.log.String() + "\x00" + a.pinned }

func (c *tableCache) slot(at *tableAddress) *tableSlot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots == nil {
		c.slots = map[string]*tableSlot{}
	}
	if c.slots[at.key()] == nil {
		c.slots[at.key()] = &tableSlot{}
	}
	return c.slots[at.key()]
}

// weigh records the size of a table that has been read, and forgets others if they are too large together.
func (c *tableCache) weigh(at *tableAddress, files int) {
	const mostFiles = 100_000 // about 20 MB
	c.mu.Lock()
	defer c.mu.Unlock()
	total := files
	for key, slot := range c.slots {
		switch {
		case key == at.key():
			slot.weight = files
		case slot.weight > 0 && total+slot.weight > mostFiles:
			delete(c.slots, key)
		default:
			total += slot.weight
		}
	}
}

// offer saves the next read a listing.
func (s *tableSlot) offer(ctx context.Context, listing *logListing) error {
	if err := s.lock.Lock(ctx); err != nil {
		return err
	}
	defer s.lock.Unlock()
	s.listing = listing
	return nil
}
