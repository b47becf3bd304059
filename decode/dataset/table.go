package dataset

import (
	"fmt"
	"strings"

	"pqfs/decode/dataset/table"
)

// Table is a snapshot of a Delta Lake or Iceberg table. It never changes, and is safe to share.
type Table struct {
	*table.Snapshot
	home       *table.Home
	tag        string
	keys       []Key
	partitions [][]Value
}

func newTable(home *table.Home, snapshot *table.Snapshot, tag string) *Table {
	t := &Table{Snapshot: snapshot, home: home, tag: tag}
	for _, field := range snapshot.Keys {
		keyType, _ := field.Type()
		t.keys = append(t.keys, Key{Name: field.Name, Type: keyType})
	}
	for _, logged := range snapshot.Partitions {
		values := make([]Value, len(logged))
		for i, v := range logged {
			values[i] = Value{Known: v.Known, Raw: v.Raw}
		}
		t.partitions = append(t.partitions, values)
	}
	return t
}

// version is empty for no table.
func (t *Table) version() string {
	if t == nil {
		return ""
	}
	return t.tag
}

// dataset returns the live files below one of the table's folders. It opens none of them.
func (t *Table) dataset(folder string) *Dataset {
	files := t.Below(folder)
	d := &Dataset{
		Members: make([]Member, len(files)),
		Keys:    t.keys,
		Fields:  t.Schema.Names(),
		NoRows:  t.NoRows,
		Table:   t,
		folder:  folder,
	}
	strict := t.Schema
	strict.Strict = true
	adaptStrictly := strict.Adapt
	for i, f := range files {
		m := Member{
			Location:  t.home.Locate(f.Path),
			Path:      pathFrom(folder, f.Path),
			Tag:       t.tag,
			Partition: t.partitions[f.Partition],
			Adapt:     adaptStrictly,
			Deleted:   f.Deleted,
			isLive:    true,
			fields:    d.Fields,
		}
		if f.NoRows != nil { // it gives no rows anyway, and reports can still read it
			m.Adapt = t.Schema.Adapt
		}
		if f.NoRows != nil && d.NoRows == nil {
			d.NoRows = fmt.Errorf("%s: %w", m.Path, f.NoRows)
		}
		d.Members[i] = m
	}
	return d
}

// pathFrom takes a path below a folder, or any path if that is the table's own.
func pathFrom(folder, path string) string {
	if folder == "" {
		return path
	}
	return strings.TrimPrefix(path, folder+"/")
}
