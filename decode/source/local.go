package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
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

// LocalPath returns a location's absolute path, if it is local.
func LocalPath(l Location) (string, bool) {
	if l, ok := l.(*local); ok {
		return l.path, true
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
		device:   uint64(st.Dev),
		inode:    st.Ino,
		size:     st.Size,
		modified: st.Mtim.Nano(),
		changed:  st.Ctim.Nano(),
	} //nolint:unconvert // Dev is 32 bits on macOS
}

// ofContent leaves out the time of change, which also moves with a file's mode, owner and links.
func (s stamp) ofContent() stamp {
	s.changed = 0
	return s
}

type localVersion struct {
	path  string
	stamp stamp
}

func (v localVersion) ModTime() time.Time { return time.Unix(0, v.stamp.modified) }

func (v localVersion) Stale() bool {
	var st unix.Stat_t
	return unix.Stat(v.path, &st) != nil || stampOf(&st) != v.stamp
}

// withoutPath drops the path from an error, as the caller names the source.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func (l *local) Open(ctx context.Context) (Version, error) {
	var st unix.Stat_t
	if err := unix.Stat(l.path, &st); err != nil {
		return nil, err
	}
	version := localVersion{l.path, stampOf(&st)}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return l.list(ctx, version)
	case unix.S_IFREG:
		return &localFile{localVersion: version, system: l.system}, nil
	}
	return nil, fault.Unsupported.New(
		"not a regular file: Parquet is read from its end, so save a pipe to a file first",
	)
}

// localFile holds no descriptor of its own, so that any number of files can be open.
type localFile struct {
	localVersion
	witness
	system *System
	open   atomic.Pointer[os.File]

	confirmedAt atomic.Int64 // a later time of change at which the witness was still there
	refuted     atomic.Bool  // the witness was not

	nearby [4]struct {
		lastRead atomic.Int64 // the offset of the last small read
		window   atomic.Pointer[window]
	}
}

// window is a block of the file, and enough beyond it for a small read that starts inside.
type window struct {
	offset int64
	data   []byte
}

const smallRead = 2 << 10

func (f *localFile) Size() int64           { return f.stamp.size }
func (f *localFile) Remote() bool          { return false }
func (f *localFile) Prefetch(int64, int64) {}

func (f *localFile) Stale() bool { return f.refuted.Load() || f.localVersion.Stale() }

func (f *localFile) ID() uint64 { return hashOf(f.hash(), f.stamp.ofContent()) }

// Confirm finds what a writer with a shared mapping has done, which changes no time stamp.
func (f *localFile) Confirm(ctx context.Context) error {
	return f.confirmWith(func(p []byte, offset int64) error { return f.pread(ctx, p, offset) })
}

func (f *localFile) confirmWith(read func(p []byte, offset int64) error) error {
	err := f.confirm(256<<10, read)
	if errors.Is(err, ErrChanged) {
		f.refuted.Store(true)
	}
	return err
}

func (f *localFile) Release() {
	if file := f.open.Swap(nil); file != nil {
		_ = file.Close() // nothing was written
	}
}

// ReadAt fetches a whole block for a small read that is close to the last, as a file of tiny pages or chunks
// would otherwise spend its time in system calls.
func (f *localFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if len(p) > smallRead || offset < 0 || offset+int64(len(p)) > f.Size() {
		return f.pread(ctx, p, offset)
	}
	block := offset / blockSize
	slot := &f.nearby[block%int64(len(f.nearby))]
	w := slot.window.Load()
	if w == nil || w.offset != block*blockSize {
		if last := slot.lastRead.Swap(offset); max(offset-last, last-offset) > smallRead {
			return f.pread(ctx, p, offset)
		}
		w = &window{block * blockSize, make([]byte, min(blockSize+smallRead, f.Size()-block*blockSize))}
		if err := f.pread(ctx, w.data, w.offset); err != nil {
			return err
		}
		slot.window.Store(w)
	}
	copy(p, w.data[offset-w.offset:])
	return ctx.Err()
}

// pread is used and never mmap, where a truncated source would kill the process.
func (f *localFile) pread(ctx context.Context, p []byte, offset int64) error {
	for ctx.Err() == nil {
		file := f.open.Load()
		if file == nil {
			var err error
			if file, err = f.system.descriptors.open(f); errors.Is(err, fs.ErrNotExist) {
				return ErrChanged
			} else if err != nil {
				return withoutPath(err)
			}
		}
		err := f.read(file, p, offset)
		if errors.Is(err, ErrChanged) && f.open.Load() == file {
			f.Release()
			return err
		} else if err == nil || f.open.Load() == file { // otherwise it was closed under the read
			return err
		}
	}
	return ctx.Err()
}

func (f *localFile) read(file *os.File, p []byte, offset int64) error {
	_, readErr := file.ReadAt(p, offset)
	f.system.count(len(p))
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var st unix.Stat_t
	var statErr error
	if err := errors.Join(conn.Control(func(fd uintptr) { statErr = unix.Fstat(int(fd), &st) }), statErr); err != nil {
		return err
	}
	now := stampOf(&st)
	switch {
	case now.ofContent() != f.stamp.ofContent() || errors.Is(readErr, io.EOF) || f.refuted.Load():
		return ErrChanged
	case readErr != nil:
		return withoutPath(readErr)
	case now.changed == f.stamp.changed || now.changed == f.confirmedAt.Load():
		return nil
	case st.Nlink == 0: // it was replaced or removed, which leaves its bytes as they were
		return nil
	case !f.exists():
		return ErrChanged
	}
	// This is what chmod, chown and ln do, but also a writer that puts the time of modification back.
	err = f.confirmWith(func(p []byte, offset int64) error {
		_, err := file.ReadAt(p, offset)
		return withoutPath(err)
	})
	if err == nil {
		f.confirmedAt.Store(now.changed)
	}
	return err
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
		seen := localVersion{child.path, stampOf(&st)}
		if err == nil && kind != unix.S_IFDIR && kind != unix.S_IFREG {
			continue
		}
		if kind == unix.S_IFREG && st.Size < 4 && !namedParquet(member.Name()) {
			folder.undecided = append(folder.undecided, seen)
		}
		candidates = append(candidates, candidate{
			Entry: Entry{Location: child, IsFolder: kind == unix.S_IFDIR, Modified: seen.ModTime()}, size: st.Size,
			head: func(ctx context.Context) ([]byte, error) {
				head := make([]byte, 4)
				return head, (&localFile{localVersion: seen, system: l.system}).ReadAt(ctx, head, 0)
			},
		})
	}
	entries, err := members(ctx, candidates, Workers(l))
	return &Folder{folder, entries}, err
}

// resolve is filepath.EvalSymlinks, but it gives up rather than step into the mount point, where
// it would wait for the very listing that it is part of. It also gives up on a loop of links.
func (s *System) resolve(real, relative string) (string, bool) {
	const mostLinks = 40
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
