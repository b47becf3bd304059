package schema

import (
	"cmp"

	"pqfs/decode/format/meta"
)

// IsList reports whether a group is annotated as a list, and has the one repeated field that a list needs.
func (n *Node) IsList() bool {
	isAnnotated := n.Logical.Kind == meta.List || n.Logical.Kind == meta.FiniteVector
	return isAnnotated && len(n.Children) == 1 && n.Children[0].Repetition == meta.Repeated
}

// ListElement returns the node of a list's elements. In old files that is the repeated field itself, by
// the backward-compatibility rules of LogicalTypes.md.
func (n *Node) ListElement() *Node {
	repeated := n.Children[0]
	if len(repeated.Children) != 1 || repeated.Children[0].Repetition == meta.Repeated ||
		repeated.Name == "array" || repeated.Name == cmp.Or(n.stored, n.SchemaElement).Name+"_tuple" {
		return repeated
	}
	return repeated.Children[0]
}
