package iceberg

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"pqfs/decode/base/fault"
)

// metadata is a metadata.json, as far as a reader needs it.
type metadata struct {
	FormatVersion int   `json:"format-version"`
	LastUpdated   int64 `json:"last-updated-ms"`
	Location      string
	Properties    struct {
		NameMapping string `json:"schema.name-mapping.default"`
	}

	Schemas         []tableSchema
	CurrentSchemaID int             `json:"current-schema-id"`
	Specs           []partitionSpec `json:"partition-specs"`
	// Version 1 may have only these.
	OnlySchema *tableSchema     `json:"schema"`
	OnlySpec   []partitionField `json:"partition-spec"`

	Snapshots         []snapshot
	CurrentSnapshotID *int64 `json:"current-snapshot-id"`
	Refs              map[string]struct {
		SnapshotID int64 `json:"snapshot-id"`
		Type       string
	}
	MetadataLog []struct {
		File string `json:"metadata-file"`
	} `json:"metadata-log"`
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	Timestamp    int64  `json:"timestamp-ms"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Manifests    []string
	KeyID        string `json:"key-id"`
	Summary      struct{ Operation string }
}

type partitionSpec struct {
	ID     int `json:"spec-id"`
	Fields []partitionField
}

type partitionField struct {
	SourceID  int64 `json:"source-id"`
	Transform string
}

func (l *Log) readMetadata(ctx context.Context, name string) (*metadata, error) {
	const largest = 128 << 20
	m := &metadata{}
	err := l.Home.Parse(ctx, l.Folder+"/"+name, func(stored *bufio.Reader) (err error) {
		text := &io.LimitedReader{R: stored, N: largest}
		if magic, _ := stored.Peek(2); string(magic) == "\x1f\x8b" {
			text.R, err = gzip.NewReader(stored)
			if err != nil {
				return err
			}
		}
		err = json.NewDecoder(text).Decode(m)
		switch {
		case err != nil && text.N == 0:
			return fault.Limit.New("it is larger than 128 MiB")
		case err == nil && m.FormatVersion == 0:
			return fault.Corrupt.New("it has no format-version, and so is not an Iceberg table's metadata")
		}
		return err
	})
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas = []tableSchema{*m.OnlySchema}
		m.CurrentSchemaID = m.OnlySchema.ID
	}
	if len(m.Specs) == 0 {
		m.Specs = []partitionSpec{{Fields: m.OnlySpec}}
	}
	return m, err
}

// pick finds a snapshot by its id, or by the name of a branch or tag, and the schema that it is read with. If wanted
// is empty it is the current one, which is nil in a new table.
func (m *metadata) pick(wanted string) (picked *snapshot, schemaID int, err error) {
	if wanted == "" {
		picked, err = m.currentSnapshot()
		return picked, m.CurrentSchemaID, err
	}
	ref, isRef := m.Refs[wanted]
	if isRef {
		picked = m.snapshot(ref.SnapshotID)
	} else if id, err := strconv.ParseInt(wanted, 10, 64); err == nil {
		picked = m.snapshot(id)
	}
	switch {
	case picked == nil:
		return nil, 0, fault.Invalid.New("the table has no snapshot, branch or tag %q", wanted)
	case ref.Type == "branch": // which goes on, and so follows the table's schema
		return picked, m.CurrentSchemaID, nil
	}
	return picked, *cmp.Or(picked.SchemaID, &m.CurrentSchemaID), nil
}

func (m *metadata) currentSnapshot() (*snapshot, error) {
	const none = -1
	id := m.CurrentSnapshotID
	if id == nil || *id == none {
		return nil, nil
	}
	current := m.snapshot(*id)
	if current == nil {
		return nil, fault.Corrupt.New("the table's metadata lacks its current snapshot, %d", *id)
	}
	return current, nil
}

func (m *metadata) snapshot(id int64) *snapshot {
	if i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id }); i >= 0 {
		return &m.Snapshots[i]
	}
	return nil
}
