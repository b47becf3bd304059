package compare

import (
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
)

// cursor reads one column of some rows of a file, across row groups, a page at a time. Two files' pages
// end in different places, so neither can drive the comparison as column.Scan would. It is for one
// goroutine, which must close it.
type cursor struct {
	file   *file.File
	column int
	room   *room

	row, end int64 // the first of the file's rows that no page has started yet, and the end of those wanted

	chunk          file.Chunk
	reader         column.Reader
	inChunk        bool
	chunkRow       int64 // the file's row that the chunk's next page starts with; below row while seeking
	chunkEnd       int64 // the end of the wanted rows in this chunk
	nextPage       int
	seeking        bool // the first wanted row of the chunk is still ahead
	dictionaryCost int64

	page     *column.Page
	from, to int   // its entries that are left, up to the next deleted row
	pageRow  int64 // the first that starts in it or after it
	pageEnd  int   // the end of its wanted entries

	deleted   []int64 // those still ahead
	nextRow   int64   // the first that starts at or after to, while any are
	inDeleted bool    // the entries at to may be the rest of a deleted row
}

// start keeps the open chunk and its page, if the rows go on in it.
func (c *cursor) start(rows stretch, column int, r *room) {
	goesOn := c.page != nil && c.file == rows.File && c.column == column &&
		rows.first >= c.pageRow && rows.first < rows.FirstRow(c.chunk.Group+1)
	c.file = rows.File
	c.column = column
	c.room = r
	c.row = rows.first
	c.end = rows.end
	c.deleted = rows.deleted
	c.nextRow = rows.first
	c.inDeleted = false
	if !goesOn {
		c.close()
		return
	}
	c.seek(c.pageRow)
	c.keepWanted()
}

// seek begins the search for the first wanted row of the open chunk, at a page that starts with some row.
func (c *cursor) seek(pageRow int64) {
	c.inChunk = true
	c.seeking = true
	c.chunkRow = pageRow
	c.chunkEnd = min(c.file.FirstRow(c.chunk.Group+1), c.end)
}

// close frees the page and the dictionary. The cursor can be started again.
func (c *cursor) close() {
	c.reader.Close()
	c.inChunk = false
	c.page = nil
	c.from = 0
	c.to = 0
	c.pageEnd = 0
}

func (c *cursor) hasEntries() bool { return c.from < c.to }

// needsChunk reports, after fill, whether the next entries are in another row group.
func (c *cursor) needsChunk() bool { return !c.hasEntries() && c.row < c.end }

// openChunk goes to the chunk that has the next row.
func (c *cursor) openChunk(ctx context.Context) error {
	c.close()
	group := c.file.GroupOf(c.row)
	c.file.ParseChunk(&c.chunk, group, c.column)
	if c.chunk.Err != nil {
		return c.chunk.Err
	}
	c.nextPage = 0
	c.seek(c.file.FirstRow(group))
	c.chunk.PrefetchWithDictionary(ctx, 0)
	dictionary, err := c.chunk.Dictionary(ctx)
	if err != nil {
		return err
	}
	c.dictionaryCost = 0
	if dictionary != nil {
		c.dictionaryCost = c.cost(dictionary)
	}
	return c.reader.Open(ctx, &c.chunk, nil) // the room stands in for the reader's own reservation
}

// wantsWholeChunk reports, after openChunk, whether all of the chunk's rows are to be read.
func (c *cursor) wantsWholeChunk() bool {
	return c.chunkEnd-c.row == c.chunk.Rows() && len(c.deleted) == 0
}

// passChunk leaves the open chunk unread.
func (c *cursor) passChunk() {
	c.row = c.chunkEnd
	c.inChunk = false
}

// cost is about the memory that decoding a page takes.
func (c *cursor) cost(p *file.Page) int64 {
	const levelsAndIndex = 6
	perEntry := int64(levelsAndIndex)
	if !p.Encoding.UsesDictionary() {
		perEntry += int64(max(c.chunk.Column.Type.Width, 0))
	}
	return p.Size + int64(p.UncompressedSize) + int64(p.NumValues)*perEntry
}

