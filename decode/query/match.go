package query

import (
	"bytes"
	"context"
	"math"
	"sort"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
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
func (m Matcher) Match(ctx context.Context, group int, rows column.Rows, hold *cache.Hold) (column.Rows, error) {
	return m.narrow(ctx, m.Expr, group, rows, hold)
}

func (m Matcher) narrow(
	ctx context.Context, e Expr, group int, rows column.Rows, hold *cache.Hold,
) (_ column.Rows, err error) {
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
		return e.narrow(ctx, c, rows, hold)
	}
	return rows, nil
}

// narrow looks for rows with an entry that is true or, for None, drops those with one that is not false.
func (t *Test) narrow(ctx context.Context, c *file.Chunk, rows column.Rows, hold *cache.Hold) (column.Rows, error) {
	s := chunkSearch{Test: t, chunk: c, hold: hold, set: t.True, onNull: t.NullTrue}
	if t.None {
		s.set = t.False.complement()
		s.onNull = !t.NullFalse
	}
	var arena buffer.Arena
	defer arena.Recycle()
	hits := arena.Bytes(rows.Len())[:0]
	err := column.Scan(ctx, c, rows, hold, func(b *column.Batch) (err error) {
		hits, err = s.appendRows(ctx, hits, b)
		return err
	})
	if err != nil {
		return rows, err
	}
	if t.None {
		for i := range hits {
			hits[i] ^= 1
		}
	}
	return keep(rows, hits), nil
}

// keep returns the rows whose hit is 1.
func keep(rows column.Rows, hits []uint8) column.Rows {
	count := bytes.Count(hits, []byte{1})
	if count == rows.Len() {
		return rows
	}
	// A branch on each hit would be mispredicted. So every row is written, and only a hit moves n past it.
	picked := make([]int32, count+1)
	n := 0
	for i := 0; i < len(hits) && n < count; i++ {
		picked[n] = int32(i)
		n += int(hits[i])
	}
	if rows.Picked != nil {
		for i := range count {
			picked[i] = rows.Picked[picked[i]]
		}
	}
	return column.Rows{From: rows.From, To: rows.To, Picked: picked[:count]}
}

// chunkSearch looks for the entries of one chunk that are in a set.
type chunkSearch struct {
	*Test
	chunk  *file.Chunk
	hold   *cache.Hold
	set    Set
	onNull bool // whether a null is found too
}

// appendRows adds, for each row, whether it has such an entry.
func (s *chunkSearch) appendRows(ctx context.Context, hits []uint8, b *column.Batch) ([]uint8, error) {
	var arena buffer.Arena
	defer arena.Recycle()
	values := arena.Bytes(b.Present())
	switch {
	case b.Dictionary == nil:
		s.test(s.set, values, &b.Values)
	case !s.worthTestingEntries(b):
		s.test(s.set, values, new(b.Resolved(&arena)))
	default:
		if err := s.testByEntries(ctx, values, b); err != nil {
			return nil, err
		}
	}
	return appendByRow(hits, b, values, s.onNull), nil
}

// worthTestingEntries reports whether to test the whole dictionary once, and then only look indices up.
// That does not pay for a few values of a large dictionary, unless it has been done already.
func (s *chunkSearch) worthTestingEntries(b *column.Batch) bool {
	const entriesPerValue = 4 // later batches of the chunk reuse the work
	return b.Dictionary.Len <= entriesPerValue*len(b.Indices) || b.Long() != nil ||
		s.chunk.File.Space.Has(s.entriesKey())
}

// appendByRow turns the hits of a batch's values into those of its rows.
func appendByRow(hits []uint8, b *column.Batch, values []uint8, onNull bool) []uint8 {
	if b.Definition == nil && b.Repetition == nil {
		return append(hits, values...)
	}
	var byLevel [256]uint8 // the hit of an entry that has no value, by its definition level
	for level := range b.Column.MaxDefinition {
		byLevel[level] = uint8(boolInt(onNull && !b.Column.MeansEmptyList(level)))
	}
	for i := range b.Len {
		repetition, definition := b.Levels(i)
		hit := byLevel[definition]
		if definition == b.Column.MaxDefinition {
			hit = values[0]
			values = values[1:]
		}
		if repetition == 0 {
			hits = append(hits, hit)
		} else {
			hits[len(hits)-1] |= hit
		}
	}
	return hits
}

// entryHits is a test's outcome for each entry of a dictionary.
type entryHits []uint8

func (h entryHits) Weight() int64 { return int64(len(h)) }

func (s *chunkSearch) entriesKey() cache.Key { return s.kind.Key(s.chunk.Group) }

func (s *chunkSearch) testByEntries(ctx context.Context, hits []uint8, b *column.Batch) error {
	entries, pin, err := s.chunk.File.Space.Get(ctx, s.entriesKey(), func() (entryHits, error) {
		entries := make(entryHits, b.Dictionary.Len)
		s.test(s.set, entries, &b.Dictionary.Values)
		return entries, nil
	})
	if err != nil {
		return err
	}
	defer s.hold.Keep(s.kind.Key(), &pin)
	for i, index := range b.Indices {
		hits[i] = entries[index]
	}
	return nil
}

// test sets each hit to whether its value is in the set. Values that have no order are compared as text.
func (t *Test) test(set Set, hits []uint8, v *encoding.Values) {
	switch {
	case t.pattern != nil: // a value is never neither true nor false, so None changes nothing here
		wanted := t.Operator == Like || t.Operator == ILike
		for i := range hits {
			hits[i] = uint8(boolInt(t.pattern.matches(v.At(i)) == wanted))
		}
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
