package file

import (
	"sync/atomic"

	"pqfs/decode/base/fault"
)

// The pages of all chunks may add up to mostOverlap times the file's size, and overlapSlack more, so that
// a small damaged file is never refused.
const (
	mostOverlap  = 4
	overlapSlack = 1 << 20
)

// overlap refuses a file whose chunks all claim the same bytes. Such a file is small, and yet
// would take forever. Each chunk's pages are counted once, so an honest file never comes close.
type overlap struct {
	charged []atomic.Uint64 // a bit for each chunk
	bytes   atomic.Int64
	over    atomic.Bool
}

// charge counts a page that a walk has found. A chunk may be walked many times, and only the first counts.
func (o *overlap) charge(c *Chunk, p *Page) {
	w := &c.table.walk
	if p.Offset == c.Start() {
		w.first = o.markCharged(c.File.firstChunks[c.Group] + c.Column.Index)
	}
	if !w.first {
		return
	}
	total := o.bytes.Add(p.Size)
	if total > mostOverlap*c.File.Source.Size()+overlapSlack {
		o.over.Store(true)
	}
}

// markCharged sets the bit of the file's nth chunk, and reports whether it was clear.
func (o *overlap) markCharged(n int) bool {
	bit := uint64(1) << (n % 64)
	before := o.charged[n/64].Or(bit)
	return before&bit == 0
}

func (o *overlap) refusal() error {
	if o.over.Load() {
		return fault.Limit.New("the chunks claim the same bytes, past the limit of %d times the file's size",
			mostOverlap)
	}
	return nil
}
