package salvage

import (
	"bytes"
	"math"
	"slices"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// fit is what a page would hold if it were of some class of column.
type fit struct {
	ok        bool
	startsRow bool
	padded    bool // zeros follow its values
	unbounded bool // it has a value outside the bounds in its header
	rows      int64
	rowsAfter int64 // in the alike pages that follow
	entries   int   // a dictionary's number of entries, or the number that a data page's indices need
}

// classes groups a schema's columns by how their pages are laid out.
type classes struct {
	examples  []*schema.Column
	of        []int // for each column
	hasFloats bool  // only then can a page's bounds tell two classes apart
	pads      bool  // the writer puts zeros after a page's values
}

func newClasses(like *file.File) *classes {
	c := &classes{}
	if like == nil {
		return c
	}
	c.pads = like.Writer().Library == "fastparquet-python"
	for _, col := range like.Schema.Columns {
		class := slices.IndexFunc(c.examples, func(e *schema.Column) bool {
			return e.Type.Physical == col.Type.Physical && e.Type.Width == col.Type.Width &&
				e.MaxDefinition == col.MaxDefinition && e.MaxRepetition == col.MaxRepetition
		})
		if class < 0 {
			class = len(c.examples)
			c.examples = append(c.examples, col)
		}
		c.of = append(c.of, class)
		c.hasFloats = c.hasFloats || col.Type.Physical == meta.Float || col.Type.Physical == meta.Double
	}
	return c
}

func (c *classes) fit(h *meta.PageHeader, data []byte) []fit {
	fits := make([]fit, len(c.examples))
	var arena buffer.Arena
	for i, example := range c.examples {
		fits[i] = c.try(encoding.NewDecoder(&arena, data), h, data, example)
		arena.Recycle()
	}
	return fits
}

// anyLength lets indices be decoded before it is known which dictionary they belong to.
func anyLength() (int, error) { return math.MaxInt32, nil }

// try decodes a page as a column's. It fits only if that uses all its bytes.
func (c *classes) try(d *encoding.Decoder, h *meta.PageHeader, data []byte, col *schema.Column) (f fit) {
	var err error
	if h.Type == meta.DictionaryPage {
		_, err = column.DecodeDictionary(d, h, col)
		f.entries = h.NumValues
	} else {
		var b column.Batch
		b, _, err = column.Decode(d, h, col, anyLength)
		if err != nil {
			return f
		}
		if len(b.Indices) > 0 {
			f.entries = int(slices.Max(b.Indices)) + 1
		}
		f.rows = int64(b.Rows())
		f.startsRow = len(b.Repetition) == 0 || b.Repetition[0] == 0
		f.unbounded = c.hasFloats && breaksBounds(h.Statistics(), &b.Values, col.Type.Physical)
	}
	rest := data[d.Pos():]
	low, _ := new(h.Statistics()).Stored()
	f.padded = c.pads && isPadding(rest, h, col)
	usedAll := len(rest) == 0 || f.padded
	boundFits := low == nil || col.Type.IsBytes() || col.Type.Holds(low)
	f.ok = err == nil && usedAll && boundFits
	return f
}

// isPadding reports whether what follows a page's values is the eight zeros that fastparquet adds.
func isPadding(rest []byte, h *meta.PageHeader, col *schema.Column) bool {
	const size = 8
	switch {
	case bytes.Count(rest, []byte{0}) != len(rest):
		return false
	case h.Encoding.UsesDictionary(): // the last run of indices reaches into them
		return len(rest) <= size
	case col.Type.Physical == meta.Boolean: // a whole number of bytes gets one more
		return len(rest) == size || len(rest) == size+1
	}
	return len(rest) == size
}
