package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

func newSystem(options source.Options) *source.System {
	return &source.System{Options: options, Memory: cache.New(1 << 20).NewSpace()}
}

func open(t *testing.T, options source.Options, typed string) (source.Version, error) {
	return Must(newSystem(options).Locate(typed)).Open(t.Context())
}

func openObject(t *testing.T, typed string) source.Object {
	object := Must(open(t, source.Options{}, typed)).(source.Object)
	t.Cleanup(object.Release)
	return object
}

func read(t *testing.T, object source.Object, offset, length int64) (string, error) {
	p := make([]byte, length)
	err := object.ReadAt(t.Context(), p, offset)
	return string(p), err
}

// numbered returns bytes that tell their offsets apart.
func numbered(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}

func expectBytes(t *testing.T, object source.Object, data []byte) {
	t.Helper()
	size := int64(len(data))
	if object.Size() != size {
		t.Fatalf("its size is %d, not %d", object.Size(), size)
	}
	for _, length := range []int64{1500, 40_000, size} {
		for offset := int64(0); offset < size; offset += length {
			end := min(offset+length, size)
			if got, err := read(t, object, offset, end-offset); err != nil || got != string(data[offset:end]) {
				t.Fatalf("bytes %d to %d are wrong: %v", offset, end, err)
			}
		}
	}
}

func TestALocalFileReadsBack(t *testing.T) {
	data := numbered(200_000)
	expectBytes(t, openObject(t, Write(t, data)), data)
}

func TestASectionIsAnObjectOfItsOwn(t *testing.T) {
	data := numbered(5000)
	expectBytes(t, source.Section(Memory(data), 7, 4000), data[7:4007])
}

func TestASectionsWitnessIsAtItsPlaceInTheFile(t *testing.T) {
	section := source.Section(openObject(t, Write(t, []byte("0123456789"))), 3, 5)
	section.Remember(1, []byte("45"))
	if err := section.Confirm(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAChangedFileIsNoticed(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"truncated": func(path string) error { return os.Truncate(path, 5) },
		"grown":     func(path string) error { return os.Truncate(path, 50) },
		"touched":   func(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
		"removed":   os.Remove,
		"replaced":  func(path string) error { return os.Rename(Write(t, []byte("9876543210")), path) },
	} {
		path := Write(t, []byte("0123456789"))
		object := openObject(t, path)
		wasStale := object.Stale()
		Must(0, change(path))
		if wasStale || !object.Stale() {
			t.Errorf("%s: stale was %t, and is %t", name, wasStale, object.Stale())
		}
		if _, err := read(t, object, 0, 4); fault.KindOf(err) != fault.Changed {
			t.Errorf("%s: a read got %v", name, err)
		}
	}
}

func TestAChangeOfModeKeepsTheVersion(t *testing.T) {
	path := Write(t, []byte("0123456789"))
	object := openObject(t, path)
	object.Remember(6, []byte("6789"))
	Must(0, os.Chmod(path, 0o400))
	if got, err := read(t, object, 0, 4); got != "0123" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWitnessThatDiffersRefutesTheVersion(t *testing.T) {
	object := openObject(t, Write(t, []byte("0123456789")))
	object.Remember(6, []byte("678X"))
	if err := object.Confirm(t.Context()); !errors.Is(err, source.ErrChanged) || !object.Stale() {
		t.Errorf("got %v, and stale is %t", err, object.Stale())
	}
}

func names(version source.Version) (all []string) {
	for _, entry := range version.(*source.Folder).Entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestAFolderHasItsParquetFilesAndSubfolders(t *testing.T) {
	folder := WriteFolder(t, map[string]string{
		"a.parquet": "", "B.PQ": "", "_metadata": "", "000_0": "PAR1", "sealed": "PARE", "_day=1/x": "", "sub/x": "",
		".a.parquet": "PAR1", "_SUCCESS": "", "notes": "text", "a.crc": "PAR1", "_temporary/x": "", ".git/x": "",
	})
	Must(0, os.Symlink(".", filepath.Join(folder, "loop")))
	got := names(Must(open(t, source.Options{}, folder)))
	if !slices.Equal(got, []string{"000_0", "B.PQ", "_day=1", "_metadata", "a.parquet", "sealed", "sub"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheMountPointIsNoMember(t *testing.T) {
	folder := Must(filepath.EvalSymlinks(WriteFolder(t, map[string]string{"mount/x": "", "other/x": ""})))
	got := names(Must(open(t, source.Options{MountPoint: filepath.Join(folder, "mount")}, folder)))
	if !slices.Equal(got, []string{"other"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFolderIsStaleOnceAnEmptyFileHasGrown(t *testing.T) {
	path := WriteFolder(t, map[string]string{"part": ""})
	folder := Must(open(t, source.Options{}, path))
	wasStale := folder.Stale()
	Must(0, os.WriteFile(filepath.Join(path, "part"), []byte("PAR1"), 0o600))
	if wasStale || !folder.Stale() {
		t.Errorf("stale was %t, and is %t", wasStale, folder.Stale())
	}
}

func TestWhatIsNoSourceIsInvalid(t *testing.T) {
	for _, typed := range []string{"", "ftp://127.0.0.1/x", "s3://", "s3://id:secret@bucket/x", "http://?secret"} {
		_, err := newSystem(source.Options{}).Locate(typed)
		if fault.KindOf(err) != fault.Invalid || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", typed, err)
		}
	}
}
