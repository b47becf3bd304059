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
	tid := syscall.Gettid()
	if tid == syscall.Getpid() {
		// Go never ends the main thread, so it would keep the low priority for ever.
		runtime.UnlockOSThread()
		return
	}
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, tid, niceness) // it fails if the process is nicer already
}
