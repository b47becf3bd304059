package report

import (
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/analyze/salvage"
)

// Salvage is salvage.txt.
func Salvage(r *salvage.Result) []byte {
	var p textReport
	if len(r.Files) > 0 {
		p.wholeFiles(r)
	}
	if r.Found > 0 {
		p.recovered(r)
		p.lost(r)
		p.inferred(r)
		p.repair(r)
	}
	return p.out
}

func (p *textReport) wholeFiles(r *salvage.Result) {
	if len(r.Files) == 1 {
		p.line("One whole file, read by its own footer")
	} else {
		p.line("%s whole files joined end to end, each read by its own footer", number(len(r.Files)))
	}
	rows := [][]string{{"", "FILE", "ROWS", "ROW GROUPS", "OFFSET", "BYTES"}}
	for i, f := range r.Files {
		rows = append(rows, []string{
			"", fmt.Sprint(i), number(f.Rows()), number(len(f.RowGroups)), number(f.Offset), number(f.Length),
		})
	}
	p.table("lrrrrr", rows)
	if r.Trailer == nil {
		p.line("  They make no one table. Each is under files/.")
	}
	if r.Scanned.Length > 0 {
		p.paragraph("%s at offset %d belong to no whole file, and hold %s.",
			counted(r.Scanned.Length, "byte"), r.Scanned.Offset, counted(r.Found, "page"))
	}
	if r.Found > 0 {
		p.line("")
	}
}

func (p *textReport) recovered(r *salvage.Result) {
	first := 0 // the number of the first row group that was found by its pages
	for _, f := range r.Files {
		if f.Offset < r.Scanned.Offset {
			first += len(f.RowGroups)
		}
	}
	var rows int64
	whole := 0
	groups := [][]string{{"", "ROW GROUP", "ROWS", "PAGES", "OFFSET", "BYTES"}}
	for i, g := range r.Groups {
		count := "partial"
		if g.Whole {
			whole++
			rows += g.Rows
			count = number(g.Rows)
		}
		cells := []string{"", fmt.Sprint(first + i), count, number(g.Pages), number(g.Offset), number(g.Length)}
		groups = append(groups, cells)
	}
	p.line("Recovered")
	p.line("  %s, of which %s in a known column", counted(r.Found, "whole page"), number(r.Found-len(r.Unassigned)))
	if r.Trailer != nil {
		p.line("  %s with %s", counted(whole, "whole row group"), counted(rows, "row"))
	}
	if len(r.Groups) > whole {
		p.line("  Row group %d is partial: its pages show under their columns, and rows/ leaves it out.", first+whole)
	}
	if len(r.Groups) > 0 {
		p.table("lrrrrr", groups)
	}
}

func (p *textReport) lost(r *salvage.Result) {
	p.paragraph("Lost")
	for _, d := range r.Damage {
		p.line("  %s bytes at offset %d are damaged. "+
			"Row groups and rows after them are numbered without what they held.", number(d.Length), d.Offset)
	}
	for _, z := range r.Zeroed {
		p.line("  The page at offset %d has no checksum, and a block of zeros that may be damage. "+
			"Its row group is left out.", z.Offset)
	}
	p.line("  %s bytes at offset %d follow the last whole page, and so did anything that was cut off.",
		number(r.Tail.Length), r.Tail.Offset)
	p.line("  The footer: statistics, indexes, bloom filters, key-values and the writer's name.")
	if r.Exhausted {
		p.line("  The search gave up there: too many false page headers.")
	}
	if len(r.Unassigned) == 0 {
		return
	}
	p.line("  The column of %s. They are under pages/.", counted(len(r.Unassigned), "page"))
	switch {
	case r.Trailer == nil:
		p.line("  With --like GOOD.parquet, a file of the same schema, they get columns and values.")
	case r.Misfit:
		p.line("  The schema of --like does not fit them, so they are left unassigned.")
	case r.Ambiguous:
		p.line("  Their chunk boundaries are ambiguous: neighbouring columns have pages that look alike, " +
			"so they are left unassigned.")
	default:
		p.line("  They are in row groups that damage has broken, so they are left unassigned.")
	}
}

func (p *textReport) inferred(r *salvage.Result) {
	p.paragraph("Inferred")
	p.line("  The codecs, by trying each: %s", joined(r.Codecs, ", "))
	if r.Trailer == nil {
		return
	}
	p.line("  Names and types, from --like. Pages carry neither, so a wrong file of the same shape cannot be noticed.")
	p.line("  Chunk boundaries, from dictionaries, types and row counts, where only one reading is possible.")
	if r.Evidence.OnePageChunks {
		p.line("  That each chunk has one data page, as the writer of --like makes them.")
	}
	if r.Evidence.ShortPages {
		p.line("  That a short page ends its chunk, as the writer of --like fills all others.")
	}
	if r.Evidence.Bounds {
		p.line("  Which pages hold integers and which floats, from the bounds in their headers.")
	}
}

// repair says how to get a Parquet file back, if there is a row to put in it.
func (p *textReport) repair(r *salvage.Result) {
	if !slices.ContainsFunc(r.Groups, func(g salvage.Group) bool { return g.Whole }) {
		return
	}
	p.paragraph("salvaged.parquet is a sound file of the whole row groups.")
	var keys []string
	for _, entry := range r.KeyValues() {
		keys = append(keys, string(entry.Key))
	}
	if keys != nil {
		p.line("  Its key-values are those of --like: %s", strings.Join(keys, ", "))
	}
}
