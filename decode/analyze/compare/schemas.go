package compare

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"pqfs/decode/format/schema"
)

// Schemas groups a table's files by the names and types of their columns. The columns' order, and whether they
// may be null, make no other group: writers choose those as they like. It keeps a few words for each schema and
// for each column. The zero Schemas has no files. It is for one goroutine.
type Schemas struct {
	All     Share
	Groups  []*SchemaGroup // in the order in which they first appeared, as are the columns
	Columns []*SchemaColumn

	// Reordered are the files whose columns are in another order than those of their group's first.
	Reordered Share

	groups     map[uint64]*SchemaGroup
	columns    map[string]*SchemaColumn
	everywhere []*SchemaColumn // those that no file has lacked so far

	last     *schema.Schema
	lastKeys []Key
	current  shape
}

// Share is some of a table's files.
type Share struct {
	Files       int
	Rows, Bytes int64
	First       string // the path of the first
}

func (s *Share) add(p Part) {
	if s.Files == 0 {
		s.First = p.Path
	}
	s.Files++
	s.Rows += p.Rows()
	s.Bytes += p.Source.Size()
}

// SchemaGroup is the files that have one schema.
type SchemaGroup struct {
	Share
	Columns int
	order   uint64
}

// SchemaColumn is a name, and the types that the files give it.
type SchemaColumn struct {
	Name  string
	Field string // the name of its top-level field, as stored
	IsKey bool

	types       []*TypeShare
	files       int
	firstAbsent string
}

// TypeShare is the files in which a column has one type.
type TypeShare struct {
	Type string
	Share
}

// Absent is the type of a column that a file lacks.
const Absent = "absent"

// shape is all that a file with some schema counts towards.
type shape struct {
	group   *SchemaGroup
	columns []*SchemaColumn
	types   []*TypeShare
	set     uint64 // a digest of the names and types, in any order
	order   uint64 // and one in their order
}

// Add counts a file.
func (s *Schemas) Add(p Part) {
	sameKey := func(a, b Key) bool { return a.Name == b.Name && a.Type == b.Type }
	if !sameSchema(s.last, p.Schema) || !slices.EqualFunc(s.lastKeys, p.Keys, sameKey) {
		s.current = s.shapeOf(p)
		s.last = p.Schema
		s.lastKeys = p.Keys
	}
	s.All.add(p)
	s.current.group.add(p)
	if s.current.order != s.current.group.order {
		s.Reordered.add(p)
	}
	for i, c := range s.current.columns {
		c.files++
		s.current.types[i].add(p)
	}
	kept := s.everywhere[:0]
	for _, c := range s.everywhere {
		if c.files == s.All.Files {
			kept = append(kept, c)
		} else {
			c.firstAbsent = p.Path
		}
	}
	s.everywhere = kept
}

func (s *Schemas) shapeOf(p Part) shape {
	if s.groups == nil {
		s.groups = map[uint64]*SchemaGroup{}
		s.columns = map[string]*SchemaColumn{}
	}
	var found shape
	for _, l := range recordLeaves(p.Schema) {
		kind := typeName(l.Type)
		if l.whole {
			kind = "variant"
		}
		found.add(s.column(l.name, l.field().Name), kind)
	}
	for _, key := range p.UnstoredKeys() {
		c := s.column(key.Name, key.Field)
		c.IsKey = true
		found.add(c, typeName(key.Type))
	}
	found.group = s.groups[found.set]
	if found.group == nil {
		found.group = &SchemaGroup{Columns: len(found.columns), order: found.order}
		s.groups[found.set] = found.group
		s.Groups = append(s.Groups, found.group)
	}
	return found
}

func (s *Schemas) column(name, field string) *SchemaColumn {
	if c := s.columns[name]; c != nil {
		return c
	}
	c := &SchemaColumn{Name: name, Field: strings.Clone(field), firstAbsent: s.All.First}
	s.columns[name] = c
	s.Columns = append(s.Columns, c)
	if s.All.Files == 0 {
		s.everywhere = append(s.everywhere, c)
	}
	return c
}

func (s *shape) add(c *SchemaColumn, kind string) {
	i := slices.IndexFunc(c.types, func(t *TypeShare) bool { return t.Type == kind })
	if i < 0 {
		i = len(c.types)
		c.types = append(c.types, &TypeShare{Type: kind})
	}
	s.columns = append(s.columns, c)
	s.types = append(s.types, c.types[i])
	digest := maphash.Comparable(digestSeed, [2]string{c.Name, kind})
	s.set += digest
	s.order = maphash.Comparable(digestSeed, [2]uint64{s.order, digest})
}

// Conflicts reports whether files give the column different types.
func (c *SchemaColumn) Conflicts() bool { return len(c.types) > 1 }

// Types returns a column's types, with Absent if some file lacks it. The commonest is first.
func (s *Schemas) Types(c *SchemaColumn) []TypeShare {
	absent := TypeShare{Type: Absent, Share: s.All}
	absent.First = c.firstAbsent
	var types []TypeShare
	for _, t := range c.types {
		types = append(types, *t)
		absent.Files -= t.Files
		absent.Rows -= t.Rows
		absent.Bytes -= t.Bytes
	}
	if absent.Files > 0 {
		types = append(types, absent)
	}
	slices.SortStableFunc(types, func(a, b TypeShare) int { return cmp.Compare(b.Files, a.Files) })
	return types
}
