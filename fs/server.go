// Package fs serves a tree of vfs nodes over FUSE. It knows nothing of Parquet.
//
// A round trip to the kernel costs more than decoding a page, so the design is about avoiding
// them: there is no OPEN, OPENDIR or FLUSH, everything is cached until it is said to be stale, and
// content that a reader is about to want is pushed into the page cache.
package fs

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/nodes/vfs"
)

// Tree is what a mount shows.
type Tree struct {
	// Root returns the root as it is now. It is called again whenever the last one is stale.
	Root func(context.Context) vfs.Snapshot
	// Failed is told why a path could not be read.
	Failed func(path string, err error)
	// Refused, if it is set, is told of those failures that a program was given as an error. A file that
	// cannot be made is not one of them until somebody reads it.
	Refused func(path string, err error)
}

// server answers the kernel's requests, each in a goroutine of its own. One lock guards its tables, and
// whatever changes in an inode or a scope.
type server struct {
	fuse.RawFileSystem // answers ENOSYS, which tells the kernel not to ask again
	tree               Tree
	kernel             *fuse.Server
	owner              fuse.Owner
	umask              uint32
	credit             atomic.Int32 // how many more light files listings may hand over unasked

	mu        sync.Mutex
	byID      map[uint64]*inode
	byName    map[edge]*inode
	measuring map[edge]*measurement
	lastID    uint64
	prunedAt  uint64 // lastID, when the kernel was last asked to forget inodes
	watched   map[*scope]struct{}
	clock     uint64        // counts the uses of scopes, to tell which is the least recent
	notices   []notice      // for maintain to send to the kernel
	wake      chan struct{} // has maintain run before its next tick
}

const (
	forever = 365 * 24 * time.Hour
	retries = 3 // of a request whose source changes under it
)

func newServer(tree Tree, options Options) *server {
	return &server{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		tree:          tree,
		owner:         fuse.Owner{Uid: options.UID, Gid: options.GID},
		umask:         options.Umask & 0o777,
		byID:          map[uint64]*inode{fuse.FUSE_ROOT_ID: {id: fuse.FUSE_ROOT_ID, ino: 1, isDir: true, lookups: 1}},
		byName:        map[edge]*inode{},
		measuring:     map[edge]*measurement{},
		lastID:        fuse.FUSE_ROOT_ID,
		watched:       map[*scope]struct{}{},
		wake:          make(chan struct{}, 1),
	}
}

func (s *server) String() string           { return "pqfs" }
func (s *server) Init(kernel *fuse.Server) { s.kernel = kernel }

// fail records an error that a request is answered with, and returns its status.
func (s *server) fail(path string, err error) fuse.Status {
	if needsReason(err) {
		s.tree.Failed(path, err)
		if s.tree.Refused != nil {
			s.tree.Refused(path, err)
		}
	}
	return fuse.Status(vfs.Errno(err))
}

// needsReason reports whether an error's number leaves something unsaid.
func needsReason(err error) bool {
	errno := vfs.Errno(err)
	return errno != syscall.ENOENT && errno != syscall.EINTR
}

func isStale(err error) bool { return err != nil && vfs.Errno(err) == syscall.ESTALE }

func (s *server) Lookup(cancel <-chan struct{}, header *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	ctx := newRequest(cancel, header.Pid)
	defer ctx.end()
	parent := s.inode(header.NodeId)
	if parent == nil {
		return fuse.Status(syscall.ESTALE)
	}
	for try := 0; ; try++ {
		found, within, err := s.find(ctx, parent, name)
		if isStale(err) || isStale(found.failure) {
			s.expire(within)
			if try < retries {
				continue
			}
		}
		if err != nil {
			return s.fail(parent.path(name), err)
		}
		if found.failure != nil && needsReason(found.failure) {
			s.tree.Failed(parent.path(name), found.failure)
		}
		lastTry := try == retries
		entered := s.enter(edge{parent, name}, within, found, out, lastTry)
		if entered != nil {
			return fuse.OK
		}
	}
}

