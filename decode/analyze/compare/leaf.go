// Package compare says how two tables differ: in how they are stored, or in their records.
//
// Writers spell one schema in several ways, so everything here goes by leaves: columns with a name, a type
// and levels from which the spelling has been removed. A table may be many files. A Summary has them added
// one by one, and Records walks a sequence of them on each side.
package compare

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// leaf is a column as every writer would agree on it. It never changes.
type leaf struct {
	*schema.Column

	// name is unique in its schema: id, point.x, tags[], or prices[].key for a map.
	name string
	last *step

	// whole is set if the leaf stands for all of a top-level field that has a variant.
	whole bool

	// key is set, and neither Column nor last, if all the file's rows have one value.
	key *Key
	// lacksField is set for the null that stands for a column whose whole top-level field the file lacks.
	lacksField bool
}

// step is a field, a list or a list's element on the way down to a leaf. An entry that is no value stops
// at one of them: at a null, or at an empty list. Which definition level means that depends on which steps
// a writer has made optional, but the number of steps passed does not.
type step struct {
	parent     *step
	suffix     string // what it adds to the path
	path       string
	passed     int             // the steps before it
	repetition meta.Repetition // Repeated for a list, which an entry stops at if it is empty
	definition uint8           // of an entry that passes it
	isMapEntry bool
}

func (s *step) then(suffix string, repetition meta.Repetition, n *schema.Node) *step {
	return &step{
		parent:     s,
		suffix:     suffix,
		path:       shortened(s.path + suffix),
		passed:     s.passed + 1,
		repetition: repetition,
		definition: n.MaxDefinition,
	}
}

// shortened keeps a deep schema with long names from taking memory by the square of its size.
func shortened(path string) string {
	const longest, kept = 300, 240
	if len(path) <= longest {
		return path
	}
	hash := fnv.New64a()
	hash.Write([]byte(path))
	return fmt.Sprintf("%s~%016x", strings.ToValidUTF8(path[:kept], ""), hash.Sum64())
}

// leavesOf returns a leaf for each column, in their order.
func leavesOf(s *schema.Schema) []leaf {
	leaves := make(leafList, 0, len(s.Columns))
	leaves.members(s.Root, &step{passed: -1}, "")
	return leaves
}

// leafList collects leaves. It reads lists and maps by the same rules as package record. Column.StandardPath
// is no substitute: it gives a map another path than a list of keys and values, and may give two columns one.
type leafList []leaf

func (l *leafList) members(group *schema.Node, at *step, separator string) {
	seen := make(map[string]int, len(group.Children))
	for _, child := range group.Children {
		name := quoted(child.Name)
		seen[name]++
		if seen[name] > 1 {
			name += "~" + strconv.Itoa(seen[name])
		}
		l.field(child, at, separator+name)
	}
}

// quoted keeps a field named a.b apart from the field b of a group a.
func quoted(name string) string {
	if name == "" || strings.ContainsAny(name, `.[~"`) {
		return strconv.Quote(name)
	}
	return name
}

// field adds the leaves below a node, with its own repetition applied.
func (l *leafList) field(n *schema.Node, at *step, suffix string) {
	if n.Repetition != meta.Repeated {
		l.item(n, at.then(suffix, n.Repetition, n))
		return
	}
	list := at.then(suffix, meta.Required, n.Parent).then("", meta.Repeated, n)
	l.item(n, list.then("[]", meta.Required, n))
}

// item adds the leaves below one instance of a node.
func (l *leafList) item(n *schema.Node, at *step) {
	isMap := n.Logical.Kind == meta.Map && len(n.Children) == 1 && n.Children[0].Repetition == meta.Repeated
	switch {
	case n.Column != nil:
		*l = append(*l, leaf{Column: n.Column, name: at.path, last: at})
	case isMap && len(n.Children[0].Children) >= 1 && len(n.Children[0].Children) <= 2:
		repeated := n.Children[0]
		entry := at.then("", meta.Repeated, repeated).then("[]", meta.Required, repeated)
		entry.isMapEntry = true
		for i, child := range repeated.Children {
			l.field(child, entry, []string{".key", ".value"}[i])
		}
	case n.IsList() || isMap:
		repeated := n.Children[0]
		list := at.then("", meta.Repeated, repeated)
		if element := n.ListElement(); element != repeated {
			l.field(element, list, "[]")
		} else {
			l.item(repeated, list.then("[]", meta.Required, repeated))
		}
	default:
		l.members(n, at, ".")
	}
}

// declaration is the leaf's type, and which fields on the way to it cannot be null.
func (l leaf) declaration() string {
	if l.key != nil {
		return typeName(l.key.Type)
	}
	if l.whole {
		return "variant"
	}
	name := typeName(l.Type)
	if l.last.repetition == meta.Required {
		name += " not null"
	}
	if l.last.parent.isMapEntry {
		name += ", in a map"
	}
	var required []string
	for s := l.last.parent; s.parent != nil; s = s.parent {
		if s.repetition == meta.Required && !s.isMapEntry {
			required = append(required, s.path)
		}
	}
	if required == nil {
		return name
	}
	const most = 4 // the nearest; only a contrived schema has more
	required = required[:min(len(required), most)]
	slices.Reverse(required)
	return name + ", in required " + strings.Join(required, ", ")
}
