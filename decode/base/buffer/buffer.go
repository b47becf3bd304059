// Package buffer recycles byte buffers.
package buffer

import (
	"math/bits"
	"runtime/debug"
	"sync"
	"unsafe"
)

// Padding is the spare capacity of every buffer. Wide loads and stores may run into it.
const Padding = 64

const (
	largestPooled = 128 << 20
	huge          = 256 << 20
)

// Fresh memory costs a page fault for each 4 KiB, which is more than decoding into it costs.
var pools [4 * 32]sync.Pool

// class rounds size up to one of four steps in each power of two.
func class(size int) (index, capacity int) {
	size = max(size, 128) - 1
	shift := bits.Len(uint(size)) - 3
	return 4*shift + size>>shift&3, (size>>shift + 1) << shift
}

// Get returns size bytes of undefined content, with Padding after them.
func Get(size int) []byte {
	if size > largestPooled {
		if size > huge {
			debug.FreeOSMemory() // the previous huge buffer must not add to the peak
		}
		return fresh(size, size+Padding)
	}
	index, capacity := class(size + Padding)
	if first, ok := pools[index].Get().(*byte); ok {
		return unsafe.Slice(first, capacity)[:size]
	}
	return fresh(size, capacity)
}

// Free recycles a buffer that nothing refers to any more.
func Free(buf []byte) {
	if index, capacity := class(cap(buf)); capacity == cap(buf) && capacity <= largestPooled {
		pools[index].Put(unsafe.SliceData(buf))
	}
}

// Arena hands out buffers that are freed together. A nil Arena leaves them to the collector.
type Arena struct {
	buffers [][]byte
	inline  [4][]byte
}

// Bytes returns a buffer as Get does.
func (a *Arena) Bytes(size int) []byte {
	buf := Get(size)
	if a != nil {
		if a.buffers == nil {
			a.buffers = a.inline[:0]
		}
		a.buffers = append(a.buffers, buf)
	}
	return buf
}

// Alloc returns count integers of undefined value.
func Alloc[T int32 | uint32 | int64](a *Arena, count int) []T {
	buf := a.Bytes(count * int(unsafe.Sizeof(T(0))))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), count)
}

// Weight is the capacity of all the arena's buffers.
func (a *Arena) Weight() int64 {
	total := 0
	for _, buf := range a.buffers {
		total += cap(buf)
	}
	return int64(total)
}

// Recycle frees all the arena's buffers. The arena can be used again.
func (a *Arena) Recycle() {
	for _, buf := range a.buffers {
		Free(buf)
	}
	*a = Arena{}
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
