package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"pqfs/decode/base/parallel"
)

func tuneTransport(t *http.Transport) {
	const connections = 2 * parallel.Requests
	t.MaxIdleConnsPerHost = connections
	t.MaxIdleConns = connections
	t.MaxConnsPerHost = connections
	t.IdleConnTimeout = 90 * time.Second // so that an idle mount does not even send keep-alive probes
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
	// net/http would pass credentials on to a subdomain, to another port, and from HTTPS to HTTP.
	for _, earlier := range via {
		if originOf(earlier.URL) != originOf(next.URL) {
			next.Header.Del("Authorization")
		}
	}
	return nil
}

// originOf returns a URL's scheme, host and port, in one spelling.
func originOf(address *url.URL) string {
	port := address.Port()
	if port == "" && address.Scheme == "https" {
		port = "443"
	}
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + cmp.Or(port, "80")
}

// escape spells a name so that every server reads it back the same: a plus sign means a space only to some.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func encodeQuery(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }

func newRequest(ctx context.Context, address string, header http.Header) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, refusal{error: withoutURL(err)}
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", "pqfs")
	request.Header.Set("Accept-Encoding", "identity") // without it a server may compress, and ranges lose their meaning
	return request, nil
}

// send returns a response of status 200 or 206, or an error.
func send(request *http.Request) (*http.Response, error) {
	response, err := httpClient().Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response, nil
	}
	const usualError = 16 << 10 // a body that is read to its end leaves the connection fit for use
	_, _ = io.CopyN(io.Discard, response.Body, usualError)
	_ = response.Body.Close()
	return nil, statusError(response, response.Header.Get("X-Ms-Error-Code"))
}

func replyOf(response *http.Response) *reply {
	header := response.Header
	r := &reply{
		body:   response.Body,
		length: response.ContentLength,
		tag:    cmp.Or(header.Get("ETag"), header.Get("Last-Modified")),
	}
	r.modified, _ = http.ParseTime(header.Get("Last-Modified")) // it is optional
	if response.StatusCode == http.StatusPartialContent {
		// An empty contentRange would mean the whole object, so a missing header must fail to parse.
		r.contentRange = cmp.Or(header.Get("Content-Range"), "none")
	}
	return r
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

// statusError returns a refusal, unless the status is one that another try may get past. The code is the
// store's own word for the error, if it has one.
func statusError(response *http.Response, code string) error {
	status := response.StatusCode
	if code != "" {
		code = " (" + code + ")"
	}
	err := fmt.Errorf("the server answered %d %s%s", status, http.StatusText(status), code)
	mayPass := status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	if mayPass && status != http.StatusNotImplemented {
		return setback{error: err, status: status, wait: retryAfter(response.Header.Get("Retry-After"))}
	}
	return refusal{err, status}
}

// retryAfter parses a number of seconds, or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}
