package fs

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

const (
	device           = "/dev/fuse"
	installFUSE      = "install the fuse3 package, and give a container --device /dev/fuse --cap-add SYS_ADMIN"
	directMountFlags = unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	noOpenDirSupport = fuse.CAP_NO_OPENDIR_SUPPORT
	sourcePrefix     = ""
)

func isOurs(m *mountinfo.Info) bool { return m.FSType == "fuse.pqfs" }

// awaitMount makes one round trip. go-fuse's own wait would open a file on the mount.
func awaitMount(_ *fuse.Server, point string) error { return unix.Statfs(point, new(unix.Statfs_t)) }

func detach(point string) error {
	err := unix.Unmount(point, unix.MNT_DETACH)
	if !errors.Is(err, unix.EPERM) {
		return err
	}
	helper := "fusermount3"
	if _, err := exec.LookPath(helper); err != nil {
		helper = "fusermount"
	}
	if output, err := exec.Command(helper, "-uz", point).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot unmount: %s (%w)", bytes.TrimSpace(output), err)
	}
	return nil
}

// awaitRemoval waits until the file system at point is mounted nowhere. After a lazy unmount, the
// kernel does not say so for as long as anything is open in it. It returns false if it cannot tell.
func awaitRemoval(point string) bool {
	table, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(table) //nolint:errcheck // only polled
	ours, err := mounted(point)
	for err == nil && ours != nil {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(table), Events: unix.POLLPRI}}, -1) // until the table changes
		if errors.Is(err, unix.EINTR) {
			err = nil
			continue
		}
		if !listed(ours) {
			break
		}
	}
	return err == nil
}

// listed looks twice, as a table that changes while it is read can lose a line.
func listed(ours *mountinfo.Info) bool {
	for range 2 {
		found, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
			return m.Major != ours.Major || m.Minor != ours.Minor, false
		})
		if err != nil || len(found) > 0 {
			return true
		}
	}
	return false
}
