package report

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// layout.txt is made for diff. Each line names its own place, by name and not by number where a
// number could shift, and nothing in it depends on an absolute offset. That rules out the offset
// index's size too.

// LayoutHead is the start of layout.txt.
func LayoutHead(f *file.File) []byte {
	var p page
	p.line("writer: %s", f.CreatedBy)
	p.line("format version: %d", f.Version)
	p.line("total rows: %d, row groups: %d", f.Rows(), len(f.RowGroups))
	p.line(
		"total size: %d bytes, footer: %d bytes, columns: %d",
		f.Source.Size(),
		len(f.Trailer.Stored),
		len(f.Schema.Columns),
	)
	for _, entry := range f.KeyValues {
		p.line(
			"key-value %s: %d bytes, crc32 %08x",
			describe.FieldName(string(entry.Key)),
			len(entry.Value),
			crc32.ChecksumIEEE(entry.Value),
		)
	}
	var visit func(group *schema.Node, prefix string)
	visit = func(group *schema.Node, prefix string) {
		for _, n := range group.Children {
			path := prefix + describe.FieldName(n.Name[:min(len(n.Name), 256)])
			if n.Column != nil {
				path = n.Column.Label()
			}
			p.line("schema %s: %s", path, strings.Join(strings.Fields(n.Declaration("")), " "))
			visit(n, path[:min(len(path), 256)]+".")
		}
	}
	visit(f.Schema.Root, "")
	return p.out
}

func (r row) fact(name string, n int64) row { return r.text(", ").text(name).text(" ").int(n) }

func (r row) statistics(t schema.Type, s *meta.Statistics) row {
	low, high := s.Stored()
	for i, bound := range [...][]byte{low, high} {
		if bound != nil {
			r = text.AppendBrief(r.text([...]string{", min ", ", max "}[i]), t, bound)
		}
	}
	if s.NullCount.Set {
		r = r.fact("nulls", s.NullCount.Value)
	}
	return r
}

func (r row) rowGroup(f *file.File, group int) row {
	g := &f.RowGroups[group]
	r = r.text("row group ").int(int64(group)).text(": rows ").int(g.NumRows)
	for i, key := range g.Sorting {
		name := fmt.Sprint(key.Column)
		if key.Column >= 0 && key.Column < len(f.Schema.Columns) {
			name = text.Printable(f.Schema.Columns[key.Column].Label())
		}
		r = r.text([...]string{", sorted by ", " then "}[min(i, 1)]).text(name)
		r = r.text(map[bool]string{true: " descending"}[key.Descending]).
			text(map[bool]string{true: " nulls first"}[key.NullsFirst])
	}
	return r.text("\n")
}

// LayoutLines adds a chunk's lines of layout.txt, and before a row group's first, the row group's.
func LayoutLines(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	r := row(dst)
	if c.Column.Index == 0 {
		r = r.rowGroup(c.File, c.Group)
	}
	start := len(r)
	r = r.text("row group ").int(int64(c.Group)).text(", column ").text(text.Printable(c.Column.Label()))
	place := r[start:len(r):len(r)]
	if c.RawMetaData == nil {
		return r.text(": its metadata cannot be read\n"), nil
	}
	r = r.text(": ").text(c.Codec.String()).text(", ").text(joined(c.Encodings(), " ")).fact("values", c.NumValues)
	r = r.fact("compressed", c.CompressedSize).
		fact("uncompressed", c.UncompressedSize).
		statistics(c.Column.Type, &c.Statistics)
	for i, has := range [...]bool{c.ColumnIndex.Exists(), c.OffsetIndex.Exists(), c.BloomFilter.Exists(), c.Encrypted, c.External()} {
		if has {
			r = r.text(
				[...]string{", column index", ", offset index", ", bloom filter", ", encrypted", ", in another file"}[i],
			)
		}
	}
	if c.BloomFilter.Length > 0 {
		r = r.fact("bloom filter bytes", c.BloomFilter.Length)
	}
	r = r.text("\n")
	err := eachPage(ctx, c, func(p *file.Page, s *meta.Statistics) {
		r = append(r, place...)
		if p.Index == file.NotData {
			r = r.text(", dictionary: ")
		} else {
			r = r.fact("page", int64(p.Index)).text(": ")
		}
		if p.Err != nil {
			r = r.text("its header cannot be read; metadata.json says why\n")
			return
		}
		r = r.text(p.Type.String()).text(", ").text(p.Encoding.String()).fact("values", int64(p.NumValues))
		r = r.fact("compressed", int64(p.CompressedSize)).
			fact("uncompressed", int64(p.UncompressedSize)).
			statistics(c.Column.Type, s)
		if p.CRC.Set {
			r = r.fact("crc", int64(p.CRC.Value))
		}
		r = r.text("\n")
	})
	return r, err
}
