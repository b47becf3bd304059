package nodes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"pqfs/decode/analyze/search"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// recordParts has a part for each row group. Where the file's records must be counted, it has only one.
func (f *grepFile) recordParts(columns []*schema.Column) iter.Seq[vfs.Part] {
	fields := f.RecordFields(f.file.Schema)
	if f.Adapt != nil { // a column that the table has dropped is in no record, and so matches none
		columns = columnsAmong(columns, fields)
	}
	// It is the records that are inverted and limited, and not their lines.
	f.query = search.NewQuery(f.file, columns, search.Settings{Pattern: f.Pattern, MostLines: math.MaxInt64})
	writer := sync.OnceValue(func() *record.Writer { return record.NewFieldWriter(f.file, text.JSON, fields) })
	groups := len(f.file.RowGroups)
	return func(yield func(vfs.Part) bool) {
		if f.Shows != report.ShowLines || f.MostLines < math.MaxInt64 {
			yield((&grepRecords{grepFile: f, writer: writer, end: groups}).write)
			return
		}
		for group := range groups {
			if !yield((&grepRecords{grepFile: f, writer: writer, group: group, end: group + 1}).write) {
				return
			}
		}
	}
}

// columnsAmong returns those of the columns that belong to one of the fields.
func columnsAmong(columns []*schema.Column, fields []record.Field) []*schema.Column {
	belongs := map[*schema.Column]bool{}
	for _, c := range record.Columns(fields) {
		belongs[c] = true
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c *schema.Column) bool { return !belongs[c] })
}

// grepRecords is a part with the matching records of some row groups, and how far it has got.
type grepRecords struct {
	*grepFile
	writer     func() *record.Writer
	group, end int

	matches *search.RowSet // of the group; nil until it has been searched
	row     int64          // the next, in the group
	piece   int            // how many pieces of that row are done, if it is a long one
	count   int64
	deleted []int64 // by the file's table
}

// write is a vfs.Part. Each call takes one step, and changes nothing unless that succeeds.
func (g *grepRecords) write(
	ctx context.Context, r *vfs.Reading, dst []byte, _ vfs.Position,
) (out []byte, next vfs.Position, err error) {
	switch {
	case g.group == g.end || g.count >= g.MostLines:
		return g.AppendCount(dst, g.name(), g.count), vfs.End, nil
	case g.matches == nil:
		return dst, next, g.searchGroup(ctx, r)
	case g.piece > 0:
		out, err = g.writeLong(ctx, r, dst)
	default:
		out, err = g.writeNext(ctx, r, dst)
	}
	if err != nil && !fault.Passing(err) { // the rest of the row group is given up
		g.trouble(err)
		g.row = g.file.RowsIn(g.group)
		g.piece = 0
		out = dst
		err = nil
	}
	if g.row == g.file.RowsIn(g.group) {
		g.group++
		g.matches = nil
		g.row = 0
	}
	return out, next, err
}

func (g *grepRecords) searchGroup(ctx context.Context, r *vfs.Reading) error {
	matches, err := g.query.Rows(ctx, g.group, &r.Hold)
	if err == nil && g.Deleted != nil && g.deleted == nil {
		g.deleted, err = g.Deleted(ctx)
	}
	if err != nil {
		return err
	}
	for _, err := range matches.Damage {
		g.trouble(err)
	}
	g.matches = matches
	if g.Invert && matches.Damage != nil { // it is not known which rows lack a match
		g.group++
		g.matches = nil
	}
	return nil
}

// nextRows returns the next few rows that are wanted. There are none only at the group's end.
func (g *grepRecords) nextRows() column.Rows {
	end := g.file.RowsIn(g.group)
	rows := column.Rows{From: g.row, To: g.row}
	for rows.Len() == 0 && rows.To < end {
		rows = g.matches.Pick(rows.To, end, g.Invert).Without(g.deleted, g.file.FirstRow(g.group))
	}
	if rows.Len() == 0 {
		return rows
	}
	rows, _ = rows.Split(int(min(int64(rows.Len()), g.MostLines-g.count)))
	return rows
}

func (g *grepRecords) writeNext(ctx context.Context, r *vfs.Reading, dst []byte) ([]byte, error) {
	rows := g.nextRows()
	written := rows.Len()
	if written > 0 && g.Shows == report.ShowLines {
		var records []byte
		var err error
		records, written, err = g.writer().Append(ctx, nil, g.group, rows, &r.Hold, record.Parallel)
		if errors.Is(err, record.ErrLongRow) {
			g.row = rows.At(0)
			return g.writeLong(ctx, r, dst)
		}
		if err != nil {
			return nil, err
		}
		n := 0
		for line := range bytes.Lines(records) {
			dst = g.AppendRecord(dst, g.name(), g.file.FirstRow(g.group)+rows.At(n), line)
			n++
		}
	}
	g.row = rows.To
	if written < rows.Len() {
		g.row = rows.At(written)
	}
	g.add(written)
	return dst, nil
}

func (g *grepRecords) add(records int) {
	g.count += int64(records)
	if records > 0 {
		g.matched.Store(true)
	}
}

func (g *grepRecords) writeLong(ctx context.Context, r *vfs.Reading, dst []byte) ([]byte, error) {
	group := g.group
	row := g.row
	write := func(ctx context.Context, w io.Writer) error {
		return g.WriteRecord(w, g.name(), g.file.FirstRow(group)+row, func(w io.Writer) error {
			return g.writer().WriteLong(ctx, w, group, row, &r.Hold)
		})
	}
	out, more, err := r.AppendPiece(ctx, dst, vfs.LongText{ID: g, Write: write}, g.piece)
	if err != nil {
		return nil, err
	}
	g.piece++
	if !more {
		g.piece = 0
		g.row++
		g.add(1)
	}
	return out, nil
}

// name is the file's path or URL, as pqfs can be given it again.
func (g *grepRecords) name() string { return g.String() }
