package file_test

import (
	"bytes"
	"reflect"
	"testing"

	"pqfs/decode/file"
	. "pqfs/decode/pqtest"
)

func TestAReusedChunkHasThePagesOfANewOne(t *testing.T) {
	var reused file.Reused
	for _, name := range []string{"indexed", "duckdb", "pyarrow"} {
		f := Open(Read(name + ".parquet"))
		for n := range len(f.RowGroups) * len(f.Schema.Columns) {
			fresh := f.NewChunk(n/len(f.Schema.Columns), n%len(f.Schema.Columns))
			reused.Parse(f, fresh.Group, fresh.Column.Index)
			pages := Must(reused.AllPages(t.Context()))
			if !reflect.DeepEqual(pages, Must(fresh.AllPages(t.Context()))) {
				t.Fatalf("%s, chunk %d: the pages differ", name, n)
			}
			last := pages[len(pages)-1]
			if !bytes.Equal(Must(reused.Stored(t.Context(), nil, last)), Must(fresh.Stored(t.Context(), nil, last))) {
				t.Fatalf("%s, chunk %d: the bytes differ", name, n)
			}
		}
	}
}
