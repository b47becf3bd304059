package report

import (
	"strings"
	"testing"

	"pqfs/decode/analyze/setting"
	"pqfs/decode/analyze/tuning"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// tuned is a file of 1,000,000 bytes from DuckDB.
func tuned(pyarrow, duckDB int64, columns ...tuning.Column) *tuning.Tuning {
	options := setting.Options{{Name: "compression", Value: "zstd"}}
	same := tuning.Forecast{Options: options, Bytes: 1e6}
	return &tuning.Tuning{
		Bytes:   1e6,
		Writer:  file.DuckDB,
		Columns: columns,
		Pyarrow: tuning.Forecast{Options: options, Bytes: pyarrow},
		DuckDB:  tuning.Forecast{Options: options, Bytes: duckDB},
		Polars:  same,
		Spark:   same,
	}
}

func TestTuningOpensWithTheFilesOwnWriterIfThatHelps(t *testing.T) {
	for want, advice := range map[string]*tuning.Tuning{
		"Reachable with DuckDB: 879 KiB, 10% smaller.":  tuned(500_000, 900_000),
		"Reachable with pyarrow: 488 KiB, 50% smaller.": tuned(500_000, 995_000),
		"This file is already good":                     tuned(991_000, 995_000),
	} {
		first, _, _ := strings.Cut(string(Must(Tuning(t.Context(), advice))), "\n")
		if !strings.Contains(first, want) {
			t.Errorf("got %q, want %q", first, want)
		}
	}
}

func TestTuningRanksColumnsAndNamesLackingReaders(t *testing.T) {
	column := func(name string, saved int64, e meta.Encoding) tuning.Column {
		return tuning.Column{
			Label:     name,
			Bytes:     300_000,
			Predicted: 300_000 - saved,
			Physical:  meta.Double,
			Encoding:  e,
		}
	}
	advice := tuned(
		700_000,
		1e6,
		column(
			"slight",
			9_000,
			meta.Plain,
		),
		column("second", 90_000, meta.ByteStreamSplit),
		column("top", 200_000, meta.Plain),
	)
	got := string(Must(Tuning(t.Context(), advice)))
	_, afterTop, _ := strings.Cut(got, "\ntop ")
	if !strings.Contains(afterTop, "\nsecond ") || strings.Contains(got, "slight") ||
		!strings.Contains(got, "Spark cannot read DOUBLE as BYTE_STREAM_SPLIT") {
		t.Errorf("got\n%s", got)
	}
}
