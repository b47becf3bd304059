package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

var globbed = []string{
	"a.parquet", "b.parquet", "[x].parquet", "x.parquet", "notes.txt", ".hidden.parquet", "_delta_log/c.parquet",
	"day=1/a.parquet", "day=1/hour=1/a.parquet", "day=2/b.parquet", "day=3/notes.txt",
}

// pathsBelow names the files below a location, and the folders that have none.
func pathsBelow(t *testing.T, l source.Location, above string) (paths []string) {
	folder, isFolder := Must(l.Open(t.Context())).(*source.Folder)
	if !isFolder {
		return []string{l.Name()}
	}
	for _, entry := range folder.Entries {
		if entry.IsFolder {
			paths = append(paths, pathsBelow(t, entry.Location, above+entry.Name()+"/")...)
		} else {
			paths = append(paths, above+entry.Name())
		}
	}
	if len(paths) == 0 {
		return []string{above}
	}
	return paths
}

func checkGlobs(t *testing.T, lake string) {
	for pattern, want := range map[string]string{
		"*.parquet":          "[x].parquet a.parquet b.parquet x.parquet",
		"?.parquet":          "a.parquet b.parquet x.parquet",
		"[ab].parquet":       "a.parquet b.parquet",
		"[!ab].parquet":      "x.parquet",
		"[x].parquet":        "[x].parquet",
		`\[x*`:               "[x].parquet",
		"*/a.parquet":        "day=1/a.parquet",
		"**/a.parquet":       "a.parquet day=1/a.parquet day=1/hour=1/a.parquet",
		"**/hour=*/**/*":     "day=1/hour=1/a.parquet",
		"day=1/**":           "a.parquet hour=1/a.parquet",
		"day=[12]":           "day=1/a.parquet day=1/hour=1/a.parquet day=2/b.parquet",
		"day=1/*/":           "hour=1/a.parquet",
		"_*/*.parquet":       "_delta_log/c.parquet",
		".h*":                ".hidden.parquet",
		"day=*/b.parquet":    "day=2/b.parquet",
		"day=1/hour=1/a*.p*": "a.parquet",
	} {
		location := Must(newSystem(source.Options{}).Locate(lake + pattern))
		if got := strings.Join(pathsBelow(t, location, ""), " "); got != want {
			t.Errorf("%s gives %q, want %q", pattern, got, want)
		}
		isPlainName := pattern == "[x].parquet"
		if source.IsGlob(location) == isPlainName {
			t.Errorf("IsGlob(%s) is %v", pattern, isPlainName)
		}
		if location.String() != lake+pattern {
			t.Errorf("%s is shown as %s", pattern, location)
		}
	}
	for _, pattern := range []string{"z*", "**/c.parquet", "*.txt", "absent/*", "a.parquet/*"} {
		_, err := open(t, source.Options{}, lake+pattern)
		if !source.IsNotFound(err) || !strings.Contains(err.Error(), "matches the pattern") {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
	if others := openFolder(t, lake+"*").Others; len(others) > 0 {
		t.Errorf("a glob shows %v, and so may pass for a table", others)
	}
}

func makeFiles(t *testing.T, dir string, paths ...string) {
	for _, path := range paths {
		Must(0, os.MkdirAll(filepath.Dir(dir+path), 0o700))
		if err := os.WriteFile(dir+path, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestALocalGlob(t *testing.T) {
	lake := t.TempDir() + "/lake [1]/"
	makeFiles(t, lake, globbed...)
	checkGlobs(t, lake)
	t.Chdir(lake)
	checkGlobs(t, "")
	location := Must(newSystem(source.Options{}).Locate("day=1/*.parquet"))
	if path, _ := source.LocalPath(location); path != lake+"day=1" || location.Name() != "day=1" {
		t.Errorf("it is %s, at %s", location.Name(), path)
	}
}

func TestAGlobIsStaleWhenAFolderThatWasLeftOutGetsAMatch(t *testing.T) {
	lake := t.TempDir() + "/"
	makeFiles(t, lake, "1/a.parquet", "2/deep/b.parquet")
	Must(0, os.Chtimes(lake+"2/deep", time.Unix(1, 0), time.Unix(1, 0)))
	folder := openFolder(t, lake+"**/a.parquet")
	if folder.Stale() {
		t.Fatal("it is stale at once")
	}
	makeFiles(t, lake, "2/deep/a.parquet")
	if !folder.Stale() {
		t.Error("the new match goes unnoticed")
	}
}

func TestAMalformedGlobIsAPlainName(t *testing.T) {
	_, err := open(t, source.Options{}, t.TempDir()+"/[a")
	if !os.IsNotExist(err) {
		t.Errorf("got %v", err)
	}
}

func TestAFileURLIsDecoded(t *testing.T) {
	dir := t.TempDir() + "/"
	makeFiles(t, dir, "a b", "k=a%2Fb", "100%")
	for typed, want := range map[string]string{
		"file://" + dir + "a%20b":          "a b",
		"file://localhost" + dir + "a%20b": "a b",
		"file:" + dir + "a b":              "a b",
		"file://" + dir + "k=a%252Fb":      "k=a%2Fb",
		"file://" + dir + "k=a%2Fb":        "k=a%2Fb",
		"file://" + dir + "100%":           "100%",
	} {
		if got, _ := source.LocalPath(Must(newSystem(source.Options{}).Locate(typed))); got != dir+want {
			t.Errorf("%s is %s", typed, got)
		}
	}
}
