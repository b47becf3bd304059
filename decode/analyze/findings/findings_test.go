package findings

import (
	"slices"
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
)

func TestAdviceNamesTheWritersOwnSetting(t *testing.T) {
	for name, want := range map[string]string{"pyarrow": "table.sort_by", "duckdb": "ORDER BY", "polars": "In Polars: df.sort", "spark": "In Spark: df.sort"} {
		if !slices.ContainsFunc(
			find(t, Read(name+".parquet")),
			func(f Finding) bool { return strings.Contains(f.Advice, want) },
		) {
			t.Errorf("%s: no advice has %q", name, want)
		}
	}
}
