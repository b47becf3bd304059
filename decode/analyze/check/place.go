package check

import (
	"fmt"

	"pqfs/decode/file"
	"pqfs/decode/format/schema"
)

// Part is the kind of thing that a claim is about.
type Part uint8

// The parts.
const (
	Metadata    Part = iota // of the file, a column, a row group, a chunk or a page
	Values                  // of a page or a dictionary; without one, of all pages
	ColumnIndex             // of a chunk, like the next two
	OffsetIndex
	BloomFilter
	Records     // of a row group
	Layout      // which bytes of the file are what
	FooterBytes // as they are stored
	Recovery    // what salvage has done
	Findings    // the rules on the layout
)

// NoGroup is the Group of a place that is in no row group.
const NoGroup = -1

// Place is where a claim stands.
type Place struct {
	Part   Part
	Group  int
	Column *schema.Column // nil unless it is in a column or a chunk
	Page   *file.Page     // nil unless it is in a page

	entry *file.Page // the page that an index's entry is for
}

func inFile(part Part) Place { return Place{Part: part, Group: NoGroup} }

// field names one of the place's fields in a sentence.
func (p Place) field(name string) string {
	if p.entry != nil {
		return fmt.Sprintf("%s of page %d", name, p.entry.Index)
	}
	return name
}

// kept returns a place that outlives its chunk, whose pages are reused.
func (p Place) kept() Place {
	if p.Page != nil {
		p.Page = &file.Page{Index: p.Page.Index}
	}
	if p.entry != nil {
		p.entry = &file.Page{Index: p.entry.Index}
	}
	return p
}
