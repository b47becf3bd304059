package file_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func ints(values ...int32) Page { return DataPage(len(values), meta.Plain, Ints(values...)) }

// walked gives the rows of each of the first chunk's data pages, or says that it is unreadable.
func walked(t *testing.T, data []byte) string {
	var pages []string
	for _, p := range Must(Open(data).NewChunk(0, 0).Pages(t.Context())) {
		if p.Err != nil {
			pages = append(pages, "unreadable")
		} else {
			pages = append(pages, fmt.Sprint(p.FirstRow, "-", p.FirstRow+p.Rows))
		}
	}
	return strings.Join(pages, " ")
}

// threePages has a second chunk after them, whose page the walk must never take.
func threePages(change func(*Editor)) []byte {
	elements := []Struct{Leaf("x", meta.Required, meta.Int32), Leaf("y", meta.Required, meta.Int32)}
	pages := []Page{ints(1, 2), ints(3, 4), ints(5, 6)}
	return Edit(Build(6, 2, elements, pages, []Page{ints(1, 2, 3, 4, 5, 6)}), change)
}

var pageSize = ints(1, 2).Size()

// addOffsetIndex locates pages of one size.
func addOffsetIndex(e *Editor, size int64, firstRows ...int64) {
	var locations []any
	for k, row := range firstRows {
		locations = append(locations, Struct{1: 4 + int64(k)*size, 2: int32(size), 3: row})
	}
	index := Struct{1: locations}.Encode()
	e.Chunk(0)[OffsetIndex] = int64(len(e.Body))
	e.Chunk(0)[OffsetIndex+1] = int32(len(index))
	e.Body = append(e.Body, index...)
}

func TestTheWalkSurvivesOneFalseTotal(t *testing.T) {
	for name, change := range map[string]func(*Editor){
		"nothing false":                 func(*Editor) {},
		"too few values":                func(e *Editor) { e.Meta(0)[5] = int64(1) },
		"too few bytes":                 func(e *Editor) { e.Meta(0)[7] = pageSize + 3 },
		"too many bytes":                func(e *Editor) { e.Meta(0)[7] = 4 * pageSize },
		"a dictionary offset of 0":      func(e *Editor) { e.Meta(0)[11] = int64(0) },
		"a dictionary offset too large": func(e *Editor) { e.Meta(0)[11] = 4 + pageSize },
	} {
		if got := walked(t, threePages(change)); got != "0-2 2-4 4-6" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestMissingValuesAreNotTakenFromTheNextChunk(t *testing.T) {
	got := walked(t, threePages(func(e *Editor) { e.Meta(0)[5] = int64(12) }))
	if got != "0-2 2-4 4-6 unreadable" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyASoundOffsetIndexLeadsPastABadHeader(t *testing.T) {
	for name, c := range map[string]struct {
		firstRows []int64
		want      string
	}{
		"sound":          {[]int64{0, 2, 4}, "0-2 unreadable 4-6"},
		"empty":          {nil, "0-2 unreadable"},
		"a page too few": {[]int64{0, 2}, "0-2 unreadable"},
		"out of order":   {[]int64{0, 4, 2}, "0-2 unreadable"},
		"past the rows":  {[]int64{0, 2, 7}, "0-2 unreadable"},
	} {
		data := threePages(func(e *Editor) {
			e.Body[4+pageSize] = 0
			addOffsetIndex(e, pageSize, c.firstRows...)
		})
		if got := walked(t, data); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestPagesOfOtherKinds(t *testing.T) {
	dictionary := DictionaryPage(1, Ints(1))
	index := Page{Header: Struct{1: int32(meta.IndexPage), 2: int32(0), 3: int32(0)}}
	longHeader := ints(2)
	At[Struct](longHeader.Header, 5)[5] = Struct{5: make([]byte, 40_000)}
	for name, c := range map[string]struct {
		pages []Page
		want  string
	}{
		"a dictionary first": {[]Page{dictionary, ints(1)}, "0-1"},
		"a late dictionary":  {[]Page{ints(1), dictionary, ints(2)}, "0-1 unreadable"},
		"an index page":      {[]Page{ints(1), index, ints(2)}, "0-1 1-2"},
		"an empty page":      {[]Page{ints(1), ints(), ints(2)}, "0-1 1-1 1-2"},
		"a long header":      {[]Page{ints(1), longHeader}, "0-1 1-2"},
	} {
		if got := walked(t, Column(meta.Int32, c.pages...)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestPageOfRow(t *testing.T) {
	c := Open(threePages(func(*Editor) {})).NewChunk(0, 0)
	for row := range int64(6) {
		if got := Must(c.PageOfRow(t.Context(), row)); int64(got.Index) != row/2 {
			t.Errorf("row %d is in page %d", row, got.Index)
		}
	}
	if got := Must(c.PageOfRow(t.Context(), 6)); got != nil {
		t.Errorf("a row past the end is in page %d", got.Index)
	}
}

// Only an encrypted chunk is limited to the 32,767 pages that an ordinal of two bytes can number.
func TestAChunkMayHaveMorePagesThanTwoBytesCanNumber(t *testing.T) {
	const many = 1<<16 + 2
	page := ints(7)
	data := Edit(Column(meta.Int32, page), func(e *Editor) {
		e.Body = append(e.Body[:4], bytes.Repeat(e.Body[4:], many)...)
		e.Footer[3] = int64(many)
		At[Struct](e.Footer, 4, 0)[3] = int64(many)
		e.Meta(0)[5] = int64(many)
		e.Meta(0)[7] = many * page.Size()
	})
	c := Open(data).NewChunk(0, 0)
	for _, k := range []int{1<<15 - 1, 1 << 15, many - 1} {
		p := Must(c.PageOfRow(t.Context(), int64(k)))
		if p.Err != nil || p.Index != k || p.Offset != 4+int64(k)*page.Size() {
			t.Errorf("row %d is in page %d at offset %d: %v", k, p.Index, p.Offset, p.Err)
		}
	}
	if got := Must(c.Count(t.Context())); got != many {
		t.Errorf("it has %d pages", got)
	}
}

type remote struct{ Memory }

func (remote) Remote() bool { return true }

func TestARemoteSourceHasTheSamePagesByItsOffsetIndex(t *testing.T) {
	page := ints(make([]int32, 3000)...)
	data := Edit(Column(meta.Int32, page, page), func(e *Editor) { addOffsetIndex(e, page.Size(), 0, 3000) })
	f, _, err := file.Open(t.Context(), remote{data}, cache.New(0).NewSpace(), &file.Options{})
	var got [][3]int64
	for _, p := range Must(Must(f, err).NewChunk(0, 0).Pages(t.Context())) {
		got = append(got, [3]int64{p.FirstRow, p.Rows, int64(p.NumValues)})
	}
	if !slices.Equal(got, [][3]int64{{0, 3000, 3000}, {3000, 3000, 3000}}) {
		t.Errorf("got %v", got)
	}
}
