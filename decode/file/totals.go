package file

import (
	"slices"

	"pqfs/decode/format/meta"
)

// Totals adds up what the footer says of some chunks.
type Totals struct {
	Values, Compressed, Uncompressed int64
	Codecs                           []meta.Codec // sorted

	nulls                  int64
	undescribed, uncounted bool
}

// Add counts a chunk.
func (t *Totals) Add(c *Chunk) {
	if c.RawMetaData == nil {
		t.undescribed = true
		return
	}
	t.Values += c.NumValues
	t.Compressed += c.CompressedSize
	t.Uncompressed += c.UncompressedSize
	t.Codecs = Including(t.Codecs, c.Codec)
	t.nulls += c.Statistics.NullCount.Value
	t.uncounted = t.uncounted || !c.Statistics.NullCount.Set
}

// Complete reports whether every chunk had its metadata.
func (t *Totals) Complete() bool { return !t.undescribed }

// Nulls is set only if every chunk had a count.
func (t *Totals) Nulls() meta.Count {
	return meta.Count{Value: t.nulls, Set: !t.uncounted && !t.undescribed}
}

// Including adds a value to a sorted list, unless it is there.
func Including[T ~int32](sorted []T, value T) []T {
	if i, found := slices.BinarySearch(sorted, value); !found {
		return slices.Insert(sorted, i, value)
	}
	return sorted
}
