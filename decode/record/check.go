package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
)

// VariantCheck is what is wrong with one top-level field's variants.
type VariantCheck struct {
	Err      error  // the first variant that is invalid
	Unsorted string // the first keys that are out of order
}

// CheckVariants assembles those of a row group's fields that hold variants and have only sound columns.
func (w *Writer) CheckVariants(ctx context.Context, group int, isSound func(column int) bool) (found []VariantCheck) {
	var hold cache.Hold
	defer hold.Close()
	p := w.newPiece(group, &hold)
	defer p.close()
	p.strict = true
	for index, field := range w.fields {
		sound := true
		for i := field.first; i < field.end; i++ {
			sound = sound && isSound(w.stored[i].Index)
		}
		if !sound || !field.hasVariant() {
			continue
		}
		p.unsorted = ""
		result := VariantCheck{Err: p.assembleAll(ctx, index)}
		if p.unsorted != "" {
			result.Unsorted = fmt.Sprintf("in field %q, %s", w.fieldNames[index], p.unsorted)
		}
		found = append(found, result)
	}
	return found
}

// assembleAll makes a field's text for every row of the row group, and drops it.
func (p *piece) assembleAll(ctx context.Context, index int) error {
	const step = 4096
	field := p.fields[index]
	build := func(rows column.Rows) error {
		for i := field.first; i < field.end; i++ {
			if err := p.gather(ctx, i, rows); err != nil {
				return err
			}
		}
		return p.assemble(index, rows)
	}
	end := p.file.RowsIn(p.group)
	for from := int64(0); from < end; {
		rows, err := p.fill(column.Rows{From: from, To: min(from+step, end)}, build)
		if errors.Is(err, ErrLongRow) {
			l := p.newLongRow(io.Discard, p.group, from, p.hold)
			l.strict = true
			err = l.field(ctx, index)
			p.unsorted = cmp.Or(p.unsorted, l.unsorted)
		}
		if err != nil {
			return err
		}
		from = rows.To
	}
	return nil
}

func (s *shape) hasVariant() bool {
	return s.kind == variant || slices.ContainsFunc(s.children, (*shape).hasVariant)
}
