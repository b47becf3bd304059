package schema

import "pqfs/decode/format/meta"

// StandardPath is the column's path if every list and map were spelt in the standard way.
func (c *Column) StandardPath() (path []string) {
	for n := c.Node; n.Parent != nil; n = n.Parent {
		path = append(standardNames(n), path...)
	}
	return path
}

// standardNames returns what stands for one node in such a path.
func standardNames(n *Node) []string {
	parent := n.Parent
	switch {
	case isEntries(n):
		return []string{"key_value"}
	case isEntries(parent) && parent.Children[0] == n:
		return []string{"key"}
	case isEntries(parent):
		return []string{"value"}
	case parent.IsList() && parent.ListElement() == n:
		return []string{"list", "element"}
	case parent.IsList():
		return []string{"list"}
	case parent.Parent != nil && parent.Parent.IsList() && parent.Parent.ListElement() == n:
		return []string{"element"}
	case n.Repetition == meta.Repeated:
		return []string{n.Name, "list", "element"}
	default:
		return []string{n.Name}
	}
}

// isEntries reports whether a node is the repeated group of a map's keys and values.
func isEntries(n *Node) bool {
	return n.Parent != nil && n.Parent.Logical.Kind == meta.Map && n.Repetition == meta.Repeated && len(n.Children) == 2
}
