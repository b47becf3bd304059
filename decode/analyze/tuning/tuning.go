// Package tuning finds the settings that would make a file smallest, by measuring.
//
// Each column is sampled across the file, cut into row groups and pages as a writer would cut it,
// encoded and compressed in every way that fits, and scaled up. The sample has a fixed size, so a larger
// file takes hardly longer, and no part of it is chosen at random, so the same bytes give the same advice.
//
// Each writer has a forecast of its own, from only what that writer can be told to do.
package tuning

import (
	"context"
	"math"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// Tuning is the advice for one file, or for each of a dataset's.
type Tuning struct {
	Bytes  int64
	Writer file.Family
	// Columns are the choices of Pyarrow, which can be told the most, in the file's order.
	Columns []Column
	// Compression is Pyarrow's, and Alternatives the file's size with the same encodings under others.
	Compression  Compression
	Alternatives []Alternative

	Pyarrow, Polars, DuckDB, Spark Forecast

	// Only for a dataset: how many files the sizes are for, and the paths of those that were measured.
	Files    int
	Sampled  []string
	Coverage compare.Coverage
}

// Forecast is a writer's best settings, and the size of the file that they give.
type Forecast struct {
	Options setting.Options
	Bytes   int64
}

// Column is one column's best encoding. Its sizes are those of its pages.
type Column struct {
	Label            string
	Bytes, Predicted int64
	Today            Storage
	Physical         meta.Type
	Encoding         meta.Encoding
	Portable         meta.Encoding // the best of those that lose no common reader
}

// Saved is negative if the column would grow.
func (c Column) Saved() int64 { return c.Bytes - c.Predicted }

// Storage is how a column is stored.
type Storage struct {
	Physical  meta.Type
	Encodings []meta.Encoding
	Codecs    []meta.Codec
}

// Alternative is a compression that was not chosen.
type Alternative struct {
	Compression
	Bytes int64
}

// Weight is roughly the advice's memory.
func (t *Tuning) Weight() int64 { return int64(1000 + 300*len(t.Columns)) }

const (
	// columnCost is about the most memory that one column's sample takes.
	columnCost = 96 << 20
	// mostWorkers bounds the codecs' own memory.
	mostWorkers = 8
	// worthAnOption is the share that a further option for DuckDB or Spark must bring the size down to.
	worthAnOption = 0.99
)

// Tune measures a file.
func Tune(ctx context.Context, s *layout.Survey) (*Tuning, error) {
	return tuneLike(ctx, s, []compare.Part{{File: s.File}})
}

// tuneLike forecasts a file as if its values were like those of some files with its schema, among which it is.
func tuneLike(ctx context.Context, s *layout.Survey, sampled []compare.Part) (*Tuning, error) {
	f := s.File
	r := rewrite{Survey: s, groupRows: groupRows(s), columns: make([]measurement, len(s.Columns))}
	// A sample cannot wait for room while it holds pages, so the number of workers is what bounds them.
	workers := min(parallel.Processors(), mostWorkers, int((f.Space.Budget()+cache.WorkRoom)/columnCost))
	err := parallel.Each(len(r.columns), workers, func(i int) (err error) {
		charge := f.Space.Charge(columnCost / 2)
		defer charge.Release()
		r.columns[i], err = measureColumn(ctx, &sampler{typical: f, files: sampled}, &s.Columns[i], r.groupRows)
		return err
	})
	if err != nil {
		return nil, err
	}
	t := &Tuning{
		Bytes:  f.Source.Size(),
		Writer: f.Writer().Family,
		Polars: r.forPolars(),
		DuckDB: r.forDuckDB(),
		Spark:  r.forSpark(),
	}
	r.forPyarrow(t)
	return t, f.Source.Confirm(ctx)
}

// rewrite is a file's measurements.
type rewrite struct {
	*layout.Survey
	columns   []measurement
	groupRows int64 // for pyarrow and Spark
}

// groupRows keeps the file's own row groups, unless pyarrow's default ones would be larger.
func groupRows(s *layout.Survey) int64 {
	const longest = 64 << 20 // pyarrow writes none longer
	rows := s.UsualGroupRows()
	for group := range s.File.RowGroups {
		rows = max(rows, s.File.RowsIn(group))
	}
	return min(rows, longest)
}

// framing is the bytes that a writer puts round a column's pages, as read off files of that writer.
type framing struct {
	groupRows, pageRows int64

	// The bytes for each page, each chunk and each field of the schema, without bounds and names.
	page, chunk, field float64
	// How many bounds it stores for each page and for each chunk, and the most bytes of one.
	pageBounds, chunkBounds, longestBound float64
}

// pages returns the bytes of a column's page headers and page index.
func (f framing) pages(m *measurement, rows int64) float64 {
	count := math.Max(float64(rows)/float64(f.pageRows), float64(rows)*m.rowSize/pageBytes)
	return math.Ceil(count+f.groups(rows)/2) * (f.page + f.pageBounds*f.bound(m))
}

func (f framing) groups(rows int64) float64 { return math.Ceil(float64(rows) / float64(f.groupRows)) }

func (f framing) bound(m *measurement) float64 { return min(m.valueSize, f.longestBound) }

// footerCopies is how often a footer has a name or a key-value: once as it is, and again in base64 in the
// writer's own schema.
const footerCopies = 2.3

// footer returns a column's share of the footer.
func (f framing) footer(m *measurement, rows int64) float64 {
	name := float64(len(m.DottedPath()))
	depth := float64(len(m.Path()))
	return f.groups(rows)*(f.chunk+name+f.chunkBounds*f.bound(m)) + f.field*depth + footerCopies*name
}

// total returns the size of a file whose columns' pages have these bodies.
func (r *rewrite) total(f framing, bodies func(*measurement) float64) int64 {
	const magicAndWriter = 100
	total := float64(magicAndWriter)
	rows := r.File.Rows()
	for i := range r.columns {
		m := &r.columns[i]
		total += bodies(m) + f.pages(m, rows) + f.footer(m, rows)
	}
	return int64(total)
}
