package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// localFile is one version of a regular file. Its descriptor belongs to the System, which may close it at
// any time, so that any number of files can be open.
type localFile struct {
	localVersion
	witness
	system *System
	open   atomic.Pointer[os.File]

	confirmedAt atomic.Int64 // a later time of change at which the witness was still there
	refuted     atomic.Bool  // the witness has been found to differ

	// nearby serves small reads that follow each other. A block's number picks its slot.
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

// smallRead is the size up to which a read's system calls cost more than its bytes.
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
	const largestRead = 256 << 10 // a footer may be huge, and is not held twice
	err := f.confirm(largestRead, read)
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
	const afterFooter = 8 // a small footer is near its length, but the pages before it may never be read
	if len(p) > smallRead || offset < 0 || offset+int64(len(p)) >= f.Size()-afterFooter {
		return f.pread(ctx, p, offset)
	}
	block := offset / blockSize
	blockStart := block * blockSize
	slot := &f.nearby[block%int64(len(f.nearby))]
	w := slot.window.Load()
	if w == nil || w.offset != blockStart {
		last := slot.lastRead.Swap(offset)
		if distance := max(offset-last, last-offset); distance > smallRead {
			return f.pread(ctx, p, offset)
		}
		w = &window{offset: blockStart, data: make([]byte, min(blockSize+smallRead, f.Size()-blockStart))}
		if err := f.pread(ctx, w.data, w.offset); err != nil {
			return err
		}
		slot.window.Store(w)
	}
	copy(p, w.data[offset-w.offset:])
	return ctx.Err()
}

// pread reads from the file, and opens it if need be. It never uses mmap, where a truncated source would
// kill the process.
func (f *localFile) pread(ctx context.Context, p []byte, offset int64) error {
	for ctx.Err() == nil {
		file := f.open.Load()
		if file == nil {
			var err error
			file, err = f.system.descriptors.open(f)
			if errors.Is(err, fs.ErrNotExist) {
				return ErrChanged
			}
			if err != nil {
				return withoutPath(err)
			}
		}
		err := f.read(file, p, offset)
		if err == nil {
			return nil
		}
		if f.open.Load() != file { // it was closed under the read, to make room for another
			continue
		}
		if errors.Is(err, ErrChanged) {
			f.Release()
		}
		return err
	}
	return ctx.Err()
}

// fstat fills st. It holds the descriptor meanwhile, as another goroutine may close the file.
func fstat(file *os.File, st *unix.Stat_t) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var statErr error
	err = conn.Control(func(fd uintptr) { statErr = unix.Fstat(int(fd), st) })
	return errors.Join(err, statErr)
}

// read fills p, and checks afterwards that the file is still this version.
func (f *localFile) read(file *os.File, p []byte, offset int64) error {
	_, readErr := file.ReadAt(p, offset)
	f.system.count(len(p))
	var st unix.Stat_t
	if err := fstat(file, &st); err != nil {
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
	case !f.hasWitness():
		return ErrChanged
	}
	// Only the time of change has moved. That is what chmod, chown and ln do, but also a writer that puts
	// the time of modification back. The witness tells them apart.
	err := f.confirmWith(func(p []byte, offset int64) error {
		_, err := file.ReadAt(p, offset)
		return withoutPath(err)
	})
	if err == nil {
		f.confirmedAt.Store(now.changed)
	}
	return err
}
