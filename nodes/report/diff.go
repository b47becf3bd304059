package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/text"
)

// A diff fits on a screen of this size. Whatever is left out is counted, and is in the JSON.
const (
	screenLines   = 24
	screenColumns = 100
	nameColumns   = 28
	schemaLines   = 5
)

// LayoutDiff is what `pqfs diff` prints.
func LayoutDiff(d *compare.LayoutDiff) []byte {
	var p textReport
	p.coverage(compare.Coverage{HasDeletes: d.HasDeletes})
	if d.Same() {
		p.line("same layout: %s, %s, %s; --data compares the values",
			counted(d.A.Rows, "row"), counted(d.A.Columns, "column"), size(d.A.Bytes))
		return p.out
	}
	p.totalChanges(&d.A, &d.B)
	if d.Reordered {
		p.line("the columns are in another order")
	}
	p.schemaChanges(d.Schema)
	if len(d.Columns) > 0 {
		p.columnChanges(d.Columns)
	} else {
		p.paragraph("No column differs in size or storage, but other metadata does. --data compares the values.")
	}
	return withinScreen(p.out)
}

func (p *textReport) totalChanges(a, b *compare.Totals) {
	change := func(name, before, after string) {
		if before != after {
			p.line("%s: %s -> %s", name, before, after)
		}
	}
	sizeChange := func(name string, before, after int64) {
		if before != after {
			p.line("%s: %s -> %s (%s)", name, size(before), size(after), growth(after-before))
		}
	}
	list := func(texts []string) string {
		const widest = 42 // two of them and a name fill a line
		if len(texts) == 0 {
			return "none"
		}
		return cut(text.Printable(strings.Join(texts, ", ")), widest)
	}
	sizeChange("size", a.Bytes, b.Bytes)
	sizeChange("footer", a.FooterBytes, b.FooterBytes)
	sizeChange("indexes and bloom filters", a.OtherBytes, b.OtherBytes)
	change("files", number(a.Files), number(b.Files))
	change("rows", number(a.Rows), number(b.Rows))
	change("row groups", number(a.RowGroups), number(b.RowGroups))
	if !slices.Equal(a.Writers, b.Writers) {
		before := withoutBuilds(a.Writers)
		after := withoutBuilds(b.Writers)
		if slices.Equal(before, after) {
			p.line("writer: another build of %s", list(before))
		} else {
			p.line("writer: %s -> %s", list(before), list(after))
		}
	}
	if !slices.Equal(a.Keys, b.Keys) {
		p.line("key-values: %s -> %s", list(a.Keys), list(b.Keys))
	}
}

func withoutBuilds(writers []string) (short []string) {
	for _, writer := range writers {
		release, _, _ := strings.Cut(writer, " (build ")
		short = append(short, release)
	}
	return short
}

func growth(bytes int64) string {
	switch {
	case bytes < 0:
		return "-" + size(-bytes)
	case bytes > 0:
		return "+" + size(bytes)
	}
	return "0"
}

// shown is how many of some items to give a line each, if the rest need a line to be counted in.
func shown(items, lines int) int {
	if items <= lines {
		return items
	}
	return lines - 1
}

func (p *textReport) schemaChanges(changes []compare.SchemaChange) {
	if len(changes) == 0 {
		return
	}
	if len(p.out) > 0 {
		p.line("")
	}
	count := shown(len(changes), schemaLines)
	for _, c := range changes[:count] {
		types := c.A + c.B
		if c.A != "" && c.B != "" {
			types = c.A + " -> " + c.B
		}
		p.line("%s %s: %s", c.Kind(), shortName(c.Column), types)
	}
	rest := map[string]int{}
	for _, c := range changes[count:] {
		rest[c.Kind()]++
	}
	var counts []string
	for _, kind := range []string{"added", "removed", "changed"} {
		if rest[kind] > 0 {
			counts = append(counts, number(rest[kind])+" "+kind)
		}
	}
	if counts != nil {
		p.line("and more columns: %s", strings.Join(counts, ", "))
	}
}

func (p *textReport) lines() int { return strings.Count(string(p.out), "\n") }

// columnChanges fills the rest of the screen.
func (p *textReport) columnChanges(changes []compare.ColumnChange) {
	if len(p.out) > 0 {
		p.line("")
	}
	everywhere := commonCauses(changes)
	for _, cause := range everywhere {
		p.line("in all %s below: %s", counted(len(changes), "column"), causeText(cause))
	}
	const heading = 1
	count := shown(len(changes), screenLines-p.lines()-heading)
	rows := [][]string{{"COLUMN", "A", "B", "CHANGE", "CAUSE"}}
	for _, c := range changes[:count] {
		var causes []string
		for _, cause := range c.Causes {
			if !slices.Contains(everywhere, cause) {
				causes = append(causes, causeText(cause))
			}
		}
		why := strings.Join(causes, "; ")
		rows = append(rows, []string{shortName(c.Column), size(c.BytesA), size(c.BytesB), growth(c.Growth()), why})
	}
	if rest := changes[count:]; len(rest) > 0 {
		var sum compare.ColumnChange
		for _, c := range rest {
			sum.BytesA += c.BytesA
			sum.BytesB += c.BytesB
		}
		name := "(" + number(len(rest)) + " more)"
		rows = append(rows, []string{name, size(sum.BytesA), size(sum.BytesB), growth(sum.Growth()), "see --json"})
	}
	p.table("lrrrl", rows)
}

