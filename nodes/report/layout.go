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
	var p textReport
	p.line("writer: %s", f.CreatedBy)
	p.line("format version: %d", f.Version)
	p.line("total rows: %d, row groups: %d", f.Rows(), len(f.RowGroups))
	p.line("total size: %d bytes, footer: %d bytes, columns: %d",
		f.Source.Size(), len(f.Trailer.Stored), len(f.Schema.Columns))
	for _, entry := range f.KeyValues {
		p.line("key-value %s: %d bytes, crc32 %08x",
			describe.FieldName(string(entry.Key)), len(entry.Value), crc32.ChecksumIEEE(entry.Value))
	}
	p.schemaFields(f.Schema.Root, "")
	return p.out
}

// schemaFields writes a line for each field below a group.
func (p *textReport) schemaFields(group *schema.Node, prefix string) {
	const longest = 256 // each line repeats the names above it, so a long one would be multiplied
	for _, n := range group.Children {
		path := prefix + describe.FieldName(n.Name[:min(len(n.Name), longest)])
		if n.Column != nil {
			path = n.Column.Label()
		}
		p.line("schema %s: %s", path, strings.Join(strings.Fields(n.Declaration("")), " "))
		p.schemaFields(n, path[:min(len(path), longest)]+".")
	}
}

func (r row) fact(name string, n int64) row { return r.text(", ").text(name).text(" ").int(n) }

func (r row) textIf(holds bool, s string) row {
	if holds {
		return r.text(s)
	}
	return r
}

func (r row) statistics(t schema.Type, s *meta.Statistics) row {
	low, high := s.Stored()
	if low != nil {
		r = text.AppendBrief(r.text(", min "), t, low)
	}
	if high != nil {
		r = text.AppendBrief(r.text(", max "), t, high)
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
		if i == 0 {
			r = r.text(", sorted by ")
		} else {
			r = r.text(" then ")
		}
		r = r.text(name)
		r = r.textIf(key.Descending, " descending")
		r = r.textIf(key.NullsFirst, " nulls first")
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
	prefix := r[start:len(r):len(r)] // each page's line starts as the chunk's does
	if c.RawMetaData == nil {
		return r.text(": its metadata cannot be read\n"), nil
	}
	r = r.chunkLayout(c)
	err := eachPage(ctx, c, func(p *file.Page, s *meta.Statistics) {
		r = append(r, prefix...)
		r = r.pageLayout(c.Column.Type, p, s)
	})
	return r, err
}

func (r row) chunkLayout(c *file.Chunk) row {
	r = r.text(": ").text(c.Codec.String()).text(", ").text(joined(c.Encodings(), " ")).fact("values", c.NumValues)
	r = r.fact("compressed", c.CompressedSize).fact("uncompressed", c.UncompressedSize)
	r = r.statistics(c.Column.Type, &c.Statistics)
	r = r.textIf(c.ColumnIndex.Exists(), ", column index")
	r = r.textIf(c.OffsetIndex.Exists(), ", offset index")
	r = r.textIf(c.BloomFilter.Exists(), ", bloom filter")
	r = r.textIf(c.Encrypted, ", encrypted")
	r = r.textIf(c.External(), ", in another file")
	if c.BloomFilter.Length > 0 {
		r = r.fact("bloom filter bytes", c.BloomFilter.Length)
	}
	return r.text("\n")
}

func (r row) pageLayout(t schema.Type, p *file.Page, s *meta.Statistics) row {
	if p.Index == file.NotData {
		r = r.text(", dictionary: ")
	} else {
		r = r.fact("page", int64(p.Index)).text(": ")
	}
	if p.Err != nil {
		return r.text("its header cannot be read; metadata.json says why\n")
	}
	r = r.text(p.Type.String()).text(", ").text(p.Encoding.String()).fact("values", int64(p.NumValues))
	r = r.fact("compressed", int64(p.CompressedSize)).fact("uncompressed", int64(p.UncompressedSize))
	r = r.statistics(t, s)
	if p.CRC.Set {
		r = r.fact("crc", int64(p.CRC.Value))
	}
	return r.text("\n")
}
