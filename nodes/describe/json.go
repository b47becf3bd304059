// Package describe shows a file's stored metadata: every Thrift struct as JSON, and the schema.
//
// The JSON is written from the stored bytes, and not from the decoded structs. So a field that is
// absent stays absent, and one that pqfs does not know still shows, under its id. Stored fields come
// in the order of their ids, and what pqfs has worked out follows them.
package describe

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/format/thrift"
	"pqfs/decode/text"
)

// writer appends JSON with a two-space indent and one field a line.
type writer struct {
	out    []byte
	depth  int
	empty  bool        // nothing has been written in the innermost bracket
	bounds schema.Type // of the statistics met
}

// document writes one top-level object.
func document(dst []byte, bounds schema.Type, members func(w *writer)) []byte {
	w := &writer{out: dst, bounds: bounds}
	w.nest('{', func() { members(w) })
	return append(w.out, '\n')
}

// nest writes an object or an array, given its opening bracket.
func (w *writer) nest(bracket byte, inside func()) {
	w.out = append(w.out, bracket)
	w.empty = true
	w.depth++
	inside()
	w.depth--
	if !w.empty {
		w.newline()
	}
	if bracket == '{' {
		w.out = append(w.out, '}')
	} else {
		w.out = append(w.out, ']')
	}
	w.empty = false
}

func (w *writer) newline() {
	w.out = append(w.out, '\n')
	for range w.depth {
		w.out = append(w.out, "  "...)
	}
}

// item starts an element or a member.
func (w *writer) item() *writer {
	if !w.empty {
		w.out = append(w.out, ',')
	}
	w.empty = false
	w.newline()
	return w
}

func (w *writer) key(name string) *writer {
	w.item()
	w.out = append(w.out, '"')
	w.out = append(w.out, name...)
	w.out = append(w.out, `": `...)
	return w
}

func (w *writer) int(n int64)      { w.out = text.AppendInt(w.out, n) }
func (w *writer) bool(b bool)      { w.out = strconv.AppendBool(w.out, b) }
func (w *writer) string(s string)  { w.out = text.AppendJSONBytes(w.out, []byte(s)) }
func (w *writer) bound(raw []byte) { w.out = text.AppendBound(w.out, w.bounds, raw) }

func (w *writer) float(v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		w.string(string(text.AppendFloat(nil, v)))
	} else {
		w.out = text.AppendFloat(w.out, v)
	}
}

func (w *writer) count(name string, n meta.Count) {
	if n.Set {
		w.key(name).int(n.Value)
	}
}

func (w *writer) list[T any](items []T, write func(*writer, T)) {
	w.nest('[', func() {
		for _, item := range items {
			write(w.item(), item)
		}
	})
}

// override may write a field itself, or leave it out, and reports whether it has.
type override func(id int, r *thrift.Reader) bool

func without(ids ...int) override {
	return func(id int, _ *thrift.Reader) bool { return slices.Contains(ids, id) }
}

// stored writes the fields of the struct in raw as members of the current object.
func (w *writer) stored(raw []byte, spec *meta.Spec, special override) {
	w.members(thrift.NewReader(raw), spec, special)
}

// members goes by field id, so that the order is the same for every writer.
func (w *writer) members(r *thrift.Reader, spec *meta.Spec, special override) {
	type found struct {
		id    int
		value thrift.Reader
	}
	fields := make([]found, 0, 8)
	for id := range r.Fields() {
		fields = append(fields, found{id, r.Detach()})
	}
	slices.SortStableFunc(fields, func(a, b found) int { return cmp.Compare(a.id, b.id) })
	for i := range fields {
		id := fields[i].id
		value := &fields[i].value
		if i+1 < len(fields) && fields[i+1].id == id { // of a field that is stored twice, the last counts
			continue
		}
		if special != nil && special(id, value) {
			continue
		}
		field := spec.Field(id)
		if field.Name == "" {
			field.Name = spec.Name + ".field_" + strconv.Itoa(id)
		}
		w.key(field.Name).value(value, field)
	}
}

func (w *writer) value(r *thrift.Reader, field meta.Field) {
	switch r.Kind() {
	case thrift.True, thrift.False:
		w.bool(r.Bool())
	case thrift.Double:
		w.float(r.Float().Value)
	case thrift.Binary:
		if field.Bound {
			w.bound(r.Bytes())
		} else {
			w.out = text.AppendJSONBytes(w.out, r.Bytes())
		}
	case thrift.UUID:
		w.out = text.AppendJSONBytes(w.out, r.Raw())
	case thrift.List, thrift.Set, thrift.Map:
		w.nest('[', func() {
			for range r.Elements() {
				w.item().value(r, field)
			}
		})
	case thrift.Struct:
		w.nest('{', func() { w.members(r, cmp.Or(field.Spec, unknownStruct), nil) })
	default:
		n := r.Int()
		if name, known := field.Enum.Name(n); known {
			w.string(name)
		} else {
			w.int(n)
		}
	}
}

var unknownStruct = &meta.Spec{Name: "struct"}
