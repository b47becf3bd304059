package nodes

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func orders() []string {
	text := Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(Read("orders.jsonl.gz"))))))
	lines := strings.SplitAfter(string(text), "\n")
	return lines[:len(lines)-1]
}

func table(text string) [][]string { return Must(csv.NewReader(strings.NewReader(text)).ReadAll()) }

func TestEveryWritersRowsReadBack(t *testing.T) {
	want := orders()
	matching := slices.DeleteFunc(slices.Clone(want), func(line string) bool {
		var row struct {
			Fare float64
			Tags []int
		}
		Must(0, json.Unmarshal([]byte(line), &row))
		return row.Fare <= 40 || !slices.Contains(row.Tags, 3)
	})
	cities := openTestdata(t, "fastparquet").cat("columns/city/values.csv")
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"pyarrow", "duckdb", "polars", "spark"} {
		v := openTestdata(t, name)
		v.wants("rows/all.jsonl", strings.Join(want, ""))
		v.wants("rowgroups/1/rows.jsonl", strings.Join(want[2048:4096], ""))
		for range 12 {
			first := random.IntN(len(want))
			last := first + random.IntN(1500)
			v.wants(fmt.Sprintf("rows/%d-%d.jsonl", first, last), strings.Join(want[first:min(last+1, len(want))], ""))
		}
		v.wants("where/tags=3 and fare>40/rows.jsonl", strings.Join(matching, ""))
		v.fails("rows/6144.csv", "no such file")
		v.wants("columns/city/values.csv", cities)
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

// settled waits for work ahead to end. It takes a test that runs in a synctest bubble.
func (v *view) settled() int64 {
	synctest.Wait()
	return v.decompressed()
}

// valuesAt lists pages' values.csv. A spot is a row group, a column and a page, and commas part the spots.
func valuesAt(spots string) (paths []string) {
	for spot := range slices.Chunk(strings.Fields(strings.ReplaceAll(spots, ",", "")), 3) {
		paths = append(paths, fmt.Sprintf("rowgroups/%s/columns/%s/pages/%s/values.csv", spot[0], spot[1], spot[2]))
	}
	return paths
}

func checkWorkAhead(t *testing.T, touched, prepared []string) {
	v := openTestdata(t, "plain") // no dictionaries
	for _, at := range touched {
		Must(v.file(at).Size(t.Context()))
	}
	ahead := v.settled()
	for _, at := range prepared {
		Must(v.file(at).Prepare(t.Context()))
	}
	if want := int64(len(touched) + len(prepared)); ahead != want || v.decompressed() != want {
		t.Errorf("%d pages decompressed, and %d with those expected; want %d", ahead, v.decompressed(), want)
	}
}

func TestWorkAheadFollowsTheReaderAndStops(t *testing.T) {
	for order, c := range map[string]struct{ touched, prepared string }{
		"two pages":   {"0 id 0, 0 id 1", ""},
		"at random":   {"0 id 0, 1 word 2, 0 id 3, 2 big 1", ""},
		"chunk's end": {"0 id 0, 0 id 1, 0 id 2", "0 id 3"},
		"grep":        {"0 id 2, 0 id 3, 0 flag 0", "0 flag 1, 0 flag 2, 0 flag 3"},
		"one column":  {"0 id 1, 0 id 2, 0 id 3, 1 id 0", "1 id 1, 1 id 2, 1 id 3, 2 id 0"},
		"by name":     {"0 big 2, 0 big 3, 0 blob 0", "0 blob 1, 0 blob 2, 0 blob 3"},
		"rg": {
			"1 id 1, 1 id 0, 0 list.list.element 3",
			"0 list.list.element 2, 0 list.list.element 1, 0 list.list.element 0",
		},
	} {
		t.Run(order, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { checkWorkAhead(t, valuesAt(c.touched), valuesAt(c.prepared)) })
		})
	}
}

func TestAnyOffsetGivesTheSameBytesWithATinyCache(t *testing.T) {
	long := strings.Repeat("x", 5000)
	page := DataPage(360, meta.Plain, Strings(slices.Repeat([]string{long, "a", long + ","}, 120)...))
	pages := slices.Repeat([]Page{page}, 3) // each is more than a segment
	v := openWith(t, Write(t, Column(meta.ByteArray, pages...)), Options{CacheSize: 1 << 20})
	var readers sync.WaitGroup
	for i, at := range []string{
		"rows/all.csv",
		"rows/all.jsonl",
		"columns/x/values.csv",
		"rowgroups/0/columns/x/pages/1/values.csv",
		"rowgroups/0/columns/x/pages/1/levels.csv",
		"rowgroups/0/columns/x/pages/1/raw.bin",
	} {
		want := v.cat(at)
		f := v.file(at)
		for reader := range 3 {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(uint64(i), uint64(reader)))
				for range 3 {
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

// ofALaterPage matches the files of pages that are not in the first row group.
var ofALaterPage = regexp.MustCompile(`^rowgroups/[1-9].*/(pages|dictionary)/`)

// checkWhole reads every kind of file of a sound tree, and tests what must hold for any. The pages of
// later row groups are most of the files, and are like those of the first.
func checkWhole(t *testing.T, v *view) {
	for _, at := range slices.DeleteFunc(v.files("", true), ofALaterPage.MatchString) {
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
		beforeShare := slices.IndexFunc(fields[1:], func(f string) bool { return strings.HasSuffix(f, "%") })
		total += Must(strconv.Atoi(strings.ReplaceAll(fields[beforeShare], ",", "")))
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
	layoutOf := func(names ...string) string {
		var leaves []Struct
		for _, name := range names {
			leaves = append(leaves, Leaf(name, meta.Required, meta.Int32))
		}
		chunks := slices.Repeat([][]Page{{DataPage(2, meta.Plain, Ints(1, 2))}}, len(names))
		return openBytes(t, Build(2, len(names), leaves, chunks...)).cat("reports/layout.txt")
	}
	before := layoutOf("first", "last")
	after := layoutOf("first", "added", "last")
	mayDiffer := func(line string) bool { return strings.HasPrefix(line, "total") || strings.Contains(line, "added") }
	rest := func(layout string) []string { return slices.DeleteFunc(strings.Split(layout, "\n"), mayDiffer) }
	if !slices.Equal(rest(before), rest(after)) || !strings.Contains(after, "row group 0, column added, page 0: ") {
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
	const want = "42 new map[distinct_count:0 max_value:map[hex:626164] min_value:7]"
	if fmt.Sprintf("%v %v %v", got["codec"], got["ColumnMetaData.field_77"], got["statistics"]) != want {
		t.Errorf("got %v", got)
	}
	v.wants("keyvalue/%2E.%2Fk", "")
	v.wants("keyvalue/%2E.%2Fk~1", "v")
}
