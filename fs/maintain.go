package fs

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/nodes/vfs"
)

const (
	watchInterval = 200 * time.Millisecond

	// The kernel keeps what it has looked up for as long as it has memory to spare, so these
	// bound ours. What is let go is looked up again when it is next used.
	mostWatched = 512
	mostWeight  = 48 << 20
	mostInodes  = 160_000
)

// notice tells the kernel to drop a name or, if that is empty, a folder's listing and attributes.
type notice struct {
	id   uint64
	name string
}

func (s *server) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// maintain runs until done is closed.
func (s *server) maintain(done <-chan struct{}) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			s.review(true)
		case <-s.wake:
			s.review(false)
		}
		s.notify()
		s.prune()
	}
}

// review expires the polled snapshots that are stale, and the least recently used past the limits.
func (s *server) review(checkStale bool) {
	s.mu.Lock()
	scopes := slices.SortedFunc(maps.Keys(s.watched), func(a, b *scope) int { return cmp.Compare(b.used, a.used) })
	snapshots := make([]vfs.Snapshot, len(scopes))
	for i, sc := range scopes {
		snapshots[i] = sc.snapshot
	}
	s.mu.Unlock()
	const alwaysKept = 8 // whatever they weigh, or a reader of a few wide files would reopen them all the time
	var weight int64
	for i, snapshot := range snapshots {
		weight += snapshot.Weight()
		isPolled := scopes[i].trustedFor == 0
		if !isPolled {
			s.dropOldListing(scopes[i])
		}
		if checkStale && isPolled && snapshot.Stale() {
			s.expire(scopes[i])
		} else if i >= mostWatched || i >= alwaysKept && weight > mostWeight {
			s.letGo(scopes[i])
		}
	}
}

// notify ignores errors: they mean that the kernel has forgotten the node already.
func (s *server) notify() {
	s.mu.Lock()
	notices := s.notices
	s.notices = nil
	s.mu.Unlock()
	for _, n := range notices {
		// Dropping a name waits for the folder's lookups and listings that are under way, so
		// none of them can put the old state back afterwards.
		const noSuchName = "\x01" // for a folder's notice, which needs only the wait
		s.kernel.EntryNotify(n.id, cmp.Or(n.name, noSuchName))
		if n.name == "" {
			s.kernel.InodeNotify(n.id, 0, 0)
		}
	}
}

// prune asks the kernel to forget the oldest inodes, if there are too many.
func (s *server) prune() {
	s.mu.Lock()
	var oldest []*inode
	// What the kernel has kept, it will keep if asked again. So it is asked only after enough new inodes.
	excess := len(s.byID) - mostInodes
	if excess > 0 && s.lastID > s.prunedAt+mostInodes/8 {
		s.prunedAt = s.lastID
		byAge := slices.SortedFunc(maps.Values(s.byID), func(a, b *inode) int { return cmp.Compare(a.id, b.id) })
		oldest = byAge[1 : excess+mostInodes/4] // not the root, and enough to get well below the limit
	}
	s.mu.Unlock()
	slices.Reverse(oldest) // a folder can go only after its entries
	const idsPerNotice = 512
	for batch := range slices.Chunk(oldest, idsPerNotice) {
		ids := make([]uint64, len(batch))
		for i, in := range batch {
			ids[i] = in.id
		}
		if s.kernel.PruneNotify(ids) != fuse.ENOSYS {
			continue
		}
		for _, in := range batch { // before Linux 6.18
			if !in.isDir { // dropping a folder's name would break getcwd for a shell inside it
				s.kernel.EntryNotify(in.parent.id, in.name)
			}
		}
	}
}
