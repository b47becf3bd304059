package query_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/file"
	. "pqfs/decode/pqtest"
)

// withBloom has parquet-go write a bloom filter over -1, a value and 1, whose bounds rule out no zero.
func withBloom[T float32 | float64](value T) *file.File {
	type row struct {
		X T `parquet:"x,plain"`
	}
	var out bytes.Buffer
	rows := []row{{-1}, {value}, {1}}
	Must(0, parquet.Write(&out, rows, parquet.BloomFilters(parquet.SplitBlockFilter(100, "x"))))
	return Open(Edit(out.Bytes(), func(e *Editor) { e.Footer[6] = provedWriter }))
}

func TestABloomLookupFindsTheOtherZero(t *testing.T) {
	for _, zero := range []float64{0, math.Copysign(0, -1)} {
		for _, f := range []*file.File{withBloom(zero), withBloom(float32(zero))} {
			for _, expr := range []string{"x = 0.0", "x = -0.0", "x in (0.5, 0.0)"} {
				if rows, _ := matches(t, f, expr, true); !slices.Equal(rows, []int64{1}) {
					t.Errorf("%s in %s with %v: found %v", expr, f.Schema.Columns[0].Type.Physical, zero, rows)
				}
			}
		}
	}
}

func TestABloomLookupRulesOutAnAbsentZero(t *testing.T) {
	for _, f := range []*file.File{withBloom(0.5), withBloom(float32(0.5))} {
		if _, read := matches(t, f, "x = 0.0", true); read != 0 {
			t.Errorf("%s: %d rows were read", f.Schema.Columns[0].Type.Physical, read)
		}
	}
}
