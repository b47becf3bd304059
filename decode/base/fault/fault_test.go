package fault_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"pqfs/decode/base/fault"
)

func wrapped(err error) error { return fmt.Errorf("somewhere: %w", err) }

func TestAKindSurvivesWrapping(t *testing.T) {
	for kind := fault.Unavailable; kind <= fault.Internal; kind++ {
		if got := fault.KindOf(wrapped(fault.GiveKey.For(kind.New("x")))); got != kind {
			t.Errorf("got %d, want %d", got, kind)
		}
	}
}

func TestAForeignErrorIsUnavailable(t *testing.T) {
	if got := fault.KindOf(io.EOF); got != fault.Unavailable {
		t.Errorf("got %d", got)
	}
}

func TestOnlyErrorsOfTheSourceArePassing(t *testing.T) {
	for err, want := range map[error]bool{
		nil:                                  false,
		io.EOF:                               true,
		fault.Unavailable.New("unavailable"): true,
		fault.Changed.New("changed"):         true,
		wrapped(fault.Corrupt.New("bad")):    false,
		fault.Unsupported.New("unsupported"): false,
		fault.Locked.New("locked"):           false,
		fault.TooDeep("a schema"):            false,
	} {
		if fault.Passing(err) != want {
			t.Errorf("%v: got %t", err, !want)
		}
	}
}

func TestErrnos(t *testing.T) {
	for kind, want := range map[fault.Kind]syscall.Errno{
		fault.Changed:     syscall.ESTALE,
		fault.Invalid:     syscall.EINVAL,
		fault.Corrupt:     syscall.EIO,
		fault.Unavailable: syscall.EIO,
	} {
		if err, _ := errors.AsType[*fault.Error](kind.New("x")); err.Errno() != want {
			t.Errorf("kind %d: got %v", kind, err.Errno())
		}
	}
}

func TestACauseShowsThroughAKind(t *testing.T) {
	if !fault.Cancelled(fault.Unavailable.New("reading: %w", context.Canceled)) || fault.Cancelled(io.EOF) {
		t.Error("Cancelled does not go by the cause")
	}
}

func TestARemedySurvivesWrapping(t *testing.T) {
	if got := fault.RemedyOf(wrapped(fault.GiveKey.For(io.EOF))); got != fault.GiveKey {
		t.Errorf("got %d", got)
	}
	if got := fault.RemedyOf(io.EOF); got != fault.NoRemedy {
		t.Errorf("without one: got %d", got)
	}
}

func recovered(call func() error) (err error) {
	defer fault.Recover(&err)
	return call()
}

func TestRecoverMakesAPanicInternal(t *testing.T) {
	err := recovered(func() error { panic("the cause") })
	if fault.KindOf(err) != fault.Internal || !strings.Contains(err.Error(), "the cause") {
		t.Errorf("got %v", err)
	}
}

func TestRecoverLeavesAnErrorAlone(t *testing.T) {
	if err := recovered(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
