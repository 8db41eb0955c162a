package fetch

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/model"
)

// maxMessageURLLength limits the length of a URL in an error message.
const maxMessageURLLength = 200

// RefusalReason identifies the rule that forbade a request.
type RefusalReason int

// The refusal reasons.
const (
	PersonalPage      RefusalReason = iota + 1 // a cart, checkout, login or account page
	NoContact                                  // the operator has configured no contact email
	Disallowed                                 // by a rule of robots.txt
	SearchRefused                              // robots.txt contains Content-Signal: search=no
	RobotsUnavailable                          // robots.txt returned 5xx or throttled, which may be transient
	CrawlDelayTooLong                          // the Crawl-delay exceeds the policy's maximum
	OnlyCatalogPages                           // the session was throttled earlier
	NonPublicAddress                           // the IP or port must not be dialed
	OptedOut                                   // the shop's owner has opted out
	QuotaExhausted                             // the job has reached its request or page limit
	OutOfScope                                 // the job must not request this URL
)

var policyIDByReason = map[RefusalReason]string{
	PersonalPage:      "P1",
	NoContact:         "P2",
	Disallowed:        "P4",
	SearchRefused:     "P4",
	RobotsUnavailable: "P5",
	CrawlDelayTooLong: "P6",
	OnlyCatalogPages:  "P7",
	NonPublicAddress:  "P9",
	OptedOut:          "P12",
}

// PolicyID returns the ID of the rule in docs/promises.md, or "" for a limit of a single job.
func (r RefusalReason) PolicyID() string { return policyIDByReason[r] }

// RefusalError means that the crawl policy forbade a request. Its message is safe to show to the public.
type RefusalError struct {
	Reason RefusalReason
	URL    *url.URL
	Line   robots.Line // set for Disallowed
	// IsSiteDown is set for RobotsUnavailable if the cause is a server error.
	IsSiteDown bool

	message string
}

func (e *RefusalError) Error() string { return e.message }

func newRefusalError(reason RefusalReason, requestURL *url.URL, format string, args ...any) *RefusalError {
	message := fmt.Sprintf(format, args...)
	return &RefusalError{Reason: reason, URL: requestURL, message: model.SanitizeLine(message)}
}

// GetRefusalReason returns the reason of a *RefusalError, or 0 for any other error.
func GetRefusalReason(err error) RefusalReason {
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		return refusal.Reason
	}

	return 0
}

// FailureCause classifies a request that produced no usable response.
type FailureCause int

// The failure causes.
const (
	NoSuchHost         FailureCause = iota + 1 // DNS has no IP for the host
	LookupFailed                               // the DNS query failed
	ConnectionFailed                           // no TCP connection was established
	BadCertificate                             // the certificate failed verification
	TLSHandshakeFailed                         // the handshake failed for another reason
	NoResponse                                 // the connection closed before a response, or the response was not HTTP
	TruncatedBody                              // the body is incomplete or cannot be decompressed
	BodyTooLarge                               // the decompressed body exceeds its limit
	TimedOut                                   // the request exceeded its timeout, or the body stalled
	BadRedirect                                // too many redirects, or an invalid target
	Throttled                                  // by this response or an earlier one
)

// RequestError means that a site returned no usable response. Its message is safe to show to the public.
type RequestError struct {
	Cause            FailureCause
	URL              *url.URL
	RetryAt          time.Time           // for Throttled: the end of the backoff
	CertificateChain []*x509.Certificate // for BadCertificate: the chain that the server presented
	Err              error               // the underlying error, such as an x509.HostnameError; it may contain internal IPs

	message string
}

func (e *RequestError) Error() string { return e.message }
func (e *RequestError) Unwrap() error { return e.Err }

func newRequestError(cause FailureCause, requestURL *url.URL, err error, format string, args ...any) *RequestError {
	message := fmt.Sprintf(format, args...)
	return &RequestError{Cause: cause, URL: requestURL, Err: err, message: model.SanitizeLine(message)}
}

// GetFailureCause returns the cause of a *RequestError, or 0 for any other error.
func GetFailureCause(err error) FailureCause {
	if requestErr, ok := errors.AsType[*RequestError](err); ok {
		return requestErr.Cause
	}

	return 0
}

// RedirectDeclinedError means that a redirect was not followed, because ShouldFollow or the job's scope rejected it.
type RedirectDeclinedError struct {
	Hops      []Hop // ends with the declined redirect
	TargetURL *url.URL
}

func (e *RedirectDeclinedError) Error() string {
	sourceURL := e.Hops[len(e.Hops)-1].URL
	message := fmt.Sprintf("%s redirects to %s, which this visit does not follow", truncateURL(sourceURL), truncateURL(e.TargetURL))

	return model.SanitizeLine(message)
}

// truncateURL formats a URL for an error message.
func truncateURL(requestURL *url.URL) string {
	return model.TruncateWithEllipsis(requestURL.String(), maxMessageURLLength)
}
