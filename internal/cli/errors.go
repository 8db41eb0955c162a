package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/shopwren/shopwren/internal/apperr"
)

// errAlreadyReported causes exit status 1 without a message, because the command has already printed its failures.
var errAlreadyReported = errors.New("command completed only partially")

// failIfIncomplete returns errAlreadyReported unless complete is true.
func failIfIncomplete(complete bool) error {
	if complete {
		return nil
	}

	return errAlreadyReported
}

// usageError causes exit status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func newUsageError(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// wrapInvalidAsUsageError converts a service's apperr.Invalid error to a usageError, and returns any other unchanged.
func wrapInvalidAsUsageError(err error) error {
	if errors.Is(err, apperr.Invalid) {
		return usageError{err}
	}

	return err
}

func ignoreErrorIfCanceled(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // An error caused by a requested shutdown is not a failure.
	}

	return err
}
