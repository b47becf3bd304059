package fs

import (
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/nodes/vfs"
)

// A listing takes several requests, and all that joins them is the offset of the last entry. If a
// real folder changes in between, a plain index would skip or repeat entries that did not change.
// So the offset also carries a tag of the names that the listing began with.

const (
	indexBits = 40
	tagBits   = 22

	// mostEarlier is how many changes a listing can outlast, if others list the folder meanwhile.
	mostEarlier = 4
)

// listing is one version of a folder's entries. Its tag is 0 unless it mirrors a real folder.
type listing struct {
	vfs.Dir
	tag uint64
}

func listingOf(dir vfs.Dir) listing {
	if snapshot, ok := dir.(vfs.Snapshot); ok && snapshot.Version().IsFolder {
		return listing{Dir: dir, tag: snapshot.Version().ID%(1<<tagBits-1) + 1} // never 0
	}
	return listing{Dir: dir}
}

// offsetAfter is what the kernel passes back to go on after so many entries.
func (l listing) offsetAfter(entries uint64) uint64 { return l.tag<<indexBits | entries }

func splitOffset(offset uint64) (tag, entries uint64) {
	return offset >> indexBits, offset % (1 << indexBits)
}

// keepListing is called, under the server's lock, as a snapshot goes out of date.
func (in *inode) keepListing(snapshot vfs.Snapshot) {
	if l := listingOf(snapshot); l.tag != 0 {
		in.earlier = slices.Insert(in.earlier, 0, l)
		in.earlier = slices.Delete(in.earlier, min(len(in.earlier), mostEarlier), len(in.earlier))
	}
}

var errListingLost = fault.Changed.New("the folder has changed while it was being listed")

// listingFor returns the version of a folder that a listing with this tag began with.
func (s *server) listingFor(
	ctx context.Context, in *inode, current vfs.Dir, tag uint64,
) (_ listing, isCurrent bool, _ error) {
	if snapshot, ok := current.(vfs.Snapshot); ok {
		if err := snapshot.Open(ctx); err != nil {
			return listing{}, false, err
		}
	}
	if now := listingOf(current); tag == 0 || tag == now.tag {
		return now, true, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(in.earlier, func(l listing) bool { return l.tag == tag })
	if i < 0 {
		return listing{}, false, errListingLost
	}
	kept := in.earlier[i]
	in.earlier = slices.Insert(slices.Delete(in.earlier, i, i+1), 0, kept) // one in use is the last to go
	return kept, false, nil
}
