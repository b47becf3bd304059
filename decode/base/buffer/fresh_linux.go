package buffer

import "golang.org/x/sys/unix"

// fresh asks for huge pages under a large buffer, which saves 511 page faults in 512.
func fresh(size, capacity int) []byte {
	const twoHugePages = 4 << 20 // so one fits, however the buffer is aligned
	buf := make([]byte, size, capacity)
	if capacity >= twoHugePages {
		_ = unix.Madvise(buf[:size], unix.MADV_HUGEPAGE) // it is only advice
	}
	return buf
}
