package nodes

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pqfs/decode/analyze/search"
	"pqfs/decode/dataset/tabletest"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source/storetest"
	"pqfs/nodes/vfs"
)

// deltaTable has the ids 1, 3 and 4. It has deleted 2 by a vector, and 5 and 6 with their files.
func deltaTable() tabletest.Files {
	add := func(k, name string, more ...any) tabletest.Object {
		size := len(tabletest.IDs(0))
		more = append([]any{"partitionValues", tabletest.Object{"k": k}, "size", size}, more...)
		return tabletest.Add("k="+k+"/"+name, more...)
	}
	three := tabletest.IDs(1, 2, 3)
	files := tabletest.NewDelta("k").Commit(1,
		add("x", "a.parquet", "deletionVector", tabletest.Inline(1), "size", len(three)),
		add("x", "dead.parquet"), add("y", "b.parquet"), add("z", "dead.parquet"),
	).Commit(2, tabletest.Remove("k=x/dead.parquet"), tabletest.Remove("k=z/dead.parquet"))
	files["k=x/a.parquet"] = three
	files["k=y/b.parquet"] = tabletest.IDs(4)
	files["k=x/dead.parquet"] = tabletest.IDs(5)
	files["k=z/dead.parquet"] = tabletest.IDs(6)
	files["_change_data/c.parquet"] = tabletest.IDs(7)
	return files
}

// icebergTable has the id 1. It has deleted 2 by position, and 3 with its file.
func icebergTable() (files tabletest.Files, metadata string) {
	t := tabletest.NewIceberg()
	t.Files["data/a.parquet"] = tabletest.IDs(1, 2)
	t.Files["data/dead.parquet"] = tabletest.IDs(3)
	t.Files["data/deletes.parquet"] = tabletest.Parquet(tabletest.RowOf("data/a.parquet", 1))
	metadata = t.Commit(
		tabletest.Entry{Path: "data/a.parquet", Region: "eu"},
		tabletest.Entry{Path: "data/deletes.parquet", Region: "eu", Content: 1},
	)
	return t.Files, metadata
}

func (v *view) listsFolders(at string, want ...string) {
	v.t.Helper()
	var got []string
	for entry, err := range Must(v.find(at)).(vfs.Dir).List(v.t.Context(), 0) {
		Must(0, err)
		if !entry.Unlisted && entry.Node.IsDir() {
			got = append(got, entry.Name)
		}
	}
	if !slices.Equal(got, want) {
		v.t.Errorf("%q: got %q, want %q", at, got, want)
	}
}

func TestATableListsLiveFilesAndOpensDeadOnesByName(t *testing.T) {
	v := openWith(t, WriteFolder(t, deltaTable()), Options{})
	v.listsFolders("", "k=x", "k=y")
	v.listsFolders("k=x", "a.parquet")
	v.listsFolders("k=z")
	v.wants("k=z/dead.parquet/rows/all.csv", "id\n6\n")
	v.wants("rows/all.csv", "id,k\n1,x\n3,x\n4,y\n")
	v.wants("k=x/rows/all.csv", "id,k\n1,x\n3,x\n")
	v.wants("where/id<3/rows.csv", "id,k\n1,x\n")
}

func TestAllFilesListsDeadFilesButAddsNoRows(t *testing.T) {
	v := openWith(t, WriteFolder(t, deltaTable()), Options{AllFiles: true})
	v.listsFolders("", "k=x", "k=y", "k=z")
	v.listsFolders("k=x", "a.parquet", "dead.parquet")
	v.wants("rows/all.csv", "id,k\n1,x\n3,x\n4,y\n")
}

func TestAnOlderSnapshotListsItsOwnFiles(t *testing.T) {
	v := openWith(t, WriteFolder(t, deltaTable()), Options{Snapshot: "1"})
	v.listsFolders("k=z", "dead.parquet")
	plain := openWith(t, Path("spark.parquet"), Options{Snapshot: "1"})
	plain.fails("metadata.json", "not a Delta Lake or Iceberg table")
}

