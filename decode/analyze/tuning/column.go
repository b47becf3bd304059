package tuning

import (
	"cmp"
	"context"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
)

// The writers' own ways of cutting a column. pyarrow and Spark write pages of 20,000 rows or 1 MiB.
// DuckDB writes a page for each chunk, and Polars nearly so.
const (
	pageRows       = 20_000
	pageBytes      = 1 << 20
	smallGroupRows = 122_880 // DuckDB's default, which Polars is told to use too
)

// measurement is all that the forecasts need of one column. Sizes are those of its pages' bodies.
type measurement struct {
	*layout.Column
	valueSize, rowSize float64 // before encoding

	// In pyarrow, with decimals as bytes and as integers.
	asBytes, asIntegers choices
	dictionaryBytes     int // the largest, before compression

	spark  sparkSizes
	duckDB duckDBSizes
	polars float64
}

// choice is the encoding that pyarrow should use, with its size under each compression.
type choice struct {
	form
	encoding meta.Encoding
	sizes    map[Compression]float64
}

// choices are the best encoding that every common reader has, and the best of all. Mostly they are one.
type choices struct{ portable, smallest choice }

// gain is what the smallest encoding saves over the portable one.
func (c choices) gain() float64 { return c.portable.sizes[fastZstd] - c.smallest.sizes[fastZstd] }

// trials measures a sample. Its first error sticks.
type trials struct {
	*sample
	err error
}

// try measures all the sample's pages.
func (t *trials) try(f form, e meta.Encoding, c Compression) float64 {
	return t.run(trial{form: f, encoding: e, compression: c})
}

// tryRoughly measures one page of each stretch.
func (t *trials) tryRoughly(f form, e meta.Encoding, c Compression) float64 {
	return t.run(trial{form: f, encoding: e, compression: c, rough: true})
}

func (t *trials) run(one trial) float64 {
	size, err := t.size(one)
	t.err = cmp.Or(t.err, err)
	return size
}

// measureColumn takes two samples: one in the pages of pyarrow and Spark, and one in the whole chunks of
// DuckDB and Polars.
func measureColumn(ctx context.Context, s *sampler, c *layout.Column, groupRows int64) (measurement, error) {
	m := measurement{Column: c}
	paged := shape{groupRows: groupRows, pageRows: pageRows, pageBytes: pageBytes, pagesInAStretch: 3}
	large, err := s.sample(ctx, c.Column, paged)
	if err != nil {
		return m, err
	}
	t := &trials{sample: large}
	m.valueSize, m.rowSize = large.perRow()
	_, m.dictionaryBytes = large.mostDistinct()
	m.asBytes = t.choose(formOf(c.Type, false), currentEncoding(c))
	m.asIntegers = t.choose(formOf(c.Type, true), currentEncoding(c))
	m.spark = t.forSpark()
	if t.err != nil {
		return m, t.err
	}

	whole := shape{groupRows: smallGroupRows, pageRows: smallGroupRows, pageBytes: 2 * pageBytes, pagesInAStretch: 1}
	t.sample, err = s.sample(ctx, c.Column, whole)
	if err != nil {
		return m, err
	}
	m.duckDB = t.forDuckDB(s.typical.Rows())
	m.polars = t.forPolars()
	return m, t.err
}

// mixed stands for the encoding of a column that has several, as after a dictionary is given up.
const mixed meta.Encoding = -1

func currentEncoding(c *layout.Column) meta.Encoding {
	switch {
	case len(c.Encodings) != 1:
		return mixed
	case c.Encodings[0].UsesDictionary():
		return meta.RLEDictionary
	default:
		return c.Encodings[0]
	}
}

// handicap is by how much an encoding must be smaller to be chosen. A change has to save something, and
// more if the result is slower to read.
func handicap(e, current meta.Encoding) float64 {
	switch e {
	case current:
		return 1
	case meta.RLEDictionary, meta.Plain:
		return 1.01
	default:
		return 1.02
	}
}

func (t *trials) choose(f form, current meta.Encoding) choices {
	// A file that has an encoding already does not lose a reader by keeping it.
	isLacked := func(e meta.Encoding) bool { return e != current && Lacking(f.physical, e) != nil }
	return choices{
		portable: t.best(f, slices.DeleteFunc(f.encodings(), isLacked), current),
		smallest: t.best(f, f.encodings(), current),
	}
}

// best tries every encoding on a few pages, and those that come close on all.
func (t *trials) best(f form, encodings []meta.Encoding, current meta.Encoding) choice {
	const closeEnough = 1.25
	rough := func(e meta.Encoding) float64 { return t.tryRoughly(f, e, fastZstd) }
	least := tooLarge
	for _, e := range encodings {
		least = min(least, rough(e))
	}
	best := choice{form: f}
	bestScore := tooLarge
	for _, e := range encodings {
		if rough(e) > closeEnough*least {
			continue
		}
		if score := t.try(f, e, fastZstd) * handicap(e, current); score < bestScore {
			best.encoding = e
			bestScore = score
		}
	}
	// The other compressions are tried on the few pages, and scaled as zstd's size is.
	size := t.try(f, best.encoding, fastZstd)
	best.sizes = map[Compression]float64{fastZstd: size}
	for _, c := range append([]Compression{strongZstd}, otherCodecs...) {
		best.sizes[c] = size * t.tryRoughly(f, best.encoding, c) / max(rough(best.encoding), 1)
	}
	return best
}

// Lacking names the common readers that refuse an encoding of a type. `make prove` runs them.
func Lacking(physical meta.Type, e meta.Encoding) []string {
	isFixed := physical == meta.FixedLenByteArray
	switch {
	case e == meta.DeltaByteArray && isFixed:
		return []string{"Polars"}
	case e != meta.ByteStreamSplit:
		return nil
	case isFixed:
		return []string{"DuckDB", "Polars", "Spark"}
	case physical == meta.Float || physical == meta.Double:
		return []string{"Spark"}
	default:
		return []string{"DuckDB", "Spark"}
	}
}
