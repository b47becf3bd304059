package report

import (
	"context"
	"fmt"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
)

// Encoding is encoding.txt. It is the decoders' own account of a page's bytes, so it is also the
// place to see how far they get in a damaged page.
func Encoding(ctx context.Context, c *file.Chunk, p *file.Page) ([]byte, error) {
	var arena buffer.Arena
	defer arena.Recycle()
	data, err := c.Data(ctx, &arena, p, false)
	if err != nil {
		return nil, err
	}
	type run struct {
		offset, size int
		what         string
	}
	const mostRuns = 1 << 20
	var runs []run
	d := encoding.NewDecoder(&arena, data)
	d.Explain = func(offset, size int, what string) {
		if len(runs) <= mostRuns {
			runs = append(runs, run{offset: offset, size: size, what: what})
		} else {
			runs[mostRuns] = run{
				offset: runs[mostRuns].offset,
				size:   offset + size - runs[mostRuns].offset,
				what:   "further runs, too many to list",
			}
		}
	}
	ends, present, err := decodeAny(ctx, d, c, p)
	if fault.Passing(err) {
		return nil, err
	}

	var out page
	out.line(
		"%s, %s, %s: %s, %d bytes stored, %d in data.bin",
		p.Type,
		p.Encoding,
		c.Codec,
		counted(p.NumValues, "value"),
		p.CompressedSize,
		len(data),
	)
	rest := run{size: len(data), what: "not needed for the values"}
	if len(runs) > 0 {
		rest.offset = runs[len(runs)-1].offset + runs[len(runs)-1].size
		rest.size -= rest.offset
	}
	if err != nil {
		out.line("error: %v", err)
		rest.what = "not decoded"
	} else {
		values := ends.Values - ends.Definition
		out.line(
			"levels: %d bytes (repetition %d, definition %d)",
			ends.Definition,
			ends.Repetition,
			ends.Definition-ends.Repetition,
		)
		out.line(
			"values: %d bytes for %d that are not null, %s bits a value",
			values,
			present,
			ratio(int64(8*values), int64(present)),
		)
	}
	if rest.size > 0 {
		runs = append(runs, rest)
	}
	out.paragraph("%10s %10s  %-10s  %s", "OFFSET", "SIZE", "PART", "CONTENT")
	for _, r := range runs {
		part := "values"
		if r.offset < ends.Repetition {
			part = "repetition"
		} else if r.offset < ends.Definition {
			part = "definition"
		}
		out.out = fmt.Appendf(out.out, "%10d %10d  %-10s  %s\n", r.offset, r.size, part, r.what)
	}
	return out.out, nil
}

func decodeAny(
	ctx context.Context,
	d *encoding.Decoder,
	c *file.Chunk,
	p *file.Page,
) (ends column.Sections, present int, err error) {
	if p.Index == file.NotData {
		_, err = column.DecodeDictionary(d, &p.PageHeader, c.Column)
		return column.Sections{Values: d.Pos()}, p.NumValues, err
	}
	b, ends, err := column.Decode(
		d,
		&p.PageHeader,
		c.Column,
		func() (int, error) { return column.DictionaryLen(ctx, c) },
	)
	return ends, b.Present(), err
}
