package meta

import (
	"slices"

	"pqfs/decode/format/thrift"
)

// Missing names the required fields that a stored struct, or one within it, lacks. As for Thrift's own
// readers, a field of another wire type is missing.
func (s *Spec) Missing(raw []byte) []string {
	var m missing
	m.inStruct(thrift.NewReader(raw), s)
	return m.names
}

// Missing is Spec.Missing for the footer, but for its row groups.
func (f *Footer) Missing() []string { return FileMetaDataSpec.Missing(f.rowGroupList.emptied(f.Raw)) }

// Missing is Spec.Missing for the row group, but for its chunks.
func (g *RowGroup) Missing() []string { return RowGroupSpec.Missing(g.chunkList.emptied(g.Raw)) }

// span is where a list stands in a struct's bytes.
type span struct{ from, to int }

// emptied returns the struct without the list's elements, which may be millions.
func (s span) emptied(raw []byte) []byte {
	if s.from >= s.to {
		return raw
	}
	return slices.Concat(raw[:s.from], []byte{byte(thrift.Struct)}, raw[s.to:])
}

// missing collects the names of absent fields, each once.
type missing struct{ names []string }

func (m *missing) inStruct(r *thrift.Reader, s *Spec) {
	absent := s.required
	for id := range r.Fields() {
		if id < 0 || id >= len(s.Fields) {
			continue
		}
		field := &s.Fields[id]
		kind := r.Kind()
		if field.Required == kind || field.Required == thrift.True && kind == thrift.False {
			absent &^= 1 << id
		}
		if field.Spec != nil && field.Spec.requiresAny {
			m.inValue(r, field.Spec)
		}
	}
	for id := 0; absent>>id != 0; id++ {
		if absent>>id&1 == 1 {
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
