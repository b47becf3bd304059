package column

import (
	"context"
	"sync"
	"sync/atomic"
	"weak"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Dictionary is a decoded dictionary page.
type Dictionary struct {
	encoding.Values
	longest int

	uses  atomic.Int64
	mu    sync.Mutex
	spelt [text.NumStyles]*speltDictionary
	grow  func(bytes int64)
}

// speltDictionary has a cell for each entry, and then one for null.
type speltDictionary struct {
	text.Cells
	longest int
	failed  bool
}

// Weight is that of the entries.
func (d *Dictionary) Weight() int64 { return int64(200 + cap(d.Data) + 4*len(d.Bounds)) }

// DecodeDictionary decodes a dictionary page.
func DecodeDictionary(d *encoding.Decoder, h *meta.PageHeader, c *schema.Column) (*Dictionary, error) {
	if h.Encoding != meta.Plain && h.Encoding != meta.PlainDictionary {
		return nil, fault.Unsupported.New("unsupported encoding %s for a dictionary", h.Encoding)
	}
	if err := checkCount(h.NumValues, d.Left()); err != nil {
		return nil, err
	}
	dictionary := &Dictionary{Values: d.Values(meta.Plain, c.Type, h.NumValues), longest: c.Type.Width}
	if d.Err() != nil {
		return nil, d.Err()
	}
	for i := 1; i < len(dictionary.Bounds); i++ {
		dictionary.longest = max(dictionary.longest, int(dictionary.Bounds[i]-dictionary.Bounds[i-1]-dictionary.Gap))
	}
	return dictionary, nil
}

// ReadDictionary decodes a chunk's dictionary into arena, past the cache.
func ReadDictionary(ctx context.Context, c *file.Chunk, arena *buffer.Arena, checkCRC bool) (*Dictionary, error) {
	located, err := c.LocateDictionary(ctx)
	if err != nil {
		return nil, err
	}
	c.Prefetch(located)
	p, err := c.Dictionary(ctx)
	if err != nil {
		return nil, err
	} else if p == nil {
		return nil, c.Wrap(fault.Corrupt.New("a page has dictionary indices, but the chunk has no dictionary"))
	}
	data, err := c.Data(ctx, arena, p, checkCRC)
	if err != nil {
		return nil, err
	}
	dictionary, err := DecodeDictionary(encoding.NewDecoder(arena, data), &p.PageHeader, c.Column)
	if err != nil {
		return nil, c.WrapPage(p, err)
	}
	return dictionary, nil
}

func dictionaryKey(group, column int) cache.Key {
	return cache.Key{Kind: cache.Dictionary, A: int32(group), B: int32(column)}
}

// HasDictionary reports whether LoadDictionary would decompress nothing.
func HasDictionary(f *file.File, group, column int) bool {
	return f.Space.Has(dictionaryKey(group, column))
}

// LoadDictionary returns a chunk's dictionary through the cache.
func LoadDictionary(ctx context.Context, c *file.Chunk) (*Dictionary, error) {
	state, key, space := stateOf(c), dictionaryKey(c.Group, c.Column.Index), c.File.Space
	dictionary, pin, err := cache.Get(ctx, space, key, func() (*Dictionary, error) {
		if last := state.dictionary.Load(); last != nil {
			if alive := last.Value(); alive != nil { // evicted, but a page in use still has it
				return alive, nil
			}
		}
		dictionary, err := ReadDictionary(ctx, c, nil, !c.File.Options.IgnoreChecksums)
		if err == nil {
			dictionary.grow = func(bytes int64) { space.Grow(key, bytes) }
			if dictionary.Weight() > 4096 {
				state.dictionary.Store(new(weak.Make(dictionary)))
			}
		}
		return dictionary, err
	})
	if err == nil {
		pin.Release()
	}
	return dictionary, err
}

// cells returns all entries spelt, once more values have been asked for than there are entries.
// Until then, spelling each value by itself is less work.
func (d *Dictionary) cells(t schema.Type, style text.Style, wanted int) *speltDictionary {
	const largest = 64 << 20
	if d.uses.Add(int64(wanted)) <= int64(d.Len) || len(d.Data) > largest {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.spelt[style]
	if s == nil {
		s = &speltDictionary{}
		s.Reset(make([]byte, 0, d.Size()+8*d.Len+buffer.Padding))
		s.failed = text.For(t).AddCells(&s.Cells, &d.Values, style) != nil // perhaps on an unused entry
		s.AddNull(style)
		s.Pad()
		if s.longest, d.spelt[style] = s.Longest(), s; d.grow != nil {
			d.grow(int64(cap(s.Data) + 4*cap(s.Bounds)))
		}
	}
	if s.failed {
		return nil
	}
	return s
}
