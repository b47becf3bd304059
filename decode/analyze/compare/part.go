package compare

import (
	"fmt"

	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Part is one of a table's files, with what its place in the table adds to it. A file by itself has only File.
type Part struct {
	*file.File
	Path string
	Keys []Key

	Deleted []int64 // rows, ascending; only Records goes by them

	member dataset.Member
}

// Key is a partition key's value in one file. It counts as a column.
type Key struct {
	Name  string // as a column's
	Field string // as the table has it
	Type  schema.Type
	Raw   []byte // nil for null
}

// NewPart places a member's file in its dataset.
func NewPart(d *dataset.Dataset, m dataset.Member, f *file.File) Part {
	p := Part{File: f, Path: m.Path, member: m}
	for i, v := range m.Partition {
		if !v.Known {
			continue
		}
		key := d.Keys[i]
		c := Key{Name: quoted(key.Name), Field: key.Name, Type: key.Type, Raw: v.Raw}
		if key.Verbatim {
			c.Type = schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.String})
		}
		if key.Verbatim && v.Raw != nil {
			c.Raw = []byte(v.Text)
		}
		p.Keys = append(p.Keys, c)
	}
	return p
}

// UnstoredKeys returns the keys that the file has no column for.
func (p Part) UnstoredKeys() (keys []Key) {
	for _, key := range p.Keys {
		if p.Schema.Root.Child(key.Field) == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// WithPath puts the path of a dataset's file before an error. It leaves nil, and a lone file's error, as they are.
func (p Part) WithPath(err error) error {
	if err == nil || p.Path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Path, err)
}

// Coverage is what a report on a dataset leaves out, or counts though it is gone. It is zero for a file.
type Coverage struct {
	LeftOut  int // files that cannot be read
	First    string
	FirstErr error

	HasDeletes bool // the table has deleted rows that its files still hold
}

// Leave counts a file as left out.
func (c *Coverage) Leave(path string, err error) {
	if c.LeftOut == 0 {
		c.First = path
		c.FirstErr = err
	}
	c.LeftOut++
}
