package column

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
)

// Nulls have no place among a page's values, so finding an entry's value means counting the values before
// it: its rank. That count is stored for every rankStep'th entry, and only the rest is counted each time.
const rankStep = 1024

// Page is a decoded data page with its dictionary. It has one user, who ends its use with Keep or Finish
// if it came from the cache. The decoded part may be shared with other Pages, and must not be changed.
type Page struct {
	Batch
	Stored *file.Page
	Chunk  *file.Chunk
	*decoded

	// If it came from the cache, these keep it there.
	pin, dictionaryPin cache.Pin

	visited Batch // the run that is being passed on, which would otherwise be allocated
}

// decoded is the part of a page that the cache keeps. It does not refer to the dictionary, which
// would otherwise stay alive, uncounted, after it has been evicted.
type decoded struct {
	entries Batch
	header  *file.Page
	rows    int
	ranks   []int32 // the values before every rankStep'th entry, if some entries are not values
	arena   buffer.Arena
	decoder encoding.Decoder // it is here so that a Reader allocates none

	findStarts sync.Once
	starts     []int32 // the entry at which each row starts, found on first use
}

// Weight is that of the page's buffers, and of the starts that it may get.
func (d *decoded) Weight() int64 {
	const itself = 500
	weight := itself + d.arena.Weight()
	if d.entries.Repetition != nil {
		weight += 4 * int64(d.rows)
	}
	return weight
}

// Recycle frees the page's buffers.
func (d *decoded) Recycle() { d.arena.Recycle() }

// loadCost estimates the memory that decoding a page takes at its peak.
func loadCost(c *file.Chunk, stored *file.Page) int64 {
	const levelsAndIndex = 6 // a byte for each level, and four for a dictionary index or a bound
	perEntry := levelsAndIndex
	if stored.Encoding != meta.Plain && !stored.Encoding.UsesDictionary() {
		perEntry += max(c.Column.Type.Width, 0)
	}
	return stored.Size + int64(stored.UncompressedSize) + int64(stored.NumValues)*int64(perEntry)
}

// read fills an empty page. After an error it is still empty.
func (d *decoded) read(ctx context.Context, c *file.Chunk, stored *file.Page) error {
	d.header = stored
	data, err := c.Data(ctx, &d.arena, stored, !c.File.Options.IgnoreChecksums)
	if err == nil {
		err = d.decode(ctx, c, data)
	}
	if err != nil {
		d.Recycle()
		return err
	}
	d.rows = d.entries.Rows()
	d.countRanks()
	return nil
}

func (d *decoded) decode(ctx context.Context, c *file.Chunk, data []byte) (err error) {
	var dictionaryErr error // it names its own place
	dictionaryLen := func() (entries int, _ error) {
		entries, dictionaryErr = DictionaryLen(ctx, c)
		return entries, dictionaryErr
	}
	d.entries, _, err = Decode(d.decoder.Reset(&d.arena, data), &d.header.PageHeader, c.Column, dictionaryLen)
	if err != nil && dictionaryErr == nil {
		return c.WrapPage(d.header, err)
	}
	return err
}

func (d *decoded) countRanks() {
	b := &d.entries
	if b.Definition == nil || b.Len < rankStep {
		return
	}
	d.ranks = d.arena.Alloc[int32](b.Len/rankStep + 1)
	d.ranks[0] = 0
	for i := 1; i < len(d.ranks); i++ {
		levels := b.Definition[(i-1)*rankStep : i*rankStep]
		d.ranks[i] = d.ranks[i-1] + int32(countLevel(levels, b.Column.MaxDefinition))
	}
}

func (d *decoded) page(c *file.Chunk) Page {
	return Page{Batch: d.entries, Stored: d.header, Chunk: c, decoded: d}
}

// rank is the number of values before an entry.
func (p *Page) rank(entry int) int {
	if p.Definition == nil {
		return entry
	}
	rank := countLevel(p.Definition[entry/rankStep*rankStep:entry], p.Column.MaxDefinition)
	if entry >= rankStep {
		rank += int(p.ranks[entry/rankStep])
	}
	return rank
}

