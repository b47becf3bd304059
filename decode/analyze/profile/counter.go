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
	newcomerStep = 61
	// longestShown cuts the values that are kept.
	longestShown = 256
)

// counter counts each distinct value while there are few. After that it estimates their number, and goes
// on counting those that have been the most frequent, each from when it last got its place.
type counter struct {
	index   facts.Index
	entries []entry // by their numbers in the index
	sketch  *sketch // nil while the counts are exact
	others  int64   // the values without a place, since the last that got one
}

type entry struct {
	hash  uint64
	count int64
	value []byte
	isCut bool
}

// add counts value i so many times.
func (c *counter) add(hash uint64, count int64, v *encoding.Values, i int) {
	if number := c.index.Find(hash); number >= 0 {
		c.entries[number].count += count
		return
	}
	if c.sketch != nil {
		c.sketch.add(hash)
		c.others += count
		if c.others < newcomerStep {
			return
		}
		c.others = 0
	}
	raw := v.At(i)
	isCut := len(raw) > longestShown && v.Width == schema.Variable
	if isCut {
		raw = raw[:longestShown]
	}
	c.insert(entry{hash: hash, count: count, value: append([]byte{}, raw...), isCut: isCut})
}

func (c *counter) insert(e entry) {
	c.index.Add(e.hash)
	c.entries = append(c.entries, e)
	if len(c.entries) > mostExact || c.sketch != nil && len(c.entries) > candidates {
		c.keepMostFrequent()
	}
}

func (c *counter) startSketch() {
	if c.sketch != nil {
		return
	}
	c.sketch = new(sketch)
	for _, e := range c.entries {
		c.sketch.add(e.hash)
	}
	c.index = facts.Index{}
}

func (c *counter) keepMostFrequent() {
	c.startSketch()
	c.sort()
	c.entries = slices.Delete(c.entries, min(candidates/4, len(c.entries)), len(c.entries))
	c.index.Clear()
	for _, e := range c.entries {
		c.index.Add(e.hash)
	}
}

// sort puts the most frequent first. The index is void afterwards.
func (c *counter) sort() {
	slices.SortFunc(
		c.entries,
		func(a, b entry) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.hash, b.hash)) },
	)
}

func (c *counter) merge(other *counter) {
	if other.sketch != nil {
		c.keepMostFrequent()
		c.sketch.merge(other.sketch)
	}
	for _, e := range other.entries {
		if number := c.index.Find(e.hash); number >= 0 {
			c.entries[number].count += e.count
			continue
		}
		if c.sketch != nil {
			c.sketch.add(e.hash)
		}
		c.insert(e)
	}
}
