package main

import (
	"context"
	"errors"
	"slices"
	"strings"
)

const (
	filesPath  = "files.csv"
	shownFiles = 12
)

func (o *overview) folder(ctx context.Context) {
	title := o.tree.Locations()[0].String()
	lines, err := o.readIfQuick(ctx, summaryPath)
	switch {
	case errors.Is(err, errSlow):
		o.members(ctx, title)
		o.try("cat", summaryPath, "its rows, sizes and types; it reads every footer")
	case err != nil:
		o.failIn(summaryPath, err)
	case slices.Contains(lines, "files: 0") && !slices.ContainsFunc(lines, isLeftOut):
		o.members(ctx, title)
		return
	default:
		o.showSummary(lines)
		o.findings(ctx)
	}
	o.try("cat", "reports/columns.txt", "which column costs most")
	o.try("cat", "reports/schemas.txt", "which files have another schema")
	o.try("cat", "rows/head.csv", "the first rows")
	o.try("cat", "'where/COLUMN = VALUE/rows.csv'", "the rows that match, from only the files that may have some")
	o.try("cat", filesPath, "a line for each file")
	o.trySearch()
	o.try("check", "", "whether any file is damaged")
	o.try("cat", "README.txt", "all that there is to read")
	o.try("run", "", "a shell in the tree")
}

func isLeftOut(line string) bool { return strings.HasPrefix(line, "left out: ") }

// members lists a folder that has no files, or whose footers would take too long to read.
func (o *overview) members(ctx context.Context, title string) {
	var names []string
	for entry, err := range o.root.List(ctx, 0) {
		if err != nil {
			o.failIn(".", err)
			return
		}
		if !entry.Unlisted && entry.Node.IsDir() {
			names = append(names, entry.Name)
		}
	}
	if len(names) == 0 {
		names = []string{"no Parquet files"}
	}
	o.section(title, firstLines(names, shownFiles, "entries")...)
}
