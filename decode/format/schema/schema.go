// Package schema builds the tree of fields from a footer's flat list, and names its columns.
//
// The leaves are the columns, numbered in the order in which a row group stores their chunks. A column's
// Type has only an annotation that fits its physical type, so code that goes by the annotation can rely on
// the width. A Schema never changes once it is shared, and is then safe to share.
package schema

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

// Node is a group or a leaf.
type Node struct {
	*meta.SchemaElement
	Parent   *Node
	Children []*Node
	Column   *Column // nil for a group

	// The highest levels that an entry reaches at this node.
	MaxDefinition, MaxRepetition uint8

	stored *meta.SchemaElement // as the footer has it, if the node has been renamed
}

// Column is a leaf.
type Column struct {
	*Node
	Index  int
	Type   Type
	schema *Schema
}

// Schema is the whole tree.
type Schema struct {
	Root    *Node
	Columns []*Column
	names   func() *Names
}

// New builds the tree.
func New(elements []meta.SchemaElement) (*Schema, error) {
	s := &Schema{}
	s.names = sync.OnceValue(s.nameColumns)
	b := builder{s, elements}
	var err error
	s.Root, err = b.node(nil, 1)
	if err == nil && len(b.rest) > 0 {
		err = fault.Corrupt.New("the schema has %d elements outside its tree", len(b.rest))
	}
	return s, err
}

// builder consumes the flat list, in which each group is followed by its children, depth first.
type builder struct {
	schema *Schema
	rest   []meta.SchemaElement
}

func (b *builder) node(parent *Node, depth int) (*Node, error) {
	if depth > fault.MaxNesting {
		return nil, fault.TooDeep("the schema")
	}
	if len(b.rest) == 0 {
		return nil, fault.Corrupt.New("the schema's group %q has fewer children than it claims", parent.Name)
	}
	n := &Node{SchemaElement: &b.rest[0], Parent: parent}
	b.rest = b.rest[1:]
	if parent != nil {
		n.MaxDefinition = parent.MaxDefinition
		n.MaxRepetition = parent.MaxRepetition
		switch n.Repetition {
		case meta.Repeated:
			n.MaxRepetition++
			n.MaxDefinition++
		case meta.Optional:
			n.MaxDefinition++
		case meta.Required:
		default:
			return nil, fault.Unsupported.New("unsupported repetition type %d of field %q", n.Repetition, n.Name)
		}
		if n.NumChildren <= 0 && n.Type.Set {
			n.Column = &Column{Node: n, Index: len(b.schema.Columns), Type: typeOf(n.SchemaElement), schema: b.schema}
			b.schema.Columns = append(b.schema.Columns, n.Column)
		}
	}
	for range n.NumChildren {
		child, err := b.node(n, depth+1)
		if err != nil {
			return nil, err
		}
		n.Children = append(n.Children, child)
	}
	return n, nil
}

// Lone returns an optional column that is in no file, such as a partition key.
func Lone(name string, t Type) *Column {
	s := &Schema{Root: &Node{SchemaElement: &meta.SchemaElement{}}}
	s.names = sync.OnceValue(s.nameColumns)
	n := &Node{
		SchemaElement: &meta.SchemaElement{Name: name, Repetition: meta.Optional},
		Parent:        s.Root,
		MaxDefinition: 1,
	}
	n.Column = &Column{Node: n, Type: t, schema: s}
	s.Root.Children = []*Node{n}
	s.Columns = []*Column{n.Column}
	return n.Column
}

// IsStoredAs reports whether two schemas are the same in every byte and name.
func (s *Schema) IsStoredAs(other *Schema) bool { return s.Root.isStoredAs(other.Root) }

func (n *Node) isStoredAs(other *Node) bool {
	return n.Name == other.Name && bytes.Equal(n.Raw, other.Raw) &&
		slices.EqualFunc(n.Children, other.Children, (*Node).isStoredAs)
}

// Rename gives a node the name that its table has for it. It must be called before the schema is shared, and
// before any label is asked for. The node gets an element of its own, so the footer stays as it is stored.
func (n *Node) Rename(name string) {
	if n.stored == nil {
		n.stored = n.SchemaElement
	}
	element := *n.SchemaElement
	element.Name = name
	n.SchemaElement = &element
}

// Path lists the stored names from below the root down to n. The rest of the footer goes by those.
func (n *Node) Path() (path []string) {
	for ; n.Parent != nil; n = n.Parent {
		path = append(path, cmp.Or(n.stored, n.SchemaElement).Name)
	}
	slices.Reverse(path)
	return path
}

// namePath is Path as people know it, after any renaming.
func (n *Node) namePath() (path []string) {
	for ; n.Parent != nil; n = n.Parent {
		path = append(path, n.Name)
	}
	slices.Reverse(path)
	return path
}

// DottedPath joins the names down to n with dots. Unlike Path, it follows a renaming.
func (n *Node) DottedPath() string { return strings.Join(n.namePath(), ".") }

// Child returns the first child of this name, or nil.
func (n *Node) Child(name string) *Node {
	for _, child := range n.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// IsTopLevel reports whether the column is a field by itself: in no group, and no list.
func (c *Column) IsTopLevel() bool { return c.Parent.Parent == nil && c.MaxRepetition == 0 }

// MeansEmptyList reports whether a definition level stands for an empty list and not for a null.
func (c *Column) MeansEmptyList(definition uint8) bool {
	for n := c.Node; n.Parent != nil; n = n.Parent {
		if n.Repetition == meta.Repeated && n.MaxDefinition == definition+1 {
			return true
		}
	}
	return false
}

// Label is the column's name in paths and messages. It is unique, and safe in a path and on a terminal.
func (c *Column) Label() string { return c.schema.names().List[c.Index] }

// Names returns every column's NAME.
func (s *Schema) Names() *Names { return s.names() }

func (s *Schema) nameColumns() *Names {
	names := &Names{}
	for _, c := range s.Columns {
		// Only the start of a long path is kept, so only that is built.
		var path []byte
		for _, part := range c.namePath() {
			if len(path) <= longestName {
				path = append(path, part[:min(len(part), longestName+utf8.UTFMax)]...)
			}
			path = append(path, '.')
		}
		names.Add(string(path[:len(path)-1]))
	}
	return names
}
