package findings

import (
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/query/trust"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// The rules on what readers skip by.

// hasLongValues reports whether a column's values are so long on average that nobody filters by them.
func hasLongValues(c *layout.Column) bool {
	return c.Type.IsBytes() && c.Uncompressed > 256*max(c.Values, 1)
}

// wantsStatistics is false where they were lost in salvage, or were rightly turned off for long values.
func (c subject) wantsStatistics(chunk *layout.Chunk) bool {
	isTurnedOff := chunk.Statistics.Size <= 1 // the struct's end alone
	return chunk.Err == nil && !c.survey.File.Trailer.Rebuilt && (!isTurnedOff || !hasLongValues(c.Column))
}

func (c subject) canHaveBounds() bool {
	t := c.Type
	return value.OrderOf(t).Defined() && t.Physical != meta.Int96 && !t.Misannotated && t.Kind != meta.AlwaysNull
}

func lacksBounds(c *layout.Chunk) bool { return c.HoldsValues() && c.Bounds.Why == trust.NoneStored }

func missingStatistics(c subject) *Finding {
	if !c.canHaveBounds() {
		return nil
	}
	groups := c.Groups(func(chunk *layout.Chunk) bool { return lacksBounds(chunk) && c.wantsStatistics(chunk) })
	return c.about(groups, Warning, "%s have no minimum or maximum", c.share(groups))
}

var writeStatistics = options{
	pyarrow: one("write_statistics", true),
	polars:  one("statistics", true),
	java:    one("parquet.column.statistics.enabled", "true"),
}

// whyNoStatistics tells a writer that has dropped the bounds, and kept the null count, from one that
// was told to write none.
func whyNoStatistics(o occasion) advice {
	c := o.column
	first := c.Chunks[c.Groups(lacksBounds)[0]]
	onlyThisType := !slices.ContainsFunc(o.all[:min(len(o.all), mostNames)], func(c *layout.Column) bool {
		return !c.Type.IsFloat() && !c.Type.IsBytes()
	})
	switch {
	case first.Statistics.Size <= 1 || !onlyThisType:
		return writeStatistics.advice("Write statistics, so that readers can skip row groups.")
	case c.Type.IsFloat():
		return advice{what: "The writer stores no bounds for a chunk that holds a NaN. Store null in its place, " +
			"or write the file with pyarrow, which keeps the bounds of the other values."}
	default:
		return advice{what: "The writer stores no bounds for a chunk with very long values. " +
			"To filter on this column, store a short prefix of it as a column of its own."}
	}
}

func missingNullCount(c subject) *Finding {
	if c.MaxDefinition == 0 || c.Type.Physical == meta.Int96 {
		return nil
	}
	groups := c.Groups(func(chunk *layout.Chunk) bool {
		return chunk.Values > 0 && !chunk.Statistics.NullCount.Set && c.wantsStatistics(chunk)
	})
	return c.about(groups, Note, "%s have no null count", c.share(groups))
}

func writeNullCounts(occasion) advice {
	return writeStatistics.advice("Write null counts, so that IS NULL can skip row groups.")
}

func truncatedBounds(c subject) *Finding {
	notExact := thrift.Some(false)
	groups := c.Groups(func(c *layout.Chunk) bool {
		s := &c.Statistics
		return s.Min != nil && s.MinExact == notExact || s.Max != nil && s.MaxExact == notExact
	})
	return c.about(groups, Note, "%s have a bound that is flagged as not exact", c.share(groups))
}

func longerBounds(occasion) advice {
	return advice{what: "If filters on this column skip too little, drop the values' common prefix."}
}

func oversizedStatistics(c subject) *Finding {
	const otherFields = 64
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Statistics.Size > 1<<10+otherFields })
	return c.about(groups, Warning, "%s have over 1 KiB of statistics; they take %s of the footer",
		c.share(groups), size(c.StatisticsBytes)).costing(c.StatisticsBytes)
}

// dropBounds turns statistics off only where all values are long, as elsewhere they would be missed.
func dropBounds(o occasion) advice {
	change := options{java: one("parquet.statistics.truncate.length", 64)}
	allAreLong := !slices.ContainsFunc(
		o.all[:min(len(o.all), mostNames)],
		func(c *layout.Column) bool { return !hasLongValues(c) },
	)
	if others := o.others(func(*layout.Column) bool { return true }); others != nil && allAreLong {
		change.pyarrow = one("write_statistics", others)
	}
	return change.advice("Cut or drop this column's bounds: every reader parses them.")
}

