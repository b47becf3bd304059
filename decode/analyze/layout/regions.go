// Package layout measures where a file's bytes go, from its footer, indexes and page headers.
// It decompresses nothing.
//
// Each structure claims a region of the file. In a damaged file claims may overlap or leave gaps, so
// Tile turns them into tiles, which cover every byte exactly once. A Survey adds the tiles up by
// column, and so its sums always come to the file's size.
package layout

import (
	"cmp"
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// Kind is what a region of the file holds.
type Kind uint8

// The kinds.
const (
	Unclaimed Kind = iota
	Magic
	PageHeader
	DictionaryPage
	DataPage
	IndexPage
	Unreadable // part of a chunk in which no pages could be found
	ColumnIndex
	OffsetIndex
	BloomFilter
	Footer
	FooterLength
	NumKinds
)

func (k Kind) String() string {
	return [...]string{
		"unclaimed", "magic", "page_header", "dictionary_page", "data_page", "index_page", "unreadable",
		"column_index", "offset_index", "bloom_filter", "footer", "footer_length",
	}[k]
}

// None is the Group, Column or Page of a region that belongs to none.
const None = -1

// Region is a run of the file's bytes.
type Region struct {
	Offset, Length      int64
	Group, Column, Page int32
	Kind                Kind
}

// Overlap is a pair of regions that claim the same bytes.
type Overlap struct{ First, Second Region }

// AppendClaims adds the regions of a chunk, given all its pages.
func AppendClaims(ctx context.Context, regions []Region, c *file.Chunk, pages []*file.Page) ([]Region, error) {
	if c.External() {
		return regions, nil
	}
	footerStart := c.File.Trailer.Offset
	claim := func(kind Kind, offset, length int64, page int) {
		if offset < 0 || offset >= footerStart || length <= 0 {
			return
		}
		regions = append(regions, Region{
			Offset: offset,
			Length: min(length, footerStart-offset),
			Group:  int32(c.Group),
			Column: int32(c.Column.Index),
			Page:   int32(page),
			Kind:   kind,
		})
	}
	claimExtent := func(kind Kind, extent meta.Extent) {
		if extent.Exists() {
			claim(kind, extent.Offset, extent.Length, None)
		}
	}
	for _, p := range pages {
		kind := DataPage
		switch {
		case p.Err != nil && p.Size == 0: // the walk ended here, so the rest of the chunk is unknown
			claim(Unreadable, p.Offset, c.Start()+c.CompressedSize-p.Offset, p.Index)
			continue
		case p.Err != nil:
			kind = Unreadable
		case p.Type == meta.DictionaryPage:
			kind = DictionaryPage
		case p.Type == meta.IndexPage:
			kind = IndexPage
		}
		claim(PageHeader, p.Offset, int64(p.HeaderSize), p.Index)
		claim(kind, p.Offset+int64(p.HeaderSize), p.Size-int64(p.HeaderSize), p.Index)
	}
	bloom := c.BloomFilter
	if bloom.Exists() && bloom.Length <= 0 { // older writers store no length
		header, err := c.ReadBloom(ctx)
		if fault.Passing(err) {
			return nil, err
		}
		if err == nil {
			bloom.Length = header.Size
		}
	}
	claimExtent(ColumnIndex, c.ColumnIndex)
	claimExtent(OffsetIndex, c.OffsetIndex)
	claimExtent(BloomFilter, bloom)
	return regions, nil
}

// Tile returns regions that cover the file exactly once, in order. Where claims overlap, the one
// that starts first keeps the bytes.
func Tile(f *file.File, batches [][]Region) (tiles []Region, overlaps []Overlap) {
	first, last := frame(f)
	claims := slices.Concat(slices.Concat([][]Region{first}, batches, [][]Region{last})...)
	slices.SortFunc(claims, func(a, b Region) int {
		if a.Offset != b.Offset {
			return cmp.Compare(a.Offset, b.Offset)
		}
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Kind, b.Kind))
	})
	var end int64    // of the tiles so far
	var owner Region // the claim that the last of them came from
	tiles = make([]Region, 0, len(claims))
	for _, r := range claims {
		if r.Offset > end {
			tiles = append(tiles, ofFile(Unclaimed, end, r.Offset-end))
			end = r.Offset
		} else if r.Offset < end {
			overlaps = append(overlaps, Overlap{owner, r})
		}
		if stop := r.Offset + r.Length; stop > end {
			owner = r
			r.Offset = end
			r.Length = stop - end
			tiles = append(tiles, r)
			end = stop
		}
	}
	return tiles, overlaps
}

// frame returns the regions before all chunks, and those after them. The very last is empty and
// stands at the file's end, so that Tile finds a gap before the end like any other.
func frame(f *file.File) (first, last []Region) {
	size := f.Source.Size()
	if !f.Trailer.Rebuilt {
		last = []Region{
			ofFile(Footer, f.Trailer.Offset, int64(len(f.Trailer.Stored))),
			ofFile(FooterLength, size-file.TailSize, file.TailSize-file.MagicSize),
			ofFile(Magic, size-file.MagicSize, file.MagicSize),
		}
	}
	return []Region{ofFile(Magic, 0, file.MagicSize)}, append(last, ofFile(Unclaimed, size, 0))
}

// ofFile returns a region that belongs to no chunk.
func ofFile(kind Kind, offset, length int64) Region {
	return Region{Offset: offset, Length: length, Group: None, Column: None, Page: None, Kind: kind}
}
