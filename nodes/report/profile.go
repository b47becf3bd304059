package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/facts"
	"pqfs/decode/analyze/profile"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// Profiles is a file's profile.txt.
func Profiles(profiles []*profile.Profile) []byte {
	return profileTable(profiles, "columns/NAME/profile.json has more.")
}

// DatasetProfiles is a dataset's.
func DatasetProfiles(profiles []*profile.Profile, coverage compare.Coverage) []byte {
	var p textReport
	p.coverage(coverage)
	if len(p.out) > 0 {
		p.line("")
	}
	const note = "ORDER follows the files in their order. A file that lacks a column has nulls in it."
	return append(p.out, profileTable(profiles, note)...)
}

func profileTable(profiles []*profile.Profile, note string) []byte {
	rows := [][]string{{"COLUMN", "VALUES", "NULLS", "DISTINCT", "MIN", "MAX", "ORDER", "HISTOGRAM OR MOST FREQUENT"}}
	var failures textReport
	for _, c := range profiles {
		if c.Err != nil {
			rows = append(rows, []string{c.Name, "?"})
			failures.paragraph("%s cannot be read: %s", c.Name, describe.Error(c.Err))
			continue
		}
		rows = append(rows, profileRow(c))
	}
	var p textReport
	p.table("lrrrllll", rows)
	p.paragraph("VALUES includes NULLS. A number after ~ is within 2%%. A histogram has equal steps from MIN to MAX.")
	p.line("%s", note)
	return append(p.out, failures.out...)
}

func profileRow(c *profile.Profile) []string {
	distinct := number(c.Distinct)
	if !c.Exact {
		distinct = "~" + distinct
	}
	return []string{
		c.Name,
		number(c.Entries),
		number(c.Nulls),
		distinct,
		short(c.Type, c.Least),
		short(c.Type, c.Greatest),
		cmp.Or(string(c.Order), "-"),
		distribution(c),
	}
}

// short spells a value for a table's cell.
func short(t schema.Type, raw []byte) string {
	const widest = 27 // a timestamp in microseconds
	if raw == nil {
		return "-"
	}
	return shortened(text.Brief(t, raw), widest)
}

func shortened(s string, widest int) string {
	if runes := []rune(s); len(runes) > widest {
		return string(runes[:widest-len(ellipsis)]) + ellipsis
	}
	return s
}

func distribution(c *profile.Profile) string {
	switch {
	case c.Histogram != nil && c.Distinct > 1:
		return sparkline(c.Histogram)
	case len(c.Frequent) > 0 && c.Frequent[0].Count > 1:
		first := c.Frequent[0]
		return short(c.Type, first.Value) + " " + percent(first.Count, c.Entries)
	default:
		return ""
	}
}

// sparkline leaves only an empty bin blank, so that outliers can be seen.
func sparkline(counts []int) string {
	bars := []rune(" ▁▂▃▄▅▆▇█")
	highest := max(slices.Max(counts), 1)
	line := make([]rune, len(counts))
	for i, count := range counts {
		line[i] = bars[(count*(len(bars)-1)+highest-1)/highest]
	}
	return string(line)
}

type profileJSON struct {
	Column        string          `json:"column"`
	Values        int64           `json:"values"`
	Nulls         int64           `json:"nulls"`
	NaNs          *int64          `json:"nans,omitempty"`
	Min           json.RawMessage `json:"min"`
	Max           json.RawMessage `json:"max"`
	BoundsAreCut  bool            `json:"bounds_truncated,omitempty"`
	Distinct      int64           `json:"distinct"`
	DistinctExact bool            `json:"distinct_exact"`
	Frequent      []frequentJSON  `json:"frequent"`
	Lengths       *lengthsJSON    `json:"lengths,omitempty"`
	Order         profile.Order   `json:"order,omitempty"`
}

type frequentJSON struct {
	Value json.RawMessage `json:"value"`
	Count int64           `json:"count"`
	IsCut bool            `json:"truncated,omitempty"`
}

type lengthsJSON struct {
	Min  int     `json:"min"`
	Max  int     `json:"max"`
	Mean float64 `json:"mean"`
}

// ProfileJSON is a column's profile.json.
func ProfileJSON(c *profile.Profile) ([]byte, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	t := c.Type
	document := profileJSON{
		Column:        c.Name,
		Values:        c.Entries,
		Nulls:         c.Nulls,
		Distinct:      c.Distinct,
		DistinctExact: c.Exact,
		Frequent:      []frequentJSON{},
		Order:         c.Order,
	}
	if t.IsFloat() {
		document.NaNs = &c.NaNs
	}
	if c.Least != nil {
		document.BoundsAreCut = max(len(c.Least), len(c.Greatest)) == facts.LongestKept
		document.Min = valueJSON(t, c.Least, len(c.Least) == facts.LongestKept)
		document.Max = valueJSON(t, c.Greatest, len(c.Greatest) == facts.LongestKept)
	}
	for _, f := range c.Frequent {
		spelt := valueJSON(t, f.Value, f.IsCut)
		document.Frequent = append(document.Frequent, frequentJSON{Value: spelt, Count: f.Count, IsCut: f.IsCut})
	}
	if present := c.Entries - c.Nulls; t.Physical == meta.ByteArray && present > 0 {
		mean := math.Round(100*float64(c.Bytes)/float64(present)) / 100
		document.Lengths = &lengthsJSON{Min: c.Shortest, Max: c.Longest, Mean: mean}
	}
	return JSON(document)
}

// valueJSON drops a character that was cut in two, so that the start of a string stays a string.
func valueJSON(t schema.Type, raw []byte, isCut bool) json.RawMessage {
	if isCut && schema.Strings.Has(t) {
		raw = bytes.ToValidUTF8(raw, nil)
	}
	return text.AppendBound(nil, t, raw)
}
