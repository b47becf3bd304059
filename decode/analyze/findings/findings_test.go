package findings

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func find(t *testing.T, data []byte) []Finding {
	return Must(Find(t.Context(), Must(layout.New(t.Context(), Open(data)))))
}

// sound has two row groups of one sorted column, and nothing to remark on.
func sound(change func(*Editor)) []byte {
	return Edit(Column(meta.Int32, DataPage(2, meta.Plain, Ints(1, 2))), func(e *Editor) {
		second, _ := Parse(At[Struct](e.Footer, 4, 0).Encode())
		e.Footer[4] = append(At[[]any](e.Footer, 4), second)
		for group := range int32(2) {
			m := At[Struct](e.Footer, 4, int(group), 1, 0, 3)
			m[4] = int32(meta.Zstd)
			m[12] = Struct{3: int64(0), 5: Ints(10*group + 5), 6: Ints(10 * group)}
		}
		e.Footer[6] = "parquet-cpp-arrow version 25.0.0"
		e.Footer[7] = []any{Struct{1: Struct{}}}
		change(e)
	})
}

func TestEachRuleFiresOnlyWhereItShould(t *testing.T) {
	codec := func(c meta.Codec) []byte { return sound(func(e *Editor) { e.Meta(0)[4] = int32(c) }) }
	statistics := func(s Struct) []byte { return sound(func(e *Editor) { e.Meta(0)[12] = s }) }
	page := DataPage(1, meta.Plain, Ints(1))
	huge := DataPage(1, meta.Plain, Ints(1))
	huge.Header[2] = int32(17 << 20)
	fires := map[string][]byte{
		"tiny-row-groups":     sound(func(e *Editor) { e.Footer[4] = slices.Repeat(At[[]any](e.Footer, 4), 5) }),
		"huge-row-group":      sound(func(e *Editor) { At[Struct](e.Footer, 4, 0)[2] = int64(2 << 30) }),
		"tiny-pages":          Column(meta.Int32, slices.Repeat([]Page{page}, 8)...),
		"huge-pages":          Column(meta.Int32, huge),
		"dictionary-fallback": Column(meta.Int32, DataPage(1, meta.RLEDictionary, []byte{0}), page),
		"missing-statistics":  statistics(Struct{3: int64(0)}),
		"missing-null-count": sound(func(e *Editor) {
			At[Struct](e.Footer, 2, 1)[3] = int32(meta.Optional)
			e.Meta(0)[12] = Struct{}
		}),
		"truncated-bounds":       statistics(Struct{5: Ints(5), 6: Ints(0), 7: false}),
		"oversized-statistics":   statistics(Struct{5: strings.Repeat("x", 2000)}),
		"deprecated-statistics":  statistics(Struct{1: Ints(5), 2: Ints(0)}),
		"overlapping-row-groups": statistics(Struct{5: Ints(16), 6: Ints(9)}),
		"no-page-index":          Column(meta.Int32, page, page),
		"uncompressed":           codec(meta.Uncompressed),
		"ineffective-compression": sound(func(e *Editor) {
			e.Meta(0)[6] = int64(1 << 20)
			e.Meta(0)[7] = int64(1 << 20)
		}),
		"costly-codec":     codec(meta.Brotli),
		"mixed-codecs":     codec(meta.Snappy),
		"deprecated-lz4":   codec(meta.LZ4),
		"fat-footer":       sound(func(e *Editor) { e.Footer[5] = []any{Struct{1: "k", 2: make([]byte, 70<<10)}} }),
		"int96-timestamps": Read("plain.parquet"),
		"saturated-bloom-filter": sound(func(e *Editor) {
			standard := Struct{1: Struct{}}
			e.Meta(0)[14] = int64(len(e.Body))
			e.Body = slices.Concat(
				e.Body,
				Struct{1: int32(32), 2: standard, 3: standard, 4: standard}.Encode(),
				slices.Repeat([]byte{0xFF}, 32),
			)
		}),
	}
	if found := find(t, sound(func(*Editor) {})); len(found) > 0 {
		t.Errorf("a sound file has %+v", found)
	}
	for _, r := range rules {
		if !slices.ContainsFunc(
			find(t, fires[r.name]),
			func(f Finding) bool { return f.Rule == r.name && f.Evidence != "" },
		) {
			t.Errorf("%s does not fire", r.name)
		}
		if manual := string(Read("../docs/findings.md")); !strings.Contains(manual, "`"+r.name+"`") {
			t.Errorf("the manual lacks %s", r.name)
		}
	}
}

func TestWellWrittenFilesHaveNoWarning(t *testing.T) {
	for _, name := range []string{"indexed", "pyarrow", "duckdb", "polars", "spark"} {
		for _, f := range find(t, Read(name+".parquet")) {
			// pyarrow lists PLAIN for every dictionary page, which is no fallback.
			if f.Severity == Warning || f.Rule == "dictionary-fallback" || f.Rule == "saturated-bloom-filter" {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}

func TestAdviceNamesTheWritersOwnSetting(t *testing.T) {
	for name, want := range map[string]string{"pyarrow": "table.sort_by", "duckdb": "ORDER BY", "polars": "In Polars: df.sort", "spark": "In Spark: df.sort"} {
		if !slices.ContainsFunc(
			find(t, Read(name+".parquet")),
			func(f Finding) bool { return strings.Contains(f.Advice, want) },
		) {
			t.Errorf("%s: no advice has %q", name, want)
		}
	}
}
