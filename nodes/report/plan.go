package report

import (
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/prune"
)

// Plan is plan.json, and what plan.txt is written from.
type Plan struct {
	Filter    string       `json:"filter"`
	Funnel    []planStage  `json:"funnel"`
	RowGroups []planGroup  `json:"row_groups"`
	Columns   []planColumn `json:"columns"`
	Obstacles []obstacle   `json:"obstacles"`
}

type planStage struct {
	After string `json:"after"`
	prune.Amount
}

type planGroup struct {
	RowGroup  int              `json:"row_group"`
	Verdict   string           `json:"verdict"`
	SkippedBy string           `json:"skipped_by,omitempty"`
	NumRows   int64            `json:"num_rows"`
	RowsLeft  int64            `json:"rows_left"`
	Ranges    [][2]int64       `json:"row_ranges,omitempty"` // in the file; the last is included
	Evidence  []prune.Evidence `json:"evidence"`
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
func NewPlan(f *file.File, filter string, plan *prune.Plan) *Plan {
	p := &Plan{Filter: filter, RowGroups: []planGroup{}, Columns: []planColumn{}, Obstacles: []obstacle{}}
	for i, amount := range plan.Funnel {
		after := "nothing"
		if i > 0 {
			after = prune.Stage(i - 1).String()
		}
		p.Funnel = append(p.Funnel, planStage{after, amount})
	}
	for _, v := range plan.Verdicts {
		g := planGroup{RowGroup: v.Group, Verdict: "read", NumRows: f.RowsIn(v.Group), RowsLeft: v.Rows.Rows(), Evidence: append([]prune.Evidence{}, v.Evidence...)}
		if v.SkippedBy != prune.Kept {
			g.Verdict, g.SkippedBy = "skipped", v.SkippedBy.String()
		} else {
			p.addObstacles(v.Evidence)
		}
		for _, span := range v.Rows {
			g.Ranges = append(g.Ranges, [2]int64{f.FirstRow(v.Group) + span.From, f.FirstRow(v.Group) + span.To - 1})
		}
		p.RowGroups = append(p.RowGroups, g)
	}
	for _, c := range plan.Columns {
		p.Columns = append(p.Columns, planColumn{c.Column.Folder(), c.Whole.Pages, c.Left.Pages, c.Whole.Bytes, c.Left.Bytes})
	}
	return p
}

func (p *Plan) addObstacles(evidence []prune.Evidence) {
	for _, e := range evidence {
		if e.Obstacle == "" {
			continue
		}
		i := slices.IndexFunc(p.Obstacles, func(o obstacle) bool { return o.Test == e.Test && o.Stage == e.Stage && o.Why == e.Obstacle })
		if i < 0 {
			i, p.Obstacles = len(p.Obstacles), append(p.Obstacles, obstacle{Test: e.Test, Stage: e.Stage, Why: e.Obstacle})
		}
		p.Obstacles[i].RowGroups++
	}
}

// Text is plan.txt.
func (p *Plan) Text() []byte {
	var out page
	out.line("filter: %s", p.Filter)
	whole := p.Funnel[0]
	rows := [][]string{{"LEFT", "ROW GROUPS", "PAGES", "ROWS", "BYTES", "SHARE"}}
	for i, s := range p.Funnel {
		name := "after " + s.After
		if i == 0 {
			name = "in the file"
		}
		rows = append(rows, []string{name, number(s.RowGroups), number(s.Pages), number(s.Rows), number(s.Bytes), percent(s.Bytes, whole.Bytes)})
	}
	out.section("lrrrrr", rows)

	if len(p.Obstacles) > 0 {
		if p.Funnel[len(p.Funnel)-1].Rows == whole.Rows {
			out.paragraph("Nothing can be skipped:")
		} else {
			out.paragraph("Why no more can be skipped:")
		}
		for _, o := range p.Obstacles {
			out.line("  %s: %s: %s (%s)", o.Test, o.Stage, o.Why, counted(o.RowGroups, "row group"))
		}
	}

	rows = [][]string{{"COLUMN", "PAGES", "LEFT", "BYTES", "LEFT", "SHARE OF WHAT IS LEFT"}}
	for _, c := range p.Columns {
		rows = append(rows, []string{c.Column, number(c.Pages), number(c.PagesLeft), number(c.Bytes), number(c.BytesLeft), percent(c.BytesLeft, p.Funnel[len(p.Funnel)-1].Bytes)})
	}
	out.section("lrrrrr", rows)

	rows = [][]string{{"ROW GROUP", "VERDICT", "EVIDENCE"}}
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
	return out.out
}
