package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"pqfs/decode/base/fault"
)

// gcsStore is a bucket of Google Cloud Storage, read through its JSON API. A version's tag is its generation.
type gcsStore struct {
	client  *restClient
	objects string // the URL of the bucket's collection of objects
	project string // that pays for the requests, if the bucket's owner does not
}

func (s *System) newGCSBucket(name string) (*bucket, error) {
	if name == "" || strings.ContainsAny(name, ":@") {
		return nil, fault.Invalid.New("a Google Cloud Storage source is gs://BUCKET/KEY; " +
			"credentials come from the application default credentials")
	}
	endpoint, isEmulator := gcsEndpoint()
	backend := &gcsStore{objects: endpoint + "/b/" + url.PathEscape(name) + "/o"}
	backend.client = newRESTClient(func(context.Context) (signer, error) {
		if s.Anonymous || isEmulator {
			return unsigned, nil
		}
		return googleSigner()
	})
	if s.RequesterPays {
		backend.project = cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), os.Getenv("GOOGLE_CLOUD_PROJECT"))
		if backend.project == "" {
			return nil, fault.Invalid.New("set GOOGLE_CLOUD_PROJECT to the project that pays for the requests")
		}
	}
	return &bucket{store: backend, system: s, name: name, url: "gs://" + name + "/"}, nil
}

// gcsEndpoint goes by the variables of Google's libraries, and then of gcloud.
func gcsEndpoint() (endpoint string, isEmulator bool) {
	const api = "/storage/v1"
	host := os.Getenv("STORAGE_EMULATOR_HOST")
	isEmulator = host != ""
	if isEmulator && !strings.Contains(host, "://") {
		host = "http://" + host
	}
	host = cmp.Or(host, os.Getenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"), "https://storage.googleapis.com")
	return strings.TrimSuffix(strings.TrimSuffix(host, "/"), api) + api, isEmulator
}

func googleSigner() (signer, error) {
	if token := os.Getenv("CLOUDSDK_AUTH_ACCESS_TOKEN"); token != "" {
		return bearer(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})), nil
	}
	tokens, err := googleTokens()
	if err != nil {
		return nil, fault.SendUnsigned.For(fmt.Errorf("no Google credentials: set GOOGLE_APPLICATION_CREDENTIALS "+
			"or run `gcloud auth application-default login` (%w)", err))
	}
	return bearer(tokens), nil
}

func googleTokens() (oauth2.TokenSource, error) {
	// Where this variable is set, the search ends with its file.
	if !mayUseMachineIdentity && os.Getenv("GOOGLE_APPLICATION_CREDENTIALS") == "" {
		return nil, errors.New("a test looks no further")
	}
	// The context is kept for each later token, so it must outlive the request that needs the first.
	client := &http.Client{Transport: httpClient().Transport, Timeout: defaultStall}
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, client)
	// To impersonate a service account takes more than the scope of reading.
	return google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform")
}

func (g *gcsStore) address(path string, query url.Values) string {
	if g.project != "" {
		query.Set("userProject", g.project)
	}
	return g.objects + path + "?" + encodeQuery(query)
}

func (g *gcsStore) get(ctx context.Context, key string, w wanted) (*reply, error) {
	query := url.Values{"alt": {"media"}}
	if w.tag != "" {
		query.Set("ifGenerationMatch", w.tag)
	}
	response, err := g.client.get(ctx, g.address("/"+escape(key), query), http.Header{"Range": {w.byteRange}})
	if err != nil {
		return nil, err
	}
	r := replyOf(response)
	r.tag = response.Header.Get("X-Goog-Generation")
	return r, nil
}

type gcsListing struct {
	Items []struct {
		Name       string
		Generation string
		Size       int64 `json:",string"`
		Updated    time.Time
	}
	Prefixes      []string
	NextPageToken string
}

func (g *gcsStore) list(ctx context.Context, prefix, pageToken string) (listingPage, error) {
	query := url.Values{
		"prefix":    {prefix},
		"delimiter": {"/"},
		"fields":    {"items(name,generation,size,updated),prefixes,nextPageToken"},
	}
	if pageToken != "" {
		query.Set("pageToken", pageToken)
	}
	var listing gcsListing
	if err := g.client.getListing(ctx, g.address("", query), nil, json.Unmarshal, &listing); err != nil {
		return listingPage{}, err
	}
	page := listingPage{next: listing.NextPageToken}
	for _, o := range listing.Items {
		page.items = append(page.items, item{key: o.Name, tag: o.Generation, size: o.Size, modified: o.Updated.UTC()})
	}
	for _, key := range listing.Prefixes {
		page.items = append(page.items, item{key: key})
	}
	return page, nil
}
