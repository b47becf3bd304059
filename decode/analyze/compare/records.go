package compare

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
)

// Side is one of the two tables.
type Side int

// The sides.
const (
	SideA Side = iota
	SideB
)

// SideError is an error in reading one of the tables.
type SideError struct {
	Side Side
	Path string // of the file in its table, if that is known
	Err  error
}

func (e *SideError) Error() string { return e.Err.Error() }
func (e *SideError) Unwrap() error { return e.Err }

func inSide(s Side, err error) error { return &SideError{Side: s, Err: err} }

// RecordDiff says how the records of two tables differ. Rows are matched by position, and columns by name.
type RecordDiff struct {
	RowsA     int64 `json:"rows_a"`
	RowsB     int64 `json:"rows_b"`
	Differing int64 `json:"differing_rows"` // of those that both have, in the columns that both have

	Schema   []SchemaChange `json:"schema"`
	Columns  []ColumnCount  `json:"columns"` // that differ, in the most rows first
	Examples []Example      `json:"first"`   // by row, and then by column
}

// ColumnCount is the number of rows in which a column differs.
type ColumnCount struct {
	Column string `json:"column"`
	Rows   int64  `json:"differing_rows"`
}

// Same reports whether the tables have the same rows and columns, with equal values. Their types may differ.
func (d *RecordDiff) Same() bool {
	isOneSided := func(c SchemaChange) bool { return c.A == "" || c.B == "" }
	return d.RowsA == d.RowsB && d.Differing == 0 && !slices.ContainsFunc(d.Schema, isOneSided)
}

// mostExamples is about what leaves room on a screen for the rest.
const mostExamples = 8

// Records compares two tables' records. It tells progress the stored size of what it has read.
func Records(ctx context.Context, a, b Table, progress func(bytes int64)) (*RecordDiff, error) {
	r := &recordWalk{
		a:        side{which: SideA, Table: a},
		b:        side{which: SideB, Table: b},
		progress: progress,
		counts:   map[string]int64{},
		changes:  map[string]bool{},
		diff:     RecordDiff{Schema: []SchemaChange{}, Columns: []ColumnCount{}, Examples: []Example{}},
	}
	defer r.a.close()
	defer r.b.close()
	for more := true; more; {
		windows, err := r.nextWindows(ctx)
		if err != nil {
			return nil, err
		}
		if err := r.compare(ctx, windows); err != nil {
			return nil, err
		}
		r.a.releaseDone()
		r.b.releaseDone()
		more = len(windows) > 0
	}
	return r.finish(ctx)
}

// recordWalk is the state of one call of Records.
type recordWalk struct {
	a, b     side
	row      int64 // of the tables: the first that no window has
	progress func(bytes int64)

	pairs            []*pair
	pairedA, pairedB *file.File      // the files that pairs is for
	changes          map[string]bool // the columns that diff.Schema has

	mu     sync.Mutex // guards counts and cells, while windows are compared
	counts map[string]int64
	cells  []cell // the first that differ in the current windows
	diff   RecordDiff
}

// nextWindows returns enough windows to keep the workers busy, and few enough to bound the memory of
// their footers and their marks. There are none once either side has ended.
func (r *recordWalk) nextWindows(ctx context.Context) (windows []*window, err error) {
	const mostWindows, mostFooterBytes, mostMarks = 64, 32 << 20, 4 * mostRows
	first := r.row
	isFull := func() bool {
		heavy := r.a.doneWeight+r.b.doneWeight > mostFooterBytes
		return len(windows) == mostWindows || r.row-first >= mostMarks || heavy && len(windows) > 0
	}
	for !isFull() {
		if err := r.a.advance(ctx); err != nil {
			return nil, err
		}
		if err := r.b.advance(ctx); err != nil {
			return nil, err
		}
		if err := r.pairColumns(ctx); err != nil {
			return nil, err
		}
		rows := min(r.a.left.rows(), r.b.left.rows())
		if rows == 0 {
			break
		}
		if len(r.pairs) > 0 { // otherwise nothing would test a false count of rows, however large
			rows = windowRows(r.a.left, r.b.left)
		}
		w := &window{pairs: r.pairs, first: r.row, rows: rows}
		w.a = r.a.take(rows)
		w.b = r.b.take(rows)
		windows = append(windows, w)
		r.row += rows
	}
	return windows, nil
}

