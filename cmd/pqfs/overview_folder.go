package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"pqfs/decode/text"
)

const (
	filesPath    = "files.csv"
	shownFiles   = 12
	shownSummary = 36 // lines
)

func (o *overview) folder(ctx context.Context) {
	title := o.tree.Locations()[0].String()
	if lines, err := o.readIfQuick(ctx, summaryPath); err == nil {
		o.section(title, firstLines(lines, shownSummary, "lines in "+summaryPath)...)
	} else if errors.Is(err, errSlow) || !o.files(ctx, title) {
		o.members(ctx, title)
	}
	o.try("cat", filesPath, "a line for each file")
	o.trySearch()
	o.try("check", "", "whether any file is damaged")
	o.try("run", "", "a shell in the tree")
}

// members lists a folder whose footers would take too long to read.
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

// files shows the totals of files.csv and its first lines, and reports whether there are any.
func (o *overview) files(ctx context.Context, title string) bool {
	lines, err := o.readIfQuick(ctx, filesPath)
	if err != nil {
		return false
	}
	records, err := csv.NewReader(strings.NewReader(strings.Join(lines, "\n"))).ReadAll()
	if err != nil || len(records) < 2 {
		return false
	}
	var totals folderTotals
	for _, record := range records[1:] {
		totals.add(func(column string) string { return record[slices.Index(records[0], column)] })
	}
	o.section(title, totals.lines()...)
	o.section("Files", aligned(firstLines(append(totals.unreadable, totals.readable...), shownFiles, "files"))...)
	if totals.example != "" {
		member := pastedSource(strings.TrimSuffix(o.typed, "/")+"/"+totals.example, "URL")
		o.next = append(o.next, suggestion{"pqfs" + o.settings.pasted() + " " + member, "an overview of one file"})
	}
	return true
}

// folderTotals sums up files.csv.
type folderTotals struct {
	rows, size           int64
	schemas              map[string]bool
	readable, unreadable []string // a line for each file
	example              string   // the first that is readable
}

func (t *folderTotals) add(field func(column string) string) {
	const widestPath = 60
	rows, _ := strconv.ParseInt(field("rows"), 10, 64) // an unreadable file has none
	size, _ := strconv.ParseInt(field("size"), 10, 64)
	t.rows += rows
	t.size += size
	line := cut(text.Printable(field("path")), widestPath) + "\t" + humanize.IBytes(uint64(size)) + "\t"
	if field("error") != "" {
		t.unreadable = append(t.unreadable, line+field("error"))
		return
	}
	if t.example == "" {
		t.example = field("path")
		t.schemas = map[string]bool{}
	}
	t.schemas[field("schema_fingerprint")] = true
	t.readable = append(t.readable, line+humanize.Comma(rows)+" "+english.PluralWord(int(rows), "row", ""))
}

func (t *folderTotals) lines() []string {
	files := "files: " + humanize.Comma(int64(len(t.readable)+len(t.unreadable)))
	if len(t.unreadable) > 0 {
		files += fmt.Sprintf(", of which %s cannot be opened", humanize.Comma(int64(len(t.unreadable))))
	}
	return []string{
		files,
		"rows: " + humanize.Comma(t.rows),
		"size: " + humanize.IBytes(uint64(t.size)),
		"schemas: " + strconv.Itoa(len(t.schemas)),
	}
}
