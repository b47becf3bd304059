package nodes

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pqfs/decode/base/parallel"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/source/storetest"
)

// bucket is in gofakes3, or in the real server that PQFS_TEST_S3 names.
type bucket struct {
	*storetest.Bucket
	client *s3.Client
	name   string
}

func newBucket(t *testing.T) bucket {
	b := storetest.S3(t)
	return bucket{Bucket: b, client: storetest.S3Client(t), name: strings.Split(b.URL, "/")[2]}
}

// serve puts a file behind HTTP. Before may answer a request itself, and says whether it has.
func serve(t *testing.T, data *[]byte, before func(http.ResponseWriter, *http.Request) bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(*data)))
		if before == nil || !before(w, r) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(*data))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/file.parquet?signature=SECRET"
}

// large has 64 pages of 64 KiB, and an offset index if asked for.
func large(indexed bool) []byte {
	var pages []Page
	for k := range int32(64) {
		pages = append(pages, DataPage(1<<14, meta.Plain, bytes.Repeat(Ints(k), 1<<14)))
	}
	return Edit(Column(meta.Int32, pages...), func(e *Editor) {
		var locations []any
		size := int64(len(e.Body)-4) / 64
		for k := range int64(64) {
			locations = append(locations, Struct{1: 4 + k*size, 2: int32(size), 3: k << 14})
		}
		if index := (Struct{1: locations}).Encode(); indexed {
			e.Chunk(0)[OffsetIndex] = int64(len(e.Body))
			e.Chunk(0)[OffsetIndex+1] = int32(len(index))
			e.Body = append(e.Body, index...)
		}
		e.Footer[5] = []any{Struct{1: "padding", 2: make([]byte, 100<<10)}} // so that one request does not bring it all
	})
}

func (b bucket) presign(key string) string {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: &key}
	return Must(s3.NewPresignClient(b.client).PresignGetObject(context.Background(), input)).URL
}

// checkRemote compares some files of a local tree with those from S3 and from HTTP.
func checkRemote(t *testing.T, data []byte, pathsOf func(*view) []string) {
	local := openBytes(t, data)
	paths := pathsOf(local)
	var remotes []*view
	for _, url := range []string{newBucket(t).Put("a b/c", data), serve(t, &data, nil)} {
		v := openWith(t, url, Options{})
		if !slices.Equal(pathsOf(v), paths) {
			t.Fatal("the names differ")
		}
		remotes = append(remotes, v)
	}
	for _, at := range paths {
		want := local.cat(at)
		for _, v := range remotes {
			v.wants(at, want)
		}
	}
}

func TestARemoteTreeEqualsTheLocalOne(t *testing.T) {
	checkRemote(t, Read("special.parquet"), func(v *view) []string { return v.files("", true) })
}

func TestRemotePagesEqualTheLocalOnes(t *testing.T) {
	for _, name := range []string{"spark.parquet", "duckdb.parquet"} {
		// The pages must not arrive with the footer.
		padded := Edit(Read(name), func(e *Editor) { e.Body = append(e.Body, make([]byte, 70<<10)...) })
		checkRemote(t, padded, func(v *view) []string {
			return slices.Concat(v.files("rowgroups/1", false), v.files("reports", true), []string{"rows/all.jsonl"})
		})
	}
}

func TestLargeRemoteChunksEqualTheLocalOnes(t *testing.T) {
	const pages = "rowgroups/0/columns/x/pages/"
	for _, indexed := range []bool{true, false} {
		checkRemote(t, large(indexed), func(v *view) []string {
			return append(v.files(pages+"40", true), "reports/pages.csv", "rows/tail.csv", "rows/16000-99999.csv")
		})
	}
}

func TestAPresignedURLIsRead(t *testing.T) {
	b := newBucket(t)
	b.Put("a b/c", large(true))
	openWith(t, b.presign("a b/c"), Options{}).wants("rows/16384.csv", "x\n1\n")
}

func TestRequestsAreFew(t *testing.T) {
	data := large(true)
	var requests atomic.Int64
	url := serve(t, &data, func(http.ResponseWriter, *http.Request) bool {
		requests.Add(1)
		return false
	})
	for at, most := range map[string]int64{
		"schema.txt": 2,
		"rowgroups/0/columns/x/pages/40/values.csv": 5,
		"rows/all.csv": 24,
	} {
		requests.Store(0)
		openWith(t, url, Options{}).cat(at)
		if requests.Load() > most {
			t.Errorf("%s took %d requests", at, requests.Load())
		}
	}
}

func TestPassingFaultsAreRetriedAndNeverCached(t *testing.T) {
	t.Parallel()
	data := large(true)
	const page = "rowgroups/0/columns/x/pages/9/values.csv"
	want := "x\n" + strings.Repeat("9\n", 1<<14)
	for name, misbehave := range map[string]func(http.ResponseWriter, *http.Request){
		"5xx":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"stalled": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"short body": func(w http.ResponseWriter, r *http.Request) {
			whole := httptest.NewRecorder()
			onlyRange := &http.Request{Header: http.Header{"Range": r.Header["Range"]}}
			http.ServeContent(whole, onlyRange, "", time.Time{}, bytes.NewReader(data))
			w.Header().Set("Content-Range", whole.Header().Get("Content-Range"))
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:min(100, whole.Body.Len()/2)])
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			var broken atomic.Bool
			url := serve(t, &data, func(w http.ResponseWriter, r *http.Request) bool {
				bad := requests.Add(1)%2 == 1 || broken.Load()
				if bad {
					misbehave(w, r)
				}
				return bad
			})
			impatient := source.Options{Stall: 300 * time.Millisecond, Pause: time.Millisecond}
			v := openWith(t, url, Options{Source: impatient})
			f := v.file(page)
			broken.Store(true)
			if _, err := f.Size(t.Context()); err == nil || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("while the server is down: %v", err)
			}
			broken.Store(false)
			if Must(f.Size(t.Context())) != int64(len(want)) {
				t.Error("the size is wrong")
			}
			v.wants(page, want)
		})
	}
}