// pairColumns matches the columns of the sides' current files, and notes how their schemas differ.
func (r *recordWalk) pairColumns(ctx context.Context) error {
	if r.pairedA == r.a.left.File && r.pairedB == r.b.left.File {
		return nil
	}
	r.pairedA = r.a.left.File
	r.pairedB = r.b.left.File
	r.pairs = nil
	unpaired := make(map[string]leaf, len(r.b.leaves))
	for _, b := range r.b.leaves {
		unpaired[b.name] = b
	}
	for _, a := range r.a.leaves {
		b, found := unpaired[a.name]
		delete(unpaired, a.name)
		if found {
			r.addPair(a, b)
		} else if err := r.pairWithNull(ctx, a, &r.b); err != nil {
			return err
		}
	}
	for _, b := range r.b.leaves {
		if _, found := unpaired[b.name]; !found {
			continue
		}
		if err := r.pairWithNull(ctx, b, &r.a); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordWalk) addPair(a, b leaf) {
	p := newPair(a, b)
	p.order = len(r.pairs)
	r.pairs = append(r.pairs, p)
	if !p.hasConstant() { // a key's type is mostly a guess, and a null has none
		r.note(SchemaChange{Column: a.name, A: a.declaration(), B: b.declaration()})
	}
}

// pairWithNull is for a column that the other side's current file lacks.
func (r *recordWalk) pairWithNull(ctx context.Context, l leaf, other *side) error {
	null, found, err := other.nullFor(ctx, l)
	switch {
	case err != nil:
		return err
	case found && other.which == SideB:
		r.addPair(l, null)
	case found:
		r.addPair(null, l)
	case other.which == SideB:
		r.note(SchemaChange{Column: l.name, A: l.declaration()})
	default:
		r.note(SchemaChange{Column: l.name, B: l.declaration()})
	}
	return nil
}

// note records a change, once for a column's type and once for its absence.
func (r *recordWalk) note(change SchemaChange) {
	key := change.Kind() + " " + change.Column
	if change.A != change.B && !r.changes[key] {
		r.changes[key] = true
		r.diff.Schema = append(r.diff.Schema, change)
	}
}

// compare runs a job for each column of each series of windows.
func (r *recordWalk) compare(ctx context.Context, windows []*window) error {
	if len(windows) == 0 {
		return nil
	}
	isRemote := windows[0].a.Source.Remote() || windows[0].b.Source.Remote()
	all := inSeries(windows)
	starts := make([]int, len(all)) // of each series' jobs
	jobs := 0
	for i, series := range all {
		starts[i] = jobs
		jobs += len(series[0].pairs)
	}
	err := parallel.Each(jobs, parallel.Decoders(isRemote), func(job int) error {
		after, _ := slices.BinarySearch(starts, job+1)
		return r.compareColumn(ctx, all[after-1], job-starts[after-1])
	})
	if err != nil {
		return err
	}
	for _, w := range windows {
		r.diff.Differing += w.differing()
	}
	return r.describeCells(ctx)
}

// compareColumn compares the nth pair of each window.
func (r *recordWalk) compareColumn(ctx context.Context, series []*window, n int) error {
	c := comparers.Get()
	defer comparers.Put(c)
	defer c.close()
	for _, w := range series {
		c.start(w, w.pairs[n])
		if err := c.run(ctx); err != nil {
			return w.naming(err)
		}
		r.progress(c.storedBytes)
		if c.marks.count > 0 {
			r.record(c.pair, &c.marks)
		}
	}
	return nil
}

// cell is one row of one column.
type cell struct {
	window *window
	pair   *pair
	row    int64 // of the window
}

func (r *recordWalk) record(p *pair, m *marks) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[p.a.name] += m.count
	for _, row := range m.first[:min(m.count, mostExamples)] {
		r.cells = append(r.cells, cell{window: m.window, pair: p, row: row})
	}
	slices.SortFunc(r.cells, func(x, y cell) int {
		return cmp.Or(cmp.Compare(x.window.first+x.row, y.window.first+y.row), x.pair.order-y.pair.order)
	})
	r.cells = r.cells[:min(len(r.cells), mostExamples-len(r.diff.Examples))]
}

// describeCells reads the values of the first cells again, while their files are still open.
func (r *recordWalk) describeCells(ctx context.Context) error {
	examples := make([]Example, len(r.cells))
	err := parallel.Each(len(examples), parallel.Processors(), func(i int) (err error) {
		examples[i], err = r.cells[i].describe(ctx)
		return err
	})
	r.diff.Examples = append(r.diff.Examples, examples...)
	r.cells = nil
	return err
}

func (r *recordWalk) finish(ctx context.Context) (*RecordDiff, error) {
	if err := r.a.countRest(ctx); err != nil {
		return nil, err
	}
	if err := r.b.countRest(ctx); err != nil {
		return nil, err
	}
	d := &r.diff
	d.RowsA = r.a.rows
	d.RowsB = r.b.rows
	for name, rows := range r.counts {
		d.Columns = append(d.Columns, ColumnCount{Column: name, Rows: rows})
	}
	slices.SortFunc(d.Columns, func(x, y ColumnCount) int {
		return cmp.Or(cmp.Compare(y.Rows, x.Rows), cmp.Compare(x.Column, y.Column))
	})
	return d, nil
}
