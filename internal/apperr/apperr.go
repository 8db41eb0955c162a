// Package apperr defines the kinds of error whose message may be shown to a visitor.
// Pages, the API and MCP map each kind to a status, and hide the text of every other error.
package apperr

import (
	"fmt"
	"time"
)

// Kind is a class of error. Test for one with errors.Is.
type Kind string

// The kinds.
const (
	Invalid          Kind = "invalid"      // the request is invalid
	Unauthorized     Kind = "unauthorized" // a token is missing or unknown
	Forbidden        Kind = "forbidden"
	NotFound         Kind = "not found"
	Conflict         Kind = "conflict"          // the request is valid, but not in the current state
	FailedDependency Kind = "failed dependency" // the request is valid, but another site's response was not the required one
	RateLimited      Kind = "rate limited"      // the same request will succeed later
	Unavailable      Kind = "unavailable"       // this installation cannot serve the request now
)

func (k Kind) Error() string { return string(k) }

// Error is an error of one Kind, with a message that contains no secret.
type Error struct {
	Kind       Kind
	RetryAfter time.Duration // zero if a retry would not help
	cause      error
}

// Errorf returns an error of this kind. As with fmt.Errorf, %w wraps a cause.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, cause: fmt.Errorf(format, args...)}
}

// WithRetryAfter sets the delay after which a retry can succeed.
func (e *Error) WithRetryAfter(wait time.Duration) *Error {
	e.RetryAfter = wait
	return e
}

func (e *Error) Error() string { return e.cause.Error() }

// Unwrap returns the kind and the cause.
func (e *Error) Unwrap() []error { return []error{e.Kind, e.cause} }
