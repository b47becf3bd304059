package nodes

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"pqfs/decode/dataset"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/vfs"
)

type idRow struct {
	ID int64 `parquet:"id"`
}

func ids(values ...int64) string {
	rows := make([]idRow, len(values))
	for i, id := range values {
		rows[i].ID = id
	}
	return string(Rows(rows))
}

func openFolder(t *testing.T, files map[string]string) *view {
	return openWith(t, WriteFolder(t, files), Options{})
}

func TestHiveKeysAreColumnsAfterTheStoredOnes(t *testing.T) {
	v := openFolder(t, map[string]string{
		"city=S%C3%A3o%2FPaulo%2C/n=9/day=2024-01-31/a.parquet":             ids(1, 2),
		"city=__HIVE_DEFAULT_PARTITION__/n=10/day=2024-02-01/a.parquet":     ids(3),
		"city=z 100%/n=__HIVE_DEFAULT_PARTITION__/day=2023-12-31/a.parquet": ids(4),
		"loose.parquet": ids(5),
		"_metadata":     ids(1, 2, 3, 4, 5),
	})
	v.wants("rows/all.csv", `id,city,n,day
1,"São/Paulo,",9,2024-01-31
2,"São/Paulo,",9,2024-01-31
3,,10,2024-02-01
4,z 100%,,2023-12-31
5,,,
`)
	v.wants("where/n>9/rows.jsonl", `{"id":3,"city":null,"n":10,"day":"2024-02-01"}`+"\n")
	v.wants("select/day,id/where/day<'2024-01-31 12:00' and n is null/rows.csv", "day,id\n2023-12-31,4\n")
	v.wants("select/id/where/not (n=9 or id=5)/rows.csv", "id\n3\n")
	v.wants("select/id/where/city like 'S%' and id>1 or id=5/rows.csv", "id\n2\n5\n")
	v.wants("select/n/rows/all.csv", "n\n9\n9\n10\n\n\n")
	v.wants("where/id>=2 and id<4/files.csv", "path,rows\n"+
		"city=S%C3%A3o%2FPaulo%2C/n=9/day=2024-01-31/a.parquet,1\ncity=__HIVE_DEFAULT_PARTITION__/n=10/day=2024-02-01/a.parquet,1\n")
	v.wants("city=__HIVE_DEFAULT_PARTITION__/n=10/rows/head.csv", "id,city,n,day\n3,,10,2024-02-01\n")
	v.fails("where/cty=1/rows.csv", `the nearest is "city"`)
	v.fails("where/n=x/rows.csv", "as column n needs")
	v.fails("where/city=id/rows.csv", "id is a column")
	v.fails("select/dya/rows/all.csv", `the nearest is "day"`)
}

func TestKeysCompareAsNumbersAndKeepTheirText(t *testing.T) {
	v := openFolder(t, map[string]string{"m=01/x=1e3/a.parquet": ids(1), "m=10/x=2e3/a.parquet": ids(2)})
	v.wants("where/m<2/rows.jsonl", `{"id":1,"m":"01","x":"1e3"}`+"\n")
}

func TestAFilterOnKeysOpensNoOtherFile(t *testing.T) {
	files := map[string]string{"k=1/a.parquet": ids(1, 2), "k=1/b.parquet": ids(7), "k=2/cut.parquet": "PAR1 cut"}
	v := openFolder(t, files)
	v.wants("where/k=1 and id=2/rows.csv", "id,k\n2,1\n")
	v.wants("where/k=3/rows.csv", "id,k\n")
	v.fails("rows/all.csv", "k=2/cut.parquet: ")
	v.fails("where/k=1 or id=2/rows.csv", "k=2/cut.parquet: ")
	var plan struct {
		Partitions, Files map[string]int
		Left              []struct{ Path string } `json:"files_left"`
	}
	Must(0, json.Unmarshal([]byte(v.cat("where/k=1 and id=20/plan.json")), &plan))
	counts := fmt.Sprint(plan.Partitions, plan.Files["total"], plan.Files["after_partitions"])
	if counts != "map[left:1 total:2] 3 2" {
		t.Errorf("got %s", counts)
	}
	if got := v.cat("where/k=1/plan.txt"); !strings.Contains(got, "\nk=1/b.parquet ") {
		t.Errorf("got\n%s", got)
	}
}

func TestColumnsAreMatchedByName(t *testing.T) {
	type older struct {
		ID   int32   `parquet:"id"`
		Tags []int32 `parquet:"tags"` // a list as it was spelt before LIST
	}
	type newer struct {
		Note string  `parquet:"note"`
		Tags []int64 `parquet:"tags,list"`
		ID   int64   `parquet:"id"`
	}
	v := openFolder(t, map[string]string{
		"k=1/a.parquet": string(Rows([]older{{1, []int32{7}}})),
		"k=2/b.parquet": string(Rows([]newer{{"n", []int64{7, 8}, 1 << 40}})),
	})
	v.wants("rows/all.csv", "id,tags,note,k\n1,[7],,1\n1099511627776,\"[7,8]\",n,2\n")
	v.wants("select/k/where/tags.list.element=7/rows.csv", "k\n1\n2\n")
	v.wants("select/k/where/id<1099511627776/rows.csv", "k\n1\n")
	v.wants("select/k/where/note is null/rows.csv", "k\n1\n")
	v.wants("select/k/where/note!=x/rows.csv", "k\n2\n")
	v.wants("select/note,id/where/k=1/rows.csv", "note,id\n,1\n")
}