func TestACommitMakesEachFolderOfATableStale(t *testing.T) {
	folder := WriteFolder(t, deltaTable())
	Must(0, os.Chtimes(filepath.Join(folder, "_delta_log"), time.Time{}, time.Unix(1, 0))) // the clock is coarse
	v := openWith(t, folder, Options{})
	v.listsFolders("k=x", "a.parquet")
	partition := Must(v.find("k=x")).(vfs.Snapshot)
	Must(0, partition.Open(t.Context()))
	if v.root.Stale() || partition.Stale() {
		t.Fatal("stale before the commit")
	}
	commit := tabletest.Lines(tabletest.Add("k=x/dead.parquet"))
	Must(0, os.WriteFile(filepath.Join(folder, tabletest.LogName(3, "json")), []byte(commit), 0o600))
	if !v.root.Stale() || !partition.Stale() {
		t.Error("not stale after it")
	}
	v.listsFolders("k=x", "a.parquet", "dead.parquet")
}

func TestABrokenTableShowsWhyAndStillOpensItsFiles(t *testing.T) {
	v := openWith(t, WriteFolder(t, deltaTable().Commit(4)), Options{})
	v.fails("files.csv", "lacks commit 3")
	v.wants("k=y/b.parquet/rows/all.csv", "id\n4\n")
}

