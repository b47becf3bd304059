package tuning

import (
	"math"
	"math/bits"

	"pqfs/decode/analyze/setting"
	"pqfs/decode/format/meta"
)

// duckDBEntries is the most entries that DuckDB gives a dictionary by default, in a file of so many rows.
func duckDBEntries(rows int64) int { return int(min(rows, smallGroupRows) / 5) }

// duckDBSizes are a column's sizes in DuckDB, which chooses a dictionary by its number of entries alone.
type duckDBSizes struct {
	distinct     int     // in a row group; math.MaxInt if it never gets a dictionary
	dictionary   float64 // with the bloom filter that goes with it
	plain, newer float64 // without one, in versions 1 and 2 of the format
}

func (t *trials) forDuckDB(rows int64) duckDBSizes {
	f := formOf(t.column.Type, true)
	var s duckDBSizes
	s.distinct, _ = t.mostDistinct()
	if t.column.Type.Kind == meta.Decimal && f.physical == meta.FixedLenByteArray {
		f.width = 16
		s.distinct = math.MaxInt
	}
	if s.distinct != math.MaxInt {
		s.dictionary = t.try(f, meta.RLEDictionary, usualZstd) + t.bloomFilters()
	}
	if s.distinct > duckDBEntries(rows) {
		s.plain = t.try(f, meta.Plain, usualZstd)
		s.newer = t.try(f, duckDBEncoding(f), usualZstd)
	}
	return s
}

func duckDBEncoding(f form) meta.Encoding {
	switch f.physical {
	case meta.Int32, meta.Int64:
		return meta.DeltaBinaryPacked
	case meta.Float, meta.Double:
		return meta.ByteStreamSplit
	case meta.ByteArray:
		return meta.DeltaLengthByteArray
	default:
		return meta.Plain
	}
}

// bloomFilters returns the size of the filters that pass 1% of absent values, each a power of two.
func (s *sample) bloomFilters() (bytes float64) {
	const bitsPerValue, header, smallest = 9.7, 16, 32
	for _, stretch := range s.stretches {
		needed := uint(float64(stretch.dictionary.entries) * bitsPerValue / 8)
		bytes += float64(max(1<<bits.Len(needed), smallest) + header)
	}
	return bytes * s.scale
}

func (s duckDBSizes) with(newer bool, mostEntries int) float64 {
	switch {
	case s.distinct <= mostEntries:
		return s.dictionary
	case newer:
		return s.newer
	default:
		return s.plain
	}
}

// forDuckDB tries both versions of the format, with the default limit on dictionaries and with none.
func (r *rewrite) forDuckDB() Forecast {
	f := framing{
		groupRows:    smallGroupRows,
		pageRows:     math.MaxInt32,
		page:         20,
		chunk:        60,
		chunkBounds:  4,
		field:        8,
		longestBound: 256,
	}
	usual := duckDBEntries(r.File.Rows())
	var best Forecast
	for _, newer := range []bool{false, true} {
		for _, limit := range []int{usual, smallGroupRows} {
			size := r.total(f, func(m *measurement) float64 { return m.duckDB.with(newer, limit) })
			if best.Options != nil && float64(size) > worthAnOption*float64(best.Bytes) {
				continue
			}
			best = Forecast{Options: setting.Options{{Name: "COMPRESSION", Value: "zstd"}}, Bytes: size}
			if newer {
				best.Options = best.Options.With("PARQUET_VERSION", "V2")
			}
			if limit != usual {
				best.Options = best.Options.With("DICTIONARY_SIZE_LIMIT", limit)
			}
		}
	}
	return best
}
