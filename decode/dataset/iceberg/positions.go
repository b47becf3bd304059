package iceberg

import (
	"context"
	"encoding/binary"

	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/dataset/table"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

var errNoPositions = fault.Corrupt.New("it does not have a file_path and a pos in each row, as a delete file must")

// readPositions returns the rows that a position delete file deletes from one data file, in any order.
func readPositions(ctx context.Context, home *table.Home, resolved, dataPath string) (rows []int64, err error) {
	err = home.UseParquet(ctx, resolved, func(f *file.File) error {
		paths := findColumn(f.Schema, filePathID, "file_path", meta.ByteArray)
		positions := findColumn(f.Schema, positionID, "pos", meta.Int64)
		if paths == nil || positions == nil {
			return errNoPositions
		}
		add := func(raw []byte) error {
			rows = append(rows, int64(binary.LittleEndian.Uint64(raw)))
			switch {
			case rows[len(rows)-1] < 0:
				return fault.Corrupt.New("it deletes a row with a negative number")
			case len(rows) > table.MostDeleted:
				return table.ErrTooManyDeleted
			}
			return nil
		}
		for group := range f.RowGroups {
			spans, err := spansOf(ctx, f, group, paths, dataPath)
			if err != nil {
				return err
			}
			for _, span := range spans {
				if err := eachValue(ctx, f, group, positions, span, add); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return rows, err
}

func findColumn(s *schema.Schema, id int64, name string, physical meta.Type) *schema.Column {
	for _, c := range s.Columns {
		isIt := c.FieldID.Value == id || !c.FieldID.Set && c.Name == name
		if isIt && c.IsTopLevel() && c.Type.Physical == physical {
			return c
		}
	}
	return nil
}

// spansOf returns the runs of a row group's rows that have a path. The rows should be sorted, and so make one run.
func spansOf(
	ctx context.Context,
	f *file.File,
	group int,
	paths *schema.Column,
	path string,
) (spans []column.Rows, err error) {
	const mostSpans = 1 << 20
	var row int64
	err = eachValue(ctx, f, group, paths, column.Rows{To: f.RowsIn(group)}, func(raw []byte) error {
		switch last := len(spans) - 1; {
		case string(raw) != path:
		case last >= 0 && spans[last].To == row:
			spans[last].To++
		case len(spans) == mostSpans:
			return fault.Corrupt.New("it is not sorted by file_path")
		default:
			spans = append(spans, column.Rows{From: row, To: row + 1})
		}
		row++
		return nil
	})
	return spans, err
}

func eachValue(
	ctx context.Context,
	f *file.File,
	group int,
	c *schema.Column,
	rows column.Rows,
	visit func(raw []byte) error,
) error {
	return column.ScanColumn(ctx, f, group, c.Index, rows, nil, func(b *column.Batch) error {
		if b.Present() != b.Len {
			return errNoPositions
		}
		for i := range b.Len {
			if err := visit(b.Value(i)); err != nil {
				return err
			}
		}
		return nil
	})
}
