package tuning

import (
	"pqfs/decode/analyze/facts"
	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// The limits of a dictionary that is worth trying. Readers hold all of one to read any of its pages.
const (
	largestDictionary = 32 << 20
	mostEntries       = 1 << 19

	// keptBytes is how much of a dictionary is kept, to learn how well it compresses.
	keptBytes = 512 << 10
)

// dictionary is what a writer would collect from all the rows of a row group. Its size cannot be told
// from a few pages, where even a million different values look as if none repeated.
type dictionary struct {
	order   value.Order
	index   facts.Index // recycled once the sample's pages have their indices
	entries int
	first   encoding.Values // the first entries
	bytes   int             // of all entries

	values, valueBytes int // that have been added

	// The entries of the stored dictionary of one row group that have been added.
	group int
	seen  []bool
}

func newDictionary(t schema.Type) *dictionary {
	return &dictionary{order: value.OrderOf(t), first: encoding.NewValues(t), group: -1}
}

// add takes in a row group's batch, and reports whether to go on.
func (d *dictionary) add(group int, b *column.Batch) bool {
	d.values += b.Present()
	d.valueBytes += b.MostSize()
	if b.Dictionary == nil {
		d.addValues(&b.Values)
		return d.isOfUse()
	}
	if group != d.group {
		d.group = group
		d.seen = make([]bool, b.Dictionary.Len)
	}
	var unseen []int32
	for _, index := range b.Indices {
		if !d.seen[index] {
			d.seen[index] = true
			unseen = append(unseen, index)
		}
	}
	if b.Long() != nil && unseen != nil { // it is too long to copy
		d.addValues(new(b.Dictionary.Slice(int(unseen[0]), int(unseen[0])+1)))
		return d.isOfUse()
	}
	var arena buffer.Arena
	defer arena.Recycle()
	d.addValues(new(b.Dictionary.Take(&arena, unseen)))
	return d.isOfUse()
}

func (d *dictionary) addValues(v *encoding.Values) {
	for from, hashes := range facts.Hashes(d.order, v) {
		for n, hash := range hashes {
			if d.index.Find(hash) < 0 {
				d.addEntry(hash, v.At(from+n))
			}
		}
	}
}

func (d *dictionary) addEntry(hash uint64, raw []byte) {
	d.index.Add(hash)
	d.entries++
	d.bytes += len(raw)
	if len(d.first.Data) < keptBytes && len(raw) <= largestDictionary {
		d.first.Append(raw)
	}
}

// isOfUse is false for one that is too large, or whose first values have hardly repeated at all.
func (d *dictionary) isOfUse() bool {
	const enoughToTell, nearlyAll = 100_000, 0.98
	hardlyRepeats := d.values > enoughToTell && float64(d.entries) > nearlyAll*float64(d.values)
	return !hardlyRepeats && d.entries <= mostEntries && d.bytes <= largestDictionary
}

// lengthBytes is what PLAIN puts before each byte array.
const lengthBytes = 4

// plainSize is what a writer holds against its limit.
func (d *dictionary) plainSize() int {
	if d.first.Width == schema.Variable {
		return d.bytes + lengthBytes*d.entries
	}
	return d.bytes
}

// indices returns where the dictionary has some of the values that were added.
func (d *dictionary) indices(v *encoding.Values) []int32 {
	indices := make([]int32, v.Len)
	for from, hashes := range facts.Hashes(d.order, v) {
		for n, hash := range hashes {
			indices[from+n] = int32(max(d.index.Find(hash), 0)) // one that was cut is not found
		}
	}
	return indices
}
