package table_test

import (
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

// homeAt opens nothing.
func homeAt(root string) *table.Home {
	system := &source.System{Options: source.Options{Anonymous: true}}
	return table.NewHome(Must(system.Locate(root)), nil, nil)
}

func TestAPathFromALogStaysInTheTablesStore(t *testing.T) {
	for _, c := range []struct{ root, logged, resolved, location string }{
		{"/lake/t", "a=1/./x", "a=1/x", "/lake/t/a=1/x"},
		{"/lake/t", "at=10:/x", "at=10:/x", "/lake/t/at=10:/x"},
		{"/lake/t", "file:/lake/t/x", "x", "/lake/t/x"},
		{"/lake/t", "file:///lake/t2/x", "../t2/x", "/lake/t2/x"},
		{"/lake/t", "s3a://old/t/data/x", "data/x", "/lake/t/data/x"},
		{"s3://b/t/", "s3a://b/t/x", "x", "s3://b/t/x"},
		{"s3://b/t", "s3://b/other/x", "../other/x", "s3://b/other/x"},
		{"s3://b", "s3://b/x", "x", "s3://b/x"},
	} {
		home := homeAt(c.root)
		resolved := home.Resolve(c.logged, "s3://old/t/")
		if location := home.Locate(resolved).String(); resolved != c.resolved || location != c.location {
			t.Errorf("%s in %s: got %s at %s", c.logged, c.root, resolved, location)
		}
	}
}

func TestAPathIntoAnotherStoreIsNotOpened(t *testing.T) {
	for logged, shown := range map[string]string{
		"http://me:secret@127.0.0.1:1/x?sig=secret": "http://127.0.0.1:1/x",
		"../../../../../../../../../../../../../x":  "../../../../../../../../../../../../../x",
	} {
		home := homeAt("/lake/t")
		location := home.Locate(home.Resolve(logged))
		if _, err := location.Open(t.Context()); location.String() != shown || fault.KindOf(err) != fault.Unsupported {
			t.Errorf("%s: got %s, %v", logged, location, err)
		}
	}
}

func TestARemoteLogCannotNameAnotherBucketOrALocalFile(t *testing.T) {
	for logged, want := range map[string]string{"s3://b2/t/x": "s3://b2/t/x", "/t/x": "file:///t/x"} {
		if got := homeAt("s3://b/t").Resolve(logged); got != want || table.IsInside(got) {
			t.Errorf("%s: got %s", logged, got)
		}
	}
}

func TestBelowHasOnlyAFoldersFiles(t *testing.T) {
	s := &table.Snapshot{}
	for _, path := range []string{"a-b/x", "a/z/y", "ab", "a/b", "a", "A/x"} {
		s.Files = append(s.Files, table.File{Path: path})
	}
	s.SortFiles()
	if got := s.Below("a"); len(got) != 2 || got[0].Path != "a/b" || got[1].Path != "a/z/y" {
		t.Errorf("got %v", got)
	}
}
