package nodes

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
	parquetgo "github.com/parquet-go/parquet-go"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/findings"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source/storetest"
	"pqfs/nodes/vfs"
)

type sale struct {
	ID     int64    `parquet:"id"`
	Amount float64  `parquet:"amount"`
	Tags   []string `parquet:"tags,list"`
}

// respeltSale is a sale as another writer has it: in another order, optional, and with a bare repeated field.
type respeltSale struct {
	Tags   []string `parquet:"tags"`
	ID     *int64   `parquet:"id"`
	Amount float64  `parquet:"amount"`
}

type driftedSale struct {
	ID     int64  `parquet:"id"`
	Amount string `parquet:"amount"`
}

func sales(from, count int) (rows []sale) {
	for id := from; id < from+count; id++ {
		rows = append(rows, sale{ID: int64(id), Amount: float64(id % 4), Tags: []string{"a", "b"}[:id%3]})
	}
	return rows
}

func stored[T any](rows ...T) string { return string(Rows(rows)) }

// brokenLake has ids 0 to 31 in four files, and one that is torn.
func brokenLake(t *testing.T) *view {
	return openWith(t, WriteFolder(t, map[string]string{
		"region=eu/a.parquet":    stored(sales(0, 20)...),
		"region=eu/b.parquet":    stored(respeltSale{ID: new(int64(20)), Tags: []string{"c"}}),
		"region=eu/c.parquet":    stored(driftedSale{21, "1.5"}),
		"region=us/d.parquet":    stored(sales(22, 10)...),
		"region=us/torn.parquet": "PAR1 and no more",
	}), Options{})
}

// hasLines compares with runs of spaces made one.
func (v *view) hasLines(at string, wanted ...string) {
	v.t.Helper()
	got := v.cat(at)
	var lines []string
	for line := range strings.Lines(got) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			v.t.Errorf("%s has no line that starts with %q:\n%s", at, want, got)
		}
	}
}

func TestEveryReportOfADatasetNamesAnUnreadablePart(t *testing.T) {
	v := brokenLake(t)
	for _, at := range v.files("reports", true) {
		if got := v.cat(at); !strings.Contains(got, "region=us/torn.parquet") {
			t.Errorf("%s does not:\n%s", at, got)
		}
	}
}

func TestEveryReportOfAnEmptyFolderAnswers(t *testing.T) {
	v := openWith(t, t.TempDir(), Options{})
	for _, at := range v.files("reports", true) {
		if strings.Contains(at, "tuning") {
			v.fails(at, "nothing to measure")
		} else {
			v.cat(at)
		}
	}
}

func TestSchemasNameEachDifferenceAndNoSpelling(t *testing.T) {
	brokenLake(t).hasLines("reports/schemas.txt",
		"2 schemas in 4 files",
		"amount: double in 3 files, string in 1 (region=eu/c.parquet)",
		"tags[]: string in 3 files, absent in 1 (region=eu/c.parquet)",
		"1 3 31 4 region=eu/a.parquet",
		"The same columns are in another order in 1 file; the first is region=eu/b.parquet",
		"id: int64",
		"region: string, a partition key")
}

func TestADatasetsProfileCountsEveryFile(t *testing.T) {
	brokenLake(t).hasLines("reports/profile.txt",
		"id 32 0 32 0 31 ascending",
		"amount (double) 31 0 4 0.0 3.0",
		"amount (string) 1 0 1 '1.5' '1.5'",
		"tags[] 41 11 3 'a' 'c'", // of the 30 sales, 10 have no tag and 9 have two; one file lacks the column
		"region 32 0 2 'eu' 'us' ascending 'eu' 68.8%")
}

func TestAProfileOfManyFilesIsThatOfOneWithTheirRows(t *testing.T) {
	files := map[string]string{}
	for i := range 150 {
		files[fmt.Sprintf("%03d.parquet", i)] = stored(sales(40*i, 40)...)
	}
	table := func(v *view) string {
		lines, _, _ := strings.Cut(v.cat("reports/profile.txt"), "\ntags")
		return strings.Join(strings.Fields(lines), " ")
	}
	got := table(openWith(t, WriteFolder(t, files), Options{}))
	if want := table(openBytes(t, Rows(sales(0, 6000)))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAWideDatasetIsProfiledInSeveralRounds(t *testing.T) {
	var fields []reflect.StructField
	for i := range 50 {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("C", i), Type: reflect.TypeFor[int32]()})
	}
	row := reflect.New(reflect.StructOf(fields)).Elem()
	row.Field(49).SetInt(7)
	var data bytes.Buffer
	writer := parquetgo.NewWriter(&data)
	Must(0, errors.Join(writer.Write(row.Interface()), writer.Close()))
	dir := WriteFolder(t, map[string]string{"a.parquet": data.String(), "b.parquet": data.String()})
	openExactly(t, dir, Options{}).hasLines("reports/profile.txt", "C0 2 0 1 0 0", "C49 2 0 1 7 7")
}

