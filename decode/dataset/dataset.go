// Package dataset finds the Parquet files below a folder, and what they have in common.
//
// The order of the members is that of the folders' entries, however many are listed at once. A
// folder that cannot be listed becomes a member with an error, so that it neither ends the search
// nor goes unnoticed.
//
// A Delta Lake or Iceberg table is not listed. Its log says which files are live, and only those are members.
package dataset

import (
	"path"
	"slices"
)

// Dataset is the files below a folder at one time. It never changes, and is safe to share.
type Dataset struct {
	Members []Member
	Keys    []Key

	// Fields are a table's top-level columns, in order, with its keys. They are nil for a plain folder,
	// which has those of its files and then its keys.
	Fields []string
	// NoRows is why records cannot be read rightly, such as a table's feature that pqfs lacks.
	NoRows error
	// Table is set if the folder is a table, or is in one.
	Table *Table

	folder string // the path from the table's folder to this one
}

// Parts returns the members that hold rows, and so not the summaries of the others' footers.
func (d *Dataset) Parts() []Member {
	isSummary := func(m Member) bool {
		name := path.Base(m.Path)
		return name == "_metadata" || name == "_common_metadata"
	}
	if !slices.ContainsFunc(d.Members, isSummary) {
		return d.Members
	}
	return slices.DeleteFunc(slices.Clone(d.Members), isSummary)
}

// Equal reports whether two listings have found the same versions of the same files.
func (d *Dataset) Equal(other *Dataset) bool {
	if d.Table.version() != other.Table.version() { // which tells even if there are no files
		return false
	}
	return slices.EqualFunc(d.Members, other.Members, func(a, b Member) bool {
		return a.Path == b.Path && a.Tag == b.Tag && a.Err == nil && b.Err == nil
	})
}
