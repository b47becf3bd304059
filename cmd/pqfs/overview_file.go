package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"pqfs/decode/base/fault"
)

// How much of each part is shown. Together they make about a screen and a half.
const (
	shownColumns  = 14
	shownRows     = 5
	shownFindings = 3
	shownSalvage  = 16 // lines
)

const (
	summaryPath  = "reports/summary.txt"
	headPath     = "rows/head.txt"
	findingsPath = "reports/findings.txt"
	salvagePath  = "salvage.txt"
)

func (o *overview) file(ctx context.Context) {
	if o.settings.Salvage || o.settings.Like != "" {
		o.salvaged(ctx)
		if _, _, err := o.follow(ctx, components(summaryPath)); err != nil { // no table was recovered
			o.try("ls -R", "", "what survives")
			return
		}
	}
	o.summary(ctx)
	o.firstRows(ctx)
	o.findings(ctx)
	o.trySearch()
	o.try("cat", "rows/all.csv", "every row")
	o.try("cat", "reports/tuning.txt", "what would make it smaller")
	o.try("check", "", "whether it is damaged")
	o.try("cat", "README.txt", "all that there is to read")
	o.try("run", "", "a shell in the tree")
}

func (o *overview) summary(ctx context.Context) {
	lines, err := o.read(ctx, summaryPath)
	if err != nil {
		o.failIn(summaryPath, err)
		return
	}
	o.showSummary(lines)
}

func (o *overview) showSummary(lines []string) {
	totals, rest := firstParagraph(lines)
	o.section(o.tree.Locations()[0].String(), totals...)
	columns := columnLines(rest)
	if len(columns) > shownColumns {
		o.try("cat", summaryPath, "every column")
	}
	if len(columns) > 0 {
		o.section("Columns", aligned(firstLines(columns, shownColumns, "columns"))...)
	}
}

// firstParagraph cuts lines at the first empty one.
func firstParagraph(lines []string) (first, rest []string) {
	end := slices.Index(lines, "")
	if end < 0 {
		return lines, nil
	}
	return lines[:end], lines[end+1:]
}

// columnLines joins the two lines that the summary has for a column, which are made for diff, into one
// of three cells. Any other line stays as it is.
func columnLines(summary []string) []string {
	const widestCell = 32
	var lines []string
	for i := 0; i < len(summary); i++ {
		typed, isType := strings.CutPrefix(summary[i], "type    ")
		stored, isStorage := strings.CutPrefix(summary[min(i+1, len(summary)-1)], "storage ")
		name, storage, isNamed := strings.CutLast(stored, ": ")
		if !isType || !isStorage || !isNamed {
			lines = append(lines, summary[i])
			continue
		}
		kind := strings.TrimPrefix(typed, name+": ")
		lines = append(lines, cut(name, widestCell)+"\t"+cut(kind, widestCell)+"\t"+storage)
		i++
	}
	return lines
}

// aligned pads cells that end in a tab.
func aligned(lines []string) []string {
	const gap = 2
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, gap, ' ', 0)
	_, _ = fmt.Fprint(table, strings.Join(lines, "\n")) // a Builder never fails
	_ = table.Flush()
	return strings.Split(out.String(), "\n")
}

func (o *overview) firstRows(ctx context.Context) {
	lines, err := o.read(ctx, headPath)
	if err != nil {
		o.failIn(headPath, err)
		return
	}
	// The notes follow the last empty line. An earlier one is a row of empty strings.
	notesAt := len(lines)
	for i, line := range lines {
		if line == "" {
			notesAt = i
		}
	}
	shown := slices.Clone(lines[:min(notesAt, 1+shownRows)])
	for _, note := range lines[notesAt:] {
		if strings.Contains(note, " more column") {
			shown = append(shown, "... and "+note)
		}
	}
	o.section("First rows", shown...)
}

func (o *overview) findings(ctx context.Context) {
	const leftOut = "what is wrong with its layout; it reads every page header"
	if o.isRemote() { // that may be a download of the whole file
		o.try("cat", findingsPath, leftOut)
		return
	}
	lines, err := o.readIfQuick(ctx, findingsPath)
	if errors.Is(err, errSlow) {
		o.try("cat", findingsPath, leftOut)
		return
	}
	if err != nil {
		o.failIn(findingsPath, err)
		return
	}
	counts, rest := firstParagraph(lines)
	var shown []string
	for entries := 0; len(rest) > 0 && entries < shownFindings; entries++ {
		var entry []string
		entry, rest = firstParagraph(rest)
		if len(entry) > 0 && !strings.HasPrefix(entry[0], "Too small to matter") {
			shown = append(shown, shortFinding(entry)...)
		}
	}
	if len(shown) > 0 {
		o.try("cat", findingsPath, "all findings, and what to do about them")
	}
	o.section("Findings: "+strings.Join(counts, " "), shown...)
}

// shortFinding keeps an entry's heading and its worst evidence.
func shortFinding(entry []string) []string {
	heading, _, promisesMore := strings.Cut(entry[0], ", the worst ")
	if promisesMore {
		heading += ")"
	}
	return append([]string{heading}, entry[1:min(len(entry), 2)]...)
}

func (o *overview) salvaged(ctx context.Context) {
	lines, err := o.read(ctx, salvagePath)
	if err != nil {
		o.failIn(salvagePath, err)
		return
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	o.section("Salvage", firstLines(lines, shownSalvage, "lines in "+salvagePath)...)
}

// unopened is the overview of a source that could not be opened: why not, and what can be done.
func (o *overview) unopened(ctx context.Context, problem error) {
	o.fail(problem)
	if fault.KindOf(problem) == fault.Locked {
		o.try("cat", "crypto_metadata.json", "how it is encrypted, and the key's id")
	}
	switch fault.RemedyOf(problem) {
	case fault.SalvagePages:
		o.previewSalvage(ctx)
		o.try("cat --salvage", salvagePath, "what can be recovered")
		o.try("cat --like GOOD.parquet", "rows/all.csv", "the rows, given a sound file of the same schema")
	case fault.SalvageFile, fault.SalvageFiles:
		o.previewSalvage(ctx)
		o.try("--salvage", "", "an overview of what can be recovered")
		o.try("cat --salvage", "rows/all.csv", "its rows")
	case fault.GiveKey:
		if o.settings.KeysFile == "" {
			o.try("--keys KEYS.json", "", `the overview, given {"footer": "HEX"}`)
		}
	case fault.SendUnsigned:
		o.try("--no-sign-request", "", "if the bucket is public")
	default:
	}
}

// previewSalvage shows what a salvage finds, if that is quick.
func (o *overview) previewSalvage(ctx context.Context) {
	if o.isRemote() {
		return
	}
	ctx, cancel := withPatience(ctx, overviewPatience)
	defer cancel()
	salvaging := *o.settings
	salvaging.Salvage = true
	b, err := salvaging.browse(ctx, o.typed)
	if err != nil {
		return // the suggested command will say why
	}
	o.browser = b
	o.salvaged(context.WithoutCancel(ctx)) // the work is done
}
