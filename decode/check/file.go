package check

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/layout"
	"pqfs/decode/meta"
	"pqfs/decode/parallel"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/decode/trust"
)

const rootPath = path("metadata.json")

// result is what checking a run of chunks gives.
type result struct {
	Report
	claims []layout.Region
}

// File checks a file. Progress is told the stored size of each page as it is done. An error means
// that the source could not be read, and says nothing of the file.
func File(ctx context.Context, f *file.File, progress func(bytes int64)) (*Report, error) {
	r := New()
	if err := r.footer(ctx, f); err != nil {
		return nil, err
	}
	rules := make([]trust.Rules, len(f.Schema.Columns))
	for i, c := range f.Schema.Columns {
		rules[i] = trust.NewRules(f, c)
	}
	chunks := len(f.RowGroups) * len(rules)
	run := max(chunks/256, 1)
	results := make([]result, (chunks+run-1)/run)
	totals := make([]groupTotals, len(f.RowGroups))
	err := parallel.Each(len(results), min(f.Workers(), 4*runtime.NumCPU()), func(i int) error {
		c := &chunkCheck{result: &results[i], progress: progress}
		for n := i * run; n < min((i+1)*run, chunks); n++ {
			f.ParseChunk(&c.chunk, n/len(rules), n%len(rules))
			c.rules = rules[n%len(rules)]
			totals[c.chunk.Group].add(&c.chunk)
			if err := c.run(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var claims []layout.Region
	for i := range results {
		r.merge(&results[i].Report)
		claims = append(claims, results[i].claims...)
	}
	r.overlaps(f, claims)
	if err := r.rowGroups(ctx, f, totals); err != nil {
		return nil, err
	}
	if r.PagesWithoutCRC > 0 {
		why := fmt.Sprintf("%d of %d pages have no CRC stored, so damage that still decodes cannot be seen", r.PagesWithoutCRC, r.Pages)
		r.Untested = append(r.Untested, Item{Path: "rowgroups", Kind: "no crc", Truth: why})
	}
	return r, nil
}

func (r *Report) footer(ctx context.Context, f *file.File) error {
	head := make([]byte, file.MagicSize)
	if err := f.Source.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	if string(head) != f.Trailer.Magic() {
		r.fault("reports/bytes.csv", "magic", "the file ends with "+f.Trailer.Magic(), fmt.Sprintf("it starts with %q", head))
	}
	if f.Trailer.Rebuilt {
		r.untested("salvage.txt", "salvaged", "the footer was rebuilt, so the file's own claims are lost")
	}
	if f.Unverified != nil {
		r.Failed("footer.bin", "signature", fmt.Errorf("the footer's signature: %w", f.Unverified))
	}
	r.count(rootPath, "num_rows", f.NumRows, f.Rows())
	if f.ColumnOrders != nil {
		r.count(rootPath, "the length of column_orders", int64(len(f.ColumnOrders)), int64(len(f.Schema.Columns)))
	}
	for _, c := range f.Schema.Columns {
		if c.Type.Misannotated {
			r.note("columns/"+c.Folder()+"/metadata.json", "logical type", "the type is "+c.Annotation(),
				"pqfs does not know that on "+c.PhysicalName()+", and shows the physical values")
		}
	}
	return nil
}

func (r *Report) overlaps(f *file.File, claims []layout.Region) {
	describe := func(region layout.Region) string {
		place := fmt.Sprintf("the %s at %d to %d", region.Kind, region.Offset, region.Offset+region.Length)
		if region.Column == layout.None {
			return place
		}
		return fmt.Sprintf("%s (row group %d, column %s)", place, region.Group, f.Schema.Columns[region.Column].Folder())
	}
	_, overlaps := layout.Tile(f, claims)
	for _, o := range overlaps {
		r.fault("reports/bytes.csv", "overlap", describe(o.Second)+" has its own bytes", "it overlaps "+describe(o.First))
	}
}

// groupTotals adds up what a row group's chunks claim.
type groupTotals struct {
	compressed, uncompressed atomic.Int64
	unknown, external        atomic.Bool
}

func (t *groupTotals) add(c *file.Chunk) {
	t.compressed.Add(c.CompressedSize)
	t.uncompressed.Add(c.UncompressedSize)
	if c.RawMetaData == nil {
		t.unknown.Store(true)
	}
	if c.External() {
		t.external.Store(true)
	}
}

func (r *Report) rowGroups(ctx context.Context, f *file.File, totals []groupTotals) error {
	var writer *record.Writer
	if slices.ContainsFunc(f.Footer.Schema, func(e meta.SchemaElement) bool { return e.Logical.Kind == meta.Variant }) {
		writer = record.NewWriter(f, text.JSON)
	}
	results := make([]Report, len(totals))
	err := parallel.Each(len(totals), runtime.NumCPU(), func(group int) error {
		g, t, r := &f.RowGroups[group], &totals[group], &results[group]
		place := path(fmt.Sprintf("rowgroups/%d/metadata.json", group))
		r.count(place, "num_rows", g.NumRows, f.RowsIn(group))
		if !t.unknown.Load() {
			r.count(place, "total_byte_size", g.TotalByteSize, t.uncompressed.Load(), t.compressed.Load(), 0)
			if g.TotalCompressedSize.Set {
				r.count(place, "total_compressed_size", g.TotalCompressedSize.Value, t.compressed.Load())
			}
		}
		if t.external.Load() {
			return nil
		}
		if writer != nil {
			for _, err := range writer.CheckVariants(ctx, group) {
				if fault.Passing(err) {
					return err
				}
				r.Failed(fmt.Sprintf("rowgroups/%d/rows.jsonl", group), "variant", err)
			}
		}
		return r.sorting(ctx, f, group, place)
	})
	for i := range results {
		r.merge(&results[i])
	}
	return err
}
