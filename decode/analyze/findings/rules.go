package findings

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// docs/findings.md gives the reason for each threshold.
var rules = []rule{
	{name: "tiny-row-groups", file: tinyRowGroups, advice: rowGroupSize("Write larger row groups.")},
	{name: "huge-row-group", file: hugeRowGroup, advice: rowGroupSize("Write smaller row groups.")},
	{name: "tiny-pages", column: tinyPages, advice: advice{
		what:    "Write larger pages.",
		pyarrow: "data_page_size=1048576, max_rows_per_page=20000",
		spark:   `option("parquet.page.size", 1048576), option("parquet.page.row.count.limit", 20000)`,
		duckdb:  "ROW_GROUP_SIZE 122880",
		polars:  "data_page_size=1048576",
	}},
	{name: "huge-pages", column: hugePages, advice: advice{
		what:    "Write smaller pages.",
		pyarrow: "data_page_size=1048576, with a small write_batch_size for long values",
		spark:   `option("parquet.page.size", 1048576), option("parquet.page.size.row.check.min", 1)`,
		duckdb:  "ROW_GROUP_SIZE_BYTES '16MB', as a page is as large as its chunk",
		polars:  "data_page_size=1048576",
	}},
	{name: "dictionary-fallback", column: dictionaryFallback, advice: advice{
		what:    "Turn the dictionary off if the values are mostly distinct; otherwise allow a larger one.",
		pyarrow: "use_dictionary=[the other columns], or dictionary_pagesize_limit",
		spark:   `option("parquet.enable.dictionary#COLUMN", "false"), or option("parquet.dictionary.page.size", BYTES)`,
		duckdb:  "DICTIONARY_SIZE_LIMIT",
		polars:  "",
	}},
	{
		name:   "missing-statistics",
		column: missingStatistics,
		advice: statistics(
			"Write statistics, so that readers can skip row groups. Writers drop those of very long values.",
		),
	},
	{
		name:   "missing-null-count",
		column: missingNullCount,
		advice: statistics("Write null counts, so that IS NULL can skip row groups."),
	},
	{name: "truncated-bounds", column: truncatedBounds, advice: advice{
		what:    "If filters on this column skip too little, keep longer bounds or drop the values' common prefix.",
		pyarrow: "whole bounds by default",
		spark:   `option("parquet.statistics.truncate.length", BYTES)`,
		duckdb:  "",
		polars:  "",
	}},
	{name: "oversized-statistics", column: oversizedStatistics, advice: advice{
		what:    "Cut or drop this column's bounds: every reader parses them.",
		pyarrow: "write_statistics=[the other columns]",
		spark:   `option("parquet.statistics.truncate.length", 64)`,
		duckdb:  "",
		polars:  `statistics={"min": False, "max": False, "distinct_count": False, "null_count": True}`,
	}},
	{
		name:   "deprecated-statistics",
		column: deprecatedStatistics,
		advice: statistics("Rewrite the file with a current writer, which stores min_value and max_value."),
	},
	{name: "overlapping-row-groups", column: overlappingRowGroups, advice: advice{
		what:    "If you filter on this column, sort by it before writing.",
		pyarrow: `table.sort_by("COLUMN")`,
		spark:   `df.sort("COLUMN")`,
		duckdb:  "COPY (SELECT ... ORDER BY COLUMN)",
		polars:  `df.sort("COLUMN")`,
	}},
	{name: "no-page-index", column: noPageIndex, advice: advice{
		what:    "Write a page index, so that readers can skip pages.",
		pyarrow: "write_page_index=True",
		spark:   "version 3.2 and later write one by default",
		duckdb:  "",
		polars:  "statistics=True",
	}},
	{name: "uncompressed", column: uncompressed, advice: useZstd("Compress it.")},
	{name: "ineffective-compression", column: ineffectiveCompression, advice: advice{
		what:    "Try an encoding that suits the values, such as DELTA_BINARY_PACKED or BYTE_STREAM_SPLIT, or leave the column uncompressed.",
		pyarrow: `column_encoding={"COLUMN": ...} with use_dictionary=False, or compression={"COLUMN": "none", ...}`,
		spark:   `option("parquet.writer.version", "v2")`,
		duckdb:  "PARQUET_VERSION V2",
		polars:  "",
	}},
	{
		name:   "costly-codec",
		column: costlyCodec,
		advice: useZstd("Use zstd, which is about as small and several times faster to read."),
	},
	{
		name:   "mixed-codecs",
		file:   mixedCodecs,
		advice: useZstd("Unless that is intended, use one codec: a reader needs them all."),
	},
	{
		name:   "deprecated-lz4",
		column: deprecatedLZ4,
		advice: useZstd("Use zstd or LZ4_RAW: readers disagree on how LZ4 is framed."),
	},
	{
		name:   "fat-footer",
		file:   fatFooter,
		advice: rowGroupSize("Write fewer, larger row groups, and no statistics for columns that are never filtered."),
	},
	{name: "int96-timestamps", column: int96Timestamps, advice: advice{
		what:    "Write INT64 timestamps.",
		pyarrow: "use_deprecated_int96_timestamps=False",
		spark:   "spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS",
		duckdb:  "the default",
		polars:  "the default",
	}},
	{name: "saturated-bloom-filter", column: saturatedBloomFilter, advice: advice{
		what:    "Size the filter for the number of distinct values in a row group.",
		pyarrow: `bloom_filter_options={"COLUMN": {"ndv": N, "fpp": 0.01}}`,
		spark:   `option("parquet.bloom.filter.expected.ndv#COLUMN", N), option("parquet.bloom.filter.max.bytes", BYTES)`,
		duckdb:  "BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.01",
		polars:  "",
	}},
}

