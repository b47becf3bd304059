package source

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// A store is one bucket or container of an object store. Each method makes one attempt, and leaves
// retries to its caller. It is safe for concurrent use.
type store interface {
	// get asks for bytes of an object.
	get(ctx context.Context, key string, w wanted) (*reply, error)
	// list asks for one page of the objects and prefixes that start with prefix, up to the next slash.
	list(ctx context.Context, prefix, pageToken string) (listingPage, error)
}

// listingPage is one reply to a request for a listing.
type listingPage struct {
	items []item
	next  string // the token of the next page; empty after the last
}

// item is an object or, if its key ends with a slash, a prefix.
type item struct {
	key, tag string
	size     int64
	modified time.Time // in UTC, so that items can be compared
}

// bucket is what the locations in one store share.
type bucket struct {
	store
	system   *System
	name     string
	url      string // as it is shown, with a final slash
	noSuffix bool   // the store cannot send an object's last bytes without being told where they start
}

// storeLocation is an object or a prefix.
type storeLocation struct {
	*bucket
	key string

	// What a listing said, if one led here. It saves requests, and may be out of date.
	isListed bool
	size     int64
	tag      string
}

// Name is %2F for the empty name between two slashes, which a store allows and a path does not.
func (l *storeLocation) Name() string {
	whole := l.name + "/" + l.key
	if strings.HasSuffix(whole, "//") {
		return "%2F"
	}
	return path.Base(whole)
}

func (l *storeLocation) String() string { return l.url + l.key }

func (l *storeLocation) child(relativePath string) Location {
	return &storeLocation{bucket: l.bucket, key: asPrefix(l.key) + relativePath}
}

func (l *storeLocation) parent() (Location, bool) {
	if l.key == "" {
		return nil, false
	}
	return &storeLocation{bucket: l.bucket, key: prefixAbove(l.key)}, true
}

func (l *storeLocation) Open(ctx context.Context) (Version, error) {
	if l.key == asPrefix(l.key) {
		return asVersion(l.folder(ctx, ""))
	}
	if object := l.takeSniffed(); object != nil {
		return object, nil
	}
	object, err := l.object(ctx)
	// A key that is no object may be a prefix that was typed without its slash. So may an empty object,
	// which is how some writers mark a folder.
	isMarker := err == nil && object.size == 0 && !l.isListed
	if isMarker || refusedWith(err, http.StatusNotFound, http.StatusForbidden) {
		folder, listErr := (&storeLocation{bucket: l.bucket, key: l.key}).folder(ctx, "")
		if !isRefusal(listErr) && !IsNotFound(listErr) {
			return asVersion(folder, listErr)
		}
	}
	return asVersion(object, err)
}

func (l *storeLocation) getRange(ctx context.Context, w wanted) (*reply, error) {
	return l.get(ctx, l.key, w)
}

func (l *storeLocation) object(ctx context.Context) (*remote, error) {
	first := suffixRange
	if l.size > 0 {
		first = tailRange(l.size)
	} else if l.noSuffix {
		first = startRange
	}
	o := l.system.newRemote(l.getRange)
	return o, o.open(ctx, first)
}

// listAll returns every page of a listing.
func (b *bucket) listAll(ctx context.Context, prefix string) ([]item, error) {
	var items []item
	var page listingPage
	used := map[string]bool{}
	for {
		token := page.next
		used[token] = true
		err := b.system.retry(ctx, func(ctx context.Context, _ func()) (err error) {
			b.system.count(0)
			page, err = b.list(ctx, prefix, token)
			return err
		})
		if err != nil {
			return nil, err
		}
		items = append(items, page.items...)
		if page.next == "" {
			return items, nil
		}
		if used[page.next] {
			return nil, errListingCut
		}
	}
}

var errListingCut = refusal{error: errors.New("the server cut a listing short, and gave no way to go on")}

type storeFolder struct {
	watch
	modified time.Time
}

func (f *storeFolder) ModTime() time.Time { return f.modified }

// folder lists the names below the location that begin with start.
func (l *storeLocation) folder(ctx context.Context, start string) (*Folder, error) {
	prefix := asPrefix(l.key)
	items, err := l.listAll(ctx, prefix+start)
	if err != nil {
		return nil, err
	}
	// A prefix exists only by what is below it, except in a store with real folders, which lists empty ones.
	if len(items) == 0 && prefix != "" && start == "" && !l.isListed {
		return nil, errNotFound
	}
	version := &storeFolder{}
	version.start(l.system, func(ctx context.Context) bool {
		now, err := l.listAll(ctx, prefix+start)
		return err == nil && !slices.Equal(now, items)
	})
	prefixes := map[string]bool{}
	for _, it := range items {
		if name, isPrefix := strings.CutSuffix(it.key, "/"); isPrefix {
			prefixes[name] = true
		}
	}
	var candidates []candidate
	for _, it := range items {
		if it.modified.After(version.modified) {
			version.modified = it.modified
		}
		name := strings.TrimPrefix(it.key, prefix)
		isFolder := strings.HasSuffix(name, "/")
		isMarker := name == "" || !isFolder && it.size == 0 && prefixes[it.key]
		if isMarker {
			continue
		}
		child := &storeLocation{bucket: l.bucket, key: it.key, isListed: true, size: it.size, tag: it.tag}
		entry := Entry{Location: child, IsFolder: isFolder, Modified: it.modified, Size: it.size, Tag: it.tag}
		candidates = append(candidates, candidate{Entry: entry, mark: child.sniff})
	}
	return members(ctx, version, candidates, Workers(l))
}

// head fetches an object's first bytes alone.
func (l *storeLocation) head(ctx context.Context) ([]byte, error) {
	head := make([]byte, magicSize)
	err := l.system.retry(ctx, func(ctx context.Context, _ func()) error {
		r, err := l.getRange(ctx, wanted{byteRange: rangeOf(0, magicSize)})
		if err != nil {
			return err
		}
		defer r.body.Close() //nolint:errcheck // only read
		l.system.count(len(head))
		_, err = io.ReadFull(r.body, head)
		return err
	})
	return head, err
}
