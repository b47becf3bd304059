package findings

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// scripts/prove_advice.py runs the settings in the real writers. These tests hold who is told what.

func TestWarningsComeFirstAndThenTheMostBytes(t *testing.T) {
	sizes := map[string]int{"small": 100, "large": 3000, "middle": 2000}
	var leaves []Struct
	var chunks [][]Page
	for _, name := range []string{"small", "large", "middle"} {
		leaves = append(leaves, Leaf(name, meta.Required, meta.Int32))
		chunks = append(chunks, []Page{DataPage(1, meta.Plain, make([]byte, sizes[name]))})
	}
	var got []string
	for _, f := range find(t, Build(1, len(leaves), leaves, chunks...)) {
		got = append(got, f.Severity+" "+f.Column)
		if want := DataPage(1, meta.Plain, make([]byte, sizes[f.Column])).Size(); f.Bytes != want {
			t.Errorf("%v: got %d bytes, want the chunk's %d", f, f.Bytes, want)
		}
	}
	want := []string{"warning large", "warning middle", "warning small", "note large", "note middle", "note small"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAdviceNamesTheWritersOwnSetting(t *testing.T) {
	for writer, want := range map[string]string{
		"parquet-cpp-arrow version 25.0.0": `In pyarrow (Arrow C++): compression="zstd"`,
		"DuckDB version v1.5.1":            `In DuckDB: COMPRESSION zstd`,
		"Polars":                           `In Polars: compression="zstd"`,
		"parquet-mr version 1.16.0":        `In parquet-java: "parquet.compression" = zstd`,
		"impala version 4.0.0":             `You can rewrite it with pyarrow: compression="zstd", write_page_index=True`,
	} {
		data := Edit(withCodec(meta.Gzip), func(e *Editor) { e.Footer[6] = writer })
		if got := findBy(t, "costly-codec", data)[0].How; got != want {
			t.Errorf("%s: got %q, want %q", writer, got, want)
		}
	}
}

func TestSortingIsNotOfferedForAListsElements(t *testing.T) {
	overlapping := withStatistics(Struct{5: Ints(16), 6: Ints(9)})
	if got := findBy(t, "overlapping-row-groups", overlapping)[0].Settings["duckdb"]; got != `ORDER BY "x"` {
		t.Errorf("a plain column: got %q", got)
	}
	list := Edit(overlapping, func(e *Editor) { At[Struct](e.Footer, 2, 1)[3] = int32(meta.Repeated) })
	if found := findBy(t, "overlapping-row-groups", list); len(found) > 0 {
		t.Errorf("a list: got %v", found)
	}
}

func TestMissingBoundsAreGivenTheirCause(t *testing.T) {
	const pyarrow, fastparquet = "parquet-cpp-arrow version 25.0.0", "fastparquet-python version 2024.2.0"
	nullCount := Struct{3: int64(0)}
	for _, c := range []struct {
		writer     string
		physical   meta.Type
		bytes      int
		statistics Struct
		want       string
		hasSetting bool
	}{
		{"Polars", meta.Double, 8, nullCount, "because of a NaN", false},
		{"DuckDB version v1.5.1", meta.Double, 8, nullCount, "a NaN or a HUGEINT", false},
		{pyarrow, meta.ByteArray, 5000, nullCount, "because of very long values", false},
		{pyarrow, meta.ByteArray, 5000, Struct{6: "a"}, "no maximum in the only row group, because of very long values", false},
		{pyarrow, meta.ByteArray, 100, nullCount, "only row group", true},
		{pyarrow, meta.Double, 8, Struct{}, "only row group", true},
		{fastparquet, meta.ByteArray, 5000, nullCount, "only row group", true},
	} {
		data := Edit(Column(c.physical, DataPage(1, meta.Plain, make([]byte, c.bytes))), func(e *Editor) {
			e.Meta(0)[12] = c.statistics
			e.Footer[6] = c.writer
			e.Footer[7] = []any{Struct{1: Struct{}}}
		})
		got := findBy(t, "missing-statistics", data)[0]
		if !strings.HasSuffix(got.Evidence, c.want) || (len(got.Settings) > 0) != c.hasSetting {
			t.Errorf("%+v: got %q with %v", c, got.Evidence, got.Settings)
		}
	}
}

func TestMergingRowGroupsKeepsOnlyTheDictionariesThatRepeat(t *testing.T) {
	for entries, wantDropped := range map[int]bool{3: false, 60: false, 100: true} {
		data := Edit(withDictionary(entries, 100), func(e *Editor) {
			e.Footer[3] = int64(2000)
			e.Footer[4] = slices.Repeat(At[[]any](e.Footer, 4), 20)
			e.Footer[6] = "parquet-cpp-arrow version 25.0.0"
		})
		got := findBy(t, "tiny-row-groups", data)[0].Settings["pyarrow"]
		if strings.Contains(got, "use_dictionary=False") != wantDropped {
			t.Errorf("%d entries for 100 values: got %s", entries, got)
		}
	}
}

// Spark's own reader takes INT96 for Julian before 3.1, and other types before 3.0.
func TestOldSparksINT96MayBeJulian(t *testing.T) {
	for version, want := range map[string]int{"3.0.3": 1, "3.1.1": 0} {
		data := Edit(Column(meta.Int96, DataPage(1, meta.Plain, make([]byte, 12))), func(e *Editor) {
			e.Footer[5] = []any{Struct{1: "org.apache.spark.version", 2: version}}
			e.Footer[6] = "parquet-mr version 1.10.1"
		})
		if got := findBy(t, "julian-dates", data); len(got) != want || want > 0 && got[0].Severity != Note {
			t.Errorf("%s: got %v, want %d notes", version, got, want)
		}
	}
}
