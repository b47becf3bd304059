package tuning

import (
	"math"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// trial is one way to store a column.
type trial struct {
	form
	encoding    meta.Encoding
	compression Compression
	rough       bool // only one page of each stretch is tried
}

// tooLarge is the size of a trial that cannot be made.
var tooLarge = math.Inf(1)

// size returns the bytes that the whole column's pages would take, without their headers.
func (s *sample) size(t trial) (float64, error) {
	if size, known := s.sizes[t]; known {
		return size, nil
	}
	var total float64
	for _, stretch := range s.stretches {
		size, err := stretch.size(s.column, t)
		if err != nil {
			return 0, err
		}
		total += size
	}
	s.sizes[t] = total * s.scale
	return s.sizes[t], nil
}

func (s *stretch) size(c *schema.Column, t trial) (float64, error) {
	if t.encoding == meta.RLEDictionary && s.dictionary == nil {
		return tooLarge, nil
	}
	pages := s.pages
	if t.rough {
		pages = pages[len(pages)/2:][:1]
	}
	var bytes, rows float64
	for _, p := range pages {
		size, err := s.pageSize(c, p, t)
		if err != nil {
			return 0, err
		}
		bytes += size
		rows += p.weight
	}
	bytes *= float64(s.rows) / max(rows, 1)
	if t.encoding != meta.RLEDictionary {
		return bytes, nil
	}
	entries, err := s.dictionary.size(c.Type, t)
	return bytes + entries, err
}

func (s *stretch) pageSize(c *schema.Column, p *page, t trial) (float64, error) {
	levels, err := encodeLevels(c, p)
	if err != nil {
		return 0, err
	}
	var values []byte
	whole := 1.0 // the page over what was kept of it
	if t.encoding == meta.RLEDictionary {
		values, err = encodeIndices(p.indices)
	} else {
		values, err = t.encode(t.encoding, t.convert(c.Type, &p.values))
		whole += float64(p.cutBytes) / float64(max(len(p.values.Data), 1))
	}
	if err != nil {
		return 0, err
	}
	size, err := t.compression.sizeOf(append(levels, values...))
	return float64(size) * whole, err
}

// size is that of the dictionary's page.
func (d *dictionary) size(kind schema.Type, t trial) (float64, error) {
	plain, err := t.encode(meta.Plain, t.convert(kind, &d.first))
	if err != nil {
		return 0, err
	}
	size, err := t.compression.sizeOf(plain)
	// Only the first entries were kept. Each counts a byte more, so that empty ones have a share too.
	whole := float64(d.bytes + d.entries)
	kept := float64(max(len(d.first.Data)+d.first.Len, 1))
	return float64(size) * whole / kept, err
}

// mostDistinct returns the most entries that a row group's dictionary would have, and their size.
// They are math.MaxInt if one would be of no use.
func (s *sample) mostDistinct() (entries, bytes int) {
	for _, stretch := range s.stretches {
		if stretch.dictionary == nil {
			return math.MaxInt, math.MaxInt
		}
		entries = max(entries, stretch.dictionary.entries)
		bytes = max(bytes, stretch.dictionary.plainSize())
	}
	return entries, bytes
}

// perRow returns the mean length of a value, and the bytes of values that a row has.
func (s *sample) perRow() (valueSize, rowSize float64) {
	var bytes, values, rows float64
	for _, stretch := range s.stretches {
		for _, p := range stretch.pages {
			bytes += float64(len(p.values.Data) + p.cutBytes)
			values += float64(p.values.Len)
			rows += float64(p.rows)
		}
	}
	return bytes / max(values, 1), bytes / max(rows, 1)
}
