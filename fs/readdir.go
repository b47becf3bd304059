package fs

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/nodes/vfs"
)

// fullCredit is how many light files are handed over with listings after one real read. A walk
// that only lists, such as find's, uses it up and then costs nothing more.
const fullCredit = 256

// dots is the number of entries before a folder's own: "." and "..".
const dots = 2

func (s *server) ReadDir(cancel <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return s.list(cancel, in, func(_ context.Context, _ *inode, _ *scope, _ vfs.Node, entry fuse.DirEntry) bool {
		return out.AddDirEntry(entry)
	})
}

// ReadDirPlus sends attributes along where they cost little. An entry without them makes the
// kernel ask when it needs them, so that plain ls decodes nothing.
func (s *server) ReadDirPlus(cancel <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	listed := false
	add := func(ctx context.Context, dir *inode, within *scope, node vfs.Node, entry fuse.DirEntry) bool {
		attributes := out.AddDirLookupEntry(entry)
		listed = true
		if attributes != nil && node != nil {
			s.offer(ctx, dir, within, entry.Name, node, attributes)
		}
		return attributes != nil
	}
	status := s.list(cancel, in, add)
	if !listed {
		s.push(in.NodeId)
	}
	return status
}

// adder puts an entry in the reply, and reports whether there was room. Node is nil if it must be looked up.
type adder func(ctx context.Context, dir *inode, within *scope, node vfs.Node, entry fuse.DirEntry) bool

func (s *server) list(cancel <-chan struct{}, in *fuse.ReadIn, add adder) fuse.Status {
	ctx := newRequest(cancel, in.Pid)
	defer ctx.end()
	dir := s.inode(in.NodeId)
	if dir == nil {
		return fuse.Status(syscall.ESTALE)
	}
	for try := 0; ; try++ {
		added, within, err := s.listFrom(ctx, dir, in.Offset, add)
		if isStale(err) {
			s.expire(within)
			if !added && try < retries {
				continue
			}
		}
		if err != nil && !added { // otherwise the next call meets it
			return s.fail(dir.path(""), err)
		}
		return fuse.OK
	}
}

func (s *server) listFrom(
	ctx context.Context, dir *inode, offset uint64, add adder,
) (added bool, within *scope, err error) {
	tag, done := splitOffset(offset)
	node, within, err := s.open(ctx, dir)
	if err != nil {
		return false, within, err
	}
	for ; done < dots; done++ {
		dot := fuse.DirEntry{Name: ".", Mode: fuse.S_IFDIR, Ino: dir.ino, Off: done + 1}
		if done == 1 {
			dot.Name = ".."
			if dir.parent != nil {
				dot.Ino = dir.parent.ino
			}
		}
		added = true
		if !add(ctx, dir, within, nil, dot) {
			return true, within, nil
		}
	}
	entries, isCurrent, err := s.listingFor(ctx, dir, node, tag)
	if errors.Is(err, errListingLost) {
		return added, nil, err // the current version is not at fault
	}
	if err != nil {
		return added, within, err
	}
	for entry, err := range entries.List(ctx, int(done-dots)) {
		if err != nil {
			return added, within, err
		}
		done++
		if entry.Unlisted {
			continue
		}
		listed := fuse.DirEntry{
			Name: entry.Name,
			Mode: fuse.S_IFDIR,
			Ino:  inoOf(dir, entry.Name),
			Off:  entries.offsetAfter(done),
		}
		if _, isFile := entry.Node.(*vfs.File); isFile {
			listed.Mode = fuse.S_IFREG
		}
		if !isCurrent { // the name may be gone, so it must be looked up
			entry.Node = nil
		}
		added = true
		if !add(ctx, dir, within, entry.Node, listed) {
			break
		}
	}
	return added, within, nil
}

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
