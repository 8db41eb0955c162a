package assess

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

// pageError means that a site did not return a page. Its reason is stored and shown in reports.
type pageError struct {
	state               State
	reason              string
	statusCode          int
	nextURL             *url.URL // the target of a declined redirect, or the URL at which the request quota ran out
	backoffUntil        time.Time
	isTemporaryRedirect bool
}

func (e *pageError) Error() string { return e.reason }

func (e *pageError) isNotFound() bool {
	return e.statusCode == http.StatusNotFound || e.statusCode == http.StatusGone
}

// toPageError classifies err. It returns nil if err is nil or was not caused by the site.
func toPageError(err error) *pageError {
	if pageErr, ok := errors.AsType[*pageError](err); ok {
		return pageErr
	}

	if redirectErr, ok := errors.AsType[*fetch.RedirectDeclinedError](err); ok {
		status := redirectErr.Hops[len(redirectErr.Hops)-1].Status
		isPermanent := status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect

		return &pageError{state: StateMoved, reason: err.Error(), nextURL: redirectErr.TargetURL, isTemporaryRedirect: !isPermanent}
	}

	if requestErr, ok := errors.AsType[*fetch.RequestError](err); ok {
		return &pageError{state: mapFailureToState(requestErr.Cause), reason: err.Error(), backoffUntil: requestErr.RetryAt}
	}

	refusal, ok := errors.AsType[*fetch.RefusalError](err)
	if !ok {
		return nil
	}

	switch refusal.Reason {
	case fetch.NoContact:
		return nil
	case fetch.QuotaExhausted:
		return &pageError{state: StatePostponed, reason: err.Error(), nextURL: refusal.URL}
	case fetch.NonPublicAddress:
		return &pageError{state: StateUnresolved, reason: err.Error()}
	case fetch.RobotsUnavailable:
		return &pageError{state: StateUnreachable, reason: err.Error()}
	default:
		return &pageError{state: StateBlocked, reason: err.Error()}
	}
}

func mapFailureToState(cause fetch.FailureCause) State {
	switch cause {
	case fetch.NoSuchHost:
		return StateUnresolved
	case fetch.Throttled:
		return StatePostponed
	default:
		return StateUnreachable
	}
}

func newStatusError(response *fetch.Response) *pageError {
	state := StateUnreachable
	switch response.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		state = StateBlocked
	}

	return &pageError{state: state, statusCode: response.Status, reason: fmt.Sprintf("%s answered %d", response.URL, response.Status)}
}

func isSuccessful(response *fetch.Response) bool { return response.Status/100 == 2 }
