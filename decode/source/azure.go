package source

import (
	"context"
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"

	"pqfs/decode/base/fault"
)

// azureVersion is the oldest version of the Blob service's API that can list any name.
const azureVersion = "2021-02-12"

// azureStore is a container of Azure Blob Storage. Data Lake accounts answer the same API.
type azureStore struct {
	client    *restClient
	container string // its URL
}

var errAzureURL = fault.Invalid.New("an Azure source is az://CONTAINER/KEY or " +
	"abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/KEY; credentials come from the environment")

// cutAzure parts what follows the scheme into the container, with its account if that is named, and the key.
func cutAzure(rest string) (container, key string) {
	container, key, _ = strings.Cut(rest, "/")
	// A container's name has no dot, so this is DuckDB's form: HOST/CONTAINER/KEY.
	if host := container; strings.Contains(host, ".") && !strings.Contains(host, "@") {
		container, key, _ = strings.Cut(key, "/")
		container += "@" + host
	}
	return container, key
}

func (s *System) newAzureBucket(scheme, authority string) (*bucket, error) {
	name, host, _ := strings.Cut(authority, "@")
	if name == "" || strings.ContainsAny(authority, ":?#\\") || strings.Contains(host, "@") {
		return nil, errAzureURL
	}
	account, err := findAzureAccount(host)
	if err != nil {
		return nil, err
	}
	backend := &azureStore{container: account.endpoint + "/" + escape(name)}
	backend.client = newRESTClient(func(ctx context.Context) (signer, error) {
		if s.Anonymous {
			return unsigned, nil
		}
		return account.signer(ctx)
	})
	return &bucket{store: backend, system: s, name: name, url: scheme + "://" + authority + "/", noSuffix: true}, nil
}

func (a *azureStore) get(ctx context.Context, key string, w wanted) (*reply, error) {
	header := http.Header{"X-Ms-Version": {azureVersion}, "Range": {w.byteRange}}
	if w.tag != "" {
		header.Set("If-Match", w.tag)
	}
	response, err := a.client.get(ctx, a.container+"/"+strings.ReplaceAll(escape(key), "%2F", "/"), header)
	if err != nil {
		return nil, err
	}
	return replyOf(response), nil
}

type azureListing struct {
	XMLName xml.Name `xml:"EnumerationResults"`
	Blobs   []struct {
		Name     azureName
		Modified string `xml:"Properties>Last-Modified"`
		Tag      string `xml:"Properties>Etag"`
		Size     int64  `xml:"Properties>Content-Length"`
	} `xml:"Blobs>Blob"`
	Prefixes   []azureName `xml:"Blobs>BlobPrefix>Name"`
	NextMarker string
}

// azureName is percent-encoded if XML cannot hold it.
type azureName struct {
	Text    string `xml:",chardata"`
	Encoded bool   `xml:",attr"`
}

func (n azureName) String() string {
	if decoded, err := url.QueryUnescape(n.Text); n.Encoded && err == nil {
		return decoded
	}
	return n.Text
}

func (a *azureStore) list(ctx context.Context, prefix, pageToken string) (listingPage, error) {
	query := url.Values{"restype": {"container"}, "comp": {"list"}, "delimiter": {"/"}}
	if prefix != "" {
		query.Set("prefix", prefix)
	}
	if pageToken != "" {
		query.Set("marker", pageToken)
	}
	var listing azureListing
	header := http.Header{"X-Ms-Version": {azureVersion}}
	address := a.container + "?" + encodeQuery(query)
	if err := a.client.getListing(ctx, address, header, xml.Unmarshal, &listing); err != nil {
		return listingPage{}, err
	}
	page := listingPage{next: listing.NextMarker}
	for _, blob := range listing.Blobs {
		modified, _ := http.ParseTime(blob.Modified) // it is only shown
		listed := item{key: blob.Name.String(), tag: blob.Tag, size: blob.Size, modified: modified.UTC()}
		page.items = append(page.items, listed)
	}
	for _, name := range listing.Prefixes {
		page.items = append(page.items, item{key: name.String()})
	}
	return page, nil
}
