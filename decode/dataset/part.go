package dataset

import (
	"maps"
	"slices"
	"strings"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
	"pqfs/decode/record"
	"pqfs/decode/value"
)

var stringType = schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.String})

// Part is one file as a union sees it: a key has the file's partition value, even if the file stores a
// column of that name, and a column that the file lacks is null. It is a query.Scope.
type Part struct {
	union     *Union
	partition []Value
	fields    map[string]record.Field
}

// Part takes the member's schema. Without one, it has only the keys whose values are known.
func (u *Union) Part(m Member, s *schema.Schema) *Part {
	p := &Part{union: u, partition: m.Partition}
	if s == nil {
		return p
	}
	p.fields = make(map[string]record.Field, len(s.Root.Children))
	for _, field := range record.Fields(s) {
		p.fields[field.Name] = field
	}
	return p
}

// knownKey returns the number of a key whose value is known, or -1.
func (p *Part) knownKey(name string) int {
	if k := p.union.key(name); k >= 0 && k < len(p.partition) && p.partition[k].Known {
		return k
	}
	return -1
}

// Fields says where the fields of some names get their values.
func (p *Part) Fields(names []string) []record.Field {
	fields := make([]record.Field, len(names))
	for i, name := range names {
		fields[i] = record.Field{Name: name, Node: p.fields[name].Node}
		if k := p.knownKey(name); k >= 0 {
			constant := p.union.dataset.Keys[k].constant(p.partition[k], fields[i].Node)
			fields[i] = record.Field{Name: name, Constant: constant}
		}
	}
	return fields
}

// constant gives a folder's value the type of the file's own column of that name, if there is one that
// can hold it. Some writers store the keys too.
func (k Key) constant(v Value, stored *schema.Node) *record.Constant {
	hasOwnType := v.Raw != nil && v.Text != "" && stored != nil && stored.Column != nil
	if hasOwnType && !stored.Column.Type.IsString() {
		if raw, exact, err := value.Floor(stored.Column.Type, v.Text); err == nil && exact {
			return &record.Constant{Type: stored.Column.Type, Raw: raw}
		}
	}
	switch {
	case v.Raw == nil:
		return nil
	case k.Verbatim || hasOwnType && stored.Column.Type.IsString():
		return &record.Constant{Type: stringType, Raw: []byte(v.Text)}
	default:
		return &record.Constant{Type: k.Type, Raw: v.Raw}
	}
}

// Find is for filters.
func (p *Part) Find(name string) query.Operand {
	u := p.union
	if k := p.knownKey(name); k >= 0 {
		return query.Operand{Column: u.keys[k], IsConstant: true, Value: p.partition[k].Raw}
	}
	first := u.byName[name]
	switch {
	case p.fields == nil || !u.HasColumn(name):
		return query.Operand{}
	case first == nil && u.key(name) >= 0:
		return query.Operand{Column: u.keys[u.key(name)], IsConstant: true}
	case first == nil || first.holds == onlyNulls: // no file says what type it has
		return p.untyped(name)
	}
	if c := p.column(first); c != nil && holding(c.Type) != onlyNulls {
		return query.Operand{Column: c}
	}
	return query.Operand{Column: first.column, IsConstant: true}
}

// untyped is a null that can be compared with any literal. A group that some file stores is no operand.
func (p *Part) untyped(name string) query.Operand {
	if first := p.union.nodes[name]; first != nil && first.column == nil {
		return query.Operand{}
	}
	return query.Operand{Column: schema.Lone(name, stringType), IsConstant: true}
}

// column returns the file's column at the path of another file's, or nil.
func (p *Part) column(other *sighting) (found *schema.Column) {
	field, has := p.fields[other.field]
	if !has {
		return nil
	}
	eachLeaf(field, func(path []string, c *schema.Column) {
		if strings.Join(path, pathSeparator) == other.path {
			found = c
		}
	})
	return found
}

// Names are those that a filter can use.
func (p *Part) Names() []string {
	return append(slices.Sorted(maps.Keys(p.union.byName)), p.union.Fields()...)
}

// Anywhere is a file without columns or partition. A filter that binds in it names only real columns.
func (u *Union) Anywhere() *Part { return &Part{union: u, fields: map[string]record.Field{}} }

// IsGroup reports whether a field has others below it.
func (u *Union) IsGroup(field string) bool {
	return u.nodes[field] != nil && u.nodes[field].column == nil
}

// Alone is a scope of a member's keys and of those of its columns whose names cannot mean another in any
// file. It can be used while files are still being added.
func (u *Union) Alone(m Member, s *schema.Schema) query.Scope { return alone{u.Part(m, nil), s} }

type alone struct {
	keys   *Part
	schema *schema.Schema
}

func (a alone) Names() []string { return nil }

func (a alone) Find(name string) query.Operand {
	if a.keys.knownKey(name) >= 0 {
		return a.keys.Find(name)
	}
	n := a.schema.Root.Child(name)
	if n == nil || n.Column == nil || n.Column.Type.Kind == meta.AlwaysNull || strings.ContainsAny(name, ".~%") {
		return query.Operand{}
	}
	return query.Operand{Column: n.Column}
}
