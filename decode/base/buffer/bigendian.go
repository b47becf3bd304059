//go:build mips || mips64 || ppc64 || s390x

package buffer

// Buffers are read in place as little-endian integers, so on these processors every value would be wrong.
var _ = pqfsNeedsALittleEndianProcessor
