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

// byteRun is some bytes of a page, and what a decoder took them for.
type byteRun struct {
	offset, size int
	what         string
}

// mostRuns bounds the report's size. All runs past it are joined into one.
const mostRuns = 1 << 20

// byteRuns collects a decoder's account of a page.
type byteRuns []byteRun

func (runs *byteRuns) add(offset, size int, what string) {
	if len(*runs) <= mostRuns {
		*runs = append(*runs, byteRun{offset: offset, size: size, what: what})
		return
	}
	last := &(*runs)[mostRuns]
	last.size = offset + size - last.offset
	last.what = "further runs, too many to list"
}

// end is the offset of the first byte that no run accounts for.
func (runs byteRuns) end() int {
	if len(runs) == 0 {
		return 0
	}
	last := runs[len(runs)-1]
	return last.offset + last.size
}

// Encoding is encoding.txt. It is the decoders' own account of a page's bytes, so it is also the
// place to see how far they get in a damaged page.
func Encoding(ctx context.Context, c *file.Chunk, p *file.Page) ([]byte, error) {
	var arena buffer.Arena
	defer arena.Recycle()
	data, err := c.Data(ctx, &arena, p, false)
	if err != nil {
		return nil, err
	}
	var runs byteRuns
	d := encoding.NewDecoder(&arena, data)
	d.Explain = runs.add
	ends, present, err := decodeAny(ctx, d, c, p)
	if fault.Passing(err) {
		return nil, err
	}

	var out textReport
	out.line("%s, %s, %s: %s, %d bytes stored, %d in data.bin",
		p.Type, p.Encoding, c.Codec, counted(p.NumValues, "value"), p.CompressedSize, len(data))
	rest := byteRun{offset: runs.end(), size: len(data) - runs.end(), what: "not needed for the values"}
	if err != nil {
		out.line("error: %v", err)
		rest.what = "not decoded"
	} else {
		values := ends.Values - ends.Definition
		out.line("levels: %d bytes (repetition %d, definition %d)",
			ends.Definition, ends.Repetition, ends.Definition-ends.Repetition)
		out.line("values: %d bytes for %d that are not null, %s bits a value",
			values, present, ratio(int64(8*values), int64(present)))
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

// decodeAny runs a decoder over a data page or a dictionary. Present is the number of values that are not null.
func decodeAny(
	ctx context.Context, d *encoding.Decoder, c *file.Chunk, p *file.Page,
) (ends column.Sections, present int, err error) {
	if p.Index == file.NotData {
		_, err = column.DecodeDictionary(d, &p.PageHeader, c.Column)
		return column.Sections{Values: d.Pos()}, p.NumValues, err
	}
	dictionaryLen := func() (int, error) { return column.DictionaryLen(ctx, c) }
	b, ends, err := column.Decode(d, &p.PageHeader, c.Column, dictionaryLen)
	return ends, b.Present(), err
}
