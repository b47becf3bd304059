package meta

import (
	"slices"

	"pqfs/decode/format/thrift"
)

// Missing names the required fields that a stored struct, or one within it, lacks. As for Thrift's own
// readers, a field of another wire type is missing. It does not look into structs of the kind except.
func (s *Spec) Missing(raw []byte, except *Spec) []string {
	m := missing{except: except}
	m.inStruct(thrift.NewReader(raw), s)
	return m.names
}

type missing struct {
	except *Spec
	names  []string
}

func (m *missing) inStruct(r *thrift.Reader, s *Spec) {
	var present uint64 // a bit for each id
	for id := range r.Fields() {
		field := s.Field(id)
		kind := r.Kind()
		if field.Required == kind || field.Required == thrift.True && kind == thrift.False {
			present |= 1 << id
		}
		if field.Spec != nil && field.Spec != m.except {
			m.inValue(r, field.Spec)
		}
	}
	for id := range s.Fields {
		if s.Fields[id].Required != 0 && present&(1<<id) == 0 {
			m.add(s.Name + "." + s.Fields[id].Name)
		}
	}
}

func (m *missing) inValue(r *thrift.Reader, s *Spec) {
	if r.Kind() == thrift.Struct {
		m.inStruct(r, s)
		return
	}
	for range r.Elements() {
		if r.Kind() == thrift.Struct {
			m.inStruct(r, s)
		}
	}
}

func (m *missing) add(name string) {
	if !slices.Contains(m.names, name) {
		m.names = append(m.names, name)
	}
}
