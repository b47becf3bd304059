package table

import (
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Adapt makes the schema of a newly opened data file read as the table's does. Fields get the table's names, at
// every depth, and a dropped one gets a name that no other has.
//
// Records take their top-level fields by name, but their structs from the file's tree. So a struct's members are
// also put in the table's order, without the dropped ones, and with an empty group, which reads as null, for each
// that was added later. The file's columns stay as they are, since their bytes are still there.
func (s *Schema) Adapt(f *file.File) error {
	nodes, err := s.match(f.Schema.Root, s.Fields)
	if err != nil {
		return err
	}
	for i, node := range nodes {
		if node == nil {
			continue
		}
		if err := s.adapt(node, s.Fields[i]); err != nil {
			return err
		}
	}
	return nil
}

// match renames a group's children, and returns the child for each field, or nil.
func (s *Schema) match(group *schema.Node, fields []*Field) ([]*schema.Node, error) {
	index := newFieldIndex(fields)
	nodes := make([]*schema.Node, len(fields))
	for position, child := range group.Children {
		i, found := index.find(child, s.ByID)
		if !found || nodes[i] != nil {
			child.Rename(droppedName(child.Name, position, fields))
			continue
		}
		nodes[i] = child
		child.Rename(fields[i].Name)
	}
	for i, field := range fields {
		if s.Strict && nodes[i] == nil && field.HasDefault {
			return nil, Lacks("the default value of %q, which this file lacks", field.Name)
		}
	}
	return nodes, nil
}

// fieldIndex finds the fields of a struct, which may have thousands.
type fieldIndex struct {
	byID           map[int64]int
	byName, folded map[string]int
}

func newFieldIndex(fields []*Field) fieldIndex {
	index := fieldIndex{byID: map[int64]int{}, byName: map[string]int{}, folded: map[string]int{}}
	for i, field := range fields {
		index.byID[field.ID] = i
		for _, name := range field.StoredNames {
			index.byName[name] = i
			index.folded[strings.ToLower(name)] = i
		}
	}
	return index
}

func (index fieldIndex) find(node *schema.Node, byID bool) (i int, found bool) {
	if byID && node.FieldID.Set {
		i, found = index.byID[node.FieldID.Value]
		return i, found
	}
	i, found = index.byName[node.Name]
	if !found {
		i, found = index.folded[strings.ToLower(node.Name)]
	}
	return i, found
}

func droppedName(stored string, position int, fields []*Field) string {
	name := stored + "~dropped"
	for slices.ContainsFunc(fields, func(f *Field) bool { return f.Name == name }) {
		name += strconv.Itoa(position)
	}
	return name
}

// adapt goes on below a node that has been matched. One of another shape is left for its reader to refuse.
func (s *Schema) adapt(node *schema.Node, field *Field) error {
	switch {
	case node.Column != nil:
	case field.Shape == Variant: // Spark 4.0 does not annotate it
		node.Logical.Kind = meta.Variant
	case field.Shape == Struct:
		return s.adaptStruct(node, field)
	case field.Shape == List && node.IsList():
		return s.adapt(node.ListElement(), field.Children[0])
	case field.Shape == List && node.Repetition == meta.Repeated: // an old form, in which it is its own element
		return s.adapt(node, field.Children[0])
	case field.Shape == Map && len(node.Children) == 1 && len(node.Children[0].Children) == 2:
		entry := node.Children[0].Children
		if err := s.adapt(entry[0], field.Children[0]); err != nil {
			return err
		}
		return s.adapt(entry[1], field.Children[1])
	}
	return nil
}

func (s *Schema) adaptStruct(group *schema.Node, field *Field) error {
	members, err := s.match(group, field.Children)
	if err != nil {
		return err
	}
	if len(group.Children) > 0 && !slices.ContainsFunc(members, func(n *schema.Node) bool { return n != nil }) {
		// No column would be left to say in which rows the struct is null.
		return Lacks("a struct, %s, whose stored fields have all been dropped", group.DottedPath())
	}
	for i, member := range members {
		if member == nil {
			members[i] = absent(group, field.Children[i].Name)
		} else if err := s.adapt(member, field.Children[i]); err != nil {
			return err
		}
	}
	group.Children = members
	return nil
}

// absent stands for a field that a file does not have.
func absent(parent *schema.Node, name string) *schema.Node {
	return &schema.Node{
		SchemaElement: &meta.SchemaElement{Name: name, Repetition: meta.Optional},
		Parent:        parent,
		MaxDefinition: parent.MaxDefinition,
		MaxRepetition: parent.MaxRepetition,
	}
}
