package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// FilesHeader is the header of a dataset's files.csv.
const FilesHeader = "path,rows,row_groups,size,footer_size,writer,codecs,schema_fingerprint,error\n"

// FileLine adds a line of files.csv. Either f or err is nil.
func FileLine(dst []byte, path string, size meta.Count, f *file.File, err error) []byte {
	r := row(dst).name(path)
	if err != nil {
		return r.text(",,").count(size).text(",,,,").end(err)
	}
	var codecs []meta.Codec
	var c file.Chunk
	for group := range f.RowGroups {
		for column := range f.Schema.Columns {
			if f.ParseChunk(&c, group, column); c.RawMetaData != nil && !slices.Contains(codecs, c.Codec) {
				codecs = append(codecs, c.Codec)
			}
		}
	}
	slices.Sort(codecs)
	r = r.cell(f.Rows()).cell(int64(len(f.RowGroups))).count(size).cell(int64(len(f.Trailer.Stored)))
	if f.CreatedBy == "" {
		r = r.word("")
	} else {
		r = r.name(f.CreatedBy)
	}
	return r.word(joined(codecs, " ")).word(fingerprint(f.Schema)).end(nil)
}

// fingerprint covers names, nesting and types, and not how a writer happens to spell them. Its
// first letter keeps loaders from reading it as a number.
func fingerprint(s *schema.Schema) string {
	hash := sha256.New()
	var visit func(*schema.Node)
	visit = func(group *schema.Node) {
		for _, n := range group.Children {
			l := n.Logical
			if n.Column != nil && l.Kind == meta.Integer && !l.Unsigned && l.Bits == 8*n.Column.Type.Width {
				l = meta.Logical{}
			}
			_, _ = fmt.Fprintf(hash, "%q %d %s %v %d;", n.Name, n.Repetition, n.PhysicalName(), l, len(n.Children))
			visit(n)
		}
	}
	visit(s.Root)
	return "s" + hex.EncodeToString(hash.Sum(nil)[:6])
}
