// Package column decodes pages into entries, and is the one reader of pages and dictionaries.
//
// There are two ways to a page. LoadPage goes through the cache, for pages that several readers or
// several pieces of an export share. A Reader goes past it, for a pass that needs each page once.
// Either way a Batch is a view of recycled memory, and is valid only as long as its Page.
package column

import (
	"bytes"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Batch is a run of one column's entries. An entry is a value, a null or an empty list.
type Batch struct {
	Column     *schema.Column
	Len        int
	Repetition []uint8 // nil if every entry starts a row
	Definition []uint8 // nil if every entry is a value

	// The values are Indices into Dictionary if that is set, and else Values.
	Dictionary *Dictionary
	Indices    []int32
	Values     encoding.Values
}

// Present is the number of entries that are values.
func (b *Batch) Present() int { return len(b.Indices) + b.Values.Len }

// Size is the total length of the values.
func (b *Batch) Size() int {
	if b.Dictionary != nil {
		return b.Dictionary.SizeOf(b.Indices)
	}
	return b.Values.Size()
}

// MostSize is a bound on Size that is cheap to find, and close if it is large.
func (b *Batch) MostSize() int {
	const shortEntry = 64 // up to this, taking every value for the longest overstates little
	if d := b.Dictionary; d != nil && d.longest <= shortEntry {
		return d.longest * len(b.Indices)
	}
	return b.Size()
}

// Resolved returns the values, copied out of the dictionary if need be.
func (b *Batch) Resolved(arena *buffer.Arena) encoding.Values {
	if b.Dictionary != nil {
		return b.Dictionary.Take(arena, b.Indices)
	}
	return b.Values
}

// Value returns the nth of the values.
func (b *Batch) Value(n int) []byte {
	if b.Dictionary != nil {
		return b.Dictionary.At(int(b.Indices[n]))
	}
	return b.Values.At(n)
}

// Levels returns entry i's levels.
func (b *Batch) Levels(i int) (repetition, definition uint8) {
	definition = b.Column.MaxDefinition
	if b.Definition != nil {
		definition = b.Definition[i]
	}
	if b.Repetition != nil {
		repetition = b.Repetition[i]
	}
	return repetition, definition
}

// Rows is the number of entries that start a row.
func (b *Batch) Rows() int {
	if b.Repetition == nil {
		return b.Len
	}
	return countLevel(b.Repetition, 0)
}

func countLevel(levels []uint8, level uint8) int { return bytes.Count(levels, []byte{level}) }

// mostUnbacked limits the entries of a page that has less than a bit for each. A few bytes of RLE
// can claim two billion. No writer puts more rows than this in a row group by default.
const mostUnbacked = 1 << 26

// Sections are the ends of the parts of a page's data.
type Sections struct{ Repetition, Definition, Values int }

// Decode decodes a data page. If that has indices, it asks dictionaryLen how many entries there are to
// point to, and leaves it to the caller to set the Dictionary.
func Decode(
	d *encoding.Decoder,
	h *meta.PageHeader,
	c *schema.Column,
	dictionaryLen func() (int, error),
) (b Batch, ends Sections, err error) {
	b = Batch{Column: c, Len: h.NumValues}
	if err := checkCount(h.NumValues, d.Left()); err != nil {
		return b, ends, err
	}
	switch h.Type {
	case meta.DataPage:
		b.Repetition = d.LevelsV1(h.RepetitionEncoding, b.Len, c.MaxRepetition, 0)
		ends.Repetition = d.Pos()
		b.Definition = d.LevelsV1(h.DefinitionEncoding, b.Len, c.MaxDefinition, c.MaxDefinition)
	case meta.DataPageV2:
		b.Repetition = d.LevelsV2(h.RepetitionSize, b.Len, c.MaxRepetition, 0)
		ends.Repetition = d.Pos()
		b.Definition = d.LevelsV2(h.DefinitionSize, b.Len, c.MaxDefinition, c.MaxDefinition)
	default:
		return b, ends, fault.Unsupported.New("unsupported page type %s", h.Type)
	}
	ends.Definition = d.Pos()
	present := b.Len
	if b.Definition != nil {
		present = countLevel(b.Definition, c.MaxDefinition)
		if present == b.Len {
			b.Definition = nil
		}
	}
	switch {
	case !h.Encoding.UsesDictionary():
		b.Values = d.Values(h.Encoding, c.Type, present)
	case present == 0 || d.Err() != nil: // the chunk may have no dictionary at all
		d.Indices(0, 0)
	default:
		entries, err := dictionaryLen()
		if err != nil {
			return b, ends, err
		}
		b.Indices = d.Indices(present, entries)
	}
	ends.Values = d.Pos()
	return b, ends, d.Err()
}

func checkCount(count, size int) error {
	if count > mostUnbacked && count > 8*size {
		return fault.Limit.New(
			"%d bytes claim %d values, past the limit of %d for a page with less than a bit for each",
			size, count, mostUnbacked)
	}
	return nil
}
