package layout_test

import (
	"slices"
	"testing"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func survey(t *testing.T, data []byte) *layout.Survey {
	return Must(layout.New(t.Context(), Open(data)))
}

func TestTilesCoverAFileExactlyOnce(t *testing.T) {
	for _, name := range []string{"indexed", "plain", "spark", "duckdb", "polars", "fastparquet", "signed"} {
		data := Read(name + ".parquet")
		var end int64
		for _, tile := range survey(t, data).Tiles {
			if tile.Offset != end || tile.Length <= 0 {
				t.Fatalf("%s: %+v follows offset %d", name, tile, end)
			}
			end += tile.Length
		}
		if end != int64(len(data)) {
			t.Errorf("%s: the tiles end at %d of %d", name, end, len(data))
		}
	}
}

func TestEachByteIsCountedAsItsKind(t *testing.T) {
	dictionary := DictionaryPage(2, Ints(7, 8))
	page := DataPage(1, meta.RLEDictionary, Indices(1))
	var footer int
	data := Edit(Column(meta.Int32, dictionary, page), func(e *Editor) {
		e.Body = append(e.Body, make([]byte, 5+6+7+1)...)
		end := 4 + dictionary.Size() + page.Size()
		e.Chunk(0)[ColumnIndex] = end
		e.Chunk(0)[ColumnIndex+1] = int32(5)
		e.Chunk(0)[OffsetIndex] = end + 5
		e.Chunk(0)[OffsetIndex+1] = int32(6)
		e.Meta(0)[14] = end + 5 + 6
		e.Meta(0)[15] = int32(7)
		footer = len(e.Footer.Encode())
	})
	want := [layout.NumKinds]int64{
		layout.Magic:          8,
		layout.PageHeader:     int64(len(dictionary.Header.Encode()) + len(page.Header.Encode())),
		layout.DictionaryPage: 8,
		layout.DataPage:       3,
		layout.ColumnIndex:    5,
		layout.OffsetIndex:    6,
		layout.BloomFilter:    7,
		layout.Unclaimed:      1,
		layout.Footer:         int64(footer),
		layout.FooterLength:   4,
	}
	if got := survey(t, data).Bytes; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABloomFilterWithoutALengthIsMeasured(t *testing.T) {
	data := Read("indexed.parquet")
	want := survey(t, data).Bytes[layout.BloomFilter]
	got := survey(t, Edit(data, func(e *Editor) { delete(e.Meta(0), 15) })).Bytes[layout.BloomFilter]
	if got != want || got == 0 {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestAChunkIsUnreadableFromABadHeaderOn(t *testing.T) {
	page := DataPage(1, meta.Plain, Ints(1))
	data := Column(meta.Int32, page, page, page)
	data[4+page.Size()] = 0
	s := survey(t, data)
	if s.Bytes[layout.Unreadable] != 2*page.Size() || s.Columns[0].Chunks[0].Err == nil {
		t.Errorf("%d bytes are unreadable: %v", s.Bytes[layout.Unreadable], s.Columns[0].Chunks[0].Err)
	}
}

func TestTheEarlierOfTwoClaimsKeepsTheBytes(t *testing.T) {
	f := Open(Column(meta.Int32, DataPage(10, meta.Plain, make([]byte, 40))))
	first := layout.Region{Offset: 4, Length: 10}
	second := layout.Region{Offset: 13, Length: 10}
	tiles, overlaps := layout.Tile(f, [][]layout.Region{{second}, {first}})
	if !slices.Equal(tiles[1:3], []layout.Region{first, {Offset: 14, Length: 9}}) {
		t.Errorf("the tiles are %+v", tiles)
	}
	if !slices.Equal(overlaps, []layout.Overlap{{First: first, Second: second}}) {
		t.Errorf("the overlaps are %+v", overlaps)
	}
}

func TestTheFirstPageWithoutTheDictionaryIsTheFallback(t *testing.T) {
	dictionary := DictionaryPage(1, Ints(7))
	indices := DataPage(1, meta.RLEDictionary, Indices(0))
	plain := DataPage(1, meta.Plain, Ints(1))
	for want, pages := range map[int][]Page{0: {plain, plain}, 2: {dictionary, indices, indices, plain, plain}} {
		if got := survey(t, Column(meta.Int32, pages...)).Columns[0].Chunks[0].FallbackPage; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestASortedColumnIsLookedUpInOnePage(t *testing.T) {
	// The ids run from 0 to 599, in three row groups of four pages.
	s := survey(t, Read("indexed.parquet"))
	id := &s.Columns[0]
	share, _, err := id.PageLookup(t.Context(), s.File)
	if id.Pages != 12 || id.Spread.Sorted != "ascending" || share != 0.25 || err != nil {
		t.Errorf("%d pages, sorted %q, a share of %v, %v", id.Pages, id.Spread.Sorted, share, err)
	}
}
