package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/analyze/check"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// The columns of indexed.parquet and plain.parquet.
const (
	id, big, double, wide, word, list = 0, 3, 4, 8, 9, 15
)

func run(t *testing.T, data []byte) *check.Report {
	return Must(check.File(t.Context(), Open(data), func(int64) {}))
}

func spell(at check.Place) string {
	var text string
	if at.Group != check.NoGroup {
		text = fmt.Sprint("group ", at.Group)
	}
	if at.Column != nil {
		text += " " + at.Column.Name
	}
	if at.Page != nil {
		text += " " + at.Page.Name()
	}
	parts := map[check.Part]string{
		check.Metadata: "metadata", check.Values: "values", check.Layout: "layout",
		check.ColumnIndex: "column_index", check.OffsetIndex: "offset_index", check.BloomFilter: "bloom_filter",
	}
	return text + " " + parts[at.Part]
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
		{"indexed", "page", "id page 0 values", func(e *Editor) { e.Body[firstPage(e, id)+60] ^= 1 }},
		{"indexed", "magic", "layout", func(e *Editor) { e.Body[0] = 'X' }},
		{"indexed", "num_rows", "metadata", func(e *Editor) { e.Footer[3] = int64(601) }},
		{"indexed", "num_rows", "0 metadata", func(e *Editor) { At[Struct](e.Footer, 4, 0)[3] = int64(199) }},
		{"indexed", "file_offset", "1 metadata", func(e *Editor) { At[Struct](e.Footer, 4, 1)[5] = int64(4) }},
		{"indexed", "required field", "metadata", func(e *Editor) { delete(e.Footer, 1) }},
		{"indexed", "required field", "metadata", func(e *Editor) { e.Footer[1] = int64(1) }},
		{"indexed", "required field", "metadata", func(e *Editor) { e.Footer[5] = []any{Struct{2: "no key"}} }},
		{"indexed", "required field", "0 metadata", func(e *Editor) { delete(At[Struct](e.Footer, 4, 0, 4, 0), 3) }},
		{"indexed", "required field", "id metadata", func(e *Editor) { delete(e.Chunk(id), 2) }},
		{"indexed", "required field", "id metadata", func(e *Editor) { delete(e.Meta(id), 2) }},
		{"indexed", "required field", "id column_index", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { delete(i, 4) }) }},
		{"indexed", "range", "wide page 0 values", func(e *Editor) { At[Struct](e.Footer, 2, wide+1, 10, 5)[2] = int32(4) }},
		{"indexed", "num_values", "id metadata", func(e *Editor) { e.Meta(id)[5] = int64(150) }},
		{"indexed", "total_compressed_size", "id metadata", func(e *Editor) { e.Meta(id)[7] = int64(99) }},
		{"indexed", "data_page_offset", "id metadata", func(e *Editor) { e.Meta(id)[9] = firstPage(e, id) + 1 }},
		{"indexed", "overlap", "layout", func(e *Editor) { e.Chunk(big)[6], e.Chunk(big)[7] = e.Chunk(id)[6], e.Chunk(id)[7] }},
		{"indexed", "max_value", "id metadata", func(e *Editor) { statistics(e, id)[5] = Ints(198) }},
		{"indexed", "max", "id metadata", func(e *Editor) { statistics(e, id)[1] = Ints(198) }},
		{"indexed", "min_value", "big metadata", func(e *Editor) { statistics(e, big)[6] = Ints(0, -1) }},
		{"indexed", "min_value", "wide metadata", func(e *Editor) { statistics(e, wide)[6] = make([]byte, 16) }},
		{"indexed", "max_value", "word metadata", func(e *Editor) {
			statistics(e, word)[5] = "w"
			statistics(e, word)[7] = false
		}},
		{"indexed", "max_value", "id metadata", func(e *Editor) { statistics(e, id)[5] = Ints(500) }}, // flagged as exact
		{"indexed", "min_value", "id metadata", func(e *Editor) { statistics(e, id)[6] = "x" }},
		{"indexed", "null_count", "word metadata", func(e *Editor) { statistics(e, word)[3] = int64(0) }},
		{"indexed", "null_count", "element metadata", func(e *Editor) { statistics(e, list)[3] = int64(0) }},
		{"indexed", "nan_count", "real metadata", func(e *Editor) { statistics(e, double)[9] = int64(77) }},
		{"indexed", "encoding_stats", "id metadata", func(e *Editor) { At[Struct](e.Meta(id), 13, 1)[3] = int32(9) }},
		{"indexed", "definition_level_histogram", "element metadata", func(e *Editor) { At[[]any](e.Meta(list), 16, 3)[0] = int64(0) }},
		{"indexed", "unencoded_byte_array_data_bytes", "word metadata", func(e *Editor) { At[Struct](e.Meta(word), 16)[1] = int64(1) }},
		{"indexed", "sorting_columns", "0 metadata", func(e *Editor) { At[Struct](e.Footer, 4, 0, 4, 0)[2] = true }},
		{"indexed", "bloom filter", "id bloom_filter", func(e *Editor) { clear(e.Body[At[int64](e.Meta(id), 14)+20:][:64]) }},
		{"indexed", "max_value", "id column_index", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 3)[0] = Ints(48) }) }},
		{"indexed", "null_pages", "id column_index", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 1)[2] = true }) }},
		{"indexed", "null_count", "id column_index", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 5)[2] = int64(1) }) }},
		{"indexed", "boundary_order", "id column_index", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { i[4] = int32(2) }) }},
		{"indexed", "first_row_index", "id offset_index", func(e *Editor) { e.Index(id, OffsetIndex, func(i Struct) { At[Struct](i, 1, 1)[3] = int64(51) }) }},
		{"indexed", "offset", "id offset_index", func(e *Editor) { e.Index(id, OffsetIndex, func(i Struct) { At[Struct](i, 1, 1)[1] = int64(51) }) }},
		{"plain", "max_value", "id page 0 metadata", func(e *Editor) { e.Header(4, func(h Struct) { At[Struct](h, 8, 8)[5] = Ints(3) }) }},
		{"plain", "num_nulls", "id page 0 metadata", func(e *Editor) { e.Header(4, func(h Struct) { At[Struct](h, 8)[2] = int32(3) }) }},
		{"plain", "utf-8", "blob page 3 values", func(e *Editor) {
			At[Struct](e.Footer, 2, 11)[6] = int32(0)
			At[[]any](e.Footer, 4)[0] = At[Struct](e.Footer, 4, 2)
		}},
		{"plain", "range", "id page 2 values", func(e *Editor) { At[Struct](e.Footer, 2, 1)[6] = int32(15) }},
		{"special", "bbox", "place metadata", func(e *Editor) { At[Struct](e.Meta(1), 17, 1)[2] = 4.0 }},
		{"special", "geospatial_types", "place metadata", func(e *Editor) { At[Struct](e.Meta(1), 17)[2] = []any{int32(3)} }},
	} {
		r := run(t, Edit(Read(c.file+".parquet"), c.falsify))
		isWanted := func(f check.Item) bool { return f.Kind == c.kind && strings.HasSuffix(spell(f.Place), c.path) }
		if !slices.ContainsFunc(r.Faults, isWanted) {
			t.Errorf("no fault %q in %s: %+v", c.kind, c.path, r.Faults)
		}
	}
}

