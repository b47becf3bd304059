package source

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"pqfs/decode/base/parallel"
)

// A dataset may have more files than a process may hold open. descriptors keeps the most recently opened
// ones open and closes the oldest, whose next read opens it again. It is safe for concurrent use.
type descriptors struct {
	mu     sync.Mutex
	owners []*localFile // a ring
	next   int
}

// mostDescriptors leaves most of the process's limit to listings, sockets and reads under way.
func mostDescriptors() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // at worst, one is kept
	return int(max(min(limit.Cur/8, 2*parallel.Requests), 1))
}

// reopen returns a descriptor of the caller's own.
func (v localVersion) reopen() (*os.File, error) {
	if v.held != nil {
		return duplicate(v.held.Fd())
	}
	// Without O_NONBLOCK, a path that has become a FIFO would hang the open.
	fd, err := unix.Open(v.path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), v.path), nil
}

func (d *descriptors) open(f *localFile) (*os.File, error) {
	file, err := f.reopen()
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if other := f.open.Load(); other != nil {
		return other, file.Close()
	}
	if d.owners == nil {
		d.owners = make([]*localFile, mostDescriptors())
	}
	if oldest := d.owners[d.next]; oldest != nil {
		oldest.Release()
	}
	d.owners[d.next] = f
	d.next = (d.next + 1) % len(d.owners)
	f.open.Store(file)
	return file, nil
}
