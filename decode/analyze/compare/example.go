package compare

import (
	"context"
	"slices"
	"strconv"
	"unicode/utf8"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Example is the first place in which one row of one column differs.
type Example struct {
	Row    int64  `json:"row"`
	Column string `json:"column"`
	Path   string `json:"path"` // the column with the positions in its lists, or the field above it that differs

	// A and B are for people: cut if long, and safe on a terminal.
	A string `json:"a"`
	B string `json:"b"`
}

// What an example says of something that is not a plain value.
const (
	nullText    = "null"
	emptyText   = "[]"
	absentText  = "absent" // the list has ended
	presentText = "present"
)

// describe walks a row that is known to differ, up to the first entries that do.
func (at cell) describe(ctx context.Context) (Example, error) {
	w := at.window
	oneRow := &window{a: w.a.only(at.row), b: w.b.only(at.row), rows: 1}
	example := Example{Row: w.first + at.row, Column: at.pair.a.name, Path: at.pair.a.name}
	if at.pair.isWhole() && !at.pair.hasConstant() {
		err := at.pair.explainWhole(ctx, &example, oneRow)
		return example, err
	}
	c := comparers.Get()
	defer comparers.Put(c)
	c.start(oneRow, at.pair)
	defer c.close()
	if c.hasConstant() {
		err := c.explainConstant(ctx, &example)
		return example, err
	}
	positions := make([]int, c.a.MaxRepetition) // in each list, of the last entry that was the same
	for {
		if err := c.fill(ctx); err != nil {
			return example, err
		}
		a := c.cursorA.entry(c.passedA)
		b := c.cursorB.entry(c.passedB)
		if a.ended && b.ended { // the source has changed since
			return example, nil
		}
		// Of two entries that continue different lists, the one in the deeper list comes first in the row.
		repetition := max(a.repetition, b.repetition)
		a.ended = a.ended || a.repetition < repetition
		b.ended = b.ended || b.repetition < repetition
		if repetition > 0 {
			positions[repetition-1]++
			clear(positions[repetition:])
		}
		if a.ended || b.ended || a.passed != b.passed || a.isValue && !c.same(a.value, b.value) {
			c.explain(&example, a, b, positions)
			return example, nil
		}
	}
}

// entry is one entry of a row, or the row's end.
type entry struct {
	ended, isValue bool
	repetition     uint8
	passed         int
	value          []byte // valid until the cursor is filled again
}

// entry takes the cursor's next entry.
func (c *cursor) entry(passed []int) entry {
	if !c.hasEntries() {
		return entry{ended: true}
	}
	b := c.page.Slice(c.from, c.from+1)
	c.from++
	repetition, definition := b.Levels(0)
	e := entry{repetition: repetition, passed: passed[definition], isValue: b.Present() == 1}
	if e.isValue {
		e.value = b.Value(0)
	}
	return e
}

// steps lists the way to a leaf, from the top.
func (l leaf) steps() (steps []*step) {
	for s := l.last; s.parent != nil; s = s.parent {
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// explain names the highest step at which two entries part, and says what each side has there.
func (p *pair) explain(example *Example, a, b entry, positions []int) {
	steps := p.a.steps()
	last := len(steps) - 1
	parting := min(a.passed, b.passed, last)
	if a.ended || b.ended {
		parting = elementStep(steps, max(a.repetition, b.repetition))
	}
	example.Path = pathWithPositions(steps[:parting+1], positions)
	common := 0
	if a.isValue && b.isValue {
		common = commonPrefix(a.value, b.value)
	}
	say := func(e entry, t schema.Type) string {
		switch {
		case e.ended:
			return absentText
		case e.passed == parting && steps[parting].repetition == meta.Repeated:
			return emptyText
		case e.passed == parting:
			return nullText
		case parting == last:
			return brief(t, e.value, common)
		case steps[parting].repetition == meta.Repeated:
			return "[...]"
		case e.passed == parting+1 && steps[e.passed].repetition == meta.Repeated:
			return emptyText
		case steps[parting+1].repetition == meta.Repeated:
			return "[...]"
		}
		return presentText
	}
	example.A = say(a, p.a.Type)
	example.B = say(b, p.b.Type)
}

// elementStep finds the element of the list that a repetition level continues.
func elementStep(steps []*step, repetition uint8) int {
	for i, s := range steps {
		if s.repetition != meta.Repeated {
			continue
		}
		if repetition <= 1 {
			return i + 1
		}
		repetition--
	}
	return len(steps) - 1
}

// pathWithPositions writes tags[] as tags[2].
func pathWithPositions(steps []*step, positions []int) (path string) {
	for _, s := range steps {
		if s.parent.repetition == meta.Repeated {
			path += "[" + strconv.Itoa(positions[0]) + "]"
			positions = positions[1:]
		} else {
			path += s.suffix
		}
	}
	return shortened(path)
}

func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// brief spells a value. Of a long string it shows the part where it leaves the other, after common bytes.
func brief(t schema.Type, raw []byte, common int) string {
	const shownBefore, shown = 8, 24 // in bytes; two values and their place must fit on a line
	if familyOf(t) != byteStrings || t.Kind == meta.UUID || t.Kind == meta.Interval || t.IsGeometry() {
		return text.Brief(t, raw)
	}
	from := 0
	if common >= shown {
		from = common - shownBefore
	}
	to := min(from+shown, len(raw))
	if t.IsString() {
		from = runeStart(raw, from)
		to = runeStart(raw, to)
	}
	t.Width = schema.Variable
	spelt := "'" + text.Printable(text.Bare(t, raw[from:to])) + "'"
	if from > 0 {
		spelt = "..." + spelt
	}
	if to < len(raw) {
		spelt += "..."
	}
	return spelt
}

// runeStart moves an offset forward to the start of a character.
func runeStart(raw []byte, at int) int {
	for limit := min(at+utf8.UTFMax-1, len(raw)); at < limit && !utf8.RuneStart(raw[at]); {
		at++
	}
	return at
}
