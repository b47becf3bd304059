package column_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/value"
)

// entry is one of a column of INT32 whose highest definition level is 1.
type entry struct {
	repetition, definition uint8
	value                  int32
}

func entriesOf(b *column.Batch) (entries []entry) {
	present := 0
	for i := range b.Len {
		var e entry
		e.repetition, e.definition = b.Levels(i)
		if e.definition == b.Column.MaxDefinition {
			e.value = int32(value.Signed(b.Value(present)))
			present++
		}
		entries = append(entries, e)
	}
	return entries
}

// build stores rows in pages of so many entries, which need not end where rows do.
func build(rows [][]entry, repetition meta.Repetition, perPage int, dictionary bool) []byte {
	var pages []Page
	if dictionary {
		var all []int32
		for n := range int32(256) {
			all = append(all, n)
		}
		pages = append(pages, DictionaryPage(len(all), Ints(all...)))
	}
	for entries := range slices.Chunk(slices.Concat(rows...), perPage) {
		var repetitions, definitions, indices, plain []byte
		for _, e := range entries {
			repetitions = append(repetitions, e.repetition)
			definitions = append(definitions, e.definition)
			if e.definition == 1 {
				indices = append(indices, byte(e.value))
				plain = append(plain, Ints(e.value)...)
			}
		}
		levels := Levels(definitions...)
		if repetition == meta.Repeated {
			levels = append(Levels(repetitions...), levels...)
		}
		if dictionary {
			pages = append(pages, DataPage(len(entries), meta.RLEDictionary, levels, Indices(indices...)))
		} else {
			pages = append(pages, DataPage(len(entries), meta.Plain, levels, plain))
		}
	}
	return Build(int64(len(rows)), 1, []Struct{Leaf("x", repetition, meta.Int32)}, pages)
}

// nullable returns rows of one entry, of which every fifth is null.
func nullable(count int) (rows [][]entry) {
	for n := range count {
		if n%5 == 1 {
			rows = append(rows, []entry{{}})
		} else {
			rows = append(rows, []entry{{definition: 1, value: int32(n % 251)}})
		}
	}
	return rows
}

// lists returns rows of up to 11 elements.
func lists(count int) (rows [][]entry) {
	random := rand.New(rand.NewPCG(1, 1))
	for range count {
		row := []entry{{}}
		for i := range random.IntN(12) {
			row = append(row[:i], entry{repetition: uint8(min(i, 1)), definition: 1, value: random.Int32N(256)})
		}
		rows = append(rows, row)
	}
	return rows
}

func scan(t *testing.T, f *file.File, selected column.Rows) (entries []entry, err error) {
	err = column.ScanColumn(t.Context(), f, 0, 0, selected, nil, func(b *column.Batch) error {
		entries = append(entries, entriesOf(b)...)
		return nil
	})
	return entries, err
}

func expectRows(t *testing.T, f *file.File, rows [][]entry, selected column.Rows) {
	t.Helper()
	want := slices.Concat(rows[selected.From:selected.To]...)
	if selected.Picked != nil {
		want = nil
		for _, distance := range selected.Picked {
			want = append(want, rows[selected.From+int64(distance)]...)
		}
	}
	got, err := scan(t, f, selected)
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%+v: got %v, %v, want %v", selected, got, err, want)
	}
}

func TestSlicesAroundEntry1024(t *testing.T) {
	for _, count := range []int{1023, 1024, 1025, 2048, 2100} {
		for _, dictionary := range []bool{false, true} {
			rows := nullable(count)
			c := Open(build(rows, meta.Optional, count, dictionary)).NewChunk(0, 0)
			page := Must(column.LoadPage(t.Context(), c, 0, nil))
			expectSlices(t, page, slices.Concat(rows...))
			page.Finish(nil)
		}
	}
}

func expectSlices(t *testing.T, page *column.Page, all []entry) {
	edges := []int{0, 1, 1022, 1023, 1024, 1025, 1026, 2047, 2048, 2049}
	for i, from := range edges {
		for _, to := range edges[i:] {
			if to > len(all) {
				break
			}
			slice := page.Slice(from, to)
			if !slices.Equal(entriesOf(&slice), all[from:to]) {
				t.Errorf("entries %d to %d of %d are wrong", from, to, len(all))
			}
		}
	}
}

func TestPickedRowsAroundEntry1024(t *testing.T) {
	rows := nullable(2100)
	for _, dictionary := range []bool{false, true} {
		f := Open(build(rows, meta.Optional, len(rows), dictionary))
		for _, picked := range [][]int32{{1024}, {0, 1023}, {0, 1024}, {0, 1025}, {1023, 1024, 1025}, {1, 1026, 2048}} {
			expectRows(t, f, rows, column.Rows{To: 2100, Picked: picked})
		}
	}
}

func TestEveryRunOfRowsThatCrossPages(t *testing.T) {
	rows := lists(16)
	for _, perPage := range []int{1, 3, 7, 1000} {
		f := Open(build(rows, meta.Repeated, perPage, perPage == 7))
		for from := range int64(len(rows)) {
			for to := from + 1; to <= int64(len(rows)); to++ {
				expectRows(t, f, rows, column.Rows{From: from, To: to})
			}
		}
	}
}

