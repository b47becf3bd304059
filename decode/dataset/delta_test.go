package dataset_test

import (
	"strings"
	"testing"

	. "pqfs/decode/dataset/tabletest"
	. "pqfs/decode/pqtest"
)

func TestDeltaHasTheFilesThatWereAddedAndNotRemoved(t *testing.T) {
	files := NewDelta().
		Commit(1, Add("b"), Add("a%20b/50%25"), Add("gone")).
		Commit(2, Remove("./gone"), Add("a"), Object{"cdc": Object{"path": "_change_data/c.parquet"}})
	files["orphan.parquet"] = IDs(1)
	expect(t, files, "a; a b/50%; b")
	expectAt(t, files, "", "1", "a b/50%; b; gone")
	expectAt(t, files, "", "0", "")
	expectAt(t, files, "", "3", `error: the table has no version "3": its newest is 2`)
}

func TestDeltaPartitionValuesComeFromTheLog(t *testing.T) {
	for _, c := range []struct{ kind, logged, want string }{
		{"string", `a\x41%20`, `f k=a...41%20`},
		{"string", "", "f k is null"},
		{"short", "-7", "f k=-7"},
		{"double", "1.0E3", "f k=1000..."},
		{"boolean", "true", "f k=true"},
		{"date", "2024-02-29", "f k=2024-02-29"},
		{"decimal(30,2)", "-1.50", "f k=-1.50"},
		{"timestamp", "2024-02-29 01:02:03.000004", "f k=2024-02-29T01:02:03.000004Z"},
		{"integer", "x", `no rows: f: the log gives it the partition value k="x", which is no integer`},
		{"interval", "1", `no rows: ...partitions of the type "interval"`},
	} {
		metadata := Metadata("none", []string{"k"}, DeltaField("k", c.kind))
		expect(t, Files{}.Commit(0, Protocol(), metadata, Add("f", "partitionValues", Object{"k": c.logged})), c.want)
	}
}

type (
	checkpointRow struct {
		Add      *addAction      `parquet:"add"`
		Remove   *addAction      `parquet:"remove"`
		Sidecar  *addAction      `parquet:"sidecar"`
		MetaData *metadataAction `parquet:"metaData"`
		Protocol *protocolAction `parquet:"protocol"`
	}
	addAction struct {
		Path            string            `parquet:"path"`
		Stats           string            `parquet:"stats"`
		PartitionValues map[string]string `parquet:"partitionValues"`
	}
	metadataAction struct {
		SchemaString     string   `parquet:"schemaString"`
		PartitionColumns []string `parquet:"partitionColumns,list"`
	}
	protocolAction struct {
		MinReaderVersion int32 `parquet:"minReaderVersion"`
	}
)

// checkpointRows are the state of a table with the files a and b.
func checkpointRows() (protocol, metadata, a, b checkpointRow) {
	schema := JSON(StructOf(DeltaField("id", "long"), DeltaField("k", "string")))
	protocol.Protocol = &protocolAction{1}
	metadata.MetaData = &metadataAction{schema, []string{"k"}}
	a.Add = &addAction{Path: "a", PartitionValues: map[string]string{"k": "1"}}
	b.Add = &addAction{Path: "b", PartitionValues: map[string]string{"k": "2"}}
	return protocol, metadata, a, b
}

func TestEachFormOfCheckpointStandsForTheCommitsBeforeIt(t *testing.T) {
	protocol, metadata, a, b := checkpointRows()
	tombstone := checkpointRow{Remove: &addAction{Path: "old"}}
	sidecar := checkpointRow{Sidecar: &addAction{Path: "s%201.parquet"}}
	const uuid = "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11."
	inJSON := NewDelta("k")[LogName(0, "json")] + Lines(Object{"sidecar": Object{"path": "s%201.parquet"}})
	for form, files := range map[string]Files{
		"single": {LogName(5, "checkpoint.parquet"): Parquet(protocol, metadata, a, tombstone, b)},
		"parts": {
			LogName(5, "checkpoint.0000000001.0000000002.parquet"): Parquet(protocol, a),
			LogName(5, "checkpoint.0000000002.0000000002.parquet"): Parquet(metadata, b),
		},
		"V2":         {LogName(5, uuid+"parquet"): Parquet(protocol, metadata, sidecar)},
		"V2 in JSON": {LogName(5, uuid+"json"): inJSON},
	} {
		t.Run(form, func(t *testing.T) {
			files["_delta_log/_sidecars/s 1.parquet"] = Parquet(a, b, tombstone)
			expect(t, files, "a k=1; b k=2")
			files["_delta_log/_last_checkpoint"] = `{"version":2}`
			files[LogName(6, "checkpoint.0000000001.0000000002.parquet")] = Parquet(protocol, metadata) // unfinished
			expect(t, files.Commit(6, Remove("a")), "b k=2")
			expectAt(t, files, "", "4", "error: version 4 cannot be read: _delta_log lacks commit 4...")
		})
	}
}

