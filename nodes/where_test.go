package nodes

import (
	"fmt"
	"strings"
	"testing"
)

// In indexed.parquet, id counts the rows. A row group has 200 rows, and a page 50.
func TestEverythingUnderAFilterHonoursIt(t *testing.T) {
	v := openTestdata(t, "indexed")
	const filter = "where/id in (210, 399)/"
	matching := v.cat("rows/210.csv") + strings.SplitAfterN(v.cat("rows/399.csv"), "\n", 2)[1]
	v.wants(filter+"rows.csv", matching)
	v.wants(filter+"rowgroups/1/rows.csv", matching)
	v.wants(filter+"rowgroups/1/columns/id/pages/3/rows.jsonl", v.cat("rows/399.jsonl"))

	var pagesLeft strings.Builder
	for id := range 400 {
		if id >= 200 && id < 250 || id >= 350 {
			fmt.Fprintln(&pagesLeft, id)
		}
	}
	v.wants(filter+"rowgroups/1/columns/id/values.csv", "id\n"+pagesLeft.String())
	if listed := v.cat(filter + "rowgroups/1/columns/id/pages.csv"); strings.Count(listed, "DATA_PAGE") != 2 {
		t.Errorf("pages.csv:\n%s", listed)
	}
}

func TestAMatchAtTheEdgeOfARowGroupLeavesNoNeighbour(t *testing.T) {
	v := openTestdata(t, "indexed")
	for filter, want := range map[string]string{"id=199": "0", "id=200": "1", "id=399": "1", "id=400": "2"} {
		if got := strings.Join(v.names("where/"+filter+"/rowgroups"), " "); got != want {
			t.Errorf("%s leaves the row groups %s, want %s", filter, got, want)
		}
	}
}

func TestRowsAreFoundDespiteFalseStatistics(t *testing.T) {
	for _, c := range []struct {
		name, filter string
		rows         int
	}{
		{"polars-decimal", "amount<0", 1},
		{"index-max-cut", "url=shop%2Faisle%2Fseven%2Fitem05", 1},
		{"null-count-zero-arrow4", "word is null", 20},
	} {
		found := openTestdata(t, "cases/"+c.name).cat("where/" + c.filter + "/rows.jsonl")
		if strings.Count(found, "\n") != c.rows {
			t.Errorf("%s: got\n%s", c.name, found)
		}
	}
}

func TestAPlanWarnsOfReadersThatLoseRows(t *testing.T) {
	plan := openTestdata(t, "cases/polars-decimal").cat("where/amount<0/plan.txt")
	if _, line, _ := strings.Cut(plan, "DuckDB"); !strings.Contains(strings.Split(line, "\n")[0], "may lose rows") {
		t.Error(plan)
	}
}
