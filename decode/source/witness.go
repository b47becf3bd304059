package source

import (
	"hash/maphash"
	"sync/atomic"
)

var seed = maphash.MakeSeed()

// hashOf adds a value to a hash.
func hashOf[T comparable](hash uint64, value T) uint64 {
	return maphash.Comparable(seed, struct {
		hash  uint64
		value T
	}{hash, value})
}

// A file can change while its size and time stamps stay the same. A witness is the hash of some of its
// bytes, usually the footer, which are read again to notice that. It is safe for concurrent use.
type witness struct{ seen atomic.Pointer[seenBytes] }

type seenBytes struct {
	offset, length int64
	hash           uint64
}

func (w *witness) Remember(offset int64, data []byte) {
	w.seen.Store(&seenBytes{offset: offset, length: int64(len(data)), hash: maphash.Bytes(seed, data)})
}

func (w *witness) hasWitness() bool { return w.seen.Load() != nil }

func (w *witness) hash() uint64 {
	if seen := w.seen.Load(); seen != nil {
		return seen.hash
	}
	return 0
}

// confirm reads the bytes again, a block at a time, and returns ErrChanged if they differ.
func (w *witness) confirm(largestRead int64, read func(p []byte, offset int64) error) error {
	seen := w.seen.Load()
	if seen == nil {
		return nil
	}
	var hash maphash.Hash
	hash.SetSeed(seed)
	buffer := make([]byte, min(seen.length, largestRead))
	for done := int64(0); done < seen.length; done += largestRead {
		block := buffer[:min(largestRead, seen.length-done)]
		if err := read(block, seen.offset+done); err != nil {
			return err
		}
		_, _ = hash.Write(block) // it never fails
	}
	if hash.Sum64() != seen.hash {
		return ErrChanged
	}
	return nil
}
