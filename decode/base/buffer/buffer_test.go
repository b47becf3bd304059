package buffer_test

import (
	"bytes"
	"testing"

	"pqfs/decode/base/buffer"
	. "pqfs/decode/pqtest"
)

// sizes lie on both sides of where size classes end, with and without the padding.
func sizes() []int {
	all := []int{0, 1}
	for power := 128; power <= 1<<16; power *= 2 {
		for step := power; step < 2*power; step += power / 4 {
			all = append(all, step-buffer.Padding-1, step-buffer.Padding, step-buffer.Padding+1, step, step+1)
		}
	}
	return all
}

func TestFreshAndRecycledBuffersHavePadding(t *testing.T) {
	for range 2 {
		for _, size := range sizes() {
			buf := buffer.Get(size)
			if len(buf) != size || cap(buf) < size+buffer.Padding {
				t.Errorf("for %d bytes: length %d, capacity %d", size, len(buf), cap(buf))
			}
			buffer.Free(buf)
		}
	}
}

func TestABufferTooLargeToPoolHasPadding(t *testing.T) {
	const size = 32 << 20
	if buf := buffer.Get(size); len(buf) != size || cap(buf) < size+buffer.Padding {
		t.Errorf("length %d, capacity %d", len(buf), cap(buf))
	}
}

func TestASizeClassWastesAtMostAQuarter(t *testing.T) {
	for _, size := range sizes() {
		if got := cap(buffer.Get(size)); got > max((size+buffer.Padding)*5/4, 128) {
			t.Errorf("for %d bytes: capacity %d", size, got)
		}
	}
}

func TestAForeignBufferIsNotHandedOutPastItsEnd(t *testing.T) {
	for range 10 {
		foreign := make([]byte, 1000)
		buffer.Free(foreign)
		if buf := buffer.Get(1000 - buffer.Padding); &buf[0] == &foreign[0] && cap(buf) > cap(foreign) {
			t.Fatalf("its capacity grew to %d", cap(buf))
		}
	}
}

func TestAFreedBufferIsOverwritten(t *testing.T) {
	for _, size := range sizes() {
		buf := buffer.Get(size)
		clear(buf)
		buffer.Free(buf[:0])
		if i := bytes.IndexByte(buf, 0); i >= 0 {
			t.Errorf("byte %d of %d is still there", i, size)
		}
	}
}

func TestFreeingTwicePanics(t *testing.T) {
	buf := buffer.Get(100)
	buffer.Free(buf)
	if !Panics(func() { buffer.Free(buf) }) {
		t.Error("it did not panic")
	}
}

func TestAnArenaWeighsItsBuffersUntilTheyAreRecycled(t *testing.T) {
	var arena buffer.Arena
	for range 2 {
		var want int64
		for size := range 10 {
			want += int64(cap(arena.Bytes(100 * size)))
		}
		if arena.Weight() != want {
			t.Errorf("got %d, want %d", arena.Weight(), want)
		}
		arena.Recycle()
	}
}

func TestAnArenaFreesItsIntegers(t *testing.T) {
	var arena buffer.Arena
	integers := arena.Alloc[int64](1000)
	clear(integers)
	arena.Recycle()
	if len(integers) != 1000 || integers[999] == 0 {
		t.Error("the last integer was not overwritten")
	}
}
