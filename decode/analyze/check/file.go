package check

import (
	"context"
	"fmt"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/query/trust"
)

// mostBatches bounds the number of jobs. A file may have millions of chunks, so each job checks a
// batch of neighbours, with one report and one set of buffers.
const mostBatches = 256

// batchResult is what checking a batch of chunks gives. It belongs to that batch's job.
type batchResult struct {
	Report
	claims []layout.Region // the bytes that the chunks say are theirs
}

// File checks a file. Progress is told the stored size of each page as it is done. An error means
// that the source could not be read, and says nothing of the file.
func File(ctx context.Context, f *file.File, progress func(bytes int64)) (*Report, error) {
	r := &Report{}
	if err := r.footer(ctx, f); err != nil {
		return nil, err
	}
	summaries, err := r.chunks(ctx, f, progress)
	if err != nil {
		return nil, err
	}
	if err := r.rowGroups(ctx, f, summaries); err != nil {
		return nil, err
	}
	if r.PagesWithoutCRC > 0 {
		why := fmt.Sprintf("%d of %d pages have no CRC stored, so damage that still decodes cannot be seen",
			r.PagesWithoutCRC, r.Pages)
		r.Untested = append(r.Untested, Item{Place: inFile(Values), Kind: NoCRC, Truth: why})
	}
	return r, f.Source.Confirm(ctx)
}

// chunks checks every chunk, and returns their summaries by row group and column.
func (r *Report) chunks(ctx context.Context, f *file.File, progress func(bytes int64)) ([]summary, error) {
	columns := len(f.Schema.Columns)
	rules := make([]trust.Rules, columns)
	for i, c := range f.Schema.Columns {
		rules[i] = trust.NewRules(f, c)
	}
	summaries := make([]summary, len(f.RowGroups)*columns)
	batchSize := max(len(summaries)/mostBatches, 1)
	results := make([]batchResult, (len(summaries)+batchSize-1)/batchSize)
	err := parallel.Each(len(results), parallel.Decoders(f.Source.Remote()), func(i int) error {
		c := &chunkCheck{batchResult: &results[i], progress: progress}
		end := min((i+1)*batchSize, len(summaries))
		for n := i * batchSize; n < end; n++ {
			c.chunk.Parse(f, n/columns, n%columns)
			c.rules = rules[n%columns]
			if err := c.run(ctx); err != nil {
				return err
			}
			summaries[n] = c.summary
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	claims := make([][]layout.Region, len(results))
	for i := range results {
		r.merge(&results[i].Report)
		claims[i] = results[i].claims
	}
	r.overlaps(f, claims)
	return summaries, nil
}

// footer tests what the footer says of the file as a whole.
func (r *Report) footer(ctx context.Context, f *file.File) error {
	head := make([]byte, file.MagicSize)
	if err := f.Source.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	if string(head) != f.Trailer.Magic() {
		r.fault(inFile(Layout), "magic",
			"the file ends with "+f.Trailer.Magic(), fmt.Sprintf("it starts with %q", head))
	}
	if f.Trailer.Rebuilt {
		const why = "the footer was rebuilt, so the file's own claims are lost"
		r.untested(Item{Place: inFile(Recovery), Kind: "salvaged", Truth: why})
	}
	if f.Unverified != nil {
		r.failed(inFile(FooterBytes), "signature", fmt.Errorf("the footer's signature: %w", f.Unverified))
	}
	r.lacks(inFile(Metadata), f.Missing())
	if f.ColumnOrders != nil {
		r.count(inFile(Metadata), "the length of column_orders",
			int64(len(f.ColumnOrders)), int64(len(f.Schema.Columns)))
	}
	for _, c := range f.Schema.Columns {
		if c.Type.Misannotated {
			r.note(Place{Group: NoGroup, Column: c}, "logical type", "the type is "+c.Annotation(),
				"pqfs does not know that on "+c.PhysicalName()+", and shows the physical values")
		}
	}
	return nil
}

// overlaps records the bytes that two structures both claim.
func (r *Report) overlaps(f *file.File, claims [][]layout.Region) {
	describe := func(region layout.Region) string {
		place := fmt.Sprintf("the %s at %d to %d", region.Kind, region.Offset, region.Offset+region.Length)
		if region.Column == layout.None {
			return place
		}
		return fmt.Sprintf("%s (row group %d, column %s)", place, region.Group, f.Schema.Columns[region.Column].Label())
	}
	_, overlaps := layout.Tile(f, claims)
	for _, o := range overlaps {
		r.fault(inFile(Layout), "overlap", describe(o.Second)+" has its own bytes", "it overlaps "+describe(o.First))
	}
}
