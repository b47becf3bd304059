package nodes

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func orders() []string {
	lines := strings.SplitAfter(
		string(Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(Read("orders.jsonl.gz"))))))),
		"\n",
	)
	return lines[:len(lines)-1]
}

func table(text string) [][]string { return Must(csv.NewReader(strings.NewReader(text)).ReadAll()) }

func TestEveryWritersRowsReadBack(t *testing.T) {
	want := orders()
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"pyarrow", "duckdb", "polars", "spark"} {
		v := openTestdata(t, name)
		v.wants("rows/all.jsonl", strings.Join(want, ""))
		v.wants("rowgroups/1/rows.jsonl", strings.Join(want[2048:4096], ""))
		for range 50 {
			first := random.IntN(len(want))
			last := first + random.IntN(1500)
			v.wants(fmt.Sprintf("rows/%d-%d.jsonl", first, last), strings.Join(want[first:min(last+1, len(want))], ""))
		}
		v.wants(
			"where/tags=3 and fare>40/rows.jsonl",
			strings.Join(slices.DeleteFunc(slices.Clone(want), func(line string) bool {
				var row struct {
					Fare float64
					Tags []int
				}
				Must(0, json.Unmarshal([]byte(line), &row))
				return row.Fare <= 40 || !slices.Contains(row.Tags, 3)
			}), ""),
		)
		v.fails("rows/6144.csv", "no such file")
		v.wants("columns/city/values.csv", openTestdata(t, "fastparquet").cat("columns/city/values.csv"))
	}
}

func TestOnlyWhatIsAskedForIsDecompressed(t *testing.T) {
	for at, want := range map[string]int64{
		"rowgroups/1/columns/word/pages/2/values.csv": 2,
		"rows/301.csv":             2*16 - 1, // booleans have no dictionary
		"where/id=301/rows.csv":    2*16 - 1,
		"where/id=301/plan.txt":    0,
		"where/word=w1x/rows.csv":  0, // the bloom filters rule it out
		"reports/map.html":         0,
		"columns/id/metadata.json": 0,
	} {
		v := openTestdata(t, "indexed")
		v.cat(at)
		if v.decompressed() != want {
			t.Errorf("%s decompressed %d pages, want %d", at, v.decompressed(), want)
		}
	}
	v := openTestdata(t, "indexed")
	for _, at := range v.files("", false) {
		if !strings.HasSuffix(at, "values.csv") && !strings.HasSuffix(at, "entries.csv") &&
			!strings.HasPrefix(at, "rows/") {
			v.cat(at)
		}
	}
	if v.decompressed() != 0 {
		t.Errorf("listings, metadata and reports decompressed %d pages", v.decompressed())
	}
}

// settled waits for work ahead to end.
func (v *view) settled() int64 {
	for last := int64(-1); last != v.decompressed(); time.Sleep(30 * time.Millisecond) {
		last = v.decompressed()
	}
	return v.decompressed()
}

func TestWorkAheadFollowsTheReaderAndStops(t *testing.T) {
	for order, c := range map[string]struct{ touched, prepared []string }{
		"two pages":   {[]string{"0 id 0", "0 id 1"}, nil},
		"at random":   {[]string{"0 id 0", "1 word 2", "0 id 3", "2 big 1"}, nil},
		"chunk's end": {[]string{"0 id 0", "0 id 1", "0 id 2"}, []string{"0 id 3"}},
		"grep":        {[]string{"0 id 2", "0 id 3", "0 flag 0"}, []string{"0 flag 1", "0 flag 2", "0 flag 3"}},
		"one column":  {[]string{"0 id 1", "0 id 2", "0 id 3", "1 id 0"}, []string{"1 id 1", "1 id 2", "1 id 3", "2 id 0"}},
		"rg":          {[]string{"1 id 1", "1 id 0", "0 list.list.element 3"}, []string{"0 list.list.element 2", "0 list.list.element 1", "0 list.list.element 0"}},
		"by name":     {[]string{"0 big 2", "0 big 3", "0 blob 0"}, []string{"0 blob 1", "0 blob 2", "0 blob 3"}},
	} {
		v := openTestdata(t, "plain") // no dictionaries
		values := func(spot string) string {
			parts := strings.Fields(spot)
			return fmt.Sprintf("rowgroups/%s/columns/%s/pages/%s/values.csv", parts[0], parts[1], parts[2])
		}
		for _, spot := range c.touched {
			Must(v.file(values(spot)).Size(t.Context()))
		}
		want := int64(len(c.touched) + len(c.prepared))
		ahead := v.settled()
		for _, spot := range c.prepared {
			Must(v.file(values(spot)).Prepare(t.Context()))
		}
		if ahead != want || v.decompressed() != want {
			t.Errorf(
				"%s: %d pages decompressed, and %d with those expected; want %d",
				order,
				ahead,
				v.decompressed(),
				want,
			)
		}
	}
}

