package thrift

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Fields is a struct to be written, by field id. A value is a bool, int8, int16, int32, int64,
// float64, string, []byte, []any, Fields or Encoded.
type Fields map[int]any

// Encoded is a value that is in the compact protocol already.
type Encoded struct {
	Kind  Kind
	Bytes []byte
}

// Encode returns the struct's bytes.
func (f Fields) Encode() []byte {
	var out []byte
	last := 0
	for _, id := range slices.Sorted(maps.Keys(f)) {
		value := encode(f[id])
		if step := id - last; step > 0 && step < 16 {
			out = append(out, byte(step<<4)|byte(value.Kind))
		} else {
			out = binary.AppendVarint(append(out, byte(value.Kind)), int64(id))
		}
		out = append(out, value.Bytes...)
		last = id
	}
	return append(out, 0)
}

func encode(value any) Encoded {
	switch v := value.(type) {
	case bool:
		if v {
			return Encoded{Kind: True}
		}
		return Encoded{Kind: False}
	case int8:
		return Encoded{I8, []byte{byte(v)}}
	case int16:
		return Encoded{I16, binary.AppendVarint(nil, int64(v))}
	case int32:
		return Encoded{I32, binary.AppendVarint(nil, int64(v))}
	case int64:
		return Encoded{I64, binary.AppendVarint(nil, v)}
	case float64:
		return Encoded{Double, binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))}
	case string:
		return encode([]byte(v))
	case []byte:
		return Encoded{Binary, append(binary.AppendUvarint(nil, uint64(len(v))), v...)}
	case []any:
		return Encoded{List, encodeList(v)}
	case Fields:
		return Encoded{Struct, v.Encode()}
	case Encoded:
		return v
	}
	panic(fmt.Sprintf("thrift: cannot encode a %T", value))
}

func encodeList(list []any) []byte {
	out := []byte{byte(min(len(list), 15)<<4) | byte(Struct)}
	if len(list) >= 15 {
		out = binary.AppendUvarint(out, uint64(len(list)))
	}
	for _, element := range list {
		value := encode(element)
		if value.Kind <= False {
			value = Encoded{True, []byte{byte(value.Kind)}}
		}
		out[0] = out[0]&0xF0 | byte(value.Kind)
		out = append(out, value.Bytes...)
	}
	return out
}
