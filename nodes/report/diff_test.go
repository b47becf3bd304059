package report

import (
	"fmt"
	"strings"
	"testing"

	"pqfs/decode/analyze/compare"
)

func TestDiffsFitAScreenAndAreSafeOnIt(t *testing.T) {
	name := "\x1b[2J" + strings.Repeat("語", 90)
	big := compare.Totals{Files: 2, Rows: 9, RowGroups: 3, Bytes: 99, FooterBytes: 9, OtherBytes: 9}
	big.Writers = []string{name}
	big.Keys = []string{name}
	layout := &compare.LayoutDiff{B: big, Reordered: true, MetadataDiffers: true}
	records := &compare.RecordDiff{RowsA: 10, RowsB: 11, Differing: 5}
	causes := []compare.Cause{{What: "a"}, {What: "b"}, {What: "c"}, {What: "d", A: name, B: name}}
	for i := range 1000 {
		column := fmt.Sprint(name, i)
		layout.Schema = append(layout.Schema, compare.SchemaChange{Column: column, A: name, B: "int32"})
		layout.Columns = append(layout.Columns, compare.ColumnChange{Column: column, BytesB: 1, Causes: causes})
		records.Columns = append(records.Columns, compare.ColumnCount{Column: column, Rows: 5})
	}
	records.Schema = layout.Schema
	for range 8 {
		records.Examples = append(records.Examples, compare.Example{Path: name, A: name, B: name})
	}
	for _, out := range []string{string(LayoutDiff(layout)), string(RecordDiff(records))} {
		if strings.Count(out, "\n") > screenLines || strings.Contains(out, "\x1b") || !strings.Contains(out, " more)") {
			t.Errorf("got\n%s", out)
		}
		for line := range strings.SplitSeq(out, "\n") {
			if displayWidth(line) > screenColumns {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}
