package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/analyze/findings"
	"pqfs/decode/analyze/layout"
	"pqfs/nodes/describe"
)

// withPaths gives advice that knows the tree's paths.
func withPaths(found []findings.Finding) []findings.Finding {
	for i := range found {
		if found[i].NeedsMeasuring {
			found[i].Advice += " reports/tuning.txt measures what is best."
		}
	}
	return found
}

// withSettings is withPaths for reports that have one field for the advice and its setting.
func withSettings(found []findings.Finding) []findings.Finding {
	for i, f := range withPaths(found) {
		if f.How != "" {
			found[i].Advice += " " + f.How
		}
	}
	return found
}

func findWhole(ctx context.Context, s *layout.Survey) ([]findings.Finding, error) {
	found, err := findings.Find(ctx, s)
	return withSettings(found), err
}

// FindingsJSON is findings.json. It leaves nothing out.
func FindingsJSON(ctx context.Context, s *layout.Survey) ([]byte, error) {
	found, err := findWhole(ctx, s)
	if err != nil {
		return nil, err
	}
	return JSON(found)
}

// DatasetFindingsJSON is a dataset's findings.json.
func DatasetFindingsJSON(_ context.Context, d *findings.Dataset) ([]byte, error) {
	return JSON(withSettings(d.Find()))
}

// Findings is findings.txt.
func Findings(ctx context.Context, s *layout.Survey) ([]byte, error) {
	found, err := findings.Find(ctx, s)
	if err != nil {
		return nil, err
	}
	var p textReport
	p.findings(found, s.File.Source.Size(), len(s.File.RowGroups))
	p.unmeasured(s)
	return p.out, nil
}

// DatasetFindings is a dataset's findings.txt. What it leaves out is a finding, unreadable-parts.
func DatasetFindings(_ context.Context, d *findings.Dataset) ([]byte, error) {
	var p textReport
	p.findings(d.Find(), d.Schemas.All.Bytes, 0)
	if some := d.Incomplete; some.LeftOut > 0 {
		p.paragraph("Incomplete for some chunks of %s; the first is %s: %s",
			counted(some.LeftOut, "file"), some.First, describe.Error(some.FirstErr))
	}
	return p.out, nil
}

// findings names a finding's row groups if they are fewer than rowGroups. The overview in cmd/pqfs reads its
// paragraphs, and the words "Too small to matter" and ", the worst ".
func (p *textReport) findings(found []findings.Finding, bytes int64, rowGroups int) {
	entries, minor := entriesOf(withPaths(found), bytes)
	p.entryCounts(entries)
	for _, e := range entries {
		p.entry(e, rowGroups)
	}
	if len(minor) > 0 {
		p.paragraph("Too small to matter here, and only in findings.json: %s.", strings.Join(minor, ", "))
	}
}

// entry is all the findings of one rule, worst first.
type entry struct {
	findings []findings.Finding
	findings.Rank
}

func (e *entry) worst() findings.Finding { return e.findings[0] }

// entriesOf groups findings by rule, worst first. Of notes with little at stake it returns only the rules' names.
func entriesOf(found []findings.Finding, fileSize int64) (entries []*entry, minor []string) {
	const fewestBytes, smallestShare = 64 << 10, 100 // a hundredth of the file
	var all []*entry
	byRule := map[string]*entry{}
	for _, f := range found {
		e := byRule[f.Rule]
		if e == nil {
			e = &entry{Rank: findings.Rank{Severity: f.Severity}}
			byRule[f.Rule] = e
			all = append(all, e)
		}
		e.findings = append(e.findings, f)
		e.Bytes += f.Bytes
	}
	slices.SortStableFunc(all, func(a, b *entry) int { return a.Compare(b.Rank) })
	for _, e := range all {
		if e.Severity == findings.Note && e.Bytes < max(fewestBytes, fileSize/smallestShare) {
			minor = append(minor, e.worst().Rule)
		} else {
			entries = append(entries, e)
		}
	}
	return entries, minor
}

func (p *textReport) entryCounts(entries []*entry) {
	warnings := 0
	for _, e := range entries {
		if e.Severity == findings.Warning {
			warnings++
		}
	}
	p.line("%s, %s", counted(warnings, "warning"), counted(len(entries)-warnings, "note"))
}

func (p *textReport) entry(e *entry, rowGroups int) {
	const mostNamed = 3
	worst := e.worst()
	named := e.findings[:min(len(e.findings), mostNamed)]
	var where string
	if worst.Column != "" {
		where = " in " + counted(len(e.findings), "column")
	}
	if len(named) < len(e.findings) {
		where += fmt.Sprintf(", the worst %d below", len(named))
	}
	p.paragraph("%s: %s (%s at stake%s)", worst.Severity, worst.Rule, size(e.Bytes), where)
	var rows [][]string
	for _, f := range named {
		if len(f.RowGroups) > 0 && len(f.RowGroups) < rowGroups {
			f.Evidence += " (" + groupsNoun(f.RowGroups) + " " + ranges(f.RowGroups) + ")"
		}
		if f.Column == "" {
			rows = append(rows, []string{"", f.Evidence})
		} else {
			rows = append(rows, []string{"", f.Column, f.Evidence})
		}
	}
	p.table("lll", rows)
	p.line("  -> %s", worst.Advice)
	if worst.How != "" {
		p.line("     %s", worst.How)
	}
}

func groupsNoun(groups []int) string {
	if len(groups) == 1 {
		return "row group"
	}
	return "row groups"
}
