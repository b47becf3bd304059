package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/record"
	"pqfs/decode/text"
)

// summary is what a row group's check needs of each chunk. A claim is held against what the pages
// show, so that one false claim is one fault.
type summary struct {
	described bool // it has metadata
	external  bool
	decoded   bool // all its pages were, so rows and outlines are true

	start, firstData int64 // the offsets of its first page, and of its first data page
	claimed, found   sizes
	rows             int64
	outlines         outlines
}

type sizes struct{ compressed, uncompressed int64 }

func (s *sizes) add(other sizes) {
	s.compressed += other.compressed
	s.uncompressed += other.uncompressed
}

// groupCheck checks one row group, once all chunks have been. It belongs to one job.
type groupCheck struct {
	Report
	file   *file.File
	index  int
	chunks []summary
	at     Place
	rows   int64 // as far as the chunks tell
}

func (r *Report) rowGroups(ctx context.Context, f *file.File, summaries []summary) error {
	var variants *record.Writer
	if slices.ContainsFunc(f.Footer.Schema, func(e meta.SchemaElement) bool { return e.Logical.Kind == meta.Variant }) {
		variants = record.NewWriter(f, text.JSON)
	}
	columns := len(f.Schema.Columns)
	groups := make([]groupCheck, len(f.RowGroups))
	err := parallel.Each(len(groups), parallel.Processors(), func(i int) error {
		groups[i] = groupCheck{file: f, index: i, chunks: summaries[i*columns : (i+1)*columns], at: Place{Group: i}}
		return groups[i].run(ctx, variants)
	})
	var rows int64
	for i := range groups {
		r.merge(&groups[i].Report)
		rows += groups[i].rows
	}
	if f.NumRows != f.Rows() {
		r.count(inFile(Metadata), "num_rows", f.NumRows, rows)
	}
	return err
}

func (g *groupCheck) run(ctx context.Context, variants *record.Writer) error {
	g.lacks(g.at, g.file.RowGroups[g.index].Missing())
	rowsFit := g.rowCounts()
	if !slices.ContainsFunc(g.chunks, func(c summary) bool { return !c.described }) {
		g.sizes()
		g.fileOffset()
	}
	if slices.ContainsFunc(g.chunks, func(c summary) bool { return c.external }) {
		return nil
	}
	levelsFit := rowsFit && g.siblings()
	if variants != nil && levelsFit {
		if err := g.variants(ctx, variants); err != nil {
			return err
		}
	}
	return g.sorting(ctx, g.file, g.index, g.at)
}

// rowCounts reports whether all chunks have the row group's rows. If they agree on another number,
// it is the row group that is wrong.
func (g *groupCheck) rowCounts() bool {
	claimed := g.file.RowGroups[g.index].NumRows
	g.rows = g.file.RowsIn(g.index)
	var counts []int64
	for _, c := range g.chunks {
		if c.decoded {
			counts = append(counts, c.rows)
		}
	}
	counts = slices.Compact(counts)
	if g.file.Trailer.Rebuilt { // a partial row group has no rows by design
		return true
	}
	if len(counts) == 1 {
		g.rows = counts[0]
	}
	g.count(g.at, "num_rows", claimed, g.rows)
	for column, c := range g.chunks {
		if c.decoded && c.rows != g.rows {
			g.fault(g.inChunk(column), "num_rows",
				fmt.Sprintf("the row group has %d rows", g.rows), fmt.Sprintf("the chunk has %d", c.rows))
		}
	}
	return len(counts) <= 1 && claimed == g.rows
}

func (g *groupCheck) inChunk(column int) Place {
	return Place{Group: g.index, Column: g.file.Schema.Columns[column]}
}

// sizes tests the row group's totals. One that only adds up its chunks' false claims is not a second fault.
func (g *groupCheck) sizes() {
	var claimed, found sizes
	for _, c := range g.chunks {
		claimed.add(c.claimed)
		found.add(c.found)
	}
	stored := &g.file.RowGroups[g.index]
	if stored.TotalByteSize != claimed.uncompressed {
		g.size(g.at, "total_byte_size", stored.TotalByteSize, found.uncompressed)
	}
	if total := stored.TotalCompressedSize; total.Set && total.Value != claimed.compressed {
		g.count(g.at, "total_compressed_size", total.Value, found.compressed)
	}
}

// fileOffset tests the offset by which Spark gives a row group to one of its tasks.
func (g *groupCheck) fileOffset() {
	claimed := g.file.RowGroups[g.index].FileOffset
	stored := slices.DeleteFunc(slices.Clone(g.chunks), func(c summary) bool { return c.found.compressed == 0 })
	if !claimed.Set || len(stored) == 0 || slices.ContainsFunc(stored, func(c summary) bool { return !c.decoded }) {
		return
	}
	first := slices.MinFunc(stored, func(a, b summary) int { return cmp.Compare(a.start, b.start) })
	// Some writers leave it 0, pass over the dictionary, or point at the metadata after the first chunk.
	quirks := []int64{0, first.firstData, first.start + first.found.compressed}
	g.count(g.at, "file_offset", claimed.Value, first.start, quirks...)
}

func (g *groupCheck) variants(ctx context.Context, writer *record.Writer) error {
	at := Place{Part: Records, Group: g.index}
	isSound := func(column int) bool { return g.chunks[column].decoded }
	for _, found := range writer.CheckVariants(ctx, g.index, isSound) {
		if fault.Passing(found.Err) {
			return found.Err
		}
		if found.Err != nil {
			g.failed(at, "variant", found.Err)
		}
		if found.Unsorted != "" {
			g.note(at, "variant keys",
				"a variant's keys are sorted", found.Unsorted+", which a reader's search for a key may miss")
		}
	}
	return nil
}