func TestTableTextCountsLiveDeadAndMissingFiles(t *testing.T) {
	files := deltaTable()
	delete(files, "k=y/b.parquet")
	files["k=x/a.parquet"] += "more"
	v := openWith(t, WriteFolder(t, files), Options{})
	got := strings.Join(strings.Fields(v.cat("reports/table.txt")), " ")
	for _, want := range []string{
		"snapshot: 2 ", "read from: commits 0 to 2 ", "partition keys: k ", " live 2 ", " missing 1 ", " resized 1 ",
		" dead 2 ", "deleted from 1 live file", "B k=y/b.parquet", "B k=z/dead.parquet",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	v.listsFolders("k=y", "b.parquet")
	v.fails("k=y/rows/all.csv", "b.parquet: the table's log lists this file as live, but it is missing")
	openWith(t, WriteFolder(t, map[string]string{"a.parquet": ""}), Options{}).fails("reports/table.txt", "no such")
}

func TestFieldsFollowTheTableAtEveryDepth(t *testing.T) {
	type point struct {
		X int64 `parquet:"x,id(4)"`
		Y int64 `parquet:"y,id(5)"`
	}
	type row struct {
		ID   int64   `parquet:"id,id(1)"`
		Old  int64   `parquet:"old,id(2)"`
		Path []point `parquet:"path,list,id(3)"`
	}
	data := tabletest.Parquet(row{ID: 1, Old: 2, Path: []point{{3, 4}}})
	const want = `{"old":1,"id":null,"route":[{"x":null,"north":4}]}` + "\n"

	iceberg := tabletest.NewIceberg()
	element := tabletest.StructOf(tabletest.Field(8, "x", "long"), tabletest.Field(5, "north", "long"))
	list := tabletest.Object{"type": "list", "element-id": 6, "element": element}
	iceberg.Evolve(
		tabletest.Field(1, "old", "long"),
		tabletest.Field(7, "id", "long"),
		tabletest.Field(3, "route", list),
	)
	iceberg.Files["a.parquet"] = data
	iceberg.Commit(tabletest.Entry{Path: "a.parquet"})
	tables := []tabletest.Files{iceberg.Files}

	for _, mode := range []string{"name", "id"} {
		mapped := func(name string, kind any, id int, physical string) tabletest.Object {
			if mode == "id" {
				physical = "col-" + physical
			}
			column := tabletest.DeltaField(name, kind)
			column["metadata"] = tabletest.Object{
				"delta.columnMapping.id":           id,
				"delta.columnMapping.physicalName": physical,
			}
			return column
		}
		element := tabletest.StructOf(mapped("x", "long", 8, "8"), mapped("north", "long", 5, "y"))
		metadata := tabletest.Metadata(mode, nil, mapped("old", "long", 1, "id"), mapped("id", "long", 7, "7"),
			mapped("route", tabletest.Object{"type": "array", "elementType": element}, 3, "path"))
		files := tabletest.Files{"a.parquet": data}
		files.Commit(0, tabletest.Protocol("columnMapping"), metadata, tabletest.Add("a.parquet"))
		tables = append(tables, files)
	}
	for _, files := range tables {
		v := openWith(t, WriteFolder(t, files), Options{})
		v.wants("rows/all.jsonl", want)
		v.wants("where/old=1/rows.jsonl", want)
		v.wants("where/old=2/rows.jsonl", "")
		if columns := v.cat("reports/columns.txt"); !strings.Contains(columns, "old~dropped") {
			t.Errorf("the dropped column's bytes are not in\n%s", columns)
		}
	}
}

// withDroppedColumn has, below t/, a table of the column id, whose one file also stores old.
func withDroppedColumn() tabletest.Files {
	type row struct {
		ID  int64 `parquet:"id"`
		Old int64 `parquet:"old"`
	}
	files := tabletest.Files{"t/a.parquet": tabletest.Parquet(row{ID: 1, Old: 2})}
	for path, content := range tabletest.NewDelta().Commit(1, tabletest.Add("a.parquet")) {
		files["t/"+path] = content
	}
	return files
}

func TestADroppedColumnIsInNoRowBesidePlainFiles(t *testing.T) {
	files := withDroppedColumn()
	files["z.parquet"] = tabletest.IDs(3)
	openFolder(t, files).wants("rows/all.csv", "id\n1\n3\n")
}

func TestADroppedColumnIsNoDifferenceBesidePlainFiles(t *testing.T) {
	files := withDroppedColumn()
	files["z.parquet"] = tabletest.IDs(3)
	sources := []string{WriteFolder(t, files), Write(t, []byte(tabletest.IDs(1, 3)))}
	tree := Must(New(t.Context(), sources, Options{CacheSize: 1 << 20}))
	if diff := Must(tree.DiffRecords(t.Context(), func(int64) {})); !diff.Same() {
		t.Errorf("got %+v", diff)
	}
}

func TestADroppedColumnIsInNoRecordOfASearch(t *testing.T) {
	v := openFolder(t, withDroppedColumn())
	records := func(value string) string {
		g := &Grep{Rows: true, Trouble: func(err error) { t.Error(err) }}
		g.Pattern = Must(search.Compile([]string{value}, search.Options{}))
		g.MostLines = math.MaxInt64
		var out strings.Builder
		Must(v.Grep(t.Context(), g, &out))
		return out.String()
	}
	if got := records("1"); !strings.HasSuffix(got, `"record":{"id":1}}`+"\n") {
		t.Errorf("a value of id gives %s", got)
	}
	if got := records("2"); got != "" {
		t.Errorf("a value of the dropped column gives %s", got)
	}
}

func TestAFileThatLacksAColumnWithADefaultGivesNoRows(t *testing.T) {
	table := tabletest.NewIceberg()
	table.Evolve(tabletest.Field(1, "id", "long"), tabletest.Field(3, "n", "int", "initial-default", 7))
	table.Files["a.parquet"] = tabletest.IDs(1) // from a writer that had not seen the new schema
	table.Commit(tabletest.Entry{Path: "a.parquet"})
	openWith(t, WriteFolder(t, table.Files), Options{}).fails("rows/all.csv", `the default value of "n"`)
}

func TestTablesReadTheSameInEachStore(t *testing.T) {
	iceberg, metadata := icebergTable()
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for folder, files := range map[string]tabletest.Files{"delta/": deltaTable(), "iceberg/": iceberg} {
			for path, content := range files {
				b.Put(folder+path, []byte(content))
			}
		}
		for at, want := range map[string]string{
			"delta":               "id,k\n1,x\n3,x\n4,y\n",
			"delta/k=x/":          "id,k\n1,x\n3,x\n",
			"iceberg/":            "id,region\n1,eu\n",
			"iceberg/" + metadata: "id,region\n1,eu\n",
			"":                    "id,k,region\n1,x,\n3,x,\n4,y,\n1,,eu\n",
		} {
			openWith(t, b.URL+at, Options{}).wants("rows/all.csv", want)
		}
		v := openWith(t, b.URL+"iceberg", Options{})
		v.listsFolders("", "data")
		v.listsFolders("data", "a.parquet")
		got := strings.Join(strings.Fields(v.cat("reports/table.txt")), " ")
		if !strings.Contains(got, " deletes 1 ") || !strings.Contains(got, " dead 1 ") {
			t.Errorf("got %s", got)
		}
	})
}

