package nodes

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/vfs"
)

func written[T any](rows []T) []byte {
	var out bytes.Buffer
	Must(0, pq.Write(&out, rows))
	return out.Bytes()
}

func csvOf(records ...[]string) string {
	var out strings.Builder
	Must(0, csv.NewWriter(&out).WriteAll(records))
	return out.String()
}

func jsonLines[T any](rows []T) string {
	var out strings.Builder
	for _, row := range rows {
		Must(0, json.NewEncoder(&out).Encode(row))
	}
	return out.String()
}

// wantsAtOffsets reads a file's end, and then across its first segments.
func (v *view) wantsAtOffsets(at, want string) {
	v.t.Helper()
	const size = vfs.SegmentSize + 1000
	f := v.file(at)
	if got := Must(f.Size(v.t.Context())); got != int64(len(want)) {
		v.t.Fatalf("%s has the size %d, want %d", at, got, len(want))
	}
	for _, offset := range []int{max(len(want)-size, 0), 1, min(1+size, len(want))} {
		lease := Must(f.Read(v.t.Context(), int64(offset), size))
		if string(slices.Concat(lease.Slices...)) != want[offset:min(offset+size, len(want))] {
			v.t.Errorf("%s differs at %d", at, offset)
		}
		lease.Done()
	}
}

// checkWithoutCache tests some files both as streams and at offsets.
func checkWithoutCache(t *testing.T, data []byte, wants map[string]string) {
	path := Write(t, data)
	for at, want := range wants {
		t.Run(at, func(t *testing.T) {
			v := openExactly(t, path, Options{CacheSize: 0})
			v.wants(at, want)
			v.wantsAtOffsets(at, want)
			v.cache.NewSpace().HasRoom(math.MaxInt64) // closes the readings that are parked
			if pinned := v.Stats().CacheBytes; pinned != 0 {
				t.Errorf("%d bytes stay pinned", pinned)
			}
		})
	}
}

