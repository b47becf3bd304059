package salvage

import (
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// The format's rules cannot cut a run of pages that all look alike, such as those of three numeric columns.
// Statistics and a writer's habits often can. They are weaker than rules, so they are used only where the
// rules leave a choice, and a habit only if the pages themselves look like that writer's.
// scripts/prove_salvage.py holds each habit against the real writer.

// Evidence is what was used to tell chunks apart.
type Evidence struct {
	OnePageChunks bool // the writer puts each chunk in one data page
	ShortPages    bool // the writer fills each page but a chunk's last
	Bounds        bool // pages' bounds hold for integers and not for floats, or the other way round
}

// applyEvidence marks the pages that must end a chunk, and bars pages from classes that their bounds rule out.
func applyEvidence(ctx context.Context, pages []*Page, like *file.File) (e Evidence, err error) {
	data := slices.DeleteFunc(slices.Clone(pages), func(p *Page) bool { return !p.IsData() || !p.usable() })
	if len(data) == 0 {
		return e, nil
	}
	for _, p := range data {
		if p.dropUnboundedFits() {
			e.Bounds = true
		}
	}
	examples, err := firstChunks(ctx, like)
	hasSeveralPages := func(chunk []*file.Page) bool { return len(chunk) > 1 }
	switch {
	case err != nil:
		return e, err
	case (areDuckDBs(data, like) || areFastparquets(data)) && !slices.ContainsFunc(examples, hasSeveralPages):
		e.OnePageChunks = markOnlyPages(data)
	case hasCommonLimits(like) && !slices.ContainsFunc(examples, goesOnAfterShortPage):
		e.ShortPages = markShortPages(data)
	}
	return e, nil
}

// firstChunks returns the data pages of a file's first row group, which show whether its writer was set to
// break a habit.
func firstChunks(ctx context.Context, f *file.File) (chunks [][]*file.Page, err error) {
	if len(f.RowGroups) == 0 {
		return nil, nil
	}
	for column := range f.Schema.Columns {
		pages, err := f.NewChunk(0, column).Pages(ctx)
		if fault.Passing(err) {
			return nil, err
		}
		chunks = append(chunks, pages)
	}
	return chunks, nil
}

// breaksBounds reports whether a page's values, taken as numbers of one physical type, lie outside its bounds.
// Negative floats sort the other way round as integers, and negative integers are mostly NaN as floats.
func breaksBounds(s meta.Statistics, values *encoding.Values, physical meta.Type) bool {
	holdAs := func(unsigned bool) bool {
		t := schema.Type{Physical: physical, Width: values.Width}
		t.Unsigned = unsigned
		order := value.OrderOf(t)
		if !order.Keyed() || !order.Fits(s.Min) || !order.Fits(s.Max) {
			return true
		}
		least, greatest, _ := order.Extremes(values)
		return least == nil || order.Compare(s.Min, least) <= 0 && order.Compare(greatest, s.Max) <= 0
	}
	return values.Len > 0 && !holdAs(false) && !holdAs(true)
}

// dropUnboundedFits reports whether it dropped any. Bounds that no class satisfies are false, and tell nothing.
func (p *Page) dropUnboundedFits() (dropped bool) {
	if !slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok && !f.unbounded }) {
		return false
	}
	for i, f := range p.fits {
		if f.ok && f.unbounded {
			p.fits[i].ok = false
			dropped = true
		}
	}
	return dropped
}

// areDuckDBs reports whether data pages have DuckDB's bare headers, and the first is as long as a row group of
// DuckDB's. Other writers' headers can be as bare, but their pages end long before, at 20,000 rows or 1 MB.
func areDuckDBs(data []*Page, like *file.File) bool {
	const (
		defaultGroupRows = 122_880
		vectorRows       = 2048 // a row group ends with the vector that fills it
	)
	hasMore := func(p *Page) bool { return p.CRC.Set || p.Type != meta.DataPage || p.Statistics().Size > 0 }
	if like.Writer().Family != file.DuckDB || slices.ContainsFunc(data, hasMore) {
		return false
	}
	hasRows := func(rows int64) bool {
		return slices.ContainsFunc(data[0].fits, func(f fit) bool {
			return f.ok && max(f.rows-rows, rows-f.rows) < vectorRows
		})
	}
	// The size of a file's only row group says nothing of its writer's setting.
	return hasRows(defaultGroupRows) || len(like.RowGroups) > 1 && hasRows(like.RowsIn(0))
}

// areFastparquets reports whether all data pages end in the zeros that only fastparquet adds.
func areFastparquets(data []*Page) bool {
	lacksPadding := func(p *Page) bool { return !slices.ContainsFunc(p.fits, func(f fit) bool { return f.ok && f.padded }) }
	return !slices.ContainsFunc(data, lacksPadding)
}

// markOnlyPages marks every page as its chunk's last, unless one is so large that it may have been cut.
func markOnlyPages(data []*Page) (marked bool) {
	const uncutSize = 50 << 20 // DuckDB starts a second page at an estimated 100 MB, and fastparquet at 500
	if slices.ContainsFunc(data, func(p *Page) bool { return p.UncompressedSize > uncutSize }) {
		return false
	}
	for _, p := range data {
		p.endsChunk = true
	}
	return true
}

// isShort reports whether a page was ended before it reached any limit that the one before it had to keep.
// A writer looks at its limits after each batch of rows, so only pages of many batches are that regular.
func isShort(p, before *file.Page) bool {
	const fewestValues = 16 << 10
	isLess := func(size, full int) bool { return 8*size < 7*full }
	return p.Encoding == meta.Plain && before.Encoding == meta.Plain && before.NumValues >= fewestValues &&
		isLess(p.NumValues, before.NumValues) && isLess(p.UncompressedSize, before.UncompressedSize)
}

// hasCommonLimits reports whether a file's writer limits the values and the bytes of all its pages alike.
func hasCommonLimits(f *file.File) bool {
	isRepeated := func(c *schema.Column) bool { return c.MaxRepetition > 0 } // its limit is on rows, not values
	known := []file.Family{file.ArrowCpp, file.ParquetJava, file.Spark}
	return slices.Contains(known, f.Writer().Family) && !slices.ContainsFunc(f.Schema.Columns, isRepeated)
}

func goesOnAfterShortPage(chunk []*file.Page) bool {
	for k := 1; k < len(chunk)-1; k++ {
		if isShort(chunk[k], chunk[k-1]) {
			return true
		}
	}
	return false
}

func markShortPages(data []*Page) (marked bool) {
	for i := 1; i < len(data); i++ {
		if isShort(&data[i].Page, &data[i-1].Page) {
			data[i].endsChunk = true
			marked = true
		}
	}
	return marked
}