func TestAnyOffsetGivesTheSameBytesWithATinyCache(t *testing.T) {
	long := strings.Repeat("x", 5000)
	pages := slices.Repeat(
		[]Page{DataPage(600, meta.Plain, Strings(slices.Repeat([]string{long, "a", long + ","}, 200)...))},
		4,
	)
	v := openWith(t, Write(t, Column(meta.ByteArray, pages...)), Options{CacheSize: 1 << 20})
	var readers sync.WaitGroup
	for i, at := range []string{"rows/all.csv", "rows/all.jsonl", "columns/x/values.csv", "rowgroups/0/columns/x/pages/1/values.csv", "rowgroups/0/columns/x/pages/1/levels.csv", "rowgroups/0/columns/x/pages/1/raw.bin"} {
		want := v.cat(at)
		f := v.file(at)
		for reader := range 4 {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(uint64(i), uint64(reader)))
				for range 10 {
					offset := random.IntN(len(want))
					lease := Must(f.Read(t.Context(), int64(offset), 300_000))
					if string(slices.Concat(lease.Slices...)) != want[offset:min(offset+300_000, len(want))] ||
						Must(f.Size(t.Context())) != int64(len(want)) {
						t.Errorf("%s differs at %d", at, offset)
					}
					lease.Done()
				}
			})
		}
	}
	readers.Wait()
}

// checkWhole reads every file of a sound tree, and tests what must hold for any.
func checkWhole(t *testing.T, v *view) {
	for _, at := range v.files("", true) {
		switch text := v.cat(at); {
		case strings.HasSuffix(at, ".json") && !json.Valid([]byte(text)):
			t.Errorf("%s is not JSON", at)
		case strings.HasSuffix(at, "encoding.txt"):
			_, runs, _ := strings.Cut(text, "CONTENT\n")
			end := 0
			for line := range strings.Lines(runs) {
				if fields := strings.Fields(line); fields[0] == strconv.Itoa(end) {
					end += Must(strconv.Atoi(fields[1]))
				}
			}
			if data := v.cat(strings.TrimSuffix(at, "encoding.txt") + "data.bin"); end != len(data) {
				t.Errorf("%s explains %d of %d bytes", at, end, len(data))
			}
		case strings.HasSuffix(at, "pages.csv") || strings.HasSuffix(at, "chunks.csv"):
			table(text) // every line has the header's fields
		}
	}
	checkTiling(t, v)
}

func checkTiling(t *testing.T, v *view) {
	var root struct {
		Size int `json:"file_size"`
	}
	Must(0, json.Unmarshal([]byte(v.cat("metadata.json")), &root))
	end := 0
	for _, line := range table(v.cat("reports/bytes.csv"))[1:] {
		if line[0] != strconv.Itoa(end) {
			t.Fatalf("bytes.csv has %v after %d", line, end)
		}
		end += Must(strconv.Atoi(line[1]))
	}
	total := 0
	_, sizes, _ := strings.Cut(v.cat("reports/columns.txt"), "ENCODINGS\n")
	for line := range strings.Lines(sizes[:strings.Index(sizes, "(total)")]) {
		fields := strings.Fields(line)
		total += Must(
			strconv.Atoi(
				strings.ReplaceAll(
					fields[slices.IndexFunc(fields[1:], func(f string) bool { return strings.HasSuffix(f, "%") })],
					",",
					"",
				),
			),
		)
	}
	if end != root.Size || total != root.Size {
		t.Errorf("bytes.csv ends at %d, and columns.txt adds up to %d, of %d", end, total, root.Size)
	}
}

func TestEveryFileOfTheTreeIsWellFormed(t *testing.T) {
	for _, name := range []string{"indexed", "plain", "special", "duckdb", "polars", "spark", "fastparquet"} {
		t.Run(name, func(t *testing.T) { checkWhole(t, openTestdata(t, name)) })
	}
}

func TestLayoutDiffsOnlyWhereTheFilesDo(t *testing.T) {
	page := DataPage(2, meta.Plain, Ints(1, 2))
	leaf := func(name string) Struct { return Leaf(name, meta.Required, meta.Int32) }
	before := openBytes(
		t,
		Build(2, 2, []Struct{leaf("first"), leaf("last")}, []Page{page}, []Page{page}),
	).cat("reports/layout.txt")
	after := openBytes(
		t,
		Build(2, 3, []Struct{leaf("first"), leaf("added"), leaf("last")}, []Page{page}, []Page{page}, []Page{page}),
	).cat("reports/layout.txt")
	without := func(layout string) []string {
		return slices.DeleteFunc(
			strings.Split(layout, "\n"),
			func(line string) bool { return strings.HasPrefix(line, "total") || strings.Contains(line, "added") },
		)
	}
	if !slices.Equal(without(before), without(after)) ||
		!strings.Contains(after, "row group 0, column added, page 0: ") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestAbsentIsNotZeroAndUnknownIsShown(t *testing.T) {
	v := openBytes(t, Edit(Column(meta.Int32, DataPage(1, meta.Plain, Ints(7))), func(e *Editor) {
		e.Meta(0)[12] = Struct{4: int64(0), 5: "bad", 6: Ints(7)}
		e.Meta(0)[4] = int32(42)
		e.Meta(0)[77] = "new"
		e.Footer[5] = []any{Struct{1: "../k"}, Struct{1: "../k", 2: "v"}}
	}))
	var got map[string]any
	Must(0, json.Unmarshal([]byte(v.cat("rowgroups/0/columns/x/metadata.json")), &got))
	if want := "42 new map[distinct_count:0 max_value:map[hex:626164] min_value:7]"; fmt.Sprint(
		got["codec"],
		" ",
		got["ColumnMetaData.field_77"],
		" ",
		got["statistics"],
	) != want {
		t.Errorf("got %v", got)
	}
	v.wants("keyvalue/%2E.%2Fk", "")
	v.wants("keyvalue/%2E.%2Fk~1", "v")
}