// The dictionary makes the rows look so small that all are taken for one piece, which holds only 24 MiB.
func TestNoRowIsDroppedAfterAPartialPiece(t *testing.T) {
	type row struct {
		ID   int    `parquet:"id"`
		Kind int    `parquet:"kind"`
		Word string `parquet:"word,dict"`
	}
	word := strings.Repeat("w", 64<<10)
	rows := make([]row, 440)
	var all, matching []string
	for id := range rows {
		rows[id] = row{ID: id, Kind: id % 10, Word: word}
		line := fmt.Sprintf("%d,%d,", id, id%10)
		all = append(all, line)
		if id%10 != 3 {
			matching = append(matching, line)
		}
	}
	v := openBytes(t, written(rows))
	for at, want := range map[string][]string{"rows/all.csv": all, "where/kind!=3/rows.csv": matching} {
		var got []string
		for line := range strings.Lines(strings.TrimPrefix(v.cat(at), "id,kind,word\n")) {
			got = append(got, strings.TrimSuffix(line, word+"\n"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d rows, want %d: %.20q", at, len(got), len(want), got)
		}
	}
}

// A value of over 2 MiB is written in pieces. Two stand side by side, between short ones.
func TestLongValuesComeOutWhole(t *testing.T) {
	type row struct {
		ID   int    `parquet:"id"        json:"id"`
		Word string `parquet:"word,dict" json:"word"`
	}
	long := strings.Repeat(strings.Repeat("abcdefghi ", 100)+`"é",`+"\n", 2100)
	words := []string{"first", long, "other " + long, "last"}
	var rows []row
	records := [][]string{{"id", "word"}}
	values := [][]string{{"word"}}
	levels := [][]string{{"row", "repetition", "definition", "dictionary_index", "value"}}
	for i, word := range words {
		number := strconv.Itoa(i)
		rows = append(rows, row{ID: i, Word: word})
		records = append(records, []string{number, word})
		values = append(values, []string{word})
		levels = append(levels, []string{number, "0", "0", number, word})
	}
	checkWithoutCache(t, written(rows), map[string]string{
		"rows/all.csv":                       csvOf(records...),
		"rows/all.jsonl":                     jsonLines(rows),
		"where/id!=1/rows.csv":               csvOf(slices.Concat(records[:2], records[3:])...),
		wordChunk + "pages/0/values.csv":     csvOf(values...),
		wordChunk + "pages/0/levels.csv":     csvOf(levels...),
		wordChunk + "dictionary/entries.csv": csvOf(values...),
	})
}

// runs stores levels as pairs of a count and a level, after their length.
func runs(pairs ...int) []byte {
	var stored []byte
	for pair := range slices.Chunk(pairs, 2) {
		stored = binary.AppendUvarint(stored, uint64(2*pair[0]))
		stored = append(stored, byte(pair[1]))
	}
	return append(Ints(int32(len(stored))), stored...)
}

// listCycle is what a long list repeats. Its length is a prime, so that no block ends where it does.
var listCycle = []int32{1, 22, 333, 4, 55, 666, 7}

// listName is long, so that fewer elements fill a piece: each counts for its text and its name.
const listName = "numbers_of_a_rather_long_list"

// longList has one page with the rows [8], a list of so many cycles, and [9].
func longList(cycles int) []byte {
	count := cycles * len(listCycle)
	repetitions := runs(2, 0, count-1, 1, 1, 0)
	values := slices.Concat(Ints(8), bytes.Repeat(Ints(listCycle...), cycles), Ints(9))
	page := DataPage(count+2, meta.Plain, repetitions, runs(count+2, 1), values)
	return Build(3, 1, []Struct{Leaf(listName, meta.Repeated, meta.Int32)}, []Page{page})
}

// The list is just too long for a piece of 24 MiB, and its text takes three segments.
func TestARowWithAHugeListComesOutWhole(t *testing.T) {
	const cycles = 100_000
	cycle := strings.Trim(string(Must(json.Marshal(listCycle))), "[]")
	list := "[" + strings.Repeat(cycle+",", cycles-1) + cycle + "]"
	checkWithoutCache(t, longList(cycles), map[string]string{
		"rows/all.csv":   listName + "\n[8]\n\"" + list + "\"\n[9]\n",
		"rows/all.jsonl": fmt.Sprintf("{%[1]q:[8]}\n{%[1]q:%[2]s}\n{%[1]q:[9]}\n", listName, list),
	})
}

// Each list is as short as still takes more than one segment.
func TestTheLinesOfALongListGoOnAcrossSegments(t *testing.T) {
	const page = "rowgroups/0/columns/" + listName + "/pages/0/"
	var values, levels string
	for _, n := range listCycle {
		values += fmt.Sprintln(n)
		levels += fmt.Sprintf("1,1,1,,%d\n", n)
	}
	checkWithoutCache(t, longList(60_000), map[string]string{
		page + "values.csv": listName + "\n8\n" + strings.Repeat(values, 60_000) + "9\n",
	})
	levels = "1,0" + strings.Repeat(levels, 20_000)[len("1,1"):]
	checkWithoutCache(t, longList(20_000), map[string]string{
		page + "levels.csv": "row,repetition,definition,dictionary_index,value\n0,0,1,,8\n" + levels + "2,0,1,,9\n",
	})
}

func TestTheSizeOfTheCacheChangesNoByte(t *testing.T) {
	roomy := openTestdata(t, "indexed")
	paths := slices.Concat(
		roomy.files("reports", true),
		roomy.files(wordChunk+"pages/1", true),
		[]string{"rows/all.csv", "columns/word/values.csv", "where/word=w7/rows.jsonl", "where/word=w7/plan.txt"},
	)
	for _, size := range []int64{0, 20 << 10} {
		v := openExactly(t, Path("indexed.parquet"), Options{CacheSize: size})
		for _, at := range paths {
			v.wants(at, roomy.cat(at))
		}
	}
}

func TestAFilterOnAWideTableGivesEachMatchOnce(t *testing.T) {
	const columns, rows = 600, 2000
	ids := make([]int32, rows)
	for i := range ids {
		ids[i] = int32(i)
	}
	var names []string
	var leaves []Struct
	for i := range columns {
		names = append(names, fmt.Sprint("c", i))
		leaves = append(leaves, Leaf(names[i], meta.Required, meta.Int32))
	}
	chunk := []Page{DataPage(rows, meta.Plain, Ints(ids...))}
	v := openBytes(t, Build(rows, columns, leaves, slices.Repeat([][]Page{chunk}, columns)...))
	for filter, matches := range map[string]func(id int) bool{
		"c0=1500":  func(id int) bool { return id == 1500 },
		"c7!=1000": func(id int) bool { return id != 1000 }, // several pieces
		"c7>=0":    func(int) bool { return true },
	} {
		records := [][]string{names}
		for id := range rows {
			if matches(id) {
				records = append(records, slices.Repeat([]string{strconv.Itoa(id)}, columns))
			}
		}
		v.wantsAtOffsets("where/"+filter+"/rows.csv", csvOf(records...))
	}
}
