package report

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// FilesHeader is the header of a dataset's files.csv.
const FilesHeader = "path,rows,row_groups,size,footer_size,writer,codecs,schema_fingerprint,error\n"

// FileLine adds a line of files.csv. Either f or err is nil.
func FileLine(dst []byte, path string, size meta.Count, f *file.File, err error) []byte {
	r := row(dst).name(path)
	if err != nil {
		return r.text(",,").count(size).text(",,,,").end(err)
	}
	var totals file.Totals
	var c file.Chunk
	for group := range f.RowGroups {
		for column := range f.Schema.Columns {
			f.ParseChunk(&c, group, column)
			totals.Add(&c)
		}
	}
	r = r.cell(f.Rows()).cell(int64(len(f.RowGroups))).count(size).cell(int64(len(f.Trailer.Stored)))
	if f.CreatedBy == "" {
		r = r.word("")
	} else {
		r = r.name(f.CreatedBy)
	}
	return r.word(joined(totals.Codecs, " ")).word(f.Schema.Fingerprint()).end(nil)
}
