package describe_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/describe"
)

type object = map[string]any

// wantFields tests some of a document's fields against what encoding/json makes of the values. Nil means absent.
func wantFields(t *testing.T, document []byte, fields object) {
	t.Helper()
	var got, want object
	Must(0, json.Unmarshal(document, &got))
	Must(0, json.Unmarshal(Must(json.Marshal(fields)), &want))
	for name, value := range want {
		if !reflect.DeepEqual(got[name], value) {
			t.Errorf("%s: got %v, want %v", name, got[name], value)
		}
	}
}

func peer(data []byte) *pq.File { return Must(pq.OpenFile(bytes.NewReader(data), int64(len(data)))) }

var writers = []string{"indexed", "pyarrow", "duckdb", "polars", "spark"}

func TestAFileIsAsParquetGoReadsIt(t *testing.T) {
	for _, name := range writers {
		data := Read(name + ".parquet")
		footer := peer(data).Metadata()
		length := int(binary.LittleEndian.Uint32(data[len(data)-8:]))
		wantFields(t, describe.File(nil, Open(data)), object{
			"version":        footer.Version,
			"num_rows":       footer.NumRows,
			"created_by":     footer.CreatedBy,
			"num_row_groups": len(footer.RowGroups),
			"num_columns":    len(footer.RowGroups[0].Columns),
			"file_size":      len(data),
			"footer_length":  length,
			"footer_offset":  len(data) - 8 - length,
			"schema":         nil,
			"row_groups":     nil,
		})
	}
}

func TestRowGroupsAreAsParquetGoReadsThem(t *testing.T) {
	for _, name := range writers {
		data := Read(name + ".parquet")
		var first int64
		for i, group := range peer(data).Metadata().RowGroups {
			wantFields(t, describe.RowGroup(nil, Open(data), i), object{
				"num_rows":        group.NumRows,
				"total_byte_size": group.TotalByteSize,
				"first_row":       first,
				"columns":         nil,
			})
			first += group.NumRows
		}
	}
}

func TestChunksAreAsParquetGoReadsThem(t *testing.T) {
	for _, name := range writers {
		data := Read(name + ".parquet")
		f := Open(data)
		for i, chunk := range peer(data).Metadata().RowGroups[1].Columns {
			stored := chunk.MetaData
			wantFields(t, Must(describe.Chunk(nil, f.NewChunk(1, i))), object{
				"column":                  i,
				"type":                    stored.Type.String(),
				"codec":                   stored.Codec.String(),
				"path_in_schema":          stored.PathInSchema,
				"num_values":              stored.NumValues,
				"data_page_offset":        stored.DataPageOffset,
				"total_compressed_size":   stored.TotalCompressedSize,
				"total_uncompressed_size": stored.TotalUncompressedSize,
			})
		}
	}
}

func TestAColumnAddsUpItsChunks(t *testing.T) {
	data := Read("indexed.parquet")
	f := Open(data)
	other := peer(data)
	for i, path := range other.Schema().Columns() {
		var values, nulls, compressed, uncompressed int64
		for _, group := range other.Metadata().RowGroups {
			stored := group.Columns[i].MetaData
			values += stored.NumValues
			nulls += stored.Statistics.NullCount
			compressed += stored.TotalCompressedSize
			uncompressed += stored.TotalUncompressedSize
		}
		leaf, _ := other.Schema().Lookup(path...)
		wantFields(t, describe.Column(nil, f, f.Schema.Columns[i]), object{
			"path":                    path,
			"max_definition_level":    leaf.MaxDefinitionLevel,
			"max_repetition_level":    leaf.MaxRepetitionLevel,
			"num_values":              values,
			"null_count":              nulls,
			"total_compressed_size":   compressed,
			"total_uncompressed_size": uncompressed,
		})
	}
}

func TestAColumnWithAnUnreadableChunkHasNoTotals(t *testing.T) {
	f := Open(Edit(Read("indexed.parquet"), func(e *Editor) { delete(e.Chunk(0), 3) }))
	wantFields(t, describe.Column(nil, f, f.Schema.Columns[0]), object{"name": "id", "num_values": nil, "codecs": nil})
}

// In indexed.parquet, id counts the rows. A row group has 200 rows, and a page 50.
func TestAPageHasItsPlaceAndItsIndexEntry(t *testing.T) {
	data := Read("indexed.parquet")
	c := Open(data).NewChunk(1, 0)
	index := Must(peer(data).RowGroups()[1].ColumnChunks()[0].OffsetIndex())
	for k := range index.NumPages() {
		first := 200 + 50*k
		wantFields(t, Must(describe.Page(t.Context(), nil, c, Must(c.Page(t.Context(), k)))), object{
			"offset":     index.Offset(k),
			"first_row":  first,
			"num_rows":   50,
			"num_values": 50,
			"index": object{
				"null_page":                  false,
				"min_value":                  first,
				"max_value":                  first + 49,
				"null_count":                 0,
				"definition_level_histogram": []int{0, 50},
			},
		})
	}
}

