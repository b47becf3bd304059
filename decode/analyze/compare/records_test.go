package compare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func sequence(files ...[]byte) Table {
	parts := make([]Part, len(files))
	for i, data := range files {
		parts[i].File = Open(data)
	}
	return tableOf(parts...)
}

func tableOf(parts ...Part) Table {
	return Table{Next: func(context.Context) (next Part, _ error) {
		if len(parts) > 0 {
			next = parts[0]
			parts = parts[1:]
		}
		return next, nil
	}}
}

func diffOf(a, b []byte) *RecordDiff {
	return Must(Records(context.Background(), sequence(a), sequence(b), func(int64) {}))
}

type point struct {
	X *int32 `parquet:"x"`
}

// narrow and broad are one table in two spellings: of order, encodings, widths, units, lists and nullability.
type narrow struct {
	ID    int32     `parquet:"id,delta"`
	Word  *string   `parquet:"word,dict"`
	Real  float32   `parquet:"real,dict"`
	At    int64     `parquet:"at,timestamp(millisecond)"`
	Price int32     `parquet:"price,decimal(2:9)"`
	Tags  []string  `parquet:"tags"`
	Grid  [][]int64 `parquet:"grid,list"`
	Point *point    `parquet:"point"`
}

type broad struct {
	Point *point    `parquet:"point"`
	Grid  [][]int64 `parquet:"grid,list"`
	Tags  []string  `parquet:"tags,list"`
	Price int64     `parquet:"price,decimal(3:18)"`
	At    int64     `parquet:"at,timestamp(microsecond)"`
	Real  float64   `parquet:"real"`
	Word  *string   `parquet:"word"`
	ID    *int64    `parquet:"id"`
}

func widened(r narrow) broad {
	return broad{
		Point: r.Point, Grid: r.Grid, Tags: r.Tags, Word: r.Word,
		Price: 10 * int64(r.Price), At: 1000 * r.At, Real: float64(r.Real), ID: new(int64(r.ID)),
	}
}

func randomRow(rng *rand.Rand) narrow {
	words := []string{"", "a", "b", "longer"}
	r := narrow{
		ID:    rng.Int32N(9) - 4,
		Word:  []*string{nil, &words[0], &words[1], &words[3]}[rng.IntN(4)],
		Real:  []float32{float32(math.NaN()), 0, 1.5, -2}[rng.IntN(4)],
		At:    rng.Int64N(5) - 2,
		Price: rng.Int32N(5) - 2,
		Point: []*point{nil, {}, {X: new(int32(0))}, {X: new(int32(1))}}[rng.IntN(4)],
	}
	for range rng.IntN(4) {
		r.Tags = append(r.Tags, words[rng.IntN(len(words))])
	}
	for range rng.IntN(3) {
		r.Grid = append(r.Grid, []int64{rng.Int64N(2), rng.Int64N(2)}[:rng.IntN(3)])
	}
	return r
}

// leafNames are those of narrow's fields.
var leafNames = []string{"id", "word", "real", "at", "price", "tags[]", "grid[][]", "point.x"}

func sameField(a, b narrow, field int) bool {
	bothNaN := leafNames[field] == "real" && math.IsNaN(float64(a.Real)) && math.IsNaN(float64(b.Real))
	return bothNaN ||
		reflect.DeepEqual(reflect.ValueOf(a).Field(field).Interface(), reflect.ValueOf(b).Field(field).Interface())
}

// randomFiles writes rows as a few files, each with a layout of its own.
func randomFiles[T any](rng *rand.Rand, rows []T) (files [][]byte) {
	for len(rows) > 0 || files == nil {
		count := len(rows)
		if rng.IntN(2) == 0 {
			count = rng.IntN(count + 1)
		}
		files = append(files, Rows(rows[:count],
			parquet.MaxRowsPerRowGroup([]int64{37, 200, 1 << 20}[rng.IntN(3)]),
			parquet.PageBufferSize([]int{64, 1000, 1 << 20}[rng.IntN(3)]),
			parquet.DataPageVersion(1+rng.IntN(2))))
		rows = rows[count:]
	}
	return files
}

// withDeadRows puts other rows among some, and says where.
func withDeadRows(rng *rand.Rand, live []narrow) (all []narrow, deleted []int64) {
	rate := []float64{0, 0, 0.002, 0.3, 0.8}[rng.IntN(5)]
	for i := 0; i <= len(live); i++ {
		for rng.Float64() < rate {
			deleted = append(deleted, int64(len(all)))
			all = append(all, randomRow(rng))
		}
		all = append(all, live[i:min(i+1, len(live))]...)
	}
	return all, deleted
}

// deleting is a table without some rows, which are numbered through all its files.
func deleting(files [][]byte, deleted []int64) Table {
	var parts []Part
	var first int64
	for _, data := range files {
		p := Part{File: Open(data)}
		for ; len(deleted) > 0 && deleted[0] < first+p.Rows(); deleted = deleted[1:] {
			p.Deleted = append(p.Deleted, deleted[0]-first)
		}
		first += p.Rows()
		parts = append(parts, p)
	}
	return tableOf(parts...)
}