// parquet.thrift says that boundary_order holds for min_values and for max_values, each as a list.
func TestBoundaryOrderHoldsForBothListsOfBounds(t *testing.T) {
	for name, c := range map[string]struct {
		order      int32
		mins, maxs [2]int32
		want       string
	}{
		"ascending, overlapping":      {1, [2]int32{1, 2}, [2]int32{8, 9}, ""},
		"ascending, but for the min":  {1, [2]int32{2, 1}, [2]int32{8, 9}, "boundary_order"},
		"ascending, but for the max":  {1, [2]int32{1, 2}, [2]int32{9, 8}, "boundary_order"},
		"descending, overlapping":     {2, [2]int32{2, 1}, [2]int32{9, 8}, ""},
		"descending, but for the min": {2, [2]int32{1, 2}, [2]int32{9, 8}, "boundary_order"},
		"descending, but for the max": {2, [2]int32{2, 1}, [2]int32{8, 9}, "boundary_order"},
	} {
		first := DataPage(2, meta.Plain, Ints(c.mins[0], c.maxs[0]))
		second := DataPage(2, meta.Plain, Ints(c.mins[1], c.maxs[1]))
		index := Struct{
			1: []any{false, false},
			2: []any{Ints(c.mins[0]), Ints(c.mins[1])},
			3: []any{Ints(c.maxs[0]), Ints(c.maxs[1])},
			4: c.order,
		}.Encode()
		r := run(t, Edit(Column(meta.Int32, first, second), func(e *Editor) {
			e.Footer[7] = []any{Struct{int(meta.TypeOrder): Struct{}}}
			e.Chunk(0)[ColumnIndex] = int64(len(e.Body))
			e.Chunk(0)[ColumnIndex+1] = int32(len(index))
			e.Body = append(e.Body, index...)
		}))
		if strings.Join(kinds(r.Faults), ",") != c.want {
			t.Errorf("%s: %+v", name, r.Faults)
		}
	}
}

