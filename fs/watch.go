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

// scope is a snapshot, with the inodes that were found in it.
type scope struct {
	snapshot vfs.Snapshot
	root     *inode
	first    *inode // the head of the list of its members
	used     uint64 // the server's clock at its last use; 0 if it has never been watched
	expired  bool

	trustedFor     time.Duration // 0 if it is polled; this never changes
	checked        time.Time     // when a use last had it asked
	listingDropped bool          // the kernel has been told to drop its root's listing since
}

func (sc *scope) add(in *inode) {
	in.next = sc.first
	if in.next != nil {
		in.next.prev = in
	}
	sc.first = in
}

func (in *inode) unlink() {
	if in.prev != nil {
		in.prev.next = in.next
	} else if in.within != nil && in.within.first == in {
		in.within.first = in.next
	}
	if in.next != nil {
		in.next.prev = in.prev
	}
	in.prev = nil
	in.next = nil
}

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

// watch notes that a snapshot is in use, and with it those around it. It returns the snapshot if
// it has not been watched before.
func (s *server) watch(sc *scope) (unwatched vfs.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock++
	if sc.used == 0 && !sc.expired {
		unwatched = sc.snapshot
		s.watched[sc] = struct{}{}
		if len(s.watched) > mostWatched+mostWatched/4 {
			s.signal()
		}
	}
	sc.used = s.clock
	for sc.root.parent != nil {
		sc = sc.root.parent.scope()
		if sc.used > 0 {
			sc.used = s.clock
		}
	}
	return unwatched
}

// expire ends a snapshot whose source has changed.
func (s *server) expire(sc *scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sc == nil || sc.expired {
		return
	}
	sc.root.keepListing(sc.snapshot)
	for in := sc.first; in != nil; in = in.next {
		if in.isVersionsTop() {
			s.notices = append(s.notices, notice{in.parent.id, in.name})
		}
	}
	s.expireLocked(sc)
}

// letGo ends a snapshot to free its memory.
func (s *server) letGo(sc *scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expireLocked(sc)
}

// expireLocked has everything in a snapshot looked up afresh. The kernel is told from another
// goroutine, as it takes locks that it holds while it waits for a request such as the caller's.
func (s *server) expireLocked(sc *scope) {
	if sc.expired {
		return
	}
	sc.expired = true
	delete(s.watched, sc)
	sc.snapshot.Retire()
	for in := sc.first; in != nil; in = sc.first {
		in.unlink()
		switch {
		case !in.isDir:
			if s.byName[in.edge] == in {
				delete(s.byName, in.edge)
			}
			s.notices = append(s.notices, notice{in.parent.id, in.name})
		case in.own == nil || in.own.used == 0: // a snapshot that is being watched answers for itself
			s.outdate(in)
		}
	}
	if sc.root.own == sc {
		s.outdate(sc.root)
	}
	// Folders keep their scope for its time of modification, and must not keep its memory.
	sc.snapshot = retired{modified: sc.snapshot.ModTime(), version: sc.snapshot.Version()}
	s.signal()
}

// retired stands in for an expired snapshot. Only Version and ModTime may be called.
type retired struct {
	vfs.Snapshot
	modified time.Time
	version  vfs.Version
}

func (r retired) Version() vfs.Version { return r.version }

func (r retired) ModTime() time.Time { return r.modified }

func (s *server) outdate(dir *inode) {
	dir.node = nil
	dir.pushes = nil
	if dir.own != nil {
		dir.own.expired = true
	}
	s.notices = append(s.notices, notice{id: dir.id})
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
