package facts

import (
	"iter"
	"unsafe"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"pqfs/decode/base/buffer"
	"pqfs/decode/format/encoding"
	"pqfs/decode/value"
)

// Hashes yields the hashes of values, a block at a time, each with the number of its first value.
// Values that compare as equal have one hash, and others are taken to differ in theirs: 64 bits make a
// clash far rarer than a faulty disk. A hash depends on nothing but the value, so that reports do not.
func Hashes(o value.Order, v *encoding.Values) iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		var block [256]uint64
		for from := 0; from < v.Len; from += len(block) {
			hashes := block[:min(len(block), v.Len-from)]
			fillHashes(o, hashes, v, from)
			if !yield(from, hashes) {
				return
			}
		}
	}
}

func fillHashes(o value.Order, hashes []uint64, v *encoding.Values, from int) {
	if !o.Keyed() {
		for i := range hashes {
			hashes[i] = xxhash.Sum64(v.At(from + i))
		}
		return
	}
	o.Keys(unsafecast.Slice[int64](hashes), v, from)
	for i, key := range hashes {
		hashes[i] = mix(key)
	}
}

// mix is the last step of SplitMix64. It spreads each bit over all, and gives no two keys one hash.
func mix(key uint64) uint64 {
	key += 0x9E3779B97F4A7C15
	key = (key ^ key>>30) * 0xBF58476D1CE4E5B9
	key = (key ^ key>>27) * 0x94D049BB133111EB
	return key ^ key>>31
}

// Index numbers hashes from 0, in the order in which they are added. It is a table of its own because
// Go's map would hash each hash again, for every value of a column. The zero Index is empty.
// Its owner should end it with Recycle.
type Index struct {
	Len    int
	slots  []slot // a power of two, at most half full
	memory []byte // of the slots
}

type slot struct {
	hash   uint64
	number int32 // plus one; 0 if the slot is free
}

// Find returns a hash's number, or -1.
func (x *Index) Find(hash uint64) int {
	if x.slots == nil {
		return -1
	}
	return int(x.slotOf(hash).number) - 1
}

func (x *Index) slotOf(hash uint64) *slot {
	mask := uint64(len(x.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := &x.slots[i]; s.hash == hash || s.number == 0 {
			return s
		}
	}
}

// Add returns the number of a hash that is not there yet.
func (x *Index) Add(hash uint64) int {
	if 2*x.Len >= len(x.slots) {
		x.grow()
	}
	x.Len++
	*x.slotOf(hash) = slot{hash, int32(x.Len)}
	return x.Len - 1
}

// Clear empties the index, and keeps its memory.
func (x *Index) Clear() {
	clear(x.slots)
	x.Len = 0
}

// Recycle empties the index, and frees its memory.
func (x *Index) Recycle() {
	if x.memory != nil {
		buffer.Free(x.memory)
	}
	*x = Index{}
}

func (x *Index) grow() {
	old := *x
	defer old.Recycle()
	x.memory = buffer.Get(max(2*len(old.slots), 64) * int(unsafe.Sizeof(slot{})))
	clear(x.memory)
	x.slots = unsafecast.Slice[slot](x.memory)
	for _, s := range old.slots {
		if s.number != 0 {
			*x.slotOf(s.hash) = s
		}
	}
}
