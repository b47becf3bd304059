package column

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
)

const rankStep = 1024

// Page is a decoded data page.
type Page struct {
	Batch
	Stored *file.Page
	Chunk  *file.Chunk
	rows   int
	ranks  []int32 // the values before every rankStep'th entry, if some entries are not values
	arena  buffer.Arena

	findStarts sync.Once
	starts     []int32
}

// Weight is that of the page's buffers.
func (p *Page) Weight() int64 { return 400 + p.arena.Weight() + int64(len(p.Repetition)) }

// Recycle frees the page's buffers.
func (p *Page) Recycle() { p.arena.Recycle() }

// ReadPage decodes a data page past the cache. The caller recycles it.
func ReadPage(ctx context.Context, c *file.Chunk, stored *file.Page, checkCRC bool, dictionary func() (*Dictionary, error)) (*Page, error) {
	p := &Page{Stored: stored, Chunk: c}
	data, err := c.Data(ctx, &p.arena, stored, checkCRC)
	if err != nil {
		p.Recycle()
		return nil, err
	}
	var dictionaryErr error
	p.Batch, _, err = Decode(encoding.NewDecoder(&p.arena, data), &stored.PageHeader, c.Column, func() (d *Dictionary, _ error) {
		d, dictionaryErr = dictionary()
		return d, dictionaryErr
	})
	if err != nil {
		if p.Recycle(); dictionaryErr == nil {
			err = c.WrapPage(stored, err)
		}
		return nil, err
	}
	if p.rows = p.Rows(); p.Definition != nil && p.Len >= rankStep {
		p.ranks = buffer.Alloc[int32](&p.arena, p.Len/rankStep+1)
		p.ranks[0] = 0
		for i := 1; i < len(p.ranks); i++ {
			p.ranks[i] = p.ranks[i-1] + int32(countLevel(p.Definition[(i-1)*rankStep:i*rankStep], c.Column.MaxDefinition))
		}
	}
	return p, nil
}

// LoadPage returns data page k, which must exist, through the cache.
func LoadPage(ctx context.Context, c *file.Chunk, k int) (*Page, cache.Pin, error) {
	key := cache.Key{Kind: cache.Page, A: int32(c.Group), B: int32(c.Column.Index), C: int32(k)}
	return cache.Get(ctx, c.File.Space, key, func() (*Page, error) {
		if c.File.Source.Remote() {
			prefetch(ctx, c, k)
		}
		stored, err := c.Page(ctx, k)
		if err != nil {
			return nil, err
		}
		return ReadPage(ctx, c, stored, !c.File.Options.IgnoreChecksums, func() (*Dictionary, error) { return LoadDictionary(ctx, c) })
	})
}

// prefetch asks for a page and its dictionary side by side, before the page's header says
// whether it needs one. Errors are left for the reads to meet.
func prefetch(ctx context.Context, c *file.Chunk, k int) {
	located, _ := c.Locate(ctx, k)
	if stateOf(c).prefetched.CompareAndSwap(false, true) {
		dictionary, _ := c.LocateDictionary(ctx)
		c.Prefetch(dictionary)
	}
	c.Prefetch(located)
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
	if b.Len = to - from; b.Len == p.Len {
		return b
	}
	if b.Repetition != nil {
		b.Repetition = b.Repetition[from:to]
	}
	first, last := p.rank(from), p.rank(to)
	if b.Definition = nil; last-first < b.Len {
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

// Block returns the next entries from from: as many as stay in the processor's cache once spelt.
func (p *Page) Block(from int) Batch {
	const mostEntries, mostBytes = 4096, 256 << 10
	for count := min(p.Len-from, mostEntries); ; count /= 2 {
		if b := p.Slice(from, from+count); count <= 1 || b.MostSize() <= mostBytes {
			return b
		}
	}
}

// take copies the given entries, which are in order.
func (p *Page) take(arena *buffer.Arena, entries []int32) Batch {
	b := Batch{Column: p.Column, Len: len(entries), Dictionary: p.Dictionary}
	b.Repetition, b.Definition = takeLevels(arena, p.Repetition, entries), takeLevels(arena, p.Definition, entries)
	positions := entries
	if p.Definition != nil {
		positions = buffer.Alloc[int32](arena, len(entries))[:0]
		at, rank := 0, 0
		for _, entry := range entries {
			if int(entry)-at > 32 {
				at, rank = int(entry), p.rank(int(entry))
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
	}
	if p.Dictionary == nil {
		b.Values = p.Values.Take(arena, positions)
		return b
	}
	b.Indices = buffer.Alloc[int32](arena, len(positions))
	for i, position := range positions {
		b.Indices[i] = p.Indices[position]
	}
	return b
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
		starts, found := slices.Grow(p.starts, p.rows+1)[:p.rows+1], 0
		for entry, level := range p.Repetition {
			starts[found] = int32(entry)
			found += int((uint32(level) - 1) >> 31)
		}
		p.starts = starts
	})
	return int(p.starts[n])
}
