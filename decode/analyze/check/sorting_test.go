package check_test

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// sortedPages claims an order for pages of letters. Each stands for a string that is so long that the
// chunk is read a page at a time, into buffers that are recycled.
func sortedPages(descending bool, letters ...string) []byte {
	var pages []Page
	for _, page := range letters {
		var values []string
		for _, letter := range page {
			values = append(values, strings.Repeat(string(letter), 10_000))
		}
		pages = append(pages, DataPage(len(values), meta.Plain, Strings(values...)))
	}
	rows := int64(len(strings.Join(letters, "")))
	return Edit(Build(rows, 1, []Struct{Text("x", meta.Required)}, pages), func(e *Editor) {
		At[Struct](e.Footer, 4, 0)[4] = []any{Struct{1: int32(0), 2: descending, 3: false}}
	})
}

func TestAnOrderMayHoldAcrossPages(t *testing.T) {
	for name, data := range map[string][]byte{
		"ascending":  sortedPages(false, "ab", "cd", "de"),
		"descending": sortedPages(true, "ed", "cb", "ba"),
	} {
		if got := kinds(run(t, data).Faults); len(got) != 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnOrderThatBreaksBetweenPagesIsCaught(t *testing.T) {
	for name, data := range map[string][]byte{
		"ascending":  sortedPages(false, "ac", "bb"),
		"descending": sortedPages(true, "db", "cc"),
	} {
		if got := kinds(run(t, data).Faults); !slices.Equal(got, []string{"sorting_columns"}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
