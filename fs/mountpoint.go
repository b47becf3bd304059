package fs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
)

// Resolve returns a mount point's real path. It never asks the mount, which may be dead.
func Resolve(typed string) (string, error) {
	if typed == "" || strings.Contains(typed, "://") {
		return "", errors.New("a mount point is the path of a local folder")
	}
	const mostLinks = 40 // as many as Linux follows
	point, err := filepath.Abs(typed)
	for links := 0; err == nil && links < mostLinks; links++ {
		parent, parentErr := filepath.EvalSymlinks(filepath.Dir(point))
		if errors.Is(parentErr, os.ErrNotExist) {
			parent, parentErr = Resolve(filepath.Dir(point))
		}
		if parentErr != nil {
			return "", parentErr
		}
		point = filepath.Join(parent, filepath.Base(point))
		target, linkErr := os.Readlink(point)
		if linkErr != nil {
			break
		}
		point = target
		if !filepath.IsAbs(target) {
			point = filepath.Join(parent, target)
		}
	}
	return point, err
}

// mounted returns the pqfs mount that is on top at a point, or nil.
func mounted(point string) (*mountinfo.Info, error) {
	elsewhere := func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != point, false }
	mounts, err := mountinfo.GetMounts(elsewhere)
	if len(mounts) == 0 || !isOurs(mounts[len(mounts)-1]) {
		return nil, err
	}
	return mounts[len(mounts)-1], nil
}

// removeDead detaches a pqfs mount whose server has died, and fails for one that is alive.
func removeDead(point string) error {
	existing, err := mounted(point)
	if err != nil || existing == nil {
		return err
	}
	err = syscall.Statfs(point, new(syscall.Statfs_t)) // stat would be answered from the kernel's cache
	if !errors.Is(err, syscall.ENOTCONN) && !errors.Is(err, syscall.ECONNABORTED) {
		return fmt.Errorf("%s is mounted there already; run `pqfs unmount` first", existing.Source)
	}
	return detach(point)
}

// Prepare makes a resolved point ready for a mount: an empty folder, without a dead mount on it.
// If the mount then fails, undo removes a folder that was made for it.
func Prepare(point string) (undo func(), err error) {
	undo = func() {}
	if err := removeDead(point); err != nil {
		return undo, err
	}
	dir, err := os.OpenFile(point, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return func() { _ = os.Remove(point) }, os.MkdirAll(point, 0o777)
	case errors.Is(err, syscall.ENOTDIR):
		return undo, errors.New("the mount point is a file; give a new or empty folder as the last argument")
	case err != nil:
		return undo, err
	}
	defer dir.Close() //nolint:errcheck // only read
	names, err := dir.Readdirnames(1)
	if err == nil {
		return undo, fmt.Errorf("the mount point is not empty, and a mount would hide its files, such as %q", names[0])
	}
	if !errors.Is(err, io.EOF) {
		return undo, err
	}
	return undo, nil
}

// Unmount detaches the pqfs mount at a resolved point, even if it is busy or dead.
func Unmount(point string) error {
	existing, err := mounted(point)
	if err != nil {
		return err
	}
	if existing == nil {
		return errors.New("no pqfs mount is there; `mount -t fuse.pqfs` lists them")
	}
	return detach(point)
}
