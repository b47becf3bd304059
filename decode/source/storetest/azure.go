package storetest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode"
)

// Azurite must be started with this account: AZURITE_ACCOUNTS=pqfstest:cHFmcy10ZXN0LXNlY3JldA==
const (
	azureAccount = "pqfstest"
	azureKey     = "pqfs-test-secret"
)

// Azure returns a container in a fake, or in Azurite. The environment gets the account's key.
func Azure(t *testing.T) *Bucket {
	name := newName()
	objects := &memory{}
	b := &Bucket{URL: "az://" + name + "/", put: objects.put}
	fake := http.NewServeMux()
	fake.HandleFunc("GET /"+azureAccount+"/"+name, objects.listAsAzure)
	fake.HandleFunc("GET /"+azureAccount+"/"+name+"/{key...}", objects.getAsAzure)
	endpoint := b.endpoint(t, "PQFS_TEST_AZURE", fake) + "/" + azureAccount
	Isolate(t, map[string]string{
		"AZURE_STORAGE_SERVICE_ENDPOINT": endpoint,
		"AZURE_STORAGE_ACCOUNT":          azureAccount,
		"AZURE_STORAGE_KEY":              base64.StdEncoding.EncodeToString([]byte(azureKey)),
	})
	if !b.IsFake {
		upload(t, http.MethodPut, endpoint+"/"+name+"?restype=container&"+AzureSAS(), nil)
		b.put = func(key string, data []byte) {
			path := (&url.URL{Path: "/" + name + "/" + key}).EscapedPath()
			upload(t, http.MethodPut, endpoint+path+"?"+AzureSAS(), data, "X-Ms-Blob-Type", "BlockBlob")
		}
	}
	return b
}

// AzureSAS returns a shared access signature for the whole account.
func AzureSAS() string {
	query := url.Values{
		"sp":  {"rwlc"},
		"ss":  {"b"},
		"srt": {"sco"},
		"se":  {"2099-01-01T00:00:00Z"},
		"sv":  {"2019-12-12"},
	}
	signed := azureAccount + "\n"
	for _, name := range []string{"sp", "ss", "srt", "st", "se", "sip", "spr", "sv"} {
		signed += query.Get(name) + "\n"
	}
	mac := hmac.New(sha256.New, []byte(azureKey))
	mac.Write([]byte(signed))
	query.Set("sig", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return query.Encode()
}

func (m *memory) getAsAzure(w http.ResponseWriter, r *http.Request) {
	o, ok := m.get(r.PathValue("key"))
	switch {
	case !ok:
		w.Header().Set("X-Ms-Error-Code", "BlobNotFound")
		w.WriteHeader(http.StatusNotFound)
	case strings.HasPrefix(r.Header.Get("Range"), "bytes=-"):
		w.WriteHeader(http.StatusBadRequest)
	case len(o.data) == 0:
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
	default:
		w.Header().Set("ETag", fmt.Sprintf(`"0x%d"`, o.generation))
		http.ServeContent(w, r, "", modified, bytes.NewReader(o.data))
	}
}

func (m *memory) listAsAzure(w http.ResponseWriter, r *http.Request) {
	page, next := m.list(r.FormValue("prefix"), r.FormValue("marker"))
	var blobs strings.Builder
	for _, o := range page {
		name := "<Name>" + html.EscapeString(o.key) + "</Name>"
		if strings.ContainsFunc(o.key, unicode.IsControl) {
			name = `<Name Encoded="true">` + url.QueryEscape(o.key) + "</Name>"
		}
		if o.generation == 0 {
			fmt.Fprintf(&blobs, "<BlobPrefix>%s</BlobPrefix>", name)
			continue
		}
		fmt.Fprintf(&blobs, "<Blob>%s<Properties><Last-Modified>%s</Last-Modified><Etag>0x%d</Etag>"+
			"<Content-Length>%d</Content-Length></Properties></Blob>",
			name, modified.Format(http.TimeFormat), o.generation, len(o.data))
	}
	const start = "\ufeff" + `<?xml version="1.0" encoding="utf-8"?>` // Azure sends the byte order mark
	_, _ = fmt.Fprintf(w, "%s<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>",
		start, &blobs, html.EscapeString(next))
}
