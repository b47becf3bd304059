package check_test

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/check"
	"pqfs/decode/meta"
	. "pqfs/decode/pqtest"
)

// The columns of indexed.parquet and plain.parquet.
const (
	id, big, double, wide, word, list = 0, 3, 4, 8, 9, 15
)

func run(t *testing.T, data []byte) *check.Report {
	return Must(check.File(t.Context(), Open(data), func(int64) {}))
}

func TestHonestFilesHaveNoFault(t *testing.T) {
	for _, name := range []string{"indexed", "plain", "special", "pyarrow", "duckdb", "spark", "fastparquet"} {
		if r := run(t, Read(name+".parquet")); r.Status() != "ok" || r.Values == 0 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestEachKindOfFalseClaimIsCaught(t *testing.T) {
	statistics := func(e *Editor, column int) Struct { return At[Struct](e.Meta(column), 12) }
	firstPage := func(e *Editor, column int) int64 { return At[int64](e.Meta(column), 9) }
	for _, c := range []struct {
		file, kind, path string
		falsify          func(*Editor)
	}{
		{"indexed", "page", "id/pages/0/values.csv", func(e *Editor) { e.Body[firstPage(e, id)+60] ^= 1 }},
		{"indexed", "magic", "bytes.csv", func(e *Editor) { e.Body[0] = 'X' }},
		{"indexed", "num_rows", "metadata.json", func(e *Editor) { e.Footer[3] = int64(601) }},
		{"indexed", "num_rows", "id/metadata.json", func(e *Editor) { At[Struct](e.Footer, 4, 0)[3] = int64(199) }},
		{"indexed", "total_byte_size", "0/metadata.json", func(e *Editor) { At[Struct](e.Footer, 4, 0)[2] = int64(5) }},
		{"indexed", "num_values", "id/metadata.json", func(e *Editor) { e.Meta(id)[5] = int64(150) }},
		{"indexed", "total_compressed_size", "id/metadata.json", func(e *Editor) { e.Meta(id)[7] = int64(99) }},
		{"indexed", "total_uncompressed_size", "id/metadata.json", func(e *Editor) { e.Meta(id)[6] = int64(99) }},
		{"indexed", "data_page_offset", "id/metadata.json", func(e *Editor) { e.Meta(id)[9] = firstPage(e, id) + 1 }},
		{"indexed", "overlap", "bytes.csv", func(e *Editor) { e.Chunk(big)[6], e.Chunk(big)[7] = e.Chunk(id)[6], e.Chunk(id)[7] }},
		{"indexed", "max_value", "id/metadata.json", func(e *Editor) { statistics(e, id)[5] = Ints(198) }},
		{"indexed", "max", "id/metadata.json", func(e *Editor) { statistics(e, id)[1] = Ints(198) }},
		{"indexed", "min_value", "big/metadata.json", func(e *Editor) { statistics(e, big)[6] = Ints(0, -1) }},
		{"indexed", "min_value", "wide/metadata.json", func(e *Editor) { statistics(e, wide)[6] = make([]byte, 16) }},
		{"indexed", "max_value", "word/metadata.json", func(e *Editor) { statistics(e, word)[5], statistics(e, word)[7] = "w", false }},
		{"indexed", "max_value", "id/metadata.json", func(e *Editor) { statistics(e, id)[5] = Ints(500) }}, // flagged as exact
		{"indexed", "min_value", "id/metadata.json", func(e *Editor) { statistics(e, id)[6] = "x" }},
		{"indexed", "null_count", "word/metadata.json", func(e *Editor) { statistics(e, word)[3] = int64(0) }},
		{"indexed", "null_count", "element/metadata.json", func(e *Editor) { statistics(e, list)[3] = int64(0) }},
		{"indexed", "nan_count", "real/metadata.json", func(e *Editor) { statistics(e, double)[9] = int64(77) }},
		{"indexed", "encoding_stats", "id/metadata.json", func(e *Editor) { At[Struct](e.Meta(id), 13, 1)[3] = int32(9) }},
		{"indexed", "definition_level_histogram", "element/metadata.json", func(e *Editor) { At[[]any](e.Meta(list), 16, 3)[0] = int64(0) }},
		{"indexed", "unencoded_byte_array_data_bytes", "word/metadata.json", func(e *Editor) { At[Struct](e.Meta(word), 16)[1] = int64(1) }},
		{"indexed", "sorting_columns", "0/metadata.json", func(e *Editor) { At[Struct](e.Footer, 4, 0, 4, 0)[2] = true }},
		{"indexed", "bloom filter", "id/bloom_filter.json", func(e *Editor) { clear(e.Body[At[int64](e.Meta(id), 14)+20:][:64]) }},
		{"indexed", "max_value", "id/column_index.json", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 3)[0] = Ints(48) }) }},
		{"indexed", "null_pages", "id/column_index.json", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 1)[2] = true }) }},
		{"indexed", "null_count", "id/column_index.json", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 5)[2] = int64(1) }) }},
		{"indexed", "boundary_order", "id/column_index.json", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { i[4] = int32(2) }) }},
		{"indexed", "first_row_index", "id/offset_index.json", func(e *Editor) { e.Index(id, OffsetIndex, func(i Struct) { At[Struct](i, 1, 1)[3] = int64(51) }) }},
		{"indexed", "offset", "id/offset_index.json", func(e *Editor) { e.Index(id, OffsetIndex, func(i Struct) { At[Struct](i, 1, 1)[1] = int64(51) }) }},
		{"plain", "max_value", "id/pages/0/metadata.json", func(e *Editor) { e.Header(4, func(h Struct) { At[Struct](h, 8, 8)[5] = Ints(3) }) }},
		{"plain", "num_nulls", "id/pages/0/metadata.json", func(e *Editor) { e.Header(4, func(h Struct) { At[Struct](h, 8)[2] = int32(3) }) }},
		{"plain", "utf-8", "blob/pages/3/values.csv", func(e *Editor) {
			At[Struct](e.Footer, 2, 11)[6] = int32(0)
			At[[]any](e.Footer, 4)[0] = At[Struct](e.Footer, 4, 2)
		}},
		{"plain", "range", "id/pages/2/values.csv", func(e *Editor) { At[Struct](e.Footer, 2, 1)[6] = int32(15) }},
		{"special", "bbox", "place/metadata.json", func(e *Editor) { At[Struct](e.Meta(1), 17, 1)[2] = 4.0 }},
		{"special", "geospatial_types", "place/metadata.json", func(e *Editor) { At[Struct](e.Meta(1), 17)[2] = []any{int32(3)} }},
	} {
		r := run(t, Edit(Read(c.file+".parquet"), c.falsify))
		if !slices.ContainsFunc(r.Faults, func(f check.Item) bool { return f.Kind == c.kind && strings.HasSuffix(f.Path, c.path) }) {
			t.Errorf("no fault %q in %s: %+v", c.kind, c.path, r.Faults)
		}
	}
}

