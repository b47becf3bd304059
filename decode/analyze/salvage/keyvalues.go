package salvage

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"pqfs/decode/format/arrow"
	"pqfs/decode/format/meta"
)

// KeyValues returns those of Like for a repaired file. Most describe the schema or the writer, and are kept as
// they are. What is known to describe Like's own rows is taken out.
func (r *Result) KeyValues() (kept []meta.KeyValue) {
	for _, entry := range r.Like.KeyValues {
		var holds bool
		if string(entry.Key) == arrow.Key {
			entry.Value, holds = withEditedCopies(entry.Value, r.Like.KeyValues)
		} else {
			entry.Value, holds = forOtherRows(entry)
		}
		if holds {
			kept = append(kept, entry)
		}
	}
	return kept
}

// forOtherRows returns what of an entry's value holds for any file of the same schema.
func forOtherRows(entry meta.KeyValue) (value []byte, holds bool) {
	var err error
	switch key := string(entry.Key); {
	case key == "pandas":
		value, err = editObject(entry.Value, "index_columns", withoutRangeIndex)
	case key == "geo":
		value, err = editObject(entry.Value, "columns", withoutExtents)
	case strings.HasPrefix(key, "hoodie_"), strings.HasSuffix(key, ".bloomfilter"): // Hudi's index of record keys
		return nil, false
	default:
		value = entry.Value
	}
	return value, err == nil
}

// withEditedCopies edits an Arrow schema's own copies of the key-values, which are the ones that pyarrow reads.
// Spaces keep each at its length, so that no offset within the schema moves.
func withEditedCopies(encoded []byte, entries []meta.KeyValue) (value []byte, holds bool) {
	stored, err := base64.StdEncoding.AppendDecode(nil, encoded)
	for _, entry := range entries {
		edited, holds := forOtherRows(entry)
		if spare := len(entry.Value) - len(edited); holds && spare > 0 {
			padded := slices.Concat(edited, bytes.Repeat([]byte(" "), spare))
			stored = bytes.ReplaceAll(stored, entry.Value, padded)
		}
	}
	return base64.StdEncoding.AppendEncode(nil, stored), err == nil
}

// object is a JSON object whose members are kept as they were written.
type object = map[string]json.RawMessage

// editObject changes one member of a JSON object.
func editObject[T any](text []byte, name string, edit func(T) T) ([]byte, error) {
	var members object
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, err
	}
	var member T
	if err := json.Unmarshal(members[name], &member); err != nil {
		return nil, err
	}
	edited, err := json.Marshal(edit(member))
	if err != nil {
		return nil, err
	}
	members[name] = edited
	return json.Marshal(members)
}

// withoutRangeIndex keeps the indexes that are stored as columns, and so are given by name.
// A range is given by its first and last row.
func withoutRangeIndex(indexes []any) []any {
	return slices.DeleteFunc(indexes, func(index any) bool {
		_, isName := index.(string)
		return !isName
	})
}

// withoutExtents drops GeoParquet's bounding boxes. An empty list of types says that they are not known.
func withoutExtents(columns map[string]object) map[string]object {
	for _, column := range columns {
		delete(column, "bbox")
		if column != nil {
			column["geometry_types"] = json.RawMessage("[]")
		}
	}
	return columns
}
