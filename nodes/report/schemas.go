package report

import (
	"cmp"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/findings"
	"pqfs/nodes/describe"
)

// Schemas is a dataset's schemas.txt.
func Schemas(s *compare.Schemas, coverage compare.Coverage) []byte {
	var p textReport
	p.line("%s in %s", counted(len(s.Groups), "schema"), counted(s.All.Files, "file"))
	p.coverage(coverage)
	var differing, common []string
	for _, c := range s.Columns {
		types := s.Types(c)
		switch {
		case len(types) > 1:
			differing = append(differing, c.Name+": "+findings.Drift(types))
		case c.IsKey:
			common = append(common, c.Name+": "+types[0].Type+", a partition key")
		default:
			common = append(common, c.Name+": "+types[0].Type)
		}
	}
	p.list("Columns that differ", differing)
	if len(s.Groups) > 1 {
		p.schemaGroups(s.Groups)
	}
	if s.Reordered.Files > 0 {
		p.paragraph("The same columns are in another order in %s; the first is %s.",
			counted(s.Reordered.Files, "file"), s.Reordered.First)
	}
	p.list("Columns that every file has alike", common)
	return p.out
}

func (p *textReport) list(title string, lines []string) {
	if len(lines) > 0 {
		p.paragraph("%s", title)
	}
	for _, line := range lines {
		p.line("  %s", line)
	}
}

func (p *textReport) schemaGroups(groups []*compare.SchemaGroup) {
	const mostListed = 100
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b *compare.SchemaGroup) int { return cmp.Compare(b.Files, a.Files) })
	rows := [][]string{{"SCHEMA", "FILES", "ROWS", "COLUMNS", "FIRST FILE"}}
	for i, g := range groups[:min(len(groups), mostListed)] {
		rows = append(rows, []string{number(i + 1), number(g.Files), number(g.Rows), number(g.Columns), g.First})
	}
	p.section("rrrrl", rows)
	if len(groups) > mostListed {
		p.line("... and %s more", number(len(groups)-mostListed))
	}
}

// coverage keeps a report on some of a dataset's files from passing for one on all.
func (p *textReport) coverage(c compare.Coverage) {
	if c.LeftOut > 0 {
		p.line("left out: %s", leftOut(c))
	}
	if c.HasDeletes {
		p.line("deleted rows: counted, as the files still hold them")
	}
}

func leftOut(c compare.Coverage) string {
	which := c.First
	if c.LeftOut > 1 {
		which = "the first is " + which
	}
	return counted(c.LeftOut, "file") + " that cannot be read; " + which + ": " + describe.Error(c.FirstErr)
}
