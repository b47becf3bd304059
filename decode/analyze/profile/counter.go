package profile

import (
	"cmp"
	"slices"

	"pqfs/decode/analyze/facts"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
)

const (
	// mostExact is how many distinct values are all counted.
	mostExact = 1 << 14
	// candidates is how many are counted once there are more. So few stay in the processor's cache.
	candidates = 1 << 10
	// newcomerStep says which of the other values get a place among them: every so many'th. It is prime,
	// so that it does not keep step with a pattern in the data.
	newcomerStep = 251
	// longestShown cuts the values that are kept.
	longestShown = 256
)

// counter counts each distinct value while there are few. After that it estimates their number, and goes
// on counting those that have been the most frequent, each from when it last got its place.
type counter struct {
	index   facts.Index
	entries []entry // by their numbers in the index
	values  []byte  // of the entries

	*estimator // nil while the counts are exact
}

// estimator is what a counter needs once there are too many values.
type estimator struct {
	sketch sketch
	// mayHave is set for the last bits of each entry's hash. Most values are then no entry, and this tells
	// so without the mispredicted branches of a search in the index.
	mayHave [1 << 15]bool
	others  int64 // the values without a place, since the last that got one
}

func (e *estimator) mark(hash uint64) *bool { return &e.mayHave[hash%uint64(len(e.mayHave))] }

type entry struct {
	hash     uint64
	count    int64
	from, to int32 // in the counter's values
	isCut    bool
}

func (c *counter) value(e entry) []byte { return c.values[e.from:e.to] }

// add counts the values from from on, which have these hashes: each once, or as often as counts says.
func (c *counter) add(hashes []uint64, counts []int64, v *encoding.Values, from int) {
	for n, hash := range hashes {
		count := int64(1)
		if counts != nil {
			count = counts[from+n]
		}
		if c.estimator == nil || *c.mark(hash) {
			if number := c.index.Find(hash); number >= 0 {
				c.entries[number].count += count
				continue
			}
		}
		if c.estimator != nil {
			c.sketch.add(hash)
			c.others += count
			if c.others < newcomerStep {
				continue
			}
			c.others = 0
		}
		raw := v.At(from + n)
		isCut := len(raw) > longestShown && v.Width == schema.Variable
		if isCut {
			raw = raw[:longestShown]
		}
		c.insert(entry{hash: hash, count: count, isCut: isCut}, raw)
	}
}

func (c *counter) insert(e entry, raw []byte) {
	c.index.Add(e.hash)
	e.from = int32(len(c.values))
	c.values = append(c.values, raw...)
	e.to = int32(len(c.values))
	c.entries = append(c.entries, e)
	if c.estimator != nil {
		*c.mark(e.hash) = true
	}
	if len(c.entries) > mostExact || c.estimator != nil && len(c.entries) > candidates {
		c.keepMostFrequent()
	}
}

func (c *counter) startEstimating() {
	if c.estimator != nil {
		return
	}
	c.estimator = new(estimator)
	for _, e := range c.entries {
		c.sketch.add(e.hash)
	}
	c.index.Recycle()
}

// keepMostFrequent drops all that tie for the last place, as none of those stands out.
func (c *counter) keepMostFrequent() {
	c.startEstimating()
	tooFew := c.countAt(candidates / 4)
	old := *c
	c.entries = c.entries[:0] // each is written at or before its old place
	c.values = c.values[:0]
	c.index.Clear()
	clear(c.mayHave[:])
	for _, e := range old.entries {
		if e.count > tooFew {
			c.insert(e, old.value(e))
		}
	}
}

// countAt returns the count that has a rank, from 0 for the highest. It is 0 if there are not so many.
func (c *counter) countAt(rank int) int64 {
	if rank >= len(c.entries) {
		return 0
	}
	counts := make([]int64, len(c.entries))
	for i, e := range c.entries {
		counts[i] = e.count
	}
	slices.Sort(counts)
	return counts[len(counts)-1-rank]
}

func (c *counter) merge(other *counter) {
	if other.estimator != nil {
		c.keepMostFrequent()
		c.sketch.merge(&other.sketch)
	}
	for _, e := range other.entries {
		if number := c.index.Find(e.hash); number >= 0 {
			c.entries[number].count += e.count
			continue
		}
		if c.estimator != nil {
			c.sketch.add(e.hash)
		}
		c.insert(e, other.value(e))
	}
}

// mostFrequent returns up to so many entries, the most frequent first, and else as compare has their values.
func (c *counter) mostFrequent(most int, compare func(a, b []byte) int) []entry {
	before := func(a, b entry) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		return compare(c.value(a), c.value(b))
	}
	var best []entry
	for _, e := range c.entries {
		if len(best) < most || before(e, best[most-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, e, before)
			best = slices.Insert(best, at, e)
			best = best[:min(len(best), most)]
		}
	}
	return best
}
