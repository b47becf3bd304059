package report

import (
	"context"
	"slices"

	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/parallel"
	"pqfs/decode/text"
)

// mapData is what the map's script draws. Its bytes are those of the survey's tiles, so they add up to the size.
type mapData struct {
	Size      int64            `json:"size"`
	Writer    string           `json:"writer"`
	GroupRows []int64          `json:"groupRows"`
	Bytes     map[string]int64 `json:"bytes"` // by kind
	Schema    int              `json:"schemaBytes"`
	KeyValues int              `json:"keyValueBytes"`
	Columns   []*mapColumn     `json:"columns"`
	Findings  []mapFinding     `json:"findings"`
	Minor     []string         `json:"minorRules"`
}

// mapFinding is all the findings of one rule.
type mapFinding struct {
	Rule     string    `json:"rule"`
	Severity string    `json:"severity"`
	Bytes    int64     `json:"bytes"`
	Advice   string    `json:"advice"`
	How      string    `json:"how"`
	Count    int       `json:"count"`
	Cases    []mapCase `json:"cases"` // the worst
}

type mapCase struct {
	Evidence string   `json:"evidence"`
	Place    mapPlace `json:"place"`
}

// mapPlace is a place as map/place.js has it.
type mapPlace struct {
	Level  string `json:"level"`
	Group  int    `json:"group"`
	Column int    `json:"column"`
	Page   int    `json:"page"` // among all the chunk's pages, with its dictionary
}

func newMapData(ctx context.Context, s *layout.Survey) (*mapData, error) {
	d := &mapData{
		Size:      s.File.Source.Size(),
		Writer:    text.Printable(s.File.CreatedBy),
		GroupRows: make([]int64, len(s.File.RowGroups)),
		Bytes:     map[string]int64{},
		Schema:    s.File.Sizes.Schema,
		KeyValues: s.File.Sizes.KeyValues,
		Columns:   make([]*mapColumn, len(s.Columns)),
		Findings:  []mapFinding{},
	}
	for group := range d.GroupRows {
		d.GroupRows[group] = s.File.RowsIn(group)
	}
	for kind := range layout.NumKinds {
		d.Bytes[kind.String()] = s.Bytes[kind]
	}
	err := parallel.Each(len(s.Columns), s.File.Workers(), func(i int) (err error) {
		d.Columns[i], err = newMapColumn(ctx, s, &s.Columns[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, tile := range s.Tiles {
		if tile.Column != layout.None {
			d.Columns[tile.Column].Chunks.addTile(tile)
		}
	}
	return d, d.addFindings(ctx, s)
}

func (d *mapData) addFindings(ctx context.Context, s *layout.Survey) error {
	const mostCases = 50
	found, err := findings.Find(ctx, s)
	if err != nil {
		return err
	}
	var entries []*entry
	entries, d.Minor = entriesOf(withPaths(found), d.Size)
	for _, e := range entries {
		shown := mapFinding{
			Rule:     e.worst().Rule,
			Severity: e.Severity,
			Bytes:    e.Bytes,
			Advice:   text.Printable(e.worst().Advice),
			How:      text.Printable(e.worst().How),
			Count:    len(e.findings),
		}
		for _, f := range e.findings[:min(len(e.findings), mostCases)] {
			shown.Cases = append(shown.Cases, mapCase{text.Printable(f.Evidence), d.placeOf(f, s)})
		}
		d.Findings = append(d.Findings, shown)
	}
	return nil
}

func (d *mapData) placeOf(f findings.Finding, s *layout.Survey) mapPlace {
	place := mapPlace{Column: f.ColumnIndex}
	if len(f.RowGroups) > 0 {
		place.Group = f.RowGroups[0]
	}
	switch {
	case f.Spot == findings.InFooter:
		place.Level = "footer"
	case f.Spot == findings.InUnclaimedBytes:
		place.Level = "unclaimed"
	case f.Spot != findings.Anywhere:
		place.Level = "page"
		place.Page = d.Columns[place.Column].pageAt(f.Spot, &s.Columns[place.Column].Chunks[place.Group])
	case f.Column == "" && f.RowGroups == nil:
		place.Level = "file"
	case f.Column == "":
		place.Level = "group"
	case len(f.RowGroups) == 0 || len(f.RowGroups) == len(d.GroupRows):
		place.Level = "column"
	default:
		place.Level = "chunk"
	}
	return place
}

// pageAt returns the position of a finding's page among all of a chunk's.
func (c *mapColumn) pageAt(spot findings.Spot, chunk *layout.Chunk) int {
	first := c.Chunks.FirstPage[chunk.Group]
	position := 0 // the dictionary's
	switch spot {
	case findings.InFallbackPage:
		position = slices.Index(c.Pages.Number[first:], chunk.FallbackPage)
	case findings.InLargestPage:
		position = slices.Index(c.Pages.Uncompressed[first:], chunk.LargestPage)
	}
	return max(position, 0)
}
