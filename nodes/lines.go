package nodes

import (
	"context"
	"io"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

// lines is a part with a line for each entry of some pages, or of a dictionary.
type lines struct {
	first      pageFolder
	count      int  // of pages
	withLevels bool // each value follows its row, its levels and its dictionary index
}

// write is a vfs.Part. A position's Page counts from l.first, and its Entry is within that page.
func (l lines) write(ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
	s := linesSegment{lines: l, reading: r, out: dst, at: from}
	for {
		if err := s.writePage(ctx); err != nil {
			return nil, vfs.End, err
		}
		if s.at.Page == l.count {
			return s.out, vfs.End, nil
		}
		if len(s.out) >= vfs.SegmentSize {
			return s.out, s.at, nil
		}
	}
}

// linesSegment is a segment of lines being written.
type linesSegment struct {
	lines
	reading *vfs.Reading
	out     []byte
	at      vfs.Position
	row     int64 // with levels: the file's row that the last entry written belongs to
}

func (s *linesSegment) current() pageFolder {
	return pageFolder{s.first.chunkFolder, s.first.k + s.at.Page}
}

// writePage goes on to the current page's end, or until the segment is full.
func (s *linesSegment) writePage(ctx context.Context) error {
	hold := &s.reading.Hold
	decoded, err := s.current().load(ctx, hold)
	if err != nil {
		return err
	}
	finished := false
	defer func() {
		if finished {
			decoded.Finish(hold)
		} else {
			decoded.Keep(hold)
		}
	}()
	if err := s.findRow(ctx, decoded); err != nil {
		return err
	}
	for s.at.Entry < int64(decoded.Len) {
		if err := s.writeBlock(ctx, decoded); err != nil {
			return err
		}
		if len(s.out) >= vfs.SegmentSize && s.at.Entry < int64(decoded.Len) {
			return nil
		}
	}
	finished = true
	s.at = vfs.Position{Page: s.at.Page + 1}
	return nil
}

// findRow sets s.row for a segment that may start in the middle of a page, and even of a row. It counts
// back from the page's last row, by the rows that start in the rest of the page.
func (s *linesSegment) findRow(ctx context.Context, decoded *column.Page) error {
	if !s.withLevels {
		return nil
	}
	span, err := decoded.Span(ctx)
	rest := decoded.Slice(int(s.at.Entry), decoded.Len)
	s.row = s.first.FirstRow(s.first.index) + span.To - 1 - int64(rest.Rows())
	return err
}

var cellBounds buffer.Pool[text.Cells]

func (s *linesSegment) writeBlock(ctx context.Context, decoded *column.Page) (err error) {
	block := decoded.Block(int(s.at.Entry), decoded.Len)
	if block.Long() != nil {
		return s.writeLong(ctx, &block)
	}
	cells := cellBounds.Get()
	defer cellBounds.Put(cells)
	if s.withLevels {
		cells.Reset(nil)
		err = block.AddCells(cells, text.Line)
		s.writeWithLevels(&block, cells)
	} else {
		cells.Reset(s.out)
		err = block.AddCells(cells, text.Line)
		s.out = cells.Data
	}
	cells.Data = nil
	s.at.Entry += int64(block.Len)
	if err != nil {
		return decoded.Chunk.WrapPage(decoded.Stored, err)
	}
	return nil
}

func (s *linesSegment) writeWithLevels(b *column.Batch, cells *text.Cells) {
	values := 0
	for i := range cells.Len() {
		s.out, values = s.appendLevels(s.out, b, i, values)
		s.out = append(s.out, cells.At(i)...)
		s.out = append(s.out, '\n')
	}
}

// appendLevels writes the fields that come before the value of entry i. Null entries have no dictionary
// index, so it takes the number of values before this entry, and returns the number before the next.
func (s *linesSegment) appendLevels(dst []byte, b *column.Batch, i, values int) ([]byte, int) {
	repetition, definition := b.Levels(i)
	if repetition == 0 {
		s.row++
	}
	for _, n := range [...]int64{s.row, int64(repetition), int64(definition)} {
		dst = append(text.AppendInt(dst, n), ',')
	}
	if b.Dictionary != nil && definition == b.Column.MaxDefinition {
		dst = text.AppendInt(dst, int64(b.Indices[values]))
		values++
	}
	return append(dst, ','), values
}

// writeLong writes the next piece of a long value's line. The text outlives this call, and so loads
// the page for itself.
func (s *linesSegment) writeLong(ctx context.Context, block *column.Batch) (err error) {
	var start []byte
	if s.withLevels {
		start, _ = s.appendLevels(nil, block, 0, 0)
	}
	type entryAddress struct {
		page  pageFolder
		entry int
	}
	at := entryAddress{s.current(), int(s.at.Entry)}
	write := func(ctx context.Context, w io.Writer) error { return at.page.writeLongLine(ctx, w, start, at.entry) }
	long := vfs.LongText{ID: at, Write: write}
	var more bool
	s.out, more, err = s.reading.AppendPiece(ctx, s.out, long, s.at.Piece)
	s.at.Piece++
	if !more {
		s.at.Piece = 0
		s.at.Entry++
	}
	return err
}

func (p pageFolder) writeLongLine(ctx context.Context, w io.Writer, start []byte, entry int) error {
	decoded, err := p.load(ctx, nil)
	if err != nil {
		return err
	}
	defer decoded.Keep(nil)
	if _, err := w.Write(start); err != nil {
		return err
	}
	value := decoded.Slice(entry, entry+1)
	if err := text.For(p.column.Type).Write(w, value.Long(), text.Line); err != nil {
		return decoded.Chunk.WrapPage(decoded.Stored, err)
	}
	_, err = w.Write([]byte{'\n'})
	return err
}
