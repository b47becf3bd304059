package record

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pqfs/decode/column"
	"pqfs/decode/text"
)

// VariantCheck is what is wrong with one top-level field's variants.
type VariantCheck struct {
	Err      error  // the first variant that is invalid
	Unsorted string // the first keys that are out of order
}

// CheckVariants assembles those of a row group's fields that hold variants and have only sound columns.
func (w *Writer) CheckVariants(ctx context.Context, group int, isSound func(column int) bool) (found []VariantCheck) {
	p := &piece{nested: make([]text.Cells, len(w.fields))}
	p.assembler = assembler{columns: make([]cursor, len(w.styles)), strict: true}
	for index, field := range w.fields {
		sound := true
		for i := field.first; i < field.end; i++ {
			sound = sound && isSound(i)
		}
		if !sound || !field.hasVariant() {
			continue
		}
		p.unsorted = ""
		result := VariantCheck{Err: w.assembleAll(ctx, p, index, group)}
		if p.unsorted != "" {
			result.Unsorted = fmt.Sprintf("in field %q, %s", w.names[index], p.unsorted)
		}
		found = append(found, result)
	}
	return found
}

func (w *Writer) assembleAll(ctx context.Context, p *piece, index, group int) (err error) {
	var hold column.Hold
	field, end := w.fields[index], w.file.RowsIn(group)
	step := int64(4096)
	for from := int64(0); from < end && err == nil; {
		rows := column.Rows{From: from, To: min(from+step, end)}
		p.size.Store(0)
		for i := field.first; i < field.end && err == nil; i++ {
			err = w.gather(ctx, p, i, group, rows, &hold)
		}
		if errors.Is(err, errLargePiece) {
			step = max(step/8, 1)
			err = nil
		} else if err == nil {
			from = rows.To
			err = w.assemble(p, index, group, rows)
		}
	}
	return err
}

func (s *shape) hasVariant() bool {
	return s.kind == variant || slices.ContainsFunc(s.children, (*shape).hasVariant)
}
