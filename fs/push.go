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
		s.enter(edge{dir, name}, within, measured{node: node}, out, false)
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
	in := s.enter(edge{dir, name}, within, measured{node: file, size: size}, out, false)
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

// store sends a file's content to the page cache.
func (s *server) store(in *inode) {
	file, _ := in.node.(*vfs.File)
	out := pageSender{kernel: s.kernel, id: in.id, size: in.size}
	for out.sent < in.size {
		read, err := file.Peek(context.Background(), out.received(), 4*vfs.SegmentSize)
		if err != nil {
			return // the reader's own read will report it
		}
		for _, slice := range read.Slices {
			out.add(slice)
		}
		read.Done()
	}
}

// pageSender passes one file's bytes to the kernel in whole pages of memory. Segments end anywhere, and
// the kernel would not count a page that came in two pieces as filled.
type pageSender struct {
	kernel  *fuse.Server
	id      uint64
	size    int64 // of the file, whose last page may be short
	sent    int64
	partial []byte // the start of a page whose rest is still to come
}

func (p *pageSender) received() int64 { return p.sent + int64(len(p.partial)) }

// add takes the file's next bytes. It copies only those that do not fill a page.
func (p *pageSender) add(data []byte) {
	pageSize := os.Getpagesize()
	if len(p.partial) > 0 {
		missing := min(pageSize-len(p.partial), len(data))
		p.partial = append(p.partial, data[:missing]...)
		data = data[missing:]
		if len(p.partial) < pageSize && p.received() < p.size {
			return
		}
		p.send(p.partial)
	}
	whole := len(data)
	if p.sent+int64(whole) < p.size {
		whole -= whole % pageSize
	}
	p.send(data[:whole])
	p.partial = append(p.partial[:0], data[whole:]...)
}

func (p *pageSender) send(pages []byte) {
	if len(pages) > 0 {
		p.kernel.InodeNotifyStoreCache(p.id, p.sent, pages) // if it fails, the reader reads
		p.sent += int64(len(pages))
	}
}
