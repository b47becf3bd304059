package file

import (
	"slices"

	"pqfs/decode/base/buffer"
)

// Reused is the memory for one chunk after another. A wide file has millions, and allocating for each
// would be a third of a pass over them. It is for one goroutine.
type Reused struct {
	Chunk

	// A small chunk is mostly a dictionary and one page.
	pages     [2]Page
	usedPages int
	list      [1]*Page
	bytes     []byte
}

// Parse makes it a chunk of a file. The pages of the one before, and their stored bytes, are void.
func (r *Reused) Parse(f *File, group, column int) {
	f.ParseChunk(&r.Chunk, group, column)
	r.usedPages = 0
	r.table.reused = r
	r.table.pages = r.list[:0]
}

func (c *Chunk) newPage() *Page {
	r := c.table.reused
	if r == nil || r.usedPages == len(r.pages) {
		return new(Page)
	}
	r.usedPages++
	return &r.pages[r.usedPages-1]
}

// wholeBuffer returns the memory for all the bytes of a small chunk.
func (c *Chunk) wholeBuffer(size int) *[]byte {
	r := c.table.reused
	if r == nil {
		return new(buffer.Get(size))
	}
	r.bytes = slices.Grow(r.bytes[:0], size+buffer.Padding)[:size]
	return &r.bytes
}
