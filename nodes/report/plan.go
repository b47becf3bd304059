package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/query"
)

// Plan is plan.json, and what plan.txt is written from.
type Plan struct {
	Filter    string                `json:"filter"`
	Readers   map[string]planReader `json:"readers"`
	Funnel    []planStage           `json:"funnel"`
	RowGroups []planGroup           `json:"row_groups"`
	Columns   []planColumn          `json:"columns"`
	Obstacles []obstacle            `json:"obstacles"`
	Fix       []string              `json:"fix"`

	readings    []*query.Reading
	fileColumns int
}

type planReader struct {
	Version     string   `json:"version"`
	RowGroups   []int    `json:"row_groups"`
	Bytes       int64    `json:"bytes"`
	SkipsBy     []string `json:"skips_by"`
	MayLoseRows bool     `json:"may_lose_rows"`
}

type planStage struct {
	After string `json:"after"`
	query.Amount
}

type planGroup struct {
	RowGroup  int              `json:"row_group"`
	Verdict   string           `json:"verdict"`
	SkippedBy string           `json:"skipped_by,omitempty"`
	NumRows   int64            `json:"num_rows"`
	RowsLeft  int64            `json:"rows_left"`
	Ranges    [][2]int64       `json:"row_ranges,omitempty"` // in the file; the last is included
	Evidence  []query.Evidence `json:"evidence"`
}

type planColumn struct {
	Column    string `json:"column"`
	Pages     int    `json:"pages"`
	PagesLeft int    `json:"pages_left"`
	Bytes     int64  `json:"bytes"`
	BytesLeft int64  `json:"bytes_left"`
}

// obstacle is why a stage skipped nothing for a test, in row groups that are left.
type obstacle struct {
	Test      string `json:"test"`
	Stage     string `json:"stage"`
	Why       string `json:"why"`
	RowGroups int    `json:"row_groups"`
}

// NewPlan lays a plan out.
func NewPlan(f *file.File, filter string, plan *query.Plan) *Plan {
	p := &Plan{Filter: filter, RowGroups: []planGroup{}, Columns: []planColumn{}, Obstacles: []obstacle{}}
	p.fileColumns = len(f.Schema.Columns)
	p.addReaders(plan.Readings)
	p.Fix = fixes(f, plan)
	for i, amount := range plan.Funnel {
		after := "nothing"
		if i > 0 {
			after = query.Stage(i - 1).String()
		}
		p.Funnel = append(p.Funnel, planStage{after, amount})
	}
	for _, v := range plan.Verdicts {
		g := planGroup{
			RowGroup: v.Group,
			Verdict:  "read",
			NumRows:  f.RowsIn(v.Group),
			RowsLeft: v.Rows.Rows(),
			Evidence: append([]query.Evidence{}, v.Evidence...), // never nil, which JSON would show as null
		}
		if v.SkippedBy != query.Kept {
			g.Verdict = "skipped"
			g.SkippedBy = v.SkippedBy.String()
		} else {
			p.addObstacles(v.Evidence)
		}
		first := f.FirstRow(v.Group)
		for _, span := range v.Rows {
			g.Ranges = append(g.Ranges, [2]int64{first + span.From, first + span.To - 1})
		}
		p.RowGroups = append(p.RowGroups, g)
	}
	for _, c := range plan.Columns {
		p.Columns = append(p.Columns, planColumn{
			Column:    c.Column.Label(),
			Pages:     c.Whole.Pages,
			PagesLeft: c.Left.Pages,
			Bytes:     c.Whole.Bytes,
			BytesLeft: c.Left.Bytes,
		})
	}
	return p
}

func (p *Plan) addReaders(readings []*query.Reading) {
	p.readings = readings
	p.Readers = map[string]planReader{}
	for _, r := range readings {
		reader := planReader{Version: r.Version, RowGroups: r.RowGroups, Bytes: r.Bytes, MayLoseRows: r.MayLoseRows}
		reader.SkipsBy = []string{}
		for _, stage := range r.SkipsBy {
			reader.SkipsBy = append(reader.SkipsBy, stage.String())
		}
		p.Readers[r.Key] = reader
	}
}

func (p *Plan) addObstacles(evidence []query.Evidence) {
	for _, e := range evidence {
		if e.Obstacle != "" {
			met := obstacle{Test: e.Test, Stage: e.Stage, Why: e.Obstacle, RowGroups: 1}
			p.Obstacles = addObstacle(p.Obstacles, met)
		}
	}
}

func addObstacle(known []obstacle, o obstacle) []obstacle {
	isSame := func(k obstacle) bool { return k.Test == o.Test && k.Stage == o.Stage && k.Why == o.Why }
	i := slices.IndexFunc(known, isSame)
	if i < 0 {
		return append(known, o)
	}
	known[i].RowGroups += o.RowGroups
	return known
}

