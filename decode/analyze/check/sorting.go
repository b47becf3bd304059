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
			r.fault(at, "sorting_columns",
				fmt.Sprint("the rows are sorted by column ", key.Column), "there is no such column")
			return nil
		}
		c := f.NewChunk(group, key.Column)
		if c.Column.MaxRepetition > 0 || !value.OrderOf(c.Column.Type).Defined() {
			r.note(at, "sorting_columns",
				"the rows are sorted by "+c.Column.Label(), "that column has no order to test")
			return nil
		}
		s = sortCheck{key: key, order: value.OrderOf(c.Column.Type), settled: s.settled}
		err := s.chunk(ctx, c)
		if fault.Passing(err) {
			return err
		}
		if err != nil { // the chunk's own check has reported it
			return nil
		}
		if s.broken != "" {
			direction := "ascending"
			if key.Descending {
				direction = "descending"
			}
			claim := fmt.Sprintf("the rows are sorted by %s, %s", c.Column.Label(), direction)
			r.fault(at, "sorting_columns", claim, s.broken)
			return nil
		}
	}
	return nil
}

// sortCheck follows one key down a row group. It hands settled on to the check of the next key.
type sortCheck struct {
	key     meta.SortingColumn
	order   value.Order
	settled []uint64 // a bit for each row that an earlier key has put after its predecessor
	row     int64    // the next, in the row group
	last    []byte   // the value of the row before; nil for null
	broken  string   // describes the first row that is out of order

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
	present := 0 // values so far
	for i := 0; i < page.Len && s.broken == ""; i++ {
		var current []byte
		if _, definition := page.Levels(i); definition == page.Column.MaxDefinition {
			current = page.Value(present)
			present++
		}
		if int(s.row/64) == len(s.settled) {
			s.settled = append(s.settled, 0)
		}
		word := &s.settled[s.row/64]
		bit := uint64(1) << (s.row % 64)
		if s.row > 0 && *word&bit == 0 {
			switch sign := s.compare(s.last, current); {
			case sign < 0:
				*word |= bit
			case sign > 0:
				s.broken = fmt.Sprintf("row %d of the row group has %s after %s",
					s.row, spell(page, current), spell(page, s.last))
			}
		}
		s.last = current
		s.row++
	}
	if s.last != nil { // it points into the page, whose memory is about to be recycled
		s.last = append([]byte{}, s.last...)
	}
}

func spell(page *column.Page, value []byte) string {
	if value == nil {
		return "null"
	}
	return text.Brief(page.Column.Type, value)
}

// compare is negative if the key puts a before b, and positive if after. Nil is null.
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
