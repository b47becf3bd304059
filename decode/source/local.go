package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pqfs/decode/base/fault"
)

type local struct {
	system      *System
	path, shown string
	ancestors   []string // the real paths of the folders that led here, to end symlink loops
}

func newLocal(system *System, typed string) (Location, error) {
	path, err := filepath.Abs(typed)
	return &local{system: system, path: path, shown: typed}, err
}

// LocalPath returns a location's absolute path, if it is local. That of a glob is the folder above its pattern.
func LocalPath(l Location) (string, bool) {
	switch l := l.(type) {
	case *local:
		return l.path, true
	case *glob:
		return LocalPath(l.Location)
	case *matching:
		return LocalPath(l.Location)
	case *stream:
		return "/dev/fd/" + strconv.Itoa(l.descriptor), true
	}
	return "", false
}

func (l *local) Name() string   { return filepath.Base(l.path) }
func (l *local) String() string { return l.shown }

// stamp tells one version of a path from another.
type stamp struct {
	device, inode     uint64
	size              int64
	modified, changed int64
}

func stampOf(st *unix.Stat_t) stamp {
	return stamp{
		device:   uint64(st.Dev), //nolint:unconvert // Dev is 32 bits on macOS
		inode:    st.Ino,
		size:     st.Size,
		modified: st.Mtim.Nano(),
		changed:  st.Ctim.Nano(),
	}
}

// ofContent leaves out the time of change, which also moves with a file's mode, owner and links.
func (s stamp) ofContent() stamp {
	s.changed = 0
	return s
}

func (s stamp) tag() string { return strconv.FormatUint(hashOf(0, s), 36) }

type localVersion struct {
	path  string
	held  *os.File // if it is set, the file is this one, and path only names it
	stamp stamp
}

func (v localVersion) ModTime() time.Time { return time.Unix(0, v.stamp.modified) }

func (v localVersion) Stale() bool {
	var st unix.Stat_t
	if v.held != nil {
		return fstat(v.held, &st) != nil || stampOf(&st) != v.stamp
	}
	return unix.Stat(v.path, &st) != nil || stampOf(&st) != v.stamp
}

// withoutPath drops the path from an error, as the caller names the source.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// Lasting reports whether an error of a local source is the state of its path, which stays until
// that changes. Others, such as too many open files, may be gone at the next try.
func Lasting(err error) bool {
	errno, _ := errors.AsType[unix.Errno](err)
	switch errno {
	case unix.ENOENT, unix.ENOTDIR, unix.EACCES, unix.EPERM, unix.ELOOP, unix.ENAMETOOLONG:
		return true
	default:
		return false
	}
}

func (l *local) Open(ctx context.Context) (Version, error) {
	var st unix.Stat_t
	if err := unix.Stat(l.path, &st); err != nil {
		return nil, err
	}
	version := localVersion{path: l.path, stamp: stampOf(&st)}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return asVersion(l.list(ctx, version))
	case unix.S_IFREG:
		return &localFile{localVersion: version, system: l.system}, nil
	}
	return nil, fault.Unsupported.New("not a regular file; to read a named pipe, give - and redirect it to the input")
}

// localFolder is also stale when a file that was too short to recognise has grown.
type localFolder struct {
	localVersion
	undecided []localVersion
}

func (f localFolder) Stale() bool {
	return f.localVersion.Stale() || slices.ContainsFunc(f.undecided, localVersion.Stale)
}

func (l *local) list(ctx context.Context, version localVersion) (*Folder, error) {
	listed, err := os.ReadDir(l.path)
	if err != nil {
		return nil, withoutPath(err)
	}
	real, _ := l.system.resolve("/", l.path)
	ancestors := append(slices.Clip(l.ancestors), real)
	folder := localFolder{localVersion: version}
	var candidates []candidate
	for _, member := range listed {
		child := &local{
			system:    l.system,
			path:      filepath.Join(l.path, member.Name()),
			shown:     filepath.Join(l.shown, member.Name()),
			ancestors: ancestors,
		}
		if member.IsDir() || member.Type()&fs.ModeSymlink != 0 {
			if target, ok := l.system.resolve(real, member.Name()); !ok || slices.Contains(ancestors, target) {
				continue
			}
		}
		var st unix.Stat_t
		err := unix.Stat(child.path, &st)
		kind := st.Mode & unix.S_IFMT
		seen := localVersion{path: child.path, stamp: stampOf(&st)}
		if err == nil && kind != unix.S_IFDIR && kind != unix.S_IFREG {
			continue
		}
		if kind == unix.S_IFREG && st.Size < magicSize && !namedParquet(member.Name()) {
			folder.undecided = append(folder.undecided, seen)
		}
		entry := Entry{Location: child, IsFolder: kind == unix.S_IFDIR, Modified: seen.ModTime()}
		if !entry.IsFolder {
			entry.Size = st.Size
			entry.Tag = seen.stamp.tag()
		}
		readHead := func(ctx context.Context) ([]byte, error) {
			file := &localFile{localVersion: seen, system: l.system}
			head := make([]byte, magicSize)
			err := file.ReadAt(ctx, head, 0)
			return head, err
		}
		candidates = append(candidates, candidate{Entry: entry, mark: readHead})
	}
	return members(ctx, folder, candidates, Workers(l))
}

// resolve is filepath.EvalSymlinks, but it gives up rather than step into the mount point, where
// it would wait for the very listing that it is part of. It also gives up on a loop of links.
func (s *System) resolve(real, relative string) (string, bool) {
	const mostLinks = 40 // as many as Linux follows
	parts := strings.Split(relative, "/")
	for links := 0; len(parts) > 0; {
		next := filepath.Join(real, parts[0])
		parts = parts[1:]
		if next == s.MountPoint || links > mostLinks {
			return next, false
		}
		target, err := os.Readlink(next)
		if err != nil {
			real = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			real = "/"
		}
		parts = append(strings.Split(target, "/"), parts...)
	}
	return real, true
}