func TestTheOffsetIndexIsAsParquetGoReadsIt(t *testing.T) {
	data := Read("indexed.parquet")
	index := Must(peer(data).RowGroups()[1].ColumnChunks()[0].OffsetIndex())
	var locations []object
	for k := range index.NumPages() {
		locations = append(locations, object{
			"offset":               index.Offset(k),
			"compressed_page_size": index.CompressedPageSize(k),
			"first_row_index":      index.FirstRowIndex(k),
		})
	}
	document := Must(describe.OffsetIndex(t.Context(), nil, Open(data).NewChunk(1, 0)))
	wantFields(t, document, object{"page_locations": locations})
}

func TestANullPagesBoundsAreNull(t *testing.T) {
	f := Open(Edit(Read("indexed.parquet"), func(e *Editor) {
		e.Index(0, ColumnIndex, func(index Struct) { At[[]any](index, 1)[1] = true })
	}))
	wantFields(t, Must(describe.ColumnIndex(t.Context(), nil, f.NewChunk(0, 0))), object{
		"null_pages": []bool{false, true, false, false},
		"min_values": []any{0, nil, 100, 150},
		"max_values": []any{49, nil, 149, 199},
	})
}

func TestUnknownFieldsAreShownByTheirIDs(t *testing.T) {
	data := Edit(Column(meta.Int32, DataPage(1, meta.Plain, Ints(7))), func(e *Editor) {
		e.Footer[70] = true
		e.Footer[71] = "say \"é\"\n"
		e.Footer[72] = []byte{0xFF, 0}
		e.Footer[73] = []any{}
		e.Footer[74] = []any{Struct{1: int64(-5)}, Struct{}}
	})
	wantFields(t, describe.File(nil, Open(data)), object{
		"FileMetaData.field_70": true,
		"FileMetaData.field_71": "say \"é\"\n",
		"FileMetaData.field_72": object{"hex": "ff00"},
		"FileMetaData.field_73": []any{},
		"FileMetaData.field_74": []object{{"struct.field_1": -5}, {}},
	})
}

func TestDocumentsAreIndentedAsEncodingJSONDoesIt(t *testing.T) {
	f := Open(Read("indexed.parquet"))
	bare := Open(Edit(Read("plain.parquet"), func(e *Editor) { e.Footer[5] = []any{} }))
	for _, document := range [][]byte{describe.SchemaJSON(nil, f.Schema), describe.File(nil, bare)} {
		var want bytes.Buffer
		Must(0, json.Indent(&want, document, "", "  "))
		if want.String() != string(document) {
			t.Errorf("got\n%s\nwant\n%s", document, &want)
		}
	}
}

// This is the notation of LogicalTypes.md.
func TestSchemaText(t *testing.T) {
	elements := []Struct{
		Leaf("id", meta.Required, meta.Int64),
		Group("my list", meta.Optional, 1, meta.List),
		Group("list", meta.Repeated, 1, 0),
		Leaf("element", meta.Optional, meta.Int32),
	}
	const want = `message root {
  required int64 id;
  optional group "my list" (LIST) {
    repeated group list {
      optional int32 element;
    }
  }
}
`
	if got := describe.SchemaText(nil, Open(Build(0, 2, elements, nil, nil)).Schema); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyNamesThatWouldBlurTheNotationAreQuoted(t *testing.T) {
	for name, want := range map[string]string{
		"a.b":     "a.b",
		"größe":   "größe",
		"":        `""`,
		"a;":      `"a;"`,
		`a"b`:     `"a\"b"`,
		"\x1b[2J": `"\x1b[2J"`,
	} {
		if got := describe.FieldName(name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnErrorNamesTheFlagThatWouldHelp(t *testing.T) {
	for remedy, flag := range map[fault.Remedy]string{
		fault.SalvagePages:    "--salvage",
		fault.SalvageFile:     "--salvage",
		fault.SalvageFiles:    "--salvage",
		fault.IgnoreChecksums: "--ignore-checksums",
		fault.GiveKey:         "--keys",
		fault.GiveAADPrefix:   `"aad_prefix"`,
		fault.SendUnsigned:    "--no-sign-request",
	} {
		got := describe.Error(fmt.Errorf("place: %w", remedy.For(errors.New("cause"))))
		if !strings.HasPrefix(got, "place: cause; ") || !slices.Contains(strings.Fields(got), flag) {
			t.Errorf("got %q, want %s", got, flag)
		}
	}
}

func TestAnErrorWithoutARemedyIsItsText(t *testing.T) {
	if got := describe.Error(fault.Corrupt.New("cause")); got != "cause" {
		t.Errorf("got %q", got)
	}
}
