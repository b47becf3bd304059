package report_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/report"
)

// stored is a chunk of one page, with bounds.
type stored struct {
	codec meta.Codec
	kiB   int
}

// fileOf has columns named c0, c1 and so on.
func fileOf(chunks ...stored) []byte {
	var leaves []Struct
	var pages [][]Page
	for i, chunk := range chunks {
		leaves = append(leaves, Leaf(fmt.Sprint("c", i), meta.Required, meta.Int32))
		pages = append(pages, []Page{DataPage(1, meta.DeltaBinaryPacked, make([]byte, chunk.kiB<<10))})
	}
	return Edit(Build(1, len(leaves), leaves, pages...), func(e *Editor) {
		for i, chunk := range chunks {
			e.Meta(i)[4] = int32(chunk.codec)
			e.Meta(i)[12] = Struct{5: Ints(1), 6: Ints(1)}
		}
		e.Footer[6] = "DuckDB version v1.5.1"
		e.Footer[7] = slices.Repeat([]any{Struct{1: Struct{}}}, len(chunks))
	})
}

func findingsText(t *testing.T, data []byte) string {
	return string(Must(report.Findings(t.Context(), survey(t, data))))
}

func TestARuleIsOneEntryThatNamesItsWorstColumns(t *testing.T) {
	none := meta.Uncompressed
	data := fileOf(stored{none, 20}, stored{none, 50}, stored{none, 10}, stored{none, 40}, stored{none, 30})
	const want = `0 warnings, 1 note

note: uncompressed (150 KiB at stake in 5 columns, the worst 3 below)
  c1  the column's 50 KiB are stored without compression
  c3  the column's 40 KiB are stored without compression
  c4  the column's 30 KiB are stored without compression
  -> Compress it.
     In DuckDB: COMPRESSION zstd
`
	if got := findingsText(t, data); got != want {
		t.Errorf("got\n%s", got)
	}
}

// The largest column is the gzipped one, but the uncompressed ones have more together.
func TestEntriesAreRankedBySeverityAndThenByTheirSum(t *testing.T) {
	none := meta.Uncompressed
	data := fileOf(stored{meta.Gzip, 100}, stored{none, 80}, stored{none, 80}, stored{meta.LZ4, 1})
	got := regexp.MustCompile(`(?m)^\w+: [\w-]+`).FindAllString(findingsText(t, data), -1)
	want := []string{"warning: deprecated-lz4", "note: uncompressed", "note: mixed-codecs", "note: costly-codec"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANoteNeeds64KiBAndAHundredthOfTheFile(t *testing.T) {
	for _, c := range []struct {
		kiB, otherKiB int
		isShown       bool
	}{{63, 100, false}, {64, 100, true}, {70, 7000, false}, {72, 7000, true}} {
		got := findingsText(t, fileOf(stored{meta.Uncompressed, c.kiB}, stored{meta.Zstd, c.otherKiB}))
		entries, minor, _ := strings.Cut(got, "Too small to matter")
		if strings.Contains(entries, "uncompressed") != c.isShown ||
			strings.Contains(minor, "uncompressed") == c.isShown {
			t.Errorf("%+v: got\n%s", c, got)
		}
	}
}

func TestFindingsJSONLeavesNothingOut(t *testing.T) {
	data := fileOf(slices.Repeat([]stored{{meta.Uncompressed, 1}}, 5)...)
	var got []struct {
		Bytes    int64
		Advice   string
		Settings map[string]string
	}
	Must(0, json.Unmarshal(Must(report.FindingsJSON(t.Context(), survey(t, data))), &got))
	if len(got) != 5 {
		t.Fatalf("got %d findings, want one for each column", len(got))
	}
	chunk := peer(data).Metadata().RowGroups[0].Columns[0].MetaData
	first := got[0]
	if first.Bytes != chunk.TotalCompressedSize || first.Advice != "Compress it. In DuckDB: COMPRESSION zstd" ||
		first.Settings["spark"] != `option("compression", "zstd")` {
		t.Errorf("got %+v", first)
	}
}

func TestAdviceOnSizePointsToTuning(t *testing.T) {
	data := Column(
		meta.Int32,
		DataPage(1, meta.RLEDictionary, Indices(0)),
		DataPage(1, meta.Plain, make([]byte, 64<<10)),
	)
	if got := findingsText(t, data); !strings.Contains(got, "or none at all. reports/tuning.txt measures") {
		t.Errorf("got\n%s", got)
	}
}
