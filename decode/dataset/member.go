package dataset

import (
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
	"pqfs/decode/source"
)

// Member is a file below a folder, or a folder that could not be listed.
type Member struct {
	source.Location
	Path string // from the folder
	Tag  string // changes when the file, or what a table says of it, does
	Err  error  // why it could not be opened, if that has been tried

	Partition []Value // for each of the dataset's keys

	// Adapt, if it is set, gives the newly opened file's fields the names that its table has for them.
	Adapt func(*file.File) error
	// Deleted, if it is set, returns the file's rows that its table has deleted, in ascending order.
	Deleted func(context.Context) ([]int64, error)

	version source.Version // if it has been opened
	isLive  bool           // a table's log lists it, so it must exist
	fields  []string       // that table's top-level columns
	table   *Table         // only while a folder is searched: it stands for all the files of this table
}

var errMissing = fault.Corrupt.New("the table's log lists this file as live, but it is missing")

// Object opens the member, unless listing it has.
func (m Member) Object(ctx context.Context) (source.Object, error) {
	if m.version == nil && m.Err == nil {
		m.version, m.Err = m.Open(ctx)
	}
	if m.isLive && source.IsNotFound(m.Err) {
		return nil, errMissing
	}
	object, isFile := m.version.(source.Object)
	if m.Err == nil && !isFile {
		return nil, fault.Invalid.New("it is a folder, not a file")
	}
	return object, m.Err
}

// RecordFields returns the top-level fields of the member's schema, without those that its table has dropped.
func (m Member) RecordFields(s *schema.Schema) []record.Field {
	return slices.DeleteFunc(record.Fields(s), func(f record.Field) bool { return m.HasDropped(f.Name) })
}

// HasDropped reports whether a top-level field of the member's file is no longer one of its table's.
func (m Member) HasDropped(field string) bool { return m.isLive && !slices.Contains(m.fields, field) }
