package report

import (
	"context"
	"strings"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// The headers of the CSV reports.
const (
	ChunksHeader = "row_group,column,type,codec,encodings,num_values,offset," +
		"total_compressed_size,total_uncompressed_size,null_count,min,max," +
		"column_index_length,offset_index_length,bloom_filter_offset,bloom_filter_length,error\n"
	DatasetChunksHeader = "file," + ChunksHeader
	PagesHeader         = "row_group,column," + pageFields + "error\n"

	pageFields = "page,type,encoding,offset,header_size,compressed_page_size,uncompressed_page_size," +
		"num_values,first_row,num_rows,null_count,"
)

func (r row) bounds(t schema.Type, s *meta.Statistics) row {
	low, high := s.Stored()
	for _, bound := range [...][]byte{low, high} {
		if bound != nil {
			r = text.AppendSheetValue(r, t, bound)
		}
		r = append(r, ',')
	}
	return r
}

func (r row) positive(n int64) row { return r.count(meta.Count{Value: n, Set: n > 0}) }

// ChunkLine adds a chunk's line of chunks.csv, from the footer alone.
func ChunkLine(_ context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	return row(dst).chunk(c.Column.Label(), c), nil
}

// DatasetChunkLine is ChunkLine after the file's path, with the name that the dataset has for the column.
func DatasetChunkLine(dst []byte, path, column string, c *file.Chunk) []byte {
	return row(dst).name(path).chunk(column, c)
}

// UnreadableChunksLine stands for all the chunks of a file that cannot be read.
func UnreadableChunksLine(dst []byte, path string, err error) []byte {
	return row(dst).name(path).text(strings.Repeat(",", strings.Count(ChunksHeader, ","))).end(err)
}

func (r row) chunk(column string, c *file.Chunk) row {
	r = r.cell(int64(c.Group)).name(column).word(c.Column.Type.Physical.String())
	if c.RawMetaData == nil {
		r = r.text(",,,,,,,,,")
	} else {
		r = r.word(c.Codec.String()).word(joined(c.Encodings(), " ")).cell(c.NumValues).cell(c.Start())
		r = r.cell(c.CompressedSize).cell(c.UncompressedSize)
		r = r.count(c.Statistics.NullCount).bounds(c.Column.Type, &c.Statistics)
	}
	r = r.positive(c.ColumnIndex.Length).positive(c.OffsetIndex.Length)
	r = r.positive(c.BloomFilter.Offset).positive(c.BloomFilter.Length)
	if c.External() {
		return r.end(nil)
	}
	return r.end(c.Err)
}

// eachPage passes on a chunk's pages, each with the statistics of its index entry or its header.
func eachPage(ctx context.Context, c *file.Chunk, visit func(*file.Page, *meta.Statistics)) error {
	if c.External() {
		return nil
	}
	pages, err := c.AllPages(ctx)
	if err != nil {
		return err
	}
	index, err := c.ReadColumnIndex(ctx)
	if fault.Passing(err) {
		return err
	}
	for _, p := range pages {
		if fault.KindOf(p.Err) == fault.Limit && p.Raw == nil && p.Index == 0 {
			return p.Err
		}
		s := p.Statistics()
		if index != nil && p.Index >= 0 && p.Index < len(index.NullPages) {
			s = index.Entry(p.Index)
		}
		if !s.NullCount.Set && p.Type == meta.DataPageV2 {
			s.NullCount = meta.Count{Value: int64(p.NumNulls), Set: true}
		}
		visit(p, &s)
	}
	return nil
}

func (r row) page(c *file.Chunk, p *file.Page, s *meta.Statistics) row {
	r = r.known(int64(p.Index))
	if p.Err != nil {
		r = r.text(",,").cell(p.Offset).text(",,,,")
	} else {
		r = r.word(p.Type.String()).word(p.Encoding.String()).cell(p.Offset).cell(int64(p.HeaderSize))
		r = r.cell(int64(p.CompressedSize)).cell(int64(p.UncompressedSize)).cell(int64(p.NumValues))
	}
	firstRow := meta.Count{Value: c.File.FirstRow(c.Group) + p.FirstRow, Set: p.FirstRow != file.Unknown}
	return r.count(firstRow).known(p.Rows).count(s.NullCount)
}

// ChunkPages is a chunk's own pages.csv. It has bounds, which reports/pages.csv leaves out because
// their types would differ from line to line. It lists the pages for which shown is true.
func ChunkPages(ctx context.Context, dst []byte, c *file.Chunk, shown func(*file.Page) bool) ([]byte, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	r := row(dst).text(pageFields + "min,max,error\n")
	err := eachPage(ctx, c, func(p *file.Page, s *meta.Statistics) {
		if shown(p) {
			r = r.page(c, p, s).bounds(c.Column.Type, s).end(p.Err)
		}
	})
	return r, err
}

// PageLines adds a chunk's lines of reports/pages.csv.
func PageLines(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	r := row(dst)
	err := eachPage(ctx, c, func(p *file.Page, s *meta.Statistics) {
		r = r.cell(int64(c.Group)).name(c.Column.Label()).page(c, p, s).end(p.Err)
	})
	return r, err
}

// Bytes is bytes.csv.
func Bytes(_ context.Context, s *layout.Survey) ([]byte, error) {
	const usualLine = 48
	r := make(row, 0, usualLine*len(s.Tiles)).text("offset,length,kind,row_group,column,page\n")
	for _, t := range s.Tiles {
		r = r.cell(t.Offset).cell(t.Length).word(t.Kind.String()).known(int64(t.Group))
		if t.Column == layout.None {
			r = r.word("")
		} else {
			r = r.name(s.Columns[t.Column].Label())
		}
		r = r.known(int64(t.Page))
		r[len(r)-1] = '\n' // in place of the last comma
	}
	return r, nil
}
