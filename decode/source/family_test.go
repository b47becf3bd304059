package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestChildAndParentReadNothing(t *testing.T) {
	for _, c := range []struct{ typed, child, parent string }{
		{"lake/t", "lake/t/a b/c", "lake"},
		{".", "a b/c", ".."},
		{"/", "/a b/c", ""},
		{"s3://b/lake/t", "s3://b/lake/t/a b/c", "s3://b/lake/"},
		{"s3://b/t/", "s3://b/t/a b/c", "s3://b/"},
		{"s3://b", "s3://b/a b/c", ""},
		{"http://127.0.0.1/lake/t?sig=1", "http://127.0.0.1/lake/t/a%20b/c", "http://127.0.0.1/lake/"},
		{"http://127.0.0.1/", "http://127.0.0.1/a%20b/c", ""},
		{"-", "stdin/a b/c", ""},
	} {
		l, err := new(System).Locate(c.typed)
		if err != nil {
			t.Fatal(err)
		}
		if got := Child(l, "a b/c").String(); got != c.child {
			t.Errorf("the child of %s is %s, want %s", c.typed, got, c.child)
		}
		got := ""
		if parent, ok := Parent(l); ok {
			got = parent.String()
		}
		if got != c.parent {
			t.Errorf("the parent of %s is %q, want %q", c.typed, got, c.parent)
		}
	}
}

func TestFolderKeepsWhatIsNoMember(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "_delta_log"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "a.json"), []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	l, _ := new(System).Locate(dir)
	version, err := l.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	others := version.(*Folder).Others
	if len(others) != 2 || !others[0].IsFolder || others[1].Size != 2 || others[1].Tag == "" {
		t.Errorf("got %+v", others)
	}
	if _, err := Child(l, "b.json").Open(t.Context()); !IsNotFound(err) {
		t.Errorf("a missing child gave %v", err)
	}
}
