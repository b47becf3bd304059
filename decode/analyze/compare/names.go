package compare

import (
	"slices"

	"pqfs/decode/format/schema"
)

// Namer names the columns of a table's files as every writer would. A file mostly has the schema of the one
// before it, so the last answer is kept. The zero Namer is ready, and is for one goroutine.
type Namer struct {
	last  lastSchema
	names []string
}

// Names returns a name for each column. The caller must not change them.
func (n *Namer) Names(s *schema.Schema) []string {
	if n.last.replace(s) {
		n.names = make([]string, len(s.Columns))
		for i, l := range leavesOf(s) {
			n.names[i] = l.name
		}
	}
	return n.names
}

// Storage tells apart the types whose values have other bytes or another meaning.
func Storage(t schema.Type) string {
	if form := physicalForm(t); form != "" {
		return typeName(t) + " as " + form
	}
	return typeName(t)
}

// lastSchema spares working out again what depends only on a schema.
type lastSchema struct{ schema *schema.Schema }

// replace reports whether a schema differs from the one that it was given before.
func (l *lastSchema) replace(s *schema.Schema) bool {
	if l.schema != nil && slices.EqualFunc(l.schema.Root.Children, s.Root.Children, sameNode) {
		return false
	}
	l.schema = s
	return true
}

func sameNode(a, b *schema.Node) bool {
	sameType := a.Type == b.Type && a.TypeLength == b.TypeLength && a.Logical == b.Logical && a.Converted == b.Converted
	return sameType && a.Name == b.Name && a.Repetition == b.Repetition &&
		slices.EqualFunc(a.Children, b.Children, sameNode)
}
