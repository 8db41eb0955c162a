package assess

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

var (
	// errRateLimited means that a registry responded with status 429.
	errRateLimited = errors.New("rate limited with status 429")
	// errBackoffActive means that a request was not sent because of an earlier status 429.
	errBackoffActive = errors.New("request skipped during backoff")
)

// backoffTransport sends no request to a host until the Retry-After of its last 429 response has passed
// (RFC 7480, section 5.5). The backoff is per host, because an RDAP redirector forwards queries to many registries.
type backoffTransport struct {
	next               http.RoundTripper
	clock              Clock
	parseRetryAfter    func(http.Header) time.Duration
	backoffUntilByHost sync.Map
}

// RoundTrip implements http.RoundTripper.
func (t *backoffTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	if until, ok := t.backoffUntilByHost.Load(host); ok && t.clock.Now().Before(until.(time.Time)) {
		return nil, errBackoffActive
	}

	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusTooManyRequests {
		return response, err
	}
	defer response.Body.Close()

	backoff := t.parseRetryAfter(response.Header)
	t.backoffUntilByHost.Store(host, t.clock.Now().Add(backoff))

	return nil, fmt.Errorf("%w: no requests to %s for %s", errRateLimited, host, backoff)
}
