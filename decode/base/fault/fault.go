// Package fault sorts errors by what the user can do about them.
//
// The Kind decides whether an error may be remembered, and which number a file system gives it. A
// Remedy says which setting would help, and leaves it to the user interface to name that setting.
package fault

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// Kind is the class of an error.
type Kind uint8

// The kinds. Errors made elsewhere are Unavailable.
const (
	Unavailable Kind = iota // the source could not be read; another try may work
	Corrupt                 // the bytes break the format
	Unsupported             // the bytes may be legal, but pqfs cannot read them
	Limit                   // the bytes are past a documented limit
	Locked                  // a key is missing
	Changed                 // the source is no longer the version that was opened
	Invalid                 // the user's expression is wrong
	Internal                // a bug in pqfs
)

// MaxNesting limits Thrift structs, schemas, variants, geometries and filters.
const MaxNesting = 256

// Error is an error with a Kind.
type Error struct {
	Kind Kind
	err  error
}

// New formats an error of this kind, as fmt.Errorf does.
func (k Kind) New(format string, args ...any) error {
	return &Error{k, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// Permanent reports whether the same bytes will always give this error.
func (e *Error) Permanent() bool { return e.Kind != Unavailable && e.Kind != Changed }

// Errno is the error's number in a file system.
func (e *Error) Errno() syscall.Errno {
	switch e.Kind {
	case Changed:
		return syscall.ESTALE
	case Invalid:
		return syscall.EINVAL
	default:
		return syscall.EIO
	}
}

// KindOf returns the kind of a non-nil error.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Unavailable
}

// Passing reports whether err says nothing about the file's bytes, and so must not be remembered.
func Passing(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return err != nil && (!ok || !e.Permanent())
}

// Cancelled reports whether err came from a context that ended.
func Cancelled(err error) bool { return errors.Is(err, context.Canceled) }

// TooDeep is the error for nesting past MaxNesting.
func TooDeep(what string) error {
	return Limit.New("%s is nested past the limit of %d levels", what, MaxNesting)
}

// Recover turns a panic into an Internal error. Defer it at the top of a goroutine.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = Internal.New("internal error (please report it): %v", r)
	}
}
