package fetch

import (
	"bytes"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// throttleSignals detects responses that throttle the crawler: status 429 and the listed equivalents.
type throttleSignals []policy.ThrottleSignal

// matchStatus reports whether status throttles regardless of the header and body.
func (s throttleSignals) matchStatus(status int) bool { return s.matchHeader(status, nil) }

// matchHeader reports whether a response throttles regardless of its body.
func (s throttleSignals) matchHeader(status int, header http.Header) bool {
	if status == http.StatusTooManyRequests {
		return true
	}

	for _, signal := range s {
		if signal.BodyMarker == "" && matchesStatusAndHeader(signal, status, header) {
			return true
		}
	}

	return false
}

// matchBody reports whether a response matches a signal with a body marker. It reads body only if the rest matches.
func (s throttleSignals) matchBody(status int, header http.Header, body *spool) bool {
	for _, signal := range s {
		if signal.BodyMarker == "" || !matchesStatusAndHeader(signal, status, header) {
			continue
		}

		if bytes.Contains(body.readPrefix(), []byte(signal.BodyMarker)) {
			return true
		}
	}

	return false
}

func matchesStatusAndHeader(signal policy.ThrottleSignal, status int, header http.Header) bool {
	return status == signal.Status && (signal.RetryAfterHeader == "" || header.Get(signal.RetryAfterHeader) != "")
}

// findRetryAfter returns the value of Retry-After, or else that of a signal's substitute header.
func (s throttleSignals) findRetryAfter(header http.Header) string {
	value := header.Get("Retry-After")
	for _, signal := range s {
		if value == "" && signal.RetryAfterHeader != "" {
			value = header.Get(signal.RetryAfterHeader)
		}
	}

	return value
}

// ParseRetryAfter returns the backoff duration that a throttling response with header requests.
func (c *Client) ParseRetryAfter(header http.Header) time.Duration {
	retryAfter := c.throttleSignals.findRetryAfter(header)
	return parseRetryAfter(retryAfter, header.Get("Date"), c.clock.Now(), c.options.Policy)
}

// parseRetryAfter accepts a number of seconds or an HTTP date. A date is relative to responseDate if that is valid,
// so that clock skew has no effect.
func parseRetryAfter(retryAfter, responseDate string, now time.Time, crawlPolicy policy.CrawlPolicy) time.Duration {
	seconds, err := strconv.ParseFloat(retryAfter, 64)
	if err == nil && seconds >= 0 {
		seconds = min(seconds, crawlPolicy.MaxRetryAfter.Seconds())
		return time.Duration(seconds * float64(time.Second))
	}

	retryAt, err := http.ParseTime(retryAfter)
	if err != nil {
		return crawlPolicy.DefaultRetryAfter
	}

	serverTime, err := http.ParseTime(responseDate)
	if err == nil {
		now = serverTime
	}

	return min(max(retryAt.Sub(now), 0), crawlPolicy.MaxRetryAfter)
}

// newThrottledError returns a Throttled error. The subject of its message is throttledBy.
func newThrottledError(requestURL *url.URL, retryAt time.Time, throttledBy string) *RequestError {
	roundedUp := retryAt.Add(time.Second - 1).UTC().Format(time.RFC3339)

	err := newRequestError(Throttled, requestURL, nil, "%s asked for fewer requests; try again after %s", throttledBy, roundedUp)
	err.RetryAt = retryAt

	return err
}
