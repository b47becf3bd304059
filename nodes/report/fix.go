package report

import (
	"fmt"
	"math"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/query"
)

const (
	// wantedGroups is how many row groups let a reader skip all but a twentieth.
	wantedGroups = 20
	// enoughGroups is the number from which sorting alone is advised, though smaller row groups would do more.
	enoughGroups = wantedGroups / 4
	// leastGain is the factor by which a change must cut the reading to be advised: it takes off a third.
	leastGain = 1.5
	// fewestGroupRows keeps advice from trading skipping for compression and a large footer.
	fewestGroupRows = 10_000
)

// fixes says, in sentences, what would let readers skip more for a filter.
func fixes(f *file.File, plan *query.Plan) []string {
	remedy := plan.Remedy
	read := plan.Funnel[query.Kept].RowGroups // by the best reader that loses no rows
	for _, r := range plan.Readings {
		if !r.MayLoseRows {
			read = min(read, len(r.RowGroups))
		}
	}
	switch {
	case slices.ContainsFunc(plan.Readings, func(r *query.Reading) bool { return r.MayLoseRows }):
		return []string{
			"Write the file again with pyarrow, DuckDB or Spark. `pqfs check` tells whether its statistics are true.",
		}
	case read == 0:
		return []string{"Nothing: no row group can hold a match."}
	case remedy.Column == nil:
		return []string{
			"No sort order would: the filter does not narrow any one column that has an order and is in no list.",
		}
	}
	var lines []string
	column := remedy.Column.Label()
	if remedy.Unbounded {
		lines = append(lines, "Write statistics for "+column+", and sort by it. "+
			"Without bounds, there is no telling how much that would leave.")
	} else {
		lines = append(lines, layoutFix(f, remedy, read, plan.Funnel[0].Bytes))
	}
	if remedy.OpenToNaN && slices.ContainsFunc(plan.Readings, func(r *query.Reading) bool { return r.MayLoseNaN }) {
		lines = append(lines, "Give "+column+" an upper bound too, as with between. "+
			"That rules out NaN, so Polars and pqfs skip as the others do.")
	}
	return lines
}

// layoutFix weighs sorting, and smaller row groups, against the row groups that are read today.
func layoutFix(f *file.File, remedy query.Remedy, read int, bytes int64) string {
	groups := len(f.RowGroups)
	column := remedy.Column.Label()
	leaves := func(groups int) string {
		left := remedy.GroupsLeft(groups)
		share := float64(left) / float64(groups)
		return fmt.Sprintf("That would leave about %s of %s, or %s.",
			number(left), counted(groups, "row group"), size(int64(share*float64(bytes))))
	}
	shareToday := float64(read) / float64(groups)
	helps := func(groups int) bool {
		return leastGain*float64(remedy.GroupsLeft(groups))/float64(groups) <= shareToday
	}
	groupRows := max(roundDown(f.Rows()/wantedGroups), fewestGroupRows)
	smaller := int((f.Rows() + groupRows - 1) / groupRows) // the number of row groups of that size
	switch {
	case helps(groups) && (groups >= enoughGroups || smaller <= groups):
		return fmt.Sprintf("Sort by %s before writing. %s", column, leaves(groups))
	case smaller > groups && helps(smaller):
		return fmt.Sprintf("Write row groups of %s rows, sorted by %s. %s", number(groupRows), column, leaves(smaller))
	case read < groups:
		return fmt.Sprintf("No other layout would: this one already keeps the matching values of %s together.", column)
	case remedy.Share > 0.5:
		return fmt.Sprintf("No other layout would: about %.0f%% of the rows may match, going by the bounds of %s.",
			100*remedy.Share, column)
	default:
		return "No other layout would: the file is too small to split further."
	}
}

// roundDown keeps a number's first digit.
func roundDown(n int64) int64 {
	unit := int64(math.Pow10(len(fmt.Sprint(n)) - 1))
	return n / unit * unit
}
