package profile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

type plainRow struct {
	N *int64 `parquet:"n,optional,plain"`
}

type dictionaryRow struct {
	N *int64 `parquet:"n,optional,dict"`
}

func profiles(t *testing.T, data []byte) []*Profile {
	f := Open(data)
	return Must(Columns(t.Context(), f, f.Schema.Columns))
}

func ofNumbers(t *testing.T, count int, nth func(i int) int64, options ...parquet.WriterOption) *Profile {
	type row struct{ N int64 }
	rows := make([]row, count)
	for i := range rows {
		rows[i].N = nth(i)
	}
	return profiles(t, Rows(rows, options...))[0]
}

func number(raw []byte) int64 { return int64(binary.LittleEndian.Uint64(raw)) }

func TestCountsEqualThoseOfAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 20 {
		var plain []plainRow
		var indexed []dictionaryRow
		var present []int64
		counts := map[int64]int64{}
		for i := range 1 + random.IntN(3000) {
			var n *int64
			if i == 0 || random.IntN(5) > 0 {
				n = new(random.Int64N(1<<(trial%12+1)) - 7)
				present = append(present, *n)
				counts[*n]++
			}
			plain = append(plain, plainRow{n})
			indexed = append(indexed, dictionaryRow{n})
		}
		cut := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(900)}
		got := profiles(t, Rows(plain, cut...))[0]
		nulls := int64(len(plain) - len(present))
		want := []int64{int64(len(plain)), nulls, int64(len(counts)), slices.Min(present), slices.Max(present)}
		facts := []int64{got.Entries, got.Nulls, got.Distinct, number(got.Least), number(got.Greatest)}
		if !slices.Equal(facts, want) || !got.Exact {
			t.Fatalf("trial %d: got %v, want %v", trial, facts, want)
		}
		for _, f := range got.Frequent {
			if f.Count != counts[number(f.Value)] {
				t.Fatalf("trial %d: %d counted %d times", trial, number(f.Value), f.Count)
			}
			delete(counts, number(f.Value))
		}
		for n, count := range counts {
			if count > got.Frequent[len(got.Frequent)-1].Count {
				t.Fatalf("trial %d: %d is frequent, and left out", trial, n)
			}
		}
		other := profiles(t, Rows(indexed, cut...))[0]
		if !reflect.DeepEqual(other.Facts, got.Facts) || !reflect.DeepEqual(other.Frequent, got.Frequent) {
			t.Fatalf("trial %d: a dictionary gives %+v, and PLAIN %+v", trial, other, got)
		}
	}
}

func TestManyDistinctValuesAreEstimatedAndMarked(t *testing.T) {
	for _, distinct := range []int{mostExact, mostExact + 1, 50_000, 300_000} {
		got := ofNumbers(t, 300_000, func(i int) int64 { return int64(i%distinct) * 1000 })
		off := math.Abs(float64(got.Distinct)/float64(distinct) - 1)
		if got.Exact != (distinct <= mostExact) || off > 0.02 || got.Exact && off > 0 {
			t.Errorf("%d distinct values gave %d, exact: %v", distinct, got.Distinct, got.Exact)
		}
	}
}

func TestAFrequentValueIsFoundThoughItComesLate(t *testing.T) {
	got := ofNumbers(t, 200_000, func(i int) int64 {
		if i >= 100_000 && i%10 == 0 {
			return -1
		}
		return int64(i)
	})
	if len(got.Frequent) != 1 || number(got.Frequent[0].Value) != -1 {
		t.Fatalf("got %v", got.Frequent)
	}
	if count := got.Frequent[0].Count; count > 10_000 || count < 9_000 {
		t.Errorf("10,000 were counted as %d", count)
	}
}