func TestADatasetsColumnsAddUpWhatAnotherReaderFinds(t *testing.T) {
	files := map[string]string{}
	var chunks, total int64
	for i := range 3 {
		data := Rows(sales(1000*i, 100*i+1), parquetgo.MaxRowsPerRowGroup(70))
		files[fmt.Sprint(i, ".parquet")] = string(data)
		total += int64(len(data))
		for _, group := range Must(parquetgo.OpenFile(bytes.NewReader(data), int64(len(data)))).Metadata().RowGroups {
			chunks += group.Columns[0].MetaData.TotalCompressedSize
		}
	}
	v := openWith(t, WriteFolder(t, files), Options{})
	v.hasLines("reports/columns.txt", "id 0 "+humanize.Comma(chunks)+" ", "(total) "+humanize.Comma(total)+" 100.0%")
}

func TestADatasetsChunksAreThoseOfItsFiles(t *testing.T) {
	long := string(Rows(sales(0, 12_000), parquetgo.MaxRowsPerRowGroup(1))) // its lines fill several segments
	files := map[string]string{"05-long.parquet": long}
	for i := range 70 {
		files[fmt.Sprintf("%02d.parquet", i)] = stored(sales(i, 2)...)
	}
	v := openWith(t, WriteFolder(t, files), Options{})
	var want strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, lines, _ := strings.Cut(v.cat(name+"/reports/chunks.csv"), "\n")
		for line := range strings.Lines(lines) {
			want.WriteString(name + "," + strings.Replace(line, "tags.list.element", "tags[]", 1))
		}
	}
	_, got, _ := strings.Cut(v.cat("reports/chunks.csv"), "\n")
	if got != want.String() || len(got) < 2*vfs.SegmentSize {
		t.Errorf("got %d bytes, want %d", len(got), want.Len())
	}
	Must(csv.NewReader(strings.NewReader(brokenLake(t).cat("reports/chunks.csv"))).ReadAll())
}

func TestARemoteDatasetsReportsEqualTheLocalOnes(t *testing.T) {
	const parts, listingPages = 12, 6
	b := storetest.S3(t)
	files := map[string]string{}
	for i := range parts {
		name := fmt.Sprint(i, ".parquet")
		files[name] = stored(sales(0, 6000+i)...) // more than comes with the footer
		b.Put(name, []byte(files[name]))
	}
	local := openWith(t, WriteFolder(t, files), Options{})
	b.Requests.Store(0)
	remote := openWith(t, b.URL, Options{})
	remote.cat("reports/columns.txt")
	if got := b.Requests.Load(); got > parts+listingPages {
		t.Errorf("columns.txt took %d requests", got)
	}
	for _, at := range local.files("reports", true) {
		remote.wants(at, local.cat(at))
	}
}

func TestADatasetIsTunedByFilesOfItsUsualSchema(t *testing.T) {
	part := stored(sales(0, 5000)...)
	files := map[string]string{"0.parquet": stored(driftedSale{}), "1.parquet": part, "2.parquet": part}
	var one, all struct {
		Bytes     float64  `json:"bytes"`
		Predicted float64  `json:"predicted_bytes"`
		Sampled   []string `json:"sampled"`
	}
	v := openWith(t, WriteFolder(t, files), Options{})
	Must(0, json.Unmarshal([]byte(v.cat("1.parquet/reports/tuning.json")), &one))
	Must(0, json.Unmarshal([]byte(v.cat("reports/tuning.json")), &all))
	want := one.Predicted / one.Bytes * float64(2*len(part)+len(files["0.parquet"]))
	if math.Abs(all.Predicted/want-1) > 0.01 || !slices.Equal(all.Sampled, []string{"1.parquet", "2.parquet"}) {
		t.Errorf("got %+v, want %.0f bytes", all, want)
	}
}

