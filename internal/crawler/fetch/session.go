package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// SessionOptions configure a Session.
type SessionOptions struct {
	Priority    policy.Priority // the zero value is the highest priority
	Lease       db.Lease        // no request is sent after it is lost
	FreshRobots bool            // refetch any robots.txt that was fetched before the session was opened
	// ShouldFollow is called before each redirect; false results in a *RedirectDeclinedError. If nil, all are followed.
	ShouldFollow func(target *url.URL) bool
	// RedactURL returns the form of a URL that the request log stores. If nil, the complete URL is stored.
	RedactURL func(*url.URL) string
	// OnMemoryRetained, if not nil, receives the size in bytes of data that the session retains until it is closed.
	OnMemoryRetained func(size int)

	// Set by SetCatalogHost.
	catalogHost string
	shopURL     string
}

// Session is one run of one job on one shop, which messages for site owners call a visit.
// It is not safe for concurrent use. The caller must defer Close.
type Session struct {
	client    *Client
	job       policy.Job
	shopName  string
	options   SessionOptions
	userAgent string
	openedAt  time.Time

	requestCount       int
	pageCount          int
	throttleErr        error // once set, every further request fails with it
	hasRetried         bool  // a throttled catalog page was retried
	robotsDepth        int   // the number of robots.txt fetches that wait for the current one
	lastSite           string
	lastRequestEndedAt time.Time

	// The last body and its reservations.
	body              []byte
	holdsPageSlot     bool // one of bodyAllocator.catalogPageSlots
	reservedTreeBytes int64

	// Keyed by origin.
	robotsByOrigin   map[string]*robotsState
	routes           map[string]*route
	connectedOrigins map[string]bool
	httpOnlyOrigins  map[string]bool // HTTPS origins that refuse connections, while their HTTP origin accepts them

	tlsStates map[string]*tls.ConnectionState // keyed by host
}

// OpenSession returns a new session. It sends no request.
func (c *Client) OpenSession(job policy.Job, shopName string, options SessionOptions) *Session {
	membudget.ApplyMemoryLimit() // the budgets leave little headroom for garbage

	return &Session{
		client:    c,
		job:       job,
		shopName:  shopName,
		options:   options,
		userAgent: c.UserAgent(job),
		openedAt:  c.clock.Now().Truncate(time.Millisecond),

		robotsByOrigin:   map[string]*robotsState{},
		routes:           map[string]*route{},
		connectedOrigins: map[string]bool{},
		httpOnlyOrigins:  map[string]bool{},
		tlsStates:        map[string]*tls.ConnectionState{},
	}
}

// RequestCount returns the number of requests sent, including robots.txt, redirect hops and retries.
func (s *Session) RequestCount() int { return s.requestCount }

// TLSStates returns, for each host, the last TLS connection that delivered a response, including one for robots.txt.
func (s *Session) TLSStates() map[string]*tls.ConnectionState { return s.tlsStates }

// WasThrottled reports whether a site throttled the session, even if the retry succeeded.
func (s *Session) WasThrottled() bool { return s.throttleErr != nil || s.hasRetried }

// Close releases the last body and closes the connections. It is idempotent.
// Close a session before waiting for another one.
func (s *Session) Close() {
	s.ReleaseBody()
	s.closeRoutes()
}

// ReleaseBody releases the memory of the last body, as the next request would. Call it before a long wait.
func (s *Session) ReleaseBody() {
	allocator := s.client.allocator

	allocator.releaseBuffer(s.body)
	s.body = nil

	if s.holdsPageSlot {
		allocator.catalogPageSlots.Release(1)
		s.holdsPageSlot = false
	}

	treeBudget, weight := allocator.selectTreeBudget(s.reservedTreeBytes)
	treeBudget.Release(weight)
	s.reservedTreeBytes = 0
}

// bufferBody decompresses the body of result into s.body, and reserves the memory that the caller needs to process it.
func (s *Session) bufferBody(ctx context.Context, result hopResult, resourceType policy.ResourceType) error {
	allocator := s.client.allocator

	// An oversized page waits for the large budget, and must not occupy a slot meanwhile.
	if resourceType.Name == policy.CatalogPage.Name && result.body.fitsPooledBuffer() {
		if err := acquireBudget(ctx, allocator.catalogPageSlots, 1); err != nil {
			return err
		}

		s.holdsPageSlot = true
	}

	body, err := allocator.loadBody(ctx, result.body)
	if err != nil {
		return err
	}

	s.body = body

	if resourceType.Name != policy.HTML.Name && resourceType.Name != policy.ProductPage.Name {
		return nil
	}

	treeBytes := s.client.estimateTreeBytes(body, result.Header.Get("Content-Type"))
	return s.reserveTreeMemory(ctx, treeBytes)
}

// reserveTreeMemory waits for the memory to parse the body. It is the last budget acquired, which rules out deadlock.
func (s *Session) reserveTreeMemory(ctx context.Context, size int64) error {
	treeBudget, weight := s.client.allocator.selectTreeBudget(size)
	if err := acquireBudget(ctx, treeBudget, weight); err != nil {
		return err
	}

	s.reservedTreeBytes = size
	return nil
}

