package vfs

import (
	"context"
	"slices"
)

// Row is an entry of a Table.
type Row[T any] struct {
	Name     string
	Make     func(T) Node
	Unlisted bool
	If       func(T, context.Context) (bool, error) // nil if the entry always exists
}

// Table lists the entries of one kind of folder.
type Table[T any] []Row[T]

// Of returns the folder for one subject.
func (t Table[T]) Of(subject T) Dir { return &tableDir[T]{t, subject} }

// Has reports whether the table has a row of this name.
func (t Table[T]) Has(name string) bool {
	return slices.ContainsFunc(t, func(row Row[T]) bool { return row.Name == name })
}

type tableDir[T any] struct {
	rows    Table[T]
	subject T
}

func (d *tableDir[T]) IsDir() bool { return true }

func (d *tableDir[T]) exists(ctx context.Context, row *Row[T]) (bool, error) {
	if row.If == nil {
		return true, nil
	}
	return row.If(d.subject, ctx)
}

func (d *tableDir[T]) List(ctx context.Context, from int) Entries {
	return func(yield func(Entry, error) bool) {
		skip := from
		for i := range d.rows {
			row := &d.rows[i]
			exists, err := d.exists(ctx, row)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if !exists {
				continue
			}
			if skip > 0 {
				skip--
				continue
			}
			entry := Entry{Name: row.Name, Unlisted: row.Unlisted}
			if !row.Unlisted { // otherwise the node is left to Lookup, as most listings have no use for it
				entry.Node = row.Make(d.subject)
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func (d *tableDir[T]) Lookup(ctx context.Context, name string) (Node, error) {
	for i := range d.rows {
		row := &d.rows[i]
		if row.Name != name {
			continue
		}
		exists, err := d.exists(ctx, row)
		if err != nil {
			return nil, err
		}
		if exists {
			return row.Make(d.subject), nil
		}
	}
	return nil, ErrNotFound
}
