package record

import (
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Field is one field of the rows that a Writer writes.
type Field struct {
	Name string       // in the output
	Node *schema.Node // the top-level column that holds its values, or nil if they are all the Constant

	Constant *Constant // nil for null
}

// Constant is a value that no column stores, such as a partition's.
type Constant struct {
	Type schema.Type
	Raw  []byte
}

// spell fails for no value that a partition can have.
func (c *Constant) spell(style text.Style) string {
	if c == nil && style == text.JSON {
		return "null"
	}
	if c == nil {
		return ""
	}
	spelt, _ := text.For(c.Type).Append(nil, c.Raw, style)
	return string(spelt)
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
		if field.Node != nil {
			columns = appendColumns(columns, field.Node)
		}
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
