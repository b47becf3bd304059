package fs

import (
	"hash/maphash"
	"path"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/nodes/vfs"
)

// inode is a node that the kernel knows.
//
// When a source changes, its root keeps its id and is looked up again, so that a shell there goes
// on working. What is below the root belongs to one version: the next gets new ids, and the old ones
// answer ESTALE, so that no read and no walk can mix two.
type inode struct {
	measured // a folder's node is nil while it is out of date
	id, ino  uint64
	edge
	isDir   bool
	lookups uint64

	within     *scope   // the snapshot that it was found in
	own        *scope   // if it is a snapshot itself
	prev, next *inode   // among the members of within
	pushes     []*inode // a folder's files whose content goes to the kernel at the end of its listing

	version vfs.Version   // of within, for a folder that is no snapshot itself
	finding parallel.Lock // held while it is looked up again, so that racing readers open a source once
	earlier []listing     // for a snapshot: what a listing that began before a change goes on with
}

// edge is a name in a folder.
type edge struct {
	parent *inode
	name   string
}

// measured is a node and, for a file, its size or why it has none.
type measured struct {
	node    vfs.Node
	size    int64
	failure error
}

func (in *inode) path(name string) string {
	for ; in.parent != nil; in = in.parent {
		name = path.Join(in.name, name)
	}
	return name
}

var inoSeed = maphash.MakeSeed()

// inoOf depends on the path alone. Numbered names ascend, as cp and tar may go by inode number.
func inoOf(parent *inode, name string) uint64 {
	number, numbered := vfs.Number(name)
	if numbered {
		name = ""
	}
	const goldenRatio = 0x9E3779B97F4A7C15 // spreads the parent's number over all bits
	hash := maphash.String(inoSeed, name) ^ parent.ino*goldenRatio
	// Both terms are cut short, so that the sum stays below 2^63. It is never 0, or the root's 1.
	return hash>>2 + uint64(number)&(1<<61-1) + 2
}

func (s *server) inode(id uint64) *inode {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id]
}

// known returns the node that the kernel already has under a name, if that is still good.
func (s *server) known(parent *inode, name string) vfs.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in := s.byName[edge{parent, name}]; in != nil {
		return in.node
	}
	return nil
}

// enter fills in an entry, and counts it as known to the kernel. If the snapshot in which the node was
// found has expired since, it does nothing and returns nil, unless must is set.
func (s *server) enter(at edge, within *scope, found measured, out *fuse.EntryOut, must bool) *inode {
	s.mu.Lock()
	defer s.mu.Unlock()
	if within.expired && !must {
		return nil
	}
	lasting := !within.expired && found.isRepeatable() // so the kernel may remember the entry
	in := s.inodeFor(at, within, found, lasting)
	if in.isDir && in.node == nil && !within.expired {
		s.bind(in, found.node, within)
	}
	in.lookups++
	out.NodeId = in.id
	s.describe(in, &out.Attr)
	if lasting {
		out.SetEntryTimeout(in.entryLife(within))
	}
	if lasting || !in.isDir { // a file's attributes never change, as other content gets another id
		out.SetAttrTimeout(forever)
	}
	return in
}

// isRepeatable reports whether another lookup in the same snapshot would find the same.
func (m measured) isRepeatable() bool {
	file, isFile := m.node.(*vfs.File)
	isFresh := isFile && file.Fresh
	return !isFresh && !fault.Passing(m.failure)
}

// inodeFor returns the inode that a name has already, if that can stand for what was found, or else a new
// one. The kernel keeps a file's pages by its id, so a file that may differ needs a new one.
func (s *server) inodeFor(at edge, within *scope, found measured, lasting bool) *inode {
	if old := s.byName[at]; old != nil && old.canShow(found.node, within) {
		if old.isDir || lasting && old.size == found.size {
			return old
		}
	}
	s.lastID++
	in := &inode{
		id:      s.lastID,
		ino:     inoOf(at.parent, at.name),
		edge:    at,
		isDir:   found.node.IsDir(),
		within:  within,
		version: versionOf(found.node, within),
	}
	s.byID[in.id] = in
	if !in.isDir { // a folder gets its node from bind
		in.measured = found
	}
	if lasting || in.isDir {
		s.byName[at] = in
		within.add(in)
	}
	if len(s.byID) == mostInodes+mostInodes/4 { // a fast walk must not wait for the next tick to be pruned
		s.signal()
	}
	return in
}

// entryLife is how long the kernel may keep the inode's name.
func (in *inode) entryLife(within *scope) time.Duration {
	if in.isVersionsTop() {
		// The source is not watched once its snapshot is let go, so a path must be asked for again.
		return min(time.Second, within.entryLife())
	}
	return within.entryLife()
}

// versionOf returns the version that a node found in a snapshot is tied to. Another snapshot is tied to none.
func versionOf(node vfs.Node, within *scope) vfs.Version {
	if _, isSnapshot := node.(vfs.Snapshot); isSnapshot || within == nil {
		return vfs.Version{}
	}
	if version := within.snapshot.Version(); !version.IsFolder {
		return version
	}
	return vfs.Version{}
}

// canShow reports whether a node that has been found under the inode's name may take its id.
func (in *inode) canShow(node vfs.Node, within *scope) bool {
	_, isDir := node.(vfs.Dir)
	return in.isDir == isDir && (!isDir || in.version == versionOf(node, within))
}

// isVersionsTop reports whether the inode is the highest folder that is tied to a version, such as
// rowgroups/ in a file's root. Dropping its name from the kernel takes all below it out of reach.
func (in *inode) isVersionsTop() bool {
	return in.isDir && in.version != vfs.Version{} && in.parent.version == vfs.Version{}
}

// bind gives a folder its current node.
func (s *server) bind(in *inode, node vfs.Node, within *scope) {
	in.node = node
	in.own = nil
	if within != nil {
		in.unlink()
		in.within = within
		within.add(in)
	}
	if snapshot, ok := node.(vfs.Snapshot); ok {
		in.own = &scope{snapshot: snapshot, root: in, trustedFor: snapshot.TrustedFor()}
	}
}

// scope returns the snapshot that a folder's entries, or a file, belong to.
func (in *inode) scope() *scope {
	if in.own != nil {
		return in.own
	}
	return in.within
}

func (s *server) describe(in *inode, out *fuse.Attr) {
	*out = fuse.Attr{
		Ino:     in.ino,
		Mode:    fuse.S_IFREG | 0o444,
		Nlink:   1,
		Owner:   s.owner,
		Size:    uint64(in.size),
		Blksize: 128 << 10, // programs size their reads by it, and this is what the kernel asks for at a time
	}
	// With no blocks, tar -S would take a file for a hole and store nothing.
	out.Blocks = (out.Size + 511) / 512
	if in.isDir {
		out.Mode = fuse.S_IFDIR | 0o555
		out.Blksize = 4096
	}
	out.Mode &^= s.umask
	if modified := in.scope().snapshot.ModTime(); !modified.IsZero() {
		out.SetTimes(&modified, &modified, &modified)
	}
}

func (s *server) Forget(id, lookups uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := s.byID[id]
	if in == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	in.lookups -= min(lookups, in.lookups)
	if in.lookups > 0 {
		return
	}
	delete(s.byID, id)
	in.unlink()
	if s.byName[in.edge] == in {
		delete(s.byName, in.edge)
	}
	if in.own != nil {
		s.expireLocked(in.own)
	}
}
