package query_test

import (
	"slices"
	"testing"

	. "pqfs/decode/pqtest"
	"pqfs/decode/query"
)

func plan(t *testing.T, data []byte, expr string) *query.Plan {
	f := Open(data)
	return Must(query.NewPlan(t.Context(), f, Must(bind(expr, f)), f.Schema.Columns))
}

// The readers themselves are run by scripts/prove_readers.py.
func TestOnlySparkGoesByThePageIndex(t *testing.T) {
	p := plan(t, Read("indexed.parquet"), "id between 210 and 240")
	for _, r := range p.Readings {
		wantBytes := p.Funnel[query.PageIndex].Bytes
		if r.Key == "spark" {
			wantBytes = p.Funnel[query.Kept].Bytes
		}
		if !slices.Equal(r.RowGroups, []int{1}) || r.Bytes != wantBytes || r.MayLoseRows {
			t.Errorf("%s: %+v", r.Key, r)
		}
	}
}

func TestReadersMayLoseRowsWhereTheWriterIsNotProved(t *testing.T) {
	data := Edit(Read("indexed.parquet"), func(e *Editor) { e.Footer[6] = "parquet.js" })
	for _, r := range plan(t, data, "id=5").Readings {
		if !slices.Equal(r.RowGroups, []int{0}) || !r.MayLoseRows {
			t.Errorf("%s: %+v", r.Key, r)
		}
	}
}

func TestTheRemedyNamesTheColumnThatIsNarrowedMost(t *testing.T) {
	// id counts from 0 to 599.
	remedy := plan(t, Read("indexed.parquet"), "flag=true and id>=100 and id<160").Remedy
	if remedy.Column.Name != "id" || remedy.Share < 0.09 || remedy.Share > 0.11 || remedy.GroupsLeft(100) > 11 {
		t.Errorf("%+v", remedy)
	}
	if remedy := plan(t, Read("indexed.parquet"), "flag=true or id=5").Remedy; remedy.Column != nil {
		t.Errorf("no one column helps an OR of two: %+v", remedy)
	}
}
