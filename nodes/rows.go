package nodes

import (
	"context"
	_ "embed" // the README file
	"sort"
	"strings"

	"pqfs/decode/column"
	"pqfs/decode/filter"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

//go:embed readme/rows.txt
var rowsReadme []byte

var rowStyles = map[string]text.Style{"csv": text.CSV, "jsonl": text.JSON}

const sampleRows = 10

var rowsTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: func(p *parquet) vfs.Node { return fixed(p.Space, rowsReadme) }},
	{Name: "head.csv", Make: func(p *parquet) vfs.Node { return p.namedRows("head.csv") }},
	{Name: "tail.csv", Make: func(p *parquet) vfs.Node { return p.namedRows("tail.csv") }},
	{Name: "all.csv", Unlisted: true, Make: func(p *parquet) vfs.Node { return p.namedRows("all.csv") }},
	{Name: "all.jsonl", Unlisted: true, Make: func(p *parquet) vfs.Node { return p.namedRows("all.jsonl") }},
}

func (p *parquet) rows() vfs.Node {
	return &vfs.Open{Dir: rowsTable.Of(p), Other: func(_ context.Context, name string) (vfs.Node, error) {
		if node := p.namedRows(name); node != nil {
			return node, nil
		}
		return nil, vfs.ErrNotFound
	}}
}

// namedRows returns the file of rows/ with this name, or nil.
func (p *parquet) namedRows(name string) vfs.Node {
	stem, extension, _ := strings.Cut(name, ".")
	style, known := rowStyles[extension]
	switch total := p.Rows(); {
	case !known:
		return nil
	case stem == "all":
		return p.rowRange(style, 0, total)
	case stem == "head":
		return p.rowRange(style, 0, min(sampleRows, total))
	case stem == "tail":
		return p.rowRange(style, max(total-sampleRows, 0), total)
	}
	firstName, lastName, isRange := strings.Cut(stem, "-")
	if !isRange {
		lastName = firstName
	}
	first, firstOK := vfs.Number(firstName)
	last, lastOK := vfs.Number(lastName)
	if !firstOK || !lastOK || first > last || first >= p.Rows() {
		return nil
	}
	return p.rowRange(style, first, min(last, p.Rows()-1)+1)
}

// export is one file of rows.
type export struct {
	*parquet
	writer *record.Writer
	hold   *column.Hold
	only   *filter.Matcher // if not all rows are wanted
	parts  int
}

func (p *parquet) newExport(style text.Style) *export {
	return &export{parquet: p, writer: p.writers[style](), hold: new(column.Hold)}
}

// rowRange is the file of the rows from first up to end.
func (p *parquet) rowRange(style text.Style, first, end int64) *vfs.File {
	return p.heavy(func(context.Context) vfs.Parts {
		e := p.newExport(style)
		return vfs.Headed(e.writer.Header(), func(yield func(vfs.Part, error) bool) {
			group := sort.Search(len(p.RowGroups), func(i int) bool { return p.FirstRow(i+1) > first })
			for ; group < len(p.RowGroups) && p.FirstRow(group) < end; group++ {
				start := p.FirstRow(group)
				rows := column.Rows{From: max(first-start, 0), To: min(end-start, p.RowsIn(group))}
				if !e.yieldParts(group, rows, int64(rows.Len()) == end-first, yield) {
					return
				}
			}
		})
	})
}

const (
	pieceText   = vfs.SegmentSize / 2 // small enough for the processor's cache
	partText    = 4 << 20             // large enough that few pages are shared between parts
	fewestRows  = 512                 // in a piece, so that a wide file's columns are not revisited too often
	largestText = 8 << 20
)

// yieldParts cuts rows into parts. Alone says that they are all the rows of the file.
func (e *export) yieldParts(group int, rows column.Rows, alone bool, yield func(vfs.Part, error) bool) bool {
	rowSize := e.writer.RowSize(group)
	pieceRows := max(pieceText/rowSize, min(fewestRows, largestText/rowSize), 1)
	partRows := max(partText/rowSize/pieceRows, 1) * pieceRows
	for from := rows.From; from < rows.To; from += partRows {
		pace, hold := record.Pace(e.parts%2), e.hold
		if e.parts++; alone && int64(rows.Len()) <= partRows {
			pace = record.Parallel
			if int64(rows.Len()) <= pieceRows && e.only == nil {
				hold = nil
			}
		}
		if !yield(e.part(group, from, min(from+partRows, rows.To), pieceRows, hold, pace), nil) {
			return false
		}
	}
	return true
}

// part writes the rows from first up to end. A position is a number of rows done.
func (e *export) part(group int, first, end, pieceRows int64, hold *column.Hold, pace record.Pace) vfs.Part {
	return func(ctx context.Context, dst []byte, from int64) (_ []byte, _ int64, err error) {
		row := first + from
		for start := len(dst); row < end && len(dst)-start < pieceText/2; {
			rows := column.Rows{From: row, To: min(row+pieceRows, end)}
			if e.only != nil {
				if rows, err = e.only.Match(ctx, group, rows, hold); err != nil {
					return nil, 0, err
				}
			}
			if row = rows.To; rows.Len() == 0 {
				continue
			}
			var written int
			if dst, written, err = e.writer.Append(ctx, dst, group, rows, hold, pace); err != nil {
				return nil, 0, err
			} else if written < rows.Len() {
				row = rows.At(written)
			}
		}
		return dst, position(int(row-first), int(end-first)), nil
	}
}
