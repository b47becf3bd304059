package source_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

// hasty spares a test the pauses between tries.
var hasty = source.Options{Pause: time.Microsecond}

func hasSuffixRange(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Range"), "bytes=-") }

func TestARefusedSuffixIsAskedForByOffset(t *testing.T) {
	for _, status := range []int{400, 405, 416, 500, 501} {
		for _, data := range [][]byte{content, content[:10], nil} {
			s := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
				if hasSuffixRange(r) {
					w.WriteHeader(status)
					return
				}
				w.Header().Set("ETag", `"1"`)
				send(w, r, data)
			})
			object := openObject(t, s.url)
			if got := s.sent("Range"); len(got) > 3 {
				t.Errorf("%d: it asked for %q", status, got)
			}
			expectBytes(t, object, data)
		}
	}
}

func TestASuffixThatIsAnsweredFromTheStartIsAskedForByOffset(t *testing.T) {
	large := numbered(9 << 20)
	for _, takenFor := range []string{"bytes=0-65536", "bytes=0-", ""} {
		s := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
			if hasSuffixRange(r) {
				r.Header.Set("Range", takenFor)
			}
			w.Header().Set("ETag", `"1"`)
			send(w, r, large)
		})
		object := openObject(t, s.url)
		if got, err := read(t, object, object.Size()-9, 9); got != string(large[len(large)-9:]) {
			t.Errorf("%q: got %q, %v", takenFor, got, err)
		}
	}
}

func TestAShortRangeIsNoFailure(t *testing.T) {
	const most = 1000 // so that a read takes more requests than it may have tries
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		first := len(content) - 64<<10
		last := len(content) - 1
		_, _ = fmt.Sscanf(strings.Replace(r.Header.Get("Range"), "=-", "", 1), "bytes=%d-%d", &first, &last)
		r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, min(last, first+most-1)))
		sendContent(n, w, r)
	})
	expectBytes(t, openObject(t, s.url), content)
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	for _, typed := range []string{"", "s3://bucket/key"} {
		s := serveS3(t, func(n int, w http.ResponseWriter, r *http.Request) {
			if n == 0 {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			sendContent(n, w, r)
		})
		if typed == "" {
			typed = s.url
		}
		start := time.Now()
		if _, err := open(t, hasty, typed); err != nil || time.Since(start) < time.Second {
			t.Errorf("%s: got %v after %s", typed, err, time.Since(start))
		}
	}
}

func TestALongRetryAfterIsReported(t *testing.T) {
	for _, wait := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		_, err := open(t, hasty, s.url)
		if !strings.Contains(fmt.Sprint(err), "asks for a wait of") || len(s.sent("Range")) != 1 {
			t.Errorf("%s: got %v after %d requests", wait, err, len(s.sent("Range")))
		}
	}
}

func TestCompressionIsDeclined(t *testing.T) {
	s := serveS3(t, sendContent)
	t.Setenv("STORAGE_EMULATOR_HOST", s.url)
	for _, typed := range []string{s.url, "s3://bucket/key", "gs://bucket/key"} {
		openObject(t, typed)
	}
	if got := s.sent("Accept-Encoding"); !slices.Equal(got, []string{"identity", "identity", "identity"}) {
		t.Errorf("got %q", got)
	}
}

func TestARedirectIsKeptUntilItExpires(t *testing.T) {
	var signature atomic.Int64
	target := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("signature") != fmt.Sprint(signature.Load()) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		sendContent(n, w, r)
	})
	origin := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, fmt.Sprint(target.url, "?signature=", signature.Load()), http.StatusFound)
	})
	object := openObject(t, origin.url)
	Must(read(t, object, 0, 10))
	signature.Add(1)
	expectBytes(t, object, content)
	if got := len(origin.sent("Range")); got != 2 {
		t.Errorf("%d requests were redirected, of %d", got, len(target.sent("Range")))
	}
}

func TestACheckForChangeFollowsTheRedirectAgain(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/latest" {
			http.Redirect(w, r, fmt.Sprint("/version", n), http.StatusFound)
			return
		}
		w.Header().Set("ETag", `"`+r.URL.Path+`"`)
		send(w, r, content)
	})
	system := newSystem(source.Options{Recheck: time.Nanosecond})
	object := Must(Must(system.Locate(s.url + "/latest")).Open(t.Context()))
	object.Stale()
	system.AwaitChecks(t.Context())
	if !object.Stale() {
		t.Error("the new version goes unnoticed")
	}
}
