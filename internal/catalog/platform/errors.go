package platform

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
)

// Cause is the reason why a catalog could not be read completely.
type Cause int

// The causes that a crawl distinguishes.
const (
	CauseBadResponse     Cause = iota // an unexpected status or body; may be transient
	CauseNotFound                     // the platform's product list does not exist at this URL, or is not public
	CauseShopClosed                   // the shop is password-protected, unpaid or not yet open
	CausePaginationLimit              // the platform serves no more pages
	CauseBotChallenge                 // the response is a bot challenge, which the crawler never bypasses
	CauseMarketNotServed              // the shop has no prices for the market, and responds with those of another
)

// statusShopifyRejection is the non-standard status with which Shopify rejects suspected bots.
const statusShopifyRejection = 430

// Error is a failure that an adapter detected in a response. Message is shown to operators and shop owners:
// it states in plain language what was requested, what was found and what to do.
type Error struct {
	Cause   Cause
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a formatted message. The message may quote a response, so it is sanitized for terminals.
func Errorf(cause Cause, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)

	return &Error{Cause: cause, Message: SanitizeLine(message)}
}

// HasCause reports whether err wraps an Error with the given cause.
func HasCause(err error, cause Cause) bool {
	platformErr, ok := errors.AsType[*Error](err)

	return ok && platformErr.Cause == cause
}

// IsTransientStatus reports whether a later request for the same URL may succeed.
func IsTransientStatus(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout ||
		status == http.StatusTooManyRequests || status == statusShopifyRejection
}

// ClassifyFailure returns the error for a response that is not the requested page of a product list.
// parseErr is the error from parsing its body. Only the first page can show that the list does not exist:
// for later pages, the same response is a transient failure.
func ClassifyFailure(response *Response, listName string, pageNumber int, parseErr error) *Error {
	location := response.URL.Host + response.URL.Path
	finding := fmt.Sprintf("answered %d", response.Status)
	isListAbsent := !IsTransientStatus(response.Status)

	if response.Status == http.StatusOK {
		finding = fmt.Sprintf("answered, but %v", parseErr)
		isListAbsent = errors.Is(parseErr, jsonlist.ErrNoList) && len(response.Body) > 0
	}

	switch {
	case response.IsChallenge():
		return Errorf(CauseBotChallenge,
			"%s answered with a bot check in place of the %s; ask the shop's owner to let this crawler through",
			location, listName)
	case isListAbsent && pageNumber == 1:
		return Errorf(CauseNotFound, "no public %s: %s %s; check the address", listName, location, finding)
	default:
		return Errorf(CauseBadResponse, "page %d of the %s could not be read: %s %s; try again later",
			pageNumber, listName, location, finding)
	}
}
