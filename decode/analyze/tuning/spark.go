package tuning

import (
	"math/bits"
	"slices"

	"pqfs/decode/analyze/setting"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// sparkSizes are a column's sizes in Spark. It can be told where to use a dictionary, and which version
// of the format to fall back on.
type sparkSizes struct {
	dictionary   float64
	plain, newer float64
}

func (t *trials) forSpark() sparkSizes {
	if len(t.stretches) == 0 {
		return sparkSizes{}
	}
	f := formOf(t.column.Type, true)
	size := func(e meta.Encoding) float64 {
		all := trial{form: f, encoding: e, compression: fastZstd}
		if size, known := t.sizes[all]; known {
			return size
		}
		return t.tryRoughly(f, e, fastZstd)
	}
	s := sparkSizes{dictionary: size(meta.RLEDictionary), plain: size(meta.Plain), newer: size(sparkEncoding(f))}
	if !t.firstPagesRepeat() {
		s.dictionary = tooLarge
	}
	return s
}

// firstPagesRepeat reports whether a dictionary pays for itself within one page. Where it does not,
// parquet-java gives it up at once.
func (s *sample) firstPagesRepeat() bool {
	p := s.stretches[0].pages[0]
	d := newDictionary(s.column.Type)
	defer d.index.Recycle()
	d.addValues(&p.values)
	indices := p.values.Len * bits.Len(uint(d.entries)) / 8
	lengths := 0
	if p.values.Width == schema.Variable {
		lengths = lengthBytes * p.values.Len
	}
	return d.plainSize()+indices < len(p.values.Data)+lengths
}

func sparkEncoding(f form) meta.Encoding {
	for _, e := range []meta.Encoding{meta.DeltaBinaryPacked, meta.DeltaByteArray, meta.RLE} {
		if slices.Contains(f.encodings(), e) {
			return e
		}
	}
	return meta.Plain
}

func (s sparkSizes) withoutDictionary(newer bool) float64 {
	if newer {
		return s.newer
	}
	return s.plain
}

func (r *rewrite) forSpark() Forecast {
	older := r.sparkVersion(false)
	newer := r.sparkVersion(true)
	if float64(newer.Bytes) < worthAnOption*float64(older.Bytes) {
		return newer
	}
	return older
}

func (r *rewrite) sparkVersion(newer bool) Forecast {
	options := setting.Options{{Name: "compression", Value: "zstd"}}
	options = options.With("parquet.block.row.count.limit", r.groupRows)
	if newer {
		options = options.With("parquet.writer.version", "v2")
	}
	largest := 0
	for path, m := range r.uniquelyNamed() {
		if m.spark.dictionary < m.spark.withoutDictionary(newer) {
			largest = max(largest, m.dictionaryBytes)
		} else if m.spark.dictionary != tooLarge {
			options = options.With("parquet.enable.dictionary#"+path, "false")
		}
	}
	if limit := dictionaryLimit(largest); limit > defaultDictionaryLimit {
		options = options.With("parquet.dictionary.page.size", limit)
	}
	f := framing{
		groupRows: r.groupRows, pageRows: pageRows,
		page: 55, pageBounds: 2, chunk: 90, chunkBounds: 4, field: 70, longestBound: 64,
	}
	bodies := func(m *measurement) float64 { return min(m.spark.dictionary, m.spark.withoutDictionary(newer)) }
	return Forecast{Options: options, Bytes: r.total(f, bodies)}
}
