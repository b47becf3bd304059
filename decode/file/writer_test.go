package file_test

import (
	"slices"
	"testing"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func writerOf(createdBy string, keys ...string) file.Writer {
	return Open(Edit(Column(meta.Int32, DataPage(1, meta.Plain, Ints(1))), func(e *Editor) {
		e.Footer[6] = createdBy
		for _, key := range keys {
			entries, _ := e.Footer[5].([]any)
			e.Footer[5] = append(entries, Struct{1: key})
		}
	})).Writer()
}

func TestRealWritersAreKnown(t *testing.T) {
	for name, want := range map[string]file.Family{
		"pyarrow":     file.ArrowCpp,
		"duckdb":      file.DuckDB,
		"polars":      file.Polars,
		"spark":       file.Spark,
		"fastparquet": file.OtherWriter,
	} {
		if got := Open(Read(name + ".parquet")).Writer().Family; got != want {
			t.Errorf("%s: got family %d, want %d", name, got, want)
		}
	}
}

func TestOnlyParquetJavaWithSparksKeysIsSpark(t *testing.T) {
	const java, sparks = "parquet-mr version 1.13.1 (build db41831)", "org.apache.spark.sql.parquet.row.metadata"
	for _, c := range []struct {
		createdBy, key string
		want           file.Family
	}{
		{java, sparks, file.Spark},
		{java, "iceberg.schema", file.ParquetJava},
		{"parquet-cpp-arrow version 25.0.0", sparks, file.ArrowCpp}, // pyarrow copies the keys of what it read
		{"parquet-cpp version 1.5.1-SNAPSHOT", "r", file.ArrowCpp},
		{"parquet-mr-trino version 440", "", file.OtherWriter},
		{"", sparks, file.OtherWriter},
	} {
		if got := writerOf(c.createdBy, c.key).Family; got != c.want {
			t.Errorf("%+v: got family %d", c, got)
		}
	}
}

func TestAWritersVersionIsParsed(t *testing.T) {
	for createdBy, want := range map[string][]int{
		"parquet-mr version 1.16.0 (build 402c381)": {1, 16, 0},
		"parquet-cpp version 1.5.1-SNAPSHOT":        {1, 5, 1},
		"DuckDB version v1.5.1 (build 7dbb2e6)":     {1, 5, 1},
		"parquet-mr (build 6aa21f8)":                nil,
		"Polars":                                    nil,
	} {
		if got := writerOf(createdBy).Version; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", createdBy, got, want)
		}
	}
}

func TestReleasesAreComparedByNumber(t *testing.T) {
	for createdBy, want := range map[string]struct{ before, reached bool }{
		"parquet-mr":                         {true, false},
		"parquet-mr version 1.9.0":           {true, false},
		"parquet-mr version 1.10.0-SNAPSHOT": {false, false},
		"parquet-mr version 1.10.0":          {false, true},
		"parquet-mr version 1.11.0-SNAPSHOT": {false, true},
		"parquet-rs version 1.9.0":           {false, false},
	} {
		w := writerOf(createdBy)
		before := w.Before("parquet-mr", 1, 10, 0)
		reached := w.Reached([]int{1, 10, 0})
		if before != want.before || reached != want.reached {
			t.Errorf("%s: got before %v and reached %v, want %+v", createdBy, before, reached, want)
		}
	}
}