func rowGroupSize(what string) advice {
	return advice{
		what:    what,
		pyarrow: "row_group_size=1048576, and large tables for each write_table call",
		spark:   `option("parquet.block.size", 134217728)`,
		duckdb:  "ROW_GROUP_SIZE 122880",
		polars:  "row_group_size=262144",
	}
}

func statistics(what string) advice {
	return advice{
		what:    what,
		pyarrow: "write_statistics=True",
		spark:   `option("parquet.column.statistics.enabled", "true")`,
		duckdb:  "the default",
		polars:  "statistics=True",
	}
}

func useZstd(what string) advice {
	return advice{
		what:    what,
		pyarrow: `compression="zstd"`,
		spark:   `option("compression", "zstd")`,
		duckdb:  "COMPRESSION zstd",
		polars:  `compression="zstd"`,
	}
}

func size[T int | int64](bytes T) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// finding is nil if there are no row groups to name.
func finding(severity string, groups []int, format string, args ...any) *Finding {
	if len(groups) == 0 {
		return nil
	}
	return &Finding{Severity: severity, RowGroups: groups, Evidence: fmt.Sprintf(format, args...)}
}

func warningIf(bad bool) string {
	if bad {
		return Warning
	}
	return Note
}

func groupsWhere(s *layout.Survey, is func(*meta.RowGroup) bool) (groups []int) {
	for i := range s.File.RowGroups {
		if is(&s.File.RowGroups[i]) {
			groups = append(groups, i)
		}
	}
	return groups
}

func tinyRowGroups(s *layout.Survey) *Finding {
	tiny := groupsWhere(s, func(g *meta.RowGroup) bool { return g.NumRows < 10_000 && g.TotalByteSize < 8<<20 })
	all := len(s.File.RowGroups)
	if len(tiny) < 10 || 2*len(tiny) < all {
		return nil
	}
	return finding(
		Warning,
		tiny,
		"%d of %d row groups have under 10,000 rows; the mean is %d rows",
		len(tiny),
		all,
		s.File.Rows()/int64(all),
	)
}

