package source

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
)

type httpLocation struct {
	system  *System
	address *url.URL
	token   bearerToken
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

// at keeps the query, as a signature may be good for a whole folder.
func (l *httpLocation) at(path string) Location {
	address := *l.address
	address.Path = path
	address.RawPath = ""
	return &httpLocation{system: l.system, address: &address, token: l.token}
}

func (l *httpLocation) child(relativePath string) Location {
	return l.at(asPrefix(l.address.Path) + relativePath)
}

func (l *httpLocation) parent() (Location, bool) {
	above := prefixAbove(l.address.Path)
	if above == "" {
		return nil, false
	}
	return l.at(above), true
}

func (l *httpLocation) Open(ctx context.Context) (Version, error) {
	file := &httpFile{httpLocation: l}
	o := l.system.newRemote(file.get)
	return asVersion(o, o.open(ctx, suffixRange))
}

// httpFile makes the requests of one opened version. It remembers where a redirect led, which is usually
// a signed URL that is good for some minutes, and goes there until that fails.
type httpFile struct {
	*httpLocation
	target atomic.Pointer[url.URL]
}

func (f *httpFile) get(ctx context.Context, w wanted) (*reply, error) {
	// A target may serve an old version for ever, so a check for change starts at the beginning.
	if target := f.target.Load(); target != nil && !w.isCheck {
		response, err := f.request(ctx, target, w)
		if err == nil {
			return replyOf(response), nil
		}
		f.target.CompareAndSwap(target, nil)
		if !isRefusal(err) {
			return nil, err
		}
	}
	response, err := f.request(ctx, f.address, w)
	if err != nil {
		return nil, err
	}
	if wasRedirected := response.Request.Response != nil; wasRedirected {
		f.target.Store(response.Request.URL)
	}
	return replyOf(response), nil
}

func (f *httpFile) request(ctx context.Context, address *url.URL, w wanted) (*http.Response, error) {
	header := http.Header{"Range": {w.byteRange}}
	if strings.HasPrefix(w.tag, `"`) { // If-Match never matches a weak tag
		header.Set("If-Match", w.tag)
	}
	token, err := f.token.read(address)
	if err != nil {
		return nil, err
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	request, err := newRequest(ctx, address.String(), header)
	if err != nil {
		return nil, err
	}
	return send(request)
}
