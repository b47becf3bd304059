package column

import (
	"context"
	"sync"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Dictionary is a decoded dictionary page. It owns its entries' memory, and is safe to share while it is
// pinned, or while its Reader has it.
type Dictionary struct {
	encoding.Values
	longest int
	arena   buffer.Arena
	decoder encoding.Decoder // it is here so that a Reader allocates none

	// If it is in the cache: where, so that its spelt entries count too.
	space *cache.Space
	key   cache.Key

	uses  atomic.Int64 // the values that have been asked for as text
	mu    sync.Mutex
	spelt [text.NumStyles]*speltDictionary
}

// speltDictionary has a cell for each entry, and then one for null.
type speltDictionary struct {
	text.Cells
	longest int
	failed  bool
}

// Weight is that of the entries.
func (d *Dictionary) Weight() int64 {
	const itself = 400
	return itself + d.arena.Weight()
}

// Recycle frees the entries.
func (d *Dictionary) Recycle() { d.arena.Recycle() }

// DecodeDictionary decodes a dictionary page's entries.
func DecodeDictionary(d *encoding.Decoder, h *meta.PageHeader, c *schema.Column) (encoding.Values, error) {
	if h.Encoding != meta.Plain && h.Encoding != meta.PlainDictionary {
		return encoding.Values{}, fault.Unsupported.New("unsupported encoding %s for a dictionary", h.Encoding)
	}
	if err := checkCount(h.NumValues, d.Left()); err != nil {
		return encoding.Values{}, err
	}
	entries := d.Values(meta.Plain, c.Type, h.NumValues)
	return entries, d.Err()
}

// dictionaryPage returns the header of a dictionary that a page needs.
func dictionaryPage(ctx context.Context, c *file.Chunk) (*file.Page, error) {
	located, err := c.LocateDictionary(ctx)
	if err != nil {
		return nil, err
	}
	if located == nil {
		return nil, c.Wrap(fault.Corrupt.New("a page has dictionary indices, but the chunk has no dictionary"))
	}
	if located.Raw == nil {
		c.Prefetch(located)
	}
	stored, err := c.Dictionary(ctx)
	if err != nil {
		return nil, err
	}
	return stored, stored.Err
}

// DictionaryLen returns the number of a chunk's dictionary entries, from the header alone.
func DictionaryLen(ctx context.Context, c *file.Chunk) (int, error) {
	stored, err := dictionaryPage(ctx, c)
	if err != nil {
		return 0, err
	}
	return stored.NumValues, nil
}

// read fills an empty dictionary. After an error it is still empty.
func (d *Dictionary) read(ctx context.Context, c *file.Chunk, stored *file.Page) error {
	data, err := c.Data(ctx, &d.arena, stored, !c.File.Options.IgnoreChecksums)
	if err != nil {
		d.Recycle()
		return err
	}
	d.Values, err = DecodeDictionary(d.decoder.Reset(&d.arena, data), &stored.PageHeader, c.Column)
	if err != nil {
		d.Recycle()
		return c.WrapPage(stored, err)
	}
	d.longest = c.Column.Type.Width
	for i := 1; i < len(d.Bounds); i++ {
		d.longest = max(d.longest, int(d.Bounds[i]-d.Bounds[i-1]-d.Gap))
	}
	return nil
}

// cells returns all entries spelt, once clearly more values have been asked for than there are entries.
// Until then, spelling each value by itself is less work. A dictionary that its writer gave up has about
// one value for each entry.
func (d *Dictionary) cells(t schema.Type, style text.Style, wanted int) *speltDictionary {
	const largest = 16 << 20 // its text could be several times that
	if d.uses.Add(int64(wanted)) <= int64(d.Len+d.Len/2) || len(d.Data) > largest {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.spelt[style] == nil {
		d.spelt[style] = d.spell(t, style)
	}
	if s := d.spelt[style]; s != nil && !s.failed {
		return s
	}
	return nil
}

// spell returns nil if there is no room.
func (d *Dictionary) spell(t schema.Type, style text.Style) *speltDictionary {
	const perEntry = 8 // a guess at what quotes, the line feed and a number's digits add
	size := d.Size() + perEntry*d.Len + buffer.Padding
	if d.space != nil && !d.space.HasRoom(2*int64(size)) {
		return nil
	}
	s := &speltDictionary{}
	s.Reset(make([]byte, 0, size))
	s.failed = text.For(t).AddCells(&s.Cells, &d.Values, style) != nil // perhaps on an unused entry
	s.AddNull(style)
	s.Pad()
	s.longest = s.Longest()
	if d.space != nil {
		d.space.Grow(d.key, int64(cap(s.Data)+4*cap(s.Bounds)))
	}
	return s
}