// fill reads pages until there are entries, or the chunk has no more that are wanted.
func (c *cursor) fill(ctx context.Context) error {
	for !c.hasEntries() && (c.inChunk || c.to < c.pageEnd) {
		if c.to < c.pageEnd {
			c.nextRun()
			continue
		}
		// The last row of a repeated column may go on in a page that starts no other.
		if c.row == c.chunkEnd && c.chunk.Column.MaxRepetition == 0 {
			c.inChunk = false
			break
		}
		if err := c.readPage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) readPage(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stored, err := c.chunk.Page(ctx, c.nextPage)
	if err != nil {
		return err
	}
	if stored == nil {
		c.inChunk = false
		return c.checkEnd()
	}
	c.nextPage++
	isFlat := c.chunk.Column.MaxRepetition == 0
	if isFlat && stored.IsData() && c.chunkRow+int64(stored.NumValues) <= c.row {
		c.chunkRow += int64(stored.NumValues)
		return nil
	}
	c.chunk.PrefetchWithDictionary(ctx, c.nextPage)
	if err := c.room.need(ctx, c.dictionaryCost+c.cost(stored)); err != nil {
		return err
	}
	c.page, err = c.reader.Read(ctx, stored)
	if err != nil {
		return err
	}
	if c.chunkRow == c.file.FirstRow(c.chunk.Group) && rowStart(&c.page.Batch, 0) > 0 {
		return c.chunk.WrapPage(stored, fault.Corrupt.New("the chunk starts in the middle of a row"))
	}
	c.keepWanted()
	return nil
}

func (c *cursor) checkEnd() error {
	if c.row == c.chunkEnd {
		return nil
	}
	held := c.chunkRow - c.file.FirstRow(c.chunk.Group)
	return c.chunk.Wrap(fault.Corrupt.New("its pages hold %d rows, and the row group claims %d", held, c.chunk.Rows()))
}

// keepWanted narrows a page that has just been read to the entries of the wanted rows.
func (c *cursor) keepWanted() {
	entries := &c.page.Batch
	first := c.chunkRow
	c.pageRow = first
	c.chunkRow += int64(entries.Rows())
	c.from = 0
	c.pageEnd = entries.Len
	if c.seeking {
		c.from = rowStart(entries, c.row-first)
		c.seeking = c.chunkRow <= c.row
	}
	if c.chunkRow > c.chunkEnd {
		c.pageEnd = rowStart(entries, c.chunkEnd-first)
		c.inChunk = false
	}
	c.row = max(c.row, min(c.chunkRow, c.chunkEnd))
	c.to = c.from // nextRun gives them out
}

// nextRun passes the entries of deleted rows, and takes those that follow, up to the next such row.
func (c *cursor) nextRun() {
	startsRow := func(entry int) bool { return c.page.Repetition == nil || c.page.Repetition[entry] == 0 }
	isNextDeleted := func() bool { return len(c.deleted) > 0 && c.deleted[0] == c.nextRow }
	for c.from = c.to; c.from < c.pageEnd; c.from++ {
		if startsRow(c.from) {
			c.inDeleted = isNextDeleted()
		}
		if !c.inDeleted {
			break
		}
		if startsRow(c.from) {
			c.deleted = c.deleted[1:]
			c.nextRow++
		}
	}
	if len(c.deleted) == 0 {
		c.to = c.pageEnd
		return
	}
	for c.to = c.from; c.to < c.pageEnd; c.to++ {
		if !startsRow(c.to) {
			continue
		}
		if isNextDeleted() {
			return
		}
		c.nextRow++
	}
}

// rowStart is the entry at which the nth row of some entries starts, or their number if there is none.
func rowStart(b *column.Batch, n int64) int {
	if b.Repetition == nil {
		return int(min(n, int64(b.Len)))
	}
	for entry, level := range b.Repetition {
		if level != 0 {
			continue
		}
		if n == 0 {
			return entry
		}
		n--
	}
	return b.Len
}

// block returns the next entries, of which there must be some: at most so many, and few enough to stay in
// the processor's cache.
func (c *cursor) block(most int) column.Batch { return c.page.Block(c.from, min(c.to, c.from+most)) }

// room counts the memory of two cursors' pages. Each cannot reserve its own, since a reservation may wait
// for all others to end.
type room struct {
	space   *cache.Space
	charge  cache.Charge
	perSide int64
}

// need makes sure that either side may hold so many bytes.
func (r *room) need(ctx context.Context, bytes int64) (err error) {
	if bytes <= r.perSide {
		return nil
	}
	r.charge.Release()
	r.perSide = bytes
	r.charge, err = r.space.Reserve(ctx, 2*bytes)
	return err
}

func (r *room) release() {
	r.charge.Release()
	*r = room{}
}
