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

// A getter makes one request. With a tag, it asks for that version only.
type getter func(ctx context.Context, byteRange, tag string) (*reply, error)

const (
	// tailSize is how much of an object's end the first request asks for. Most footers fit in it.
	tailSize = 64 << 10
	// A server that ignores Range is of use only for a file that is small enough to keep whole.
	largestWhole = 8 << 20
)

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

// remote is one version of an object behind a getter. Its size, tag and tail never change once it is open.
type remote struct {
	witness
	system   *System
	get      getter
	size     int64
	tag      string
	modified time.Time
	tail     []byte // the last bytes, from the request that found the size
	watch    watch
	blocks   blocks
}

// openRemote learns an object's size and version from a GET of its end. That brings most footers
// along, and works where HEAD is refused.
func (s *System) openRemote(ctx context.Context, get getter) (Version, error) {
	o := &remote{system: s, get: get}
	o.watch.start(s, func(ctx context.Context) bool {
		return errors.Is(o.fetch(ctx, make([]byte, 1), 0), ErrChanged) || o.size == 0
	})
	// Some servers refuse a suffix that is longer than the object. No range fits an empty one.
	for _, byteRange := range []string{fmt.Sprintf("bytes=-%d", tailSize), "bytes=0-"} {
		err := s.retry(ctx, func(ctx context.Context, alive func()) error { return o.readTail(ctx, byteRange, alive) })
		if !refusedWith(err, http.StatusRequestedRangeNotSatisfiable) {
			return o, err
		}
	}
	return o, nil
}

// readTail sets the object's size, version and tail from one reply, which may be the whole object.
func (o *remote) readTail(ctx context.Context, byteRange string, alive func()) error {
	r, err := o.get(ctx, byteRange, "")
	if err != nil {
		return err
	}
	defer r.body.Close() //nolint:errcheck // only read
	length := r.length
	if r.contentRange != "" {
		var offset int64
		offset, length, o.size, err = r.span()
		if err != nil {
			return err
		}
		if offset+length != o.size {
			return errWrongRange
		}
	}
	if length > largestWhole {
		return o.readTailByOffset(ctx, byteRange, r, alive)
	}
	o.tail, err = io.ReadAll(io.LimitReader(watchedBody{r.body, alive}, largestWhole+1))
	o.system.count(len(o.tail))
	switch {
	case err != nil:
		return err
	case len(o.tail) > largestWhole:
		return errNoRange
	case length >= 0 && int64(len(o.tail)) != length:
		return io.ErrUnexpectedEOF
	case r.contentRange == "":
		o.size = int64(len(o.tail))
	}
	o.tag = r.tag
	o.modified = r.modified
	o.Remember(o.size-int64(len(o.tail)), o.tail)
	return nil
}

// readTailByOffset serves stores such as Azure's, which honour every range but a suffix.
func (o *remote) readTailByOffset(ctx context.Context, tried string, whole *reply, alive func()) error {
	_ = whole.body.Close() // ends the download
	byOffset := fmt.Sprintf("bytes=%d-%d", whole.length-tailSize, whole.length-1)
	if byOffset == tried || whole.contentRange != "" {
		return errNoRange
	}
	return o.readTail(ctx, byOffset, alive)
}

func (o *remote) Size() int64        { return o.size }
func (o *remote) ModTime() time.Time { return o.modified }
func (o *remote) Release()           {}
func (o *remote) Remote() bool       { return true }
func (o *remote) Stale() bool        { return o.watch.Stale() }

func (o *remote) ID() uint64 { return hashOf(hashOf(o.hash(), o.tag), o.size) }

// Confirm has nothing to do, as each fetch proves the version.
func (o *remote) Confirm(context.Context) error { return nil }

// fetch fills p with bytes of this version. If the server gives no tag, it takes a second request
// to know that they are.
func (o *remote) fetch(ctx context.Context, p []byte, offset int64) error {
	err := o.fetchRange(ctx, p, offset)
	if err == nil && o.tag == "" {
		err = o.confirm(largestWhole, func(p []byte, offset int64) error { return o.fetchRange(ctx, p, offset) })
	}
	if errors.Is(err, ErrChanged) {
		o.watch.mark()
	}
	return err
}

// fetchRange fills p with one request, and more only if that fails.
func (o *remote) fetchRange(ctx context.Context, p []byte, offset int64) error {
	return o.system.retry(ctx, func(ctx context.Context, alive func()) error {
		r, err := o.get(ctx, fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1), o.tag)
		// The object has been removed, replaced or cut short.
		if refusedWith(err, http.StatusNotFound, http.StatusPreconditionFailed,
			http.StatusRequestedRangeNotSatisfiable) {
			return ErrChanged
		}
		if err != nil {
			return err
		}
		defer r.body.Close() //nolint:errcheck // only read
		start, _, total, err := r.span()
		switch {
		case r.tag != o.tag || err == nil && total != o.size:
			return ErrChanged
		case r.contentRange == "" && int64(len(o.tail)) == o.size:
			// Only a check for change asks for bytes of the tail. The body is the whole object.
			if _, err := io.CopyN(io.Discard, watchedBody{r.body, alive}, offset); err != nil {
				return err
			}
		case r.contentRange == "":
			return errNoRange
		case err != nil:
			return err
		case start != offset:
			return errWrongRange
		}
		n, err := io.ReadFull(watchedBody{r.body, alive}, p)
		o.system.count(n)
		// If the body broke off, the next try asks only for the rest.
		p = p[n:]
		offset += int64(n)
		return err
	})
}
