package describe

import (
	"pqfs/decode/format/arrow"
	"pqfs/decode/format/meta"
	"pqfs/decode/text"
)

// ArrowSchema is arrow_schema.txt: a line for each top-level field, with its own metadata below it.
func ArrowSchema(dst []byte, footer *meta.Footer) ([]byte, error) {
	fields, err := arrow.Stored(footer)
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		dst = append(dst, text.Printable(string(field.Append(nil)))+"\n"...)
		for _, entry := range field.Metadata {
			dst = append(dst, "  "+text.Printable(entry.Key+" = "+entry.Value)+"\n"...)
		}
	}
	return dst, nil
}
