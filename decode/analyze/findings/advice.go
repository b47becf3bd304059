package findings

import (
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

	keywords setting.Options // what pyarrow's code spells, if that is options of write_table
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

		keywords: o.pyarrow,
	}
}

// keepingLayout returns the options with which pyarrow keeps what is good in another writer's file. Its
// defaults would give every column a dictionary, and cut chunks into pages without an index.
func (o occasion) keepingLayout() setting.Options {
	switch o.File.Writer().Family {
	case file.ArrowCpp:
		return nil
	case file.OtherWriter: // it may lack a dictionary only because it never tried one
		return one("compression", "zstd").With("write_page_index", true)
	default:
		return o.keepDictionaries(func(*layout.Column) bool { return true }).With("write_page_index", true)
	}
}

// withKeywords adds those of some pyarrow options on which the advice has nothing to say.
func (a advice) withKeywords(more setting.Options) advice {
	if a.keywords == nil {
		return a
	}
	for _, option := range more {
		if !slices.ContainsFunc(a.keywords, func(own setting.Option) bool { return own.Name == option.Name }) {
			a.keywords = a.keywords.With(option.Name, option.Value)
		}
	}
	a.pyarrow = a.keywords.Keywords()
	return a
}

func (a advice) settings() map[string]string {
	all := map[string]string{"pyarrow": a.pyarrow, "polars": a.polars, "duckdb": a.duckDB, "spark": a.spark}
	maps.DeleteFunc(all, func(_, code string) bool { return code == "" })
	return all
}

// forWriter returns the setting for a file's own writer, after its name. If that has none, it falls
// back on a writer that has. No full stop follows, as it would be pasted too.
func (a advice) forWriter(family file.Family) string {
	own := map[file.Family]struct{ name, code string }{
		file.ArrowCpp:    {"pyarrow (Arrow C++)", a.pyarrow},
		file.Polars:      {"Polars", a.polars},
		file.DuckDB:      {"DuckDB", a.duckDB},
		file.Spark:       {"Spark", a.spark},
		file.ParquetJava: {"parquet-java", a.java},
	}[family]
	switch {
	case own.code != "":
		return "In " + own.name + ": " + own.code
	case a.pyarrow != "":
		return "You can rewrite it with pyarrow: " + a.pyarrow
	case a.spark != "":
		return "You can rewrite it with Spark: " + a.spark
	default:
		return ""
	}
}

// mostNames is how many columns a setting may list, and still be read.
const mostNames = 40

// fires reports whether the rule fires for a column.
func (o occasion) fires(c *layout.Column) bool {
	byIndex := func(c *layout.Column, index int) int { return c.Index - index }
	_, found := slices.BinarySearchFunc(o.all, c.Index, byIndex)
	return found
}

// only returns the value of a pyarrow option that turns something on for some columns and off for the
// rest, or nil if they are too many to name.
func (o occasion) only(isOn func(*layout.Column) bool) any {
	var paths []string
	for i := range o.Columns {
		if isOn(&o.Columns[i]) {
			paths = append(paths, setting.Path(o.Columns[i].Column))
		}
	}
	switch {
	case len(paths) == 0:
		return false
	case len(paths) == len(o.Columns):
		return true
	case len(paths) > mostNames:
		return nil
	default:
		return paths
	}
}
