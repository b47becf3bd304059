package report_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/report"
)

const wideWindow, narrowWindow = 1280, 420

func TestTheMapInABrowser(t *testing.T) {
	tab := startBrowser(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"the mouse reaches every page of a chunk":  mouseReachesPages,
		"the keyboard reaches a page":              keyboardReachesPages,
		"many pages are reached through ranges":    rangesLeadToPages,
		"the parts have their sizes of bytes.csv":  partsHaveTheirSizes,
		"a finding leads to its page, and Back":    findingLeadsToItsPage,
		"damage is announced and marked":           damageIsShown,
		"columns are ranked, filtered and chosen":  columnsAreAKey,
		"ranges are drawn by value":                rangesAreDrawnByValue,
		"names stay text, and fit a narrow window": namesStayText,
		"a file without row groups has its footer": emptyFileHasItsFooter,
	} {
		t.Run(name, func(t *testing.T) { test(t, tab) })
	}
}

// pagesOf returns the facts that pages.csv has for a chunk's pages, under the panel's names.
func pagesOf(t *testing.T, data []byte, group, column int) (pages []map[string]string) {
	table := Must(report.PageLines(t.Context(), []byte(report.PagesHeader), Open(data).NewChunk(group, column)))
	records := Must(csv.NewReader(bytes.NewReader(table)).ReadAll())
	for _, record := range records[1:] {
		cell := func(name string) string { return record[slices.Index(records[0], name)] }
		folder := "pages/" + cell("page")
		if cell("type") == "DICTIONARY_PAGE" {
			folder = "dictionary"
		}
		page := map[string]string{
			"path":         fmt.Sprintf("rowgroups/%d/columns/%s/%s/", group, cell("column"), folder),
			"Type":         cell("type"),
			"Encoding":     cell("encoding"),
			"Offset":       cell("offset"),
			"Header":       cell("header_size"),
			"Compressed":   cell("compressed_page_size"),
			"Uncompressed": cell("uncompressed_page_size"),
			"Values":       cell("num_values"),
			"Nulls":        cell("null_count"),
			"First row":    cell("first_row"),
			"Rows":         cell("num_rows"),
		}
		maps.DeleteFunc(page, func(_, value string) bool { return value == "" })
		pages = append(pages, page)
	}
	return pages
}

func (b browser) wantFacts(want map[string]string) {
	b.t.Helper()
	if got := b.facts(); !maps.Equal(got, want) {
		b.t.Errorf("the panel has\n%v\nwant\n%v", got, want)
	}
}

func mouseReachesPages(t *testing.T, tab context.Context) {
	data := Read("pyarrow.parquet")
	b := openMap(t, tab, data, wideWindow)
	b.clickBlock("Row group 1")
	for _, column := range Open(data).Schema.Columns[:3] {
		b.clickBlock(column.DottedPath())
		for i, want := range pagesOf(t, data, 1, column.Index) {
			b.click(fmt.Sprintf(`[aria-label="Pages"] > :nth-child(%d)`, i+1))
			b.wantFacts(want)
		}
	}
}

func keyboardReachesPages(t *testing.T, tab context.Context) {
	data := Read("indexed.parquet")
	b := openMap(t, tab, data, wideWindow)
	b.press(kb.Tab, kb.Tab, kb.ArrowRight, kb.ArrowRight)
	b.wantText("#panel h2", "Row group 2")
	b.press(kb.ArrowDown, kb.Home, kb.ArrowRight, kb.ArrowDown)
	pages := pagesOf(t, data, 2, 1)
	for _, want := range pages[:3] {
		b.wantFacts(want)
		b.press(kb.ArrowRight)
	}
	b.press(kb.End)
	b.wantFacts(pages[len(pages)-1])
	b.press(kb.ArrowUp)
	b.wantText("#panel code", "rowgroups/2/columns/"+Open(data).Schema.Columns[1].Label()+"/")
	b.wantText("#panel dt", "Codec")
}

func rangesLeadToPages(t *testing.T, tab context.Context) {
	data := Column(meta.Int32, slices.Repeat([]Page{DataPage(1, meta.Plain, Ints(7))}, 1234)...)
	b := openMap(t, tab, data, narrowWindow)
	b.clickBlock("Page 1200 to page 1233")
	b.clickBlock("Page 1220 to page 1229")
	b.clickBlock("Page 1227")
	b.wantFacts(pagesOf(t, data, 0, 0)[1227])
}

func partsHaveTheirSizes(t *testing.T, tab context.Context) {
	data := Read("indexed.parquet")
	sizes := map[string]int{}
	table := Must(report.Bytes(t.Context(), survey(t, data)))
	for _, record := range Must(csv.NewReader(bytes.NewReader(table)).ReadAll())[1:] {
		sizes[record[2]] += Must(strconv.Atoi(record[1]))
	}
	b := openMap(t, tab, data, wideWindow)
	for name, want := range map[string]int{
		"Page indexes":            sizes["column_index"] + sizes["offset_index"],
		"Bloom filters":           sizes["bloom_filter"],
		"Footer":                  sizes["footer"],
		"Magic and footer length": 12,
		"Row group 1":             int(Open(data).RowGroups[1].TotalCompressedSize.Value),
	} {
		b.clickBlock(name)
		if got := b.facts()["Size"]; got != strconv.Itoa(want) {
			t.Errorf("%s has %s bytes, want %d", name, got, want)
		}
	}
}

