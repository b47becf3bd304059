package file

import (
	"sync"
	"sync/atomic"

	"pqfs/decode/fault"
)

const mostOverlap = 4

// overlap refuses a file whose chunks all claim the same bytes. Such a file is small, and yet
// would take forever. Each chunk's pages are counted once, so an honest file never comes close.
type overlap struct {
	mu      sync.Mutex
	charged map[int]uint64 // a bit for each chunk
	bytes   atomic.Int64
	over    atomic.Bool
}

func (o *overlap) charge(c *Chunk, p *Page) {
	w := &c.table.walk
	if p.Offset == c.Start() {
		o.mu.Lock()
		n := c.Group*len(c.File.Schema.Columns) + c.Column.Index
		if o.charged == nil {
			o.charged = map[int]uint64{}
		}
		w.first = o.charged[n/64]>>(n%64)&1 == 0
		o.charged[n/64] |= 1 << (n % 64)
		o.mu.Unlock()
	}
	if w.first && o.bytes.Add(p.Size) > mostOverlap*c.File.Source.Size()+1<<20 {
		o.over.Store(true)
	}
}

func (o *overlap) refusal() error {
	if o.over.Load() {
		return fault.Limit.New("the chunks claim the same bytes, past the limit of %d times the file's size", mostOverlap)
	}
	return nil
}
