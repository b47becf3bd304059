package file

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/format/meta"
)

// Writer is what wrote a file, from a created_by such as "parquet-mr version 1.16.0 (build 402c381)".
type Writer struct {
	Library    string // the first word, as it is stored
	Version    []int  // nil if it gives none
	Prerelease bool
	Family     Family
}

// Family is a group of writers that take the same settings.
type Family uint8

// The families. A library does not always tell the program: pyarrow, R's arrow and others share Arrow
// C++, and Hive, Flink, Iceberg and Spark share parquet-java. Only Spark leaves a mark of its own.
const (
	OtherWriter Family = iota
	ArrowCpp
	ParquetJava
	Spark
	DuckDB
	Polars
)

// Writer parses the footer's created_by.
func (f *File) Writer() Writer {
	library, rest, _ := strings.Cut(f.CreatedBy, " ")
	w := Writer{Library: library}
	if rest, versioned := strings.CutPrefix(rest, "version "); versioned {
		w.parseVersion(rest)
	}
	switch library {
	case "parquet-cpp", "parquet-cpp-arrow":
		w.Family = ArrowCpp
	case "DuckDB":
		w.Family = DuckDB
	case "Polars":
		w.Family = Polars
	case "parquet-mr":
		w.Family = ParquetJava
		isSparks := func(entry meta.KeyValue) bool { return bytes.HasPrefix(entry.Key, []byte("org.apache.spark.")) }
		if slices.ContainsFunc(f.KeyValues, isSparks) {
			w.Family = Spark
		}
	}
	return w
}

func (w *Writer) parseVersion(text string) {
	version, _, _ := strings.Cut(strings.TrimPrefix(text, "v"), " ")
	version, _, w.Prerelease = strings.Cut(version, "-")
	for part := range strings.SplitSeq(version, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return
		}
		w.Version = append(w.Version, number)
	}
}

// Before reports whether the writer is a library's release before some other. One that gives no
// version counts as the oldest.
func (w Writer) Before(library string, release ...int) bool {
	return w.Library == library && slices.Compare(w.Version, release) < 0
}

// Reached reports whether the writer has all of a release. That release's snapshots may not.
func (w Writer) Reached(release []int) bool {
	order := slices.Compare(w.Version, release)
	return order > 0 || order == 0 && !w.Prerelease
}
