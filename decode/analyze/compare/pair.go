package compare

import (
	"bytes"
	"context"
	"slices"

	"pqfs/decode/base/buffer"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// pair is the two leaves of one name. It never changes.
type pair struct {
	a, b  leaf
	order int // among a window's pairs
	equality

	// For each definition level of a side, the steps that such an entry has passed.
	passedA, passedB []int
	sameLevels       bool
}

func newPair(a, b leaf) *pair {
	if a.key != nil || b.key != nil {
		return &pair{a: a, b: b}
	}
	p := &pair{a: a, b: b, equality: equalityOf(a.Type, b.Type), passedA: a.stepsPassed(), passedB: b.stepsPassed()}
	p.sameLevels = slices.Equal(p.passedA, p.passedB)
	return p
}

// stepsPassed translates definition levels, which depend on what a writer has made optional.
func (l leaf) stepsPassed() []int {
	passed := make([]int, int(l.MaxDefinition)+1)
	passed[l.MaxDefinition] = l.last.passed + 1
	for s := l.last; s.parent != nil; s = s.parent {
		if s.repetition != meta.Required {
			passed[s.definition-1] = s.passed
		}
	}
	return passed
}

// comparer compares a pair's entries in a window. It is pooled, as a wide file has many small jobs.
type comparer struct {
	*pair
	cursorA, cursorB cursor
	room             room
	marks            marks
	row              int64 // of the window: the one that both cursors have started last

	storedBytes int64 // of the chunks opened

	arena   buffer.Arena
	unequal []int32 // the positions among a block's values that differ

	// twins has, for each entry of A's dictionary, one more than the index of an entry of B's that was found
	// equal. It spares comparing the same two entries again and again.
	twins []int32
}

var comparers buffer.Pool[comparer]

func (c *comparer) start(w *window, p *pair) {
	c.pair = p
	c.room.space = w.a.Space
	if p.a.key == nil {
		c.cursorA.start(w.a, p.a.Index, &c.room)
	}
	if p.b.key == nil {
		c.cursorB.start(w.b, p.b.Index, &c.room)
	}
	c.marks = marks{window: w, last: -1}
	c.row = -1
	c.storedBytes = 0
}

func (c *comparer) close() {
	c.cursorA.close()
	c.cursorB.close()
	c.room.release()
	c.arena.Recycle()
}

// run marks the rows that differ.
func (c *comparer) run(ctx context.Context) error {
	if c.hasConstant() {
		return c.compareConstant(ctx)
	}
	if c.isWhole() {
		return c.compareWhole(ctx, &c.marks)
	}
	a := &c.cursorA
	b := &c.cursorB
	for {
		if err := c.fill(ctx); err != nil {
			return err
		}
		if a.hasEntries() && b.hasEntries() {
			c.compareBlocks()
			continue
		}
		if a.hasEntries() || b.hasEntries() { // one side's last row is longer
			c.marks.add(c.row)
		}
		c.marks.flush()
		return nil
	}
}

// fill gives each cursor entries, unless it has reached the window's end.
func (c *comparer) fill(ctx context.Context) error {
	a := &c.cursorA
	b := &c.cursorB
	for {
		if err := a.fill(ctx); err != nil {
			return inSide(SideA, err)
		}
		if err := b.fill(ctx); err != nil {
			return inSide(SideB, err)
		}
		if !a.needsChunk() && !b.needsChunk() {
			return nil
		}
		if err := c.openChunks(ctx); err != nil {
			return err
		}
	}
}

// openChunks moves the cursors that need it to their next chunks, and past them if they are copies.
func (c *comparer) openChunks(ctx context.Context) error {
	a := &c.cursorA
	b := &c.cursorB
	together := a.needsChunk() && b.needsChunk()
	c.twins = c.twins[:0]
	if a.needsChunk() {
		if err := a.openChunk(ctx); err != nil {
			return inSide(SideA, err)
		}
		c.storedBytes += a.chunk.CompressedSize
	}
	if b.needsChunk() {
		if err := b.openChunk(ctx); err != nil {
			return inSide(SideB, err)
		}
		c.storedBytes += b.chunk.CompressedSize
	}
	if together && c.chunksAreCopies(ctx) {
		c.row += a.chunk.Rows()
		a.passChunk()
		b.passChunk()
	}
	return nil
}

// chunksAreCopies reports whether the chunks just opened have the same bytes with the same meaning, as most
// have when one writer rewrites a table with a few changes. Errors are left for the decoding to meet.
func (c *comparer) chunksAreCopies(ctx context.Context) bool {
	a := &c.cursorA.chunk
	b := &c.cursorB.chunk
	sameMeaning := c.byBytes && c.sameLevels && c.a.Type.Physical == c.b.Type.Physical &&
		c.a.Type.Width == c.b.Type.Width && a.Codec == b.Codec && !a.Encrypted && !b.Encrypted
	sameSize := a.CompressedSize == b.CompressedSize && a.Rows() == b.Rows()
	if !sameMeaning || !sameSize || !c.cursorA.wantsWholeChunk() || !c.cursorB.wantsWholeChunk() {
		return false
	}
	pagesA, errA := a.AllPages(ctx)
	pagesB, errB := b.AllPages(ctx)
	if errA != nil || errB != nil || len(pagesA) == 0 {
		return false
	}
	return slices.EqualFunc(pagesA, pagesB, func(x, y *file.Page) bool {
		if x.Err != nil || y.Err != nil || x.Size != y.Size || c.room.need(ctx, x.Size) != nil {
			return false
		}
		defer c.arena.Recycle()
		storedA, errA := a.Stored(ctx, &c.arena, x)
		storedB, errB := b.Stored(ctx, &c.arena, y)
		return errA == nil && errB == nil && bytes.Equal(storedA, storedB)
	})
}