func TestAReplacedObjectIsNeverMixedWithItsSuccessor(t *testing.T) {
	b := newBucket(t)
	data := large(true)
	options := Options{Source: source.Options{Recheck: time.Millisecond}}
	views := []*view{openWith(t, b.Put("x", data), options), openWith(t, serve(t, &data, nil), options)}
	watcher := openWith(t, "s3://"+b.name+"/x", options)
	data = append(large(true)[:1000], large(true)[999:]...)
	b.Put("x", data)
	for _, v := range views {
		v.fails("rows/all.csv", "changed")
	}
	for deadline := time.Now().Add(20 * time.Second); !watcher.root.Stale(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the change is never noticed")
		}
	}
}

func TestServersThatBehaveOddly(t *testing.T) {
	small := Read("special.parquet")
	huge := make([]byte, 20<<20)
	ignoreRange := func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Range")
		return false
	}
	openWith(t, serve(t, &small, ignoreRange), Options{}).cat("rows/all.csv")
	openWith(t, serve(t, &huge, ignoreRange), Options{}).fails("schema.txt", "ignores Range")

	target := serve(t, &small, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Referer() != "" || r.Method != http.MethodGet {
			t.Errorf("%s with the referer %s", r.Method, r.Referer())
		}
		return false
	})
	openWith(t, serve(t, &small, func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, target, http.StatusFound)
		return true
	}), Options{}).cat("rows/all.csv")
}

func TestAnS3PrefixIsADataset(t *testing.T) {
	b := newBucket(t)
	part := Column(meta.Int32, DataPage(1, meta.Plain, Ints(7)))
	const parts = 1001 // one more than a reply can list
	Must(0, parallel.Each(parts, 16, func(i int) error {
		b.Put(fmt.Sprintf("table/day=1/%04d.parquet", i), part)
		return nil
	}))
	b.Put("table/_SUCCESS", nil)
	b.Put("table/notes", []byte("plain text"))
	b.Put("table/day=2/000000_0", part)
	b.Put("table/day=2/bad.parquet", part[:30])
	v := openWith(t, "s3://"+b.name+"/table", Options{})
	lines := table(v.cat("files.csv"))
	if last := lines[len(lines)-1]; len(lines) != parts+3 || lines[parts+1][0] != "day=2/000000_0" ||
		!strings.Contains(last[8], "cut short") {
		t.Errorf("%d lines, ending with %v", len(lines), last)
	}
	v.wants("day=1/1000.parquet/rows/all.csv", "x\n7\n")
	v.fails("day=2/bad.parquet/metadata.json", "cut short")
	openWith(t, "s3://"+b.name+"/nothing", Options{}).fails("schema.txt", "404")
}

func TestS3KeysWithAnEmptyPartAreListed(t *testing.T) {
	if os.Getenv("PQFS_TEST_S3") != "" {
		t.Skip("MinIO refuses such keys")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		listings := map[string]string{
			"t/":  "<CommonPrefixes><Prefix>t//</Prefix></CommonPrefixes>",
			"t//": "<Contents><Key>t//a.parquet</Key><Size>99</Size></Contents>",
		}
		if r.URL.Path == "/b/t//a.parquet" {
			data := Column(meta.Int32, DataPage(1, meta.Plain, Ints(7)))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		} else {
			_, _ = fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", listings[r.URL.Query().Get("prefix")])
		}
	}))
	defer server.Close()
	newBucket(t)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	openWith(t, "s3://b/t/", Options{}).wants("%2F/a.parquet/rows/all.csv", "x\n7\n")
}

func TestEncryptedFiles(t *testing.T) {
	want := openTestdata(t, "indexed").cat("columns/word/values.csv")
	keys := func(name string) Options {
		return Options{Keys: Must(crypt.ReadKeys(bytes.NewReader(Read(name + "-keys.json"))))}
	}
	for name, other := range map[string]string{"sealed": "signed", "signed": "sealed"} {
		v := openWith(t, Path(name+".parquet"), keys(name))
		v.wants("columns/word/values.csv", want)
		checkWhole(t, v)
		mistaken := openWith(t, Path(name+".parquet"), keys(other))
		mistaken.fails("columns/word/values.csv", "is wrong, or the bytes were altered")

		data := Read(name + ".parquet")
		data[len(data)-50] ^= 1
		if v := openWith(t, Write(t, data), keys(name)); len(v.errs) == 0 {
			t.Errorf("%s: an altered footer opens", name)
		}
	}
	data := Read("signed.parquet")
	last := table(openWith(t, Path("signed.parquet"), keys("signed")).cat(wordChunk + "pages.csv"))[2]
	data[Must(strconv.Atoi(last[3]))+Must(strconv.Atoi(last[4]))+30] ^= 1
	openWith(t, Write(t, data), keys("signed")).fails("columns/word/values.csv", "cannot decrypt")

	signed := openTestdata(t, "signed")
	sealed := openTestdata(t, "sealed")
	signed.cat("columns/id/values.csv")
	signed.fails("columns/word/values.csv", `needs the key of column "word"`)
	sealed.fails("rows/all.csv", "needs the footer key")
	if !strings.Contains(sealed.cat("crypto_metadata.json"), "AES_GCM_CTR_V1") {
		t.Error("the algorithm is hidden")
	}
}
