package query_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/query"
	"pqfs/decode/text"
)

const provedWriter = "parquet-cpp-arrow version 25.0.0"

func bind(expr string, f *file.File) (query.Expr, error) {
	parsed, err := query.Parse(expr)
	if err != nil {
		return nil, err
	}
	return parsed.Bind(f.Schema)
}

// matches returns the numbers of the matching rows, and how many rows were looked at.
func matches(t *testing.T, f *file.File, expr string, skipping bool) (rows []int64, read int64) {
	t.Helper()
	e, err := bind(expr, f)
	if err != nil {
		t.Fatalf("%s: %v", expr, err)
	}
	left := Must(query.RowsLeft(t.Context(), f, e))
	for group := range f.RowGroups {
		spans := query.Spans{{From: 0, To: f.RowsIn(group)}}
		if skipping {
			spans = nil
			first := f.FirstRow(group)
			for span := range left.Within(query.Span{From: first, To: f.FirstRow(group + 1)}) {
				spans = append(spans, query.Span{From: span.From - first, To: span.To - first})
			}
		}
		for _, span := range spans {
			matcher := query.Matcher{File: f, Expr: e}
			found := Must(matcher.Match(t.Context(), group, column.Rows{From: span.From, To: span.To}, nil))
			for n := range found.Len() {
				rows = append(rows, f.FirstRow(group)+found.At(n))
			}
		}
		read += spans.Rows()
	}
	return rows, read
}

// shown returns the text of each of a column's values, as values.csv has it, and its row.
func shown(t *testing.T, f *file.File, index int) (values []string, rows []int64) {
	row := int64(-1)
	for group := range f.RowGroups {
		collect := func(b *column.Batch) error {
			cells := text.Cells{Bounds: []uint32{0}}
			err := b.AddCells(&cells, text.Line)
			for i := range b.Len {
				if repetition, _ := b.Levels(i); repetition == 0 {
					row++
				}
				if len(cells.At(i)) > 0 {
					values = append(values, string(cells.At(i)))
					rows = append(rows, row)
				}
			}
			return err
		}
		Must(0, column.Scan(t.Context(), f.NewChunk(group, index), column.Rows{To: f.RowsIn(group)}, nil, collect))
	}
	return values, rows
}

// pasted is a value of values.csv as a literal: bare where that can be told from the filter around it.
func pasted(value string) string {
	if value[0] != '"' && strings.ContainsAny(value, " ()=<>',;") && !strings.HasPrefix(value, "POINT") {
		value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return strings.NewReplacer("%", "%25", "/", "%2F").Replace(value)
}

func TestFiltersAgreeWithDuckDB(t *testing.T) {
	var answers map[string][]int64
	Must(0, json.Unmarshal(Read("filters.json"), &answers))
	for _, name := range []string{"indexed", "plain", "polars-types"} {
		f := Open(Read(name + ".parquet"))
		for expr, want := range answers {
			if got, _ := matches(t, f, expr, true); !slices.Equal(got, want) {
				t.Errorf("%s, %s: got %v, want %v", name, expr, got, want)
			}
		}
	}
}

func TestAnyValueCanBePastedBack(t *testing.T) {
	for _, name := range []string{"indexed", "plain", "special"} {
		f := Open(Read(name + ".parquet"))
		for _, c := range f.Schema.Columns {
			values, rows := shown(t, f, c.Index)
			for i := 0; i < len(values); i += 1 + 7*(c.Index%9)%5 {
				expr := c.Label() + "=" + pasted(values[i])
				if got, _ := matches(t, f, expr, true); !slices.Contains(got, rows[i]) {
					t.Fatalf("%s: %s does not find row %d", name, expr, rows[i])
				}
			}
		}
	}
}

func TestSkippingNeverLosesAMatch(t *testing.T) {
	for _, name := range []string{"indexed", "plain", "polars-types", "spark", "duckdb"} {
		f := Open(Read(name + ".parquet"))
		random := rand.New(rand.NewPCG(5, 5))
		values := make([][]string, len(f.Schema.Columns))
		for i := range values {
			values[i], _ = shown(t, f, i)
		}
		var expression func(depth int) string
		expression = func(depth int) string {
			c := random.IntN(len(values))
			name := f.Schema.Columns[c].Label()
			value := func() string { return pasted(values[c][random.IntN(len(values[c]))]) }
			switch form := random.IntN(7 + 3*depth); {
			case form == 0:
				return name + []string{" is null", " IS NOT NULL"}[random.IntN(2)]
			case form == 1:
				return fmt.Sprintf("%s %s in (%s,%s)", name, []string{"", "not"}[random.IntN(2)], value(), value())
			case form == 2:
				return fmt.Sprintf("%s between %s and %s", name, value(), value())
			case form < 7:
				return name + []string{"=", "=", "!=", "<", "<=", ">", ">="}[random.IntN(7)] + value()
			case form%3 == 0:
				return "not (" + expression(depth-1) + ")"
			}
			return "(" + expression(depth-1) + []string{" and ", " or "}[random.IntN(2)] + expression(depth-1) + ")"
		}
		var read, all int64
		for range 600 {
			expr := expression(2)
			want, _ := matches(t, f, expr, false)
			got, rows := matches(t, f, expr, true)
			read = read + rows
			all = all + f.Rows()
			if !slices.Equal(got, want) {
				t.Fatalf("%s, %s: %d rows with skipping, %d without", name, expr, len(got), len(want))
			}
		}
		if read > all*95/100 {
			t.Errorf("%s: %d of %d rows were read, so skipping was hardly tested", name, read, all)
		}
	}
}

func TestUntrustworthyBoundsSkipNothing(t *testing.T) {
	typeOrder := []any{Struct{1: Struct{}}}
	for name, c := range map[string]struct {
		change  func(e *Editor)
		skipped bool
	}{
		"trusted":         {func(*Editor) {}, true},
		"no column order": {func(e *Editor) { delete(e.Footer, 7) }, false},
		"unknown order":   {func(e *Editor) { e.Footer[7] = []any{Struct{9: Struct{}}} }, false},
		"deprecated":      {func(e *Editor) { e.Meta(0)[12] = Struct{1: "c", 2: "b"} }, false},
		"old parquet-mr":  {func(e *Editor) { e.Footer[6] = "parquet-mr version 1.7.0 (build x)" }, false},
		"unknown writer":  {func(e *Editor) { e.Footer[6] = "parquet-go version 1.0.0" }, false},
		"no writer":       {func(e *Editor) { delete(e.Footer, 6) }, false},
		"old Arrow":       {func(e *Editor) { e.Footer[6] = "parquet-cpp-arrow version 10.0.1" }, false},
		"inverted":        {func(e *Editor) { e.Meta(0)[12] = Struct{5: "b", 6: "c"} }, false},
		"unknown type":    {func(e *Editor) { At[Struct](e.Footer, 2, 1)[10] = Struct{99: Struct{}} }, false},
	} {
		f := Open(Edit(Column(meta.ByteArray, DataPage(1, meta.Plain, Strings("é"))), func(e *Editor) {
			e.Footer[6] = provedWriter
			e.Footer[7] = typeOrder
			e.Meta(0)[12] = Struct{5: "c", 6: "b"}
			c.change(e)
		}))
		if rows, _ := matches(t, f, "x = é", true); (len(rows) == 0) != c.skipped {
			t.Errorf("%s: found %v", name, rows)
		}
	}
}

func TestARepeatedColumnMatchesIfAnyElementDoes(t *testing.T) {
	// The rows are [1, 2], [], null, [null] and [3].
	list := []Struct{
		Group("l", meta.Optional, 1, meta.List),
		Group("list", meta.Repeated, 1, 0),
		Leaf("element", meta.Optional, meta.Int32),
	}
	page := DataPage(6, meta.Plain, Levels(0, 1, 0, 0, 0, 0), Levels(3, 3, 1, 0, 2, 3), Ints(1, 2, 3))
	f := Open(Build(5, 1, list, []Page{page}))
	for expr, want := range map[string][]int64{"l = 2": {0}, "l != 1": {0, 4}, "not l = 1": {1, 4}, "l is null": {2, 3}, "l = 1 and l = 2": {0}} {
		if got, _ := matches(t, f, expr, true); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", expr, got, want)
		}
	}
}

