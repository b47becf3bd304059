package fs

import (
	"context"
	"errors"

	"pqfs/decode/base/fault"
	"pqfs/nodes/vfs"
)

// When a snapshot ends, its folders lose their nodes, but the kernel may still use their ids. The next
// request to such a folder looks it up again by name, and its parents first if they are out of date too.

var errOtherVersion = fault.Changed.New("the file has changed since this folder was entered")

// resolve returns a folder's node, and looks it up again if it is out of date.
func (s *server) resolve(ctx context.Context, in *inode) (vfs.Dir, *scope, error) {
	if dir, current := s.bound(in); dir != nil {
		return dir, current, nil
	}
	if err := in.finding.Lock(ctx); err != nil {
		return nil, nil, err
	}
	defer in.finding.Unlock()
	for try := 0; ; try++ {
		if dir, current := s.bound(in); dir != nil {
			return dir, current, nil
		}
		node, within, err := s.lookAgain(ctx, in)
		if isStale(err) && within != nil && try < retries {
			s.expire(within)
			continue
		}
		if err == nil || errors.Is(err, vfs.ErrNotFound) {
			err = s.rebind(in, node, within)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// bound returns a folder's node, or nil if that is out of date.
func (s *server) bound(in *inode) (vfs.Dir, *scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir, _ := in.node.(vfs.Dir)
	return dir, in.scope()
}

// rebind gives a folder the node that its name has now. It fails if there is none, or that is of another version.
func (s *server) rebind(in *inode, node vfs.Node, within *scope) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case in.version != vfs.Version{} && !in.canShow(node, within):
		return errOtherVersion
	case !in.canShow(node, within):
		return vfs.ErrNotFound
	case in.node == nil && (within == nil || !within.expired):
		s.bind(in, node, within)
	}
	return nil
}

func (s *server) lookAgain(ctx context.Context, in *inode) (vfs.Node, *scope, error) {
	if in.parent == nil {
		return s.tree.Root(ctx), nil, nil
	}
	parent, within, err := s.open(ctx, in.parent)
	if err != nil {
		return nil, within, err
	}
	node, err := parent.Lookup(ctx, in.name)
	return node, within, err
}

// open is resolve for a caller who will look inside, after which the snapshot must be watched.
func (s *server) open(ctx context.Context, in *inode) (vfs.Dir, *scope, error) {
	dir, within, err := s.resolve(ctx, in)
	if err != nil {
		return nil, within, err
	}
	// It may have been opened long before, with nobody watching it since.
	unwatched := s.watch(within)
	hasChanged := unwatched != nil && unwatched.Stale()
	if !hasChanged {
		hasChanged = s.recheck(ctx, within)
	}
	if hasChanged {
		s.expire(within)
		dir, within, err = s.resolve(ctx, in)
		if err == nil {
			s.watch(within)
		}
	}
	return dir, within, err
}
