package dataset

import (
	"fmt"
	"slices"

	"pqfs/decode/base/fault"
)

// expandTables replaces each member that stands for a table with the table's live files. The dataset has its Hive
// keys already, and gains those of the tables.
func (d *Dataset) expandTables() {
	isTable := func(m Member) bool { return m.table != nil }
	if !slices.ContainsFunc(d.Members, isTable) {
		return
	}
	found := d.Members
	hiveKeys := slices.Clone(d.Keys)
	var fields []string
	d.Members = nil
	for _, m := range found {
		if !isTable(m) {
			d.Members = append(d.Members, m)
			continue
		}
		inner := m.table.dataset("")
		d.addTable(m, inner)
		fields = union(fields, inner.Fields...)
	}
	for i := range d.Members {
		d.Members[i].Partition = padded(slices.Clip(d.Members[i].Partition), len(d.Keys))
	}
	// Only a plain file's footer can say what its columns are.
	if !slices.ContainsFunc(found, func(m Member) bool { return !isTable(m) }) {
		for _, key := range hiveKeys {
			fields = union(fields, key.Name)
		}
		d.Fields = fields
	}
}

func union(names []string, more ...string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// addTable appends the files of the table that a member stands for.
func (d *Dataset) addTable(at Member, inner *Dataset) {
	if d.NoRows == nil && inner.NoRows != nil {
		d.NoRows = fmt.Errorf("%s: %w", at.Path, inner.NoRows)
	}
	numbers := make([]int, len(inner.Keys))
	for i, key := range inner.Keys {
		numbers[i] = d.addKey(key, at.Path)
	}
	partitions := make([][]Value, len(at.table.partitions))
	for p, own := range at.table.partitions {
		partitions[p] = padded(slices.Clone(at.Partition), len(d.Keys))
		for i, v := range own {
			if numbers[i] >= 0 {
				partitions[p][numbers[i]] = v
			}
		}
	}
	for i, m := range inner.Members {
		m.Path = at.Path + m.Path
		m.Partition = partitions[at.table.Files[i].Partition]
		d.Members = append(d.Members, m)
	}
}

// addKey returns the number of a table's key, or -1 if the dataset has another key of that name.
func (d *Dataset) addKey(key Key, tablePath string) int {
	k := slices.IndexFunc(d.Keys, func(other Key) bool { return other.Name == key.Name })
	if k < 0 {
		d.Keys = append(d.Keys, key)
		return len(d.Keys) - 1
	}
	if d.Keys[k] == key {
		return k
	}
	if d.NoRows == nil {
		d.NoRows = fault.Unsupported.New("the partition key %s has another type in the table %s than beside it; "+
			"read that table by itself", key.Name, tablePath)
	}
	return -1
}
