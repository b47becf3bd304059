package source_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pqfs/decode/base/fault"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/source/storetest"
)

// content is longer than the tail that opening a remote object brings along.
var content = numbered(200_000)

// server answers on loopback, and records the headers of its requests.
type server struct {
	url     string
	mu      sync.Mutex
	headers []http.Header
}

// serve passes the handler the number of each request, from 0.
func serve(t *testing.T, handle func(n int, w http.ResponseWriter, r *http.Request)) *server {
	s := &server{}
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(s.record(r), w, r)
	}))
	t.Cleanup(running.Close)
	s.url = running.URL
	return s
}

func (s *server) record(r *http.Request) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.headers = append(s.headers, r.Header.Clone())
	return len(s.headers) - 1
}

// sent returns a header of each request.
func (s *server) sent(name string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, header := range s.headers {
		values = append(values, header.Get(name))
	}
	return values
}

func send(w http.ResponseWriter, r *http.Request, data []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func sendContent(_ int, w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"1"`)
	send(w, r, content)
}

func TestARemoteObjectReadsBack(t *testing.T) {
	expectBytes(t, openObject(t, serve(t, sendContent).url), content)
}

func TestASmallObjectNeedsNoRanges(t *testing.T) {
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
	expectBytes(t, openObject(t, s.url), content)
}

func TestOnlyAnswersThatMayPassAreRetried(t *testing.T) {
	for status, retried := range map[int]bool{500: true, 429: true, 408: true, 403: false, 404: false} {
		s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
			if n == 0 {
				w.WriteHeader(status)
				return
			}
			sendContent(n, w, r)
		})
		if _, err := open(t, source.Options{}, s.url); (err == nil) != retried {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestRetriesEnd(t *testing.T) {
	t.Parallel()
	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	_, err := open(t, hasty, s.url)
	if !fault.Passing(err) || len(s.sent("Range")) != 9 {
		t.Errorf("got %v after %d requests", err, len(s.sent("Range")))
	}
}

func TestAFailedFetchIsNotRemembered(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if n == 1 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		sendContent(n, w, r)
	})
	object := openObject(t, s.url)
	if _, err := read(t, object, 0, 10); err == nil {
		t.Fatal("the refused read succeeded")
	}
	if got, err := read(t, object, 0, 10); got != string(content[:10]) || err != nil {
		t.Errorf("the next read got %q, %v", got, err)
	}
}

func TestABodyThatBreaksOffIsResumed(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if n != 1 {
			sendContent(n, w, r)
			return
		}
		whole := httptest.NewRecorder()
		sendContent(n, whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:100])
	})
	expectBytes(t, openObject(t, s.url), content)
	if got := s.sent("Range")[2]; !strings.HasPrefix(got, "bytes=100-") {
		t.Errorf("it went on with %s", got)
	}
}

func TestARemoteChangeIsNoticed(t *testing.T) {
	for name, handle := range map[string]func(int, http.ResponseWriter, *http.Request){
		"by If-Match": func(n int, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", fmt.Sprintf(`"%d"`, n))
			send(w, r, content)
		},
		"by a weak tag": func(n int, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", fmt.Sprintf(`W/"%d"`, n))
			send(w, r, content)
		},
		"by the witness": func(n int, w http.ResponseWriter, r *http.Request) {
			send(w, r, append(slices.Clip(content), byte(n)))
		},
	} {
		object := openObject(t, serve(t, handle).url)
		if _, err := read(t, object, 0, 10); fault.KindOf(err) != fault.Changed || !object.Stale() {
			t.Errorf("%s: got %v, and stale is %t", name, err, object.Stale())
		}
	}
}

func TestAURLIsShownWithoutItsSecrets(t *testing.T) {
	location := Must(newSystem(source.Options{}).Locate("http://user:secret@127.0.0.1/a.parquet?signature=secret"))
	if got := location.String(); got != "http://127.0.0.1/a.parquet" {
		t.Errorf("got %s", got)
	}
}

// serveS3 makes a server the only endpoint of S3, and shuts out the machine's own settings.
func serveS3(t *testing.T, handle func(int, http.ResponseWriter, *http.Request)) *server {
	s := serve(t, handle)
	storetest.Isolate(t, map[string]string{
		"AWS_ENDPOINT_URL":      s.url,
		"AWS_ACCESS_KEY_ID":     "id",
		"AWS_SECRET_ACCESS_KEY": "secret",
		"AWS_REGION":            "us-east-1",
	})
	return s
}

func TestS3RequestsAreSignedUnlessAnonymous(t *testing.T) {
	for _, anonymous := range []bool{false, true} {
		s := serveS3(t, sendContent)
		object := Must(open(t, source.Options{Anonymous: anonymous}, "s3://bucket/key")).(source.Object)
		expectBytes(t, object, content)
		for _, got := range s.sent("Authorization") {
			if (got == "") != anonymous {
				t.Errorf("anonymous is %t, and Authorization is %q", anonymous, got)
			}
		}
	}
}

func TestABucketsRegionIsFollowedAndRemembered(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusBadRequest} {
		s := serveS3(t, func(n int, w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
				sendContent(n, w, r)
				return
			}
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(status)
		})
		expectBytes(t, openObject(t, "s3://bucket/key"), content)
		if got := strings.Count(strings.Join(s.sent("Authorization"), ""), "/us-east-1/"); got != 1 {
			t.Errorf("%d: %d requests were for the wrong region", status, got)
		}
	}
}

func TestARegionIsFollowedOnlyOnce(t *testing.T) {
	s := serveS3(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		w.WriteHeader(http.StatusMovedPermanently)
	})
	if _, err := open(t, source.Options{}, "s3://bucket/key"); err == nil || len(s.sent("Range")) != 2 {
		t.Errorf("got %v after %d requests", err, len(s.sent("Range")))
	}
}

func TestAnS3PrefixIsListedPageByPage(t *testing.T) {
	pages := map[string]string{
		"": `<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken>
			<Contents><Key>data/</Key></Contents><Contents><Key>data/b.parquet</Key></Contents>`,
		"next": `<Contents><Key>data/_SUCCESS</Key></Contents>
			<CommonPrefixes><Prefix>data/a/</Prefix></CommonPrefixes>`,
	}
	serveS3(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("prefix") != "data/" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		_, _ = fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", pages[r.FormValue("continuation-token")])
	})
	got := names(Must(open(t, source.Options{}, "s3://bucket/data")))
	if !slices.Equal(got, []string{"a", "b.parquet"}) {
		t.Errorf("got %q", got)
	}
}
