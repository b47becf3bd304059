package parallel

import (
	"runtime"
	"syscall"
)

// Yield has the calling goroutine, for the rest of its life, give way to threads that somebody is
// waiting for. Its thread ends with it.
func Yield() {
	const niceness = 8
	runtime.LockOSThread()
	if tid := syscall.Gettid(); tid == syscall.Getpid() { // the main thread would be kept for ever
		runtime.UnlockOSThread()
	} else {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, tid, niceness) // it fails if the process is nicer already
	}
}
