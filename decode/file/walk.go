package file

import (
	"cmp"
	"context"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

const (
	usualHeader = 512      // the first try at a header; only long statistics make one larger
	smallChunk  = 16 << 10 // a chunk up to this size is read whole, once
)

// Estimates of memory, in bytes, for the cache.
const (
	walkedPageWeight   = 250  // a Page, without its header's bytes
	locatedPageWeight  = 350  // a Page from the offset index, with the header that it may get
	prepaidTableWeight = 1000 // Chunk.Weight allows for a table of this much
)

// walk is the state of the search for a chunk's pages, which goes from header to header.
type walk struct {
	started, done bool
	offset        int64               // of the next header
	values, rows  int64               // found so far; rows may be Unknown
	lostCount     bool                // a header was passed over, so values is too low
	index         []meta.PageLocation // if the offset index has been read and tiles the chunk
	indexRead     bool
	prefetched    int64 // the end of what has been asked for
	weight        int64 // of the pages found
	first         bool  // no earlier walk has been charged for this chunk
}

// step adds a page to the table, or ends the walk.
func (c *Chunk) step(ctx context.Context) error {
	w := &c.table.walk
	if !w.started {
		if err := c.startWalk(ctx); err != nil || w.done {
			return err
		}
	}
	valuesLeft := w.values < c.NumValues && !w.lostCount
	bytesLeft := w.offset < c.Start()+c.CompressedSize && w.offset > 0
	// Real files understate either total. But when only one says to go on, the next chunk's
	// pages must not be taken for this one's.
	if !valuesLeft && !bytesLeft || valuesLeft != bytesLeft && c.atNextChunk(w.offset) {
		if valuesLeft {
			c.addMissing(fault.Corrupt.New("the chunk ends after %d of its %d values", w.values, c.NumValues))
		}
		w.finish()
		return nil
	}
	c.prefetchForWalk()
	p, err := c.readHeader(ctx, w.offset, len(c.table.pages))
	switch {
	case fault.Passing(err):
		return err
	case err == nil:
		return c.add(ctx, p)
	case !valuesLeft && !w.lostCount: // all values are found: the rest is no page
		w.finish()
		return nil
	}
	return c.passOver(ctx, err)
}

// prefetchForWalk keeps a remote source from costing a round trip for each page. It asks for as much again
// as the walk has covered, so that a walk that stops early has fetched little.
func (c *Chunk) prefetchForWalk() {
	const leastAhead, mostAhead = 256 << 10, 4 << 20
	w := &c.table.walk
	if w.offset < w.prefetched || c.table.whole.Load() != nil {
		return
	}
	covered := w.offset - c.Start()
	left := c.CompressedSize - covered
	size := min(left, max(leastAhead, covered), mostAhead)
	c.File.Source.Prefetch(w.offset, size)
	w.prefetched = w.offset + size
}

func (w *walk) finish() {
	w.done = true
	w.index = nil
}

// startWalk takes a short cut if there is one: a small chunk is read whole, and a remote chunk's pages are
// taken from its offset index.
func (c *Chunk) startWalk(ctx context.Context) error {
	t := &c.table
	f := c.File
	t.walk.offset = c.Start()
	if err := cmp.Or(c.Err, f.overlap.refusal()); err != nil {
		t.pages = []*Page{{Offset: c.Start(), FirstRow: Unknown, Rows: Unknown, Err: err}}
		t.walk.done = true
		return nil
	}
	switch size := c.CompressedSize; {
	case size > 0 && size <= smallChunk && f.within(c.Start(), size) == nil:
		whole := c.wholeBuffer(int(size))
		if err := f.Source.ReadAt(ctx, *whole, c.Start()); err != nil {
			return err
		}
		t.whole.Store(whole)
	case f.Source.Remote():
		if err := c.consultIndex(ctx); err != nil {
			return err
		}
		if t.walk.index != nil {
			c.adoptIndex()
		}
	}
	t.walk.started = true
	return nil
}

// atNextChunk reports whether offset has reached the chunk after this one, or the footer.
func (c *Chunk) atNextChunk(offset int64) bool {
	f := c.File
	group := c.Group
	column := c.Column.Index + 1
	if column == len(f.Schema.Columns) {
		group++
		column = 0
	}
	if group < len(f.RowGroups) && column < f.RowGroups[group].NumChunks() {
		next := meta.ParseColumnChunk(f.RowGroups[group].RawChunk(column))
		if next.Start() > c.Start() && offset >= next.Start() {
			return true
		}
	}
	return offset >= f.Trailer.Offset
}

// add lists a page whose header has been read, and moves the walk past it.
func (c *Chunk) add(ctx context.Context, p *Page) error {
	t := &c.table
	w := &c.table.walk
	switch {
	case p.Type == meta.IndexPage:
		t.others = append(t.others, p)
		p.Index = NotData
	case p.Type == meta.DictionaryPage && t.dictionary == nil && len(t.pages) == 0:
		t.dictionary = p
		p.Index = NotData
	case p.Type == meta.DictionaryPage:
		c.addMissing(fault.Corrupt.New("a dictionary page follows other pages"))
		w.finish()
		return nil
	default:
		if err := c.numberRows(ctx, p); err != nil {
			return err
		}
		w.values += int64(p.NumValues)
		t.pages = append(t.pages, p)
	}
	c.File.overlap.charge(c, p)
	w.offset += p.Size
	w.weight += int64(walkedPageWeight + len(p.Raw))
	return nil
}

// numberRows sets what can be known of a page's rows without decompressing it.
func (c *Chunk) numberRows(ctx context.Context, p *Page) error {
	w := &c.table.walk
	switch {
	case c.Column.MaxRepetition == 0:
		p.Rows = int64(p.NumValues)
	case p.Type == meta.DataPageV2:
		p.Rows = int64(p.NumRows)
	default:
		if err := c.consultIndex(ctx); err != nil {
			return err
		}
		if p.Index < len(w.index) && w.index[p.Index].Offset == p.Offset {
			p.Rows = c.located(p.Index).Rows
		}
	}
	p.FirstRow = w.rows
	if p.Rows == Unknown || w.rows == Unknown {
		w.rows = Unknown
	} else {
		w.rows += p.Rows
	}
	return nil
}

// addMissing lists the page that should be at the walk's offset, as one that cannot be read.
func (c *Chunk) addMissing(cause error) {
	t := &c.table
	p := &Page{Index: len(t.pages), Offset: t.walk.offset, FirstRow: t.walk.rows, Rows: Unknown}
	p.Err = c.WrapPage(p, cause)
	t.pages = append(t.pages, p)
}

// passOver records a header that cannot be read, and goes on where the offset index says.
func (c *Chunk) passOver(ctx context.Context, cause error) error {
	if err := c.consultIndex(ctx); err != nil {
		return err
	}
	t := &c.table
	w := &c.table.walk
	k := len(t.pages)
	switch {
	case k < len(w.index) && w.index[k].Offset == w.offset:
		p := c.located(k)
		p.Err = c.WrapPage(p, cause)
		t.pages = append(t.pages, p)
		w.offset = p.Offset + p.Size
		w.rows = p.FirstRow + p.Rows
		w.lostCount = true
	case w.offset == c.Start() && c.firstDataOffset() > w.offset:
		p := c.locatedDictionary()
		p.Err = c.WrapPage(p, cause)
		t.dictionary = p
		w.offset = p.Offset + p.Size
	default:
		c.addMissing(cause)
		w.finish()
	}
	return nil
}

// consultIndex reads the offset index once, and keeps it only if it tiles the chunk.
func (c *Chunk) consultIndex(ctx context.Context) error {
	w := &c.table.walk
	if w.indexRead {
		return nil
	}
	index, err := c.ReadOffsetIndex(ctx)
	if fault.Passing(err) {
		return err
	}
	w.indexRead = true
	if err == nil && index != nil && c.tiles(index.Pages) {
		w.index = index.Pages
	}
	return nil
}

// tiles reports whether pages follow each other without a gap to the chunk's end, with their rows in
// order.
func (c *Chunk) tiles(pages []meta.PageLocation) bool {
	if len(pages) == 0 || pages[0].FirstRow != 0 || pages[0].Offset < c.Start() {
		return false
	}
	offset := pages[0].Offset
	row := int64(0)
	for _, p := range pages {
		if p.Offset != offset || p.Size <= 0 || p.FirstRow < row || p.FirstRow > c.Rows() ||
			c.File.within(p.Offset, p.Size) != nil {
			return false
		}
		offset += p.Size
		row = p.FirstRow
	}
	return offset == c.Start()+c.CompressedSize
}

// located is data page k as the offset index has it.
func (c *Chunk) located(k int) *Page {
	index := c.table.walk.index
	end := c.Rows()
	if k+1 < len(index) {
		end = index[k+1].FirstRow
	}
	return &Page{
		Index:    k,
		Offset:   index[k].Offset,
		Size:     index[k].Size,
		FirstRow: index[k].FirstRow,
		Rows:     end - index[k].FirstRow,
	}
}

func (c *Chunk) firstDataOffset() int64 {
	if index := c.table.walk.index; index != nil {
		return index[0].Offset
	}
	return min(c.DataPageOffset, c.File.Trailer.Offset)
}

// locatedDictionary takes the bytes before the first data page for the dictionary page.
func (c *Chunk) locatedDictionary() *Page {
	return &Page{
		Index:    NotData,
		Offset:   c.Start(),
		Size:     c.firstDataOffset() - c.Start(),
		FirstRow: Unknown,
		Rows:     Unknown,
	}
}

// adoptIndex fills the table from the offset index, which spares a remote source the walk.
func (c *Chunk) adoptIndex() {
	t := &c.table
	if c.firstDataOffset() > c.Start() {
		t.dictionary = c.locatedDictionary()
	}
	for k := range t.walk.index {
		t.pages = append(t.pages, c.located(k))
	}
	t.walk.weight += int64(locatedPageWeight * len(t.pages))
	t.walk.finish()
}