// find looks a name up and, if it is a file, measures it.
func (s *server) find(ctx context.Context, parent *inode, name string) (found measured, within *scope, err error) {
	dir, within, err := s.open(ctx, parent)
	if err != nil {
		return found, within, err
	}
	found.node = s.known(parent, name)
	if found.node == nil {
		found.node, err = dir.Lookup(ctx, name)
		if err != nil {
			return found, within, err
		}
	}
	if file, ok := found.node.(*vfs.File); ok {
		found, err = s.measure(ctx, edge{parent, name}, within, file)
	}
	return found, within, err
}

func (s *server) GetAttr(cancel <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	ctx := newRequest(cancel, in.Pid)
	defer ctx.end()
	node := s.inode(in.NodeId)
	if node == nil {
		return fuse.Status(syscall.ESTALE)
	}
	if node.isDir {
		if _, _, err := s.resolve(ctx, node); err != nil {
			return s.fail(node.path(""), err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.describe(node, &out.Attr)
	if node.node != nil {
		out.SetTimeout(forever)
	}
	return fuse.OK
}

// Open and OpenDir are asked once: ENOSYS has the kernel open files by itself and keep their pages.
func (s *server) Open(_ <-chan struct{}, _ *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	if s.kernel.KernelSettings().Flags64()&fuse.CAP_NO_OPEN_SUPPORT != 0 {
		return fuse.ENOSYS
	}
	out.OpenFlags = fuse.FOPEN_KEEP_CACHE
	return fuse.OK
}

func (s *server) OpenDir(<-chan struct{}, *fuse.OpenIn, *fuse.OpenOut) fuse.Status {
	if s.kernel.KernelSettings().Flags64()&noOpenDirSupport != 0 {
		return fuse.ENOSYS
	}
	return fuse.OK
}

func (s *server) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.ENOSYS }

func (s *server) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	// df hides a file system without blocks.
	*out = fuse.StatfsOut{Blocks: 1, Bsize: 4096, Frsize: 4096, NameLen: 1024}
	return fuse.OK
}

// lease lets go-fuse write a lease's slices to the kernel without a copy.
type lease struct {
	*vfs.Lease
}

// Slices joins very many, such as the rows of tiny files. writev takes 1,024 at most, and a reply that
// it refuses leaves the reader waiting for ever.
func (l lease) Slices() ([][]byte, fuse.Status) {
	const mostSlices = 512
	if len(l.Lease.Slices) > mostSlices {
		return [][]byte{bytes.Join(l.Lease.Slices, nil)}, fuse.OK
	}
	return l.Lease.Slices, fuse.OK
}

func (l lease) Size() (size int) {
	for _, slice := range l.Lease.Slices {
		size += len(slice)
	}
	return size
}

func (l lease) Bytes(buf []byte) ([]byte, fuse.Status) {
	buf = buf[:0]
	for _, slice := range l.Lease.Slices {
		buf = append(buf, slice...)
	}
	return buf, fuse.OK
}

func (s *server) Read(cancel <-chan struct{}, in *fuse.ReadIn, _ []byte) (fuse.ReadResult, fuse.Status) {
	ctx := newRequest(cancel, in.Pid)
	defer ctx.end()
	node := s.inode(in.NodeId)
	if node == nil || node.isDir {
		return nil, fuse.Status(syscall.ESTALE)
	}
	s.credit.Store(fullCredit)
	file, _ := node.node.(*vfs.File)
	err := node.failure
	if err == nil {
		var read *vfs.Lease
		read, err = file.Read(ctx, int64(in.Offset), int(in.Size))
		if err == nil {
			return lease{read}, fuse.OK
		}
	}
	if isStale(err) {
		s.expire(node.within)
	}
	return nil, s.fail(node.path(""), err)
}
