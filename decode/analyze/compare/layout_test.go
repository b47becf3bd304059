package compare

import (
	"fmt"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func summaryOf(files ...[]byte) *Summary {
	s := &Summary{}
	for _, data := range files {
		Must(0, s.Add(Part{File: Open(data)}))
	}
	return s
}

func types(s *Summary) (lines []string) {
	for _, c := range s.Columns {
		lines = append(lines, c.Name+": "+c.Type())
	}
	return lines
}

func TestWritersAgreeOnTypes(t *testing.T) {
	want := []string{"id: int64", "city: string", "fare: double", "note: string", "tags[]: int64"}
	for _, writer := range []string{"pyarrow", "duckdb", "polars", "spark"} {
		if got := types(summaryOf(Read(writer + ".parquet"))); !slices.Equal(got, want) {
			t.Errorf("%s: %q", writer, got)
		}
	}
}

func TestWritersAgreeOnEveryKindOfType(t *testing.T) {
	want := summaryOf(Read("kinds-pyarrow.parquet"))
	for _, name := range []string{"kinds-duckdb.parquet", "kinds-polars.parquet"} {
		if got := summaryOf(Read(name)); !slices.Equal(types(got), types(want)) {
			t.Errorf("%s: %+v", name, Layout(want, got).Schema)
		}
		if d := diffOf(Read("kinds-pyarrow.parquet"), Read(name)); !d.Same() {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestNamesStayApart(t *testing.T) {
	leaf := func(name string) Struct { return Leaf(name, meta.Optional, meta.Int32) }
	elements := []Struct{leaf("a.b"), Group("a", meta.Required, 1, 0), leaf("b"), leaf("c"), leaf("c")}
	got := types(summaryOf(Build(0, 4, elements, nil, nil, nil, nil)))
	want := []string{`"a.b": int32`, "a.b: int32, in required a", "c: int32", "c~2: int32"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAMapEqualsAListOfKeysAndValues(t *testing.T) {
	type entry struct {
		Key   string `parquet:"key"`
		Value int32  `parquet:"value"`
	}
	type withMap struct {
		M map[string]int32 `parquet:"m"`
	}
	type withList struct {
		M []entry `parquet:"m,list"`
	}
	asMap := Rows([]withMap{{M: map[string]int32{"a": 1}}, {}})
	if got := types(summaryOf(asMap))[0]; got != "m[].key: string not null, in a map, in required m" {
		t.Errorf("got %s", got)
	}
	if d := diffOf(asMap, Rows([]withList{{M: []entry{{Key: "a", Value: 1}}}, {}})); !d.Same() {
		t.Errorf("got %+v", d)
	}
}

type numbered struct {
	N int64 `parquet:"n,plain"`
}

// numbers has count rows, from first on in steps, which wrap round at 1,000.
func numbers(first, step, count int64, options ...parquet.WriterOption) []byte {
	rows := make([]numbered, count)
	for i := range count {
		rows[i].N = (first + i*step) % 1000
	}
	return Rows(rows, append([]parquet.WriterOption{parquet.MaxRowsPerRowGroup(100)}, options...)...)
}

func TestOrderRunsAcrossFiles(t *testing.T) {
	low := numbers(0, 1, 100)
	high := numbers(500, 1, 100)
	for want, s := range map[string]*Summary{
		"":         summaryOf(low),
		Ascending:  summaryOf(low, high),
		Descending: summaryOf(high, low),
		Unsorted:   summaryOf(low, high, low),
		Constant:   summaryOf(numbers(7, 0, 200)),
	} {
		if got := s.Columns[0].Order(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCauses(t *testing.T) {
	a := summaryOf(numbers(0, 1, 400))
	for want, b := range map[string][]byte{
		"[{codec UNCOMPRESSED SNAPPY false}]": numbers(0, 1, 400, parquet.Compression(&parquet.Snappy)),
		"[{order ascending unsorted false}]":  numbers(0, 77, 400),
		"[{values 400 450 false}]":            numbers(0, 1, 450),
		"[{rows per group 100 200 false}]":    numbers(0, 1, 400, parquet.MaxRowsPerRowGroup(200)),
	} {
		if got := fmt.Sprint(Layout(a, summaryOf(b)).Columns[0].Causes); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDictionaryFallback(t *testing.T) {
	type row struct {
		Word string `parquet:"word,dict"`
	}
	rows := make([]row, 2000)
	for i := range rows {
		rows[i].Word = fmt.Sprint("word ", i)
	}
	limited := Rows(rows, parquet.DictionaryMaxBytes(1000), parquet.PageBufferSize(256))
	want := Cause{What: "dictionary fallback", A: "no", B: "yes"}
	if got := Layout(summaryOf(Rows(rows)), summaryOf(limited)).Columns[0].Causes; got[0] != want {
		t.Errorf("got %v", got)
	}
}

func TestOtherStatisticsAloneAreADifference(t *testing.T) {
	a := summaryOf(numbers(1, 1, 100))
	if d := Layout(a, summaryOf(numbers(1, 1, 100))); !d.Same() {
		t.Errorf("a copy: %+v", d)
	}
	if d := Layout(a, summaryOf(numbers(2, 1, 100))); d.Same() || len(d.Columns) > 0 {
		t.Errorf("other values: %+v", d)
	}
}
