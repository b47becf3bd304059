// Package buffer recycles byte buffers. Fresh memory costs a page fault for each 4 KiB, which is more
// than decoding into it costs.
//
// A buffer has one owner, usually an Arena, which frees it once. Nothing may refer to it afterwards.
// In tests, a freed buffer is overwritten, and freeing it again panics.
package buffer

import (
	"bytes"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

// Padding is the spare capacity of every buffer. Wide loads and stores may run into it.
const Padding = 64

// largestPooled keeps idle buffers, which no budget counts, from adding much to the peak.
const largestPooled = 32 << 20

// pools has the idle buffers of each size class. It keeps only a pointer to a buffer's first byte, as
// putting a slice in a sync.Pool allocates, and the class gives the capacity.
var pools [4 * 32]sync.Pool

// largeGarbage is set when a buffer that is too large for the pools has been freed.
var largeGarbage atomic.Bool

// Poisoning makes the use of a freed buffer show. A benchmark turns it off before it starts.
var Poisoning = testing.Testing()

// poison is unlike any text, and as an index or a length it is out of range.
var poison = []byte("\xDE\xAD\xF0\x7F\xDE\xAD\xF0\x7F")

// class rounds size up to one of four steps in each power of two, so that under a fifth of a large
// buffer is wasted. It returns the index of the step's pool, and the step's size.
func class(size int) (index, capacity int) {
	const smallest = 128
	last := max(size, smallest) - 1
	shift := bits.Len(uint(last)) - 3
	topBits := last >> shift // from 4 to 7
	return 4*shift + topBits&3, (topBits + 1) << shift
}

// Get returns size bytes of undefined content, with Padding after them.
func Get(size int) []byte {
	if size+Padding > largestPooled {
		if largeGarbage.Swap(false) {
			runtime.GC() // so that this one takes the last one's place, and does not add to it
		}
		return fresh(size, size+Padding)
	}
	index, capacity := class(size + Padding)
	first, isRecycled := pools[index].Get().(*byte)
	if !isRecycled {
		return fresh(size, capacity)
	}
	buf := unsafe.Slice(first, capacity)
	if Poisoning {
		buf[capacity-1] = 0 // it no longer looks freed
	}
	return buf[:size]
}

// Grow is slices.Grow with a buffer from Get, which also has Padding. The old one stays the caller's.
func Grow(buf []byte, more int) []byte {
	if cap(buf)-len(buf) >= more+Padding {
		return buf
	}
	grown := Get(len(buf) + more)
	return grown[:copy(grown, buf)]
}

// Free recycles a buffer that nothing refers to any more. It need not have come from Get. Its
// length should cover the bytes that were used, which are those that the race detector watches.
func Free(buf []byte) {
	if Poisoning && cap(buf) >= Padding {
		overwrite(buf)
	}
	index, capacity := class(cap(buf))
	if cap(buf) > largestPooled {
		largeGarbage.Store(true)
	} else if capacity == cap(buf) {
		pools[index].Put(unsafe.SliceData(buf))
	}
}

// overwrite fills all of a buffer's capacity with poison. One that has poison at both ends has been freed
// already.
//
// The race detector sees the write to the bytes in use, and so reports a reader that did not wait for
// the owner. It does not see the write to the rest: a short text in a large buffer is usual, and watching
// all of that buffer is slow.
func overwrite(buf []byte) {
	whole := buf[:cap(buf)]
	if bytes.HasPrefix(whole, poison) && bytes.HasSuffix(whole, poison) {
		panic("a buffer was freed twice")
	}
	fillUnwatched(whole)
	for filled := copy(buf, poison); filled < len(buf); {
		filled += copy(buf[filled:], buf[:filled])
	}
	copy(whole[len(whole)-len(poison):], poison)
}

// fillUnwatched assigns arrays, as the race detector watches copy even here.
//
//go:norace
//go:nocheckptr
func fillUnwatched(buf []byte) {
	var block [Padding]byte
	for i := range block {
		block[i] = poison[i%len(poison)]
	}
	for ; len(buf) >= len(block); buf = buf[len(block):] {
		*(*[Padding]byte)(buf) = block
	}
	copy(buf, block[:])
}

// Arena hands out buffers that are freed together. A nil Arena leaves them to the collector. An Arena is
// for one goroutine, and must not be copied once it has a buffer.
type Arena struct {
	// Most arenas have a few buffers, and so can stay on the stack and allocate nothing.
	count int
	first [4][]byte
	more  [][]byte
}

// Bytes returns a buffer as Get does.
func (a *Arena) Bytes(size int) []byte {
	buf := Get(size)
	switch {
	case a == nil:
	case a.count < len(a.first):
		a.first[a.count] = buf
		a.count++
	default:
		a.more = append(a.more, buf)
	}
	return buf
}

// Alloc returns count integers of undefined value.
func (a *Arena) Alloc[T int32 | uint32 | int64](count int) []T {
	buf := a.Bytes(count * int(unsafe.Sizeof(T(0))))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), count)
}

// Weight is the capacity of all the arena's buffers.
func (a *Arena) Weight() int64 {
	total := 0
	for _, buf := range a.first[:a.count] {
		total += cap(buf)
	}
	for _, buf := range a.more {
		total += cap(buf)
	}
	return int64(total)
}

// Recycle frees all the arena's buffers. The arena can be used again.
func (a *Arena) Recycle() {
	for i := range a.count {
		Free(a.first[i])
		a.first[i] = nil
	}
	a.count = 0
	for _, buf := range a.more {
		Free(buf)
	}
	a.more = nil
}

// Pool is a sync.Pool of one type.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a used or a new T.
func (p *Pool[T]) Get() *T {
	if used, ok := p.pool.Get().(*T); ok {
		return used
	}
	return new(T)
}

// Put gives a T back.
func (p *Pool[T]) Put(used *T) { p.pool.Put(used) }
