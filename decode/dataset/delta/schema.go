package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
	"pqfs/decode/format/meta"
	"pqfs/decode/value"
)

const newestReaderVersion = 3

func supports(feature string) bool {
	switch strings.TrimSuffix(feature, "-preview") {
	case "columnMapping", "deletionVectors", "timestampNtz", "timestampWithoutTimezone", "typeWidening",
		"v2Checkpoint", "vacuumProtocolCheck", "variantType", "variantShredding":
		return true
	}
	return false
}

// lacking names the first thing that a table needs of a reader, and that pqfs does not have.
func lacking(m *metadata, p *protocol) error {
	if p.MinReaderVersion > newestReaderVersion {
		return table.Lacks("Delta Lake's reader version %d", p.MinReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !supports(feature) {
			return table.Lacks("Delta Lake's reader feature %s", feature)
		}
	}
	if provider := cmp.Or(m.Format.Provider, "parquet"); !strings.EqualFold(provider, "parquet") {
		return table.Lacks("data files in the format %s", provider)
	}
	return nil
}

// describe returns a snapshot without its files.
func describe(m *metadata, p *protocol) (*table.Snapshot, error) {
	var mode string
	if p.MinReaderVersion >= 2 { // before that, the setting means nothing
		mode = strings.ToLower(m.Configuration["delta.columnMapping.mode"])
	}
	c := converter{isMapped: mode == "id" || mode == "name"}
	if !c.isMapped && mode != "" && mode != "none" {
		c.noRows = table.Lacks("the column mapping mode %q", mode)
	}
	root := &table.Field{}
	if err := c.fill(root, json.RawMessage(m.SchemaString), 0); err != nil {
		return nil, fmt.Errorf("the table's schema: %w", err)
	}
	snapshot := &table.Snapshot{
		Format:   fmt.Sprintf("Delta Lake, reader version %d", p.MinReaderVersion),
		Features: p.ReaderFeatures,
		Schema:   table.Schema{Fields: root.Children, ByID: mode == "id"},
		NoRows:   cmp.Or(lacking(m, p), c.noRows),
	}
	for _, name := range m.PartitionColumns {
		i := slices.IndexFunc(root.Children, func(f *table.Field) bool { return strings.EqualFold(f.Name, name) })
		if i < 0 {
			return nil, fault.Corrupt.New("the table is partitioned by %q, which its schema lacks", name)
		}
		key := root.Children[i]
		if _, known := key.Type(); !known {
			snapshot.NoRows = cmp.Or(snapshot.NoRows, table.Lacks("partitions of the type %q", key.TypeName))
		} else if !slices.Contains(snapshot.Keys, key) {
			snapshot.Keys = append(snapshot.Keys, key)
		}
	}
	return snapshot, nil
}

// nestedType is a type that is more than a name.
type nestedType struct {
	Type                                     string
	Fields                                   []structField
	ElementType, KeyType, ValueType, SQLType json.RawMessage
}

type structField struct {
	Name     string
	Type     json.RawMessage
	Metadata struct {
		ID           int64                               `json:"delta.columnMapping.id"`
		PhysicalName string                              `json:"delta.columnMapping.physicalName"`
		TypeChanges  []struct{ FromType, ToType string } `json:"delta.typeChanges"`
	}
}

// converter turns Spark's JSON for a type into fields.
type converter struct {
	isMapped bool
	noRows   error
}

// fill gives a field its type.
func (c *converter) fill(field *table.Field, spelt json.RawMessage, depth int) error {
	if depth > fault.MaxNesting {
		return fault.TooDeep("it")
	}
	if bytes.HasPrefix(spelt, []byte(`"`)) {
		fillPrimitive(field, string(bytes.Trim(spelt, `"`)))
		return nil
	}
	var t nestedType
	if err := json.Unmarshal(spelt, &t); err != nil {
		return fault.Corrupt.New("%v", err)
	}
	switch t.Type {
	case "struct":
		field.Shape = table.Struct
	case "array":
		field.Shape = table.List
		t.Fields = []structField{{Type: t.ElementType}}
	case "map":
		field.Shape = table.Map
		t.Fields = []structField{{Type: t.KeyType}, {Type: t.ValueType}}
	case "udt": // a class of Spark's, which is stored as a plain type
		return c.fill(field, t.SQLType, depth+1)
	default:
		return fault.Corrupt.New("it has the type %q", t.Type)
	}
	for _, member := range t.Fields {
		child := c.newField(member)
		if err := c.fill(child, member.Type, depth+1); err != nil {
			return err
		}
		field.Children = append(field.Children, child)
	}
	return nil
}

func fillPrimitive(field *table.Field, name string) {
	field.TypeName = name
	switch name {
	case "timestamp":
		field.TypeName = "timestamptz"
	case "variant":
		field.Shape = table.Variant
	}
}

func (c *converter) newField(member structField) *table.Field {
	stored := member.Name
	if c.isMapped {
		stored = cmp.Or(member.Metadata.PhysicalName, stored)
	}
	for _, change := range member.Metadata.TypeChanges {
		if c.noRows == nil && !table.KeepsText(change.FromType, change.ToType) {
			c.noRows = table.Lacks("the type widening of %q from %s to %s", member.Name, change.FromType, change.ToType)
		}
	}
	return &table.Field{Name: member.Name, ID: member.Metadata.ID, StoredNames: []string{stored}}
}

// partitionValues parses a file's stringMap. It returns a value for each key, even with an error.
func partitionValues(keys []*table.Field, spelt string) ([]table.Value, error) {
	values := make([]table.Value, len(keys))
	var texts stringMap
	if err := json.Unmarshal([]byte(cmp.Or(spelt, "null")), &texts); err != nil {
		return values, fault.Corrupt.New("its partition values in the log: %v", err)
	}
	for i, key := range keys {
		raw, isValid := storedValue(key, texts.get(key.StoredNames[0]))
		if !isValid {
			return values, fault.Corrupt.New("the log gives it the partition value %s=%q, which is no %s",
				key.Name, texts.get(key.StoredNames[0]), key.TypeName)
		}
		values[i] = table.Value{Known: true, Raw: raw}
	}
	return values, nil
}

// get ignores case if it must, as Delta Lake does in the names of columns.
func (m stringMap) get(name string) string {
	if text, found := m[name]; found {
		return text
	}
	for key, text := range m {
		if strings.EqualFold(key, name) {
			return text
		}
	}
	return ""
}

// storedValue parses a partition value. An empty one is null, even for a string.
func storedValue(key *table.Field, text string) (raw []byte, isValid bool) {
	t, _ := key.Type()
	switch {
	case text == "":
		return nil, true
	case t.Physical == meta.ByteArray:
		return []byte(text), true
	}
	raw, exact, err := value.Floor(t, text)
	return raw, exact && err == nil
}
