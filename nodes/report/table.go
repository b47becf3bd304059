package report

import (
	"cmp"
	"strings"
	"time"

	"pqfs/decode/dataset"
)

// Table is table.txt: a table's snapshot, and how the files in its folder stand to it.
func Table(d *dataset.Dataset, stock *dataset.Stock) []byte {
	var p textReport
	p.snapshot(d)
	piles := []struct {
		name, heading string // a pile without a heading is not listed
		dataset.Pile
		always bool
	}{
		{name: "live", Pile: stock.Live, always: true},
		{name: "missing", heading: "Live, but missing", Pile: stock.Missing, always: true},
		{name: "resized", heading: "Live, but not of the size that the log gives", Pile: stock.Resized},
		{name: "unreachable", heading: "Live, but could not be opened", Pile: stock.Unseen},
		{name: "deletes", Pile: stock.Deletes},
		{name: "dead", heading: "Dead: of other snapshots, or of none", Pile: stock.Dead, always: true},
	}
	rows := [][]string{{"", "files", "bytes", "size"}}
	for _, pile := range piles {
		if pile.always || pile.Files > 0 {
			rows = append(rows, []string{pile.name, number(pile.Files), number(pile.Bytes), size(pile.Bytes)})
		}
	}
	p.section("lrrr", rows)
	if stock.Unlisted != nil {
		p.paragraph("There may be more dead files, as a folder could not be listed: %v", stock.Unlisted)
	}
	if stock.WithDeletes > 0 {
		p.paragraph("Rows may be deleted from %s. Records leave them out; other reports count what is stored.",
			counted(stock.WithDeletes, "live file"))
	}
	for _, pile := range piles {
		if pile.heading != "" && pile.Files > 0 {
			p.pile(pile.heading, pile.Pile)
		}
	}
	return p.out
}

func (p *textReport) snapshot(d *dataset.Dataset) {
	t := d.Table
	p.line("format: %s", t.Format)
	if len(t.Features) > 0 {
		p.line("reader features: %s", strings.Join(t.Features, ", "))
	}
	p.line("snapshot: %s", cmp.Or(t.ID, "none yet"))
	if !t.Time.IsZero() {
		p.line("committed: %s", t.Time.UTC().Format(time.RFC3339))
	}
	if t.Operation != "" {
		p.line("operation: %s", t.Operation)
	}
	p.line("read from: %s", t.ReadFrom)
	p.line("columns: %s", number(len(d.Fields)))
	keys := make([]string, len(d.Keys))
	for i, key := range d.Keys {
		keys[i] = key.Name
	}
	p.line("partition keys: %s", cmp.Or(strings.Join(keys, ", "), "none"))
	if d.Folder() != "" {
		p.line("folder: %s", d.Folder())
	}
	if d.NoRows != nil {
		p.line("no rows: %v", d.NoRows)
	}
}

func (p *textReport) pile(heading string, pile dataset.Pile) {
	p.paragraph("%s", heading)
	var rows [][]string
	for _, f := range pile.First {
		rows = append(rows, []string{"", size(f.Bytes), f.Path})
	}
	p.table("lrl", rows)
	if more := pile.Files - len(pile.First); more > 0 {
		p.line("  and %s more", number(more))
	}
}
