package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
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

// refusal is an answer that asking again at once will not change.
type refusal struct {
	error
	status int
}

func (r refusal) Unwrap() error { return r.error }

const (
	attempts = 5
	tailSize = 64 << 10
	// A server that ignores Range is of use only for a file that is small enough to keep whole.
	largestWhole = 8 << 20
)

var (
	errStalled = errors.New("the server stopped sending")
	errNoRange = fault.Unsupported.New(
		"the server ignores Range requests, and the file is too large to fetch whole: download it first",
	)
)

// retry calls try until it works, is refused or has failed too often. Its context ends if the
// server stalls: try calls alive whenever bytes arrive.
func (s *System) retry(ctx context.Context, try func(ctx context.Context, alive func()) error) error {
	stall := cmp.Or(s.Stall, 20*time.Second)
	stalls := 0
	for attempt := 1; ; attempt++ {
		watched, cancel := context.WithCancelCause(ctx)
		timer := time.AfterFunc(stall, func() { cancel(errStalled) })
		err := try(watched, func() { timer.Reset(stall) })
		timer.Stop()
		if err != nil && errors.Is(context.Cause(watched), errStalled) {
			err = fmt.Errorf("%w for %s", errStalled, stall)
			stalls = stalls + 1
		}
		cancel(nil)
		_, refused := errors.AsType[refusal](err)
		switch {
		case err == nil || refused || fault.KindOf(err) != fault.Unavailable:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case attempt == attempts || stalls == 2:
			return fmt.Errorf("%w (tried %d times)", err, attempt)
		}
		pause := 25 * time.Millisecond << attempt
		select {
		case <-time.After(pause + rand.N(pause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type watchedBody struct {
	io.Reader
	alive func()
}

func (w watchedBody) Read(p []byte) (int, error) {
	defer w.alive()
	return w.Reader.Read(p)
}

// span parses Content-Range.
func (r *reply) span() (offset, length, total int64, err error) {
	var last int64
	if _, err := fmt.Sscanf(
		r.contentRange,
		"bytes %d-%d/%d",
		&offset,
		&last,
		&total,
	); err != nil || offset < 0 || last < offset ||
		last >= total {
		return 0, 0, 0, fault.Unsupported.New("the server sent the Content-Range %q", r.contentRange)
	}
	return offset, last - offset + 1, total, nil
}

// remote is an object behind a getter.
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
		if r, ok := errors.AsType[refusal](err); !ok || r.status != 416 {
			return o, err
		}
	}
	return o, nil
}

func (o *remote) readTail(ctx context.Context, byteRange string, alive func()) error {
	r, err := o.get(ctx, byteRange, "")
	if err != nil {
		return err
	}
	defer r.body.Close() //nolint:errcheck // only read
	length := r.length
	if r.contentRange != "" {
		var offset int64
		if offset, length, o.size, err = r.span(); err != nil || offset+length != o.size {
			return cmp.Or(err, fault.Unsupported.New("the server did not send the range that was asked for"))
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
		if refused, ok := errors.AsType[refusal](
			err,
		); ok &&
			(refused.status == 404 || refused.status == 412 || refused.status == 416) {
			return ErrChanged
		} else if err != nil {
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
		case err != nil || start != offset:
			return cmp.Or(err, fault.Unsupported.New("the server did not send the range that was asked for"))
		}
		n, err := io.ReadFull(watchedBody{r.body, alive}, p)
		o.system.count(n)
		p = p[n:]
		offset = offset + int64(n)
		return err
	})
}

// watch asks now and then, in the background, whether a remote source has changed.
type watch struct {
	mu             sync.Mutex
	every          time.Duration
	changed        func(ctx context.Context) bool
	asked          time.Time
	asking, marked bool
}

func (w *watch) start(s *System, changed func(ctx context.Context) bool) {
	w.every = cmp.Or(s.Recheck, 30*time.Second)
	w.changed = changed
	w.asked = time.Now()
}

func (w *watch) mark() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.marked = true
}

func (w *watch) Stale() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.marked && !w.asking && time.Since(w.asked) >= w.every {
		w.asking = true
		go func() {
			changed := w.changed(context.Background())
			w.mu.Lock()
			defer w.mu.Unlock()
			w.marked = w.marked || changed
			w.asking = false
			w.asked = time.Now()
		}()
	}
	return w.marked
}
