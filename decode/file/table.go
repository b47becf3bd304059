package file

import (
	"context"
	"sort"
	"sync/atomic"

	"pqfs/decode/base/parallel"
)

// table is what is known so far of a chunk's pages.
type table struct {
	lock parallel.Lock // guards all but whole

	pages      []*Page // from a remote offset index, an entry has no header until one is asked for
	dictionary *Page
	others     []*Page // index pages
	walk       walk
	reused     *Reused // if the chunk is one
	cached     bool    // the chunk is in the cache, which must be told when the table grows

	whole atomic.Pointer[[]byte] // all the bytes of a small chunk
}

// extend finds pages until enough says so or none are left, and then calls use, under the lock.
// Its errors are passing ones: damage is recorded in the pages.
func (c *Chunk) extend(ctx context.Context, enough func(*table) bool, use func(*table)) error {
	t := &c.table
	if err := t.lock.Lock(ctx); err != nil {
		return err
	}
	defer t.lock.Unlock()
	before := t.walk.weight
	defer func() {
		if grown := t.walk.weight - before; t.cached && t.walk.weight > prepaidTableWeight && grown > 0 {
			c.File.Space.Grow(chunkKey(c.Group, c.Column.Index), grown)
		}
	}()
	for !t.walk.done && !enough(t) {
		if err := c.step(ctx); err != nil {
			return c.Wrap(err)
		}
	}
	use(t)
	return nil
}

// never is the "enough" of a caller who needs all pages.
func never(*table) bool { return false }

// Locate returns data page k, perhaps without its header, or nil if there is none.
// Where the pages cannot all be found, the first missing one is there, with Err set.
func (c *Chunk) Locate(ctx context.Context, k int) (p *Page, err error) {
	enough := func(t *table) bool { return k < len(t.pages) }
	err = c.extend(ctx, enough, func(t *table) {
		if k >= 0 && k < len(t.pages) {
			p = t.pages[k]
		}
	})
	return p, err
}

// Count returns the number of data pages.
func (c *Chunk) Count(ctx context.Context) (n int, err error) {
	err = c.extend(ctx, never, func(t *table) { n = len(t.pages) })
	return n, err
}

// Page is Locate with the header read.
func (c *Chunk) Page(ctx context.Context, k int) (*Page, error) {
	p, err := c.Locate(ctx, k)
	if err != nil || p == nil {
		return nil, err
	}
	return c.withHeader(ctx, p, func(t *table, read *Page) { t.pages[k] = read })
}

// Pages returns all data pages, with their headers.
func (c *Chunk) Pages(ctx context.Context) ([]*Page, error) {
	n, err := c.Count(ctx)
	pages := make([]*Page, n)
	for k := 0; k < n && err == nil; k++ {
		if k%headersAtOnce == 0 && c.File.Source.Remote() {
			c.prefetchHeaders(ctx, k, min(k+headersAtOnce, n))
		}
		pages[k], err = c.Page(ctx, k)
	}
	return pages, err
}

// headersAtOnce is how many page headers are fetched side by side, so that they share a round trip's wait.
const headersAtOnce = 32

// prefetchHeaders starts fetching the unread headers of some pages. Errors are left for the reads to meet.
func (c *Chunk) prefetchHeaders(ctx context.Context, from, to int) {
	for k := from; k < to; k++ {
		if p, _ := c.Locate(ctx, k); p != nil && p.Raw == nil {
			c.File.Source.Prefetch(p.Offset, min(p.Size, usualHeader))
		}
	}
}

// LocateDictionary is Locate for the dictionary page.
func (c *Chunk) LocateDictionary(ctx context.Context) (p *Page, err error) {
	started := func(t *table) bool { return t.dictionary != nil || len(t.pages) > 0 }
	err = c.extend(ctx, started, func(t *table) { p = t.dictionary })
	return p, err
}

// Dictionary is Page for the dictionary page.
func (c *Chunk) Dictionary(ctx context.Context) (*Page, error) {
	p, err := c.LocateDictionary(ctx)
	if err != nil || p == nil {
		return nil, err
	}
	return c.withHeader(ctx, p, func(t *table, read *Page) { t.dictionary = read })
}

// AllPages returns the pages of every type: the dictionary, the data pages, then index pages.
func (c *Chunk) AllPages(ctx context.Context) (all []*Page, err error) {
	if all, err = c.Pages(ctx); err != nil {
		return nil, err
	}
	dictionary, err := c.Dictionary(ctx)
	if err != nil {
		return nil, err
	}
	if dictionary != nil {
		all = append([]*Page{dictionary}, all...)
	}
	err = c.extend(ctx, never, func(t *table) { all = append(all, t.others...) })
	return all, err
}

// withHeader reads the header of a page that an offset index located, outside the table's lock. It then
// calls store under the lock, to put the result in the located page's place.
func (c *Chunk) withHeader(ctx context.Context, located *Page, store func(*table, *Page)) (*Page, error) {
	if located.Raw != nil || located.Err != nil {
		return located, nil
	}
	p, err := c.readLocated(ctx, located)
	if err != nil {
		return nil, c.WrapPage(located, err)
	}
	return p, c.extend(ctx, never, func(t *table) { store(t, p) })
}

// Prefetch starts fetching a page's bytes from a remote source.
func (c *Chunk) Prefetch(p *Page) {
	if p != nil {
		c.File.Source.Prefetch(p.Offset, p.Size)
	}
}

// PrefetchWithDictionary asks a remote source for data page k and the dictionary side by side, before
// the page's header says whether it needs one. Errors are left for the reads to meet.
func (c *Chunk) PrefetchWithDictionary(ctx context.Context, k int) {
	if !c.File.Source.Remote() {
		return
	}
	located, _ := c.Locate(ctx, k)
	if c.dictionaryAsked.CompareAndSwap(false, true) {
		dictionary, _ := c.LocateDictionary(ctx)
		c.Prefetch(dictionary)
	}
	c.Prefetch(located)
}

// PageOfRow returns the page in which a row of the row group starts, if the stored row counts
// tell. Otherwise it returns the first page whose count is Unknown, or nil if the pages run out.
func (c *Chunk) PageOfRow(ctx context.Context, row int64) (p *Page, err error) {
	reaches := func(p *Page) bool { return p.FirstRow == Unknown || p.Rows == Unknown || p.FirstRow+p.Rows > row }
	enough := func(t *table) bool { return len(t.pages) > 0 && reaches(t.pages[len(t.pages)-1]) }
	err = c.extend(ctx, enough, func(t *table) {
		k := sort.Search(len(t.pages), func(k int) bool { return reaches(t.pages[k]) })
		if k < len(t.pages) {
			p = t.pages[k]
		}
	})
	return p, err
}
