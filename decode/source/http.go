package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"pqfs/decode/base/parallel"
)

type httpLocation struct {
	system  *System
	address *url.URL
}

func (l *httpLocation) Name() string {
	if name := path.Base(l.address.Path); name != "/" && name != "." && name != ".." {
		return name
	}
	return l.address.Hostname()
}

// String leaves out the password and the query, which is the signature of a presigned URL.
func (l *httpLocation) String() string {
	return l.address.Scheme + "://" + l.address.Host + l.address.EscapedPath()
}

func (l *httpLocation) Open(ctx context.Context) (Version, error) {
	return l.system.openRemote(ctx, l.get)
}

func tuneTransport(t *http.Transport) {
	const connections = 2 * parallel.Requests
	t.MaxIdleConnsPerHost = connections
	t.MaxIdleConns = connections
	t.MaxConnsPerHost = connections
	t.DisableCompression = true
}

var httpClient = sync.OnceValue(func() *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	tuneTransport(transport)
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}
})

func checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10 // as net/http has by default
	if len(via) >= mostRedirects {
		return refusal{error: errors.New("the server redirects in a loop")}
	}
	next.Header.Del("Referer") // it would hand a signed query to the next host
	return nil
}

func (l *httpLocation) get(ctx context.Context, byteRange, tag string) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.address.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Range", byteRange)
	request.Header.Set("User-Agent", "pqfs")
	if strings.HasPrefix(tag, `"`) { // If-Match never matches a weak tag
		request.Header.Set("If-Match", tag)
	}
	response, err := httpClient().Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	header := response.Header
	r := &reply{
		body:   response.Body,
		length: response.ContentLength,
		tag:    cmp.Or(header.Get("ETag"), header.Get("Last-Modified")),
	}
	r.modified, _ = http.ParseTime(header.Get("Last-Modified")) // it is optional
	switch response.StatusCode {
	case http.StatusPartialContent:
		// An empty contentRange would mean the whole object, so a missing header must fail to parse.
		r.contentRange = cmp.Or(header.Get("Content-Range"), "none")
	case http.StatusOK:
	default:
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode, "")
	}
	return r, nil
}

// withoutURL drops the URL, query and all, that net/http puts in its errors.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if strings.Contains(err.Error(), "?") { // it quotes a redirect's target
		return errors.New("the server sent a malformed reply or redirect")
	}
	return err
}

// statusError returns a refusal, unless the status is one that another try may get past.
func statusError(status int, detail string) error {
	err := fmt.Errorf("the server answered %d %s%s", status, http.StatusText(status), detail)
	if status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return err
	}
	return refusal{err, status}
}
