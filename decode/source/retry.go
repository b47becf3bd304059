package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"pqfs/decode/base/fault"
)

const (
	// A server that answers is there, and may only be busy: its nine tries take 13 to 26 seconds. Other
	// failures, such as a wrong host name, get five within about a second.
	busyAttempts = 9
	attempts     = 5
	defaultPause = 50 * time.Millisecond
	// longestWait bounds what the Retry-After headers of one request may add up to.
	longestWait = 2 * time.Minute

	// Each stall costs a whole timeout, so fewer are borne than other failures.
	mostStalls   = 2
	defaultStall = 20 * time.Second
)

var errStalled = errors.New("the server stopped sending")

// refusal is an answer that asking again at once will not change.
type refusal struct {
	error
	status int
}

func (r refusal) Unwrap() error { return r.error }

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

// setback is an answer that says that the server cannot serve the request now.
type setback struct {
	error
	status int
	wait   time.Duration // that it asks for
}

// outage is the last of the failures that a request was given up for.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

// IsOutage reports whether a server gave no answer to a request, as opposed to refusing it.
func IsOutage(err error) bool {
	_, ok := errors.AsType[outage](err)
	return ok
}

// refusedWith reports whether err is a refusal with one of these HTTP statuses.
func refusedWith(err error, statuses ...int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

// retry calls try until it works, is refused or has failed too often. Its context ends if the
// server stalls: try calls alive whenever bytes arrive.
func (s *System) retry(ctx context.Context, try func(ctx context.Context, alive func()) error) error {
	stall := cmp.Or(s.Stall, defaultStall)
	stalls := 0
	var askedToWait time.Duration
	for attempt := 1; ; attempt++ {
		watched, cancel := context.WithCancelCause(ctx)
		timer := time.AfterFunc(stall, func() { cancel(errStalled) })
		err := try(watched, func() { timer.Reset(stall) })
		timer.Stop()
		if err != nil && errors.Is(context.Cause(watched), errStalled) {
			err = fmt.Errorf("%w for %s", errStalled, stall)
			stalls++
		}
		cancel(nil)
		busy, isBusy := errors.AsType[setback](err)
		askedToWait += max(busy.wait, 0)
		switch {
		case err == nil || isRefusal(err) || fault.KindOf(err) != fault.Unavailable:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case askedToWait > longestWait:
			return outage{fmt.Errorf("%w, and asks for a wait of %s", err, busy.wait.Round(time.Second))}
		case attempt == busyAttempts || attempt >= attempts && !isBusy || stalls == mostStalls:
			return outage{fmt.Errorf("%w (tried %d times)", err, attempt)}
		}
		// The pause doubles, and is partly random so that requests that failed together do not return
		// together.
		pause := cmp.Or(s.Pause, defaultPause) << (attempt - 1)
		select {
		case <-time.After(max(pause, busy.wait) + rand.N(pause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// watchedBody calls alive after each read, which tells retry that the server has not stalled.
type watchedBody struct {
	io.Reader
	alive func()
}

func (w watchedBody) Read(p []byte) (int, error) {
	defer w.alive()
	return w.Reader.Read(p)
}
