package trust

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/value"
)

// Claims is what the statistics of a chunk or a page say of its entries. The zero value says nothing.
type Claims struct {
	value.Bounds
	NoNaN   bool
	NoNulls bool
	AllNull bool
}

func isZero(count meta.Count) bool { return count.Set && count.Value == 0 }

// OfChunk returns a chunk's claims.
func (r Rules) OfChunk(c *file.Chunk) Claims {
	s := &c.Statistics
	low, high := s.Stored()
	return Claims{
		Bounds:  r.Of(s),
		NoNaN:   isZero(s.NaNCount),
		NoNulls: isZero(s.NullCount),
		AllNull: s.NullCount.Set && s.NullCount.Value == c.NumValues && low == nil && high == nil,
	}
}

// OfPage returns the claims of a page's entry in the column index.
func (r Rules) OfPage(index *meta.ColumnIndex, p *file.Page) Claims {
	entry := index.Entry(p.Index)
	// parquet-mr marks a page without statistics as a null page, so the count must agree.
	counted := entry.NullCount.Set && entry.NullCount.Value >= max(p.Rows, int64(p.NumValues))
	return Claims{
		Bounds:  r.Of(&entry),
		NoNaN:   isZero(entry.NaNCount),
		NoNulls: isZero(entry.NullCount),
		AllNull: index.NullPages[p.Index] && counted,
	}
}

// Kinds is a set of the things that statistics can say.
type Kinds uint8

// The kinds. Bounds include the NaN count.
const (
	ChunkBounds Kinds = 1 << iota
	ChunkNoNulls
	ChunkAllNull
	PageBounds
	PageNoNulls
	PageAllNull
	BloomFilters

	Statistics = ChunkBounds | ChunkNoNulls | ChunkAllNull
	PageIndex  = PageBounds | PageNoNulls | PageAllNull
)

// Has reports whether any of the other kinds is in the set.
func (k Kinds) Has(other Kinds) bool { return k&other != 0 }

// Only returns the claims of some kinds. A caller passes either those of chunks or those of pages.
// If bounds are dropped, why says so.
func (c Claims) Only(kinds Kinds, why string) Claims {
	if !kinds.Has(ChunkBounds | PageBounds) {
		c.NoNaN = false
		if c.Why == "" {
			c.Bounds = value.Bounds{Why: why}
		}
	}
	c.NoNulls = c.NoNulls && kinds.Has(ChunkNoNulls|PageNoNulls)
	c.AllNull = c.AllNull && kinds.Has(ChunkAllNull|PageAllNull)
	return c
}