func TestABadFilterSaysWhereAndWhy(t *testing.T) {
	f := Open(Read("indexed.parquet"))
	for expr, want := range map[string]string{
		"wrod = a":               `position 1: there is no column "wrod"; the nearest is "word"`,
		"id = 1 and":             "position 11: expected a column",
		"id = one":               `position 6: "one" is not a number`,
		"(id = 1":                "position 8: expected a closing bracket",
		"word = 'a":              "position 8: this quote is never closed",
		"word = a && id = 1":     "holds an operator",
		"word = ‘a’":             "plain quotes",
		"day = 2023-02-30":       "is not a date",
		"word!=US limit 5":       `position 10: "limit" follows the value "US"`,
		"word=a,b":               "in (a, b)",
		"word=a;":                `";" follows the value "a"`,
		"word=blob":              "blob is a column, and a filter compares only with values; write 'blob'",
		`word in (a, "blob")`:    "blob is a column",
		"word=a&id=1":            "holds an operator",
		"id near 1":              "position 4: expected one of",
		strings.Repeat("(", 300): "limit of 256",
	} {
		if _, err := bind(expr, f); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", expr, err, want)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"id in (1,2) or not real>=NaN", `"word" between a and 'b''c'`, "stamp<1970-01-02 03:04+05:30 and half!=1e-9", "wide=-1.5e3 or list is null", "clock>1:00"} {
		f.Add(seed)
	}
	files := []*file.File{Open(Read("indexed.parquet")), Open(Read("plain.parquet"))}
	f.Fuzz(func(t *testing.T, expr string) {
		for _, parquet := range files {
			if _, err := bind(expr, parquet); err == nil {
				want, _ := matches(t, parquet, expr, false)
				if got, _ := matches(t, parquet, expr, true); !slices.Equal(got, want) {
					t.Errorf("%d rows with skipping, %d without", len(got), len(want))
				}
			}
		}
	})
}

func TestNoKindOfStatisticsIsTakenFromAnUnprovedWriter(t *testing.T) {
	// Each filter is answered by one kind: bounds, a null count, a bloom filter, the page index.
	proved := Read("indexed.parquet")
	unproved := Edit(proved, func(e *Editor) { e.Footer[6] = "parquet.js" })
	for _, expr := range []string{"id<0", "id is null", "word=absent", "id between 210 and 240"} {
		want, few := matches(t, Open(proved), expr, true)
		got, all := matches(t, Open(unproved), expr, true)
		if !slices.Equal(got, want) || few >= 200 || all != 600 {
			t.Errorf("%s: read %d rows of the proved file and %d of the other, and found %v", expr, few, all, got)
		}
	}
}

func TestALongListFindsItsValues(t *testing.T) {
	var values []string
	var want []int64
	for id := int64(0); id < 100_000; id += 3 {
		values = append(values, fmt.Sprint(id))
		if id < 600 {
			want = append(want, id)
		}
	}
	got, _ := matches(t, Open(Read("indexed.parquet")), "id in ("+strings.Join(values, ",")+")", true)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
