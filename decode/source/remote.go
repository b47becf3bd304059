package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"pqfs/decode/base/fault"
)

// reply is a server's answer to a request for a range.
type reply struct {
	body         io.ReadCloser
	contentRange string // empty if the server sent the whole object
	length       int64  // of the body; negative if unknown
	tag          string // the ETag, or else the time of modification
	modified     time.Time
}

// wanted is what one request asks for.
type wanted struct {
	byteRange string
	tag       string // if it is set, only this version will do
	isCheck   bool   // the question is whether the location still has this version
}

// A getter makes one request.
type getter func(ctx context.Context, w wanted) (*reply, error)

func rangeOf(offset, length int64) string { return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1) }

// A server that ignores Range is of use only for a file that is small enough to keep whole.
const largestWhole = 8 << 20

var (
	errNoRange = fault.Unsupported.New("the server ignores Range requests, " +
		"and the file is too large to fetch whole: download it first")
	errWrongRange = fault.Unsupported.New("the server did not send the range that was asked for")
)

// span parses Content-Range.
func (r *reply) span() (offset, length, total int64, err error) {
	var last int64
	_, err = fmt.Sscanf(r.contentRange, "bytes %d-%d/%d", &offset, &last, &total)
	if err != nil || offset < 0 || last < offset || last >= total {
		return 0, 0, 0, fault.Unsupported.New("the server sent the Content-Range %q", r.contentRange)
	}
	return offset, last - offset + 1, total, nil
}

// remote is one version of an object behind a getter.
type remote struct {
	objectState
	witness
	system *System
	get    getter
	watch  watch
	blocks blocks
}

// objectState is what opening an object finds out. It never changes afterwards.
type objectState struct {
	size     int64
	tag      string
	modified time.Time
	tail     []byte // the last bytes
}

func (s *System) newRemote(get getter) *remote {
	o := &remote{system: s, get: get}
	o.watch.start(s, o.hasChanged)
	return o
}

func (o *remote) hasChanged(ctx context.Context) bool {
	if o.size == 0 { // no range can be asked for
		return true
	}
	err := o.fetchRange(ctx, make([]byte, 1), 0, true)
	if err == nil {
		err = o.confirmUntagged(ctx)
	}
	return errors.Is(err, ErrChanged)
}

func (o *remote) Size() int64        { return o.size }
func (o *remote) ModTime() time.Time { return o.modified }
func (o *remote) Release()           {}
func (o *remote) Remote() bool       { return true }
func (o *remote) Stale() bool        { return o.watch.Stale() }

func (o *remote) ID() uint64 { return hashOf(hashOf(o.hash(), o.tag), o.size) }

// Confirm has nothing to do, as each fetch proves the version.
func (o *remote) Confirm(context.Context) error { return nil }

// fetch fills p with bytes of this version.
func (o *remote) fetch(ctx context.Context, p []byte, offset int64) error {
	err := o.fetchRange(ctx, p, offset, false)
	if err == nil {
		err = o.confirmUntagged(ctx)
	}
	if errors.Is(err, ErrChanged) {
		o.watch.mark()
	}
	return err
}

// confirmUntagged fetches the witness again if the server gives no tag, as nothing else shows a change.
func (o *remote) confirmUntagged(ctx context.Context) error {
	if o.tag != "" {
		return nil
	}
	return o.confirm(largestWhole, func(p []byte, offset int64) error { return o.fetchRange(ctx, p, offset, false) })
}

// fetchRange fills p with one request, and more only if that fails or the server sends just a part.
func (o *remote) fetchRange(ctx context.Context, p []byte, offset int64, isCheck bool) error {
	for len(p) > 0 {
		err := o.system.retry(ctx, func(ctx context.Context, alive func()) error {
			w := wanted{byteRange: rangeOf(offset, int64(len(p))), tag: o.tag, isCheck: isCheck}
			n, err := o.fetchPart(ctx, w, p, offset, alive)
			o.system.count(n)
			// Even if the body broke off, the next request is only for the rest.
			p = p[n:]
			offset += int64(n)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fetchPart makes one request, and fills as much of p as the reply holds.
func (o *remote) fetchPart(ctx context.Context, w wanted, p []byte, offset int64, alive func()) (int, error) {
	r, err := o.get(ctx, w)
	// The object has been removed, replaced or cut short.
	if refusedWith(err, http.StatusNotFound, http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable) {
		return 0, ErrChanged
	}
	if err != nil {
		return 0, err
	}
	defer r.body.Close() //nolint:errcheck // only read
	body := watchedBody{r.body, alive}
	start, length, total, err := r.span()
	switch {
	case r.tag != o.tag || err == nil && total != o.size:
		return 0, ErrChanged
	case r.contentRange == "" && o.size <= largestWhole: // the body is the whole object
		if _, err := io.CopyN(io.Discard, body, offset); err != nil {
			return 0, err
		}
		return io.ReadFull(body, p)
	case r.contentRange == "":
		return 0, errNoRange
	case err != nil:
		return 0, err
	case start != offset:
		return 0, errWrongRange
	}
	return io.ReadFull(body, p[:min(length, int64(len(p)))])
}
