package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// exitOf returns a function that waits a little for a process, which is no child, to end.
func exitOf(pid int) (wait func()) {
	fd, err := unix.PidfdOpen(pid, 0)
	return func() {
		for err == nil || errors.Is(err, unix.EINTR) {
			if _, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 2000); err == nil {
				return
			}
		}
	}
}

// widenPipe lets a whole segment be written at once, if the output is a pipe.
func widenPipe(out *os.File) { _, _ = unix.FcntlInt(out.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
