package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/file"
)

// advice says what to do, and how in each writer. A writer without code has no setting for it.
type advice struct {
	what           string
	needsMeasuring bool

	pyarrow, polars, duckDB, spark string // code to paste
	java                           string // parquet-java's properties
}

// options are each writer's settings for one change.
type options struct{ pyarrow, polars, duckDB, java setting.Options }

func one(name string, value any) setting.Options { return setting.Options{{Name: name, Value: value}} }

func (o options) advice(what string) advice {
	return advice{
		what:    what,
		pyarrow: o.pyarrow.Keywords(),
		polars:  o.polars.Keywords(),
		duckDB:  o.duckDB.Copy(),
		spark:   strings.Join(o.java.Calls(), "."),
		java:    strings.Join(o.java.Properties(), ", "),
	}
}

func (a advice) settings() map[string]string {
	all := map[string]string{"pyarrow": a.pyarrow, "polars": a.polars, "duckdb": a.duckDB, "spark": a.spark}
	maps.DeleteFunc(all, func(_, code string) bool { return code == "" })
	return all
}

// forWriter falls back on pyarrow, which has the most settings.
func (a advice) forWriter(family file.Family) string {
	var name, code string
	switch family {
	case file.Polars:
		name = "Polars"
		code = a.polars
	case file.DuckDB:
		name = "DuckDB"
		code = a.duckDB
	case file.Spark:
		name = "Spark"
		code = a.spark
	case file.ParquetJava:
		name = "parquet-java"
		code = a.java
	case file.ArrowCpp:
		name = "pyarrow (Arrow C++)"
		code = a.pyarrow
	default:
	}
	switch {
	case code != "":
		return fmt.Sprintf("%s In %s: %s.", a.what, name, code)
	case a.pyarrow != "":
		return fmt.Sprintf("%s You can rewrite it with pyarrow: %s.", a.what, a.pyarrow)
	default:
		return a.what
	}
}

// mostNames is how many columns a setting may list, and still be read.
const mostNames = 40

// others returns the value of a pyarrow option that names the columns which keep something, or nil if
// they are too many.
func (o occasion) others(has func(*layout.Column) bool) any {
	if len(o.Columns) > len(o.all)+mostNames {
		return nil
	}
	var paths []string
	for i := 0; i < len(o.Columns) && len(o.all) < len(o.Columns); i++ {
		c := &o.Columns[i]
		_, fires := slices.BinarySearchFunc(
			o.all,
			c.Index,
			func(c *layout.Column, index int) int { return c.Index - index },
		)
		if !fires && has(c) {
			paths = append(paths, setting.Path(c.Column))
		}
	}
	if paths == nil {
		return false
	}
	return paths
}
