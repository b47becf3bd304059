package main

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

// progress shows, on a terminal's stderr, that work which has taken over a second is going on.
type progress struct {
	bytes   atomic.Int64
	waiting atomic.Bool // for the output's reader, which may be a pager that owns the screen

	mu             sync.Mutex
	shown, stopped bool
}

func startProgress(verb string) *progress {
	p := &progress{}
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return p
	}
	go func() {
		start := time.Now()
		last := int64(-1)
		for time.Sleep(time.Second); ; time.Sleep(250 * time.Millisecond) {
			p.mu.Lock()
			if bytes := p.bytes.Load(); !p.stopped && (!p.waiting.Load() || bytes != last && last >= 0) {
				done := "working"
				if bytes > 0 {
					done = humanize.IBytes(uint64(bytes)) + " " + verb
				}
				fmt.Fprintf(os.Stderr, "\r\x1b[Kpqfs: %s, %s\r", done, time.Since(start).Round(time.Second))
				p.shown = true
			}
			last = p.bytes.Load()
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *progress) add(bytes int64) { p.bytes.Add(bytes) }

// above clears the line while show prints.
func (p *progress) above(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	p.shown = false
	show()
}

func (p *progress) stop() { p.above(func() { p.stopped = true }) }
