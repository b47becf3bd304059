package trust

import (
	"context"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// proof is a row of the table: some statistics of some types that a writer gets right.
type proof struct {
	writer string
	from   []int // the first release; nil if the writer stores no version
	except []int // a series of releases, such as 1.3
	types  schema.Classes
	kinds  Kinds

	onlyIf []condition
}

// A condition limits a row of the table to some chunks.
type condition func(context.Context, *file.Chunk) (bool, error)

const (
	everything = Statistics | PageIndex | BloomFilters
	bounds     = ChunkBounds | PageBounds
	noNulls    = ChunkNoNulls | PageNoNulls

	// usualTypes are those that every writer of the table has, and orders as the specification does.
	usualTypes = schema.Booleans | schema.Integers | schema.Temporal | schema.Floats | schema.Strings |
		schema.Binary | schema.FixedBinary | schema.UUIDs | schema.IntegerDecimals | schema.FixedDecimals
)

// proofs is all that rows are skipped by. `make prove` holds each row against files of its writer.
// The first releases come from the writers' own source: each is the one after its last fault.
var proofs = []proof{
	// Dictionary arrays had null counts of 0 until 6.0, and the bounds of their first batch until 11.0.
	{writer: "parquet-cpp-arrow", from: []int{12, 0, 0}, types: usualTypes | schema.Halves, kinds: everything},

	// Bytes were compared as signed until 1.10, and decimals of unequal lengths wrongly until 1.11.
	{writer: "parquet-mr", from: []int{1, 11, 0}, types: usualTypes | schema.VariableDecimals, kinds: everything},

	// Unsigned integers were compared as signed until 13.0, and decimal bounds were cut until 50.0.
	// Decimals in BYTE_ARRAY are still compared wrongly. DataFusion 44 writes through parquet-rs 53.
	{writer: "parquet-rs", from: []int{50, 0, 0}, types: usualTypes | schema.Halves, kinds: everything},
	{writer: "datafusion", from: []int{44, 0, 0}, types: usualTypes | schema.Halves, kinds: everything},

	// It writes no page index. 1.3 scales the bounds of TIMESTAMP_S, and not the values.
	{writer: "DuckDB", from: []int{1, 2, 0}, types: usualTypes &^ schema.Timestamps, kinds: Statistics | BloomFilters},
	{
		writer: "DuckDB",
		from:   []int{1, 2, 0},
		except: []int{1, 3},
		types:  schema.Timestamps,
		kinds:  Statistics | BloomFilters,
	},

	// It stores no version, so a row must hold for every release. It counts too many nulls, and
	// compares wide decimals and FLOAT16 as unsigned bytes. Until 1.35 the bounds of nested strings
	// were wrong, and 0.19 counted no nulls in a dictionary of strings.
	{writer: "Polars", types: polarsNumbers, kinds: bounds | noNulls},
	{writer: "Polars", types: schema.Strings | schema.Binary, kinds: bounds, onlyIf: []condition{topLevel}},

	// It merges the bounds of unsigned pages as signed.
	{writer: "Polars", types: schema.UnsignedIntegers, kinds: PageBounds | noNulls},
	{writer: "Polars", types: schema.UnsignedIntegers, kinds: ChunkBounds, onlyIf: []condition{pagesAgree}},

	// It leaves a page that holds a NaN out of the chunk's bounds. 0.20 forgot the maximum at each NaN.
	{writer: "Polars", types: schema.Floats, kinds: noNulls},
	{writer: "Polars", types: schema.Floats, kinds: PageBounds, onlyIf: []condition{recentPolars}},
	{writer: "Polars", types: schema.Floats, kinds: ChunkBounds, onlyIf: []condition{recentPolars, pagesAgree}},
}

const polarsNumbers = schema.Booleans | schema.SignedIntegers | schema.Temporal | schema.IntegerDecimals

func (p *proof) coversWriter(w file.Writer) bool {
	if p.writer != w.Library || p.from != nil && !w.Reached(p.from) {
		return false
	}
	series := w.Version[:min(len(w.Version), len(p.except))]
	return p.except == nil || !slices.Equal(series, p.except)
}

func (p *proof) covers(ctx context.Context, w file.Writer, c *file.Chunk) (bool, error) {
	if !p.coversWriter(w) || !p.types.Has(c.Column.Type) {
		return false, nil
	}
	for _, condition := range p.onlyIf {
		if holds, err := condition(ctx, c); !holds {
			return false, err
		}
	}
	return true, nil
}

// Proved returns the kinds of a chunk's statistics that its writer is known to get right.
func Proved(ctx context.Context, c *file.Chunk) (Kinds, error) {
	w := c.File.Writer()
	var kinds Kinds
	for i := range proofs {
		covered, err := proofs[i].covers(ctx, w, c)
		if err != nil {
			return 0, err
		}
		if covered {
			kinds |= proofs[i].kinds
		}
	}
	if c.Column.Parent.MaxDefinition > 0 || c.Column.Repetition == meta.Repeated {
		// Arrow, parquet-rs, DuckDB and Polars each miscount some null parents or empty lists.
		kinds &= bounds | BloomFilters
	}
	return kinds, nil
}

func topLevel(_ context.Context, c *file.Chunk) (bool, error) { return c.Column.IsTopLevel(), nil }

// recentPolars looks for a dictionary_page_offset, which Polars 1.35 and earlier did not store.
func recentPolars(_ context.Context, c *file.Chunk) (bool, error) {
	var other file.Chunk
	for column := range c.File.Schema.Columns {
		c.File.ParseChunk(&other, c.Group, column)
		if other.DictionaryPageOffset > 0 {
			return true, nil
		}
	}
	return false, nil
}

// pagesAgree reports whether the column index has bounds for every page, all within the chunk's.
func pagesAgree(ctx context.Context, c *file.Chunk) (bool, error) {
	rules := NewRules(c.File, c.Column)
	chunk := rules.Of(&c.Statistics)
	index, err := c.ReadColumnIndex(ctx)
	if err != nil || index == nil || !chunk.Known() {
		return false, err
	}
	for k := range index.NullPages {
		page := rules.Of(new(index.Entry(k)))
		if !page.Known() || rules.Compare(page.Min, chunk.Min) < 0 || rules.Compare(page.Max, chunk.Max) > 0 {
			return false, nil
		}
	}
	return true, nil
}
