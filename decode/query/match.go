package query

import (
	"bytes"
	"context"
	"math"
	"sort"
	"weak"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/text"
)

// Matcher finds the rows of one file that a filter matches. It is safe for concurrent use.
type Matcher struct {
	File *file.File
	Expr Expr
}

// Match narrows rows of a row group to those that match. Each part of an AND reads only the pages
// that hold rows which the parts before it have left.
func (m Matcher) Match(ctx context.Context, group int, rows column.Rows, hold *column.Hold) (column.Rows, error) {
	return m.narrow(ctx, m.Expr, group, rows, hold)
}

func (m Matcher) narrow(ctx context.Context, e Expr, group int, rows column.Rows, hold *column.Hold) (_ column.Rows, err error) {
	switch e := e.(type) {
	case And:
		for i := 0; i < len(e) && rows.Len() > 0 && err == nil; i++ {
			rows, err = m.narrow(ctx, e[i], group, rows, hold)
		}
		return rows, err
	case Or:
		hits := make([]uint8, rows.To-rows.From)
		for _, part := range e {
			matched, err := m.narrow(ctx, part, group, rows, hold)
			if err != nil {
				return rows, err
			}
			for n := range matched.Len() {
				hits[matched.At(n)-rows.From] = 1
			}
		}
		return keep(column.Rows{From: rows.From, To: rows.To}, hits), nil
	case *Test:
		c, err := m.File.Chunk(ctx, group, e.Column.Index)
		if err != nil {
			return rows, err
		}
		var arena buffer.Arena
		defer arena.Recycle()
		hits := arena.Bytes(rows.Len())[:0]
		err = column.Scan(ctx, c, rows, hold, func(b *column.Batch) error {
			hits = e.appendRows(hits, b, &arena)
			return nil
		})
		if err != nil {
			return rows, err
		}
		for i := 0; e.None && i < len(hits); i++ {
			hits[i] ^= 1
		}
		return keep(rows, hits), nil
	}
	return rows, nil
}

// keep returns the rows whose hit is 1.
func keep(rows column.Rows, hits []uint8) column.Rows {
	count := bytes.Count(hits, []byte{1})
	if count == rows.Len() {
		return rows
	}
	picked, n := make([]int32, count+1), 0
	for i := 0; i < len(hits) && n < count; i++ {
		picked[n] = int32(i)
		n += int(hits[i])
	}
	for i := 0; rows.Picked != nil && i < count; i++ {
		picked[i] = rows.Picked[picked[i]]
	}
	return column.Rows{From: rows.From, To: rows.To, Picked: picked[:count]}
}

// appendRows adds, for each row, whether an entry is true or, for None, whether one is not false.
func (t *Test) appendRows(hits []uint8, b *column.Batch, arena *buffer.Arena) []uint8 {
	set, onNull := t.True, t.NullTrue
	if t.None {
		set, onNull = t.False.complement(), !t.NullFalse
	}
	values := arena.Bytes(b.Present())
	switch d := b.Dictionary; {
	case d == nil:
		t.test(set, values, &b.Values)
	case d.Len > 4*len(b.Indices) && b.MostSize() < 1<<20 && !t.knows(d):
		t.test(set, values, new(b.Resolved(arena)))
	default:
		entries := t.ofEntries(set, d)
		for i, index := range b.Indices {
			values[i] = entries[index]
		}
	}
	if b.Definition == nil && b.Repetition == nil {
		return append(hits, values...)
	}
	var byLevel [256]uint8
	for level := range b.Column.MaxDefinition {
		byLevel[level] = uint8(boolInt(onNull && !b.Column.MeansEmptyList(level)))
	}
	for i := range b.Len {
		repetition, definition := b.Levels(i)
		hit := byLevel[definition]
		if definition == b.Column.MaxDefinition {
			hit, values = values[0], values[1:]
		}
		if repetition == 0 {
			hits = append(hits, hit)
		} else {
			hits[len(hits)-1] |= hit
		}
	}
	return hits
}

// tested is the outcome for each entry of the dictionary that a test met last.
type tested struct {
	dictionary weak.Pointer[column.Dictionary]
	hits       []uint8
}

func (t *Test) knows(d *column.Dictionary) bool {
	last := t.last.Load()
	return last != nil && last.dictionary.Value() == d
}

func (t *Test) ofEntries(set Set, d *column.Dictionary) []uint8 {
	if last := t.last.Load(); last != nil && last.dictionary.Value() == d {
		return last.hits
	}
	hits := make([]uint8, d.Len)
	t.test(set, hits, &d.Values)
	t.last.Store(&tested{weak.Make(d), hits})
	return hits
}

func (t *Test) test(set Set, hits []uint8, v *encoding.Values) {
	switch {
	case set.order.Keyed():
		set.testKeys(hits, v)
	case set.order.Defined():
		for i := range hits {
			hits[i] = uint8(boolInt(set.Has(v.At(i))))
		}
	default:
		for i := range hits {
			hits[i] = uint8(boolInt(set.Has([]byte(text.Bare(t.Column.Type, v.At(i))))))
		}
	}
}

// testKeys counts the cuts that each value has passed: an odd number is a hit.
func (s Set) testKeys(hits []uint8, v *encoding.Values) {
	// A pass over the values for each cut has no branches, and beats a search up to about here.
	const fewCuts = 24
	var block [512]int64
	firsts := s.firstKeys()
	clear(hits)
	for from := 0; from < len(hits); from += len(block) {
		keys := block[:min(len(block), len(hits)-from)]
		s.order.Keys(keys, v, from)
		flipped := hits[from : from+len(keys)]
		if len(firsts) > fewCuts {
			for i, key := range keys {
				passed := sort.Search(len(firsts), func(n int) bool { return firsts[n] > key })
				flipped[i] = uint8(passed % 2)
			}
			continue
		}
		for _, first := range firsts {
			for i, key := range keys {
				flipped[i] ^= uint8(boolInt(key >= first))
			}
		}
	}
}

// firstKeys returns the least key past each cut. A cut after the greatest key has none.
func (s Set) firstKeys() []int64 {
	firsts := make([]int64, 0, len(s.cuts))
	for _, c := range s.cuts {
		switch {
		case c.value == nil:
			firsts = append(firsts, math.MinInt64)
		case !c.after:
			firsts = append(firsts, s.order.Key(c.value))
		case s.order.Key(c.value) < math.MaxInt64:
			firsts = append(firsts, s.order.Key(c.value)+1)
		}
	}
	return firsts
}
