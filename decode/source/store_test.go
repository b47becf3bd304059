package source_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/source/storetest"
)

func openFolder(t *testing.T, typed string) *source.Folder {
	return Must(open(t, source.Options{}, typed)).(*source.Folder)
}

func TestEachStoreReadsBackAnySize(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for _, size := range []int{0, 1, 64 << 10, 128<<10 + 1, 200_000} {
			expectBytes(t, openObject(t, b.Put(fmt.Sprint("sized/", size), numbered(size))), numbered(size))
		}
	})
}

func TestEachStoreListsOddNamesWithTheirSizes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		want := []string{"100%.parquet", "a b+c.parquet", "k=a%2Fb.parquet", "q&a#1.parquet", "é.parquet"}
		for _, name := range want {
			b.Put("a b+%41/"+name, []byte(name))
		}
		folder := openFolder(t, b.URL+"a b+%41")
		if got := names(folder); !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
		for _, entry := range folder.Entries {
			if entry.Size != int64(len(entry.Name())) || entry.Tag == "" || entry.Modified.IsZero() {
				t.Errorf("%s has the size %d, tag %q and time %s", entry, entry.Size, entry.Tag, entry.Modified)
			}
			expectBytes(t, Must(entry.Open(t.Context())).(source.Object), []byte(entry.Name()))
		}
	})
}

func TestEachStoreListsPageAfterPage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		count := 1001
		if strings.HasPrefix(b.URL, "az") && !b.IsFake {
			count = 5001
		}
		Must(0, parallel.Each(count, 2, func(i int) error {
			b.Put(fmt.Sprintf("%d.parquet", i), []byte("x"))
			return nil
		}))
		if got := slices.Compact(names(openFolder(t, b.URL))); len(got) != count {
			t.Errorf("got %d of %d names", len(got), count)
		}
	})
}

func TestEachStorePinsAVersion(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		object := openObject(t, b.Put("a", content))
		b.Put("a", append([]byte("new"), content[3:]...))
		if _, err := read(t, object, 0, 10); fault.KindOf(err) != fault.Changed {
			t.Errorf("got %v", err)
		}
	})
}

func TestEachStoreIsAskedForChangesOnlyByStale(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		system := newSystem(source.Options{Recheck: time.Nanosecond})
		for _, typed := range []string{b.Put("t/a.parquet", content), b.URL + "t/"} {
			version := Must(Must(system.Locate(typed)).Open(t.Context()))
			version.Stale()
			system.AwaitChecks(t.Context())
			b.Put("t/a.parquet", []byte(typed))
			if version.Stale() {
				t.Errorf("%s was stale before it was asked again", typed)
			}
			system.AwaitChecks(t.Context())
			if !version.Stale() {
				t.Errorf("the change to %s went unnoticed", typed)
			}
		}
	})
}

func TestEachStoreSaysWhatIsMissing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for _, key := range []string{"absent", "absent/", "absent/*.parquet"} {
			if _, err := open(t, source.Options{}, b.URL+key); !source.IsNotFound(err) {
				t.Errorf("%s: got %v", key, err)
			}
		}
	})
}

func TestEachStoreShowsThePrefixBehindAnEmptyObject(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		if strings.HasPrefix(b.URL, "s3") && !b.IsFake {
			t.Skip("MinIO itself hides such a prefix")
		}
		b.Put("t.parquet", nil)
		b.Put("t.parquet/a.parquet", content)
		if got := names(openFolder(t, b.URL+"t.parquet")); !slices.Equal(got, []string{"a.parquet"}) {
			t.Errorf("the prefix has %q", got)
		}
		if got := openFolder(t, b.URL).Entries; len(got) != 1 || !got[0].IsFolder {
			t.Errorf("the bucket has %v", got)
		}
	})
}

func TestEachStoreSendsASmallListedFileInOneRequest(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		data := content[:100_000]
		b.Put("a.parquet", data)
		system := newSystem(source.Options{})
		folder := Must(Must(system.Locate(b.URL)).Open(t.Context())).(*source.Folder)
		before := system.Reads.Load()
		expectBytes(t, Must(folder.Entries[0].Open(t.Context())).(source.Object), data)
		if got := system.Reads.Load() - before; got != 1 {
			t.Errorf("it took %d requests", got)
		}
	})
}

func TestEachStoreSurvivesAnOutdatedListing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		b.Put("a.parquet", content)
		entry := openFolder(t, b.URL).Entries[0]
		for _, size := range []int{10, 150_000, 400_000} {
			b.Put("a.parquet", numbered(size))
			expectBytes(t, Must(entry.Open(t.Context())).(source.Object), numbered(size))
		}
	})
}

func TestEachStoreKnowsParquetWithoutAnExtension(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		whole := slices.Concat([]byte("PAR1"), content, []byte("\x10\x00\x00\x00PAR1"))
		b.Put("cut", whole[:199_000])
		b.Put("large-other", content)
		b.Put("small-other", []byte("text"))
		b.Put("whole", whole)
		folder := openFolder(t, b.URL)
		if got := names(folder); !slices.Equal(got, []string{"cut", "whole"}) {
			t.Fatalf("got %q", got)
		}
		expectBytes(t, Must(folder.Entries[1].Open(t.Context())).(source.Object), whole)
		b.Put("whole", whole[:10])
		expectBytes(t, Must(folder.Entries[1].Open(t.Context())).(source.Object), whole[:10])
	})
}

