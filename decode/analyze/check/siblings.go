package check

import (
	"fmt"
	"hash/maphash"

	"pqfs/decode/column"
	"pqfs/decode/format/schema"
)

// The columns below one group each store that group's nulls and list lengths, and must agree. Readers
// take them from any one column, and so pair the others' values wrongly. It is enough that each
// column agrees with the next on the deepest group that the two share.

// outlines are hashes of a chunk's levels, as far as it shares them with the column before and after.
type outlines struct{ withPrevious, withNext uint64 }

// outliner hashes the levels that a column shares with a neighbour, whatever its pages are.
type outliner struct {
	shared *schema.Node // nil if they share no group that can be null or repeat
	hash   maphash.Hash
	levels []byte // scratch
}

var outlineSeed = maphash.MakeSeed()

func (o *outliner) reset(s *schema.Schema, column, neighbour int) {
	o.shared = nil
	if neighbour >= 0 && neighbour < len(s.Columns) {
		o.shared = sharedGroup(s.Columns[column], s.Columns[neighbour])
	}
	o.hash.SetSeed(outlineSeed)
}

// sharedGroup returns the deepest group above both columns that has levels, or nil.
func sharedGroup(a, b *schema.Column) *schema.Node {
	for group := a.Parent; group.MaxDefinition > 0; group = group.Parent {
		for other := b.Parent; other.MaxDefinition >= group.MaxDefinition; other = other.Parent {
			if other == group {
				return group
			}
		}
	}
	return nil
}

func (o *outliner) add(b *column.Batch) {
	if o.shared == nil {
		return
	}
	levels := o.levels[:0]
	for i := range b.Len {
		repetition, definition := b.Levels(i)
		if repetition <= o.shared.MaxRepetition {
			levels = append(levels, repetition, min(definition, o.shared.MaxDefinition))
		}
	}
	_, _ = o.hash.Write(levels) // it never fails
	o.levels = levels
}

func (o *outliner) sum() uint64 {
	if o.shared == nil {
		return 0
	}
	return o.hash.Sum64()
}

// siblings reports whether all columns agree with their neighbours.
func (g *groupCheck) siblings() (agree bool) {
	agree = true
	columns := g.file.Schema.Columns
	for i := 1; i < len(g.chunks) && g.rows > 0; i++ {
		previous := g.chunks[i-1]
		c := g.chunks[i]
		if previous.decoded && c.decoded && previous.outlines.withNext != c.outlines.withPrevious {
			agree = false
			claim := fmt.Sprintf("%s and %s are fields of %s",
				columns[i-1].Label(), columns[i].Label(), sharedGroup(columns[i-1], columns[i]).DottedPath())
			g.fault(g.inChunk(i), "levels", claim, "their levels disagree on its lengths or nulls")
		}
	}
	return agree
}
