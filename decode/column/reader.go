package column

import (
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
)

// Reader decodes a chunk's pages one after another, past the cache. It is for one goroutine, and can
// be used for chunk after chunk. Each Open needs a Close.
type Reader struct {
	chunk    *file.Chunk
	reserved cache.Charge

	decoded decoded
	page    Page

	dictionary    Dictionary
	hasDictionary bool
	dictionaryErr error
}

// Open waits until there is room for the largest of the pages that will be read, and for their dictionary.
func (r *Reader) Open(ctx context.Context, c *file.Chunk, pages []*file.Page) (err error) {
	var dictionary, largest int64
	for _, p := range pages {
		if p.Index == file.NotData {
			dictionary += loadCost(c, p)
		} else {
			largest = max(largest, loadCost(c, p))
		}
	}
	r.chunk = c
	r.reserved, err = c.File.Space.Reserve(ctx, dictionary+largest)
	return err
}

// Close frees the last page and the dictionary.
func (r *Reader) Close() {
	r.decoded.Recycle()
	r.dictionary.Recycle()
	r.reserved.Release()
	*r = Reader{}
}

// Dictionary decodes the chunk's dictionary, once.
func (r *Reader) Dictionary(ctx context.Context) (*Dictionary, error) {
	if r.hasDictionary || r.dictionaryErr != nil {
		return &r.dictionary, r.dictionaryErr
	}
	stored, err := dictionaryPage(ctx, r.chunk)
	if err == nil {
		err = r.dictionary.read(ctx, r.chunk, stored)
	}
	r.hasDictionary = err == nil
	r.dictionaryErr = err
	return &r.dictionary, err
}

// Read decodes a data page, which is valid until the next Read or Close.
func (r *Reader) Read(ctx context.Context, stored *file.Page) (page *Page, err error) {
	r.decoded.Recycle()
	r.decoded = decoded{}
	if r.hasDictionary && !stored.Encoding.UsesDictionary() { // writers do not go back to it
		r.dictionary.Recycle()
		r.dictionary = Dictionary{}
		r.hasDictionary = false
	}
	if err := r.decoded.read(ctx, r.chunk, stored); err != nil {
		return nil, err
	}
	r.page = r.decoded.page(r.chunk)
	if len(r.page.Indices) > 0 {
		r.page.Dictionary, err = r.Dictionary(ctx)
	}
	return &r.page, err
}

// EachPage passes on all of a chunk's data pages, past the cache, until visit returns false.
func EachPage(ctx context.Context, c *file.Chunk, visit func(*Page) bool) error {
	pages, err := c.AllPages(ctx)
	if err != nil {
		return err
	}
	var r Reader
	if err := r.Open(ctx, c, pages); err != nil {
		return err
	}
	defer r.Close()
	for _, stored := range pages {
		if stored.Index == file.NotData {
			continue
		}
		page, err := r.Read(ctx, stored)
		if err != nil || !visit(page) {
			return err
		}
	}
	return nil
}
