package file

import (
	"sync/atomic"

	"pqfs/decode/base/fault"
)

const mostOverlap = 4

// overlap refuses a file whose chunks all claim the same bytes. Such a file is small, and yet
// would take forever. Each chunk's pages are counted once, so an honest file never comes close.
type overlap struct {
	charged []atomic.Uint64 // a bit for each chunk
	bytes   atomic.Int64
	over    atomic.Bool
}

func (o *overlap) charge(c *Chunk, p *Page) {
	w := &c.table.walk
	if p.Offset == c.Start() {
		n := c.File.firstChunks[c.Group] + c.Column.Index
		w.first = o.charged[n/64].Or(1<<(n%64))>>(n%64)&1 == 0
	}
	if w.first && o.bytes.Add(p.Size) > mostOverlap*c.File.Source.Size()+1<<20 {
		o.over.Store(true)
	}
}

func (o *overlap) refusal() error {
	if o.over.Load() {
		return fault.Limit.New(
			"the chunks claim the same bytes, past the limit of %d times the file's size",
			mostOverlap,
		)
	}
	return nil
}
