package source

import (
	"context"
	"encoding/binary"
	"path"
	"slices"
	"sync"
	"time"
)

// Hive and Trino give parts no extension, so a listing must look into each to know that it is Parquet.
// It looks at the end, and keeps the footer for the Open that follows: one request serves both.

// sniffed holds those footers. Its budget is small, and what does not fit is fetched again.
type sniffed struct {
	mu      sync.Mutex
	objects map[sniffKey]sniffedObject
	bytes   int64
	added   time.Time
}

type sniffKey struct {
	bucket   *bucket
	key, tag string
}

type sniffedObject struct {
	objectState
	seen time.Time
}

func (l *storeLocation) sniffKey() sniffKey {
	return sniffKey{bucket: l.bucket, key: l.key, tag: l.tag}
}

// sniff returns the mark at an object's end if that is Parquet's, or else its first bytes.
func (l *storeLocation) sniff(ctx context.Context) ([]byte, error) {
	if tail := l.sniffedTail(); tail != nil {
		return tail[len(tail)-magicSize:], nil
	}
	if path.Ext(l.key) != "" || l.tag == "" || l.system.sniffIsFull() {
		return l.head(ctx)
	}
	o, err := l.object(ctx)
	if err != nil {
		return nil, err
	}
	const endSize = 4 + magicSize // the footer's length, and the mark
	if len(o.tail) < endSize || !isMagic(o.tail[len(o.tail)-magicSize:]) {
		if int64(len(o.tail)) == o.size {
			return o.tail[:min(magicSize, o.size)], nil
		}
		return l.head(ctx)
	}
	const leastKept = 8 << 10 // a tiny file then needs no other request at all
	end := o.tail[len(o.tail)-endSize:]
	kept := min(max(int64(binary.LittleEndian.Uint32(end))+endSize, leastKept), int64(len(o.tail)))
	o.tail = slices.Clone(o.tail[int64(len(o.tail))-kept:])
	l.keepSniffed(o.objectState)
	return end[endSize-magicSize:], nil
}

// sniffIsFull reports whether there is no room for another footer, after dropping those that are too old to use.
func (s *System) sniffIsFull() bool {
	s.sniffed.mu.Lock()
	defer s.sniffed.mu.Unlock()
	if time.Since(s.sniffed.added) > s.RecheckAfter() {
		s.sniffed.objects = nil
		s.sniffed.bytes = 0
	}
	const budget = 24 << 20 // about 3,000 parts; it comes out of the memory that is set aside for footers
	return s.sniffed.bytes >= budget
}

func (l *storeLocation) keepSniffed(state objectState) {
	all := &l.system.sniffed
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.objects == nil {
		all.objects = map[sniffKey]sniffedObject{}
	}
	all.added = time.Now()
	all.bytes += int64(len(state.tail) - len(all.objects[l.sniffKey()].tail))
	all.objects[l.sniffKey()] = sniffedObject{objectState: state, seen: all.added}
}

func (l *storeLocation) sniffedTail() []byte {
	all := &l.system.sniffed
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.objects[l.sniffKey()].tail
}

// takeSniffed returns the object as a listing has just seen it, or nil. It does so only once, as the next
// Open may come because the object has changed.
func (l *storeLocation) takeSniffed() *remote {
	all := &l.system.sniffed
	all.mu.Lock()
	defer all.mu.Unlock()
	found, ok := all.objects[l.sniffKey()]
	delete(all.objects, l.sniffKey())
	all.bytes -= int64(len(found.tail))
	if !ok || time.Since(found.seen) > l.system.RecheckAfter() {
		return nil
	}
	o := l.system.newRemote(l.getRange)
	o.objectState = found.objectState
	o.watch.asked = found.seen
	o.rememberTail()
	return o
}