func TestLooseBoundsAreNoFault(t *testing.T) {
	r := run(t, Edit(Read("indexed.parquet"), func(e *Editor) {
		s := At[Struct](e.Meta(word), 12)
		s[5], s[7] = "\xff", false
	}))
	if r.Status() != "ok" {
		t.Errorf("%+v", r.Faults)
	}
}

func TestArrowsShortCountOfDeltaBytesIsANote(t *testing.T) {
	r := run(t, Edit(Read("indexed.parquet"), func(e *Editor) {
		At[Struct](e.Meta(word), 16)[1], e.Meta(word)[2] = int64(1), append(At[[]any](e.Meta(word), 2), int32(meta.DeltaByteArray))
	}))
	if r.Status() != "ok" || len(r.Notes) != 1 {
		t.Errorf("%+v", r)
	}
}

func TestTheSignOfZeroCountsOnlyInTotalOrder(t *testing.T) {
	for order, want := range map[meta.ColumnOrder]string{meta.TypeOrder: "ok", meta.IEEE754TotalOrder: "fault"} {
		r := run(t, Edit(Column(meta.Float, DataPage(1, meta.Plain, Ints(-1<<31))), func(e *Editor) {
			e.Footer[7], e.Meta(0)[12] = []any{Struct{int(order): Struct{}}}, Struct{5: Ints(0), 6: Ints(0)}
		}))
		if r.Status() != want {
			t.Errorf("order %d: %+v", order, r)
		}
	}
}

func TestWhatCannotBeTestedIsSaid(t *testing.T) {
	unknownCodec := Edit(Read("indexed.parquet"), func(e *Editor) { e.Meta(id)[4] = int32(42) })
	for kind, data := range map[string][]byte{"no key": Read("signed.parquet"), "unsupported": unknownCodec} {
		if r := run(t, data); r.Status() != "incomplete" || r.Untested[0].Kind != kind {
			t.Errorf("%s: %+v", kind, r)
		}
	}
	if r := run(t, Read("plain.parquet")); len(r.Untested) != 1 || r.Untested[0].Kind != "no crc" {
		t.Errorf("%+v", r.Untested)
	}
}
