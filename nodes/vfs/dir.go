// Package vfs defines the folders and files of a read-only tree, whatever they show.
//
// A folder makes its entries when they are asked for, so a node is no more than an address. A file is
// a sequence of parts that can be made side by side, and a part is a sequence of segments that are
// each made alone, from a position. The same position always gives the same bytes. That is why a
// segment can be dropped at any time, and a file's size be kept without its content.
package vfs

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"time"
)

// Node is a Dir or a *File.
type Node interface{ IsDir() bool }

// Entry is a name in a folder. An unlisted one may leave its Node to Lookup.
type Entry struct {
	Name     string
	Node     Node
	Unlisted bool // it opens by name, and listings leave it out
}

// Entries is a listing. An error ends it.
type Entries = iter.Seq2[Entry, error]

// Dir is a folder.
type Dir interface {
	Node
	// List yields the entries, unlisted ones too, after skipping the first from.
	List(ctx context.Context, from int) Entries
	// Lookup returns ErrNotFound if there is no such name.
	Lookup(ctx context.Context, name string) (Node, error)
}

// ErrNotFound means that a folder has no such name.
var ErrNotFound = errors.New("no such file or folder")

// Snapshot is a Dir that shows one version of something that can change. It opens that version
// when it is first needed. Everything below it, down to the next Snapshot, is fixed.
type Snapshot interface {
	Dir
	// Stale reports whether a new Snapshot would show something else.
	Stale() bool
	// TrustedFor is 0 if Stale is cheap enough to poll. Otherwise asking costs a request, and this is how
	// long an answer holds.
	TrustedFor() time.Duration
	// Recheck is Stale, but waits a little for the answer to such a request.
	Recheck(ctx context.Context) bool
	ModTime() time.Time
	// Open reads what a listing needs, unless that has been done.
	Open(ctx context.Context) error
	// Version is known once it is open.
	Version() Version
	// Weight is the memory that it holds.
	Weight() int64
	// Retire drops what has been cached for it. It stays usable.
	Retire()
}

// Version tells apart two Snapshots of the same source.
type Version struct {
	ID uint64
	// IsFolder is set if it mirrors a real folder. Its ID then stands only for its own names.
	IsFolder bool
}

// Indexed is a folder whose entries are numbered, and made only when they are asked for.
type Indexed struct {
	// At returns entry i, or nil past the last.
	At func(ctx context.Context, i int) (Node, error)
	// Names gives the entries' names and the reverse. If it is nil, they are their numbers.
	Names func() ([]string, map[string]int)
}

// IsDir is true.
func (d *Indexed) IsDir() bool { return true }

// List yields the entries in order.
func (d *Indexed) List(ctx context.Context, from int) Entries {
	return func(yield func(Entry, error) bool) {
		for i := from; ; i++ {
			node, err := d.At(ctx, i)
			if node == nil && err == nil {
				return
			}
			entry := Entry{Node: node, Name: strconv.Itoa(i)}
			if d.Names != nil && err == nil {
				names, _ := d.Names()
				entry.Name = names[i]
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Lookup finds an entry by name.
func (d *Indexed) Lookup(ctx context.Context, name string) (Node, error) {
	number, found := Number(name)
	i := int(number)
	if d.Names != nil {
		_, index := d.Names()
		i, found = index[name]
	}
	if !found {
		return nil, ErrNotFound
	}
	node, err := d.At(ctx, i)
	if node == nil && err == nil {
		return nil, ErrNotFound
	}
	return node, err
}

// Number parses a name that is a number, without sign or padding.
func Number(name string) (int64, bool) {
	if name == "" || name[0] < '0' || name[0] > '9' || name[0] == '0' && len(name) > 1 {
		return 0, false
	}
	n, err := strconv.ParseInt(name, 10, 64)
	return n, err == nil
}

// Open is a folder with an open set of names. Besides those of Dir, it has any that Other can make
// sense of, such as a filter or a range of rows. Those cannot be listed.
type Open struct {
	Dir
	Other func(ctx context.Context, name string) (Node, error)
}

// Lookup tries the fixed names first.
func (d *Open) Lookup(ctx context.Context, name string) (Node, error) {
	node, err := d.Dir.Lookup(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return d.Other(ctx, name)
	}
	return node, err
}

// Named is a folder with these names. If one repeats, the first counts.
func Named(names []string, node func(i int) Node) *Indexed {
	index := make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		index[name] = i
	}
	return &Indexed{
		Names: func() ([]string, map[string]int) { return names, index },
		At:    Below(len(names), node),
	}
}

// Below is the At of a folder with count entries.
func Below(count int, node func(i int) Node) func(context.Context, int) (Node, error) {
	return func(_ context.Context, i int) (Node, error) {
		if i >= count {
			return nil, nil
		}
		return node(i), nil
	}
}

// NoEntries is a listing that fails.
func NoEntries(err error) Entries {
	return func(yield func(Entry, error) bool) { yield(Entry{}, err) }
}

// Plus is a folder with more entries before its own. Their names hide those of the rest.
type Plus struct {
	Dir
	Extra []Entry
}

// List yields the extra entries first.
func (d Plus) List(ctx context.Context, from int) Entries {
	return func(yield func(Entry, error) bool) {
		for _, entry := range d.Extra[min(from, len(d.Extra)):] {
			if !yield(entry, nil) {
				return
			}
		}
		d.Dir.List(ctx, max(from-len(d.Extra), 0))(yield)
	}
}

// Lookup tries the extra entries first.
func (d Plus) Lookup(ctx context.Context, name string) (Node, error) {
	for _, entry := range d.Extra {
		if entry.Name == name && entry.Node != nil {
			return entry.Node, nil
		}
	}
	return d.Dir.Lookup(ctx, name)
}

// Subset is a folder of some of the numbers below count. at returns nil for those that are left out.
type Subset func(ctx context.Context) (count int, at func(i int) Node, err error)

// IsDir is true.
func (d Subset) IsDir() bool { return true }

// List yields the entries in order.
func (d Subset) List(ctx context.Context, from int) Entries {
	count, at, err := d(ctx)
	if err != nil {
		return NoEntries(err)
	}
	return func(yield func(Entry, error) bool) {
		found := 0
		for i := range count {
			node := at(i)
			if node == nil {
				continue
			}
			found++
			if found > from && !yield(Entry{Name: strconv.Itoa(i), Node: node}, nil) {
				return
			}
		}
	}
}

// Lookup finds an entry by its number.
func (d Subset) Lookup(ctx context.Context, name string) (Node, error) {
	count, at, err := d(ctx)
	if err != nil {
		return nil, err
	}
	if i, isNumber := Number(name); isNumber && i < int64(count) {
		if node := at(int(i)); node != nil {
			return node, nil
		}
	}
	return nil, ErrNotFound
}
