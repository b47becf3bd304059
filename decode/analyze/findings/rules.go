package findings

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"pqfs/decode/format/meta"
)

// docs/findings.md gives the reason for each threshold.
var rules = []rule{
	{name: "tiny-row-groups", file: tinyRowGroups, advise: largerRowGroups},
	{name: "huge-row-group", file: hugeRowGroup, advise: smallerRowGroups},
	{name: "fat-footer", file: fatFooter, advise: slimmerFooter},
	{name: "unclaimed-bytes", file: unclaimedBytes, advise: writeAgain},
	{name: "tiny-pages", column: tinyPages, advise: largerPages},
	{name: "huge-pages", column: hugePages, advise: smallerPages},
	{name: "huge-page-headers", column: hugePageHeaders, advise: slimmerHeaders},

	{name: "dictionary-fallback", column: dictionaryFallback, advise: measureDictionary},
	{name: "distinct-dictionary", column: distinctDictionary, advise: dropDictionary},
	{name: "uncompressed", column: uncompressed, advise: useZstd("Compress it.")},
	{name: "ineffective-compression", column: ineffectiveCompression, advise: measureEncodings},
	{
		name:   "costly-codec",
		column: costlyCodec,
		advise: useZstd("Use zstd, which is about as small and faster to read."),
	},
	{name: "mixed-codecs", file: mixedCodecs, advise: useZstd("Unless that is intended, use one codec.")},
	{name: "deprecated-lz4", column: deprecatedLZ4, advise: replaceLZ4},

	{name: "missing-statistics", column: missingStatistics, adviseEach: restoreBounds},
	{name: "missing-null-count", column: missingNullCount, advise: writeNullCounts},
	{name: "truncated-bounds", column: truncatedBounds, advise: longerBounds},
	{name: "oversized-statistics", column: oversizedStatistics, advise: dropBounds},
	{name: "deprecated-statistics", column: deprecatedStatistics, advise: currentWriter},
	{name: "overlapping-row-groups", column: overlappingRowGroups, adviseEach: sortByColumn},
	{name: "no-page-index", column: noPageIndex, advise: writePageIndex},
	{name: "saturated-bloom-filter", column: saturatedBloomFilter, advise: largerBloomFilter},

	{name: "int96-timestamps", column: int96Timestamps, advise: int64Timestamps},
	{name: "julian-dates", column: julianDates, advise: gregorianDates},
}

func size[T int | int64](bytes T) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func number[T int | int64](n T) string { return humanize.Comma(int64(n)) }

func warningIf(bad bool) string {
	if bad {
		return Warning
	}
	return Note
}

// about returns a finding on some of the column's chunks, or nil if there are none. All their bytes are at stake.
func (c subject) about(groups []int, severity, format string, args ...any) *Finding {
	if len(groups) == 0 {
		return nil
	}
	f := &Finding{Severity: severity, RowGroups: groups, Evidence: fmt.Sprintf(format, args...)}
	for _, group := range groups {
		f.Bytes += c.Chunks[group].Compressed
	}
	return f
}

// costing returns the finding, if there is one, with other bytes at stake.
func (f *Finding) costing(bytes int64) *Finding {
	if f != nil {
		f.Bytes = bytes
	}
	return f
}

// at returns the finding, if there is one, with a spot.
func (f *Finding) at(spot Spot) *Finding {
	if f != nil {
		f.Spot = spot
	}
	return f
}

// share says how many of the column's row groups some are.
func (c subject) share(groups []int) string { return shareOf(len(groups), len(c.Chunks)) }

func shareOf(some, groups int) string {
	switch {
	case groups == 1:
		return "the only row group"
	case some == 2 && groups == 2:
		return "both row groups"
	case some == groups:
		return "all " + number(groups) + " row groups"
	default:
		return number(some) + " of " + number(groups) + " row groups"
	}
}

func codecNames(codecs []meta.Codec) string {
	names := make([]string, len(codecs))
	for i, codec := range codecs {
		names[i] = codec.String()
	}
	return strings.Join(names, ", ")
}
