package pqtest

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
)

// Leaf is the schema element of a column.
func Leaf(name string, repetition meta.Repetition, physical meta.Type) Struct {
	return Struct{1: int32(physical), 3: int32(repetition), 4: name}
}

// Group is the schema element of a group, with an annotation unless that is 0.
func Group(name string, repetition meta.Repetition, children int, annotation meta.Annotation) Struct {
	group := Struct{3: int32(repetition), 4: name, 5: int32(children)}
	if annotation != meta.Unannotated {
		group[10] = Struct{int(annotation): Struct{}}
	}
	return group
}

// Annotated gives a schema element a logical type, whose parameters go by their field ids.
func Annotated(element Struct, annotation meta.Annotation, parameters Struct) Struct {
	element[10] = Struct{int(annotation): parameters}
	return element
}

// Text is the schema element of a column of strings.
func Text(name string, repetition meta.Repetition) Struct {
	return Annotated(Leaf(name, repetition, meta.ByteArray), meta.String, Struct{})
}

// Page is a page to be stored.
type Page struct {
	Header Struct
	Body   []byte
}

// DataPage is an uncompressed version 1 page.
func DataPage(count int, encoding meta.Encoding, parts ...[]byte) Page {
	body := slices.Concat(parts...)
	inner := Struct{1: int32(count), 2: int32(encoding), 3: int32(meta.RLE), 4: int32(meta.RLE)}
	return Page{Struct{1: int32(meta.DataPage), 2: int32(len(body)), 3: int32(len(body)), 5: inner}, body}
}

// DictionaryPage is an uncompressed dictionary of PLAIN entries.
func DictionaryPage(count int, body []byte) Page {
	inner := Struct{1: int32(count), 2: int32(meta.Plain)}
	return Page{Struct{1: int32(meta.DictionaryPage), 2: int32(len(body)), 3: int32(len(body)), 7: inner}, body}
}

// Size is that of the page's header and body.
func (p Page) Size() int64 { return int64(len(p.Header.Encode()) + len(p.Body)) }

// entries is what the page adds to its chunk's num_values.
func (p Page) entries() int64 {
	if p.Header[5] == nil {
		return 0
	}
	return int64(At[int32](p.Header, 5, 1))
}

// Compressed returns the page with another body, as if a codec had made it.
func (p Page) Compressed(body []byte) Page {
	p.Header[3] = int32(len(body))
	p.Body = body
	return p
}

// Levels stores each level as a run of its own, after their length.
func Levels(levels ...byte) []byte {
	out := binary.LittleEndian.AppendUint32(nil, uint32(2*len(levels)))
	for _, level := range levels {
		out = append(out, 2, level)
	}
	return out
}

// Indices stores dictionary indices of eight bits, each as a run of its own.
func Indices(indices ...byte) []byte {
	out := []byte{8}
	for _, index := range indices {
		out = append(out, 2, index)
	}
	return out
}

// Ints stores INT32 values as PLAIN.
func Ints(values ...int32) (out []byte) {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint32(out, uint32(v))
	}
	return out
}

// Strings stores byte arrays as PLAIN.
func Strings(values ...string) (out []byte) {
	for _, v := range values {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(v))), v...)
	}
	return out
}

// Build makes a file of one row group. The elements are those below the root, which has fields children.
func Build(rows int64, fields int, elements []Struct, chunks ...[]Page) []byte {
	e := Editor{Body: []byte("PAR1")}
	schema := []any{Struct{4: "root", 5: int32(fields)}}
	stored := []any{}
	var total int64
	for _, element := range elements {
		schema = append(schema, element)
		if element[1] == nil {
			continue
		}
		start := int64(len(e.Body))
		var values int64
		for _, p := range chunks[len(stored)] {
			e.Body = append(append(e.Body, p.Header.Encode()...), p.Body...)
			values += p.entries()
		}
		size := int64(len(e.Body)) - start
		total += size
		stored = append(stored, Struct{2: int64(0), 3: Struct{
			1: element[1],
			2: []any{int32(meta.Plain)},
			3: []any{element[4]},
			4: int32(meta.Uncompressed),
			5: values,
			6: size,
			7: size,
			9: start,
		}})
	}
	e.Footer = Struct{1: int32(1), 2: schema, 3: rows, 4: []any{Struct{1: stored, 2: total, 3: rows}}}
	return e.Bytes()
}

// Column makes a file of one required column named x.
func Column(physical meta.Type, pages ...Page) []byte {
	var rows int64
	for _, p := range pages {
		rows += p.entries()
	}
	return Build(rows, 1, []Struct{Leaf("x", meta.Required, physical)}, pages)
}

// Rows has parquet-go, a second implementation, write rows.
func Rows[T any](rows []T, options ...parquet.WriterOption) []byte {
	var out bytes.Buffer
	Must(0, parquet.Write(&out, rows, options...))
	return out.Bytes()
}
