package db

import (
	"errors"
	"fmt"
)

// ErrNotFound is returned for a row that does not exist.
var ErrNotFound = errors.New("not found")

// WrapError prefixes err with the formatted name and parameters of the operation. It returns nil if err is nil.
func WrapError(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}

	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}
