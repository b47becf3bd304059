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

const (
	progressDelay    = time.Second
	progressInterval = 250 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

func startProgress(verb string) *progress {
	p := &progress{}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		go p.run(verb)
	}
	return p
}

// run redraws the line for as long as the process lives.
func (p *progress) run(verb string) {
	start := time.Now()
	last := int64(-1) // the bytes at the last round
	time.Sleep(progressDelay)
	for {
		p.mu.Lock()
		bytes := p.bytes.Load()
		moving := last >= 0 && bytes != last // so the reader is no pager that waits for a key
		if !p.stopped && (moving || !p.waiting.Load()) {
			done := "working"
			if bytes > 0 {
				done = humanize.IBytes(uint64(bytes)) + " " + verb
			}
			fmt.Fprintf(os.Stderr, clearLine+"pqfs: %s, %s\r", done, time.Since(start).Round(time.Second))
			p.shown = true
		}
		last = p.bytes.Load()
		p.mu.Unlock()
		time.Sleep(progressInterval)
	}
}

func (p *progress) add(bytes int64) { p.bytes.Add(bytes) }

// above clears the line while show prints.
func (p *progress) above(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(os.Stderr, clearLine)
	}
	p.shown = false
	show()
}

func (p *progress) stop() { p.above(func() { p.stopped = true }) }
