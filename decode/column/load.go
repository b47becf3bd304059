package column

import (
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
)

var (
	pageKind       = cache.NewKind()
	dictionaryKind = cache.NewKind()
)

// LoadPage returns data page k, which must exist, through the cache. The caller ends its use with
// Keep or Finish. The hold may be nil.
func LoadPage(ctx context.Context, c *file.Chunk, k int, hold *cache.Hold) (*Page, error) {
	p, err := loadLevels(ctx, c, k, hold)
	if err != nil || len(p.Indices) == 0 {
		return p, err
	}
	if p.Dictionary, p.dictionaryPin, err = loadDictionary(ctx, c, hold); err != nil {
		p.Keep(hold)
		return nil, err
	}
	return p, nil
}

// loadLevels is LoadPage without the dictionary.
func loadLevels(ctx context.Context, c *file.Chunk, k int, hold *cache.Hold) (*Page, error) {
	var reserved cache.Charge
	defer reserved.Release() // only once the cache counts the page
	d, pin, err := c.File.Space.Get(ctx, pageKind.Key(c.Group, c.Column.Index, k), func() (*decoded, error) {
		c.PrefetchWithDictionary(ctx, k)
		stored, err := c.Page(ctx, k)
		if err != nil {
			return nil, err
		}
		if reserved, err = reserve(ctx, c, stored, hold, pageKind); err != nil {
			return nil, err
		}
		d := &decoded{}
		return d, d.read(ctx, c, stored)
	})
	if err != nil {
		return nil, err
	}
	p := d.page(c)
	p.pin = pin
	return &p, nil
}

// reserve makes room for decoding a page. If memory is short, the hold gives up the column's earlier pages
// first: a reader who needs this one has done with them.
func reserve(
	ctx context.Context,
	c *file.Chunk,
	stored *file.Page,
	hold *cache.Hold,
	kind cache.Kind,
) (cache.Charge, error) {
	cost := loadCost(c, stored)
	hold.MakeRoom(ctx, c.File.Space, kind.Key(c.Column.Index), cost)
	return c.File.Space.Reserve(ctx, cost)
}

func loadDictionary(ctx context.Context, c *file.Chunk, hold *cache.Hold) (*Dictionary, cache.Pin, error) {
	var reserved cache.Charge
	defer reserved.Release()
	key := dictionaryKind.Key(c.Group, c.Column.Index)
	return c.File.Space.Get(ctx, key, func() (*Dictionary, error) {
		stored, err := dictionaryPage(ctx, c)
		if err != nil {
			return nil, err
		}
		if reserved, err = reserve(ctx, c, stored, hold, dictionaryKind); err != nil {
			return nil, err
		}
		d := &Dictionary{space: c.File.Space, key: key}
		return d, d.read(ctx, c, stored)
	})
}

// LoadEntries is LoadPage for the dictionary, whose entries it shows as a page's values.
func LoadEntries(ctx context.Context, c *file.Chunk, hold *cache.Hold) (*Page, error) {
	stored, err := dictionaryPage(ctx, c)
	if err != nil {
		return nil, err
	}
	d, pin, err := loadDictionary(ctx, c, hold)
	if err != nil {
		return nil, err
	}
	entries := &decoded{entries: Batch{Column: c.Column, Len: d.Len, Values: d.Values}, header: stored, rows: d.Len}
	p := entries.page(c)
	p.dictionaryPin = pin
	return &p, nil
}

// HasDictionary reports whether LoadEntries would decompress nothing.
func HasDictionary(f *file.File, group, column int) bool {
	return f.Space.Has(dictionaryKind.Key(group, column))
}

// Keep ends the use of a page that may be wanted again. The hold may be nil.
func (p *Page) Keep(hold *cache.Hold) {
	hold.Keep(pageKind.Key(p.Column.Index), &p.pin)
	hold.Keep(dictionaryKind.Key(p.Column.Index), &p.dictionaryPin)
}

// Finish ends the use of a page that has been read to its end. Its dictionary is kept for the next.
func (p *Page) Finish(hold *cache.Hold) {
	hold.Finish(pageKind.Key(p.Column.Index), &p.pin)
	hold.Keep(dictionaryKind.Key(p.Column.Index), &p.dictionaryPin)
}