func TestADamagedCheckpointIsPassedOverIfTheCommitsAreThere(t *testing.T) {
	files := NewDelta().Commit(1, Add("a"))
	files[LogName(1, "checkpoint.parquet")] = "PAR1"
	expect(t, files, "a")
	delete(files, LogName(0, "json"))
	expect(t, files, "error: _delta_log/00000000000000000001.checkpoint.parquet: ...")
}

func TestABrokenDeltaLogIsRefused(t *testing.T) {
	expect(t, NewDelta().Commit(2, Add("a")), "error: ...lacks commit 1...")
	expect(t, Files{}.Commit(0, Add("a")), "error: _delta_log lacks the table's metadata or protocol")
	expect(t, Files{"_delta_log/x": ""}, "error: _delta_log holds no commit")
	cut := NewDelta()
	cut[LogName(1, "json")] = Lines(Add("a")) + `{"remove":{"pa`
	expect(t, cut, "error: _delta_log/00000000000000000001.json: line 2: ...")
}

func TestANewDeletionVectorReplacesTheOldInEitherOrder(t *testing.T) {
	files := NewDelta().
		Commit(1, Add("a"), Add("b")).
		Commit(2, Add("a", "deletionVector", Inline(1)), Remove("a")).
		Commit(3, Remove("a", "deletionVector", Inline(1)), Add("a", "deletionVector", Inline(1, 4, 7))).
		Commit(4, Remove("a", "deletionVector", Inline(1, 4, 7)))
	expectAt(t, files, "", "2", "a [1]; b")
	expectAt(t, files, "", "3", "a [1 4 7]; b")
	expect(t, files, "b")
}

func TestADeletionVectorInAFileIsFoundAndChecked(t *testing.T) {
	const name = "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"
	before := Framed(Vector(9))
	with := func(storage, path string, size int) Files {
		vector := Object{
			"storageType":    storage,
			"pathOrInlineDv": path,
			"offset":         1 + len(before),
			"sizeInBytes":    size,
			"cardinality":    2,
		}
		files := NewDelta().Commit(1, Add("a", "deletionVector", vector))
		files[name] = "\x01" + before + Framed(Vector(0, 3))
		return files
	}
	size := len(Vector(0, 3))
	files := with("u", "ab^-aqEH.-t@S}K{vb[*k^", size)
	expect(t, files, "a [0 3]")
	expect(t, with("p", name, size), "a [0 3]")
	expect(t, with("p", name, 1<<40), "no deletes: ...is outside the file")
	expect(t, with("p", name, size-1), "no deletes: ...does not have the size that the log says")
	expect(t, with("x", name, size), `no deletes: ...the storage type "x"`)
	files[name] = strings.Replace(files[name], "\x00\x00\x03\x00", "\x00\x00\x04\x00", 1)
	expect(t, files, "no deletes: ...does not match its checksum")
	delete(files, name)
	expect(t, files, "no deletes: ...it is missing")
}

func TestWhatDeltaNeedsAndPqfsLacksIsNamed(t *testing.T) {
	widened := func(from, to string) Object {
		column := DeltaField("id", to)
		column["metadata"] = Object{"delta.typeChanges": []Object{{"fromType": from, "toType": to}}}
		return Metadata("none", nil, column)
	}
	for want, action := range map[string]Object{
		"no rows: ...reader feature catalogManaged":   Protocol("deletionVectors", "catalogManaged"),
		"no rows: ...reader version 4":                {"protocol": Object{"minReaderVersion": 4}},
		`no rows: ...mapping mode "other"`:            Metadata("other", nil, DeltaField("id", "long")),
		`no rows: ..."id" from date to timestamp_ntz`: widened("date", "timestamp_ntz"),
		"a": widened("short", "long"),
	} {
		expect(t, NewDelta().Commit(1, action, Add("a")), want)
	}
}

func TestALiveFileThatIsMissingSaysSo(t *testing.T) {
	d := Must(findIn(t, NewDelta().Commit(1, Add("a")), "", ""))
	_, err := d.Members[0].Object(t.Context())
	if err == nil || !strings.Contains(err.Error(), "live, but it is missing") {
		t.Errorf("got %v", err)
	}
}
