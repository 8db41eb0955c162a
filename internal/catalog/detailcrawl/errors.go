package detailcrawl

import "errors"

// resourceError is the failure of one page or image. The crawl continues.
type resourceError struct {
	error

	isTransient bool
	isGone      bool // the response was 404 or 410
}

// deferredError means that a page or image was not attempted and stays due. The crawl continues.
type deferredError struct{ error }

// abortError affects the whole shop and ends the crawl.
type abortError struct{ error }

func isResourceError(err error) bool {
	_, ok := errors.AsType[resourceError](err)
	return ok
}

// isTransient reports whether err is a resourceError that may not recur.
func isTransient(err error) bool {
	resourceErr, ok := errors.AsType[resourceError](err)
	return ok && resourceErr.isTransient
}

func isGone(err error) bool {
	resourceErr, ok := errors.AsType[resourceError](err)
	return ok && resourceErr.isGone
}
