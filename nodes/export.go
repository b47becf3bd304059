package nodes

import (
	"context"
	"iter"

	"pqfs/decode/column"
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
	largestText = 16 << 20
	hugeRow     = 128 << 20 // such rows are written one after another, as each needs several times its size
	chunkText   = 2 << 10   // what opening a chunk costs, in bytes of text that take as long
)

// rowsPart writes some runs of rows. A position is a run, and a number of its rows done.
type rowsPart struct {
	writer *record.Writer
	only   *query.Matcher // if not all rows are wanted
	hold   *column.Hold
	pace   record.Pace
	runs   []rowRun
}

type rowRun struct {
	group               int
	from, to, pieceRows int64
}

// export returns the parts of a file of rows, given by row group and in order.
func (p *parquet) export(style text.Style, only *query.Matcher, rows iter.Seq2[int, column.Rows]) vfs.Parts {
	if p.noRows != nil {
		return vfs.Failed(p.noRows)
	}
	writer := p.writers[style]()
	return vfs.Headed(writer.Header(), func(yield func(vfs.Part, error) bool) {
		next, parts, size := rowsPart{writer: writer, only: only, hold: new(column.Hold)}, 0, int64(0)
		for group, span := range rows {
			rowSize := writer.RowSize(group)
			pieceRows := max(pieceText/rowSize, min(fewestRows, largestText/rowSize), 1)
			partRows := max(partText/rowSize/pieceRows, 1) * pieceRows
			for from := span.From; from < span.To; from += partRows {
				if size >= partText/2 && rowSize < hugeRow {
					if !yield(next.write, nil) {
						return
					}
					parts, size = parts+1, 0
					next.runs, next.pace = nil, record.Pace(parts%2)
				}
				run := rowRun{group, from, min(from+partRows, span.To), pieceRows}
				next.runs, size = append(next.runs, run), size+(run.to-run.from)*rowSize+chunkText*int64(len(p.Schema.Columns))
			}
		}
		if len(next.runs) == 0 {
			return
		}
		if parts == 0 { // nothing runs beside it
			if run := next.runs[0]; len(next.runs) == 1 && run.to-run.from <= run.pieceRows && only == nil {
				next.hold = nil
			}
			next.pace = record.Parallel
		}
		yield(next.write, nil)
	})
}

func (p rowsPart) write(ctx context.Context, dst []byte, from int64) (_ []byte, _ int64, err error) {
	i, done := int(from>>32), int64(uint32(from))
	for start := len(dst); i < len(p.runs); {
		if len(dst)-start >= pieceText/2 {
			return dst, int64(i)<<32 | done, nil
		}
		run := p.runs[i]
		var end int64
		if dst, end, err = p.piece(ctx, dst, run.group, column.Rows{From: run.from + done, To: min(run.from+done+run.pieceRows, run.to)}); err != nil {
			return nil, 0, err
		}
		if done = end - run.from; end == run.to {
			i, done = i+1, 0
		}
	}
	return dst, vfs.End, nil
}

// piece writes the wanted ones of some rows, or of the first of them, and returns how far it got.
func (p rowsPart) piece(ctx context.Context, dst []byte, group int, rows column.Rows) (_ []byte, end int64, err error) {
	if p.only != nil {
		if rows, err = p.only.Match(ctx, group, rows, p.hold); err != nil || rows.Len() == 0 {
			return dst, rows.To, err
		}
	}
	dst, written, err := p.writer.Append(ctx, dst, group, rows, p.hold, p.pace)
	if written < rows.Len() {
		return dst, rows.At(written), err
	}
	return dst, rows.To, err
}
