package fs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResolveFollowsLinksEvenToWhatIsMissing(t *testing.T) {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	t.Chdir(dir)
	must(0, os.MkdirAll("real/inner", 0o700))
	for link, target := range map[string]string{
		"relative":      "real",
		"absolute":      dir + "/real",
		"chain":         "relative",
		"dangling":      "real/missing",
		"real/neighbor": "inner",
	} {
		must(0, os.Symlink(target, link))
	}
	for typed, want := range map[string]string{
		"real/":             "real",
		"relative":          "real",
		"absolute":          "real",
		"chain":             "real",
		"relative/neighbor": "real/inner",
		"relative/new/deep": "real/new/deep",
		"dangling":          "real/missing",
		"dangling/new":      "real/missing/new",
	} {
		if got, err := Resolve(typed); got != filepath.Join(dir, want) {
			t.Errorf("%s: got %s, %v", typed, got, err)
		}
	}
}

func TestResolveRefusesWhatIsNoLocalPath(t *testing.T) {
	for _, typed := range []string{"", "s3://bucket/key"} {
		if got, err := Resolve(typed); err == nil {
			t.Errorf("%q: got %s", typed, got)
		}
	}
}

func TestPrepareMakesAFolderThatUndoRemoves(t *testing.T) {
	point := filepath.Join(t.TempDir(), "new/deep")
	undo := must(Prepare(point))
	if !must(os.Stat(point)).IsDir() {
		t.Error("it made no folder")
	}
	undo()
	if _, err := os.Stat(point); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after undo: %v", err)
	}
}

func TestUndoLeavesAFolderThatWasThere(t *testing.T) {
	point := t.TempDir()
	must(Prepare(point))()
	if _, err := os.Stat(point); err != nil {
		t.Error(err)
	}
}

func TestPrepareHidesNoFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, ".precious")
	must(0, os.WriteFile(file, nil, 0o600))
	for point, want := range map[string]string{dir: `such as ".precious"`, file: "is a file"} {
		if _, err := Prepare(point); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestUnmountRefusesAPlainFolder(t *testing.T) {
	if err := Unmount(t.TempDir()); err == nil || !strings.Contains(err.Error(), "no pqfs mount") {
		t.Errorf("got %v", err)
	}
}
