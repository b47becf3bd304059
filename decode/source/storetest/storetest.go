// Package storetest gives tests a bucket in each kind of store, and points the environment at it.
//
// A bucket is in a fake inside the test's process, unless PQFS_TEST_S3, PQFS_TEST_GCS or PQFS_TEST_AZURE
// is the loopback URL of a real server. Credentials are static, and the machine's own are shut out.
package storetest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Bucket is a new, empty bucket. It is safe for concurrent use.
type Bucket struct {
	URL      string       // with a final slash
	IsFake   bool         // only a fake counts requests, and has short pages
	Requests atomic.Int64 // that the fake has got
	put      func(key string, data []byte)
}

// Put stores an object, and returns its URL.
func (b *Bucket) Put(key string, data []byte) string {
	b.put(key, data)
	return b.URL + key
}

// Each runs a test on each kind of store.
func Each(t *testing.T, test func(t *testing.T, b *Bucket)) {
	t.Run("S3", func(t *testing.T) { test(t, S3(t)) })
	t.Run("GCS", func(t *testing.T) { test(t, GCS(t)) })
	t.Run("Azure", func(t *testing.T) { test(t, Azure(t)) })
}

// Isolate empties every variable that could lead to a real store or real credentials, and then sets these.
func Isolate(t *testing.T, settings map[string]string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, vendor := range []string{"AWS_", "AZURE_", "GOOGLE_", "CLOUDSDK_", "STORAGE_", "HF_", "PQFS_TOKEN"} {
			if strings.HasPrefix(name, vendor) {
				t.Setenv(name, "")
			}
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("HF_TOKEN_PATH", os.DevNull)
	for name, value := range settings {
		t.Setenv(name, value)
	}
}

func newName() string { return fmt.Sprint("b", time.Now().UnixNano()) }

// endpoint returns the server that a variable names, or else starts the fake.
func (b *Bucket) endpoint(t *testing.T, variable string, fake http.Handler) string {
	if given := os.Getenv(variable); given != "" {
		if address, err := url.Parse(given); err != nil || !net.ParseIP(address.Hostname()).IsLoopback() {
			t.Fatalf("%s must be a URL with a loopback address", variable)
		}
		return given
	}
	b.IsFake = true
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.Requests.Add(1)
		fake.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// upload sends a request that must succeed. Its headers are names and values in turn.
func upload(t *testing.T, method, address string, body []byte, headers ...string) {
	request, err := http.NewRequest(method, address, bytes.NewReader(body))
	if err != nil {
		t.Error(err)
		return
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if said, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		t.Errorf("%s %s: %s: %s", method, address, response.Status, said)
	}
}