func TestEachStoreMatchesAGlob(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b *storetest.Bucket) {
		for _, path := range globbed {
			b.Put("lake/"+path, []byte("x"))
		}
		checkGlobs(t, b.URL+"lake/")
	})
}

func TestAzureStoreTakesEachKindOfSecretAndURL(t *testing.T) {
	b := storetest.Azure(t)
	typed := b.Put("t/a.parquet", content)
	container := strings.Trim(strings.TrimPrefix(b.URL, "az:"), "/")
	for _, form := range []string{
		"abfss://%s@pqfstest.dfs.core.windows.net/t",
		"abfs://%s@pqfstest.dfs.core.windows.net/t",
		"wasbs://%s@pqfstest.blob.core.windows.net/t",
		"az://pqfstest.blob.core.windows.net/%s/t",
	} {
		location := Must(newSystem(source.Options{}).Locate(fmt.Sprintf(form, container)))
		if address := source.AzureRequestsGoTo(location); !strings.HasPrefix(address, "http://127.") {
			t.Fatalf("%s leads to %s", form, address)
		}
		if got := names(Must(location.Open(t.Context()))); len(got) != 1 {
			t.Errorf("%s has %q", form, got)
		}
	}
	endpoint := "BlobEndpoint=" + os.Getenv("AZURE_STORAGE_SERVICE_ENDPOINT")
	for _, connection := range []string{
		endpoint + ";AccountName=pqfstest;AccountKey=" + os.Getenv("AZURE_STORAGE_KEY") + ";",
		endpoint + ";SharedAccessSignature=" + storetest.AzureSAS(),
	} {
		storetest.Isolate(t, map[string]string{"AZURE_STORAGE_CONNECTION_STRING": connection})
		expectBytes(t, openObject(t, typed), content)
		if got := names(openFolder(t, b.URL)); len(got) != 1 {
			t.Errorf("the container has %q", got)
		}
	}
	if !b.IsFake {
		t.Setenv("AZURE_STORAGE_CONNECTION_STRING", endpoint+";AccountName=pqfstest;AccountKey=d3Jvbmc=")
		if _, err := open(t, source.Options{}, typed); err == nil || !strings.Contains(err.Error(), "403") {
			t.Errorf("a wrong key gave %v", err)
		}
	}
}

func TestAzureDecodesANameThatXMLCannotHold(t *testing.T) {
	t.Setenv("PQFS_TEST_AZURE", "")
	b := storetest.Azure(t)
	b.Put("a\x01.parquet", content)
	if got := names(openFolder(t, b.URL)); !slices.Equal(got, []string{"a\x01.parquet"}) {
		t.Errorf("got %q", got)
	}
}

func TestS3ListingsAskForEncodedKeys(t *testing.T) {
	serveS3(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<ListBucketResult><EncodingType>%s</EncodingType>
			<Contents><Key>a+b%%01%%2B.parquet</Key></Contents></ListBucketResult>`, r.FormValue("encoding-type"))
	})
	if got := names(openFolder(t, "s3://bucket/")); !slices.Equal(got, []string{"a b\x01+.parquet"}) {
		t.Errorf("got %q", got)
	}
}

func TestAListingThatFailsIsNotReportedAsMissing(t *testing.T) {
	serveS3(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("prefix") != "" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.WriteHeader(http.StatusNotFound)
	})
	_, err := open(t, hasty, "s3://bucket/table")
	if source.IsNotFound(err) || !strings.Contains(fmt.Sprint(err), "503") {
		t.Errorf("got %v", err)
	}
}

func TestAListingThatGoesInCirclesEnds(t *testing.T) {
	serveGCS(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"nextPageToken": "%d"}`, n%2)
	})
	if _, err := open(t, hasty, "gs://bucket/"); !strings.Contains(fmt.Sprint(err), "cut a listing short") {
		t.Errorf("got %v", err)
	}
}

func TestConnectionsAreKeptForRequestsSideBySide(t *testing.T) {
	var connections atomic.Int64
	var round atomic.Pointer[sync.WaitGroup]
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived := round.Load()
		arrived.Done()
		arrived.Wait()
		send(w, r, content[:1000])
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	serveS3(t, sendContent)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	for _, typed := range []string{"s3://bucket/key", "gs://bucket/key"} {
		location := Must(newSystem(source.Options{}).Locate(typed))
		connections.Store(0)
		const rounds = 4
		for range rounds {
			round.Store(&sync.WaitGroup{})
			round.Load().Add(parallel.Requests)
			Must(0, parallel.Each(parallel.Requests, parallel.Requests, func(int) error {
				_, err := location.Open(t.Context())
				return err
			}))
		}
		// A request may come just before another's connection is back in the pool.
		if got := connections.Load(); got > 2*parallel.Requests {
			t.Errorf("%s: %d rounds of %d requests took %d connections", typed, rounds, parallel.Requests, got)
		}
	}
}
