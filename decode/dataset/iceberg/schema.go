package iceberg

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
)

type tableSchema struct {
	ID     int `json:"schema-id"`
	Fields []structField
}

type structField struct {
	ID             int64
	Name           string
	Type           json.RawMessage
	InitialDefault any `json:"initial-default"`
}

// nestedType is a type that is more than a name.
type nestedType struct {
	Type                string
	Fields              []structField
	Element, Key, Value json.RawMessage
	ElementID           int64 `json:"element-id"`
	KeyID               int64 `json:"key-id"`
	ValueID             int64 `json:"value-id"`
}

// mappedField gives the names that a field has in files without field ids.
type mappedField struct {
	ID     *int64 `json:"field-id"`
	Names  []string
	Fields []mappedField
}

// converted is a schema's fields as a tree, and by their ids.
type converted struct {
	top  []*table.Field
	byID map[int64]*table.Field
}

func (s tableSchema) convert() (c converted, err error) {
	c.byID = map[int64]*table.Field{}
	c.top, err = c.fields(s.Fields, 0)
	if err != nil {
		return c, fmt.Errorf("the table's schema %d: %w", s.ID, err)
	}
	return c, nil
}

func (c converted) fields(members []structField, depth int) (fields []*table.Field, err error) {
	if depth > fault.MaxNesting {
		return nil, fault.TooDeep("it")
	}
	for _, member := range members {
		field := &table.Field{
			Name:        member.Name,
			ID:          member.ID,
			StoredNames: []string{member.Name},
			HasDefault:  member.InitialDefault != nil,
		}
		children, err := setType(field, member.Type)
		if err != nil {
			return nil, err
		}
		field.Children, err = c.fields(children, depth+1)
		if err != nil {
			return nil, err
		}
		c.byID[field.ID] = field
		fields = append(fields, field)
	}
	return fields, nil
}

// setType returns the parts of a nested type.
func setType(field *table.Field, spelt json.RawMessage) ([]structField, error) {
	if bytes.HasPrefix(spelt, []byte(`"`)) {
		field.TypeName = strings.ReplaceAll(string(bytes.Trim(spelt, `"`)), " ", "")
		if field.TypeName == "variant" {
			field.Shape = table.Variant
		}
		return nil, nil
	}
	var t nestedType
	if err := json.Unmarshal(spelt, &t); err != nil {
		return nil, fault.Corrupt.New("%v", err)
	}
	switch t.Type {
	case "struct":
		field.Shape = table.Struct
		return t.Fields, nil
	case "list":
		field.Shape = table.List
		return []structField{{ID: t.ElementID, Name: "element", Type: t.Element}}, nil
	case "map":
		field.Shape = table.Map
		return []structField{
			{ID: t.KeyID, Name: "key", Type: t.Key},
			{ID: t.ValueID, Name: "value", Type: t.Value},
		}, nil
	}
	return nil, fault.Unsupported.New("it has the type %q", t.Type)
}

// applyNameMapping replaces the guess that a file without ids has the fields' present names.
func (c converted) applyNameMapping(spelt string) error {
	if spelt == "" {
		return nil
	}
	var mapping []mappedField
	if err := json.Unmarshal([]byte(spelt), &mapping); err != nil {
		return fault.Corrupt.New("the table's name mapping: %v", err)
	}
	for _, field := range c.byID {
		field.StoredNames = nil
	}
	c.setStoredNames(mapping)
	return nil
}

func (c converted) setStoredNames(mapping []mappedField) {
	for _, mapped := range mapping {
		if mapped.ID != nil && c.byID[*mapped.ID] != nil {
			c.byID[*mapped.ID].StoredNames = mapped.Names
		}
		c.setStoredNames(mapped.Fields)
	}
}

// misfit returns why rows that were written with another schema would be wrong if they were read with this one.
func (c converted) misfit(written converted) error {
	for _, id := range slices.Sorted(maps.Keys(c.byID)) {
		field := c.byID[id]
		switch was := written.byID[id]; {
		case was == nil && field.HasDefault:
			return table.Lacks("the default value of %q, which older files lack", field.Name)
		case was != nil && !table.KeepsText(was.TypeName, field.TypeName):
			return table.Lacks("the type promotion of %q from %s to %s", field.Name, was.TypeName, field.TypeName)
		}
	}
	return nil
}

// misfits says, without opening a file, whether its rows are right in the schema that they are read with.
type misfits struct {
	bySnapshot map[int64]error // for the files that it added
	otherwise  error           // for a file whose snapshot has expired, and which may have any older schema
}

func newMisfits(m *metadata, read converted, readID int) (misfits, error) {
	found := misfits{bySnapshot: map[int64]error{}}
	bySchema := map[int]error{}
	for _, s := range m.Schemas {
		written, err := s.convert()
		if err != nil {
			return found, err
		}
		bySchema[s.ID] = read.misfit(written)
		if s.ID < readID {
			found.otherwise = cmp.Or(found.otherwise, bySchema[s.ID])
		}
	}
	// Old schemas may have expired too.
	found.otherwise = cmp.Or(found.otherwise, read.misfit(converted{}))
	for _, s := range m.Snapshots {
		if s.SchemaID == nil {
			continue
		}
		if err, known := bySchema[*s.SchemaID]; known {
			found.bySnapshot[s.ID] = err
		}
	}
	return found, nil
}

func (m misfits) of(snapshotID int64) error {
	if err, known := m.bySnapshot[snapshotID]; known {
		return err
	}
	return m.otherwise
}
