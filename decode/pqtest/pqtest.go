// Package pqtest helps tests to find, open, build and falsify Parquet files.
package pqtest

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/thrift"
)

// Must fails the test by panic on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Path returns the path of a file of testdata/.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "../../testdata", name)
}

// Read returns a file of testdata/.
func Read(name string) []byte { return Must(os.ReadFile(Path(name))) }

// Keys returns the keys of an encrypted file of testdata/.
func Keys(name string) crypt.Keys {
	writer := name[:strings.IndexAny(name, "-.")]
	return Must(crypt.ReadKeys(bytes.NewReader(Read(writer + "-keys.json"))))
}

// Write puts data in a temporary file.
func Write(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "test.parquet")
	Must(0, os.WriteFile(path, data, 0o600))
	return path
}

// WriteFolder puts files, by their paths, in a temporary folder.
func WriteFolder(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

// Public returns a path in apache/parquet-testing, or skips the test.
func Public(t testing.TB, path string) string {
	data := os.Getenv("PARQUET_TEST_DATA")
	if data == "" {
		t.Skip("set PARQUET_TEST_DATA to the data folder of apache/parquet-testing")
	}
	return filepath.Join(data, "..", path)
}

// Need skips a test if the machine lacks something, but fails it under CI.
func Need(t testing.TB, what string, err error) {
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s: %v", what, err)
	} else if err != nil {
		t.Skipf("it needs %s: %v", what, err)
	}
}

// Memory is a source.Object in memory.
type Memory []byte

func (m Memory) ModTime() time.Time            { return time.Time{} }
func (m Memory) Stale() bool                   { return false }
func (m Memory) Size() int64                   { return int64(len(m)) }
func (m Memory) Remote() bool                  { return false }
func (m Memory) ID() uint64                    { return 0 }
func (m Memory) Remember(int64, []byte)        {}
func (m Memory) Confirm(context.Context) error { return nil }
func (m Memory) Release()                      {}
func (m Memory) Prefetch(int64, int64)         {}

// ReadAt copies.
func (m Memory) ReadAt(_ context.Context, p []byte, offset int64) error {
	if copy(p, m[offset:]) < len(p) {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// TryOpen opens a file in memory.
func TryOpen(data []byte) (*file.File, error) {
	f, _, err := file.Open(context.Background(), Memory(data), cache.New(16<<20).NewSpace(), &file.Options{})
	return f, err
}

// Open opens a sound file in memory.
func Open(data []byte) *file.File { return Must(TryOpen(data)) }

// OpenWith opens a sound file in memory, with a cache and options of the test's own.
func OpenWith(data []byte, memory *cache.Cache, options *file.Options) *file.File {
	f, _, err := file.Open(context.Background(), Memory(data), memory.NewSpace(), options)
	return Must(f, err)
}

// Panics reports whether a call panics.
func Panics(call func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	call()
	return false
}

// Struct is a Thrift struct by the field ids of parquet.thrift.
type Struct = thrift.Fields

// Parse decodes the struct that starts raw, and returns its size.
func Parse(raw []byte) (Struct, int) {
	r := thrift.NewReader(raw)
	parsed, _ := parse(r).(Struct)
	return parsed, r.Pos()
}

func parse(r *thrift.Reader) any {
	switch r.Kind() {
	case thrift.True, thrift.False:
		return r.Bool()
	case thrift.I8:
		return int8(r.Int())
	case thrift.I16, thrift.I32:
		return int32(r.Int())
	case thrift.Double:
		return r.Float().Value
	case thrift.Binary:
		return r.Bytes()
	case thrift.List:
		list := []any{}
		for range r.Elements() {
			list = append(list, parse(r))
		}
		return list
	case thrift.Struct:
		fields := Struct{}
		for id := range r.Fields() {
			fields[id] = parse(r)
		}
		return fields
	default:
		return r.Int()
	}
}

// At follows field ids and list indexes.
func At[T any](value any, steps ...int) T {
	for _, step := range steps {
		if list, isList := value.([]any); isList {
			value = list[step]
		} else {
			value = value.(Struct)[step]
		}
	}
	return value.(T)
}

// Editor changes a copy of a file.
type Editor struct {
	Body   []byte // all before the footer
	Footer Struct
}

// Edit returns a file as change leaves it.
func Edit(data []byte, change func(*Editor)) []byte {
	data = slices.Clone(data)
	start := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	e := &Editor{Body: data[:start:start]}
	e.Footer, _ = Parse(data[start:])
	change(e)
	return e.Bytes()
}

// Bytes returns the file.
func (e *Editor) Bytes() []byte {
	footer := e.Footer.Encode()
	return append(binary.LittleEndian.AppendUint32(slices.Concat(e.Body, footer), uint32(len(footer))), "PAR1"...)
}

// Chunk returns a ColumnChunk of the first row group.
func (e *Editor) Chunk(column int) Struct { return At[Struct](e.Footer, 4, 0, 1, column) }

// Meta returns its ColumnMetaData.
func (e *Editor) Meta(column int) Struct { return At[Struct](e.Chunk(column), 3) }

// The fields of a ColumnChunk that point to its indexes.
const (
	OffsetIndex = 4
	ColumnIndex = 6
)

// Index changes one of a chunk's indexes, and moves it to the end of the body.
func (e *Editor) Index(column, which int, change func(Struct)) {
	chunk := e.Chunk(column)
	index, _ := Parse(e.Body[At[int64](chunk, which):])
	change(index)
	encoded := index.Encode()
	chunk[which] = int64(len(e.Body))
	chunk[which+1] = int32(len(encoded))
	e.Body = append(e.Body, encoded...)
}

// Header changes a page header in place. It must keep its size.
func (e *Editor) Header(offset int64, change func(Struct)) {
	header, size := Parse(e.Body[offset:])
	change(header)
	if copy(e.Body[offset:], header.Encode()) != size {
		panic("the header changed size")
	}
}
