package dataset_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/dataset"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

func members(ctx context.Context, path string) ([]dataset.Member, error) {
	system := &source.System{Memory: cache.New(0).NewSpace()}
	d, err := new(dataset.Finder).Find(ctx, dataset.Whole(Must(system.Locate(path))))
	if err != nil {
		return nil, err
	}
	return d.Members, nil
}

func TestMembersComeInOrderWithTheirPaths(t *testing.T) {
	want := []string{"a.parquet", "day=1/hour=1/x.parquet", "day=1/y.parquet", "day=2/x.parquet", "z.parquet"}
	files := map[string]string{"_temporary/x.parquet": "", "empty/_SUCCESS": ""}
	for _, path := range want {
		files[path] = ""
	}
	var got []string
	for _, member := range Must(members(t.Context(), WriteFolder(t, files))) {
		got = append(got, member.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFileIsItsOwnOnlyMember(t *testing.T) {
	got := Must(members(t.Context(), Write(t, []byte("12345"))))
	if len(got) != 1 || got[0].Path != "" || Must(got[0].Object(t.Context())).Size() != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestWhatCannotBeOpenedIsAMemberWithAnError(t *testing.T) {
	got := Must(members(t.Context(), filepath.Join(t.TempDir(), "absent")))
	if _, err := got[0].Object(t.Context()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAMemberThatHasBecomeAFolderIsInvalid(t *testing.T) {
	folder := WriteFolder(t, map[string]string{"a.parquet": ""})
	listed := Must(members(t.Context(), folder))
	Must(0, os.Remove(filepath.Join(folder, "a.parquet")))
	Must(0, os.Mkdir(filepath.Join(folder, "a.parquet"), 0o700))
	if _, err := listed[0].Object(t.Context()); fault.KindOf(err) != fault.Invalid {
		t.Errorf("got %v", err)
	}
}

func TestListingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := members(ctx, WriteFolder(t, map[string]string{"a.parquet": ""})); !fault.Cancelled(err) {
		t.Errorf("got %v", err)
	}
}
