package tuning

import (
	"slices"

	"pqfs/decode/analyze/setting"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// forPolars follows Polars' own choice, which no option changes: a dictionary for a top-level column
// of integers or strings in which a quarter of the values are repeats, and otherwise PLAIN.
func (t *trials) forPolars() float64 {
	const withDictionary = schema.Integers | schema.Temporal | schema.Strings |
		schema.Binary | schema.FixedBinary | schema.UUIDs
	kind := t.column.Type
	f := formOf(kind, true)
	repeats := !slices.ContainsFunc(t.stretches, func(s *stretch) bool {
		return s.dictionary == nil || 4*int64(s.dictionary.entries) > 3*s.rows
	})
	if repeats && t.column.IsTopLevel() && (withDictionary.Has(kind) || kind.Physical == meta.Int96) {
		return t.try(f, meta.RLEDictionary, usualZstd)
	}
	return t.try(f, meta.Plain, usualZstd)
}

func (r *rewrite) forPolars() Forecast {
	f := framing{
		groupRows: smallGroupRows, pageRows: smallGroupRows,
		page: 50, pageBounds: 4, chunk: 110, chunkBounds: 4, field: 70, longestBound: 64,
	}
	return Forecast{
		Options: setting.Options{{Name: "compression", Value: "zstd"}, {Name: "row_group_size", Value: smallGroupRows}},
		Bytes:   r.total(f, func(m *measurement) float64 { return m.polars }),
	}
}
