package compare

import (
	"context"

	"pqfs/decode/column"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// In a dataset, a column may have no pages in some file: it is a partition key there, or the file lacks it
// and it is null. Its leaf has a key in place of a Column.

func (p *pair) hasConstant() bool { return p.a.key != nil || p.b.key != nil }

// matcher returns whether a value of a type equals the key, which is not null. A folder's name has no type
// of its own, so month=7 equals both the number and the string.
func (k *Key) matcher(t schema.Type) func(raw []byte) bool {
	own := k.Type
	wanted := k.Raw
	if familyOf(own) != byteStrings || familyOf(t) != byteStrings {
		parsed, exact, err := value.Floor(t, text.Bare(k.Type, k.Raw))
		if err == nil && exact {
			own = t
			wanted = parsed
		}
	}
	e := equalityOf(own, t)
	return func(raw []byte) bool { return e.same(wanted, raw) }
}

func (k *Key) equals(other *Key) bool {
	if k.Raw == nil || other.Raw == nil {
		return k.Raw == nil && other.Raw == nil
	}
	return k.matcher(other.Type)(other.Raw) || other.matcher(k.Type)(k.Raw)
}

func (k *Key) brief() string {
	if k.Raw == nil {
		return nullText
	}
	return brief(k.Type, k.Raw, 0)
}

// againstConstant holds one side's entries against the other's constant.
type againstConstant struct {
	side    Side
	cursor  *cursor
	stored  leaf
	passed  []int
	matches func(raw []byte) bool // nil if the constant is null
	atTop   bool                  // that null is the top-level field's, so an empty list differs from it too
}

func (c *comparer) againstConstant() againstConstant {
	against := againstConstant{side: SideA, cursor: &c.cursorA, stored: c.a}
	constant := c.b
	if c.a.key != nil {
		against = againstConstant{side: SideB, cursor: &c.cursorB, stored: c.b}
		constant = c.a
	}
	against.passed = against.stored.stepsPassed()
	against.atTop = constant.lacksField
	if constant.key.Raw != nil {
		against.matches = constant.key.matcher(against.stored.Type)
	}
	return against
}

// each passes on the entries that differ, each with its row. Value is valid only during the call.
func (a *againstConstant) each(ctx context.Context, visit func(row int64, e entry)) error {
	row := int64(-1)
	for {
		if err := a.cursor.fill(ctx); err != nil {
			return inSide(a.side, err)
		}
		switch {
		case a.cursor.hasEntries():
			block := a.cursor.block(a.cursor.to - a.cursor.from)
			a.cursor.from += block.Len
			row = a.eachIn(&block, row, visit)
		case a.cursor.needsChunk():
			if err := a.cursor.openChunk(ctx); err != nil {
				return inSide(a.side, err)
			}
		default:
			return nil
		}
	}
}

// eachIn takes and returns the row that has started last.
func (a *againstConstant) eachIn(block *column.Batch, row int64, visit func(row int64, e entry)) int64 {
	matched := int32(-1) // the dictionary's entry that has matched last
	for at := (place{Batch: block}); at.entry < block.Len; at.advance() {
		if at.startsRow() {
			row++
		}
		if !at.isValue() {
			passed := a.passed[block.Definition[at.entry]]
			if a.matches != nil || a.atTop && passed > 0 {
				visit(row, entry{passed: passed})
			}
			continue
		}
		if block.Dictionary != nil && block.Indices[at.position] == matched {
			continue
		}
		raw := block.Value(at.position)
		if a.matches == nil || !a.matches(raw) {
			visit(row, entry{isValue: true, value: raw})
		} else if block.Dictionary != nil {
			matched = block.Indices[at.position]
		}
	}
	return row
}

// compareConstant marks the rows that differ.
func (c *comparer) compareConstant(ctx context.Context) error {
	defer c.marks.flush()
	if c.a.key == nil || c.b.key == nil {
		against := c.againstConstant()
		return against.each(ctx, func(row int64, _ entry) { c.marks.add(row) })
	}
	if !c.a.key.equals(c.b.key) {
		for row := range c.marks.window.rows {
			c.marks.add(row)
		}
	}
	return nil
}

// explainConstant says what each side has in a window's one row.
func (c *comparer) explainConstant(ctx context.Context, example *Example) error {
	if c.a.key != nil {
		example.A = c.a.key.brief()
	}
	if c.b.key != nil {
		example.B = c.b.key.brief()
	}
	if c.a.key != nil && c.b.key != nil {
		return nil
	}
	against := c.againstConstant()
	said := &example.A
	if against.side == SideB {
		said = &example.B
	}
	return against.each(ctx, func(_ int64, e entry) {
		switch {
		case *said != "":
		case e.isValue && !against.stored.whole:
			*said = brief(against.stored.Type, e.value, 0)
		case e.isValue || e.passed > 0:
			*said = presentText
		default:
			*said = nullText
		}
	})
}
