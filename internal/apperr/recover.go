package apperr

import (
	"fmt"
	"runtime/debug"
)

// RunWithRecover runs work and converts a panic into an error with its stack trace, so that one page or request cannot end the process.
func RunWithRecover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in Shopwren, please report it: panic: %v\n%s", cause, debug.Stack())
		}
	}()

	return work()
}