// commonCauses are those that every column has. Said once, they leave room for what sets a column apart.
func commonCauses(changes []compare.ColumnChange) (common []compare.Cause) {
	const most = 3
	if len(changes) < 2 {
		return nil
	}
	for _, cause := range changes[0].Causes {
		lacks := func(c compare.ColumnChange) bool { return !slices.Contains(c.Causes, cause) }
		if len(common) < most && !slices.ContainsFunc(changes, lacks) {
			common = append(common, cause)
		}
	}
	return common
}

func causeText(c compare.Cause) string {
	if c.Aside {
		return "(" + changeText(c) + ")"
	}
	return changeText(c)
}

func changeText(c compare.Cause) string {
	switch {
	case c.A == "":
		return c.What
	case c.A == "no" && c.B == "yes":
		return "gained " + c.What
	case c.A == "yes" && c.B == "no":
		return "lost " + c.What
	case c.What == "codec" || c.What == "encoding" || c.What == "order": // their values say what they are
		return c.A + " -> " + c.B
	}
	return fmt.Sprintf("%s %s -> %s", c.What, withCommas(c.A), withCommas(c.B))
}

func withCommas(s string) string {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return number(n)
	}
	return s
}

// RecordDiff is what `pqfs diff --data` prints.
func RecordDiff(d *compare.RecordDiff) []byte {
	var p textReport
	common := min(d.RowsA, d.RowsB)
	switch {
	case d.Same():
		p.line("same records: %s", counted(common, "row"))
	case d.Differing > 0:
		p.line("rows that differ: %s of %s", number(d.Differing), number(common))
	default:
		p.line("no value differs in the %s and the columns that both have", counted(common, "row"))
	}
	if d.RowsA != d.RowsB {
		p.line("rows: %s -> %s", number(d.RowsA), number(d.RowsB))
	}
	// A missing column is a difference, so it must not be crowded out by types, which are only a note.
	isType := func(c compare.SchemaChange) bool { return c.Kind() == "changed" }
	oneSided := slices.DeleteFunc(slices.Clone(d.Schema), isType)
	types := slices.DeleteFunc(slices.Clone(d.Schema), func(c compare.SchemaChange) bool { return !isType(c) })
	p.schemaChanges(slices.Concat(oneSided, types))
	if d.Differing > 0 {
		p.examples(d.Examples)
		p.columnCounts(d.Columns)
	}
	return withinScreen(p.out)
}

func (p *textReport) examples(examples []compare.Example) {
	const valueColumns = 32
	rows := [][]string{{"ROW", "COLUMN", "A", "B"}}
	for _, e := range examples {
		row := strconv.FormatInt(e.Row, 10) // without commas, to be pasted into rows/N.csv
		rows = append(rows, []string{row, shortName(e.Path), cut(e.A, valueColumns), cut(e.B, valueColumns)})
	}
	p.section("rlll", rows)
}

func (p *textReport) columnCounts(columns []compare.ColumnCount) {
	const blankAndHeading = 2
	count := shown(len(columns), screenLines-p.lines()-blankAndHeading)
	rows := [][]string{{"COLUMN", "ROWS THAT DIFFER"}}
	for _, c := range columns[:count] {
		rows = append(rows, []string{shortName(c.Column), number(c.Rows)})
	}
	if count < len(columns) {
		rows = append(rows, []string{"(" + number(len(columns)-count) + " more)", "see --json"})
	}
	p.section("lr", rows)
}

// shortName keeps both ends of a long name, since the columns of one group differ only at the end.
func shortName(name string) string {
	name = text.Printable(name)
	if displayWidth(name) <= nameColumns {
		return name
	}
	tail := []rune(name)
	for displayWidth(string(tail)) > nameColumns/2 {
		tail = tail[1:]
	}
	return cut(name, nameColumns/2) + string(tail)
}

// withinScreen cuts the lines that would wrap.
func withinScreen(report []byte) (out []byte) {
	for line := range strings.Lines(string(report)) {
		line = strings.TrimSuffix(line, "\n")
		short := cut(line, screenColumns)
		if whole, _, found := strings.CutLast(short, "; "); found && short != line { // leave no half of a cause
			short = cut(whole+"; ...", screenColumns)
		}
		out = append(out, short...)
		out = append(out, '\n')
	}
	return out
}

// LayoutDiffJSON is what `pqfs diff --json` prints.
func LayoutDiffJSON(d *compare.LayoutDiff) ([]byte, error) {
	return JSON(struct {
		Same bool `json:"same"`
		*compare.LayoutDiff
	}{d.Same(), d})
}

// RecordDiffJSON is what `pqfs diff --data --json` prints.
func RecordDiffJSON(d *compare.RecordDiff) ([]byte, error) {
	return JSON(struct {
		Same bool `json:"same"`
		*compare.RecordDiff
	}{d.Same(), d})
}
