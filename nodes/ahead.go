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
	pagesInARow = 3       // before work starts; two may be neighbours by chance
	mostTrails  = 16      // readers followed at once
	mostPages   = 128     // ahead of one reader
	textPerJob  = 4 << 20 // ahead of one reader; more would only be memory that is no longer warm
	probes      = 4       // in a reader's window, so that it is refilled well before it runs out
)

// ahead makes page files before a reader who is walking through them asks.
//
// The kernel is handed a prepared page's content along with its folder's listing, and so the
// reader's open never arrives here. Some pages are therefore probes, whose open must arrive.
// Only that moves the window on, so the work stops when the reader does.
//
// It is safe to share. Whoever needs both locks takes turn first.
type ahead struct {
	source *parquet
	orders []pageOrder

	turn   parallel.Lock  // guards trails
	trails []*readerTrail // the most recent first

	mu       sync.Mutex // guards the rest
	prepared map[spot]*vfs.File
	jobs     []job
	workers  int
}

type job struct {
	spot spot
	file *vfs.File
}

// readerTrail is one reader's way through the pages. Requests are not matched to readers by who sent
// them: one belongs to the trail that it continues.
type readerTrail struct {
	last   spot
	length int         // in pages
	orders []pageOrder // those that agree with every step so far
	window []expected  // the pages after last that have been prepared

	sinceProbe struct{ pages, text int64 } // added to the window since its last probe
}

type expected struct {
	spot spot
	text int64 // its estimated size
}

func (a *ahead) init(p *parquet) {
	a.source = p
	a.orders = newOrders(p)
	a.prepared = map[spot]*vfs.File{}
}

// file returns a page's values.csv.
func (a *ahead) file(p pageFolder) *vfs.File {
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
	chunk := chunkFolder{groupFolder{parquet: p, index: at.group}, p.Schema.Columns[at.column]}
	f := pageFolder{chunk, at.page}.valuesFile()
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
	trail := a.takeTrail(ctx, at)
	a.trails = slices.Insert(a.trails, 0, trail)
	if trail.length >= pagesInARow {
		a.fill(ctx, trail)
	}
}

// takeTrail removes from the list the trail that a page continues, and moves it on to that page.
// If there is none, it starts one, in place of the oldest if need be.
func (a *ahead) takeTrail(ctx context.Context, at spot) *readerTrail {
	for i, trail := range a.trails {
		if trail.last == at || a.advance(trail, at) {
			a.trails = slices.Delete(a.trails, i, i+1)
			return trail
		}
	}
	for i, trail := range a.trails {
		if a.step(ctx, trail, at) {
			a.trails = slices.Delete(a.trails, i, i+1)
			return trail
		}
	}
	if len(a.trails) == mostTrails {
		oldest := a.trails[mostTrails-1]
		a.pass(oldest, len(oldest.window))
		a.trails = a.trails[:mostTrails-1]
	}
	return &readerTrail{last: at, length: 1, orders: a.orders}
}

// advance moves a trail to a page, if that is in its window.
func (a *ahead) advance(trail *readerTrail, at spot) bool {
	i := slices.IndexFunc(trail.window, func(e expected) bool { return e.spot == at })
	if i >= 0 {
		a.pass(trail, i+1)
		trail.last = at
		trail.length += i + 1
	}
	return i >= 0
}

// pass drops the first pages of a trail's window, which its reader no longer needs.
func (a *ahead) pass(trail *readerTrail, pages int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range trail.window[:pages] {
		delete(a.prepared, e.spot)
	}
	trail.window = trail.window[pages:]
}

// step moves a trail to a page, if in one of its orders that comes right after the window.
func (a *ahead) step(ctx context.Context, trail *readerTrail, at spot) bool {
	var agreeing []pageOrder
	for _, o := range trail.orders {
		if o.leadsTo(ctx, trail.end(), at) {
			agreeing = append(agreeing, o)
		}
	}
	if agreeing != nil {
		trail.last = at
		trail.length += len(trail.window) + 1
		trail.orders = agreeing
		a.pass(trail, len(trail.window))
	}
	return agreeing != nil
}

func (trail *readerTrail) end() spot {
	if len(trail.window) > 0 {
		return trail.window[len(trail.window)-1].spot
	}
	return trail.last
}

// next returns the page after the window, if all the trail's orders agree on it.
func (trail *readerTrail) next(ctx context.Context) (spot, bool) {
	next, ok := trail.orders[0].next(ctx, trail.end())
	for _, o := range trail.orders[1:] {
		ok = ok && o.leadsTo(ctx, trail.end(), next)
	}
	return next, ok
}

// fill extends a trail's window. That is never longer than the trail, so a reader who stops wastes
// at most as much work as it has used.
func (a *ahead) fill(ctx context.Context, trail *readerTrail) {
	pages := min(trail.length, mostPages)
	cacheSize := a.source.Space.Budget()
	mostText := textPerJob * int64(parallel.Decoders(a.source.Source.Remote()))
	usualText := min(mostText, cacheSize/8) // leaves the cache room for other readers
	var text int64
	for _, e := range trail.window {
		text += e.text
	}
	for len(trail.window) < pages {
		// Huge pages would leave processors idle, so they may take up to a quarter of the cache.
		hasIdleProcessor := len(trail.window) < parallel.Processors()
		hasRoom := text < usualText || hasIdleProcessor && text < cacheSize/4
		if !hasRoom {
			return
		}
		next, ok := trail.next(ctx)
		if !ok {
			return
		}
		size := a.textSize(ctx, next)
		if size > cacheSize/2 { // it would push out the page that is being read
			return
		}
		cost := vfs.Prepared
		since := &trail.sinceProbe
		since.pages++
		since.text += size
		if since.pages >= int64(pages/probes) || since.text >= usualText/probes {
			since.pages = 0
			since.text = 0
			cost = vfs.Watched
		}
		if !a.prepare(next, cost) {
			return
		}
		trail.window = append(trail.window, expected{next, size})
		text += size
	}
}

// prepare starts making a page, unless another trail has.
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
	for f := a.nextJob(); f != nil; f = a.nextJob() {
		_, _ = f.Prepare(cache.Optional(context.Background())) // an error is the reader's to meet
	}
}

// nextJob returns a file that is still wanted. If there is none, it counts the calling worker as gone.
func (a *ahead) nextJob() *vfs.File {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.jobs) > 0 {
		next := a.jobs[0]
		a.jobs = a.jobs[1:]
		if a.prepared[next.spot] == next.file { // otherwise the reader has passed it
			return next.file
		}
	}
	a.workers--
	a.jobs = nil
	return nil
}