func TestRecordsAgainstTheRowsThatWereWritten(t *testing.T) {
	for seed := range uint64(120) {
		rng := rand.New(rand.NewPCG(seed, 15))
		a := make([]narrow, []int{0, 1, 300, 5000}[rng.IntN(4)])
		for i := range a {
			a[i] = randomRow(rng)
		}
		b := slices.Clone(a[:len(a)-rng.IntN(2)*rng.IntN(len(a)+1)])
		rate := []float64{0, 0.001, 0.05, 1}[rng.IntN(4)]
		var differing int64
		var cells []string
		counts := map[string]int64{}
		for i := range b {
			other := reflect.ValueOf(randomRow(rng))
			before := len(cells)
			for field, name := range leafNames {
				if rng.Float64() < rate {
					reflect.ValueOf(&b[i]).Elem().Field(field).Set(other.Field(field))
				}
				if !sameField(a[i], b[i], field) {
					counts[name]++
					cells = append(cells, fmt.Sprint(i, name))
				}
			}
			differing += int64(min(len(cells)-before, 1))
		}
		live := len(b)
		b, deleted := withDeadRows(rng, b)
		filesB := randomFiles(rng, b)
		if seed%2 == 0 {
			wide := make([]broad, len(b))
			for i := range b {
				wide[i] = widened(b[i])
			}
			filesB = randomFiles(rng, wide)
		}
		d := Must(Records(t.Context(), sequence(randomFiles(rng, a)...), deleting(filesB, deleted), func(int64) {}))
		if d.RowsA != int64(len(a)) || d.RowsB != int64(live) || d.Differing != differing {
			t.Fatalf("seed %d: got %+v, want %d and %d rows, of which %d differ", seed, d, len(a), live, differing)
		}
		if want := differing == 0 && len(a) == live; d.Same() != want {
			t.Errorf("seed %d: Same is not %t: %+v", seed, want, d)
		}
		gotCounts := map[string]int64{}
		for _, c := range d.Columns {
			gotCounts[c.Column] = c.Rows
		}
		if !reflect.DeepEqual(gotCounts, counts) {
			t.Errorf("seed %d: got %v, want %v", seed, gotCounts, counts)
		}
		var gotCells []string
		for _, e := range d.Examples {
			gotCells = append(gotCells, fmt.Sprint(e.Row, e.Column))
			if e.A == e.B {
				t.Errorf("seed %d: an example shows no difference: %+v", seed, e)
			}
		}
		if want := cells[:min(len(cells), mostExamples)]; !slices.Equal(gotCells, want) {
			t.Errorf("seed %d: the first cells are %v, want %v", seed, gotCells, want)
		}
	}
}

// A window starts inside one side's row group only if those are large.
func TestWindowsThatCutRowGroups(t *testing.T) {
	type row struct {
		ID   int32   `parquet:"id"`
		Tags []int32 `parquet:"tags"`
	}
	a := make([]row, 3*fewestRows)
	for i := range a {
		a[i] = row{ID: int32(i), Tags: []int32{int32(i), 7}[:i%3]}
	}
	b := slices.Clone(a)
	const groupA = fewestRows + 1000
	changed := []int{0, groupA - 1, groupA, 2 * groupA, len(a) - 1}
	for _, i := range changed {
		b[i] = row{ID: -1, Tags: append(slices.Clone(a[i].Tags), 9)}
	}
	pages := parquet.PageBufferSize(4096)
	d := diffOf(Rows(a, parquet.MaxRowsPerRowGroup(groupA), pages), Rows(b, parquet.MaxRowsPerRowGroup(50_000), pages))
	want := []ColumnCount{{Column: "id", Rows: 5}, {Column: "tags[]", Rows: 5}}
	if d.Differing != 5 || !slices.Equal(d.Columns, want) || d.Examples[4].Row != groupA {
		t.Errorf("got %+v, want rows %v", d, changed)
	}
}