func deprecatedStatistics(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool {
		s := &c.Statistics
		return s.Min == nil && s.Max == nil && (s.OldMin != nil || s.OldMax != nil)
	})
	unusable := 0
	for _, group := range groups {
		if c.Chunks[group].Bounds.Why != "" {
			unusable++
		}
	}
	return c.about(groups, warningIf(unusable > 0),
		"%s have only the deprecated min and max; readers must ignore those of %d", c.share(groups), unusable)
}

func currentWriter(occasion) advice {
	return advice{what: "Write the file again with a current writer, which stores min_value and max_value."}
}

// overlappingRowGroups passes over a column in a list: no sort orders it, and no reader skips by it.
func overlappingRowGroups(c subject) *Finding {
	s := c.Spread
	if c.MaxRepetition > 0 || s.Known < 2 || s.Sorted != "" || 2*s.Overlapping <= s.Known || s.Lookup <= 0.5 {
		return nil
	}
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Bounds.Known() })
	return c.about(
		groups,
		Note,
		"the ranges of %d of %d row groups overlap; a lookup of one value reads %.0f%% of them",
		s.Overlapping,
		s.Known,
		100*s.Lookup,
	)
}

func sortByColumn(o occasion) advice {
	a := advice{what: "If you filter on " + o.column.Label() + ", sort by it before writing."}
	name := o.column.Name
	// pyarrow takes a leading dot for a path, Polars takes ^ and * for patterns, and SQL has no escapes.
	isPlain := name != "" && !strings.ContainsAny(name[:1], ".^*") && text.Printable(name) == name
	if o.column.IsTopLevel() && isPlain {
		a.pyarrow = "table.sort_by(" + setting.Python(name) + ")"
		a.polars = "df.sort(" + setting.Python(name) + ")"
		a.duckDB = "ORDER BY " + setting.SQLName(name)
		a.spark = "df.sort(" + setting.SparkName(name) + ")"
	}
	return a
}

func noPageIndex(c subject) *Finding {
	if !c.canHaveBounds() || c.MaxRepetition > 0 {
		return nil
	}
	groups := c.Groups(func(chunk *layout.Chunk) bool {
		return chunk.Pages > 1 && !chunk.HasColumnIndex && !lacksBounds(chunk)
	})
	return c.about(
		groups,
		Note,
		"%s have several pages and no column index; the column has %d pages",
		c.share(groups),
		c.Pages,
	)
}

func writePageIndex(occasion) advice {
	return options{pyarrow: one("write_page_index", true)}.advice(
		"Write a page index if Spark reads this file. DuckDB, pyarrow and Polars skip no pages by one.")
}

func saturatedBloomFilter(c subject) *Finding {
	groups := c.Groups(func(chunk *layout.Chunk) bool { return c.falsePositives[chunk.Group] > 0.1 })
	if groups == nil {
		return nil
	}
	return c.about(groups, Warning, "in %s, up to %.0f%% of absent values pass the filter",
		c.share(groups), 100*slices.Max(c.falsePositives))
}

// largerBloomFilter sizes each filter for a chunk in which no value repeats.
func largerBloomFilter(o occasion) advice {
	const rate, bytesPerValue = 0.01, 4 // parquet-java rounds up to a power of two
	var filters, java setting.Options
	var most int64
	for _, c := range o.all[:min(len(o.all), mostNames)] {
		var values int64
		for _, chunk := range c.Chunks {
			values = max(values, chunk.Values)
		}
		most = max(most, values)
		path := setting.Path(c.Column)
		filters = filters.With(path, one("ndv", values).With("fpp", rate))
		java = java.With("parquet.bloom.filter.expected.ndv#"+path, values)
	}
	return options{
		pyarrow: one("bloom_filter_options", filters),
		duckDB:  one("BLOOM_FILTER_FALSE_POSITIVE_RATIO", rate),
		java:    java.With("parquet.bloom.filter.max.bytes", bytesPerValue*most),
	}.advice("Size the filter for the number of distinct values in a row group.")
}
