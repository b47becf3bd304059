// Package record assembles a file's columns into rows, as CSV or JSON Lines.
//
// Rows are written a piece at a time. Each column's entries for the piece are spelt as cells, in one
// tight loop for each type. An assembler then walks a nested field's shape, taking cells as the levels
// say, and a joiner copies the fields' cells into lines. A piece's text is bounded, and a single row
// past that bound is streamed instead.
package record

import (
	"strconv"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

type kind uint8

const (
	leaf     kind = iota // one column's cell
	nullable             // null, or its one child
	list                 // an array of its one child
	object               // its children, each after its prefix
	constant             // text that no column stores
	given                // a top-level field's Constant, in the style of the rows
	variant              // a VARIANT group, shredded or not
)

// shape says how to write one value as JSON from the levels of the columns below it.
type shape struct {
	kind       kind
	first, end int   // the columns below it
	definition uint8 // that an entry reaches if the value is not null, or the list not empty
	repetition uint8 // that a list's later elements have
	children   []*shape
	prefix     []byte // what precedes it in its object
	text       string // a constant's, or what is given
	variant    *variantShape
}

// planner turns schema nodes into shapes. It must meet the columns in their order.
type planner struct {
	next   int
	styles []text.Style // for each column
}

// wrap returns a list or a nullable round the shape that inner plans.
func (p *planner) wrap(k kind, n *schema.Node, inner func() *shape) *shape {
	s := &shape{kind: k, first: p.next, definition: n.MaxDefinition, repetition: n.MaxRepetition}
	s.children = []*shape{inner()}
	s.end = p.next
	if s.end == s.first { // a group without columns stores nothing
		return &shape{kind: constant, first: s.first, end: s.end, text: "null"}
	}
	return s
}

// field is a node's shape, with its own repetition applied.
func (p *planner) field(n *schema.Node) *shape {
	switch {
	case n.Repetition == meta.Repeated:
		return p.wrap(list, n, func() *shape { return p.item(n) })
	case n.Repetition == meta.Optional && n.Column == nil: // a leaf's cell says null by itself
		return p.wrap(nullable, n, func() *shape { return p.item(n) })
	}
	return p.item(n)
}

// item is the shape of one instance of a node.
func (p *planner) item(n *schema.Node) *shape {
	wraps := len(n.Children) == 1 && n.Children[0].Repetition == meta.Repeated
	switch annotation := n.Logical.Kind; {
	case n.Column != nil:
		return p.leaf(text.JSON)
	case annotation == meta.Variant:
		return p.variant(n)
	case wraps && annotation == meta.Map && len(n.Children[0].Children) >= 1 && len(n.Children[0].Children) <= 2:
		return p.wrap(list, n.Children[0], func() *shape { return p.mapEntry(n.Children[0]) })
	case n.IsList() || wraps && annotation == meta.Map:
		if element := n.ListElement(); element != n.Children[0] {
			return p.wrap(list, n.Children[0], func() *shape { return p.field(element) })
		}
		return p.field(n.Children[0])
	}
	return p.object(fieldNames(n), n.Children)
}

func (p *planner) leaf(style text.Style) *shape {
	p.styles[p.next] = style
	p.next++
	return &shape{kind: leaf, first: p.next - 1, end: p.next}
}

func (p *planner) mapEntry(n *schema.Node) *shape {
	entry := p.object([]string{"key", "value"}, n.Children)
	if len(n.Children) == 1 {
		entry.children = append(entry.children, &shape{kind: constant, prefix: jsonPrefix(1, "value"), text: "null"})
	}
	return entry
}

func (p *planner) object(names []string, members []*schema.Node) *shape {
	s := &shape{kind: object, first: p.next}
	for i, member := range members {
		child := p.field(member)
		child.prefix = jsonPrefix(i, names[i])
		s.children = append(s.children, child)
	}
	s.end = p.next
	return s
}

func jsonPrefix(index int, name string) []byte {
	var prefix []byte
	if index > 0 {
		prefix = append(prefix, ',')
	}
	return append(text.AppendJSON(prefix, []byte(name)), ':')
}

// fieldNames keeps a group's children apart, in names that JSON can hold.
func fieldNames(n *schema.Node) []string {
	stored := map[string]bool{}
	taken := map[string]bool{}
	for _, child := range n.Children {
		stored[child.Name] = true
	}
	names := make([]string, len(n.Children))
	for i, child := range n.Children {
		name := text.ValidName(child.Name)
		// A made-up name must not be one that a later child has by right.
		clash := taken[name]
		for clash {
			name += "~" + strconv.Itoa(i)
			clash = taken[name] || stored[name]
		}
		names[i] = name
		taken[name] = true
	}
	return names
}
