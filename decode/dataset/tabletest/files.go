// Package tabletest builds Delta Lake and Iceberg tables for tests, from their specifications.
package tabletest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"

	"github.com/parquet-go/parquet-go"
)

// Files are a table's files by their paths.
type Files map[string]string

// Object is a JSON object or an Avro record.
type Object = map[string]any

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// JSON spells a value.
func JSON(value any) string {
	text, err := json.Marshal(value)
	check(err)
	return string(text)
}

// Parquet has parquet-go write rows.
func Parquet[T any](rows ...T) string {
	var out bytes.Buffer
	check(parquet.Write(&out, rows))
	return out.String()
}

// IDs is a data file of one column, id, whose field id is 1.
func IDs(ids ...int64) string {
	type row struct {
		ID int64 `parquet:"id,id(1)"`
	}
	rows := make([]row, len(ids))
	for i, id := range ids {
		rows[i].ID = id
	}
	return Parquet(rows...)
}

// Little stores numbers of fixed sizes one after another.
func Little(numbers ...any) (out []byte) {
	for _, n := range numbers {
		var err error
		out, err = binary.Append(out, binary.LittleEndian, n)
		check(err)
	}
	return out
}

// Vector is a deletion vector of a few ascending rows.
func Vector(rows ...uint16) []byte {
	head := Little(uint32(1681511377), uint64(1), uint32(0))
	return Little(head, uint32(12346), uint32(1), uint16(0), uint16(len(rows)-1), uint32(16), rows)
}

// Framed puts a vector between its length and its checksum, as a file has it.
func Framed(vector []byte) string {
	framed := append(binary.BigEndian.AppendUint32(nil, uint32(len(vector))), vector...)
	return string(binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(vector)))
}
