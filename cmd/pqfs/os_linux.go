package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// exitOf returns a function that waits a little for a process, which is no child, to end.
func exitOf(pid int) (wait func()) {
	const patience = 2000 // in milliseconds
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return func() {}
	}
	return func() {
		for {
			_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, patience)
			if !errors.Is(err, unix.EINTR) {
				return
			}
		}
	}
}

// widenPipe lets a whole segment be written at once, if the output is a pipe.
func widenPipe(out *os.File) { _, _ = unix.FcntlInt(out.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
