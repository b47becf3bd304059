package meta_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	. "pqfs/decode/pqtest"
)

func peer(data []byte) *parquet.File {
	return Must(parquet.OpenFile(bytes.NewReader(data), int64(len(data))))
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestFootersAgreeWithParquetGo(t *testing.T) {
	for _, name := range []string{"indexed", "spark", "duckdb", "polars"} {
		t.Run(name, func(t *testing.T) {
			data := Read(name + ".parquet")
			want := peer(data).Metadata()
			got := Must(meta.ParseFooter(Open(data).Trailer.Stored))
			expect(t, "rows", got.NumRows, want.NumRows)
			expect(t, "writer", got.CreatedBy, want.CreatedBy)
			expect(t, "key values", len(got.KeyValues), len(want.KeyValueMetadata))
			for i, element := range want.Schema {
				expect(t, "name", got.Schema[i].Name, element.Name)
			}
			for i, group := range want.RowGroups {
				expect(t, "a group's rows", got.RowGroups[i].NumRows, group.NumRows)
				expect(t, "chunks", got.RowGroups[i].NumChunks(), len(group.Columns))
				for k, chunk := range group.Columns {
					expectChunk(t, meta.ParseColumnChunk(got.RowGroups[i].RawChunk(k)), chunk)
				}
			}
		})
	}
}

func expectChunk(t *testing.T, got meta.ColumnChunk, chunk format.ColumnChunk) {
	want := chunk.MetaData
	expect(t, "type", got.Type.String(), want.Type.String())
	expect(t, "codec", got.Codec.String(), want.Codec.String())
	expect(t, "values", got.NumValues, want.NumValues)
	expect(t, "compressed", got.CompressedSize, want.TotalCompressedSize)
	expect(t, "uncompressed", got.UncompressedSize, want.TotalUncompressedSize)
	expect(t, "data offset", got.DataPageOffset, want.DataPageOffset)
	expect(t, "dictionary offset", got.DictionaryPageOffset, want.DictionaryPageOffset)
	expect(t, "bloom offset", got.BloomFilter.Offset, want.BloomFilterOffset)
	expect(t, "min", string(got.Statistics.Min), string(want.Statistics.MinValue))
	expect(t, "max", string(got.Statistics.Max), string(want.Statistics.MaxValue))
	expect(t, "offset index", got.OffsetIndex.Offset, chunk.OffsetIndexOffset)
	expect(t, "column index", got.ColumnIndex.Length, int64(chunk.ColumnIndexLength))
	expect(t, "path", slices.Equal(got.Details().Path, want.PathInSchema), true)
}

func TestPageIndexesAgreeWithParquetGo(t *testing.T) {
	data := Read("spark.parquet")
	want := peer(data)
	for i, chunk := range want.Metadata().RowGroups[0].Columns {
		offsets := Must(meta.ParseOffsetIndex(data[chunk.OffsetIndexOffset:]))
		bounds := Must(meta.ParseColumnIndex(data[chunk.ColumnIndexOffset:]))
		index := want.ColumnIndexes()[i]
		for k, page := range want.OffsetIndexes()[i].PageLocations {
			expect(t, "offset", offsets.Pages[k].Offset, page.Offset)
			expect(t, "size", offsets.Pages[k].Size, int64(page.CompressedPageSize))
			expect(t, "first row", offsets.Pages[k].FirstRow, page.FirstRowIndex)
			expect(t, "min", string(bounds.Entry(k).Min), string(index.MinValues[k]))
			expect(t, "max", string(bounds.Entry(k).Max), string(index.MaxValues[k]))
			expect(t, "nulls", bounds.Entry(k).NullCount.Value, index.NullCounts[k])
		}
	}
}

func TestEveryCutFooterIsRefused(t *testing.T) {
	footer := Open(Read("special.parquet")).Raw
	for size := range len(footer) {
		if _, err := meta.ParseFooter(footer[:size]); err == nil {
			t.Errorf("%d of %d bytes were enough", size, len(footer))
		}
	}
}

func TestAVersion2PageHeader(t *testing.T) {
	inner := Struct{1: int32(10), 2: int32(3), 3: int32(4), 4: int32(8), 5: int32(5), 6: int32(6), 7: false}
	inner[8] = Struct{3: int64(9)}
	raw := Struct{1: int32(3), 2: int32(200), 3: int32(100), 4: int32(-1), 8: inner, 99: "unknown"}.Encode()
	h := Must(meta.ParsePageHeader(append(raw, "the body"...)))
	expect(t, "size", len(h.Raw), len(raw))
	expect(t, "counts", [3]int{h.NumValues, h.NumNulls, h.NumRows}, [3]int{10, 3, 4})
	expect(t, "body", [2]int{h.UncompressedSize, h.CompressedSize}, [2]int{200, 100})
	expect(t, "levels", [2]int{h.DefinitionSize, h.RepetitionSize}, [2]int{5, 6})
	expect(t, "encoding", h.Encoding, meta.RLEDictionary)
	expect(t, "CRC", h.CRC, thrift.Some[uint32](0xFFFFFFFF))
	expect(t, "uncompressed values", h.ValuesUncompressed, true)
	expect(t, "statistics", h.Statistics().NullCount.Value, 9)
}

func TestACutPageHeaderAsksForMore(t *testing.T) {
	raw := DataPage(1, meta.Plain).Header.Encode()
	for size := range len(raw) {
		if _, err := meta.ParsePageHeader(raw[:size]); !errors.Is(err, thrift.ErrShort) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestBadPageHeadersAreCorrupt(t *testing.T) {
	for name, change := range map[string]func(Struct){
		"no size":          func(h Struct) { delete(h, 3) },
		"a negative size":  func(h Struct) { h[2] = int32(-1) },
		"a negative count": func(h Struct) { At[Struct](h, 5)[1] = int32(-1) },
		"no encoding":      func(h Struct) { delete(At[Struct](h, 5), 2) },
		"another type":     func(h Struct) { h[1] = int32(meta.DataPageV2) },
	} {
		header := DataPage(1, meta.Plain).Header
		change(header)
		_, err := meta.ParsePageHeader(header.Encode())
		expect(t, name, fault.KindOf(err), fault.Corrupt)
	}
}

func TestAChunkStartsAtTheFirstOffsetThatIsSet(t *testing.T) {
	for offsets, want := range map[[2]int64]int64{{4, 50}: 4, {0, 50}: 50, {4, 0}: 4, {90, 50}: 50} {
		m := meta.ColumnMetaData{DictionaryPageOffset: offsets[0], DataPageOffset: offsets[1]}
		expect(t, "start", m.Start(), want)
	}
}

func TestANegativeCountOfAColumnIndexIsUnknown(t *testing.T) {
	bounds := []any{"a", "a"}
	raw := Struct{1: []any{false, false}, 2: bounds, 3: bounds, 5: []any{int64(-1), int64(0)}}.Encode()
	index := Must(meta.ParseColumnIndex(raw))
	expect(t, "-1", index.Entry(0).NullCount.Set, false)
	expect(t, "0", index.Entry(1).NullCount.Set, true)
}

func TestAColumnIndexNeedsBothBoundsOfEachPage(t *testing.T) {
	_, err := meta.ParseColumnIndex(Struct{1: []any{false, false}, 2: []any{"a", "a"}, 3: []any{"b"}}.Encode())
	expect(t, "kind", fault.KindOf(err), fault.Corrupt)
}

func TestABloomFilterHasWholeBlocks(t *testing.T) {
	first := Struct{1: Struct{}}
	for size, sound := range map[int32]bool{32: true, 96: true, 0: false, 48: false, -32: false} {
		_, err := meta.ParseBloomFilterHeader(Struct{1: size, 2: first, 3: first, 4: first}.Encode())
		if (err == nil) != sound {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestMissingNamesAbsentAndMistypedFields(t *testing.T) {
	header := DataPage(1, meta.Plain).Header
	header[2] = int64(0)
	delete(At[Struct](header, 5), 1)
	got := slices.Sorted(slices.Values(meta.PageHeaderSpec.Missing(header.Encode())))
	if !slices.Equal(got, []string{"DataPageHeader.num_values", "PageHeader.uncompressed_page_size"}) {
		t.Errorf("got %q", got)
	}
}

func TestParquetGoReadsANewFooter(t *testing.T) {
	page := DataPage(2, meta.Plain, Ints(7, 8))
	data := Column(meta.Int32, page)
	f := Open(data)
	chunk := meta.NewChunk{
		ColumnMetaData: f.NewChunk(0, 0).ColumnMetaData,
		Path:           []string{"x"},
		Encodings:      []meta.Encoding{meta.Plain},
	}
	groups := []meta.NewRowGroup{{Rows: 2, Chunks: []meta.NewChunk{chunk}}}
	footer := meta.NewFooter{Version: 1, Schema: f.Footer.Schema, RowGroups: groups}.Encode()
	data = slices.Concat(data[:f.Trailer.Offset], footer, Ints(int32(len(footer))), []byte("PAR1"))
	type row struct {
		X int32 `parquet:"x"`
	}
	if got := Must(parquet.Read[row](bytes.NewReader(data), int64(len(data)))); !slices.Equal(got, []row{{7}, {8}}) {
		t.Errorf("got %v", got)
	}
}
