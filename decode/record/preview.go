package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// previewBytes is how much of a value's text a preview keeps. It fills a table's cell in any script.
const previewBytes = 256

// Preview is the start of a value's text, for people: it has no quotes, and may hold any byte.
type Preview struct {
	Text string
	Cut  bool // the text goes on
	Null bool
}

// Previews returns the start of a field's values in the file's first rows. However long a value is,
// little of its text is made.
func Previews(ctx context.Context, f *file.File, field Field, rows int64) ([]Preview, error) {
	var hold cache.Hold
	defer hold.Close()
	p := &previewer{Writer: NewFieldWriter(f, text.JSON, []Field{field}), hold: &hold}
	add := p.addNested
	if p.fields[0].kind == leaf {
		add = p.addFlat
	}
	for group := 0; group < len(f.RowGroups) && f.FirstRow(group) < rows; group++ {
		if err := add(ctx, group, min(f.RowsIn(group), rows-f.FirstRow(group))); err != nil {
			return nil, err
		}
	}
	return p.previews, nil
}

// previewer collects the previews of a Writer's only field.
type previewer struct {
	*Writer
	hold     *cache.Hold
	previews []Preview
}

func (p *previewer) addFlat(ctx context.Context, group int, rows int64) error {
	c := p.stored[0]
	kind := c.Type
	if isGeoParquetWKB(p.file, c) {
		kind.Kind = meta.Geometry
	}
	return column.ScanColumn(ctx, p.file, group, c.Index, column.Rows{To: rows}, p.hold, func(b *column.Batch) error {
		present := 0
		for i := range b.Len {
			preview := Preview{Null: true}
			if _, definition := b.Levels(i); definition == c.MaxDefinition {
				preview = previewOf(kind, b.Value(present))
				present++
			}
			p.previews = append(p.previews, preview)
		}
		return nil
	})
}

// isGeoParquetWKB reports whether plain bytes are geometries by the key "geo", as GeoParquet 1 has them.
func isGeoParquetWKB(f *file.File, c *schema.Column) bool {
	if c.Type.Physical != meta.ByteArray || c.Type.Kind != meta.Unannotated {
		return false
	}
	var geo struct {
		Columns map[string]struct{ Encoding string }
	}
	stored, _ := f.KeyValue("geo")
	return json.Unmarshal([]byte(stored), &geo) == nil && geo.Columns[c.Name].Encoding == "WKB"
}

func previewOf(kind schema.Type, raw []byte) Preview {
	if kind.IsGeometry() {
		var wkt clip
		err := text.For(kind).Write(unquoter{&wkt}, raw, text.CSV)
		if err == nil || errors.Is(err, errClipped) {
			return wkt.preview()
		}
	}
	var c clip
	start := raw[:min(len(raw), previewBytes+1)]
	switch {
	case kind.IsString():
		c.add(start)
	case kind.IsGeometry(), kind.IsBytes() && (kind.Kind == meta.Unannotated || kind.Kind == meta.BSON):
		c.add([]byte(text.Bare(schema.NewType(meta.ByteArray, meta.Logical{}), start)))
	default:
		c.add([]byte(text.Bare(kind, raw)))
	}
	return c.preview()
}

// unquoter drops the quotes that CSV puts round a geometry's text, which has none of its own.
type unquoter struct{ out io.Writer }

func (u unquoter) Write(piece []byte) (int, error) {
	_, err := u.out.Write(bytes.Trim(piece, `"`))
	return len(piece), err
}

// addNested writes each row as a long one, which is stopped once there is enough of it.
func (p *previewer) addNested(ctx context.Context, group int, rows int64) error {
	for row := range rows {
		start := &clip{}
		l := p.newLongRow(start, group, row, p.hold)
		l.clip = start
		if err := l.field(ctx, 0); err != nil && !errors.Is(err, errClipped) {
			return err
		}
		start.add(l.out)
		preview := start.preview()
		preview.Null = preview.Text == "null"
		p.previews = append(p.previews, preview)
	}
	return nil
}

var errClipped = errors.New("no more text is wanted")

// clip keeps the start of a text, and one byte more to show that it goes on.
type clip struct{ text []byte }

func (c *clip) add(piece []byte) {
	room := previewBytes + 1 - len(c.text)
	c.text = append(c.text, piece[:min(len(piece), room)]...)
}

// Write fails once the clip is full, to stop the writer.
func (c *clip) Write(piece []byte) (int, error) {
	c.add(piece)
	if len(c.text) > previewBytes {
		return 0, errClipped
	}
	return len(piece), nil
}

func (c *clip) preview() Preview {
	return Preview{Text: string(c.text[:min(len(c.text), previewBytes)]), Cut: len(c.text) > previewBytes}
}