// Slice returns entries from to to, without a copy.
func (p *Page) Slice(from, to int) Batch {
	b := p.Batch
	b.Len = to - from
	if b.Len == p.Len {
		return b
	}
	if b.Repetition != nil {
		b.Repetition = b.Repetition[from:to]
	}
	first := p.rank(from)
	last := p.rank(to)
	b.Definition = nil
	if last-first < b.Len {
		b.Definition = p.Definition[from:to]
	}
	switch {
	case b.Dictionary != nil:
		b.Indices = b.Indices[first:last]
	case b.Values.Len > 0:
		b.Values = b.Values.Slice(first, last)
	}
	return b
}

// Block returns the first of the entries from from to to: as many as stay in the processor's cache once spelt.
func (p *Page) Block(from, to int) Batch {
	const mostEntries, mostBytes = 4096, 256 << 10
	for count := min(to-from, mostEntries); ; count /= 2 {
		if b := p.Slice(from, from+count); count <= 1 || b.MostSize() <= mostBytes {
			return b
		}
	}
}

// take copies the given entries, which are in order.
func (p *Page) take(arena *buffer.Arena, entries []int32) Batch {
	b := Batch{Column: p.Column, Len: len(entries), Dictionary: p.Dictionary}
	b.Repetition = takeLevels(arena, p.Repetition, entries)
	b.Definition = takeLevels(arena, p.Definition, entries)
	positions := entries
	if p.Definition != nil {
		positions = p.valuePositions(arena, entries)
	}
	if p.Dictionary == nil {
		b.Values = p.Values.Take(arena, positions)
		return b
	}
	b.Indices = arena.Alloc[int32](len(positions))
	for i, position := range positions {
		b.Indices[i] = p.Indices[position]
	}
	return b
}

// valuePositions returns the ranks of those of the given entries that are values.
func (p *Page) valuePositions(arena *buffer.Arena, entries []int32) []int32 {
	const farJump = 32 // past so many entries, a call of rank is quicker than counting on one by one
	positions := arena.Alloc[int32](len(entries))[:0]
	at := 0
	rank := 0 // of the entry at
	for _, entry := range entries {
		if int(entry)-at > farJump {
			at = int(entry)
			rank = p.rank(int(entry))
		}
		for ; at <= int(entry); at++ {
			if p.Definition[at] == p.Column.MaxDefinition {
				rank++
			}
		}
		if p.Definition[entry] == p.Column.MaxDefinition {
			positions = append(positions, int32(rank-1))
		}
	}
	return positions
}

func takeLevels(arena *buffer.Arena, levels []uint8, entries []int32) []uint8 {
	if levels == nil {
		return nil
	}
	taken := arena.Bytes(len(entries))
	for i, entry := range entries {
		taken[i] = levels[entry]
	}
	return taken
}

// start is the entry at which the page's nth row starts, or Len if there is no such row.
// Entries before the first row's belong to a row that an earlier page started.
func (p *Page) start(n int64) int {
	switch {
	case n >= int64(p.rows):
		return p.Len
	case p.Repetition == nil:
		return int(n)
	case n == 0:
		return bytes.IndexByte(p.Repetition, 0)
	}
	p.findStarts.Do(func() {
		starts := slices.Grow(p.starts, p.rows+1)[:p.rows+1]
		found := 0
		for entry, level := range p.Repetition {
			// A branch would often be mispredicted. So every entry is stored, and kept only if its level
			// is 0.
			starts[found] = int32(entry)
			found += int((uint32(level) - 1) >> 31)
		}
		p.starts = starts
	})
	return int(p.starts[n])
}

// checkStart refuses entries before the chunk's first row.
func (p *Page) checkStart(rowsBefore int64) error {
	if rowsBefore == 0 && p.start(0) > 0 {
		return p.Chunk.WrapPage(p.Stored, fault.Corrupt.New("the chunk starts in the middle of a row"))
	}
	return nil
}
