package nodes

import (
	"context"
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/nodes/vfs"
)

// storedValue is columns/NAME/ROW.bin: the bytes of one value.
type storedValue struct {
	columnFolder
	row int64 // in the file
}

func (c columnFolder) lookupValue(ctx context.Context, name string) (vfs.Node, error) {
	stem, isBinary := strings.CutSuffix(name, ".bin")
	row, isNumber := vfs.Number(stem)
	switch {
	case !isBinary || !isNumber:
		return nil, vfs.ErrNotFound
	case c.noRows != nil:
		return nil, c.noRows
	case row >= c.Rows():
		return nil, vfs.ErrNotFound
	case c.column.MaxRepetition > 0:
		return nil, fault.Invalid.New("column %s is repeated, so a row has no one value; rows/%d.jsonl has them all",
			c.column.Label(), row)
	}
	v := storedValue{c, row}
	// A null fails here, before cp has made an empty file. Damage fails the read, as it does everywhere.
	if c.column.MaxDefinition > 0 {
		err := v.visit(ctx, nil, func([]byte) {})
		if fault.Passing(err) || err != nil && fault.KindOf(err) == fault.Invalid {
			return nil, err
		}
	}
	return c.heavy(vfs.Only(v.write)), nil
}

// visit passes on the value's bytes, which lie in its page and are valid only meanwhile.
func (v storedValue) visit(ctx context.Context, hold *cache.Hold, use func(raw []byte)) error {
	group := v.GroupOf(v.row)
	inGroup := v.row - v.FirstRow(group)
	rows := column.Rows{From: inGroup, To: inGroup + 1}
	isNull := true
	err := column.ScanColumn(ctx, v.File, group, v.column.Index, rows, hold, func(b *column.Batch) error {
		if b.Present() > 0 {
			isNull = false
			use(b.Value(0))
		}
		return nil
	})
	if err == nil && isNull {
		return fault.Invalid.New("column %s is null in row %d, so it has no bytes", v.column.Label(), v.row)
	}
	return err
}

// write is a vfs.Part. It copies a segment out of the page, which the reading holds for the next.
func (v storedValue) write(
	ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position,
) ([]byte, vfs.Position, error) {
	next := vfs.End
	err := v.visit(ctx, &r.Hold, func(raw []byte) {
		rest := raw[min(from.Entry, int64(len(raw))):]
		if len(rest) > vfs.SegmentSize {
			rest = rest[:vfs.SegmentSize]
			next = vfs.Position{Entry: from.Entry + vfs.SegmentSize}
		}
		dst = append(dst, rest...)
	})
	return dst, next, err
}