func findingLeadsToItsPage(t *testing.T, tab context.Context) {
	const values = 50_000 // enough bytes for the finding to matter
	indexed := DataPage(2, meta.RLEDictionary, Indices(0, 1))
	plain := DataPage(values, meta.Plain, make([]byte, 4*values))
	b := openMap(t, tab, Column(meta.Int32, DictionaryPage(2, Ints(7, 8)), indexed, indexed, plain), wideWindow)
	card := slices.IndexFunc(b.texts(".finding h3"), func(s string) bool { return strings.Contains(s, "dictionary-fallback") })
	b.click(fmt.Sprintf(".finding:nth-child(%d) li button", card+1))
	b.wantText("#panel code", "rowgroups/0/columns/x/pages/2/")
	b.wantText(".block.pale[aria-current]", "2PLAIN")
	b.evaluate[bool]("history.back(), true")
	b.await(`document.querySelector("#panel h2").textContent === "The whole file"`)
}

func damageIsShown(t *testing.T, tab context.Context) {
	page := DataPage(100, meta.Plain, make([]byte, 400))
	data := Column(meta.Int32, page, page, page)
	copy(data[4+page.Size():], "\xff\xff\xff")
	b := openMap(t, tab, data, wideWindow)
	b.wantText("#incomplete:not([hidden])", "Incomplete: 1 chunk could not be measured.")
	b.click("#incomplete button")
	if got, want := b.facts()["Unreadable"], fmt.Sprint(2*page.Size()); got != want {
		t.Errorf("%s bytes are unreadable, want %s", got, want)
	}
	b.wantText(`.block[style*="--unreadable"]`, "1unreadable")
	b.wantText("#summary", "300 rows, 1 row group, 1 column")
}

func columnsAreAKey(t *testing.T, tab context.Context) {
	leaves := []Struct{Leaf("small", meta.Required, meta.Int32), Text("km/h", meta.Required)}
	large := DataPage(1, meta.Plain, Strings(strings.Repeat("x", 5000)))
	b := openMap(t, tab, Build(1, 2, leaves, []Page{DataPage(1, meta.Plain, Ints(7))}, []Page{large}), wideWindow)
	b.wantText("tbody button", "km/h|small")
	b.click("tbody tr:last-child")
	b.wantText("#panel code", "columns/small/")
	b.wantText(".block.faded", "km/h")
	b.click("#filter")
	b.press("M/H")
	if got := b.texts("tbody button"); !slices.Equal(got, []string{"km/h"}) {
		t.Errorf("the filter leaves %q", got)
	}
	b.press(kb.Tab, kb.Enter)
	b.wantText("#panel code", "columns/km%2Fh/")
	b.click("#filter")
	b.press("?")
	b.wantText("#no-columns", "No column's name contains")
}

func rangesAreDrawnByValue(t *testing.T, tab context.Context) {
	data := Edit(named("x"), func(e *Editor) {
		group := At[Struct](e.Footer, 4, 0)
		var groups []any
		for low := range int32(3) { // by rank, these would be a staircase
			e.Meta(0)[12] = Struct{5: Ints(998 + low), 6: Ints(low)}
			copied, _ := Parse(group.Encode())
			groups = append(groups, copied)
		}
		e.Footer[4] = groups
	})
	b := openMap(t, tab, data, wideWindow)
	b.wantText("#ranges", "reads 100% of the 3 row groups")
	const isCovered = `(x, group) => document.querySelector("#ranges path[fill]").isPointInFill(new DOMPoint(x, group + 0.5))`
	b.await(`[0, 1, 2].every(group => [10, 990].every(x => (` + isCovered + `)(x, group)))`)
}

func namesStayText(t *testing.T, tab context.Context) {
	name := `<img src=x onerror="injected=1">` + strings.Repeat("long", 60)
	data := Edit(named(name), func(e *Editor) { e.Footer[6] = "</script><script>injected=1</script>" })
	b := openMap(t, tab, data, narrowWindow)
	b.click(`[aria-label="Pages"] > *`)
	b.wantText("#panel h2", name)
	b.wantText("#summary", "</script><script>injected=1</script>")
	b.await(`document.images.length === 0 && window.injected === undefined`)
	if width := b.evaluate[int]("document.documentElement.scrollWidth"); width > narrowWindow {
		t.Errorf("the page is %d pixels wide", width)
	}
}

func emptyFileHasItsFooter(t *testing.T, tab context.Context) {
	b := openMap(t, tab, Edit(named("x"), func(e *Editor) { e.Footer[4] = []any{} }), wideWindow)
	b.clickBlock("Footer")
	b.wantText("#panel code", "metadata.json")
	b.click("tbody tr")
	b.wantText("#panel h2", "Column x")
}
