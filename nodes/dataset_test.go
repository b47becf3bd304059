package nodes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/vfs"
)

// names lists one folder.
func (v *view) names(at string) (names []string) {
	for entry, err := range Must(v.find(at)).(vfs.Dir).List(v.t.Context(), 0) {
		Must(0, err)
		if !entry.Unlisted {
			names = append(names, entry.Name)
		}
	}
	return names
}

// writeNumber writes a file with one value, and the folders above it.
func writeNumber(path string, value int32) string {
	Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(0, os.WriteFile(path, Column(meta.Int32, DataPage(1, meta.Plain, Ints(value))), 0o600))
	return path
}

func TestTheSummaryHidesNoMemberOfItsName(t *testing.T) {
	dir := t.TempDir()
	writeNumber(dir+"/files.csv/a.parquet", 7)
	v := openWith(t, dir, Options{})
	v.wants("files.csv/a.parquet/rows/all.csv", "x\n7\n")
	if got := v.cat("files.csv~2"); !strings.Contains(got, "\nfiles.csv/a.parquet,1,") {
		t.Errorf("got %q", got)
	}
}

func TestSourcesOfOneNameAreKeptApart(t *testing.T) {
	dir := t.TempDir()
	sources := []string{writeNumber(dir+"/1/a", 1), writeNumber(dir+"/2/a", 2), writeNumber(dir+"/3/.pqfs", 3)}
	v := &view{Tree: Must(New(t.Context(), sources, Options{})), t: t}
	v.root, v.errs = v.Root(t.Context())
	if got := v.names(""); !slices.Equal(got, []string{"a", "a~2", ".pqfs~2"}) {
		t.Fatalf("got %q", got)
	}
	v.wants("a/rows/all.csv", "x\n1\n")
	v.wants("a~2/rows/all.csv", "x\n2\n")
	v.wants(".pqfs~2/rows/all.csv", "x\n3\n")
}
