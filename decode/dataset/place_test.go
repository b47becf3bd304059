package dataset_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/dataset"
	. "pqfs/decode/dataset/tabletest"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/source/storetest"
)

func inFolder(folder string, files, into Files) Files {
	for path, content := range files {
		into[folder+"/"+path] = content
	}
	return into
}

// partitioned has a live file and a dead one in the partition k=1, and a live one in k=2.
func partitioned() Files {
	files := NewDelta("k").Commit(1,
		Add("k=1/a.parquet", "partitionValues", Object{"k": "1"}),
		Add("k=2/b.parquet", "partitionValues", Object{"k": "2"}))
	files["k=1/a.parquet"] = IDs(1)
	files["k=1/dead.parquet"] = IDs(2)
	return files
}

func TestASourceInsideATableHasOnlyItsLiveFiles(t *testing.T) {
	expectAt(t, partitioned(), "k=1", "", "a.parquet k=1")
	table := NewIceberg()
	table.Files["data/region=eu/dead.parquet"] = IDs(1)
	table.Commit(Entry{Path: "data/region=eu/a", Region: "eu"}, Entry{Path: "data/b"})
	expectAt(t, table.Files, "data/region=eu", "", "a region=eu")
}

func TestAGlobPicksFilesWhateverTheLogSaysButGivesNoRows(t *testing.T) {
	d, err := findIn(t, partitioned(), "k=1/d*.parquet", "")
	if err != nil || len(d.Members) != 1 || d.Members[0].Path != "dead.parquet" || d.NoRows == nil {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestAFolderOfTablesHasTheirLiveFilesAndAllKeys(t *testing.T) {
	iceberg, _, _ := twoSnapshots()
	files := inFolder("env=a", partitioned(), inFolder("env=b", iceberg.Files, Files{}))
	const ofTables = "env=a/k=1/a.parquet env=a k=1; env=a/k=2/b.parquet env=a k=2; env=b/data/b env=b"
	expect(t, files, ofTables)
	if got := Must(findIn(t, files, "", "")).Fields; !slices.Equal(got, []string{"id", "k", "region", "env"}) {
		t.Errorf("got %q", got)
	}
	files["metadata/x.parquet"] = ""
	expect(t, files, ofTables+"; metadata/x.parquet")
	files["k=7/x.parquet"] = ""
	expect(t, files, "no rows: the partition key k has another type in the table env=a/...")
}

func TestABrokenTableBelowAFolderIsAMemberWithAnError(t *testing.T) {
	d := Must(findIn(t, inFolder("t", NewDelta().Commit(2), Files{"x.parquet": ""}), "", ""))
	if len(d.Members) != 2 || d.Members[0].Path != "t" || d.Members[0].Err == nil {
		t.Errorf("got %+v", d.Members)
	}
}

func TestOnlyATableHasSnapshots(t *testing.T) {
	for _, path := range []string{"", "x.parquet"} {
		files := inFolder("t", NewDelta(), Files{"x.parquet": ""})
		expectAt(t, files, path, "0", "error: ...not a Delta Lake or Iceberg table")
	}
}

func TestAnyCommitMakesAnotherDataset(t *testing.T) {
	for _, files := range []Files{NewDelta().Commit(1), partitioned()} {
		folder := WriteFolder(t, files)
		var finder dataset.Finder
		find := func() *dataset.Dataset { return Must(finder.Find(t.Context(), placeOf(folder))) }
		before := find()
		if again := find(); !before.Equal(again) || before.Table != again.Table {
			t.Error("the same log was read again, or gave another dataset")
		}
		Must(0, os.WriteFile(filepath.Join(folder, LogName(2, "json")), []byte("{}"), 0o600))
		if before.Equal(find()) {
			t.Error("a commit went unnoticed")
		}
	}
}

func TestAPartitionWhoseLogCannotBeListedIsNoPlainFolder(t *testing.T) {
	folder := WriteFolder(t, Files{"k=1/dead.parquet": IDs(1)})
	// Unlike a lack of permission, a loop stops root too.
	Must(0, os.Symlink("_delta_log", filepath.Join(folder, "_delta_log")))
	var finder dataset.Finder
	_, err := finder.Find(t.Context(), placeOf(folder+"/k=1"))
	if !errors.Is(err, syscall.ELOOP) {
		t.Errorf("the partition: got %v", err)
	}
	picked := Must(finder.Find(t.Context(), placeOf(folder+"/k=1/*.parquet")))
	if !errors.Is(picked.NoRows, syscall.ELOOP) {
		t.Errorf("a glob in it: got %v", picked.NoRows)
	}
}

func TestAStoresOutageAboveAPartitionIsAnErrorButItsRefusalIsNot(t *testing.T) {
	bucket := storetest.S3(t)
	bucket.Put("t/k=1/a.parquet", []byte(IDs(1)))
	store := httputil.NewSingleHostReverseProxy(Must(url.Parse(os.Getenv("AWS_ENDPOINT_URL"))))
	for status, wantError := range map[int]bool{http.StatusServiceUnavailable: true, http.StatusForbidden: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.RawQuery, "_delta_log") {
				w.WriteHeader(status)
			} else {
				store.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(server.Close)
		t.Setenv("AWS_ENDPOINT_URL", server.URL)
		system := &source.System{Memory: cache.New(0).NewSpace(), Options: source.Options{Pause: time.Microsecond}}
		var finder dataset.Finder
		_, err := finder.Find(t.Context(), dataset.Whole(Must(system.Locate(bucket.URL+"t/k=1/"))))
		if (err != nil) != wantError {
			t.Errorf("after %d: %v", status, err)
		}
	}
}

func TestWhatOnlyHasALogsNameHidesNoTable(t *testing.T) {
	folder := WriteFolder(t, Files{"k=1/a.parquet": IDs(1), "_delta_log": "a file"})
	Must(0, os.Symlink("metadata", filepath.Join(folder, "metadata")))
	var finder dataset.Finder
	d, err := finder.Find(t.Context(), placeOf(folder+"/k=1"))
	if err != nil || len(d.Members) != 1 {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestNoLogIsSoughtAboveAFileWithAnEscapeInItsURL(t *testing.T) {
	const path = "/k%3D1/a.parquet"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() != path {
			t.Errorf("%s was asked for", r.URL)
		}
		http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader(IDs(1)))
	}))
	defer server.Close()
	var finder dataset.Finder
	Must(finder.Find(t.Context(), placeOf(server.URL+path)))
}
