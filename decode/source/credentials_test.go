package source_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/source/storetest"
)

// sentOnly fails the test unless a server has had requests, all with this header.
func sentOnly(t *testing.T, s *server, name, want string) {
	t.Helper()
	if got := slices.Compact(s.sent(name)); !slices.Equal(got, []string{want}) {
		t.Errorf("%s was %q, want %q", name, got, want)
	}
}

func rewrite(path, text string) { Must(0, os.WriteFile(path, []byte(text), 0o600)) }

func TestABearerTokenStaysWithItsHost(t *testing.T) {
	other := serve(t, sendContent)
	home := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/renamed", http.StatusFound)
			return
		}
		http.Redirect(w, r, other.url, http.StatusFound)
	})
	for _, settings := range []map[string]string{
		{"PQFS_TOKEN": "secret", "PQFS_TOKEN_HOST": home.url},
		{"HF_TOKEN": "secret", "HF_ENDPOINT": home.url},
	} {
		storetest.Isolate(t, settings)
		expectBytes(t, openObject(t, home.url), content)
		openObject(t, other.url)
	}
	sentOnly(t, home, "Authorization", "Bearer secret")
	sentOnly(t, other, "Authorization", "")
}

func TestWhoIsGivenAToken(t *testing.T) {
	storetest.Isolate(t, map[string]string{"HF_TOKEN": "hf", "PQFS_TOKEN": "own", "PQFS_TOKEN_HOST": "data.example"})
	for typed, want := range map[string]string{
		"https://huggingface.co/a":         "hf",
		"http://huggingface.co/a":          "",
		"https://cdn.huggingface.co/a":     "",
		"https://huggingface.co.example/a": "",
		"https://DATA.example:443/a":       "own",
		"https://data.example:444/a":       "",
		"https://user:word@data.example/a": "",
	} {
		if got := Must(source.TokenFor(Must(newSystem(source.Options{}).Locate(typed)))); got != want {
			t.Errorf("%s would get %q", typed, got)
		}
	}
	anonymous := Must(newSystem(source.Options{Anonymous: true}).Locate("https://data.example/a"))
	if got := Must(source.TokenFor(anonymous)); got != "" {
		t.Errorf("an anonymous request would get %q", got)
	}
	t.Setenv("PQFS_TOKEN_HOST", "")
	if _, err := newSystem(source.Options{}).Locate("https://data.example/a"); err == nil {
		t.Error("a token without a host is taken")
	}
}

func TestATokenFileIsReadAgain(t *testing.T) {
	s := serve(t, sendContent)
	file := filepath.Join(t.TempDir(), "token")
	storetest.Isolate(t, map[string]string{"PQFS_TOKEN_FILE": file, "PQFS_TOKEN_HOST": s.url})
	_, err := open(t, hasty, s.url)
	if source.IsNotFound(err) || !strings.Contains(fmt.Sprint(err), "PQFS_TOKEN_FILE") {
		t.Errorf("without the file, got %v", err)
	}
	rewrite(file, "old\n")
	object := openObject(t, s.url)
	rewrite(file, "new\n")
	Must(read(t, object, 0, 10))
	if got := s.sent("Authorization"); !slices.Equal(got, []string{"Bearer old", "Bearer new"}) {
		t.Errorf("got %q", got)
	}
}

func TestRenewedAWSCredentialsAreRead(t *testing.T) {
	var valid atomic.Value
	serveS3(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), fmt.Sprint("Credential=", valid.Load())) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprint(w, "<Error><Code>ExpiredToken</Code></Error>")
			return
		}
		sendContent(n, w, r)
	})
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	logIn := func(id string) {
		valid.Store(id)
		rewrite(file, "[default]\naws_access_key_id="+id+"\naws_secret_access_key=secret\n")
	}
	logIn("old")
	object := openObject(t, "s3://bucket/key")
	logIn("new")
	Must(read(t, object, 0, 10))
	valid.Store("nobody")
	if _, err := read(t, object, 100_000, 10); !strings.Contains(fmt.Sprint(err), "ExpiredToken") {
		t.Errorf("with no good credentials, got %v", err)
	}
}

func TestS3RequesterPays(t *testing.T) {
	for pays, want := range map[bool]string{true: "requester", false: ""} {
		s := serveS3(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, "<ListBucketResult/>")
		})
		Must(open(t, source.Options{RequesterPays: pays}, "s3://bucket/"))
		Must(open(t, source.Options{RequesterPays: pays}, "s3://bucket/key"))
		sentOnly(t, s, "X-Amz-Request-Payer", want)
	}
}

// serveGCS makes a server the endpoint of Google's store. It is no emulator, and so is sent credentials.
func serveGCS(t *testing.T, handle func(int, http.ResponseWriter, *http.Request)) *server {
	s := serve(t, handle)
	storetest.Isolate(t, map[string]string{
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": s.url + "/storage/v1/",
		"CLOUDSDK_AUTH_ACCESS_TOKEN":              "static",
	})
	return s
}

