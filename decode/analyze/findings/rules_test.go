package findings

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

const (
	kiB = 1 << 10
	miB = 1 << 20
)

func find(t *testing.T, data []byte) []Finding {
	return Must(Find(t.Context(), Must(layout.New(t.Context(), Open(data)))))
}

// findBy returns one rule's findings.
func findBy(t *testing.T, rule string, data []byte) []Finding {
	return slices.DeleteFunc(find(t, data), func(f Finding) bool { return f.Rule != rule })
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

func withCodec(codec meta.Codec) []byte {
	return sound(func(e *Editor) { e.Meta(0)[4] = int32(codec) })
}

func withStatistics(s Struct) []byte { return sound(func(e *Editor) { e.Meta(0)[12] = s }) }

func optionalWithStatistics(s Struct) []byte {
	return Edit(withStatistics(s), func(e *Editor) { At[Struct](e.Footer, 2, 1)[3] = int32(meta.Optional) })
}

func withGroups(count int) []byte {
	return sound(func(e *Editor) { e.Footer[4] = slices.Repeat(At[[]any](e.Footer, 4)[:1], count) })
}

func withGroupOf(bytes int64) []byte {
	return sound(func(e *Editor) { At[Struct](e.Footer, 4, 0)[2] = bytes })
}

func withKeyValueOf(bytes int) []byte {
	return sound(func(e *Editor) { e.Footer[5] = []any{Struct{1: "k", 2: make([]byte, bytes)}} })
}

func withPadding(bytes int) []byte {
	return sound(func(e *Editor) { e.Body = append(e.Body, make([]byte, bytes)...) })
}

// withPages has a chunk of some pages, with bounds.
func withPages(pages ...Page) []byte {
	return Edit(Column(meta.Int32, pages...), func(e *Editor) {
		e.Meta(0)[12] = Struct{5: Ints(1), 6: Ints(1)}
		e.Footer[7] = []any{Struct{1: Struct{}}}
	})
}

func withPageOf(bytes int32) []byte {
	page := DataPage(1, meta.Plain, Ints(1))
	page.Header[2] = bytes
	return withPages(page)
}

func withPageBoundOf(bytes int) []byte {
	page := DataPage(1, meta.Plain, Ints(1))
	At[Struct](page.Header, 5)[5] = Struct{5: make([]byte, bytes)}
	return withPages(page)
}

func withDictionary(entries, values int) []byte {
	return withPages(DictionaryPage(entries, make([]byte, 4*entries)), DataPage(values, meta.RLEDictionary, Indices(0)))
}

// withSaving has a chunk that its codec makes smaller by some percent.
func withSaving(percent int, codec meta.Codec, encoding meta.Encoding) []byte {
	const bytes = 20_000
	page := DataPage(1, encoding, make([]byte, bytes)).Compressed(make([]byte, bytes/100*(100-percent)))
	return Edit(withPages(page), func(e *Editor) {
		e.Meta(0)[4] = int32(codec)
		e.Meta(0)[6] = int64(bytes + len(page.Header.Encode()))
	})
}

// withBloomFilter has a filter of one block, in which every byte has the same bits.
func withBloomFilter(bits byte) []byte {
	return sound(func(e *Editor) {
		standard := Struct{1: Struct{}}
		header := Struct{1: int32(32), 2: standard, 3: standard, 4: standard}
		e.Meta(0)[14] = int64(len(e.Body))
		e.Body = slices.Concat(e.Body, header.Encode(), slices.Repeat([]byte{bits}, 32))
	})
}

// Days since 1970 of the first day of the Gregorian calendar, and of the last of the Julian.
const october15th1582, october4th1582 = -141_427, -141_428

// sparkDates has dates from some day on. Its keys are those of a release of Spark, and any marks.
func sparkDates(least int32, version string, marks ...string) []byte {
	return Edit(withStatistics(Struct{5: Ints(0), 6: Ints(least)}), func(e *Editor) {
		Annotated(At[Struct](e.Footer, 2, 1), meta.Date, Struct{})
		keys := []any{Struct{1: "org.apache.spark.version", 2: version}}
		for _, mark := range marks {
			keys = append(keys, Struct{1: mark, 2: ""})
		}
		e.Footer[5] = keys
		e.Footer[6] = "parquet-mr version 1.16.0"
	})
}

const legacyMark = "org.apache.spark.legacyDateTime"

// ruleCases has, for each rule, files on either side of what the manual says makes it fire.
func ruleCases() map[string]struct{ fires, passes [][]byte } {
	files := func(all ...[]byte) [][]byte { return all }
	plain := DataPage(1, meta.Plain, Ints(1))
	indices := DataPage(1, meta.RLEDictionary, Indices(0))
	return map[string]struct{ fires, passes [][]byte }{
		"tiny-row-groups": {files(withGroups(10)), files(withGroups(9))},
		"huge-row-group":  {files(withGroupOf(1<<30 + 1)), files(withGroupOf(1 << 30))},
		"fat-footer":      {files(withKeyValueOf(64 * kiB)), files(withKeyValueOf(63 * kiB))},
		"unclaimed-bytes": {files(withPadding(4*kiB + 1)), files(withPadding(4 * kiB))},
		"tiny-pages": {
			files(withPages(slices.Repeat([]Page{plain}, 8)...)),
			files(withPages(slices.Repeat([]Page{plain}, 7)...)),
		},
		"huge-pages":          {files(withPageOf(16*miB + 1)), files(withPageOf(16 * miB))},
		"huge-page-headers":   {files(withPageBoundOf(2 * kiB)), files(withPageBoundOf(2*kiB - 50))},
		"dictionary-fallback": {files(withPages(indices, plain)), files(withPages(indices, indices))},
		"distinct-dictionary": {
			files(withDictionary(1800, 2000)),
			files(withDictionary(1799, 2000), withDictionary(999, 999)),
		},
		"uncompressed": {files(withCodec(meta.Uncompressed)), files(withCodec(meta.Snappy))},
		"ineffective-compression": {
			files(withSaving(4, meta.Snappy, meta.Plain)),
			files(
				withSaving(6, meta.Snappy, meta.Plain),
				withSaving(0, meta.Zstd, meta.Plain),
				withSaving(0, meta.Snappy, meta.DeltaBinaryPacked),
			),
		},
		"costly-codec":   {files(withCodec(meta.Brotli), withCodec(meta.Gzip)), files(withCodec(meta.Snappy))},
		"mixed-codecs":   {files(withCodec(meta.Snappy)), files(withCodec(meta.Zstd))},
		"deprecated-lz4": {files(withCodec(meta.LZ4)), files(withCodec(meta.LZ4Raw))},
		"missing-statistics": {
			files(withStatistics(Struct{3: int64(0)})),
			files(optionalWithStatistics(Struct{3: int64(2)})), // all are null
		},
		"missing-null-count": {files(optionalWithStatistics(Struct{})), files(withStatistics(Struct{}))},
		"truncated-bounds": {
			files(withStatistics(Struct{5: Ints(5), 6: Ints(0), 7: false})),
			files(withStatistics(Struct{5: Ints(5), 6: Ints(0), 7: true})),
		},
		"oversized-statistics": {
			files(withStatistics(Struct{5: make([]byte, 1100)})),
			files(withStatistics(Struct{5: make([]byte, kiB)})),
		},
		"deprecated-statistics": {
			files(withStatistics(Struct{1: Ints(5), 2: Ints(0)})),
			files(withStatistics(Struct{1: Ints(5), 2: Ints(0), 5: Ints(5), 6: Ints(0)})),
		},
		"overlapping-row-groups": {
			files(withStatistics(Struct{5: Ints(16), 6: Ints(9)})),
			files(withStatistics(Struct{5: Ints(26), 6: Ints(19)})),
		},
		"no-page-index":          {files(withPages(plain, plain)), files(withPages(plain), Read("indexed.parquet"))},
		"saturated-bloom-filter": {files(withBloomFilter(0xFF)), files(withBloomFilter(0x0F))},
		"int96-timestamps":       {files(Read("plain.parquet")), files(Read("pyarrow.parquet"))},
		"julian-dates": {
			files(sparkDates(october4th1582, "4.1.2", legacyMark), sparkDates(october4th1582, "2.4.8")),
			files(sparkDates(october15th1582, "4.1.2", legacyMark), sparkDates(october4th1582, "4.1.2")),
		},
	}
}

func TestEachRuleFiresOnlyWhereItShould(t *testing.T) {
	cases := ruleCases()
	for _, r := range rules {
		c := cases[r.name]
		if len(c.fires) == 0 || len(c.passes) == 0 {
			t.Errorf("%s needs a file that fires it, and one that does not", r.name)
		}
		for i, data := range c.fires {
			if found := findBy(t, r.name, data); len(found) == 0 || found[0].Evidence == "" || found[0].Advice == "" {
				t.Errorf("%s should fire on file %d: got %v", r.name, i, found)
			}
		}
		for i, data := range c.passes {
			if found := findBy(t, r.name, data); len(found) > 0 {
				t.Errorf("%s should pass file %d: got %v", r.name, i, found)
			}
		}
	}
}

func TestTheManualHasARowForEachRule(t *testing.T) {
	manual := string(Read("../docs/findings.md"))
	for _, name := range Names() {
		if name != Warning && !strings.Contains(manual, "\n| `"+name+"` |") {
			t.Errorf("it lacks %s", name)
		}
	}
}

func TestASoundFileHasNoFinding(t *testing.T) {
	if found := find(t, sound(func(*Editor) {})); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func TestWellWrittenFilesHaveNoWarning(t *testing.T) {
	for _, name := range []string{"indexed", "pyarrow", "duckdb", "polars", "spark"} {
		for _, f := range find(t, Read(name+".parquet")) {
			// pyarrow lists PLAIN for every dictionary page, which is no fallback.
			if f.Severity == Warning || f.Rule == "dictionary-fallback" {
				t.Errorf("%s: %v", name, f)
			}
		}
	}
}

// The days are Julian day numbers less 2,440,588, that of 1970-01-01.
func TestAJulianDateIsShownInBothCalendars(t *testing.T) {
	for day, want := range map[int32]string{
		-719_164:       "0000-12-30 stands for 0001-01-01",
		-171_596:       "1500-03-10 stands for 1500-02-29",
		october4th1582: "1582-10-14 stands for 1582-10-04",
	} {
		got := findBy(t, "julian-dates", sparkDates(day, "4.1.2", legacyMark))[0]
		if !strings.HasSuffix(got.Evidence, want) || got.Severity != Warning {
			t.Errorf("got %s %q, want a warning that ends in %q", got.Severity, got.Evidence, want)
		}
	}
}
