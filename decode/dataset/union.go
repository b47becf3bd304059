package dataset

import (
	"cmp"
	"slices"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
	"pqfs/decode/record"
)

// Union is one schema for many files, whose columns are matched by name. It grows with the number of
// columns, and not of files. It is safe to share once all files are added.
type Union struct {
	dataset *Dataset
	keys    []*schema.Column
	last    *schema.Schema // most files have that of the one before
	stored  []string       // the top-level fields, in the order in which they first appeared

	conflicts map[string]error     // for each of those; nil if it has none
	nodes     map[string]*sighting // by standard path
	byName    map[string]*sighting // the leaves, by each name that a filter can call them
}

// sighting is the first file's field at some path.
type sighting struct {
	path, field string
	holds       string // what the field's values are; fields that differ in this conflict
	file        string
	column      *schema.Column // nil for a group
}

// NewUnion returns a union of only the dataset's keys.
func NewUnion(d *Dataset) *Union {
	u := &Union{
		dataset:   d,
		conflicts: map[string]error{},
		nodes:     map[string]*sighting{},
		byName:    map[string]*sighting{},
	}
	for _, key := range d.Keys {
		u.keys = append(u.keys, schema.Lone(key.Name, key.Type))
	}
	return u
}

// onlyNulls is what a column holds whose writer knew no type for it. It conflicts with nothing.
const onlyNulls = "null"

// holding names a type without what does not change a value's meaning: its width, precision or unit.
func holding(t schema.Type) string {
	switch {
	case t.Kind == meta.AlwaysNull:
		return onlyNulls
	case schema.Integers.Has(t):
		return "integer"
	case t.IsFloat():
		return "floating point"
	case t.IsString():
		return "string"
	case t.Physical == meta.Int96:
		return "timestamp"
	case t.Kind != meta.Unannotated:
		return strings.ToLower(t.Kind.String())
	case t.IsBytes():
		return "binary"
	default:
		return "boolean"
	}
}

// groupHolding names a top-level group.
func groupHolding(n *schema.Node) string {
	switch {
	case n.Logical.Kind == meta.Variant || n.Logical.Kind == meta.Map:
		return strings.ToLower(n.Logical.Kind.String())
	case n.IsList() || n.Repetition == meta.Repeated:
		return "list"
	default:
		return "struct"
	}
}

// pathSeparator is in no name that a person can type.
const pathSeparator = "\x00"

// eachLeaf visits a file's columns with their standard paths, but not the inside of a variant, which
// each writer shreds as it likes.
func eachLeaf(field record.Field, visit func(path []string, c *schema.Column)) {
	if field.Node.Logical.Kind == meta.Variant {
		return
	}
	for _, c := range record.Columns([]record.Field{field}) {
		path := c.StandardPath()
		path[0] = field.Name
		visit(path, c)
	}
}

// Add takes in the schema of a member.
func (u *Union) Add(m Member, s *schema.Schema) {
	if u.last != nil && u.last.IsStoredAs(s) {
		return
	}
	u.last = s
	var added map[*schema.Column]*sighting
	for _, field := range m.RecordFields(s) {
		if _, known := u.conflicts[field.Name]; !known {
			u.conflicts[field.Name] = nil
			u.stored = append(u.stored, field.Name)
		}
		if field.Node.Column == nil || field.Node.Repetition == meta.Repeated {
			u.see(sighting{path: field.Name, field: field.Name, holds: groupHolding(field.Node), file: m.Path})
		}
		eachLeaf(field, func(path []string, c *schema.Column) {
			for end := 2; end < len(path); end++ {
				group := strings.Join(path[:end], pathSeparator)
				u.see(sighting{path: group, field: field.Name, holds: "a group", file: m.Path})
			}
			at := strings.Join(path, pathSeparator)
			first := u.see(sighting{path: at, field: field.Name, holds: holding(c.Type), file: m.Path, column: c})
			if u.byName[c.DottedPath()] == nil {
				if added == nil {
					added = map[*schema.Column]*sighting{}
				}
				added[c] = first
			}
		})
	}
	if added == nil {
		return
	}
	for name, c := range query.ColumnsByName(s) {
		if first := cmp.Or(u.byName[name], added[c]); first != nil {
			u.byName[name] = first
		}
	}
}

// see returns the first sighting of a path, and records a conflict with it.
func (u *Union) see(now sighting) *sighting {
	first := u.nodes[now.path]
	switch {
	case first == nil:
		first = new(now)
		u.nodes[now.path] = first
	case first.holds == onlyNulls:
		*first = now
	case first.holds != now.holds && now.holds != onlyNulls && u.conflicts[now.field] == nil:
		u.conflicts[now.field] = fault.Unsupported.New("the types of column %s conflict: it is %s in %s, and %s in %s",
			strings.ReplaceAll(now.path, pathSeparator, "."), now.holds, now.file, first.holds, first.file)
	}
	return first
}

// Fields returns the names of the rows' fields.
func (u *Union) Fields() []string {
	if u.dataset.Fields != nil {
		return u.dataset.Fields
	}
	fields := slices.Clone(u.stored)
	for _, key := range u.dataset.Keys {
		if _, isStored := u.conflicts[key.Name]; !isStored {
			fields = append(fields, key.Name)
		}
	}
	return fields
}

func (u *Union) key(name string) int {
	return slices.IndexFunc(u.dataset.Keys, func(k Key) bool { return k.Name == name })
}

// HasColumn reports whether a filter can name it.
func (u *Union) HasColumn(name string) bool {
	return u.byName[name] != nil || u.key(name) >= 0 || slices.Contains(u.dataset.Fields, name)
}

// Conflict returns the first conflict in some fields, or in the columns that a filter names.
func (u *Union) Conflict(fields, columns []string) (err error) {
	for _, name := range fields {
		err = cmp.Or(err, u.conflicts[name])
	}
	for _, name := range columns {
		if first := u.byName[name]; first != nil {
			err = cmp.Or(err, u.conflicts[first.field])
		}
	}
	return err
}
