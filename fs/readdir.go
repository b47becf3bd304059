package fs

import (
	"context"
	"errors"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/nodes/vfs"
)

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

// listFrom adds entries until the reply is full. With an error, within is the snapshot to expire if that
// error says that the source has changed.
func (s *server) listFrom(
	ctx context.Context, dir *inode, offset uint64, add adder,
) (added bool, within *scope, err error) {
	tag, done := splitOffset(offset)
	node, within, err := s.open(ctx, dir)
	if err != nil {
		return false, within, err
	}
	for ; done < dots; done++ {
		added = true
		hadRoom := add(ctx, dir, within, nil, dir.dotEntry(done))
		if !hadRoom {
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
		hadRoom := add(ctx, dir, within, entry.Node, listed)
		if !hadRoom {
			break
		}
	}
	return added, within, nil
}

// dotEntry returns a folder's entry 0, which is ".", or its entry 1, which is "..".
func (in *inode) dotEntry(i uint64) fuse.DirEntry {
	entry := fuse.DirEntry{Name: ".", Mode: fuse.S_IFDIR, Ino: in.ino, Off: i + 1}
	if i == 1 {
		entry.Name = ".."
		if in.parent != nil {
			entry.Ino = in.parent.ino
		}
	}
	return entry
}