// Request holds the parameters of Session.Do.
type Request struct {
	URL  *url.URL
	Kind policy.ResourceType
	// Validator makes the request conditional, on the hop that it came from.
	Validator httpcache.Validator
	// ExactOrigin sends the request to the origin of URL. Otherwise it goes to the origin of the same shop to which
	// robots.txt redirected, and falls back to HTTP if port 443 refuses connections.
	ExactOrigin  bool
	ShouldFollow func(target *url.URL) bool // overrides SessionOptions.ShouldFollow
	// IsConfidential keeps the path and query of URL and of its redirects out of the request log.
	IsConfidential bool
}

// Response is the final response after all redirects. It may have any status except one that throttles.
type Response struct {
	Hop
	Hops []Hop  // the preceding redirects
	Body []byte // decompressed; valid until the session's next Get, Do, ReleaseBody or Close

	// IsNotModified means that the status is 304 and that Request.Validator was sent.
	IsNotModified bool
	Validator     httpcache.Validator // zero unless the status is 200 or 206
}

// Get fetches requestURL. Its error is a *RefusalError, a *RequestError or a *RedirectDeclinedError, unless it is
// caused by the context, the lease or a local resource.
func (s *Session) Get(ctx context.Context, requestURL *url.URL, resourceType policy.ResourceType) (*Response, error) {
	return s.Do(ctx, Request{URL: requestURL, Kind: resourceType})
}

// Do is like Get, with the additional parameters of request.
func (s *Session) Do(ctx context.Context, request Request) (*Response, error) {
	s.ReleaseBody()

	requestURL, err := s.validateURL(request.URL)
	if err != nil {
		return nil, err
	}

	if request.Kind.Name == policy.HTML.Name && s.job.MaxPages > 0 {
		if s.pageCount == s.job.MaxPages {
			return nil, newRefusalError(QuotaExhausted, requestURL,
				"%s is left for the next visit, since this one had its %d pages", truncateURL(requestURL), s.pageCount)
		}

		previousRequestCount := s.requestCount
		defer func() {
			if s.requestCount > previousRequestCount {
				s.pageCount++
			}
		}()
	}

	if request.ExactOrigin {
		return s.followRedirects(ctx, requestURL, request)
	}

	return s.withHTTPFallback(requestURL, func(requestURL *url.URL) (*Response, error) {
		redirectedURL, err := s.applyRobotsRedirect(ctx, requestURL)
		if err != nil {
			return nil, err
		}

		return s.followRedirects(ctx, redirectedURL, request)
	})
}

// withHTTPFallback calls get, and again with plain HTTP if the shop's port 443 has not accepted a connection in this
// session (P10).
func (s *Session) withHTTPFallback[Result any](requestURL *url.URL, get func(*url.URL) (Result, error)) (Result, error) {
	origin := getOrigin(requestURL)
	httpURL := *requestURL
	httpURL.Scheme = "http"

	if s.httpOnlyOrigins[origin] {
		return get(&httpURL)
	}

	result, err := get(requestURL)
	if !s.isHTTPSUnreachable(requestURL, err) {
		return result, err
	}

	result, httpErr := get(&httpURL)
	if GetFailureCause(httpErr) == ConnectionFailed {
		return result, err
	}

	s.httpOnlyOrigins[origin] = true
	return result, httpErr
}

// isHTTPSUnreachable reports whether err shows that the shop itself accepts no connection on the default HTTPS port.
func (s *Session) isHTTPSUnreachable(requestURL *url.URL, err error) bool {
	requestErr, ok := errors.AsType[*RequestError](err)
	if !ok || requestErr.Cause != ConnectionFailed {
		return false
	}

	origin := getOrigin(requestURL)
	if getOrigin(requestErr.URL) != origin || s.connectedOrigins[origin] {
		return false
	}

	return requestURL.Scheme == "https" && requestURL.Port() == "" && getShopName(requestURL) == s.shopName
}

// sendWithRetry retries one throttled catalog page per session, unless Retry-After exceeds MaxRetryDelay (P7).
func (s *Session) sendWithRetry(ctx context.Context, request hopRequest) (hopResult, error) {
	result, err := s.sendIfAllowed(ctx, request)

	throttleErr, ok := errors.AsType[*RequestError](err)
	if !ok || !s.isRetryable(request, result.outcome) {
		return result, err
	}

	if err := sleep(ctx, throttleErr.RetryAt.Sub(s.client.clock.Now())); err != nil {
		return result, err
	}

	s.throttleErr = nil
	s.hasRetried = true

	result, err = s.sendIfAllowed(ctx, request)

	retryFailed := err != nil || result.Status >= http.StatusBadRequest
	if retryFailed && s.throttleErr == nil {
		s.throttleErr = throttleErr
	}

	return result, err
}

func (s *Session) isRetryable(request hopRequest, outcome policy.RequestOutcome) bool {
	if !outcome.Throttled || s.hasRetried {
		return false
	}

	return request.resourceType.Name == policy.CatalogPage.Name && outcome.RetryAfter <= s.client.options.Policy.MaxRetryDelay
}