func TestLooseBoundsAreNoFault(t *testing.T) {
	r := run(t, Edit(Read("indexed.parquet"), func(e *Editor) {
		s := At[Struct](e.Meta(word), 12)
		s[5] = "\xff"
		s[7] = false
	}))
	if r.Status() != "ok" {
		t.Errorf("%+v", r.Faults)
	}
}

func TestArrowsShortCountOfDeltaBytesIsANote(t *testing.T) {
	r := run(t, Edit(Read("indexed.parquet"), func(e *Editor) {
		e.Meta(word)[2] = append(At[[]any](e.Meta(word), 2), int32(meta.DeltaByteArray))
		At[Struct](e.Meta(word), 16)[1] = int64(1)
	}))
	if r.Status() != "ok" || len(r.Notes) != 1 {
		t.Errorf("%+v", r)
	}
}

func TestTheSignOfZeroCountsOnlyInTotalOrder(t *testing.T) {
	for order, want := range map[meta.ColumnOrder]string{meta.TypeOrder: "ok", meta.IEEE754TotalOrder: "fault"} {
		r := run(t, Edit(Column(meta.Float, DataPage(1, meta.Plain, Ints(-1<<31))), func(e *Editor) {
			e.Footer[7] = []any{Struct{int(order): Struct{}}}
			e.Meta(0)[12] = Struct{5: Ints(0), 6: Ints(0)}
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

func kinds(items []check.Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Kind)
	}
	return all
}

func TestOneFalseClaimIsOneItem(t *testing.T) {
	group := func(e *Editor) Struct { return At[Struct](e.Footer, 4, 0) }
	for _, c := range []struct {
		fault, note string
		falsify     func(*Editor)
	}{
		{"", "total_byte_size", func(e *Editor) { group(e)[2] = int64(5) }},
		{"", "total_uncompressed_size", func(e *Editor) { e.Meta(id)[6] = int64(0) }},
		{"total_compressed_size", "", func(e *Editor) { e.Meta(id)[7] = int64(99) }},
		{"num_rows", "", func(e *Editor) { group(e)[3] = int64(199) }},
		{"min_value", "", func(e *Editor) { e.Index(id, ColumnIndex, func(i Struct) { At[[]any](i, 2)[0] = Ints(49) }) }},
		{"max_value", "", func(e *Editor) {
			e.Index(id, ColumnIndex, func(i Struct) {
				At[[]any](i, 2)[2] = Ints(0)
				At[[]any](i, 3)[2] = Ints(1)
			})
		}},
	} {
		r := run(t, Edit(Read("indexed.parquet"), c.falsify))
		if strings.Join(kinds(r.Faults), ",") != c.fault || strings.Join(kinds(r.Notes), ",") != c.note {
			t.Errorf("want %q and %q, got %+v", c.fault, c.note, r)
		}
	}
}

func TestAPageHeaderNeedsItsRequiredFields(t *testing.T) {
	page := DataPage(1, meta.Plain, Ints(1))
	delete(At[Struct](page.Header, 5), 3)
	r := run(t, Column(meta.Int32, page))
	if len(r.Faults) != 1 || !strings.Contains(r.Faults[0].Truth, "DataPageHeader.definition_level_encoding") {
		t.Errorf("%+v", r.Faults)
	}
}

func TestTheFieldsOfAGroupMustAgreeOnIt(t *testing.T) {
	fields := []Struct{
		Group("l", meta.Repeated, 2, 0),
		Leaf("a", meta.Required, meta.Int32),
		Leaf("b", meta.Optional, meta.Int32),
	}
	a := []Page{DataPage(4, meta.Plain, Levels(0, 1, 0, 0), Levels(1, 1, 1, 0), Ints(1, 2, 3))} // lengths 2, 1 and 0
	for name, c := range map[string]struct {
		b    []Page
		want string
	}{
		"other pages": {[]Page{DataPage(1, meta.Plain, Levels(0), Levels(1)), DataPage(3, meta.Plain, Levels(1, 0, 0), Levels(1, 1, 0))}, "ok"},
		"lengths":     {[]Page{DataPage(4, meta.Plain, Levels(0, 0, 1, 0), Levels(1, 1, 1, 0))}, "fault"},
		"emptiness":   {[]Page{DataPage(4, meta.Plain, Levels(0, 1, 0, 0), Levels(1, 1, 1, 1))}, "fault"},
	} {
		if r := run(t, Build(3, 1, fields, a, c.b)); r.Status() != c.want {
			t.Errorf("%s: %+v", name, r.Faults)
		}
	}
}

func TestNaNMayBeAtOneEndOfAnOrder(t *testing.T) {
	const nan, one, two = 0x7FC00000, 0x3F800000, 0x40000000
	for want, orders := range map[string][][]int32{
		"ok":    {{one, two, nan, nan}, {nan, one, two}},
		"fault": {{two, nan, one}, {one, nan, two}, {nan, one, nan}},
	} {
		for _, values := range orders {
			data := Edit(Column(meta.Float, DataPage(len(values), meta.Plain, Ints(values...))), func(e *Editor) {
				At[Struct](e.Footer, 4, 0)[4] = []any{Struct{1: int32(0), 2: false, 3: false}}
			})
			if r := run(t, data); r.Status() != want {
				t.Errorf("%x: %+v", values, r.Faults)
			}
		}
	}
}

func TestVariants(t *testing.T) {
	const names, sortedNames = "\x01\x02\x00\x01\x02ba", "\x11\x02\x00\x01\x02ba"
	object := func(first, second byte) string { return string([]byte{2, 2, first, second, 0, 1, 2, 4, 8}) }
	for _, c := range []struct{ metadata, value, fault, note string }{
		{names, object(1, 0), "", ""},
		{names, object(0, 1), "", `"b" comes before "a"`},
		{names, object(1, 1), `the key "a" twice`, `"a" comes before "a"`},
		{names, "\x05\xff", "not UTF-8", ""},
		{names, "\x40\x01\x00\x00\x00\xff", "not UTF-8", ""},
		{"\x01\x01\x00\x01\xff", "\x00", "not UTF-8", ""},
		{sortedNames, "\x00", "", "flagged as sorted"},
	} {
		fields := []Struct{
			Group("v", meta.Required, 2, meta.Variant),
			Leaf("metadata", meta.Required, meta.ByteArray),
			Leaf("value", meta.Required, meta.ByteArray),
		}
		metadata := []Page{DataPage(1, meta.Plain, Strings(c.metadata))}
		values := []Page{DataPage(1, meta.Plain, Strings(c.value))}
		r := run(t, Build(1, 1, fields, metadata, values))
		r.Notes = slices.DeleteFunc(r.Notes, func(note check.Item) bool { return note.Kind == "path_in_schema" })
		says := func(items []check.Item, want string) bool {
			return len(items) == 0 && want == "" ||
				len(items) == 1 && want != "" && strings.Contains(fmt.Sprint(items[0].Truth, items[0].Err), want)
		}
		if !says(r.Faults, c.fault) || !says(r.Notes, c.note) {
			t.Errorf("%q: %+v", c.value, r)
		}
	}
}
