package compare

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"
)

const (
	// fewestRows keeps a window from being a tiny row group, whose job would cost more than its work.
	fewestRows = 1 << 16
	// mostRows keeps a window's bit for each row within 2 MiB.
	mostRows = 1 << 24
)

// window is a run of rows that lies in one file of each side. Its columns are compared side by side.
type window struct {
	a, b  stretch
	pairs []*pair
	first int64 // in the table
	rows  int64

	allocate sync.Once
	differs  []atomic.Uint64 // a bit for each row; nil if none differs
}

// windowRows chooses where a window ends. A chunk that a window cuts has its dictionary and a page decoded
// twice, so it ends with a row group of the side that has the larger ones.
func windowRows(a, b stretch) int64 {
	left := min(a.rows(), b.rows(), mostRows)
	lastA := a.GroupOf(a.first + min(left, fewestRows) - 1)
	lastB := b.GroupOf(b.first + min(left, fewestRows) - 1)
	if a.RowsIn(lastA) >= b.RowsIn(lastB) {
		return min(left, a.FirstRow(lastA+1)-a.first)
	}
	return min(left, b.FirstRow(lastB+1)-b.first)
}

// inSeries joins short windows that share a file, as when small files are held against one that has merged them.
// One job goes through a series, and so decodes the large file's dictionary and page once, not for each window.
func inSeries(windows []*window) (all [][]*window) {
	first := 0
	for i := 1; i <= len(windows); i++ {
		if i == len(windows) || !windows[i].continues(windows[i-1]) ||
			windows[i].first-windows[first].first >= fewestRows {
			all = append(all, windows[first:i])
			first = i
		}
	}
	return all
}

func (w *window) continues(before *window) bool {
	return len(w.pairs) == len(before.pairs) && (w.a.File == before.a.File || w.b.File == before.b.File)
}

// naming gives a side's error the path of that side's file.
func (w *window) naming(err error) error {
	if failed, ok := errors.AsType[*SideError](err); ok {
		failed.Path = w.a.Path
		if failed.Side == SideB {
			failed.Path = w.b.Path
		}
	}
	return err
}

// differing counts the rows that have been marked.
func (w *window) differing() (rows int64) {
	for i := range w.differs {
		rows += int64(bits.OnesCount64(w.differs[i].Load()))
	}
	return rows
}

// marks collects the rows in which one column differs, in ascending order, for its window.
type marks struct {
	window *window
	count  int64
	first  [mostExamples]int64
	last   int64
	word   uint64 // the bits round last that the window does not have yet
}

func (m *marks) add(row int64) {
	if row == m.last {
		return
	}
	if row>>6 != m.last>>6 {
		m.flush()
	}
	if m.count < mostExamples {
		m.first[m.count] = row
	}
	m.count++
	m.last = row
	m.word |= 1 << (row & 63)
}

// addAll adds the rows at some distances from first, none of which has been added.
func (m *marks) addAll(first int64, distances []int32) {
	for len(distances) > 0 {
		m.add(first + int64(distances[0]))
		distances = distances[1:]
		if m.count < mostExamples {
			continue
		}
		// The others of the same word need only their bits.
		last := m.last
		word := m.word
		n := 0
		for ; n < len(distances) && first+int64(distances[n]) <= last|63; n++ {
			last = first + int64(distances[n])
			word |= 1 << (last & 63)
		}
		m.last = last
		m.word = word
		m.count += int64(n)
		distances = distances[n:]
	}
}

func (m *marks) flush() {
	if m.word == 0 {
		return
	}
	w := m.window
	w.allocate.Do(func() { w.differs = make([]atomic.Uint64, w.rows/64+1) })
	w.differs[m.last>>6].Or(m.word)
	m.word = 0
}