func TestPickedRowsThatCrossPages(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for repetition, rows := range map[meta.Repetition][][]entry{meta.Repeated: lists(40), meta.Optional: nullable(40)} {
		for _, perPage := range []int{3, 7, 30} {
			f := Open(build(rows, repetition, perPage, perPage == 7))
			for range 30 {
				selected := column.Rows{From: random.Int64N(10), To: 40}
				for distance := random.Int32N(4); distance < 30; distance += 1 + random.Int32N(4) {
					selected.Picked = append(selected.Picked, distance)
				}
				expectRows(t, f, rows, selected)
			}
		}
	}
}

func TestAPagesSpanIncludesTheRowThatItContinues(t *testing.T) {
	first := entry{definition: 1}
	later := entry{repetition: 1, definition: 1}
	c := Open(build([][]entry{{first}, {first, later}, {first}, {first}}, meta.Repeated, 2, false)).NewChunk(0, 0)
	for k, want := range [][2]int64{{0, 2}, {1, 3}, {3, 4}} {
		page := Must(column.LoadPage(t.Context(), c, k, nil))
		got := Must(page.Span(t.Context()))
		page.Keep(nil)
		if got.From != want[0] || got.To != want[1] {
			t.Errorf("page %d: got %+v, want %v", k, got, want)
		}
	}
}

func TestAScanDecodesOnlyThePagesOfItsRows(t *testing.T) {
	f := Open(build(nullable(100), meta.Optional, 10, false))
	Must(scan(t, f, column.Rows{From: 30, To: 50}))
	if got := f.Options.Decompressed.Load(); got != 2 {
		t.Errorf("%d pages were decoded", got)
	}
}

func TestEachPagePassesOnEveryEntry(t *testing.T) {
	rows := lists(30)
	c := Open(build(rows, meta.Repeated, 7, true)).NewChunk(0, 0)
	var got []entry
	err := column.EachPage(t.Context(), c, func(page *column.Page) bool {
		got = append(got, entriesOf(&page.Batch)...)
		return true
	})
	if err != nil || !slices.Equal(got, slices.Concat(rows...)) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAScanThatIsStoppedLeavesNothingPinned(t *testing.T) {
	memory := cache.New(0)
	f := OpenWith(build(lists(30), meta.Repeated, 7, true), memory, &file.Options{})
	stop := errors.New("stop")
	visit := func(*column.Batch) error { return stop }
	err := column.Scan(t.Context(), f.NewChunk(0, 0), column.Rows{From: 9, To: 30}, nil, visit)
	if !errors.Is(err, stop) || memory.Bytes() != 0 {
		t.Errorf("got %v, and %d bytes stay", err, memory.Bytes())
	}
}

func TestAPageWithAFalseRowCountIsReadAndLeftUnpinned(t *testing.T) {
	repetitions := Levels(0, 1, 0)[4:] // a version 2 page has the levels' lengths in its header
	definitions := Levels(1, 1, 1)[4:]
	page := DataPage(3, meta.Plain, repetitions, definitions, Ints(1, 2, 3))
	const falseRows = 3
	page.Header[1] = int32(meta.DataPageV2)
	page.Header[8] = Struct{1: int32(3), 2: int32(0), 3: int32(falseRows), 4: int32(meta.Plain), 5: int32(6), 6: int32(6)}
	delete(page.Header, 5)
	data := Build(2, 1, []Struct{Leaf("x", meta.Repeated, meta.Int32)}, []Page{page})
	data = Edit(data, func(e *Editor) { e.Meta(0)[5] = int64(3) })
	memory := cache.New(0)
	rows := [][]entry{{{0, 1, 1}, {1, 1, 2}}, {{0, 1, 3}}}
	expectRows(t, OpenWith(data, memory, &file.Options{}), rows, column.Rows{From: 1, To: 2})
	if memory.Bytes() != 0 {
		t.Errorf("%d bytes stay", memory.Bytes())
	}
}

func TestDamagedChunksAreCorrupt(t *testing.T) {
	required := []Struct{Leaf("x", meta.Required, meta.Int32)}
	repeated := []Struct{Leaf("x", meta.Repeated, meta.Int32)}
	indices := DataPage(2, meta.RLEDictionary, Indices(0, 1))
	midRow := DataPage(3, meta.Plain, Levels(1, 0, 0), Levels(1, 1, 1), Ints(1, 2, 3))
	for name, data := range map[string][]byte{
		"too few rows":          Build(2, 1, required, []Page{DataPage(1, meta.Plain, Ints(1))}),
		"too few values":        Column(meta.Int32, DataPage(2, meta.Plain, Ints(1))),
		"no dictionary":         Column(meta.Int32, indices),
		"an index past the end": Column(meta.Int32, DictionaryPage(1, Ints(1)), indices),
		"a start within a row":  Build(2, 1, repeated, []Page{midRow}),
	} {
		for _, selected := range []column.Rows{{To: 2}, {From: 1, To: 2}} {
			if _, err := scan(t, Open(data), selected); fault.KindOf(err) != fault.Corrupt {
				t.Errorf("%s, %+v: got %v", name, selected, err)
			}
		}
	}
}
