package salvage_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// numbers is a page of so many 4-byte values, none of which is zero.
func numbers(count int) Page {
	return DataPage(count, meta.Plain, slices.Repeat(Ints(0x01010101), count))
}

// alikeColumns is a file of so many row groups, each with two INT32 chunks of the same pages.
func alikeColumns(writer string, groups int, pages ...Page) []byte {
	return repeated(writer, groups, meta.Int32, pages, pages)
}

// repeated is a file of so many equal row groups, with an INT32 column and then one of another type.
func repeated(writer string, groups int, second meta.Type, chunks ...[]Page) []byte {
	var rows int64
	for _, p := range chunks[0] {
		rows += int64(At[int32](p.Header, 5, 1))
	}
	columns := []Struct{Leaf("a", meta.Required, meta.Int32), Leaf("b", meta.Required, second)}
	one := Build(rows, len(columns), columns, chunks...)
	like := Open(one)
	footer := meta.NewFooter{Version: 1, Schema: like.Footer.Schema, CreatedBy: writer}
	data := []byte("PAR1")
	for range groups {
		group := meta.NewRowGroup{Rows: rows}
		for column := range columns {
			c := like.NewChunk(0, column)
			moved := meta.NewChunk{ColumnMetaData: c.ColumnMetaData, Path: c.Column.Path()}
			moved.DataPageOffset = int64(len(data))
			group.Chunks = append(group.Chunks, moved)
			data = append(data, one[c.Start():c.Start()+c.CompressedSize]...)
		}
		footer.RowGroups = append(footer.RowGroups, group)
	}
	encoded := footer.Encode()
	return slices.Concat(data, encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte("PAR1"))
}

// wantGroups cuts a file of four row groups within its last, and counts the whole ones that come back.
func wantGroups(t *testing.T, name string, data []byte, want int) {
	t.Helper()
	if got := salvaged(t, data, data[:Open(data).NewChunk(3, 1).Start()+30]); got != want {
		t.Errorf("%s: %d whole row groups, want %d", name, got, want)
	}
}

func TestOnlyAWriterOfOnePageChunksIsTakenForOne(t *testing.T) {
	padded := DataPage(3, meta.Plain, Ints(1, 2, 3), make([]byte, 8))
	wantGroups(t, "DuckDB", alikeColumns("DuckDB", 4, numbers(4096)), 3)
	wantGroups(t, "fastparquet", alikeColumns("fastparquet-python", 4, padded), 3)
	wantGroups(t, "pyarrow", alikeColumns("parquet-cpp-arrow", 4, numbers(4096)), 0)
	wantGroups(t, "fastparquet set to small pages", alikeColumns("fastparquet-python", 4, padded, padded), 0)
	wantGroups(t, "fastparquet without its zeros", alikeColumns("fastparquet-python", 4, numbers(3)), 0)
}

func TestPagesOfAnotherSizeAreNotTakenForDuckDBs(t *testing.T) {
	data := alikeColumns("parquet-cpp-arrow", 4, numbers(20_000), numbers(20_000))
	for name, like := range map[string][]byte{
		"larger row groups":        alikeColumns("DuckDB", 2, numbers(40_000)),
		"one row group of as many": alikeColumns("DuckDB", 1, numbers(20_000)),
	} {
		r := Must(recoverWith(t, data[:len(data)*9/10], Open(like)))
		if !r.Ambiguous || len(r.Groups) > 0 && r.Groups[0].Whole {
			t.Errorf("like a file with %s: %+v", name, r.Groups)
		}
	}
}

func TestAShortPageEndsItsChunkOnlyIfTheWriterFillsItsPages(t *testing.T) {
	full := numbers(20_000)
	short := numbers(500)
	long := append(slices.Repeat([]Page{full}, 40), short) // more cuts than a plain search follows
	wantGroups(t, "pyarrow", alikeColumns("parquet-cpp-arrow", 4, long...), 3)
	wantGroups(t, "an unknown writer", alikeColumns("other", 4, full, full, short), 0)
	wantGroups(t, "short pages within a chunk", alikeColumns("parquet-cpp-arrow", 4, full, short, full, short), 0)
	wantGroups(t, "pages of few batches", alikeColumns("parquet-cpp-arrow", 4, numbers(2000), short), 0)
}

func TestBoundsTellFloatsFromIntegers(t *testing.T) {
	float := func(v float32) []byte { return Ints(int32(math.Float32bits(v))) }
	floats := DataPage(3, meta.Plain, float(-2), float(-1), float(1))
	integers := []Page{numbers(3), numbers(3)}
	wantGroups(t, "without bounds", repeated("other", 4, meta.Float, integers, []Page{floats, floats}), 0)
	At[Struct](floats.Header, 5)[5] = Struct{5: float(1), 6: float(-2)}
	wantGroups(t, "with bounds", repeated("other", 4, meta.Float, integers, []Page{floats, floats}), 3)
}
