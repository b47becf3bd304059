package findings

import (
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/file"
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

func hasStatistics(chunk *layout.Chunk) bool { return chunk.Statistics.Size > 1 } // more than the struct's end

// wantsStatistics is false where they were lost in salvage, or were rightly turned off for long values.
func (c subject) wantsStatistics(chunk *layout.Chunk) bool {
	return chunk.Err == nil && !c.survey.File.Trailer.Rebuilt && (hasStatistics(chunk) || !hasLongValues(c.Column))
}

func (c subject) canHaveBounds() bool {
	t := c.Type
	return value.OrderOf(t).Defined() && t.Physical != meta.Int96 && !t.Misannotated && t.Kind != meta.AlwaysNull
}

// lacksBounds is true with one bound too: pyarrow drops only the one that is too long.
func lacksBounds(c *layout.Chunk) bool {
	low, high := c.Statistics.Stored()
	return c.HoldsValues() && (c.Bounds.Why == trust.NoneStored || (low == nil) != (high == nil))
}

func missingStatistics(c subject) *Finding {
	if !c.canHaveBounds() {
		return nil
	}
	groups := c.Groups(func(chunk *layout.Chunk) bool { return lacksBounds(chunk) && c.wantsStatistics(chunk) })
	if groups == nil {
		return nil
	}
	why := whyNoBounds(c.survey.File, c.Column)
	missing := "minimum or maximum"
	switch low, high := c.Chunks[groups[0]].Statistics.Stored(); {
	case low != nil && high == nil:
		missing = "maximum"
	case low == nil && high != nil:
		missing = "minimum"
	}
	return c.about(groups, Warning, "no %s in %s%s", missing, c.share(groups), why)
}

// cause is why a writer left out bounds, as the end of a sentence.
type cause string

const (
	notWritten cause = ""
	holdsNaN   cause = ", because of a NaN"
	maybeNaN   cause = ", because of a NaN or a HUGEINT" // DuckDB stores that as a double without bounds
	tooLong    cause = ", because of very long values"
)

// whyNoBounds tells a writer that has dropped the bounds, and kept the null count, from one that was
// told to write none. Of other writers it says nothing: fastparquet, for one, gives no string a bound.
func whyNoBounds(f *file.File, c *layout.Column) cause {
	const shortestDropped = 2 << 10 // parquet-java's limit is the lowest: 4 KiB for both bounds together
	first := &c.Chunks[slices.IndexFunc(c.Chunks, func(chunk layout.Chunk) bool { return lacksBounds(&chunk) })]
	switch {
	case !hasStatistics(first) || f.Writer().Family == file.OtherWriter:
		return notWritten
	case c.Type.Physical == meta.Double && f.Writer().Family == file.DuckDB:
		return maybeNaN
	case c.Type.IsFloat():
		return holdsNaN
	case c.Type.IsBytes() && first.Uncompressed >= shortestDropped:
		return tooLong
	default:
		return notWritten
	}
}

func restoreBounds(o occasion) func(*layout.Column) advice {
	turnOn := writeStatistics(o).advice("Write statistics, so that readers can skip row groups.")
	if o.File.Writer().Family == file.Polars {
		turnOn.what += " A chunk that holds a NaN will still get no bounds."
	}
	return func(c *layout.Column) advice {
		switch whyNoBounds(o.File, c) {
		case holdsNaN:
			return advice{what: "The writer stores no bounds for a chunk that holds a NaN. Store null in its place."}
		case maybeNaN:
			return advice{what: "DuckDB stores no bounds for a chunk that holds a NaN, or for a HUGEINT. " +
				"Store null in place of NaN, and cast a HUGEINT to BIGINT or DECIMAL."}
		case tooLong:
			return advice{what: "The writer stores no bounds that are very long. " +
				"To filter on this column, store a short prefix of it as a column of its own."}
		default:
			return turnOn
		}
	}
}

// writeStatistics leaves them off for long values, whose bounds would be too large or be dropped.
// pyarrow would put the pages' bounds in their headers, where no reader looks, so it is asked for an index.
func writeStatistics(o occasion) options {
	change := options{
		polars: one("statistics", true),
		java:   one("parquet.column.statistics.enabled", "true"),
	}
	on := o.only(func(c *layout.Column) bool { return !hasLongValues(c) || c.Count(hasStatistics) > 0 })
	if on != nil {
		change.pyarrow = one("write_statistics", on).With("write_page_index", true)
	}
	return change
}

func missingNullCount(c subject) *Finding {
	if c.MaxDefinition == 0 || c.Type.Physical == meta.Int96 {
		return nil
	}
	groups := c.Groups(func(chunk *layout.Chunk) bool {
		return chunk.Values > 0 && !chunk.Statistics.NullCount.Set && c.wantsStatistics(chunk)
	})
	return c.about(groups, Note, "no null count in %s", c.share(groups))
}

func writeNullCounts(o occasion) advice {
	return writeStatistics(o).advice("Write null counts, so that IS NULL can skip row groups.")
}

func truncatedBounds(c subject) *Finding {
	notExact := thrift.Some(false)
	groups := c.Groups(func(c *layout.Chunk) bool {
		s := &c.Statistics
		return s.Min != nil && s.MinExact == notExact || s.Max != nil && s.MaxExact == notExact
	})
	return c.about(groups, Note, "a bound is flagged as not exact in %s", c.share(groups))
}

func longerBounds(occasion) advice {
	return advice{what: "If filters on this column skip too little, drop the values' common prefix."}
}

func oversizedStatistics(c subject) *Finding {
	const otherFields = 64 // room for all that statistics hold besides the bounds
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Statistics.Size > 1<<10+otherFields })
	return c.about(groups, Warning, "over 1 KiB of statistics in %s; they take %s of the footer",
		c.share(groups), size(c.StatisticsBytes)).costing(c.StatisticsBytes)
}

