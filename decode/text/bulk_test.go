package text

import (
	"math"
	"math/rand/v2"
	"testing"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

func TestManyNumbersAreSpeltAsEachIsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	stored := []int64{0, -1, 1e8 - 1, 1e8, math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxUint32}
	for _, v := range []float64{math.NaN(), math.Inf(-1), 1e-6, 1 << 53, -1.2345678901234567e-308, 9.9e20} {
		stored = append(stored, int64(math.Float64bits(v)))
	}
	for range 2000 {
		stored = append(stored, int64(random.Uint64())>>random.IntN(64))
		stored = append(stored, int64(math.Float64bits(random.NormFloat64()*math.Pow10(random.IntN(30)-8))))
	}
	unsigned := meta.Logical{Kind: meta.Integer, Unsigned: true}
	types := []schema.Type{
		schema.NewType(meta.Int32, meta.Logical{}),
		schema.NewType(meta.Int64, meta.Logical{}),
		schema.NewType(meta.Int32, unsigned),
		schema.NewType(meta.Int64, unsigned),
		schema.NewType(meta.Double, meta.Logical{}),
	}
	for _, typ := range types {
		values := encoding.Values{Len: len(stored), Width: typ.Width}
		for _, n := range stored {
			values.Data = append(values.Data, le(n, typ.Width)...)
		}
		for _, style := range []Style{Line, CSV, JSON} {
			var cells Cells
			cells.Reset(nil)
			if err := For(typ).AddCells(&cells, &values, style); err != nil || cells.Len() != values.Len {
				t.Fatalf("%d cells for %d values: %v", cells.Len(), values.Len, err)
			}
			for i := range values.Len {
				want, _ := For(typ).Append(nil, values.At(i), style)
				if string(cells.At(i)) != string(want) {
					t.Fatalf("%s %x: got %s, want %s", typ.Physical, values.At(i), cells.At(i), want)
				}
			}
		}
	}
}
