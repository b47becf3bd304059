package column

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"pqfs/decode/base/cache"
)

// Hold keeps the last pages of each column that a long read has used. Its next pieces find them
// decoded however small the cache is, and the pages behind it are recycled at once.
// A nil Hold keeps nothing.
type Hold struct {
	mu      sync.Mutex
	columns map[int][]heldPage
	bytes   int64
	used    bool
	timer   *time.Timer
}

type heldPage struct {
	page *Page
	pin  cache.Pin
}

const (
	holdIdle   = 2 * time.Second
	holdBudget = 64 << 20 // past it, one page a column is kept
)

// Keep takes over a page's pin.
func (h *Hold) Keep(page *Page, pin cache.Pin) {
	if h == nil {
		pin.Release()
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.used = true; h.timer == nil {
		h.columns, h.timer = map[int][]heldPage{}, time.AfterFunc(holdIdle, h.expire)
	}
	held := h.remove(page, cache.Pin.Release)
	held, h.bytes = append(held, heldPage{page, pin}), h.bytes+page.Weight()
	// Pieces are made side by side, so a slower one may still want an earlier page.
	if len(held) > runtime.NumCPU()+2 {
		held = h.drop(held, 0, cache.Pin.Spend)
	}
	for len(held) > 1 && h.bytes > holdBudget {
		if held[0].page.Chunk.Group < page.Chunk.Group-1 {
			held = h.drop(held, 0, cache.Pin.Spend)
		} else {
			held = h.drop(held, 0, cache.Pin.Release)
		}
	}
	h.columns[page.Column.Index] = held
}

// Finish is Keep for a page that has been read to its end.
func (h *Hold) Finish(page *Page, pin cache.Pin) {
	defer pin.Spend()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.columns != nil {
		h.columns[page.Column.Index] = h.remove(page, cache.Pin.Spend)
	}
}

func (h *Hold) remove(page *Page, unpin func(cache.Pin)) []heldPage {
	held := h.columns[page.Column.Index]
	if i := slices.IndexFunc(held, func(p heldPage) bool { return p.page == page }); i >= 0 {
		return h.drop(held, i, unpin)
	}
	return held
}

func (h *Hold) drop(held []heldPage, i int, unpin func(cache.Pin)) []heldPage {
	h.bytes -= held[i].page.Weight()
	unpin(held[i].pin)
	return slices.Delete(held, i, i+1)
}

func (h *Hold) expire() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.used {
		h.used = false
		h.timer.Reset(holdIdle)
		return
	}
	for _, held := range h.columns {
		for _, p := range held {
			p.pin.Release()
		}
	}
	h.columns, h.timer, h.bytes = nil, nil, 0
}
