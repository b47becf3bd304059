package findings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// The rules on dictionaries, codecs and types.

func dictionaryFallback(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool { return c.FallbackPage > 0 })
	if groups == nil {
		return nil
	}
	first := c.Chunks[groups[0]]
	return c.about(groups, Note, "the dictionary is given up in %s; in row group %d, from page %d of %d on",
		c.share(groups), first.Group, first.FallbackPage, first.Pages).at(InFallbackPage)
}

func measureDictionary(occasion) advice {
	return advice{what: "A larger dictionary may be smaller, or none at all.", needsMeasuring: true}
}

// fewestEntries is how large a dictionary must be to be judged. In a short chunk, even a few kinds of
// value do not repeat.
const fewestEntries = 1000

// distinctDictionary leaves a dictionary that was given up to dictionaryFallback.
func distinctDictionary(c subject) *Finding {
	groups := c.Groups(func(c *layout.Chunk) bool {
		values := c.Values - c.Statistics.NullCount.Value
		return c.FallbackPage == 0 && c.DictionaryEntries >= fewestEntries && 10*c.DictionaryEntries >= 9*values
	})
	if groups == nil {
		return nil
	}
	first := c.Chunks[groups[0]]
	values := first.Values - first.Statistics.NullCount.Value
	return c.about(groups, Note, "nearly every value is new in %s; row group %d has %s entries for %s values",
		c.share(groups), first.Group, number(first.DictionaryEntries), number(values)).at(InDictionary)
}

func usesDictionary(c *layout.Column) bool {
	return slices.ContainsFunc(c.Encodings, meta.Encoding.UsesDictionary)
}

// keepDictionaries returns pyarrow's options for a dictionary in only some of the columns that have one,
// or nil if they are too many to name. The others become PLAIN, on which only zstd is sure to be worth its time.
func (o occasion) keepDictionaries(keeps func(*layout.Column) bool) setting.Options {
	on := o.only(func(c *layout.Column) bool { return usesDictionary(c) && keeps(c) })
	if on == nil {
		return nil
	}
	return one("use_dictionary", on).With("compression", "zstd")
}

func dropDictionary(o occasion) advice {
	change := options{pyarrow: o.keepDictionaries(func(c *layout.Column) bool { return !o.fires(c) })}
	if change.pyarrow != nil {
		// The values may fill more pages than their indices.
		change.pyarrow = change.pyarrow.With("write_page_index", true)
	}
	a := change.advice("Write it without a dictionary, whose indices only add to its size.")
	a.needsMeasuring = true
	return a
}

func (c subject) withCodec(codecs ...meta.Codec) []int {
	return c.Groups(func(c *layout.Chunk) bool { return c.Values > 0 && slices.Contains(codecs, c.Codec) })
}

func uncompressed(c subject) *Finding {
	return c.about(c.withCodec(meta.Uncompressed), warningIf(c.Compressed >= 1<<20),
		"the column's %s are stored without compression", size(c.Compressed))
}

// ineffectiveCompression passes over zstd, which no usual codec beats, and over columns that an
// encoding has packed already.
func ineffectiveCompression(c subject) *Finding {
	if c.Uncompressed < 16<<10 || float64(c.Compressed) < 0.95*float64(c.Uncompressed) ||
		!slices.Contains(c.Encodings, meta.Plain) {
		return nil
	}
	groups := c.Groups(func(c *layout.Chunk) bool { return c.Codec != meta.Uncompressed && c.Codec != meta.Zstd })
	return c.about(groups, Note, "%s turns %s into %s", codecNames(c.Codecs), size(c.Uncompressed), size(c.Compressed))
}

func measureEncodings(occasion) advice {
	return advice{what: "Another encoding or codec may do better.", needsMeasuring: true}
}

func costlyCodec(c subject) *Finding {
	return c.about(c.withCodec(meta.Gzip, meta.Brotli), warningIf(c.Uncompressed >= 1<<20),
		"%s must go through %s to be read", size(c.Uncompressed), codecNames(c.Codecs))
}

// mixedCodecs puts at stake the bytes that are not in the commonest codec.
func mixedCodecs(s *layout.Survey) *Finding {
	var codecs []meta.Codec
	var all, commonest int64
	bytes := map[meta.Codec]int64{}
	for i := range s.Columns {
		for _, codec := range s.Columns[i].Codecs {
			codecs = file.Including(codecs, codec)
		}
		for _, chunk := range s.Columns[i].Chunks {
			all += chunk.Compressed
			bytes[chunk.Codec] += chunk.Compressed
			commonest = max(commonest, bytes[chunk.Codec])
		}
	}
	if len(codecs) < 2 {
		return nil
	}
	return &Finding{Severity: Note, Bytes: all - commonest, Evidence: "the chunks use " + codecNames(codecs)}
}

