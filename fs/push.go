package fs

import (
	"context"
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/nodes/vfs"
)

// A program that lists a folder often reads its files next, at a LOOKUP and a READ each. So a listing
// offers the attributes of the files that cost little, and then pushes their content into the page cache.

// fullCredit is how many light files are handed over with listings after one real read. A walk
// that only lists, such as find's, uses it up and then costs nothing more.
const fullCredit = 256

// offer fills in a listed entry's attributes, if it is a folder or a file that is worth making now.
func (s *server) offer(ctx context.Context, dir *inode, within *scope, name string, node vfs.Node, out *fuse.EntryOut) {
	file, isFile := node.(*vfs.File)
	if !isFile {
		s.enter(dir, within, name, measured{node: node}, out, false)
		return
	}
	if file.Cost == vfs.Heavy {
		return
	}
	if file.Cost == vfs.Light && !s.spendCredit() {
		return
	}
	if s.known(dir, name) != nil {
		return
	}
	size, err := file.Prepare(ctx)
	if err != nil {
		return
	}
	in := s.enter(dir, within, name, measured{node: file, size: size}, out, false)
	if in == nil {
		return
	}
	if file.Cost == vfs.Watched {
		out.SetEntryTimeout(0) // so that the reader's open comes here as a lookup
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	dir.pushes = append(dir.pushes, in)
}

// spendCredit takes the credit for one light file, if any is left.
func (s *server) spendCredit() bool {
	if s.credit.Load() <= 0 {
		return false
	}
	return s.credit.Add(-1) >= 0
}

// push stores the offered files in the page cache. It runs during a listing's last, empty call:
// the kernel has their inodes by then, and the reader has not opened them yet.
func (s *server) push(dirID uint64) {
	s.mu.Lock()
	var pushes []*inode
	if dir := s.byID[dirID]; dir != nil {
		pushes = dir.pushes
		dir.pushes = nil
	}
	s.mu.Unlock()
	for _, in := range pushes {
		s.store(in)
	}
}

// store sends whole pages. The kernel would not count one that came in two pieces as filled.
func (s *server) store(in *inode) {
	file, _ := in.node.(*vfs.File)
	pageSize := os.Getpagesize()
	stored := int64(0)
	send := func(data []byte) {
		s.kernel.InodeNotifyStoreCache(in.id, stored, data) // if it fails, the reader reads
		stored += int64(len(data))
	}
	var partial []byte // the start of a page whose rest is in the next segment
	for stored < in.size {
		read, err := file.Peek(context.Background(), stored+int64(len(partial)), 4*vfs.SegmentSize)
		if err != nil {
			return // the reader's own read will report it
		}
		for _, slice := range read.Slices {
			if len(partial) > 0 {
				missing := min(pageSize-len(partial), len(slice))
				partial = append(partial, slice[:missing]...)
				slice = slice[missing:]
				if len(partial) == pageSize || stored+int64(len(partial)) == in.size {
					send(partial)
					partial = partial[:0]
				}
			}
			whole := len(slice)
			if stored+int64(whole) < in.size {
				whole -= whole % pageSize
			}
			send(slice[:whole])
			partial = append(partial, slice[whole:]...)
		}
		read.Done()
	}
}
