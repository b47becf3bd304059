package describe

import (
	"strconv"
	"strings"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// SchemaText is schema.txt.
func SchemaText(dst []byte, s *schema.Schema) []byte {
	return appendGroup(append(dst, "message "+FieldName(s.Root.Name)...), s.Root, "")
}

func appendGroup(dst []byte, group *schema.Node, indent string) []byte {
	dst = append(dst, " {\n"...)
	for _, n := range group.Children {
		dst = append(dst, indent+"  "+text.Printable(n.Declaration(FieldName(n.Name)))...)
		if n.Column != nil {
			dst = append(dst, ";\n"...)
		} else {
			dst = appendGroup(dst, n, indent+"  ")
		}
	}
	return append(dst, indent+"}\n"...)
}

// FieldName quotes a name that would blur the notation around it.
func FieldName(name string) string {
	if name == "" || strings.ContainsAny(name, ` ;{}()="\`) || text.Printable(name) != name {
		return strconv.Quote(name)
	}
	return name
}

// SchemaJSON is schema.json.
func SchemaJSON(dst []byte, s *schema.Schema) []byte {
	return document(dst, schema.Type{}, func(w *writer) { w.schemaNode(s.Root) })
}

func (w *writer) schemaNode(n *schema.Node) {
	w.stored(n.Raw, meta.SchemaElementSpec, nil)
	if n.Column != nil {
		w.columnFacts(n.Column)
		return
	}
	w.key("children").list(n.Children, func(w *writer, child *schema.Node) {
		w.nest('{', func() { w.schemaNode(child) })
	})
}
