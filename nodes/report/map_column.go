package report

import (
	"context"
	"math"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/decode/value"
	"pqfs/nodes/describe"
)

// mapColumn is one column of mapData. Its chunks and pages are tables with a list for each field, which is far
// smaller than an object for each. In them, file.Unknown stands for what is not stored.
type mapColumn struct {
	Name         string    `json:"name"`
	Folder       string    `json:"folder"` // its NAME in the tree
	Type         string    `json:"type"`
	Bytes        int64     `json:"bytes"`
	FooterBytes  int64     `json:"footerBytes"`
	Compressed   int64     `json:"compressed"`
	Uncompressed int64     `json:"uncompressed"`
	Codecs       string    `json:"codecs"`
	Encodings    string    `json:"encodings"`
	Order        string    `json:"order"`  // ascending, descending, constant or empty
	Lookup       float64   `json:"lookup"` // the share of row groups that a search for one value reads
	Least        string    `json:"least"`
	Greatest     string    `json:"greatest"`
	Chunks       mapChunks `json:"chunks"`
	Pages        mapPages  `json:"pages"`
}

type mapChunks struct {
	Bytes      []int64  `json:"bytes"` // of its pages
	Unreadable []int64  `json:"unreadable"`
	Indexes    []int64  `json:"indexes"`
	Bloom      []int64  `json:"bloom"`
	FirstPage  []int    `json:"firstPage"` // in the column's pages
	Codec      []string `json:"codec"`
	Nulls      []int64  `json:"nulls"`
	Min        []string `json:"min"`
	Max        []string `json:"max"`
	From       []int    `json:"from"` // where Min lies, in thousandths of the way from Least to Greatest
	To         []int    `json:"to"`
	Unbounded  []string `json:"unbounded"` // why it has no usable bounds
	Error      []string `json:"error"`
}

type mapPages struct {
	Number       []int    `json:"number"`
	Type         []string `json:"type"`
	Encoding     []string `json:"encoding"`
	Gap          []int64  `json:"gap"` // from the end of the column's page before; offsets would not compress
	Bytes        []int64  `json:"bytes"`
	Header       []int    `json:"header"`
	Uncompressed []int    `json:"uncompressed"`
	Values       []int    `json:"values"`
	FirstRow     []int64  `json:"firstRow"`
	Rows         []int64  `json:"rows"`
	Nulls        []int64  `json:"nulls"`
	Error        []string `json:"error"`

	end int64 // of the last page
}

func newMapColumn(ctx context.Context, s *layout.Survey, c *layout.Column) (*mapColumn, error) {
	column := &mapColumn{
		Name:         text.Printable(c.DottedPath()),
		Folder:       text.Printable(c.Label()),
		Type:         c.PhysicalName() + " " + c.Annotation(),
		Bytes:        c.Total(),
		FooterBytes:  c.Bytes[layout.Footer],
		Compressed:   c.Compressed,
		Uncompressed: c.Uncompressed,
		Codecs:       joined(c.Codecs, ", "),
		Encodings:    joined(c.Encodings, ", "),
		Order:        c.Spread.Sorted,
		Lookup:       c.Spread.Lookup,
	}
	all := boundsOfAll(c)
	if all.Known() {
		column.Least = text.Brief(c.Type, all.Min)
		column.Greatest = text.Brief(c.Type, all.Max)
	}
	var stored file.Reused
	for group := range c.Chunks {
		column.Chunks.add(c, &c.Chunks[group], all, len(column.Pages.Number))
		stored.Parse(s.File, group, c.Index)
		err := eachPage(ctx, &stored.Chunk, func(p *file.Page, s *meta.Statistics) {
			column.Pages.add(&stored.Chunk, p, s)
		})
		if err != nil {
			return nil, err
		}
	}
	return column, nil
}

// boundsOfAll returns the least and the greatest of a column's usable bounds.
func boundsOfAll(c *layout.Column) (all value.Bounds) {
	order := value.OrderOf(c.Type)
	for i := range c.Chunks {
		bounds := c.Chunks[i].Bounds
		if !bounds.Known() {
			continue
		}
		if all.Min == nil || order.Compare(bounds.Min, all.Min) < 0 {
			all.Min = bounds.Min
		}
		if all.Max == nil || order.Compare(bounds.Max, all.Max) > 0 {
			all.Max = bounds.Max
		}
	}
	return all
}

// add leaves a chunk's bytes to addTile.
func (t *mapChunks) add(c *layout.Column, chunk *layout.Chunk, all value.Bounds, firstPage int) {
	t.Bytes = append(t.Bytes, 0)
	t.Unreadable = append(t.Unreadable, 0)
	t.Indexes = append(t.Indexes, 0)
	t.Bloom = append(t.Bloom, 0)
	t.FirstPage = append(t.FirstPage, firstPage)
	t.Codec = append(t.Codec, chunk.Codec.String())
	t.Nulls = append(t.Nulls, orUnknown(chunk.Statistics.NullCount))
	t.Unbounded = append(t.Unbounded, chunk.Bounds.Why)
	t.Error = append(t.Error, errorText(chunk.Err))

	end := func(bound []byte) (spelt string, thousandths int) {
		if !chunk.Bounds.Known() {
			return "", file.Unknown
		}
		fraction := value.OrderOf(c.Type).Fraction(bound, all.Min, all.Max)
		return text.Brief(c.Type, bound), int(math.Round(1000 * fraction))
	}
	low, from := end(chunk.Bounds.Min)
	high, to := end(chunk.Bounds.Max)
	t.Min = append(t.Min, low)
	t.Max = append(t.Max, high)
	t.From = append(t.From, from)
	t.To = append(t.To, to)
}

func (t *mapChunks) addTile(tile layout.Region) {
	switch tile.Kind {
	case layout.ColumnIndex, layout.OffsetIndex:
		t.Indexes[tile.Group] += tile.Length
	case layout.BloomFilter:
		t.Bloom[tile.Group] += tile.Length
	default:
		t.Bytes[tile.Group] += tile.Length
	}
	if tile.Kind == layout.Unreadable {
		t.Unreadable[tile.Group] += tile.Length
	}
}

func (t *mapPages) add(c *file.Chunk, p *file.Page, s *meta.Statistics) {
	size := p.Size
	if size == 0 { // the walk ended here, so the rest of the chunk is unknown
		size = max(min(c.Start()+c.CompressedSize, c.File.Trailer.Offset)-p.Offset, 0)
	}
	firstRow := meta.Count{Value: c.File.FirstRow(c.Group) + p.FirstRow, Set: p.FirstRow != file.Unknown}
	t.Number = append(t.Number, p.Index)
	t.Type = append(t.Type, p.Type.String())
	t.Encoding = append(t.Encoding, p.Encoding.String())
	t.Gap = append(t.Gap, p.Offset-t.end)
	t.Bytes = append(t.Bytes, size)
	t.Header = append(t.Header, p.HeaderSize)
	t.Uncompressed = append(t.Uncompressed, p.UncompressedSize)
	t.Values = append(t.Values, p.NumValues)
	t.FirstRow = append(t.FirstRow, orUnknown(firstRow))
	t.Rows = append(t.Rows, p.Rows)
	t.Nulls = append(t.Nulls, orUnknown(s.NullCount))
	t.Error = append(t.Error, errorText(p.Err))
	t.end = p.Offset + size
}

func orUnknown(count meta.Count) int64 {
	if count.Set {
		return count.Value
	}
	return file.Unknown
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return text.Printable(describe.Error(err))
}
