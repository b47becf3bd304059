// Package findings says what about a file's layout makes it big or slow, and which setting fixes it.
package findings

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pqfs/decode/analyze/layout"
)

// The severities, worst first.
const (
	Warning = "warning" // it costs every reader, or breaks some
	Note    = "note"    // it matters for some uses
)

// Finding is one rule's result for the file, or for one column.
type Finding struct {
	Rule      string `json:"rule"`
	Severity  string `json:"severity"`
	Column    string `json:"column,omitempty"`
	RowGroups []int  `json:"row_groups,omitempty"`
	Evidence  string `json:"evidence"`
	Advice    string `json:"advice"`

	bytes int64 // affected, to rank findings of one severity
}

// rule has either a file or a column function. Both return nil if the rule does not fire.
type rule struct {
	name   string
	file   func(*layout.Survey) *Finding
	column func(subject) *Finding
	advice advice
}

// subject is the column that a rule is looking at.
type subject struct {
	*layout.Column
	survey *layout.Survey
	// falsePositives is the rate of each chunk's bloom filter.
	falsePositives []float64
}

// advice says what to do, and the setting for it in each writer.
type advice struct{ what, pyarrow, spark, duckdb, polars string }

func (a advice) forWriter(createdBy string) string {
	for _, w := range []struct{ mark, name, setting string }{
		{mark: "parquet-cpp", name: "pyarrow", setting: a.pyarrow}, {mark: "parquet-mr", name: "Spark", setting: a.spark}, {mark: "duckdb", name: "DuckDB", setting: a.duckdb}, {mark: "polars", name: "Polars", setting: a.polars},
	} {
		switch {
		case !strings.HasPrefix(strings.ToLower(createdBy), w.mark):
		case w.setting == "":
			return a.what + " " + w.name + " has no setting for it; pyarrow has " + a.pyarrow + "."
		default:
			return a.what + " In " + w.name + ": " + w.setting + "."
		}
	}
	return a.what
}

// Find applies every rule, and returns the findings worst first.
func Find(ctx context.Context, s *layout.Survey) ([]Finding, error) {
	found := []Finding{}
	add := func(r rule, f *Finding, column string, bytes int64) {
		if f != nil {
			f.Rule = r.name
			f.Column = column
			f.Advice = r.advice.forWriter(s.File.CreatedBy)
			f.bytes = bytes
			found = append(found, *f)
		}
	}
	for _, r := range rules {
		if r.file != nil {
			add(r, r.file(s), "", s.File.Source.Size())
		}
	}
	for i := range s.Columns {
		c := subject{Column: &s.Columns[i], survey: s}
		var err error
		if c.falsePositives, err = c.FalsePositives(ctx, s.File); err != nil {
			return nil, err
		}
		for _, r := range rules {
			if r.column != nil {
				add(r, r.column(c), c.Label(), c.Compressed)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.bytes, a.bytes))
	})
	return found, nil
}
