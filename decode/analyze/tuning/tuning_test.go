package tuning

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	"pqfs/decode/pqtest"
)

// scripts/prove_tuning.py holds the advice against the writers that it is for.

func tune(t *testing.T, data []byte) *Tuning {
	return pqtest.Must(Tune(t.Context(), pqtest.Must(layout.New(t.Context(), pqtest.Open(data)))))
}

type careless struct {
	ID    int64   `parquet:"id,plain"`
	City  string  `parquet:"city,plain"`
	Level float32 `parquet:"level,plain"`
	Steps []int32 `parquet:"steps,list"`
}

type careful struct {
	ID    int64   `parquet:"id,delta"`
	City  string  `parquet:"city,dict"`
	Level float32 `parquet:"level,split"`
	Steps []int32 `parquet:"steps,list"  parquet-element:",delta"`
}

func TestEachColumnGetsItsEncodingAndAnotherWriterReachesTheForecast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var before []careless
	var after []careful
	for i := range 30_000 {
		row := careless{
			ID:    int64(10*i + random.IntN(10)),
			City:  fmt.Sprint("a city that is called ", random.IntN(200)*7919),
			Level: float32(100 + random.NormFloat64()),
			Steps: []int32{int32(9 * i), int32(9*i + random.IntN(9))},
		}
		before = append(before, row)
		after = append(after, careful(row))
	}
	data := pqtest.Rows(before)
	got := tune(t, data)
	var encodings []meta.Encoding
	for _, c := range got.Columns {
		encodings = append(encodings, c.Encoding)
	}
	want := []meta.Encoding{meta.DeltaBinaryPacked, meta.RLEDictionary, meta.ByteStreamSplit, meta.DeltaBinaryPacked}
	if !slices.Equal(encodings, want) {
		t.Errorf("got %v, want %v", encodings, want)
	}
	reached := len(pqtest.Rows(after, parquet.Compression(&parquet.Zstd)))
	if math.Abs(float64(got.Pyarrow.Bytes)/float64(reached)-1) > 0.1 {
		t.Errorf("the forecast is %d, and parquet-go writes %d", got.Pyarrow.Bytes, reached)
	}
	if again := tune(t, data); !reflect.DeepEqual(again, got) {
		t.Errorf("the same bytes gave %+v, and then %+v", got, again)
	}
}

func TestADictionaryIsJudgedOnAWholeChunk(t *testing.T) {
	// No page has a key twice, and the keys are past the default limit of 1 MiB.
	type row struct {
		Key string `parquet:"key,plain"`
	}
	random := rand.New(rand.NewPCG(3, 4))
	rows := make([]row, 3*pageRows)
	for i := range pageRows {
		rows[i].Key = fmt.Sprintf("%x%x%x%x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
		rows[i+pageRows] = rows[i]
		rows[i+2*pageRows] = rows[i]
	}
	got := tune(t, pqtest.Rows(rows))
	options := got.Pyarrow.Options.Keywords()
	if got.Columns[0].Encoding != meta.RLEDictionary ||
		!strings.Contains(options, "dictionary_pagesize_limit=2097152") {
		t.Errorf("got %v, with %s", got.Columns[0].Encoding, options)
	}
}

func TestDecimalsBecomeIntegers(t *testing.T) {
	type row struct {
		Price [8]byte `parquet:"price,decimal(2:18)"`
	}
	rows := make([]row, 5000)
	for i := range rows {
		rows[i].Price = [8]byte{5: byte(i * 37 >> 16), 6: byte(i * 37 >> 8), 7: byte(i * 37)}
	}
	got := tune(t, pqtest.Rows(rows))
	c := got.Columns[0]
	if c.Physical != meta.Int64 || c.Encoding != meta.DeltaBinaryPacked ||
		!strings.Contains(got.Pyarrow.Options.Keywords(), "store_decimal_as_integer=True") {
		t.Errorf("got %+v", got)
	}
}

func TestEveryTypeAndNoRowsGiveAForecast(t *testing.T) {
	files := map[string][]byte{"no rows": pqtest.Rows([]careless{})}
	wide := pqtest.Struct{1: int32(meta.FixedLenByteArray), 2: int32(40_000), 3: int32(meta.Required), 4: "x"}
	oneValue := pqtest.DataPage(1, meta.Plain, make([]byte, 40_000))
	files["very wide values"] = pqtest.Build(1, 1, []pqtest.Struct{wide}, []pqtest.Page{oneValue})
	for _, name := range []string{"pyarrow", "duckdb", "polars-types", "spark", "fastparquet", "special"} {
		files[name] = pqtest.Read(name + ".parquet")
	}
	for name, data := range files {
		got := tune(t, data)
		for _, f := range []Forecast{got.Pyarrow, got.Polars, got.DuckDB, got.Spark} {
			if f.Bytes <= 0 || f.Bytes > 3*got.Bytes+1000 || len(pqtest.Must(json.Marshal(f.Options))) < 3 {
				t.Errorf("%s, of %d bytes: %+v", name, got.Bytes, f)
			}
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	f := pqtest.Open(pqtest.Column(meta.Int32, pqtest.DataPage(2, meta.Plain, pqtest.Ints(1))))
	if _, err := Tune(t.Context(), pqtest.Must(layout.New(t.Context(), f))); err == nil {
		t.Error("a short page was measured")
	}
}
