package fs

import (
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

const (
	device           = "/Library/Filesystems/macfuse.fs"
	installFUSE      = "install macFUSE"
	directMountFlags = 0
	noOpenDirSupport = 0

	// sourcePrefix marks our mounts, as macFUSE gives all of its own one type.
	sourcePrefix = "pqfs:"
)

func isOurs(m *mountinfo.Info) bool {
	return strings.Contains(m.FSType, "fuse") && strings.HasPrefix(m.Source, sourcePrefix)
}

func awaitMount(kernel *fuse.Server, _ string) error { return kernel.WaitMount() }

func detach(point string) error { return unix.Unmount(point, unix.MNT_FORCE) }

// awaitRemoval is not needed here: a forced unmount ends the connection.
func awaitRemoval(string) bool { return false }
