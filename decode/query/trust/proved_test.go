package trust

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// entries is the truth about a chunk or a page.
type entries struct {
	values [][]byte
	nulls  int
}

// audit returns the kinds that claims make, and those among them that are false. The kinds are a
// chunk's or a page's, as scope says.
func audit(r Rules, c Claims, truth entries, scope Kinds) (made, untrue Kinds) {
	judge := func(kind Kinds, claimed, holds bool) {
		if claimed {
			made |= kind & scope
		}
		if claimed && !holds {
			untrue |= kind & scope
		}
	}
	outside := slices.ContainsFunc(truth.values, func(v []byte) bool {
		return !r.IsNaN(v) && (c.Min != nil && r.Compare(v, c.Min) < 0 || c.Max != nil && r.Compare(v, c.Max) > 0)
	})
	judge(bounds, c.Min != nil || c.Max != nil, !outside)
	judge(bounds, c.NoNaN, !slices.ContainsFunc(truth.values, r.IsNaN))
	judge(ChunkNoNulls|PageNoNulls, c.NoNulls, truth.nulls == 0)
	judge(ChunkAllNull|PageAllNull, c.AllNull, len(truth.values) == 0)
	return made, untrue
}

// auditChunk holds all of a chunk's claims against its decoded values.
func auditChunk(t *testing.T, c *file.Chunk) (made, untrue Kinds) {
	ctx := t.Context()
	rules := NewRules(c.File, c.Column)
	index := Must(c.ReadColumnIndex(ctx))
	note := func(claims Claims, truth entries, scope Kinds) {
		m, u := audit(rules, claims, truth, scope)
		made |= m
		untrue |= u
	}
	var whole entries
	for _, stored := range Must(c.Pages(ctx)) {
		page, err := column.LoadPage(ctx, c, stored.Index, nil)
		Must(0, err)
		truth := entries{nulls: page.Len - page.Present()}
		for i := range page.Present() {
			truth.values = append(truth.values, slices.Clone(page.Value(i)))
		}
		page.Keep(nil)
		if index != nil {
			note(rules.OfPage(index, stored), truth, PageIndex)
		}
		whole.values = append(whole.values, truth.values...)
		whole.nulls += truth.nulls
	}
	note(rules.OfChunk(c), whole, Statistics)
	if bloom := Must(c.ReadBloom(ctx)); bloom != nil && c.Type != meta.Boolean {
		bits := Must(bloom.Bits(ctx))
		made |= BloomFilters
		if slices.ContainsFunc(whole.values, func(v []byte) bool { return !bits.MayHold(v) }) {
			untrue |= BloomFilters
		}
	}
	return made, untrue
}

// auditFiles fails if a claim that is trusted is false. It returns the kinds that were trusted and
// found true, and those that were false, by writer.
func auditFiles(t *testing.T, paths []string) (borneOut, falsified map[string]Kinds) {
	borneOut = map[string]Kinds{}
	falsified = map[string]Kinds{}
	seen := map[string]Kinds{}
	for _, path := range paths {
		f := Open(Must(os.ReadFile(path)))
		writer := f.Writer().Library
		for group := range f.RowGroups {
			for _, col := range f.Schema.Columns {
				c := f.NewChunk(group, col.Index)
				made, untrue := auditChunk(t, c)
				proved := Must(Proved(t.Context(), c))
				if proved.Has(untrue) {
					t.Errorf("%s, row group %d, %s: kinds %07b are trusted and false",
						path, group, col.Label(), proved&untrue)
				}
				borneOut[writer] |= made & proved
				falsified[writer] |= untrue
				seen[fmt.Sprint(f.CreatedBy, ", ", col.Label())] |= untrue
			}
		}
	}
	for _, place := range slices.Sorted(maps.Keys(seen)) {
		if seen[place] != 0 {
			t.Logf("%s: false kinds %07b", place, seen[place])
		}
	}
	return borneOut, falsified
}

// `make prove` writes the files with scripts/make_statistics.py.
func TestRealWritersEarnTheirTrust(t *testing.T) {
	folder := os.Getenv("PQFS_STATISTICS")
	if folder == "" {
		t.Skip("`make prove` runs it")
	}
	borneOut, falsified := auditFiles(t, Must(filepath.Glob(folder+"/*.parquet")))
	for _, p := range proofs {
		// parquet-rs has no build to install. DataFusion's files are its files under another name.
		if missing := p.kinds &^ borneOut[p.writer]; missing != 0 && p.writer != "parquet-rs" {
			t.Errorf("no file of %s has claims of the kinds %07b", p.writer, missing)
		}
	}
	if !falsified["Polars"].Has(ChunkBounds) {
		t.Error("the files no longer bring out Polars' false bounds, so they may be too easy")
	}
}

func TestTheTestdataEarnsItsTrust(t *testing.T) {
	var paths []string
	for _, name := range []string{"indexed", "plain", "spark", "duckdb", "polars", "polars-types", "fastparquet"} {
		paths = append(paths, Path(name+".parquet"))
	}
	if borneOut, _ := auditFiles(t, paths); borneOut["parquet-cpp-arrow"] != everything&^ChunkAllNull {
		t.Errorf("only the kinds %07b were tested", borneOut["parquet-cpp-arrow"])
	}
}

func TestOnlyWritersOfTheTableAreTrusted(t *testing.T) {
	for createdBy, want := range map[string]Kinds{
		"parquet-cpp-arrow version 25.0.0":            everything,
		"parquet-cpp-arrow version 12.0.0":            everything,
		"parquet-cpp-arrow version 12.0.0-SNAPSHOT":   0,
		"parquet-cpp-arrow version 4.0.1":             0,
		"parquet-cpp-arrow":                           0,
		"parquet-cpp version 1.5.1-SNAPSHOT":          0,
		"parquet-cpp-velox version 99.0.0":            0,
		"parquet-mr version 1.18.0-SNAPSHOT (build)":  everything,
		"parquet-mr version 1.10.1 (build x)":         0,
		"parquet-mr-trino version 440 (build n/a)":    0,
		"parquet-rs version 55.1.0":                   everything,
		"parquet-rs version 9.0.0":                    0,
		"DuckDB version v1.5.1 (build c5a1be0)":       Statistics | BloomFilters,
		"DuckDB version v1.3.2 (build 0b83e5d)":       0,
		"DuckDB":                                      0,
		"Polars":                                      bounds | noNulls,
		"fastparquet-python version 2025.12.0":        0,
		"github.com/parquet-go/parquet-go version 99": 0,
		"": 0,
	} {
		f := Open(Edit(Read("indexed.parquet"), func(e *Editor) { e.Footer[6] = createdBy }))
		stamps := f.NewChunk(0, f.Schema.Columns[f.Schema.Names().Index["stamp"]].Index)
		if got := Must(Proved(t.Context(), stamps)); got != want {
			t.Errorf("%q: got %07b, want %07b", createdBy, got, want)
		}
	}
}