// dropBounds turns statistics off only where all values are long, as elsewhere they would be missed.
func dropBounds(o occasion) advice {
	change := options{java: one("parquet.statistics.truncate.length", 64)}
	allAreLong := !slices.ContainsFunc(o.all, func(c *layout.Column) bool { return !hasLongValues(c) })
	on := o.only(func(c *layout.Column) bool { return !o.fires(c) && c.Count(hasStatistics) > 0 })
	if allAreLong && on != nil {
		change.pyarrow = one("write_statistics", on)
	}
	return change.advice("Cut or drop the long bounds: every reader parses them.")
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
	const only = "only the deprecated min and max in %s"
	switch unusable {
	case 0:
		return c.about(groups, Note, only, c.share(groups))
	case len(groups):
		return c.about(groups, Warning, only+"; readers must ignore them", c.share(groups))
	default:
		return c.about(groups, Warning, only+"; readers must ignore those of %s", c.share(groups), number(unusable))
	}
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
	return c.about(groups, Note, "the ranges of %s overlap; a lookup of one value reads %.0f%% of them",
		shareOf(s.Overlapping, len(c.Chunks)), 100*s.Lookup)
}

// sortByColumn names a column that is in order today, as a sort by another gives that up.
func sortByColumn(o occasion) func(*layout.Column) advice {
	var rival string
	for i := range o.Columns {
		if c := &o.Columns[i]; c.MaxRepetition == 0 && c.Spread.Sorted != "" && c.Spread.Lookup <= 0.5 {
			rival = " more than on " + c.Label()
			break
		}
	}
	return func(c *layout.Column) advice {
		return sortBy(c, "If you filter on "+c.Label()+rival+", sort by it before writing.")
	}
}

func sortBy(c *layout.Column, what string) advice {
	a := advice{what: what}
	name := c.Name
	// pyarrow takes a leading dot for a path, Polars takes ^ and * for patterns, and SQL has no escapes.
	isPlain := name != "" && !strings.ContainsAny(name[:1], ".^*") && text.Printable(name) == name
	if c.IsTopLevel() && isPlain {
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
	return c.about(groups, Note, "no column index in %s; the column has %s pages", c.share(groups), number(c.Pages))
}

func writePageIndex(occasion) advice {
	change := options{pyarrow: one("write_page_index", true)}
	return change.advice("Write a page index. Spark and pqfs skip pages by it; DuckDB, pyarrow and Polars do not.")
}

func saturatedBloomFilter(c subject) *Finding {
	groups := c.Groups(func(chunk *layout.Chunk) bool { return c.falsePositives[chunk.Group] > 0.1 })
	if groups == nil {
		return nil
	}
	return c.about(groups, Warning, "in %s, up to %.0f%% of absent values pass the filter",
		c.share(groups), 100*slices.Max(c.falsePositives))
}

// largerBloomFilter sizes each filter for a chunk in which no value repeats. pyarrow writes only the
// filters that its option names, so that names the sound ones too.
func largerBloomFilter(o occasion) advice {
	const rate, bytesPerValue = 0.01, 4 // parquet-java rounds up to a power of two
	var filters, java setting.Options
	var most int64
	for i := 0; i < len(o.Columns) && len(filters) <= mostNames; i++ {
		c := &o.Columns[i]
		if c.Count(func(chunk *layout.Chunk) bool { return chunk.HasBloom }) == 0 {
			continue
		}
		var values int64 = 1
		for _, chunk := range c.Chunks {
			values = max(values, chunk.Values)
		}
		most = max(most, values)
		path := setting.Path(c.Column)
		filters = filters.With(path, one("ndv", values).With("fpp", rate))
		java = java.With("parquet.bloom.filter.expected.ndv#"+path, values)
	}
	change := options{duckDB: one("BLOOM_FILTER_FALSE_POSITIVE_RATIO", rate)}
	if len(filters) <= mostNames {
		change.pyarrow = one("bloom_filter_options", filters)
		change.java = java.With("parquet.bloom.filter.max.bytes", bytesPerValue*most)
	}
	return change.advice("Size the filter for the number of distinct values in a row group.")
}