// Text is plan.txt.
func (p *Plan) Text() []byte {
	var out textReport
	out.line("filter: %s", p.Filter)
	if len(p.Columns) < p.fileColumns {
		out.line("pages and bytes: only those of the selected columns and the filter's, %s of %s",
			number(len(p.Columns)), number(p.fileColumns))
	}
	p.writeReaders(&out)
	p.writeFunnel(&out, "in the file")
	p.writeObstacles(&out)
	p.writeColumns(&out)
	p.writeVerdicts(&out)
	out.paragraph("What would help:")
	for _, fix := range p.Fix {
		out.line("  %s", fix)
	}
	return out.out
}

// whole is all that the file holds, and left is what the last stage leaves of it.
func (p *Plan) whole() query.Amount { return p.Funnel[0].Amount }
func (p *Plan) left() query.Amount  { return p.Funnel[len(p.Funnel)-1].Amount }

func (p *Plan) writeFunnel(out *textReport, whole string) {
	rows := [][]string{{"LEFT FOR PQFS", "ROW GROUPS", "PAGES", "ROWS", "BYTES", "SHARE"}}
	for i, s := range p.Funnel {
		name := "after " + s.After
		if i == 0 {
			name = whole
		}
		share := percent(s.Bytes, p.whole().Bytes)
		cells := []string{name, number(s.RowGroups), number(s.Pages), number(s.Rows), number(s.Bytes), share}
		rows = append(rows, cells)
	}
	out.section("lrrrrr", rows)
}

func (p *Plan) writeObstacles(out *textReport) {
	if len(p.Obstacles) == 0 {
		return
	}
	if p.left().Rows == p.whole().Rows {
		out.paragraph("Why pqfs skips nothing:")
	} else {
		out.paragraph("Why pqfs skips no more:")
	}
	for _, o := range p.Obstacles {
		out.line("  %s: %s: %s (%s)", o.Test, o.Stage, o.Why, counted(o.RowGroups, "row group"))
	}
}

func (p *Plan) writeColumns(out *textReport) {
	rows := [][]string{{"COLUMN", "PAGES", "LEFT", "BYTES", "LEFT", "SHARE OF WHAT IS LEFT"}}
	for _, c := range p.Columns {
		share := percent(c.BytesLeft, p.left().Bytes)
		cells := []string{c.Column, number(c.Pages), number(c.PagesLeft), number(c.Bytes), number(c.BytesLeft), share}
		rows = append(rows, cells)
	}
	out.section("lrrrrr", rows)
}

func (p *Plan) writeVerdicts(out *textReport) {
	rows := [][]string{{"ROW GROUP", "VERDICT", "EVIDENCE"}}
	for _, g := range p.RowGroups {
		verdict := fmt.Sprintf("read %s of %s rows", number(g.RowsLeft), number(g.NumRows))
		if g.SkippedBy != "" {
			verdict = "skipped by " + g.SkippedBy
		}
		var evidence []string
		for i, e := range g.Evidence {
			if i > 0 && g.Evidence[i-1].Test == e.Test {
				evidence = append(evidence, e.Detail)
			} else {
				evidence = append(evidence, e.Test+": "+e.Detail)
			}
		}
		rows = append(rows, []string{fmt.Sprint(g.RowGroup), verdict, strings.Join(evidence, "; ")})
	}
	out.section("rll", rows)
}

func (p *Plan) writeReaders(out *textReport) {
	whole := p.whole()
	rows := [][]string{{"READER", "READS ROW GROUPS", "BYTES", "SHARE", "SKIPS BY"}}
	for _, r := range p.readings {
		groups := fmt.Sprintf("%s of %s", number(len(r.RowGroups)), number(whole.RowGroups))
		if len(r.RowGroups) > 0 && len(r.RowGroups) < whole.RowGroups {
			groups += " (" + ranges(r.RowGroups) + ")"
		}
		rows = append(rows,
			[]string{r.Name + " " + r.Version, groups, number(r.Bytes), percent(r.Bytes, whole.Bytes), skipsBy(r)})
	}
	out.section("llrrl", rows)
}

func skipsBy(r *query.Reading) string {
	means := cmp.Or(joined(r.SkipsBy, ", "), "nothing")
	if r.UsesDictionaries && len(r.RowGroups) > 0 {
		means += "; dictionaries may spare it more"
	}
	if r.MaySkipMore && len(r.RowGroups) > 0 {
		means += "; it is only assumed to skip nothing for the pattern"
	}
	switch {
	case r.MayLoseRows:
		means += "; it may lose rows, as " + query.Unproved
	case r.MayLoseNaN:
		means += "; it leaves out any NaN in what it skips"
	}
	return means
}
