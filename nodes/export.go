package nodes

import (
	"context"
	"errors"
	"io"
	"iter"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/query"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

// Rows are cut into parts, which are made side by side, and a part is written a piece at a time.
const (
	pieceText   = vfs.SegmentSize / 2 // small enough for the processor's cache
	partText    = 4 << 20             // large enough that few pages are shared between parts
	fewestRows  = 512                 // in a piece, so that a wide file's columns are not revisited too often
	largestText = 16 << 20            // of a piece, even if that leaves it with fewer rows
	chunkText   = 2 << 10             // what opening a chunk costs, in bytes of text that take as long
	stretchRows = 64 << 10            // that a filter is applied to at once, in a wide table
)

// rowSource is what the rows of one file are written from.
type rowSource struct {
	*file.File
	writer  *record.Writer
	expr    query.Expr  // nil if all rows are wanted
	left    query.Spans // by statistics
	deleted []int64     // by the file's table, in ascending order
}

// export is a file of rows, or one part of it. It is only an address: what it reads from is in the cache.
type export struct {
	open func(context.Context, *cache.Hold) (*rowSource, error)
	rows query.Span // in the file
	pace record.Pace
}

// rowsFile is the file of some rows, or of those among them that match a filter.
func (s *selection) rowsFile(style text.Style, rows query.Span, filter *filterFolder) *vfs.File {
	open := func(ctx context.Context, hold *cache.Hold) (_ *rowSource, err error) {
		source := &rowSource{File: s.File, writer: s.writers[style]()}
		if filter != nil {
			source.expr = filter.expr
		}
		source.left, err = filter.rowsLeft(ctx, hold)
		return source, err
	}
	return s.heavy(func(ctx context.Context, r *vfs.Reading) vfs.Parts {
		if s.noRows != nil {
			return vfs.Failed(s.noRows)
		}
		source, err := open(ctx, &r.Hold)
		if err != nil {
			return vfs.Failed(err)
		}
		return vfs.Headed(source.writer.Header(), export{open: open, rows: rows}.parts(source, record.Parallel))
	})
}

// rowRun is some rows of one row group.
type rowRun struct {
	query.Span // in the file
	group      int
}

// runs yields those of some rows that are left, each run within one row group.
func (s *rowSource) runs(rows query.Span) iter.Seq[rowRun] {
	return func(yield func(rowRun) bool) {
		for span := range s.left.Within(rows) {
			for span.From < span.To {
				group := s.GroupOf(span.From)
				end := min(span.To, s.FirstRow(group+1))
				if !yield(rowRun{query.Span{From: span.From, To: end}, group}) {
					return
				}
				span.From = end
			}
		}
	}
}

// pieceRows is how many of a row group's rows are written at once.
func (s *rowSource) pieceRows(group int) int64 {
	rowSize := s.writer.RowSize(group)
	if !s.writer.PagesFit(group) {
		return max(largestText/rowSize, 1)
	}
	return max(pieceText/rowSize, min(fewestRows, largestText/rowSize), 1)
}

// filtersWideRows reports whether a piece is counted in matching rows. A wide table's pieces have so few
// rows that a lookup would cut one page into many, and decode it for the one with the match on one processor.
func (s *rowSource) filtersWideRows() bool { return s.expr != nil && s.writer.IsWide() }

// stepRows is how many of a row group's rows are looked at for one piece.
func (s *rowSource) stepRows(group int) int64 {
	if s.filtersWideRows() {
		return max(stretchRows, s.pieceRows(group))
	}
	return s.pieceRows(group)
}

// wanted returns the wanted ones of a step of a run, from a row of the file on.
func (s *rowSource) wanted(ctx context.Context, run rowRun, from int64, hold *cache.Hold) (column.Rows, error) {
	first := s.FirstRow(run.group)
	rows := column.Rows{From: from - first, To: min(from+s.stepRows(run.group), run.To) - first}
	rows = rows.Without(s.deleted, first)
	if s.expr == nil || rows.Len() == 0 {
		return rows, nil
	}
	return query.Matcher{File: s.File, Expr: s.expr}.Match(ctx, run.group, rows, hold)
}

// parts cuts the rows into parts of about equal work. If there is only one, it has the given pace.
func (e export) parts(source *rowSource, alone record.Pace) vfs.Parts {
	return func(yield func(vfs.Part, error) bool) {
		part := e
		var size int64 // of the part's text
		count := 0
		for run := range source.runs(e.rows) {
			rowSize := source.writer.RowSize(run.group)
			stepRows := source.stepRows(run.group)
			partRows := max(partText/rowSize/stepRows, 1) * stepRows
			for from := run.From; from < run.To; from += partRows {
				if size >= partText/2 {
					if !yield(part.write, nil) {
						return
					}
					count++
					size = 0
					part.rows.From = from
					part.pace = record.Pace(count % 2)
				}
				part.rows.To = min(from+partRows, run.To)
				size += (part.rows.To-from)*rowSize + chunkText*int64(source.writer.NumColumns())
			}
		}
		if count == 0 {
			part.pace = alone
		}
		if size > 0 {
			yield(part.write, nil)
		}
	}
}

// write is a vfs.Part. A position's Entry is the number of the part's rows that are done or passed over.
func (e export) write(
	ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position,
) ([]byte, vfs.Position, error) {
	source, err := e.open(ctx, &r.Hold)
	if err != nil {
		return nil, vfs.End, err
	}
	s := rowsSegment{
		rowSource: source,
		pace:      e.pace,
		reading:   r,
		out:       dst,
		row:       e.rows.From + from.Entry,
		piece:     from.Piece,
	}
	if source.filtersWideRows() { // its parts are too long to be made side by side
		s.pace = record.Parallel
	}
	full := len(dst) + pieceText/2 // so one whole piece ends a segment, even if it came out smaller than estimated
	for run := range s.runs(query.Span{From: s.row, To: e.rows.To}) {
		s.row = run.From
		for s.row < run.To {
			if len(s.out) >= full {
				return s.out, vfs.Position{Entry: s.row - e.rows.From, Piece: s.piece}, nil
			}
			if err := s.writeNext(ctx, run); err != nil {
				return nil, vfs.End, err
			}
		}
	}
	return s.out, vfs.End, nil
}

// rowsSegment is a segment of an export being written.
type rowsSegment struct {
	*rowSource
	pace    record.Pace
	reading *vfs.Reading
	out     []byte
	row     int64 // the next, in the file
	piece   int   // how many pieces of that row are done, if it is a long one
}

// writeNext writes the wanted ones of a run's next rows, or the next piece of a long row.
func (s *rowsSegment) writeNext(ctx context.Context, run rowRun) (err error) {
	first := s.FirstRow(run.group)
	if s.piece > 0 {
		return s.writeLong(ctx, run.group)
	}
	rows, err := s.wanted(ctx, run, s.row, &s.reading.Hold)
	if err != nil {
		return err
	}
	piece, rest := rows.Split(min(rows.Len(), int(s.pieceRows(run.group))))
	hold := &s.reading.Hold
	if s.pace == record.Parallel && first+rows.From == run.From && first+rows.To == run.To && rest.Len() == 0 {
		hold = nil // no other piece wants these pages
	}
	written := 0
	if piece.Len() > 0 {
		s.out, written, err = s.writer.Append(ctx, s.out, run.group, piece, hold, s.pace)
	}
	s.row = first + rows.To
	if written < rows.Len() {
		s.row = first + rows.At(written)
	}
	if errors.Is(err, record.ErrLongRow) {
		return s.writeLong(ctx, run.group)
	}
	return err
}

func (s *rowsSegment) writeLong(ctx context.Context, group int) (err error) {
	row := s.row - s.FirstRow(group)
	write := func(ctx context.Context, w io.Writer) error {
		return s.writer.WriteLong(ctx, w, group, row, &s.reading.Hold)
	}
	long := vfs.LongText{ID: s.row, Write: write}
	var more bool
	s.out, more, err = s.reading.AppendPiece(ctx, s.out, long, s.piece)
	s.piece++
	if !more {
		s.piece = 0
		s.row++
	}
	return err
}
