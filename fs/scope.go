package fs

import (
	"time"

	"pqfs/nodes/vfs"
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