func TestAMetadataFileOnAWebServerIsATable(t *testing.T) {
	files, metadata := icebergTable()
	server := httptest.NewServer(http.FileServer(http.Dir(WriteFolder(t, files))))
	defer server.Close()
	v := openWith(t, server.URL+"/"+metadata, Options{})
	v.listsFolders("data", "a.parquet")
	v.wants("rows/all.csv", "id,region\n1,eu\n")
	v.wants("data/a.parquet/rows/all.csv", "id\n1\n2\n")
}

func TestALogCannotSendPqfsToAnotherHost(t *testing.T) {
	var requests atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer other.Close()
	files := tabletest.NewDelta().Commit(1, tabletest.Add(other.URL+"/a.parquet"))
	openWith(t, WriteFolder(t, files), Options{}).fails("rows/all.csv", "outside the table's own bucket")
	if requests.Load() > 0 {
		t.Error("the other host was asked")
	}
}

func TestAGlobInATableGivesNoDeadRowUnasked(t *testing.T) {
	folder := WriteFolder(t, deltaTable())
	for _, pattern := range []string{"/k=*", "/**/*.parquet", "/k=x/*.parquet"} {
		v := openWith(t, folder+pattern, Options{})
		v.fails("rows/all.csv", "the glob picks files of a Delta Lake or Iceberg table")
	}
	openWith(t, folder+"/k=x/d*", Options{AllFiles: true}).wants("select/id/rows/all.csv", "id\n5\n")
}

func TestTheThreeQuestionsOnEachKindOfDataset(t *testing.T) {
	iceberg, _ := icebergTable()
	kinds := map[string]tabletest.Files{
		"hive":    {"k=x/a.parquet": tabletest.IDs(1), "k=y/b.parquet": tabletest.IDs(4)},
		"delta":   deltaTable(),
		"iceberg": iceberg,
	}
	holders := map[string]string{"hive": "k=x/a.parquet", "delta": "k=x/a.parquet", "iceberg": "data/a.parquet"}
	files := map[string]string{"hive": "2 files", "delta": "2 files", "iceberg": "1 file"}
	ask := func(t *testing.T, kind, source string) {
		v := openWith(t, source, Options{})
		// The tables have deleted the id 2 by its position, and 5 is only in a dead file.
		v.wants("where/id in (1,2,5)/files.csv", "path,rows\n"+holders[kind]+",1\n")
		columns := v.cat("reports/columns.txt")
		if !strings.HasPrefix(columns, files[kind]) || !strings.Contains(columns, "\nid ") {
			t.Errorf("%s: got\n%s", source, columns)
		}
		if got := v.cat("reports/schemas.txt"); !strings.HasPrefix(got, "1 schema in "+files[kind]) {
			t.Errorf("%s: got\n%s", source, got)
		}
	}
	for kind, contents := range kinds {
		ask(t, kind, WriteFolder(t, contents))
	}
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for kind, contents := range kinds {
			for path, content := range contents {
				b.Put(kind+"/"+path, []byte(content))
			}
			ask(t, kind, b.URL+kind)
		}
	})
}

func TestRecordsThatCannotBeReadRightlyAreNotCompared(t *testing.T) {
	folder := WriteFolder(t, deltaTable())
	tree := Must(New(t.Context(), []string{folder, folder + "/k=*"}, Options{}))
	_, err := tree.DiffRecords(t.Context(), func(int64) {})
	if err == nil || !strings.Contains(err.Error(), "the glob picks files") {
		t.Errorf("got %v", err)
	}
}
