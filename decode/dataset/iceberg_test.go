package dataset_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"strings"
	"testing"

	. "pqfs/decode/dataset/tabletest"
	. "pqfs/decode/pqtest"
)

// twoSnapshots has a in the first, and b in its place in the second.
func twoSnapshots() (t *Iceberg, first, second string) {
	t = NewIceberg()
	first = t.Commit(Entry{Path: "data/a"})
	t.Metadata["refs"] = Object{"audit": Object{"snapshot-id": 1, "type": "tag"}}
	second = t.Commit(Entry{Path: "data/a", IsDeleted: true}, Entry{Path: "data/b"})
	return t, first, second
}

func TestAnIcebergSnapshotIsPickedByIDTagOrMetadataFile(t *testing.T) {
	table, first, _ := twoSnapshots()
	expect(t, table.Files, "data/b")
	expectAt(t, table.Files, "", "1", "data/a")
	expectAt(t, table.Files, "", "audit", "data/a")
	expectAt(t, table.Files, first, "", "data/a")
	expectAt(t, table.Files, "", "7", `error: the table has no snapshot, branch or tag "7"`)
}

func TestTheCurrentMetadataFileIsTheHighestUnlessThatIsInDoubt(t *testing.T) {
	table, first, second := twoSnapshots()
	older := table.Files[first]
	newer := table.Files[second]
	with := func(more Files) Files {
		files := maps.Clone(table.Files)
		delete(files, first)
		delete(files, second)
		for name, content := range more {
			files["metadata/"+name] = content
		}
		return files
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	Must(w.Write([]byte(newer)))
	Must(0, w.Close())
	expect(t, with(Files{"v9.metadata.json": older, "v10.gz.metadata.json": zipped.String()}), "data/b")
	expect(t, with(Files{"v1.metadata.json": older, "v2.metadata.json": newer, "version-hint.text": "1"}), "data/b")

	tied := Files{"00002-x.metadata.json": older, "00002-y.metadata.json": newer}
	const tie = "00002-x.metadata.json and 00002-y.metadata.json have the same version"
	expect(t, with(tied), "error: ...ambiguous: "+tie+"...")
	tied["version-hint.text"] = "00002-x\n"
	expect(t, with(tied), "data/a")

	remade := Files{"00000-x.metadata.json": older, "00001-x.metadata.json": older, "00000-y.metadata.json": newer}
	expect(t, with(remade), "error: ...ambiguous: 00001-x.metadata.json has the highest version, but 00000-y...")
}

func TestAnIcebergKeyIsUnknownWhereTheSpecLacksIt(t *testing.T) {
	table := NewIceberg()
	table.Commit(
		Entry{Path: "a"},
		Entry{Path: "b%20", Region: "eu"},
		Entry{Path: "c", Region: Null{}},
		Entry{Path: "d", Region: ""},
	)
	expect(t, table.Files, "a; b%20 region=eu; c region is null; d region=")
}

func TestPositionDeletesApplyToFilesThatAreNoNewer(t *testing.T) {
	table := NewIceberg()
	table.Files["d1"] = Parquet(RowOf("a", 1), RowOf("a", 5), RowOf("b", 0), RowOf("c", 0), RowOf("us", 0))
	table.Files["d2"] = Parquet(RowOf("a", 0), RowOf("a", 5))
	table.Commit(
		Entry{Path: "a", Region: "eu", Sequence: 1},
		Entry{Path: "b", Region: "eu", Sequence: 2},
		Entry{Path: "c", Region: "eu", Sequence: 3},
		Entry{Path: "us", Region: "us", Sequence: 1},
		Entry{Path: "d1", Region: "eu", Sequence: 2, Content: 1},
		Entry{Path: "d2", Region: "eu", Sequence: 3, Content: 1, Referenced: "a"},
		Entry{Path: "gone", Region: "eu", Sequence: 3, Content: 1, IsDeleted: true},
	)
	expect(t, table.Files, "a region=eu [0 1 5]; b region=eu [0]; c region=eu; us region=us")
	table.Files["d2"] = IDs(1)
	expect(t, table.Files, "no deletes: d2: it does not have a file_path and a pos...")
}

func TestAPuffinVectorTakesThePlaceOfDeleteFiles(t *testing.T) {
	table := NewIceberg()
	table.Metadata["format-version"] = 3
	blob := Framed(Vector(2, 3))
	table.Files["v.puffin"] = "PFA1" + blob + "PFA1"
	table.Files["d"] = Parquet(RowOf("a", 9), RowOf("b", 9))
	table.Commit(
		Entry{Path: "a"},
		Entry{Path: "b"},
		Entry{Path: "d", Content: 1},
		Entry{
			Path:       "v.puffin",
			Format:     "PUFFIN",
			Content:    1,
			Referenced: "a",
			Rows:       2,
			Offset:     4,
			Length:     int64(len(blob)),
		},
	)
	expect(t, table.Files, "a [2 3]; b [9]")
}

func TestWhatIcebergNeedsAndPqfsLacksIsNamed(t *testing.T) {
	for want, other := range map[string]Entry{
		"no rows: a: ...equality deletes":           {Path: "e", Content: 2, Region: "eu", Sequence: 2},
		"no rows: a: ...Iceberg's equality deletes": {Path: "e", Content: 2, Sequence: 2},
		"a region=eu":    {Path: "e", Content: 2, Region: "eu", Sequence: 1},
		"a region=eu...": {Path: "e", Content: 2, Region: "us", Sequence: 2},
		"no rows: b: ...data files in the format ORC":    {Path: "b", Format: "ORC"},
		"no rows: a: ...delete files in the format AVRO": {Path: "d", Format: "AVRO", Content: 1, Region: "eu"},
	} {
		table := NewIceberg()
		table.Commit(Entry{Path: "a", Region: "eu"}, other)
		expect(t, table.Files, want)
	}
	table := NewIceberg()
	table.Metadata["format-version"] = 4
	table.Commit(Entry{Path: "a"})
	expect(t, table.Files, "no rows: ...format version 4")
}

func TestADefaultOrAPromotionStopsOnlyTheRowsOfOlderFiles(t *testing.T) {
	for want, field := range map[string]Object{
		`no rows: a: ...the default value of "n"...`: Field(4, "n", "int", "initial-default", 0),
		`no rows: a: ..."x" from float to double`:    Field(3, "x", "double"),
	} {
		table := NewIceberg()
		table.Evolve(Field(1, "id", "int"), Field(3, "x", "float"))
		table.Commit(Entry{Path: "a"})
		table.Evolve(Field(1, "id", "long"), field)
		table.Commit(Entry{Path: "a", Sequence: 1}, Entry{Path: "b"})
		expect(t, table.Files, want)
		expectAt(t, table.Files, "", "1", "a")
		table.Commit(Entry{Path: "b", Sequence: 2})
		expect(t, table.Files, "b")
	}
}

func TestADamagedManifestIsAnErrorThatNamesIt(t *testing.T) {
	const name = "metadata/2-m1.avro"
	table, _, _ := twoSnapshots()
	sound := table.Files[name]
	sync := sound[len(sound)-16:]
	header := sound[:strings.Index(sound, sync)+len(sync)]
	const huge = "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f"
	for _, damaged := range []string{"", sound[:len(sound)-20], header + huge + huge, header + huge + "\x02\x00" + sync} {
		table.Files[name] = damaged
		expect(t, table.Files, "error: "+name+": ...")
	}
	delete(table.Files, name)
	expect(t, table.Files, "error: "+name+": ...missing")
}
