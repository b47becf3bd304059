// Package salvage finds the pages of a file without its footer, and rebuilds a footer for those
// whose column is certain.
package salvage

import (
	"context"
	"slices"

	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/meta"
	"pqfs/decode/source"
	"pqfs/decode/thrift"
)

// Result is what could be recovered.
type Result struct {
	Found      int     // whole pages
	Unassigned []*Page // whose column is not known
	Damage     []Stretch
	Tail       Stretch // after the last whole page
	Codecs     []meta.Codec

	// These are set only with a sibling's schema.
	Trailer   *file.Trailer
	Groups    []Group
	Ambiguous bool // some pages could be cut into chunks in more than one way
	Misfit    bool // the sibling's schema is not this file's
	Exhausted bool // the search gave up before the file's end
}

// Group is a recovered row group. One that is not whole comes last, and counts as having no rows.
type Group struct {
	Stretch
	Rows  int64
	Pages int
	Whole bool
}

// Recover scans a file. Like is a file with the same schema, or nil.
func Recover(ctx context.Context, object source.Object, like *file.File) (*Result, error) {
	s := &scanner{object: object, classes: newClasses(like), codecs: []meta.Codec{
		meta.Snappy, meta.Zstd, meta.Gzip, meta.LZ4Raw, meta.LZ4, meta.Brotli, meta.LZO,
	}}
	if s.run(ctx); s.err != nil {
		return nil, s.err
	} else if len(s.pages) == 0 {
		return nil, fault.Corrupt.New("nothing to salvage: no whole page was found; it may be encrypted, or not Parquet")
	}
	result := &Result{Found: len(s.pages), Unassigned: s.pages, Damage: s.damage, Tail: s.tail, Exhausted: s.budget <= 0}
	for _, p := range s.pages {
		if p.Codec.Set && !slices.Contains(result.Codecs, p.Codec.Value) {
			result.Codecs = append(result.Codecs, p.Codec.Value)
		}
	}
	if like != nil && len(like.Schema.Columns) > 0 {
		result.rebuild(s, like)
	}
	return result, nil
}

func (r *Result) rebuild(s *scanner, like *file.File) {
	budget := 2000*len(s.pages) + 1<<20
	a := assigner{classes: s.classes.of, marked: s.marked, budget: &budget, splits: splitsRows(s, like)}
	assigned := map[*Page]bool{}
	var rowGroups []any
	var rows int64
	for start := 0; start < len(s.pages); {
		end := start + 1
		for s.pages[start].usable() && end < len(s.pages) && s.pages[end].usable() && !s.pages[end].afterDamage {
			end++
		}
		if a.pages = s.pages[start:end]; s.pages[start].usable() {
			groups, ambiguous := a.assign(start > 0 || s.pages[0].afterDamage)
			r.Ambiguous = r.Ambiguous || ambiguous
			for i, g := range groups {
				last := i == len(groups)-1 && !slices.ContainsFunc(s.pages[end:], (*Page).usable)
				if !g.whole && !last {
					continue
				}
				pages := a.pages[g.start:g.end()]
				for _, p := range pages {
					assigned[p] = true
				}
				if !g.whole {
					g.rows = 0
				}
				final := pages[len(pages)-1]
				r.Groups = append(r.Groups, Group{Stretch{pages[0].Offset, final.Offset + final.Size - pages[0].Offset}, g.rows, len(pages), g.whole})
				rowGroups, rows = append(rowGroups, rowGroupFields(a.pages, g, like)), rows+g.rows
			}
		}
		start = end
	}
	// One contradiction among several sound row groups is damage. Otherwise it is the schema that
	// is wrong, and then row groups that seemed sound may have their pages in the wrong columns.
	if contradictions := a.deadEnds + misfits(s.pages); contradictions > 0 && len(r.Groups) < 8*contradictions-6 {
		r.Misfit, r.Groups, assigned, rowGroups, rows = true, nil, nil, nil, 0
	}
	r.Unassigned = slices.DeleteFunc(slices.Clone(s.pages), func(p *Page) bool { return assigned[p] })
	var elements []any
	for _, e := range like.Footer.Schema {
		elements = append(elements, thrift.Encoded{Kind: thrift.Struct, Bytes: e.Raw})
	}
	footer := thrift.Fields{1: int32(like.Version), 2: elements, 3: rows, 4: rowGroups}
	r.Trailer = &file.Trailer{Offset: s.object.Size(), Stored: footer.Encode(), Rebuilt: true}
}

// misfits counts the pages that expand, and yet decode as no column's.
func misfits(pages []*Page) (count int) {
	for _, p := range pages {
		if p.fits != nil && !p.usable() {
			count++
		}
	}
	return count
}

func (p *Page) usable() bool { return slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok }) }

// splitsRows reports whether the last column repeats, and some page can only start inside a row.
func splitsRows(s *scanner, like *file.File) bool {
	return like.Schema.Columns[len(like.Schema.Columns)-1].MaxRepetition > 0 && slices.ContainsFunc(s.pages, func(p *Page) bool {
		return p.Type != meta.DictionaryPage && p.usable() && !slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok && f.startsRow })
	})
}

// rowGroupFields builds a RowGroup. The numbers are the field ids of parquet.thrift.
func rowGroupFields(pages []*Page, g reading, like *file.File) thrift.Fields {
	var chunks []any
	var total int64
	start := g.start
	for i, c := range like.Schema.Columns {
		end := start
		if i < len(g.ends) {
			end = g.ends[i]
		}
		var path []any
		for _, name := range c.Path() {
			path = append(path, name)
		}
		fields, uncompressed := chunkFields(pages[start:end])
		fields[1], fields[3] = int32(c.Type.Physical), path
		chunks, total, start = append(chunks, thrift.Fields{2: int64(0), 3: fields}), total+uncompressed, end
	}
	return thrift.Fields{1: chunks, 2: total, 3: g.rows}
}

func chunkFields(pages []*Page) (fields thrift.Fields, uncompressed int64) {
	var encodings []any
	var values, compressed int64
	fields = thrift.Fields{4: int32(meta.Uncompressed), 9: int64(0)}
	for _, p := range slices.Backward(pages) {
		compressed, uncompressed = compressed+p.Size, uncompressed+int64(p.HeaderSize+p.UncompressedSize)
		if p.Type == meta.DictionaryPage {
			fields[11] = p.Offset
		} else {
			fields[9], values = p.Offset, values+int64(p.NumValues)
		}
		if p.Codec.Set {
			fields[4] = int32(p.Codec.Value)
		}
		if !slices.Contains(encodings, any(int32(p.Encoding))) {
			encodings = append(encodings, int32(p.Encoding))
		}
	}
	fields[2], fields[5], fields[6], fields[7] = encodings, values, uncompressed, compressed
	return fields, uncompressed
}