func TestExamplesNameThePlace(t *testing.T) {
	long := strings.Repeat("é", 40)
	for _, c := range []struct {
		a, b narrow
		want string
	}{
		{narrow{}, narrow{Word: new("")}, "word: null, ''"},
		{narrow{Word: new(long + "x")}, narrow{Word: new(long + "\x1b")}, `word: ...'ééééx', ...'éééé\x1B'`},
		{narrow{}, narrow{Point: &point{}}, "point: null, present"},
		{narrow{Point: &point{X: new(int32(3))}}, narrow{Point: &point{}}, "point.x: 3, null"},
		{narrow{}, narrow{Tags: []string{""}}, "tags: [], [...]"},
		{narrow{Tags: []string{"a"}}, narrow{Tags: []string{"a", "b"}}, "tags[1]: absent, 'b'"},
		{narrow{Grid: [][]int64{{1}, {2, 3}}}, narrow{Grid: [][]int64{{1}, {2, 4}}}, "grid[1][1]: 3, 4"},
		{narrow{Grid: [][]int64{{1, 2}}}, narrow{Grid: [][]int64{{1}, {2}}}, "grid[0][1]: 2, absent"},
		{narrow{Grid: [][]int64{{1}, {}}}, narrow{Grid: [][]int64{{1}}}, "grid[1]: [], absent"},
	} {
		e := diffOf(Rows([]narrow{c.a}), Rows([]narrow{c.b})).Examples[0]
		if got := e.Path + ": " + e.A + ", " + e.B; got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOneTableFromSeveralWriters(t *testing.T) {
	for _, other := range []string{"duckdb.parquet", "polars.parquet", "spark.parquet"} {
		if d := diffOf(Read("pyarrow.parquet"), Read(other)); !d.Same() {
			t.Errorf("%s: %+v", other, d)
		}
	}
	// These have INT96 against milliseconds, other widths of decimals, NaNs and both zeros.
	for _, other := range []string{"plain.parquet", "polars-types.parquet"} {
		if d := diffOf(Read("indexed.parquet"), Read(other)); d.Differing != 0 || d.RowsB != 600 {
			t.Errorf("%s: %+v", other, d)
		}
	}
}

func TestAMissingColumnIsADifference(t *testing.T) {
	d := diffOf(Read("pyarrow.parquet"), Read("fastparquet.parquet"))
	if d.Same() || d.Differing != 0 || !slices.Equal(d.Schema, []SchemaChange{{Column: "tags[]", A: "int64"}}) {
		t.Errorf("got %+v", d)
	}
}

func TestARowThatRunsOverPages(t *testing.T) {
	list := func(pages ...Page) []byte { return Build(2, 1, []Struct{Leaf("x", meta.Repeated, meta.Int32)}, pages) }
	whole := list(DataPage(4, meta.Plain, Levels(0, 1, 0, 1), Levels(1, 1, 1, 1), Ints(1, 2, 3, 4)))
	for last, differing := range map[int32]int64{4: 0, 5: 1} {
		split := list(
			DataPage(1, meta.Plain, Levels(0), Levels(1), Ints(1)),
			DataPage(2, meta.Plain, Levels(1, 0), Levels(1, 1), Ints(2, 3)),
			DataPage(1, meta.Plain, Levels(1), Levels(1), Ints(last)))
		if d := diffOf(whole, split); d.Differing != differing {
			t.Errorf("ending in %d: %+v", last, d)
		}
	}
}

func TestTooFewRowsAreAnErrorOfTheirSide(t *testing.T) {
	leaves := []Struct{Leaf("x", meta.Required, meta.Int32)}
	sound := Build(3, 1, leaves, []Page{DataPage(3, meta.Plain, Ints(1, 2, 3))})
	short := Build(3, 1, leaves, []Page{DataPage(2, meta.Plain, Ints(1, 2))})
	_, err := Records(t.Context(), sequence(sound), sequence(short), func(int64) {})
	if e, ok := errors.AsType[*SideError](err); !ok || e.Side != SideB || !strings.Contains(e.Error(), "hold 2 rows") {
		t.Errorf("got %v", err)
	}
}

func TestVariantsAreComparedByValue(t *testing.T) {
	elements := []Struct{
		Group("v", meta.Required, 2, meta.Variant),
		Leaf("metadata", meta.Required, meta.ByteArray),
		Leaf("value", meta.Required, meta.ByteArray),
	}
	variant := func(value string) []byte {
		metadata := []Page{DataPage(1, meta.Plain, Strings("\x01\x00\x00"))}
		return Build(1, 1, elements, metadata, []Page{DataPage(1, meta.Plain, Strings(value))})
	}
	const int8Seven, int16Seven, int8Eight = "\x0c\x07", "\x10\x07\x00", "\x0c\x08"
	if d := diffOf(variant(int8Seven), variant(int16Seven)); !d.Same() {
		t.Errorf("two encodings of 7: %+v", d)
	}
	want := []Example{{Column: "v", Path: "v", A: "'7'", B: "'8'"}}
	if d := diffOf(variant(int8Seven), variant(int8Eight)); !slices.Equal(d.Examples, want) {
		t.Errorf("7 and 8: %+v", d)
	}
	three := Build(3, 1, elements,
		[]Page{DataPage(3, meta.Plain, Strings("\x01\x00\x00", "\x01\x00\x00", "\x01\x00\x00"))},
		[]Page{DataPage(3, meta.Plain, Strings(int8Eight, int8Seven, int8Eight))})
	live := deleting([][]byte{three}, []int64{0, 2})
	if d := Must(Records(t.Context(), live, sequence(variant(int8Seven)), func(int64) {})); !d.Same() {
		t.Errorf("7 between deleted rows: %+v", d)
	}
}