func hugeRowGroup(s *layout.Survey) *Finding {
	huge := groupsWhere(s, func(g *meta.RowGroup) bool { return g.TotalByteSize > 1<<30 || g.NumRows > 50_000_000 })
	if huge == nil {
		return nil
	}
	first := s.File.RowGroups[huge[0]]
	return finding(
		Warning,
		huge,
		"row group %d has %d rows, and %s before compression",
		huge[0],
		first.NumRows,
		size(first.TotalByteSize),
	)
}

func tinyPages(c subject) *Finding {
	tiny := c.Groups(func(c *layout.Chunk) bool {
		return c.Pages >= 8 && c.Uncompressed/int64(c.Pages) < 8<<10 && c.Values/int64(c.Pages) < 2000
	})
	pages := int64(max(c.Pages, 1))
	return finding(Warning, tiny, "%d pages hold %d values and %s on average; their headers take %s",
		c.Pages, c.Values/pages, size(c.Uncompressed/pages), size(c.Bytes[layout.PageHeader]))
}

func hugePages(c subject) *Finding {
	largest := 0
	huge := c.Groups(
		func(c *layout.Chunk) bool { largest = max(largest, c.LargestPage); return c.LargestPage > 16<<20 },
	)
	return finding(
		Warning,
		huge,
		"the largest page has %s, all of which must be decompressed to read one value",
		size(largest),
	)
}

func dictionaryFallback(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool { return c.FallbackPage > 0 })
	if groups == nil {
		return nil
	}
	first := c.Chunks[groups[0]]
	return finding(
		Note,
		groups,
		"the dictionary is given up in %d of %d row groups; in row group %d, from page %d of %d on",
		len(groups),
		len(c.Chunks),
		first.Group,
		first.FallbackPage,
		first.Pages,
	)
}

func missingStatistics(c subject) *Finding {
	if !value.OrderOf(c.Type).Defined() || c.Type.Physical == meta.Int96 || c.Type.Misannotated ||
		c.Type.Kind == meta.AlwaysNull ||
		c.survey.File.Trailer.Rebuilt {
		return nil
	}
	groups := c.Groups(
		func(c *layout.Chunk) bool { return c.HoldsValues() && c.Bounds.Why == trust.NoneStored && c.Err == nil },
	)
	return finding(Warning, groups, "%d of %d row groups have no minimum or maximum", len(groups), len(c.Chunks))
}

func missingNullCount(c subject) *Finding {
	if c.MaxDefinition == 0 || c.survey.File.Trailer.Rebuilt {
		return nil
	}
	groups := c.Groups(
		func(c *layout.Chunk) bool { return c.Values > 0 && !c.Statistics.NullCount.Set && c.Err == nil },
	)
	return finding(Note, groups, "%d of %d row groups have no null count", len(groups), len(c.Chunks))
}

func truncatedBounds(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool {
		s := &c.Statistics
		return s.Min != nil && s.MinExact.Set && !s.MinExact.Value ||
			s.Max != nil && s.MaxExact.Set && !s.MaxExact.Value
	})
	return finding(
		Note,
		groups,
		"%d of %d row groups have a bound that is flagged as not exact",
		len(groups),
		len(c.Chunks),
	)
}

func oversizedStatistics(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Statistics.Size > 1<<10+64 })
	return finding(
		Warning,
		groups,
		"%d of %d row groups have over 1 KiB of statistics; they take %s of the footer",
		len(groups),
		len(c.Chunks),
		size(c.StatisticsBytes),
	)
}

func deprecatedStatistics(c subject) *Finding {
	unusable := 0
	groups := c.Groups(func(c *layout.Chunk) bool {
		s := &c.Statistics
		only := s.Min == nil && s.Max == nil && (s.OldMin != nil || s.OldMax != nil)
		if only && c.Bounds.Why != "" {
			unusable++
		}
		return only
	})
	return finding(
		warningIf(unusable > 0),
		groups,
		"%d of %d row groups have only the deprecated min and max; readers must ignore those of %d",
		len(groups),
		len(c.Chunks),
		unusable,
	)
}

