package report

import (
	"bytes"
	"context"
	_ "embed" // the page
	"encoding/json"

	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/text"
)

//go:embed map.html
var mapPage []byte

// mapData is what the script in map.html draws.
type mapData struct {
	Size     int64              `json:"size"`
	Writer   string             `json:"writer"`
	Rows     []int64            `json:"rows"` // of each row group
	Kinds    []string           `json:"kinds"`
	Tiles    []int64            `json:"tiles"` // length, kind, row group, column, page; then the next
	Columns  []mapColumn        `json:"columns"`
	Findings []findings.Finding `json:"findings"`
}

type mapColumn struct {
	Name   string  `json:"name"`
	Type   string  `json:"type"`
	Bytes  int64   `json:"bytes"`
	Codecs string  `json:"codecs"`
	Ranges [][]any `json:"ranges"` // row group, the ranks of its bounds, and their text
}

func newMapColumn(c *layout.Column) mapColumn {
	column := mapColumn{
		Name:   c.Label(),
		Type:   c.PhysicalName() + " " + c.Annotation(),
		Bytes:  c.Total(),
		Codecs: joined(c.Codecs, " "),
		Ranges: [][]any{},
	}
	for n, group := range c.Groups((*layout.Chunk).HoldsValues) {
		bounds := c.Chunks[group].Bounds
		if !bounds.Known() {
			continue
		}
		ranks := c.Spread.Ranks[n]
		low := text.Brief(c.Type, bounds.Min)
		high := text.Brief(c.Type, bounds.Max)
		column.Ranges = append(column.Ranges, []any{group, ranks[0], ranks[1], low, high})
	}
	return column
}

// Map is map.html.
func Map(ctx context.Context, s *layout.Survey) ([]byte, error) {
	found, err := findWhole(ctx, s)
	if err != nil {
		return nil, err
	}
	data := mapData{
		Size:     s.File.Source.Size(),
		Writer:   text.Printable(s.File.CreatedBy),
		Rows:     []int64{},
		Columns:  []mapColumn{},
		Findings: found,
	}
	for kind := range layout.NumKinds {
		data.Kinds = append(data.Kinds, kind.String())
	}
	for group := range s.File.RowGroups {
		data.Rows = append(data.Rows, s.File.RowsIn(group))
	}
	for _, t := range s.Tiles {
		data.Tiles = append(data.Tiles, t.Length, int64(t.Kind), int64(t.Group), int64(t.Column), int64(t.Page))
	}
	for i := range s.Columns {
		data.Columns = append(data.Columns, newMapColumn(&s.Columns[i]))
	}
	encoded, err := json.Marshal(data) // it escapes <, so no name can end the script element
	return bytes.Replace(mapPage, []byte("@DATA@"), encoded, 1), err
}
