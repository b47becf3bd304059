package nodes

import (
	"context"
	"slices"
	"sync"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/nodes/vfs"
)

const (
	pagesInARow = 3
	mostWalks   = 16  // readers followed at once
	mostPages   = 128 // ahead of one reader
	mostText    = 24 << 20
	probes      = 8 // in a reader's window
)

// ahead makes page files before a reader who is walking through them asks.
//
// The kernel is handed a prepared page's content along with its folder's listing, and so the
// reader's open never arrives here. Some pages are therefore probes, whose open must arrive.
// Only that moves the window on, so the work stops when the reader does.
type ahead struct {
	source *parquet
	orders []order

	turn  parallel.Lock // guards walks
	walks []*walk       // the most recent first

	mu       sync.Mutex
	prepared map[spot]*vfs.File
	jobs     []job
	workers  int
}

type job struct {
	spot spot
	file *vfs.File
}

// walk is one reader's way through the pages.
type walk struct {
	last   spot
	length int
	orders []order // those that agree with every step so far
	window []expected

	sinceProbe struct{ pages, text int64 }
}

type expected struct {
	spot spot
	text int64
}

func (a *ahead) init(p *parquet) {
	a.source = p
	a.orders = newOrders(p)
	a.prepared = map[spot]*vfs.File{}
}

// file returns a page's values.csv.
func (a *ahead) file(p page) *vfs.File {
	at := spot{group: p.index, column: p.column.Index, page: p.k}
	a.mu.Lock()
	defer a.mu.Unlock()
	if f := a.prepared[at]; f != nil {
		return f
	}
	return a.newFile(at, vfs.Heavy)
}

func (a *ahead) newFile(at spot, cost vfs.Cost) *vfs.File {
	p := a.source
	f := page{chunk{group{parquet: p, index: at.group}, p.Schema.Columns[at.column]}, at.page}.valuesFile()
	f.Cost = cost
	f.Touched = func(ctx context.Context) { a.touch(ctx, at) }
	return f
}

// touch notes that a reader has asked for a page.
func (a *ahead) touch(ctx context.Context, at spot) {
	if a.turn.Lock(ctx) != nil {
		return
	}
	defer a.turn.Unlock()
	i := slices.IndexFunc(a.walks, func(w *walk) bool { return w.last == at || a.advance(w, at) })
	if i < 0 {
		i = slices.IndexFunc(a.walks, func(w *walk) bool { return a.step(ctx, w, at) })
	}
	w := &walk{last: at, length: 1, orders: a.orders}
	if i >= 0 {
		w = a.walks[i]
		a.walks = slices.Delete(a.walks, i, i+1)
	} else if len(a.walks) == mostWalks {
		a.pass(a.walks[mostWalks-1], len(a.walks[mostWalks-1].window))
		a.walks = a.walks[:mostWalks-1]
	}
	a.walks = slices.Insert(a.walks, 0, w)
	if w.length >= pagesInARow {
		a.fill(ctx, w)
	}
}

// advance moves a walk to a page in its window.
func (a *ahead) advance(w *walk, at spot) bool {
	i := slices.IndexFunc(w.window, func(e expected) bool { return e.spot == at })
	if i >= 0 {
		a.pass(w, i+1)
		w.last = at
		w.length = w.length + i + 1
	}
	return i >= 0
}

func (a *ahead) pass(w *walk, pages int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range w.window[:pages] {
		delete(a.prepared, e.spot)
	}
	w.window = w.window[pages:]
}

// step moves a walk to a page that follows all that it expected, in some order.
func (a *ahead) step(ctx context.Context, w *walk, at spot) bool {
	var agreeing []order
	for _, o := range w.orders {
		if o.leadsTo(ctx, w.end(), at) {
			agreeing = append(agreeing, o)
		}
	}
	if agreeing != nil {
		w.last = at
		w.length = w.length + len(w.window) + 1
		w.orders = agreeing
		a.pass(w, len(w.window))
	}
	return agreeing != nil
}

func (w *walk) end() spot {
	if len(w.window) > 0 {
		return w.window[len(w.window)-1].spot
	}
	return w.last
}

// fill extends a walk's window as far as all its orders agree, but no further than it has come.
func (a *ahead) fill(ctx context.Context, w *walk) {
	pages := min(w.length, mostPages)
	budget := min(mostText, a.source.Space.Budget()/8)
	var text int64
	for _, e := range w.window {
		text += e.text
	}
	// Huge pages get one ahead for each processor, as far as the cache has room.
	for len(w.window) < pages && (text < budget || len(w.window) < parallel.Processors() && text < a.source.Space.Budget()/4) {
		next, ok := w.orders[0].next(ctx, w.end())
		for _, o := range w.orders[1:] {
			ok = ok && o.leadsTo(ctx, w.end(), next)
		}
		if !ok {
			break
		}
		size := a.textSize(ctx, next)
		cost := vfs.Prepared
		if size > a.source.Space.Budget()/2 {
			break
		}
		since := &w.sinceProbe
		since.pages = since.pages + 1
		since.text = since.text + size
		if since.pages >= int64(pages/probes) || since.text >= budget/probes {
			since.pages = 0
			since.text = 0
			cost = vfs.Watched
		}
		if !a.prepare(next, cost) {
			break
		}
		w.window = append(w.window, expected{next, size})
		text = text + size
	}
}

// prepare starts making a page, unless another walk has.
func (a *ahead) prepare(at spot, cost vfs.Cost) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.prepared[at] != nil {
		return false
	}
	a.prepared[at] = a.newFile(at, cost)
	a.jobs = append(a.jobs, job{at, a.prepared[at]})
	if a.workers < parallel.Decoders(a.source.Source.Remote()) {
		a.workers++
		go a.work()
	}
	return true
}

func (a *ahead) textSize(ctx context.Context, at spot) int64 {
	if c, err := a.source.Chunk(ctx, at.group, at.column); err == nil {
		if located, _ := c.Locate(ctx, at.page); located != nil {
			return textSize(located)
		}
	}
	return 0
}

func (a *ahead) work() {
	parallel.Yield()
	for {
		a.mu.Lock()
		for len(a.jobs) > 0 && a.prepared[a.jobs[0].spot] != a.jobs[0].file { // the reader has passed it
			a.jobs = a.jobs[1:]
		}
		if len(a.jobs) == 0 {
			a.workers = a.workers - 1
			a.jobs = nil
			a.mu.Unlock()
			return
		}
		next := a.jobs[0].file
		a.jobs = a.jobs[1:]
		a.mu.Unlock()
		_, _ = next.Prepare(cache.Optional(context.Background())) // an error is the reader's to meet
	}
}
