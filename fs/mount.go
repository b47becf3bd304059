package fs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"pqfs/decode/base/fault"
)

// Options describe a mount.
type Options struct {
	Source string // what the mount table shows
	Access
}

// Access says who may read a mount.
type Access struct {
	AllowOther bool
	UID, GID   uint32 // the owner of every file
	Umask      uint32 // if it is not 0, the kernel holds readers to the modes
}

// Mount is a mounted tree.
type Mount struct {
	point  string
	served chan struct{}
}

const withoutFUSE = "`pqfs ls` and `pqfs cat` need no FUSE"

// Start mounts a tree at a point that Prepare has returned, and serves it in the background.
func Start(point string, tree Tree, options Options) (*Mount, error) {
	s := newServer(tree, options)
	if _, _, err := s.open(context.Background(), s.inode(fuse.FUSE_ROOT_ID)); err != nil {
		return nil, err
	}
	settings := &fuse.MountOptions{
		Name:                     "pqfs",
		FsName:                   sourcePrefix + options.Source,
		AllowOther:               options.AllowOther,
		Options:                  []string{"ro", "noexec"}, // or access(2) would call every file executable
		DirectMount:              true,
		DirectMountFlags:         directMountFlags,
		MaxBackground:            64, // read-ahead requests; at the default of 12, one slow file holds up all others
		DisableXAttrs:            true,
		DisableSplice:            true,
		ExplicitDataCacheControl: true,
		Logger:                   log.New(io.Discard, "", 0),
		PanicHandler: func(cause any) fuse.Status {
			return s.fail(".", fault.Internal.New("internal error (please report it): %v", cause))
		},
	}
	if options.Umask != 0 {
		settings.Options = append(settings.Options, "default_permissions")
	}
	kernel, err := fuse.NewServer(s, point, settings)
	if err != nil {
		return nil, explain(err)
	}
	m := &Mount{point, make(chan struct{})}
	go s.maintain(m.served)
	go func() {
		defer close(m.served)
		kernel.Serve()
	}()
	return m, awaitMount(kernel, point)
}

func explain(err error) error {
	if _, statErr := os.Stat(device); statErr != nil {
		return fmt.Errorf("FUSE is missing (there is no %s): %s; %s", device, installFUSE, withoutFUSE)
	}
	if _, notFound := errors.AsType[*exec.Error](err); notFound {
		return fmt.Errorf("FUSE is missing (there is no fusermount3): %s; %s", installFUSE, withoutFUSE)
	}
	return fmt.Errorf("cannot mount: %s; %s", strings.TrimSpace(err.Error()), withoutFUSE)
}

// Wait returns once the tree has been unmounted. If ctx ends first, it unmounts it.
// A shell that sits inside keeps the connection open, so the caller should then exit.
func (m *Mount) Wait(ctx context.Context) error {
	gone := make(chan struct{})
	go func() {
		if awaitRemoval(m.point) {
			close(gone)
		}
	}()
	select {
	case <-m.served:
	case <-gone:
	case <-ctx.Done():
		return detach(m.point)
	}
	return nil
}
