package source

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
)

// An object is opened with a GET of its end. That tells its size and version, brings most footers along,
// and works where HEAD is refused.

const (
	// tailSize is how much of the end is asked for.
	tailSize = 64 << 10
	// smallObject is the size up to which one is fetched whole, as a second request would cost more.
	smallObject = 2 * tailSize
)

// The ranges to open an object of unknown size with, from the best to the last resort.
const (
	suffixRange = "bytes=-65536"   // tailSize
	startRange  = "bytes=0-131071" // smallObject
	wholeRange  = "bytes=0-"       // for servers that refuse a range that goes past the end
)

func tailLength(size int64) int64 {
	if size <= smallObject {
		return size
	}
	return tailSize
}

// tailRange is the range to open an object with whose size is probably known.
func tailRange(size int64) string { return rangeOf(size-tailLength(size), tailLength(size)) }

// open sets the object's state. If the first range is refused, it tries those that more servers honour.
func (o *remote) open(ctx context.Context, byteRange string) error {
	err := o.probe(ctx, byteRange)
	isUnfit := func() bool { return refusedWith(err, http.StatusRequestedRangeNotSatisfiable) }
	if byteRange == suffixRange && refusesSuffix(err) || byteRange != startRange && isUnfit() {
		err = o.probe(ctx, startRange)
	}
	if isUnfit() {
		err = o.probe(ctx, wholeRange)
	}
	if isUnfit() { // only an empty object has no first byte
		return nil
	}
	if err == nil && o.tail == nil {
		tail := make([]byte, tailLength(o.size))
		err = o.fetchRange(ctx, tail, o.size-int64(len(tail)), false)
		o.tail = tail
	}
	o.rememberTail()
	return err
}

func (o *remote) rememberTail() { o.Remember(o.size-int64(len(o.tail)), o.tail) }

// refusesSuffix reports whether an error is what some server or other makes of a suffix range.
func refusesSuffix(err error) bool {
	_, hasBadCredentials := errors.AsType[badCredentials](err)
	return !hasBadCredentials && refusedWith(err, http.StatusBadRequest, http.StatusMethodNotAllowed,
		http.StatusInternalServerError, http.StatusNotImplemented)
}

// probe learns the size and version from one reply, and the tail too if the reply reaches the end.
func (o *remote) probe(ctx context.Context, byteRange string) error {
	return o.system.retry(ctx, func(ctx context.Context, alive func()) error {
		r, err := o.get(ctx, wanted{byteRange: byteRange})
		failure, _ := errors.AsType[setback](err)
		if byteRange == suffixRange && failure.status == http.StatusInternalServerError {
			return refusal{failure.error, failure.status} // the next range will show whether it passes
		}
		if err != nil {
			return err
		}
		defer r.body.Close() //nolint:errcheck // only read
		return o.readTail(r, watchedBody{r.body, alive})
	})
}

// readTail sets the object's state from a reply. It leaves the tail nil if the reply does not reach the
// object's end, or is too long to keep.
func (o *remote) readTail(r *reply, body io.Reader) (err error) {
	o.objectState = objectState{size: r.length, tag: r.tag, modified: r.modified}
	if strings.HasSuffix(r.contentRange, "/0") { // some servers make up a range of an empty object
		o.size = 0
		o.tail = []byte{}
		return nil
	}
	offset := int64(0)
	length := r.length
	if r.contentRange != "" {
		offset, length, o.size, err = r.span()
		if err != nil {
			return err
		}
	}
	if offset+length != o.size || length > largestWhole {
		if length <= smallObject {
			n, _ := io.CopyN(io.Discard, body, length) // which keeps the connection
			o.system.count(int(n))
		}
		return nil
	}
	var tail []byte
	if length >= 0 {
		tail = make([]byte, length)
		_, err = io.ReadFull(body, tail)
	} else {
		tail, err = io.ReadAll(io.LimitReader(body, largestWhole+1))
		o.size = int64(len(tail))
	}
	o.system.count(len(tail))
	if len(tail) > largestWhole {
		return errNoRange
	}
	o.tail = tail
	return err
}
