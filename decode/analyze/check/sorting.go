package check

import (
	"cmp"
	"context"
	"fmt"

	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// sorting tests a row group's sorting_columns a key at a time. A key has a say only in the rows
// that are tied with their predecessor in all earlier keys.
func (r *Report) sorting(ctx context.Context, f *file.File, group int, at Place) error {
	var s sortCheck
	for _, key := range f.RowGroups[group].Sorting {
		if key.Column < 0 || key.Column >= len(f.Schema.Columns) {
			r.fault(
				at,
				"sorting_columns",
				fmt.Sprint("the rows are sorted by column ", key.Column),
				"there is no such column",
			)
			return nil
		}
		c := f.NewChunk(group, key.Column)
		if c.Column.MaxRepetition > 0 || !value.OrderOf(c.Column.Type).Defined() {
			r.note(
				at,
				"sorting_columns",
				"the rows are sorted by "+c.Column.Label(),
				"that column has no order to test",
			)
			return nil
		}
		s = sortCheck{key: key, order: value.OrderOf(c.Column.Type), settled: s.settled}
		if err := s.chunk(ctx, c); fault.Passing(err) {
			return err
		} else if err != nil { // reported with the chunk
			return nil
		} else if s.broken != "" {
			direction := map[bool]string{false: "ascending", true: "descending"}[key.Descending]
			r.fault(
				at,
				"sorting_columns",
				fmt.Sprintf("the rows are sorted by %s, %s", c.Column.Label(), direction),
				s.broken,
			)
			return nil
		}
	}
	return nil
}

type sortCheck struct {
	key     meta.SortingColumn
	order   value.Order
	settled []uint64 // a bit for each row that an earlier key has put after its predecessor
	row     int64
	last    []byte // nil for null
	broken  string

	// Writers put NaN at either end. The first NaN next to a number shows which: 1 is last, -1 first.
	nanSide int
}

func (s *sortCheck) chunk(ctx context.Context, c *file.Chunk) error {
	return column.EachPage(ctx, c, func(page *column.Page) bool {
		s.page(page)
		return s.broken == ""
	})
}

func (s *sortCheck) page(page *column.Page) {
	for i, values := 0, 0; i < page.Len && s.broken == ""; i, s.row = i+1, s.row+1 {
		var value []byte
		if _, definition := page.Levels(i); definition == page.Column.MaxDefinition {
			value = page.Value(values)
			values = values + 1
		}
		if int(s.row/64) == len(s.settled) {
			s.settled = append(s.settled, 0)
		}
		if word, bit := &s.settled[s.row/64], uint64(1)<<(s.row%64); s.row > 0 && *word&bit == 0 {
			if c := s.compare(s.last, value); c < 0 {
				*word |= bit
			} else if c > 0 {
				s.broken = fmt.Sprintf(
					"row %d of the row group has %s after %s",
					s.row,
					spell(page, value),
					spell(page, s.last),
				)
			}
		}
		s.last = value
	}
	if s.last != nil {
		s.last = append([]byte{}, s.last...)
	}
}

func spell(page *column.Page, value []byte) string {
	if value == nil {
		return "null"
	}
	return text.Brief(page.Column.Type, value)
}

func (s *sortCheck) compare(a, b []byte) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil || b == nil:
		if (a == nil) == s.key.NullsFirst {
			return -1
		}
		return 1
	case s.order.IsNaN(a) != s.order.IsNaN(b):
		side := 1
		if s.order.IsNaN(a) {
			side = -1
		}
		s.nanSide = cmp.Or(s.nanSide, side)
		return -side * s.nanSide
	case s.key.Descending:
		return s.order.Compare(b, a)
	}
	return s.order.Compare(a, b)
}
