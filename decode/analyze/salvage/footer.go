package salvage

import (
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/source"
)

// rebuild makes one footer for the whole files and the row groups that were found between them.
func (r *Result) rebuild(object source.Object, found []foundGroup) {
	if len(r.Files) == 1 && r.Files[0].Offset == 0 && len(found) == 0 {
		r.Trailer = &r.Files[0].Trailer
		return
	}
	if slices.ContainsFunc(r.Files, Whole.isEncrypted) { // each has keys of its own
		return
	}
	footer := meta.NewFooter{Version: r.Like.Version, Schema: r.Like.Footer.Schema}
	for _, whole := range r.Files {
		if whole.Offset < r.Scanned.Offset {
			footer.RowGroups = append(footer.RowGroups, whole.rowGroups()...)
		}
	}
	assigned := map[*Page]bool{}
	for _, g := range found {
		pages := g.pages()
		for _, p := range pages {
			assigned[p] = true
		}
		first := pages[0]
		last := pages[len(pages)-1]
		stretch := Stretch{Offset: first.Offset, Length: last.Offset + last.Size - first.Offset}
		r.Groups = append(r.Groups, Group{Stretch: stretch, Rows: g.rows, Pages: len(pages), Whole: g.whole})
		footer.RowGroups = append(footer.RowGroups, g.rowGroup(r.Like.Schema))
	}
	for _, whole := range r.Files {
		if whole.Offset >= r.Scanned.Offset {
			footer.RowGroups = append(footer.RowGroups, whole.rowGroups()...)
		}
	}
	r.Unassigned = slices.DeleteFunc(slices.Clone(r.Unassigned), func(p *Page) bool { return assigned[p] })
	r.Trailer = &file.Trailer{Offset: object.Size(), Stored: footer.Encode(), Rebuilt: true}
}

func (w Whole) isEncrypted() bool { return w.Trailer.Encrypted || w.Encryption != nil }

// rowGroups returns the file's row groups, with offsets in the object.
func (w Whole) rowGroups() (groups []meta.NewRowGroup) {
	for group := range w.RowGroups {
		g := meta.NewRowGroup{Rows: w.RowsIn(group)}
		for _, column := range w.Schema.Columns {
			c := w.NewChunk(group, column.Index)
			moved := meta.NewChunk{ColumnMetaData: c.ColumnMetaData, Path: column.Path(), Encodings: c.Encodings()}
			if c.DataPageOffset > 0 {
				moved.DataPageOffset += w.Offset
			}
			if c.DictionaryPageOffset > 0 {
				moved.DictionaryPageOffset += w.Offset
			}
			g.Chunks = append(g.Chunks, moved)
		}
		groups = append(groups, g)
	}
	return groups
}

func (g foundGroup) rowGroup(s *schema.Schema) meta.NewRowGroup {
	group := meta.NewRowGroup{Rows: g.rows}
	for i, column := range s.Columns {
		c := emptyChunk(column)
		if i < len(g.chunks) {
			for _, p := range g.chunks[i] {
				addPage(&c, &p.Page, p.Offset)
				if p.Codec.Set {
					c.Codec = p.Codec.Value
				}
			}
		}
		group.Chunks = append(group.Chunks, c)
	}
	return group
}

func emptyChunk(column *schema.Column) meta.NewChunk {
	c := meta.NewChunk{Path: column.Path()}
	c.Type = column.Type.Physical
	return c
}

// addPage makes a page, which will stand at offset, the next of a chunk.
func addPage(c *meta.NewChunk, p *file.Page, offset int64) {
	c.CompressedSize += p.Size
	c.UncompressedSize += int64(p.HeaderSize + p.UncompressedSize)
	c.Encodings = file.Including(c.Encodings, p.Encoding)
	if p.Type == meta.DictionaryPage {
		c.DictionaryPageOffset = offset
		return
	}
	c.NumValues += int64(p.NumValues)
	if c.DataPageOffset == 0 {
		c.DataPageOffset = offset
	}
}
