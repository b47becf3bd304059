package record

import "pqfs/decode/format/schema"

// Field is one field of the rows that a Writer writes.
type Field struct {
	Name string       // in the output
	Node *schema.Node // the top-level column that holds its values
}

// Fields returns a field for each top-level column, under names that differ.
func Fields(s *schema.Schema) []Field {
	fields := make([]Field, len(s.Root.Children))
	for i, name := range fieldNames(s.Root) {
		fields[i] = Field{Name: name, Node: s.Root.Children[i]}
	}
	return fields
}

// Columns returns the columns that must be read to write some fields, in the fields' order.
func Columns(fields []Field) (columns []*schema.Column) {
	for _, field := range fields {
		columns = appendColumns(columns, field.Node)
	}
	return columns
}

func appendColumns(columns []*schema.Column, n *schema.Node) []*schema.Column {
	if n.Column != nil {
		return append(columns, n.Column)
	}
	for _, child := range n.Children {
		columns = appendColumns(columns, child)
	}
	return columns
}
