package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"

	"github.com/twmb/avro"
)

// partitions numbers the partitions that files are in. Only a field that is partitioned by its own value is a key:
// a bucket or a month does not give the column's value.
type partitions struct {
	keys    []*table.Field
	specs   map[int][]partitionField
	numbers map[string]int
	values  [][]table.Value
}

func newPartitions(specs []partitionSpec, columns []*table.Field) *partitions {
	p := &partitions{specs: map[int][]partitionField{}, numbers: map[string]int{}}
	isSource := map[int64]bool{}
	for _, spec := range specs {
		p.specs[spec.ID] = spec.Fields
		for _, field := range spec.Fields {
			isSource[field.SourceID] = isSource[field.SourceID] || field.Transform == "identity"
		}
	}
	for _, column := range columns {
		if _, known := column.Type(); known && isSource[column.ID] {
			p.keys = append(p.keys, column)
		}
	}
	return p
}

// isWhole reports whether a spec leaves the table in one piece.
func (p *partitions) isWhole(specID int) bool {
	return !slices.ContainsFunc(p.specs[specID], func(f partitionField) bool { return f.Transform != "void" })
}

// number is the same for two files only if their specs and all their values are.
func (p *partitions) number(specID int, stored []any) (int, error) {
	spec, exists := p.specs[specID]
	if !exists || len(stored) != len(spec) {
		return 0, fault.Corrupt.New("a manifest does not fit the table's partition spec %d", specID)
	}
	for i, v := range stored {
		stored[i] = widened(v)
	}
	identity := fmt.Sprintf("%d %#v", specID, stored)
	number, known := p.numbers[identity]
	if known {
		return number, nil
	}
	values := make([]table.Value, len(p.keys))
	for i, field := range spec {
		k := slices.IndexFunc(p.keys, func(key *table.Field) bool { return key.ID == field.SourceID })
		if k >= 0 && field.Transform == "identity" {
			t, _ := p.keys[k].Type()
			values[k] = keyValue(t, stored[i])
		}
	}
	p.numbers[identity] = len(p.values)
	p.values = append(p.values, values)
	return len(p.values) - 1, nil
}

// widened makes a value the same before and after its field's type was promoted.
func widened(v any) any {
	switch v := v.(type) {
	case int32:
		return int64(v)
	case float32:
		return float64(v)
	}
	return v
}

// keyValue turns Avro's value into Parquet's. One that does not fit the type is left to the file.
func keyValue(t schema.Type, v any) table.Value {
	var raw []byte
	switch v := v.(type) {
	case nil:
		return table.Value{Known: true}
	case bool:
		raw = parsed(t, fmt.Sprint(v))
	case int64:
		if t.IsInteger() {
			raw = binary.LittleEndian.AppendUint64(nil, uint64(v))[:t.Width]
		}
	case float64:
		switch t.Physical {
		case meta.Float:
			raw = binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v)))
		case meta.Double:
			raw = binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))
		}
	case string:
		if t.Kind == meta.UUID {
			raw = parsed(t, v)
		} else {
			raw = append([]byte{}, v...)
		}
	case []byte:
		raw = append([]byte{}, v...)
		if t.Kind == meta.Decimal {
			raw = parsed(t, decimalText(v, t.Scale))
		}
	}
	if raw == nil || t.Width != schema.Variable && len(raw) != t.Width {
		return table.Value{}
	}
	return table.Value{Known: true, Raw: raw}
}

func decimalText(unscaled []byte, scale int) string {
	const longest = 16 // bytes, for 38 digits
	if len(unscaled) > longest {
		return ""
	}
	return avro.RatFromBytes(unscaled, scale).FloatString(scale)
}

// parsed returns nil for a literal that is not a value of the type.
func parsed(t schema.Type, literal string) []byte {
	raw, exact, err := value.Floor(t, literal)
	if err != nil || !exact {
		return nil
	}
	return raw
}
