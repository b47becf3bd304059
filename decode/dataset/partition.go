package dataset

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"pqfs/decode/dataset/table"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
	"pqfs/decode/value"
)

// Key is a partition key: a column whose value is the same in all of a file, and known without it.
type Key struct {
	Name string
	Type schema.Type // in which its values are compared
	// Verbatim is set if the type would spell some value differently, as 01. Rows then have the text.
	Verbatim bool
}

// Value is one file's value of a key. The zero Value is not known, and leaves it to the file.
type Value struct {
	Known bool
	Raw   []byte // as the key's type stores it; nil for null
	Text  string // as a folder's name has it; empty if a table's log gave the value
}

// hiveNull is how Hive and its followers name the folder of nulls.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// hivePairs returns the keys and values in the names of some folders.
func hivePairs(folder string) (pairs [][2]string) {
	for name := range strings.SplitSeq(folder, "/") {
		if key, spelt, found := strings.Cut(name, "="); found && key != "" {
			pairs = append(pairs, [2]string{table.Unescaped(key), table.Unescaped(spelt)})
		}
	}
	return pairs
}

// addHiveKeys reads the keys from the members' paths, and from the path that they all are below.
func (d *Dataset) addHiveKeys(above string) {
	numbers := map[string]int{}
	byFolder := map[string][]Value{} // so that a folder's files share their values
	var folders []string
	for _, m := range d.Members {
		folder := path.Dir(m.Path)
		if _, seen := byFolder[folder]; seen {
			continue
		}
		var values []Value
		for _, pair := range hivePairs(above + "/" + folder) {
			number, known := numbers[pair[0]]
			if !known {
				number = len(d.Keys)
				numbers[pair[0]] = number
				d.Keys = append(d.Keys, Key{Name: pair[0]})
			}
			values = padded(values, number+1)
			values[number] = Value{Known: true, Text: pair[1]}
		}
		byFolder[folder] = values
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		byFolder[folder] = padded(byFolder[folder], len(d.Keys))
	}
	for k := range d.Keys {
		var values []*Value
		for _, folder := range folders {
			if v := &byFolder[folder][k]; v.Known && v.Text != hiveNull {
				values = append(values, v)
			}
		}
		d.Keys[k].infer(values)
	}
	for i := range d.Members {
		d.Members[i].Partition = byFolder[path.Dir(d.Members[i].Path)]
	}
}

func padded(values []Value, length int) []Value {
	return append(values, make([]Value, max(length-len(values), 0))...)
}

// infer takes the first type that holds all the values exactly, and stores them in it.
func (k *Key) infer(values []*Value) {
	k.Type = stringType
	for _, v := range values {
		v.Raw = []byte(v.Text)
	}
	for _, t := range candidateTypes(values) {
		stored, fits := storeAll(t, values)
		if !fits {
			continue
		}
		k.Type = t
		for i, v := range values {
			v.Raw = stored[i]
			k.Verbatim = k.Verbatim || text.Bare(t, v.Raw) != v.Text
		}
		return
	}
}

func candidateTypes(values []*Value) []schema.Type {
	all := func(test func(string) bool) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(v *Value) bool { return !test(v.Text) })
	}
	// A name such as 12e45 is far more often a hash than a number.
	isPlainNumber := func(s string) bool { return value.IsNumber(s) && !strings.ContainsAny(s, "eE") }
	switch {
	case all(isPlainNumber):
		scale := 0
		for _, v := range values {
			_, fraction, _ := strings.Cut(v.Text, ".")
			scale = max(scale, len(fraction))
		}
		decimal := meta.Logical{Kind: meta.Decimal, Precision: 38, Scale: scale}
		return []schema.Type{
			schema.NewType(meta.Int64, meta.Logical{}),
			{Physical: meta.FixedLenByteArray, Width: 16, Logical: decimal},
		}
	case all(value.IsInstant):
		return []schema.Type{
			schema.NewType(meta.Int32, meta.Logical{Kind: meta.Date}),
			schema.NewType(meta.Int64, meta.Logical{Kind: meta.Timestamp, Digits: 6}),
		}
	}
	return nil
}

func storeAll(t schema.Type, values []*Value) (stored [][]byte, fits bool) {
	for _, v := range values {
		raw, exact, err := value.Floor(t, v.Text)
		if err != nil || !exact {
			return nil, false
		}
		stored = append(stored, raw)
	}
	return stored, true
}

// SharesPartition reports whether two members have the same values of all keys.
func (m Member) SharesPartition(other Member) bool {
	return slices.EqualFunc(m.Partition, other.Partition, func(a, b Value) bool {
		return a.Known == b.Known && (a.Raw == nil) == (b.Raw == nil) && bytes.Equal(a.Raw, b.Raw)
	})
}

// Partitions is a set of values of all keys.
type Partitions map[string]bool

// Add takes in a member's, if the dataset has keys.
func (p Partitions) Add(m Member) {
	if len(m.Partition) > 0 {
		p[fmt.Sprint(m.Partition)] = true
	}
}