func TestOrders(t *testing.T) {
	const count = 20_000
	random := rand.New(rand.NewPCG(3, 4))
	oneStepDown := func(at int) func(int) int64 {
		return func(i int) int64 { return int64(i - 2*min(i/at, 1)) }
	}
	for name, c := range map[string]struct {
		nth  func(int) int64
		want Order
	}{
		"rising":                 {func(i int) int64 { return int64(i/3 - 100) }, Ascending},
		"constant":               {func(int) int64 { return 7 }, Ascending},
		"falling":                {func(i int) int64 { return int64(100 - i/3) }, Descending},
		"sorted stretches":       {func(i int) int64 { return int64(i % 100) }, InRuns},
		"grouped":                {func(i int) int64 { return int64(i / 50 * 7919 % 101) }, InRuns},
		"down within a page":     {oneStepDown(count - 3), InRuns},
		"down between two pages": {oneStepDown(5000), InRuns},
		"random":                 {func(int) int64 { return random.Int64() }, Unordered},
		"random, and mostly 0":   {func(int) int64 { return random.Int64N(100) / 97 }, Unordered},
	} {
		if got := ofNumbers(t, count, c.nth, parquet.MaxRowsPerRowGroup(5000)).Order; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestPartsMergeAlikeOnAnyNumberOfCores(t *testing.T) {
	// Two parts, each sorted, whose values overlap by half. Each is one run of deltas, so they cost little.
	type row struct {
		N int64 `parquet:"n,delta"`
	}
	rows := make([]row, 2*partRows)
	for i := range rows {
		rows[i].N = int64(i - i/partRows*partRows/2)
	}
	data := Rows(rows, parquet.MaxRowsPerRowGroup(partRows))
	got := profiles(t, data)[0]
	if math.Abs(float64(got.Distinct)/(1.5*partRows)-1) > 0.02 || got.Order != InRuns || got.Entries != 2*partRows {
		t.Errorf("got %d distinct of %d, in order %s", got.Distinct, got.Entries, got.Order)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := profiles(t, data)[0]
	if !reflect.DeepEqual(alone, got) {
		t.Errorf("one core gives %+v, and all %+v", alone, got)
	}
}

func TestStringsListsAndNaNs(t *testing.T) {
	type row struct {
		S string    `parquet:"s,dict"`
		L []float64 `parquet:"l,list" parquet-element:",dict"`
		U uint32    `parquet:"u"`
	}
	long := strings.Repeat("z", 1000)
	got := profiles(t, Rows([]row{
		{"b", []float64{math.NaN(), 2}, math.MaxUint32},
		{"", nil, 1},
		{long, []float64{-1, 2}, 1},
		{long, []float64{2, math.NaN()}, 1},
	}))
	s, l, u := got[0], got[1], got[2]
	if s.Shortest != 0 || s.Longest != 1000 || s.Bytes != 2001 || s.Least == nil || string(s.Greatest) != long {
		t.Errorf("strings: %+v", s)
	}
	if first := s.Frequent[0]; !first.IsCut || first.Count != 2 || s.Histogram != nil {
		t.Errorf("the most frequent string is %+v", first)
	}
	float := func(raw []byte) float64 { return math.Float64frombits(uint64(number(raw))) }
	bounds := fmt.Sprint(float(l.Least), float(l.Greatest))
	if l.Entries != 7 || l.Nulls != 1 || l.NaNs != 2 || l.Distinct != 3 || bounds != "-1 2" {
		t.Errorf("lists: %+v, from %s", l, bounds)
	}
	if binary.LittleEndian.Uint32(u.Greatest) != math.MaxUint32 || u.Order != Descending {
		t.Errorf("unsigned: %+v", u)
	}
}

func TestHistogramHasEqualSteps(t *testing.T) {
	values := []int64{0, 5, 5, 15, 65, 120}
	got := ofNumbers(t, len(values), func(i int) int64 { return values[i] })
	if want := []int{3, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}; !slices.Equal(got.Histogram, want) {
		t.Errorf("got %v, want %v", got.Histogram, want)
	}
}

func TestDamageStaysInItsColumn(t *testing.T) {
	leaves := []Struct{Leaf("short", meta.Required, meta.Int32), Leaf("sound", meta.Required, meta.Int32)}
	got := profiles(t, Build(2, 2, leaves,
		[]Page{DataPage(2, meta.Plain, Ints(1))},
		[]Page{DataPage(2, meta.Plain, Ints(1, 2))}))
	if got[0].Err == nil || got[1].Err != nil || got[1].Distinct != 2 {
		t.Errorf("got %+v and %+v", got[0], got[1])
	}
}

func TestUnusedDictionaryEntriesDoNotCount(t *testing.T) {
	got := profiles(t, Column(meta.ByteArray,
		DictionaryPage(4, Strings("", "bb", "ccc", "zzzzz")),
		DataPage(3, meta.RLEDictionary, Indices(1, 2, 1)),
		DataPage(1, meta.Plain, Strings("bb"))))[0]
	summary := fmt.Sprintf("%d %s %s %d %d %d",
		got.Distinct, got.Least, got.Greatest, got.Shortest, got.Longest, got.Frequent[0].Count)
	if want := "2 bb ccc 2 3 3"; summary != want {
		t.Errorf("got %s, want %s", summary, want)
	}
}