func TestConflictingTypesNameTheFileAndSpareOtherColumns(t *testing.T) {
	type number struct {
		ID     int64   `parquet:"id"`
		Amount float64 `parquet:"amount"`
	}
	type words struct {
		ID     int64  `parquet:"id"`
		Amount string `parquet:"amount"`
	}
	v := openFolder(t, map[string]string{
		"a.parquet": string(Rows([]number{{1, 2}})), "b.parquet": string(Rows([]words{{2, "two"}})),
	})
	const reason = "amount conflict: it is string in b.parquet, and floating point in a.parquet"
	v.fails("rows/all.csv", reason)
	v.fails("select/id/where/amount=2/rows.csv", reason)
	v.wants("select/id/rows/all.csv", "id\n1\n2\n")
}

// Each filter is held against the same test in Go, over keys, stored columns and one that some files lack.
func TestDatasetFiltersFollowThreeValuedLogic(t *testing.T) {
	type row struct {
		ID int64  `parquet:"id"`
		X  *int64 `parquet:"x,optional"`
	}
	random := rand.New(rand.NewPCG(7, 7))
	files := map[string]string{}
	var records []map[string]*int64
	for n, key := range []*int64{new(int64(0)), new(int64(1)), new(int64(2)), nil} {
		folder := "k=__HIVE_DEFAULT_PARTITION__"
		if key != nil {
			folder = fmt.Sprint("k=", *key)
		}
		rows := []row{{int64(4 * n), new(int64(0))}, {int64(4*n + 1), new(int64(2))}, {int64(4*n + 2), nil}}
		files[folder+"/a.parquet"] = string(Rows(rows, pq.MaxRowsPerRowGroup(2)))
		files[folder+"/b.parquet"] = ids(int64(4*n + 3))
		for _, r := range append(rows, row{ID: int64(4*n + 3)}) {
			records = append(records, map[string]*int64{"id": &r.ID, "x": r.X, "k": key})
		}
	}
	const no, unknown, yes = 0, 1, 2
	var filter func(depth int) (string, func(map[string]*int64) int)
	filter = func(depth int) (string, func(map[string]*int64) int) {
		if depth == 0 {
			name := []string{"id", "x", "k"}[random.IntN(3)]
			limit := random.Int64N(3)
			return fmt.Sprint(name, ">", limit), func(r map[string]*int64) int {
				if r[name] == nil {
					return unknown
				}
				return yes * int(min(max(*r[name]-limit, no), 1))
			}
		}
		a, testA := filter(random.IntN(depth))
		b, testB := filter(depth - 1)
		switch random.IntN(3) {
		case 0:
			return "not (" + b + ")", func(r map[string]*int64) int { return yes - testB(r) }
		case 1:
			return "(" + a + " and " + b + ")", func(r map[string]*int64) int { return min(testA(r), testB(r)) }
		default:
			return "(" + a + " or " + b + ")", func(r map[string]*int64) int { return max(testA(r), testB(r)) }
		}
	}
	v := openExactly(t, WriteFolder(t, files), Options{CacheSize: 1})
	for range 100 {
		typed, test := filter(3)
		want := "id\n"
		for _, r := range records {
			if test(r) == yes {
				want += fmt.Sprintln(*r["id"])
			}
		}
		v.wants("select/id/where/"+typed+"/rows.csv", want)
	}
}

func TestDeletedRowsAreLeftOut(t *testing.T) {
	v := openFolder(t, map[string]string{"a.parquet": ids(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)})
	place := dataset.Whole(v.locations[0])
	found := Must(v.finder.Find(t.Context(), place))
	found.Members[0].Deleted = func(context.Context) ([]int64, error) { return []int64{0, 5, 11}, nil }
	for path, want := range map[string]string{
		"rows/head.csv":        "id 1 2 3 4 6 7 8 9 10 12",
		"where/id>9/rows.csv":  "id 10 12 13",
		"where/id=5/files.csv": "path,rows",
	} {
		var out strings.Builder
		node := Must(walk(t.Context(), datasetTable.Of(v.newDatasetView(place, found)), strings.Split(path, "/")))
		Must(0, node.(*vfs.File).Stream(t.Context(), &out))
		if !slices.Equal(strings.Fields(out.String()), strings.Fields(want)) {
			t.Errorf("%s: got %q", path, out.String())
		}
	}
}

func TestADatasetFollowsItsFiles(t *testing.T) {
	folder := WriteFolder(t, map[string]string{"k=1/a.parquet": ids(1), "rows/b.parquet": ids(2)})
	v := openWith(t, folder, Options{})
	before := v.file("rows~2/all.csv")
	time.Sleep(localListingLife)
	if v.file("rows~2/all.csv") != before {
		t.Error("files that had not changed would be measured again")
	}
	Must(0, os.WriteFile(folder+"/k=1/a.parquet", []byte(ids(5, 6)), 0o600))
	time.Sleep(localListingLife)
	v.wants("rows~2/all.csv", "id,k\n5,1\n6,1\n2,\n")
}

func TestAKeyThatIsStoredTooKeepsItsPlaceAndType(t *testing.T) {
	type row struct {
		OK   bool    `parquet:"ok"`
		Rate float64 `parquet:"rate"`
		Zip  string  `parquet:"zip"`
		ID   int64   `parquet:"id"`
	}
	data := string(Rows([]row{{true, 0.1, "12", 1}}))
	v := openFolder(t, map[string]string{"zip=12/rate=0.1/ok=true/a.parquet": data})
	v.wants("where/zip=12/rows.jsonl", `{"ok":true,"rate":0.1,"zip":"12","id":1}`+"\n")
}