func TestGCSRequesterPays(t *testing.T) {
	s := serveGCS(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("userProject") != "mine" || !strings.HasPrefix(r.URL.Path, "/storage/v1/b/bucket/o") {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = fmt.Fprint(w, "{}")
	})
	options := source.Options{RequesterPays: true}
	if _, err := newSystem(options).Locate("gs://bucket/"); err == nil {
		t.Error("no project is needed")
	}
	t.Setenv("GOOGLE_CLOUD_PROJECT", "mine")
	Must(open(t, options, "gs://bucket/"))
	Must(open(t, options, "gs://bucket/key"))
	sentOnly(t, s, "Authorization", "Bearer static")
}

func TestGoogleCredentialsComeFromAFileAndAreRenewed(t *testing.T) {
	tokens := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token": "for-%s", "expires_in": 3600}`, r.FormValue("refresh_token"))
	})
	var valid atomic.Value
	serveGCS(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer for-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("X-Goog-Generation", "1")
		sendContent(n, w, r)
	})
	file := filepath.Join(t.TempDir(), "credentials.json")
	t.Setenv("CLOUDSDK_AUTH_ACCESS_TOKEN", "")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	logIn := func(user string) {
		valid.Store(user)
		const login = `{"type": "authorized_user", "refresh_token": %q, "token_uri": %q}`
		rewrite(file, fmt.Sprintf(login, user, tokens.url))
	}
	logIn("old")
	object := openObject(t, "gs://bucket/key")
	logIn("new")
	expectBytes(t, object, content)
	if got := len(tokens.sent("Host")); got != 2 {
		t.Errorf("it got %d tokens", got)
	}
}

type countedIdentity struct{ tokens atomic.Int64 }

func (c *countedIdentity) GetToken(_ context.Context, o policy.TokenRequestOptions) (azcore.AccessToken, error) {
	c.tokens.Add(1)
	return azcore.AccessToken{Token: o.Scopes[0], ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestAnAzureIdentitysTokenIsReused(t *testing.T) {
	s := serve(t, sendContent)
	storetest.Isolate(t, map[string]string{"AZURE_STORAGE_SERVICE_ENDPOINT": s.url})
	identity := &countedIdentity{}
	source.SetAzureIdentity(t, identity)
	expectBytes(t, openObject(t, "az://container/key"), content)
	sentOnly(t, s, "Authorization", "Bearer https://storage.azure.com/.default")
	if got := identity.tokens.Load(); got != 1 {
		t.Errorf("it got %d tokens", got)
	}
}

func TestWithoutCredentialsOnlyAnonymousAccessWorks(t *testing.T) {
	s := serve(t, sendContent)
	storetest.Isolate(t, map[string]string{
		"AZURE_STORAGE_SERVICE_ENDPOINT":          s.url,
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": s.url,
	})
	for _, typed := range []string{"gs://bucket/key", "az://container/key"} {
		if _, err := open(t, hasty, typed); !strings.Contains(fmt.Sprint(err), "a test looks no further") {
			t.Errorf("%s: got %v", typed, err)
		}
		expectBytes(t, Must(open(t, source.Options{Anonymous: true}, typed)).(source.Object), content)
	}
	sentOnly(t, s, "Authorization", "")
}

func TestWhereAzureRequestsGo(t *testing.T) {
	const (
		named    = "abfss://c@one.dfs.core.windows.net/k"
		usual    = "https://one.blob.core.windows.net/c"
		refused  = ""
		endpoint = "BlobEndpoint=http://127.0.0.1/x/"
	)
	for _, c := range []struct{ connection, typed, want string }{
		{"", named, usual},
		{"", "az://one.blob.core.windows.net/c/k", usual},
		{"AccountName=one", "az://c/k", usual},
		{"AccountName=one;EndpointSuffix=core.chinacloudapi.cn", "az://c", "https://one.blob.core.chinacloudapi.cn/c"},
		{"AccountName=one;" + endpoint, named, "http://127.0.0.1/x/c"},
		{"AccountName=two;" + endpoint, named, usual},
		{"BlobEndpoint=https://two.blob.core.windows.net", named, usual},
		{"", "az://c/k", refused},
		{"", "abfss://c@one.dfs.example/k", refused},
		{"", "abfss://c@example#.dfs.core.windows.net/k", refused},
		{"", "abfss://c:secret@one.dfs.core.windows.net/k", refused},
		{"", named + "?sv=1&sig=secret", refused},
	} {
		storetest.Isolate(t, map[string]string{"AZURE_STORAGE_CONNECTION_STRING": c.connection})
		location, err := newSystem(source.Options{}).Locate(c.typed)
		got := refused
		if err == nil {
			got = source.AzureRequestsGoTo(location)
		}
		if got != c.want || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%s with %q: got %q, %v", c.typed, c.connection, got, err)
		}
	}
}
