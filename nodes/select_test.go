package nodes

import (
	"encoding/json"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/report"
)

func TestASelectionHasItsFieldsInItsOrder(t *testing.T) {
	v := openTestdata(t, "pyarrow")
	v.wants("select/tags,id/rows/7-8.jsonl", `{"tags":[4,5],"id":7}`+"\n"+`{"tags":[3,7],"id":8}`+"\n")
	const rows = "city,tags\nAlder,\"[4,5]\"\n"
	for _, below := range []string{"rows.csv", "rowgroups/0/rows.csv", "rowgroups/0/columns/city/pages/0/rows.csv"} {
		v.wants("select/city,tags/where/id=7/"+below, rows)
	}
	columns := v.names("select/tags,city/where/id=7/rowgroups/0/columns")
	if got := strings.Join(columns, " "); got != "tags.list.element city" {
		t.Errorf("the columns are %s", got)
	}
}

func TestASelectionDecompressesNoOtherColumn(t *testing.T) {
	pagesFor := func(paths ...string) int64 {
		v := openTestdata(t, "indexed")
		for _, at := range paths {
			v.cat(at)
		}
		return v.decompressed()
	}
	want := pagesFor("columns/word/values.csv", "columns/day/values.csv")
	for _, at := range []string{"select/day,word/rows/all.csv", "select/day/where/word like '%' or word is null/rows.csv"} {
		if got := pagesFor(at); got != want || want == 0 {
			t.Errorf("%s decompresses %d pages, want %d", at, got, want)
		}
	}
}

func TestASelectionsPlanCountsOnlyWhatIsRead(t *testing.T) {
	v := openTestdata(t, "indexed")
	var whole, selected report.Plan
	Must(0, json.Unmarshal([]byte(v.cat("where/id=7/plan.json")), &whole))
	Must(0, json.Unmarshal([]byte(v.cat("select/word/where/id=7/plan.json")), &selected))
	var stored, left int64
	for _, c := range whole.Columns {
		if c.Column == "id" || c.Column == "word" {
			stored += c.Bytes
			left += c.BytesLeft
		}
	}
	if selected.Funnel[0].Bytes != stored || selected.Readers["spark"].Bytes != left {
		t.Errorf("got %+v and %+v, want %d and %d bytes", selected.Funnel, selected.Readers, stored, left)
	}
}

func TestALongRowIsSelectedToo(t *testing.T) {
	type row struct{ First, Long, Last string }
	long := strings.Repeat("v", 3<<20)
	openBytes(t, Rows([]row{{"a", long, "z"}})).wants("select/Last,Long/rows/all.csv", "Last,Long\nz,"+long+"\n")
}

func TestAwkwardNamesCanBeSelected(t *testing.T) {
	var elements []Struct
	var chunks [][]Page
	for i, name := range []string{"a,b", "c/d", "x", "x", "README.txt"} {
		elements = append(elements, Leaf(name, meta.Required, meta.Int32))
		chunks = append(chunks, []Page{DataPage(1, meta.Plain, Ints(int32(i)))})
	}
	v := openBytes(t, Build(1, len(elements), elements, chunks...))
	v.wants("select/x~3,c%2Fd,a%2Cb/rows/0.csv", "x~3,c/d,\"a,b\"\n3,1,0\n")
	v.wants("select/README.txt,/rows/0.csv", "README.txt\n4\n")
	v.fails("select/x,a,b/rows/0.csv", `write "a,b" as "a%2Cb"`)
}

func TestABadSelectionNamesTheCause(t *testing.T) {
	v := openTestdata(t, "pyarrow")
	v.fails("select/id,fair/rows/0.csv", `there is no column "fair"; the nearest is "fare"`)
	v.fails("select/id,id/rows/0.csv", "named twice")
	v.fails("select/tags.list.element/rows/0.csv", `select all of "tags"`)
}
