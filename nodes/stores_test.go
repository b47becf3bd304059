package nodes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source/storetest"
)

func TestTheTreeOverEachStoreEqualsTheLocalOne(t *testing.T) {
	padded := Edit(Read("spark.parquet"), func(e *Editor) { e.Body = append(e.Body, make([]byte, 200<<10)...) })
	files := map[string][]byte{
		"day=1/special.parquet": Read("special.parquet"),
		"day=1/000000_0":        Column(meta.Int32, DataPage(1, meta.Plain, Ints(7))),
		"day=a b/part.parquet":  padded,
		"_SUCCESS":              nil,
		"_temporary/x.parquet":  nil,
		"notes":                 []byte("plain text"),
	}
	lake := filepath.Join(t.TempDir(), "lake")
	for path, data := range files {
		Must(0, os.MkdirAll(filepath.Dir(filepath.Join(lake, path)), 0o700))
		Must(0, os.WriteFile(filepath.Join(lake, path), data, 0o600))
	}
	pathsOf := func(v *view) []string {
		return slices.Concat(v.files("", false), []string{"files.csv", "day=a b/part.parquet/rows/all.jsonl"})
	}
	for _, glob := range []string{"", "/*/p*.parquet"} {
		local := openWith(t, lake+glob, Options{})
		paths := pathsOf(local)
		storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
			for path, data := range files {
				b.Put("lake/"+path, data)
			}
			v := openWith(t, b.URL+"lake"+glob, Options{})
			if !slices.Equal(pathsOf(v), paths) {
				t.Fatal("the names differ")
			}
			for _, at := range paths {
				v.wants(at, local.cat(at))
			}
		})
	}
}

func TestEachStoreIsAskedOnceForEachLineOfFilesCSV(t *testing.T) {
	const parts = 30
	data := Column(meta.Int32, DataPage(1<<16, meta.Plain, make([]byte, 4<<16))) // too large to be fetched whole
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for _, extension := range []string{".parquet", ""} {
			folder := "t" + extension + "/"
			for i := range parts {
				b.Put(fmt.Sprint(folder, i, extension), data)
			}
			b.Requests.Store(0)
			lines := table(openWith(t, b.URL+folder, Options{}).cat("files.csv"))
			const listingPages = 2 * parts / 3 // the fakes' pages are short, and the folder may be listed twice
			if got := b.Requests.Load(); len(lines) != parts+1 || got > parts+listingPages {
				t.Errorf("%s: %d lines took %d requests", folder, len(lines), got)
			}
		}
	})
}
