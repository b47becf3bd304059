package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pqfs/decode/format/schema"
	"pqfs/decode/pqtest"
)

// A search passes over a column by its alphabet, so a missing character would lose matches.
func TestAnyValueIsSpeltFromItsTypesAlphabet(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"pyarrow", "duckdb", "polars-types", "plain", "special"} {
		for _, c := range pqtest.Open(pqtest.Read(name + ".parquet")).Schema.Columns {
			format := For(c.Type)
			raw := make([]byte, max(c.Type.Width, 0))
			if c.Type.Width == schema.Variable {
				raw = make([]byte, 20)
			}
			for trial := 0; trial < 2000 && format.Alphabet != ""; trial++ {
				for i := range raw { // the extremes make infinities, NaNs and far dates
					raw[i] = []byte{0, 0, 0x7F, 0x80, 0xF0, 0xFF, byte(random.Uint32())}[random.IntN(7)]
				}
				spelt := string(pqtest.Must(format.Append(nil, raw, Line)))
				if strings.Trim(spelt, format.Alphabet) != "" {
					t.Fatalf("%s of %s: %s is not from %s", c.Label(), name, spelt, format.Alphabet)
				}
			}
		}
	}
}
