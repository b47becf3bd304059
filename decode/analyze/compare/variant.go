package compare

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
	"pqfs/decode/text"
)

// One variant has many encodings, and a writer may shred it into any columns. So a top-level field that has
// a variant is compared as a whole, by its JSON, in which an object's keys are sorted.

func hasVariant(n *schema.Node) bool {
	return n.Column == nil && n.Logical.Kind == meta.Variant || slices.ContainsFunc(n.Children, hasVariant)
}

// recordLeaves is leavesOf with one leaf for each top-level field that has a variant.
func recordLeaves(s *schema.Schema) []leaf {
	leaves := leavesOf(s)
	if !hasVariant(s.Root) {
		return leaves
	}
	var kept []leaf
	var field *schema.Node
	isWhole := false
	for _, l := range leaves {
		isFirst := l.field() != field
		if isFirst {
			field = l.field()
			isWhole = hasVariant(field)
		}
		if !isWhole {
			kept = append(kept, l)
		} else if isFirst {
			kept = append(kept, leaf{Column: l.Column, name: l.steps()[0].path, last: l.last, whole: true})
		}
	}
	return kept
}

// field is the top-level field that a leaf belongs to.
func (l leaf) field() *schema.Node {
	n := l.Node
	for n.Parent.Parent != nil {
		n = n.Parent
	}
	return n
}

// jsonRows reads one field of some rows as JSON. It is for one goroutine, which must close its hold.
type jsonRows struct {
	side     Side
	file     *file.File
	writer   *record.Writer
	hold     cache.Hold
	row, end int64   // of the file: those that are still to be written
	taken    int64   // the row that lines starts with
	deleted  []int64 // those still ahead
	buffer   []byte
	lines    []byte // the part of buffer that has not been taken
}

func newJSONRows(s Side, rows stretch, l leaf) *jsonRows {
	writer := record.NewFieldWriter(rows.File, text.JSON, []record.Field{{Name: "v", Node: l.field()}})
	return &jsonRows{
		side:    s,
		file:    rows.File,
		writer:  writer,
		row:     rows.first,
		end:     rows.end,
		taken:   rows.first,
		deleted: rows.deleted,
	}
}

// next returns a row's value, which is valid until the next call.
func (j *jsonRows) next(ctx context.Context) ([]byte, error) {
	for len(j.deleted) > 0 && j.deleted[0] == j.taken {
		j.deleted = j.deleted[1:]
		if _, err := j.take(ctx); err != nil {
			return nil, err
		}
	}
	return j.take(ctx)
}

func (j *jsonRows) take(ctx context.Context) ([]byte, error) {
	j.taken++
	if len(j.lines) == 0 {
		if err := j.write(ctx); err != nil {
			return nil, inSide(j.side, err)
		}
	}
	line, rest, _ := bytes.Cut(j.lines, []byte("\n"))
	j.lines = rest
	return bytes.TrimSuffix(bytes.TrimPrefix(line, []byte(`{"v":`)), []byte("}")), nil
}

func (j *jsonRows) write(ctx context.Context) error {
	const pieceRows = 4096
	if err := ctx.Err(); err != nil {
		return err
	}
	group := j.file.GroupOf(j.row)
	first := j.file.FirstRow(group)
	end := min(j.row+pieceRows, j.end, j.file.FirstRow(group+1))
	rows := column.Rows{From: j.row - first, To: end - first}
	out, written, err := j.writer.Append(ctx, j.buffer[:0], group, rows, &j.hold, record.Forward)
	if errors.Is(err, record.ErrLongRow) {
		hash := sha256.New()
		err = j.writer.WriteLong(ctx, hash, group, rows.From, &j.hold)
		out = fmt.Appendf(j.buffer[:0], "long, SHA-256 %x\n", hash.Sum(nil))
		written = 1
	}
	j.buffer = out
	j.lines = out
	j.row += int64(written)
	return err
}

// eachJSON passes on a pair's values in each row of a window.
func (p *pair) eachJSON(ctx context.Context, w *window, visit func(row int64, a, b []byte)) error {
	rowsA := newJSONRows(SideA, w.a, p.a)
	defer rowsA.hold.Close()
	rowsB := newJSONRows(SideB, w.b, p.b)
	defer rowsB.hold.Close()
	for row := range w.rows {
		a, err := rowsA.next(ctx)
		if err != nil {
			return err
		}
		b, err := rowsB.next(ctx)
		if err != nil {
			return err
		}
		visit(row, a, b)
	}
	return nil
}

func (p *pair) isWhole() bool { return p.a.whole || p.b.whole }

// compareWhole marks the rows whose JSON differs.
func (p *pair) compareWhole(ctx context.Context, m *marks) error {
	defer m.flush()
	return p.eachJSON(ctx, m.window, func(row int64, a, b []byte) {
		if !bytes.Equal(a, b) {
			m.add(row)
		}
	})
}

// explainWhole shows where the JSON of a window's one row differs.
func (p *pair) explainWhole(ctx context.Context, example *Example, w *window) error {
	asText := schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.JSON})
	return p.eachJSON(ctx, w, func(_ int64, a, b []byte) {
		common := commonPrefix(a, b)
		example.A = brief(asText, a, common)
		example.B = brief(asText, b, common)
	})
}
