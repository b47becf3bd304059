package compare

import (
	"slices"

	"pqfs/decode/format/schema"
)

// Namer names the columns of a table's files as every writer would. A file mostly has the schema of the one
// before it, so the last answer is kept. The zero Namer is ready, and is for one goroutine.
type Namer struct {
	last  *schema.Schema
	names []string
}

// Names returns a name for each column. The caller must not change them.
func (n *Namer) Names(s *schema.Schema) []string {
	if !sameSchema(n.last, s) {
		n.last = s
		n.names = make([]string, len(s.Columns))
		for i, l := range leavesOf(s) {
			n.names[i] = l.name
		}
	}
	return n.names
}

// sameSchema reports whether what was worked out for the last schema, which may be nil, holds for the next.
// Unlike IsStoredAs, it ignores what no leaf depends on, such as field ids and the root's name.
func sameSchema(last, next *schema.Schema) bool {
	return last != nil && slices.EqualFunc(last.Root.Children, next.Root.Children, sameNode)
}

func sameNode(a, b *schema.Node) bool {
	sameType := a.Type == b.Type && a.TypeLength == b.TypeLength && a.Logical == b.Logical && a.Converted == b.Converted
	return sameType && a.Name == b.Name && a.Repetition == b.Repetition &&
		slices.EqualFunc(a.Children, b.Children, sameNode)
}
