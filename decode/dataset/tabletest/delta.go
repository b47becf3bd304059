package tabletest

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// LogName is the path of a file in a Delta log, such as LogName(3, "checkpoint.parquet").
func LogName(version int, ending string) string {
	return fmt.Sprintf("_delta_log/%020d.%s", version, ending)
}

// Lines is the text of a commit.
func Lines(actions ...Object) string {
	var text strings.Builder
	for _, action := range actions {
		text.WriteString(JSON(action) + "\n")
	}
	return text.String()
}

// Commit adds one to a Delta log.
func (f Files) Commit(version int, actions ...Object) Files {
	f[LogName(version, "json")] = Lines(actions...)
	return f
}

// Protocol is the action of a table with these reader features.
func Protocol(features ...string) Object {
	return Object{"protocol": Object{"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features}}
}

// DeltaField is a field of a Delta schema.
func DeltaField(name string, kind any) Object { return Object{"name": name, "type": kind} }

// StructOf is the type with these fields, in either format.
func StructOf(fields ...Object) Object { return Object{"type": "struct", "fields": fields} }

// Metadata is the action of a table with a column mapping mode, partition columns and fields.
func Metadata(mode string, keys []string, fields ...Object) Object {
	return Object{"metaData": Object{
		"format":           Object{"provider": "parquet"},
		"schemaString":     JSON(StructOf(fields...)),
		"partitionColumns": keys,
		"configuration":    Object{"delta.columnMapping.mode": mode},
	}}
}

// NewDelta is a table at version 0, with the column id and no files. Its keys are strings.
func NewDelta(keys ...string) Files {
	fields := []Object{DeltaField("id", "long")}
	for _, key := range keys {
		fields = append(fields, DeltaField(key, "string"))
	}
	return Files{}.Commit(0, Protocol(), Metadata("none", keys, fields...))
}

// Add is the action for a path, with more names and values.
func Add(path string, more ...any) Object { return Object{"add": with(Object{"path": path}, more)} }

// Remove is the action for a path, with more names and values.
func Remove(path string, more ...any) Object {
	return Object{"remove": with(Object{"path": path}, more)}
}

func with(o Object, pairs []any) Object {
	for i := 0; i < len(pairs); i += 2 {
		o[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return o
}

// Inline describes a deletion vector that the log itself holds.
func Inline(rows ...uint16) Object {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	vector := Vector(rows...)
	var text []byte
	for padded := append(vector, 0, 0, 0); len(padded) >= 4; padded = padded[4:] {
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text = append(text, digits[binary.BigEndian.Uint32(padded)/unit%85])
		}
	}
	return Object{
		"storageType":    "i",
		"pathOrInlineDv": string(text),
		"sizeInBytes":    len(vector),
		"cardinality":    len(rows),
	}
}
