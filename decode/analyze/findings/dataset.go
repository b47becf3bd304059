package findings

import (
	"fmt"
	"slices"

	"pqfs/decode/analyze/compare"
)

// Dataset merges the findings of many files into one for each rule and column. That has the words of its
// worst file, and the bytes of all. The zero Dataset has no files. It is safe to share once all are added.
type Dataset struct {
	Census
	// Incomplete is the files with chunks that could not be looked at, as LeftOut and so on.
	Incomplete compare.Coverage

	namer  compare.Namer
	merged []*merged
	index  map[topic]*merged
}

type topic struct{ rule, column string }

type merged struct {
	worst Finding
	files int
	bytes int64
}

// Add takes in a file, and what Find has found in it.
func (d *Dataset) Add(p compare.Part, found []Finding) {
	d.Census.Add(p)
	if d.index == nil {
		d.index = map[topic]*merged{}
	}
	for _, f := range found {
		f.File = p.Path
		if f.Column != "" { // its label has the writer's spelling of a list
			f.Column = d.namer.Names(p.Schema)[f.ColumnIndex]
		}
		m := d.index[topic{f.Rule, f.Column}]
		if m == nil {
			m = &merged{worst: f}
			d.index[topic{f.Rule, f.Column}] = m
			d.merged = append(d.merged, m)
		}
		if f.Rank().Compare(m.worst.Rank()) < 0 {
			m.worst = f
		}
		m.files++
		m.bytes += f.Bytes
	}
}

// Find returns the files' findings with those on how they go together, in the order that a file's have.
func (d *Dataset) Find() []Finding {
	found := append([]Finding{}, d.Census.Find()...)
	for _, m := range d.merged {
		f := m.worst
		f.Files = m.files
		f.Bytes = m.bytes
		where := f.File
		if m.files > 1 {
			where = fmt.Sprintf("%s files, such as %s", number(m.files), f.File)
		}
		f.Evidence = "in " + where + ": " + f.Evidence
		found = append(found, f)
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return a.Rank().Compare(b.Rank()) })
	return found
}

// Weight is roughly the memory that it holds.
func (d *Dataset) Weight() int64 {
	const findingBytes, schemaBytes = 1000, 200
	return int64(findingBytes*(1+len(d.merged)) + schemaBytes*(len(d.Schemas.Groups)+len(d.Schemas.Columns)))
}
