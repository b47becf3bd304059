package tabletest

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// Location is where the Iceberg tables say that they are. None is there, so each has been moved.
const Location = "s3://elsewhere/db/t"

// Iceberg is a table with the columns id (1) and region (2). Spec 0 has no partitions, and spec 1 is by region.
type Iceberg struct {
	Files    Files
	Metadata Object // as the next commit will write it
	commits  int
}

// Field is a field of an Iceberg schema, with more names and values.
func Field(id int, name string, kind any, more ...any) Object {
	return with(Object{"id": id, "name": name, "type": kind}, more)
}

// NewIceberg returns a table without a metadata file.
func NewIceberg() *Iceberg {
	byRegion := Object{"source-id": 2, "field-id": 1000, "name": "region", "transform": "identity"}
	t := &Iceberg{Files: Files{}, Metadata: Object{
		"format-version":  2,
		"location":        Location,
		"partition-specs": []Object{{"spec-id": 0}, {"spec-id": 1, "fields": []Object{byRegion}}},
	}}
	t.Evolve(Field(1, "id", "long"), Field(2, "region", "string"))
	return t
}

func (t *Iceberg) push(list string, element Object) int {
	elements, _ := t.Metadata[list].([]Object)
	t.Metadata[list] = append(elements, element)
	return len(elements)
}

// Evolve gives the table a new schema.
func (t *Iceberg) Evolve(fields ...Object) {
	schema := StructOf(fields...)
	schema["schema-id"] = t.push("schemas", schema)
	t.Metadata["current-schema-id"] = schema["schema-id"]
}

// Entry is a file in a manifest. The zero values are those of an unpartitioned Parquet data file that was just added.
type Entry struct {
	Path       string // from the table's folder, unless it is a URL
	Format     string
	Content    int
	Region     any // a string, or Null, in spec 1
	IsDeleted  bool
	Sequence   int64 // of the commit that added it, which is that commit's snapshot id too
	Referenced string
	Rows       int64
	Offset     int64
	Length     int64
}

// Null is a Region that is null.
type Null struct{}

// Commit writes a snapshot with a manifest for each entry, and returns the path of its metadata file.
// Snapshots are numbered from 1.
func (t *Iceberg) Commit(entries ...Entry) string {
	t.commits++
	var manifests []Object
	for i, e := range entries {
		name := fmt.Sprintf("metadata/%d-m%d.avro", t.commits, i)
		spec, content := t.manifest(e)
		t.Files[name] = content
		manifests = append(manifests, Object{
			"manifest_path":     Location + "/" + name,
			"partition_spec_id": spec,
			"content":           min(e.Content, 1),
			"sequence_number":   t.commits,
			"added_snapshot_id": t.commits,
		})
	}
	list := fmt.Sprintf("metadata/snap-%d.avro", t.commits)
	t.Files[list] = Avro(record("manifest_file", "manifest_path", "string", "partition_spec_id", "int",
		"content", "int", "sequence_number", "long", "added_snapshot_id", "long"), manifests...)
	t.push("snapshots", Object{
		"snapshot-id":   t.commits,
		"timestamp-ms":  1000 * t.commits,
		"schema-id":     t.Metadata["current-schema-id"],
		"manifest-list": Location + "/" + list,
	})
	t.Metadata["current-snapshot-id"] = t.commits
	t.Metadata["last-updated-ms"] = 1000 * t.commits
	name := fmt.Sprintf("metadata/%05d-a.metadata.json", t.commits)
	t.Files[name] = JSON(t.Metadata)
	t.push("metadata-log", Object{"metadata-file": Location + "/" + name})
	return name
}

func (t *Iceberg) manifest(e Entry) (spec int, content string) {
	orNull := func(kind string) []string { return []string{"null", kind} }
	partitionType := record("r102")
	partition := Object{}
	if e.Region != nil {
		spec = 1
		partitionType = record("r102", "region", orNull("string"))
		partition["region"] = nil
	}
	if region, isString := e.Region.(string); isString {
		partition["region"] = region
	}
	file := Object{
		"content":               e.Content,
		"file_path":             absolute(e.Path),
		"file_format":           cmp.Or(e.Format, "PARQUET"),
		"partition":             partition,
		"record_count":          e.Rows,
		"file_size_in_bytes":    len(t.Files[e.Path]),
		"referenced_data_file":  nil,
		"content_offset":        e.Offset,
		"content_size_in_bytes": e.Length,
	}
	if e.Referenced != "" {
		file["referenced_data_file"] = absolute(e.Referenced)
	}
	entry := Object{"status": 1, "snapshot_id": nil, "sequence_number": nil, "data_file": file}
	if e.Sequence != 0 {
		with(entry, []any{"status", 0, "snapshot_id", e.Sequence, "sequence_number", e.Sequence})
	}
	if e.IsDeleted {
		entry["status"] = 2
	}
	fileType := record(
		"r2",
		"content",
		"int",
		"file_path",
		"string",
		"file_format",
		"string",
		"partition",
		partitionType,
		"record_count",
		"long",
		"file_size_in_bytes",
		"long",
		"referenced_data_file",
		orNull("string"),
		"content_offset",
		orNull("long"),
		"content_size_in_bytes",
		orNull("long"),
	)
	return spec, Avro(record("manifest_entry", "status", "int", "snapshot_id", orNull("long"),
		"sequence_number", orNull("long"), "data_file", fileType), entry)
}

func absolute(path string) string {
	if strings.Contains(path, "://") {
		return path
	}
	return Location + "/" + path
}

// record is an Avro type, from its fields' names and types.
func record(name string, pairs ...any) Object {
	fields := []Object{}
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, Object{"name": pairs[i], "type": pairs[i+1]})
	}
	return Object{"type": "record", "name": name, "fields": fields}
}

// Avro is a container file.
func Avro(schema Object, records ...Object) string {
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, avro.MustParse(JSON(schema)))
	check(err)
	for _, r := range records {
		check(w.Encode(r))
	}
	check(w.Close())
	return out.String()
}

// Position is a row of a position delete file.
type Position struct {
	Path string `parquet:"file_path,dict,id(2147483546)"`
	Row  int64  `parquet:"pos,id(2147483545)"`
}

// RowOf is the position of a row in a file of the table.
func RowOf(path string, row int64) Position { return Position{absolute(path), row} }
