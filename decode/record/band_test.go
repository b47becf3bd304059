package record_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/record"
	"pqfs/decode/text"
)

const wideColumns, wideRows = 530, 70

// wideValue is long enough for a row to need tiles. Every ninth has what CSV must quote.
func wideValue(column, row int) string {
	value := fmt.Sprintf("%070d", column*1000+row)
	if (column+row)%9 == 0 {
		return value + ",\n"
	}
	return value
}

// wideFile has two pages in each chunk. Change may alter a chunk's pages.
func wideFile(change func(column int, pages []Page) []Page) []byte {
	var elements []Struct
	var chunks [][]Page
	for column := range wideColumns {
		var values []string
		for row := range wideRows {
			values = append(values, wideValue(column, row))
		}
		const half = wideRows / 2
		pages := []Page{
			DataPage(half, meta.Plain, Strings(values[:half]...)),
			DataPage(half, meta.Plain, Strings(values[half:]...)),
		}
		elements = append(elements, Text(fmt.Sprint("c", column), meta.Required))
		chunks = append(chunks, change(column, pages))
	}
	return Build(wideRows, wideColumns, elements, chunks...)
}

func wideLine(style text.Style, row int, valueOf func(column, row int) string) string {
	var values, members []string
	for column := range wideColumns {
		values = append(values, valueOf(column, row))
		members = append(members, fmt.Sprintf(`"c%d":%s`, column, Must(json.Marshal(values[column]))))
	}
	if style == text.CSV {
		return string(csvLine(values...))
	}
	return "{" + strings.Join(members, ",") + "}\n"
}

// expectWideRows writes the rows up to end in pieces of eight.
func expectWideRows(t *testing.T, f *file.File, end int, valueOf func(column, row int) string) {
	t.Helper()
	for name, style := range styles {
		var hold cache.Hold
		w := record.NewWriter(f, style)
		for from := 0; from < end; from += 8 {
			rows := column.Rows{From: int64(from), To: int64(min(from+8, end))}
			got, count, err := w.Append(t.Context(), nil, 0, rows, &hold, record.Pace(from%3))
			var want strings.Builder
			for row := from; row < int(rows.To); row++ {
				want.WriteString(wideLine(style, row, valueOf))
			}
			if err != nil || count != rows.Len() || string(got) != want.String() {
				t.Fatalf("%s from row %d: %d rows, which differ (%v)", name, from, count, err)
			}
		}
		hold.Close()
	}
}

func unchanged(_ int, pages []Page) []Page { return pages }

func TestAWideTablesPagesAreDecodedOnceHoweverSmallTheCache(t *testing.T) {
	options := &file.Options{}
	expectWideRows(t, OpenWith(wideFile(unchanged), cache.New(0), options), wideRows, wideValue)
	if got, want := options.Decompressed.Load(), int64(len(styles)*wideColumns*2); got != want {
		t.Errorf("%d pages were decoded, want %d", got, want)
	}
}

// The footer's sizes say how many rows a tile has. These make it a few, so that pieces straddle tiles.
func TestAWideTableMayHaveSeveralTiles(t *testing.T) {
	data := Edit(wideFile(unchanged), func(e *Editor) {
		const claimed = 200_000
		At[Struct](e.Footer, 4, 0)[2] = int64(claimed * wideColumns)
		for column := range wideColumns {
			e.Meta(column)[6] = int64(claimed)
		}
	})
	expectWideRows(t, Open(data), wideRows, wideValue)
}

func TestABandWhoseTextIsFarMoreThanItsPagesIsWrittenWithoutATile(t *testing.T) {
	long := strings.Repeat("x", 400_000)
	data := wideFile(func(column int, pages []Page) []Page {
		if column != 100 {
			return pages
		}
		indices := Indices(make([]byte, wideRows)...)
		return []Page{DictionaryPage(1, Strings(long)), DataPage(wideRows, meta.RLEDictionary, indices)}
	})
	expectWideRows(t, Open(data), 16, func(column, row int) string {
		if column == 100 {
			return long
		}
		return wideValue(column, row)
	})
}

func TestAWideTablesRowsBeforeADamagedPageCanBeRead(t *testing.T) {
	f := Open(wideFile(func(column int, pages []Page) []Page {
		if column == 300 {
			pages[1] = DataPage(wideRows/2, meta.Plain, Strings("too few"))
		}
		return pages
	}))
	expectWideRows(t, f, wideRows/2, wideValue)
	var hold cache.Hold
	defer hold.Close()
	_, _, err := record.NewWriter(f, text.CSV).Append(t.Context(), nil, 0, column.Rows{From: 30, To: 40}, &hold, record.Forward)
	if err == nil || !strings.Contains(err.Error(), "column c300, page 1") {
		t.Errorf("got %v", err)
	}
}

func TestPickedRowsOfAWideTable(t *testing.T) {
	rows := column.Rows{From: 2, To: 60, Picked: []int32{1, 50}}
	for name, style := range styles {
		got, _, err := record.NewWriter(Open(wideFile(unchanged)), style).Append(t.Context(), nil, 0, rows, nil, record.Parallel)
		if err != nil || string(got) != wideLine(style, 3, wideValue)+wideLine(style, 52, wideValue) {
			t.Errorf("%s: the rows differ (%v)", name, err)
		}
	}
}