func deprecatedLZ4(c subject) *Finding {
	groups := c.withCodec(meta.LZ4)
	return c.about(groups, Warning, "the deprecated codec LZ4 is used in %s", c.share(groups))
}

func useZstd(what string) func(occasion) advice {
	return func(occasion) advice {
		zstd := one("compression", "zstd")
		a := options{pyarrow: zstd, polars: zstd, duckDB: one("COMPRESSION", "zstd"), java: zstd}.advice(what)
		a.java = one("parquet.compression", "zstd").Properties()[0]
		return a
	}
}

// replaceLZ4 has no setting for DuckDB, which cannot read the file.
func replaceLZ4(o occasion) advice {
	a := useZstd("Use zstd: readers disagree on how LZ4 is framed, and DuckDB refuses it.")(o)
	a.duckDB = ""
	return a
}

func int96Timestamps(c subject) *Finding {
	if c.Type.Physical != meta.Int96 || c.Values == 0 {
		return nil
	}
	const why = "which is deprecated, takes 12 bytes, and has no bounds that most readers can use"
	return &Finding{
		Severity: Warning,
		Bytes:    c.Compressed,
		Evidence: fmt.Sprintf("%s values are INT96, %s", number(c.Values), why),
	}
}

func int64Timestamps(occasion) advice {
	a := options{pyarrow: one("use_deprecated_int96_timestamps", false)}.advice("Write INT64 timestamps.")
	a.spark = setting.SparkTimestamps
	return a
}

// julianDates fires where Spark has marked a file as being in its old calendar, or is too old to mark it,
// and the bounds do not rule out the values that differ. Dates differ before the calendar's reform.
// Timestamps differ before 1900 too, as the old calendar knew no local mean time.
func julianDates(c subject) *Finding {
	mark := "org.apache.spark.legacyDateTime"
	firstSame := "1900-01-01"
	lastUnmarked := "2."
	switch {
	case c.Type.Physical == meta.Int96:
		mark = "org.apache.spark.legacyINT96"
		lastUnmarked = "3.0."
	case c.Type.Kind == meta.Date:
		firstSame = "1582-10-15"
	case c.Type.Kind != meta.Timestamp || !c.Type.UTC:
		return nil
	}
	f := c.survey.File
	_, isMarked := f.KeyValue(mark)
	version, _ := f.KeyValue("org.apache.spark.version")
	isOld := f.Writer().Family == file.Spark &&
		(version == "" || strings.HasPrefix(version, "2.") || strings.HasPrefix(version, lastUnmarked))
	if !isMarked && !isOld {
		return nil
	}
	limit, _, _ := value.Floor(c.Type, firstSame) // nil if the type has no value so early
	isEarly := func(chunk *layout.Chunk) bool {
		return limit != nil && chunk.Bounds.Min != nil && value.OrderOf(c.Type).Compare(chunk.Bounds.Min, limit) < 0
	}
	const calendar = "Spark stored it in the Julian calendar, so values before %s show wrongly in other readers"
	if early := c.Groups(isEarly); early != nil {
		return c.about(early, Warning, calendar+": %s", firstSame, julianExample(c.Type, c.Chunks[early[0]].Bounds.Min))
	}
	unknown := c.Groups(func(chunk *layout.Chunk) bool { return chunk.HoldsValues() && chunk.Bounds.Min == nil })
	return c.about(unknown, Note, calendar+"; no bounds tell whether there are any", firstSame)
}

func julianExample(t schema.Type, least []byte) string {
	if t.Kind != meta.Date {
		return "the least is " + text.Brief(t, least)
	}
	// The Julian calendar repeats every four years. Its day 0 here is 1 March of the year 0.
	const daysBefore1970, daysInFourYears = 719_470, 1461
	year, quarters := value.FloorDivide(4*(value.Signed(least)+daysBefore1970)+3, daysInFourYears)
	inLeapCycle := time.Date(1999, time.March, 1+int(quarters/4), 0, 0, 0, 0, time.UTC)
	year += int64(inLeapCycle.Year() - 1999)
	return fmt.Sprintf("%s stands for %04d-%s", text.Brief(t, least), year, inLeapCycle.Format("01-02"))
}

func gregorianDates(occasion) advice {
	return advice{
		what: "Read it with Spark, which converts the values, and write it again.",
		spark: `spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"); ` +
			`spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED")`,
	}
}