func overlappingRowGroups(c subject) *Finding {
	s := c.Spread
	if s.Known < 2 || s.Sorted != "" || 2*s.Overlapping <= s.Known || s.Lookup <= 0.5 {
		return nil
	}
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Bounds.Known() })
	return finding(
		Note,
		groups,
		"the ranges of %d of %d row groups overlap; a lookup of one value reads %.0f%% of them",
		s.Overlapping,
		s.Known,
		100*s.Lookup,
	)
}

func noPageIndex(c subject) *Finding {
	if !value.OrderOf(c.Type).Defined() || c.Type.Physical == meta.Int96 || c.survey.File.Trailer.Rebuilt {
		return nil
	}
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Pages > 1 && !c.HasColumnIndex })
	return finding(
		Note,
		groups,
		"%d of %d row groups have several pages and no column index; the column has %d pages",
		len(groups),
		len(c.Chunks),
		c.Pages,
	)
}

func (c subject) withCodec(codecs ...meta.Codec) []int {
	return c.Groups(func(c *layout.Chunk) bool { return c.Values > 0 && slices.Contains(codecs, c.Codec) })
}

func uncompressed(c subject) *Finding {
	return finding(
		warningIf(c.Compressed >= 1<<20),
		c.withCodec(meta.Uncompressed),
		"the column's %s are stored without compression",
		size(c.Compressed),
	)
}

func ineffectiveCompression(c subject) *Finding {
	if c.Uncompressed < 16<<10 || float64(c.Compressed) < 0.95*float64(c.Uncompressed) {
		return nil
	}
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Codec != meta.Uncompressed })
	return finding(Note, groups, "%v turns %s into %s", c.Codecs, size(c.Uncompressed), size(c.Compressed))
}

func costlyCodec(c subject) *Finding {
	return finding(
		warningIf(c.Uncompressed >= 1<<20),
		c.withCodec(meta.Gzip, meta.Brotli),
		"%s must go through %v to be read",
		size(c.Uncompressed),
		c.Codecs,
	)
}

func mixedCodecs(s *layout.Survey) *Finding {
	var codecs []meta.Codec
	for i := range s.Columns {
		codecs = append(codecs, s.Columns[i].Codecs...)
	}
	slices.Sort(codecs)
	if len(slices.Compact(slices.Clone(codecs))) < 2 {
		return nil
	}
	return &Finding{Severity: Note, Evidence: fmt.Sprintf("the chunks use %v", slices.Compact(codecs))}
}

func deprecatedLZ4(c subject) *Finding {
	groups := c.withCodec(meta.LZ4)
	return finding(Warning, groups, "%d of %d row groups use the deprecated codec LZ4", len(groups), len(c.Chunks))
}

func fatFooter(s *layout.Survey) *Finding {
	footer := s.Bytes[layout.Footer]
	total := s.File.Source.Size()
	if footer <= 16<<20 && (footer <= 64<<10 || 10*footer <= total) {
		return nil
	}
	return &Finding{
		Severity: Warning,
		Evidence: fmt.Sprintf(
			"the footer has %s, %.0f%% of the file, for %d row groups of %d columns; key-values take %s",
			size(
				footer,
			),
			100*float64(footer)/float64(total),
			len(s.File.RowGroups),
			len(s.Columns),
			size(s.File.Sizes.KeyValues),
		),
	}
}

func int96Timestamps(c subject) *Finding {
	if c.Type.Physical != meta.Int96 {
		return nil
	}
	return &Finding{
		Severity: Warning,
		Evidence: fmt.Sprintf(
			"%d values are INT96, which is deprecated, takes 12 bytes, and has no bounds that most readers can use",
			c.Values,
		),
	}
}

func saturatedBloomFilter(c subject) *Finding {
	groups := c.Groups(func(chunk *layout.Chunk) bool { return c.falsePositives[chunk.Group] > 0.1 })
	if groups == nil {
		return nil
	}
	return finding(
		Warning,
		groups,
		"in %d of %d row groups, up to %.0f%% of absent values pass the filter",
		len(groups),
		len(c.Chunks),
		100*slices.Max(c.falsePositives),
	)
}