func TestADatasetsFindingsCountFiles(t *testing.T) {
	var found []findings.Finding
	Must(0, json.Unmarshal([]byte(brokenLake(t).cat("reports/findings.json")), &found))
	var got []string
	for _, f := range found {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Column, " ", f.Files))
	}
	for _, want := range []string{"unreadable-parts  1", "schema-drift amount 1", "uncompressed tags[] 3"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestEachRuleOnDatasetsCanFailACheck(t *testing.T) {
	small := map[string]string{}
	for i := range 9 {
		small[fmt.Sprint(i, ".parquet")] = stored(sales(i, 1)...)
	}
	nine := openWith(t, WriteFolder(t, small), Options{})
	small["9.parquet"] = stored(respeltSale{})
	ten := openWith(t, WriteFolder(t, small), Options{})
	for _, c := range []struct {
		v     *view
		rule  string
		fires bool
	}{
		{nine, "warning", false},
		{ten, "warning", true},
		{ten, "small-files", true},
		{ten, "schema-drift", false},
		{ten, "unreadable-parts", false},
		{brokenLake(t), "schema-drift", true},
		{brokenLake(t), "unreadable-parts", true},
		{brokenLake(t), "small-files", false},
		{openBytes(t, []byte("no dataset")), "unreadable-parts", false},
	} {
		if got := Must(c.v.CheckDatasets(t.Context(), findings.Selection{c.rule})); len(got) > 0 != c.fires {
			t.Errorf("%s: got %+v", c.rule, got)
		}
	}
}

func sideBySide(t *testing.T, a, b map[string]string) *Tree {
	return Must(New(t.Context(), []string{WriteFolder(t, a), WriteFolder(t, b)}, Options{CacheSize: 64 << 20}))
}

func TestKeysAndMissingColumnsAreComparedAsValues(t *testing.T) {
	type bare struct {
		ID int64 `parquet:"id"`
	}
	type noted struct {
		ID   int64   `parquet:"id"`
		Note *string `parquet:"note"`
	}
	type whole struct {
		ID    int64   `parquet:"id"`
		Note  *string `parquet:"note"`
		Month *int32  `parquet:"month"`
		Shop  string  `parquet:"shop,dict"`
	}
	lake := map[string]string{
		"month=01/shop=7/a.parquet":                         stored(bare{0}, bare{1}),
		"month=02/shop=8/a.parquet":                         stored(noted{2, new("x")}),
		"month=__HIVE_DEFAULT_PARTITION__/shop=8/a.parquet": stored(bare{3}),
	}
	rows := []whole{
		{ID: 0, Month: new(int32(1)), Shop: "7"},
		{ID: 1, Month: new(int32(1)), Shop: "7"},
		{ID: 2, Month: new(int32(2)), Shop: "8", Note: new("x")},
		{ID: 3, Shop: "8"},
	}
	diff := func(other map[string]string) *compare.RecordDiff {
		return Must(sideBySide(t, lake, other).DiffRecords(t.Context(), func(int64) {}))
	}
	if d := diff(map[string]string{"one.parquet": stored(rows...)}); !d.Same() {
		t.Errorf("got %+v", d)
	}
	rows[0].Note = new("y")
	rows[1].Shop = "9"
	rows[2].Month = nil
	rows[3].Month = new(int32(3))
	d := diff(map[string]string{"one.parquet": stored(rows...)})
	const want = "4 [{0 note note null 'y'} {1 shop shop 7 '9'} {2 month month '02' null} {3 month month null 3}]"
	if got := fmt.Sprint(d.Differing, d.Examples); got != want {
		t.Errorf("got %s", got)
	}
	moved := maps.Clone(lake)
	moved["month=01/shop=6/a.parquet"] = lake["month=01/shop=7/a.parquet"]
	delete(moved, "month=01/shop=7/a.parquet")
	if d := diff(moved); d.Differing != 2 || Must(sideBySide(t, lake, moved).DiffLayout(t.Context())).Same() {
		t.Errorf("a moved file: got %+v", d)
	}
}

func TestADiffNamesThePartThatCannotBeRead(t *testing.T) {
	sound := map[string]string{"a.parquet": stored(sales(0, 3)...)}
	tree := sideBySide(t, sound, map[string]string{"a.parquet": sound["a.parquet"], "b.parquet": "PAR1"})
	_, layoutErr := tree.DiffLayout(t.Context())
	_, recordsErr := tree.DiffRecords(t.Context(), func(int64) {})
	for _, err := range []error{layoutErr, recordsErr} {
		if err == nil || !strings.Contains(err.Error(), ": b.parquet: ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestATablesDeletedRowsAndDroppedColumnsAreNotCompared(t *testing.T) {
	type kept struct {
		ID int64 `parquet:"id"`
	}
	whole := map[string]string{"a.parquet": stored(sales(0, 4)...)}
	tree := sideBySide(t, whole, map[string]string{"a.parquet": stored(kept{1}, kept{2})})
	table := Must(tree.viewOf(t.Context(), tree.locations[0]))
	table.Fields = []string{"id"}
	table.Members[0].Deleted = func(context.Context) ([]int64, error) { return []int64{0, 3}, nil }
	a, stopA := table.asTable(t.Context())
	defer stopA()
	b, stopB := Must(tree.viewOf(t.Context(), tree.locations[1])).asTable(t.Context())
	defer stopB()
	if d := Must(compare.Records(t.Context(), a, b, func(int64) {})); !d.Same() {
		t.Errorf("got %+v", d)
	}
	if got := string(Must(table.profileText(t.Context()))); !strings.HasPrefix(got, "deleted rows: counted") {
		t.Errorf("got %s", got)
	}
}
