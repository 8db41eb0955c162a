package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// maxDrainBytes limits how much of an unused body is read to keep its connection reusable.
const maxDrainBytes = 256 << 10

var (
	errRequestTimeout  = errors.New("request timed out")
	errHeaderTimeout   = errors.New("response headers timed out")
	errStaleConnection = errors.New("reused connection was closed by the server")
)

// hopRequest describes one HTTP request.
type hopRequest struct {
	url            *url.URL
	resourceType   policy.ResourceType
	validator      httpcache.Validator // zero for an unconditional request
	isConfidential bool
	allowedBy      *Robots // nil if robots.txt does not govern the request
}

// hopResult is the result of a hopRequest. It may be partly set after an error.
type hopResult struct {
	Hop
	outcome policy.RequestOutcome
	sentAt  time.Time
	body    *spool // nil for a redirect and for status 304
}

// sendRequest sends request within the job's quota. It tries the host's IPs until one accepts the connection.
func (s *Session) sendRequest(ctx context.Context, request hopRequest) (hopResult, error) {
	if err := s.checkSendable(request); err != nil {
		return hopResult{}, err
	}

	route, err := s.resolveRoute(ctx, request.url)
	if err != nil {
		return hopResult{}, err
	}

	var result hopResult
	for range len(route.targets) {
		result, err = s.sendWithPermit(ctx, request, route)
		if errors.Is(err, errStaleConnection) && s.checkSendable(request) == nil {
			// The server closed an idle connection just as it was reused. The retry counts as a separate request.
			result, err = s.sendWithPermit(ctx, request, route)
		}

		if GetFailureCause(err) != ConnectionFailed {
			return result, err
		}

		route.rotateTargets()
	}

	delete(s.routes, getOrigin(request.url))
	return result, err
}

// checkSendable returns an error if throttling or the job's quota forbids request.
func (s *Session) checkSendable(request hopRequest) error {
	switch {
	case s.throttleErr != nil:
		return s.throttleErr
	case s.hasRetried && request.resourceType.Name != policy.CatalogPage.Name:
		return newRefusalError(OnlyCatalogPages, request.url,
			"%s is left for the next visit, since the site asked for fewer requests", truncateURL(request.url))
	case s.job.MaxRequests > 0 && s.requestCount >= s.job.MaxRequests:
		return newRefusalError(QuotaExhausted, request.url,
			"%s is left for the next visit, since this one had its %d requests", truncateURL(request.url), s.requestCount)
	}

	return nil
}

// sendWithPermit acquires a permit, sends request to the first target of route, and releases the permit.
func (s *Session) sendWithPermit(ctx context.Context, request hopRequest, route *route) (hopResult, error) {
	permitRequest := s.buildPermitRequest(request, route.targets[0])

	permit, err := s.acquirePermit(ctx, request, permitRequest)
	if err != nil {
		return hopResult{}, err
	}

	result := hopResult{sentAt: permit.GrantedAt}

	panicked := true
	defer func() {
		if panicked {
			result.body.discard()
			_, _ = s.client.releasePermit(ctx, permit, result.outcome) // on failure the permit expires
		}
	}()

	err = s.client.withPermitRenewal(ctx, permit, func(ctx context.Context) error {
		return s.roundTrip(ctx, request, route, permitRequest.Request.Nonce, &result)
	})

	if result.outcome.Throttled {
		result.outcome.RetryAfter = s.client.ParseRetryAfter(result.Header)
	}

	backoffUntil, releaseErr := s.client.releasePermit(ctx, permit, result.outcome)
	panicked = false

	if result.outcome.Sent {
		s.requestCount++
		s.lastSite = permitRequest.Site
		s.lastRequestEndedAt = s.client.clock.Now()
		s.connectedOrigins[getOrigin(request.url)] = true
	}

	if result.outcome.Throttled {
		s.throttleErr = newThrottledError(request.url, backoffUntil, request.url.Hostname())
		err = s.throttleErr
	}

	if releaseErr != nil {
		err = releaseErr
	}

	if err != nil {
		result.body.discard()
	}

	return result, err
}

// roundTrip performs all network I/O of request within its timeout, and fills in result. It keeps the connection open
// only after a successful response.
func (s *Session) roundTrip(ctx context.Context, request hopRequest, route *route, nonce string, result *hopResult) error {
	timeout := request.resourceType.Timeout

	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errRequestTimeout)
	defer cancel()

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	err := s.exchange(ctx, abort, request, route, nonce, result)

	// A body that ends together with the context may only appear complete: the server may finish it on our disconnect.
	if err == nil && !result.outcome.Throttled && ctx.Err() == nil {
		route.startIdleTimer()
		return nil
	}

	route.closeConnection()

	// A timeout wraps its cause, because err may contain errStaleConnection, which would trigger a retry.
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errHeaderTimeout):
		return newRequestError(TimedOut, request.url, cause,
			"%s gave no answer within %.0f s; try again later", truncateURL(request.url), s.client.options.Policy.HeaderTimeout.Seconds())
	case errors.Is(cause, errRequestTimeout):
		return newRequestError(TimedOut, request.url, cause,
			"%s did not arrive within %.0f s; try again later", truncateURL(request.url), timeout.Seconds())
	case errors.Is(cause, errBodyStalled):
		return newRequestError(TimedOut, request.url, err,
			"%s stalled or came a few bytes at a time, so it was given up; try again later", truncateURL(request.url))
	case cause != nil:
		return cause
	}

	return err
}

// exchange connects if necessary, writes request and reads the response into result. It calls abort, which must cancel
// ctx, if the headers time out or the body stalls.
func (s *Session) exchange(
	ctx context.Context, abort context.CancelCauseFunc, request hopRequest, route *route, nonce string, result *hopResult,
) error {
	headerTimer := time.AfterFunc(s.client.options.Policy.HeaderTimeout, func() { abort(errHeaderTimeout) })
	defer headerTimer.Stop()

	isReused := route.tryReuseConnection()
	if !isReused {
		if err := s.client.openConnection(ctx, request.url, route); err != nil {
			return err
		}
	}

	httpRequest, err := s.newHTTPRequest(ctx, request, nonce)
	if err != nil {
		return err
	}

	result.outcome.Sent = true
	result.outcome.Abandoned = true // until the body has been read

	response, err := route.connection.RoundTrip(httpRequest)
	if err != nil {
		if isReused {
			err = errors.Join(errStaleConnection, err)
		}

		return newRequestError(NoResponse, request.url, err,
			"%s gave no HTTP answer before the connection ended; try again later", truncateURL(request.url))
	}
	defer response.Body.Close()

	headerTimer.Stop()

	result.Hop = Hop{URL: request.url, Status: response.StatusCode, Header: response.Header, TLS: response.TLS}
	if response.TLS != nil {
		s.tlsStates[request.url.Hostname()] = response.TLS
	}

	body := &progressReader{ReadCloser: response.Body, cancel: abort}
	response.Body = body

	err = s.readResponse(ctx, request, response, result)
	result.outcome.Abandoned = !body.reachedEOF && !result.outcome.Throttled

	return err
}

func (s *Session) newHTTPRequest(ctx context.Context, request hopRequest, nonce string) (*http.Request, error) {
	header := http.Header{"User-Agent": {s.userAgent}, "Accept": {"*/*"}, "Accept-Encoding": {"gzip"}}
	request.validator.SetPrecondition(header)

	httpRequest := &http.Request{Method: http.MethodGet, URL: request.url, Header: header}
	httpRequest = httpRequest.WithContext(ctx)

	if s.client.IsSigning() {
		key, err := s.client.getSigningKey(ctx)
		if err != nil {
			return nil, err
		}

		key.Sign(httpRequest, s.client.signatureAgent, nonce, s.client.clock.Now())
	}

	// The permit may have been lost while the key was loaded.
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	return httpRequest, nil
}

// readResponse spools the body into result if the caller needs it, and detects throttling.
func (s *Session) readResponse(ctx context.Context, request hopRequest, response *http.Response, result *hopResult) error {
	status := response.StatusCode
	result.outcome.Status = status

	result.outcome.Throttled = s.client.throttleSignals.matchHeader(status, response.Header)
	if result.outcome.Throttled {
		return nil
	}

	if status < http.StatusOK {
		// After a protocol switch, net/http would no longer interrupt a read at the deadline.
		return newRequestError(NoResponse, request.url, nil,
			"%s answered %d and left HTTP, which was not asked for", truncateURL(request.url), status)
	}

	isMissingRobots := request.resourceType.Name == policy.Robots.Name && status/100 != 2
	if result.isRedirect() || isMissingRobots || status == http.StatusNotModified {
		// A long or broken body only prevents the reuse of the connection.
		_, _ = io.CopyN(io.Discard, response.Body, maxDrainBytes)
		return nil
	}

	body, err := s.client.allocator.spoolBody(ctx, response, request.resourceType)
	if err != nil {
		return wrapBodyError(request, err)
	}

	result.body = body
	result.outcome.Throttled = s.client.throttleSignals.matchBody(status, response.Header, body)

	return nil
}

// wrapBodyError converts err to a *RequestError, unless its cause is local.
func wrapBodyError(request hopRequest, err error) error {
	switch {
	case errors.Is(err, errTooLarge):
		maxMebibytes := float64(request.resourceType.MaxBytes) / (1 << 20)
		return newRequestError(BodyTooLarge, request.url, err,
			"%s is over the limit of %g MiB for one %s, so it was not read",
			truncateURL(request.url), maxMebibytes, request.resourceType.Name)
	case errors.Is(err, errLocalResource):
		return err
	case errors.Is(err, errUnsupportedEncoding):
		return newRequestError(TruncatedBody, request.url, err,
			"%s came in an encoding that was not asked for; its server must send gzip or plain bodies", truncateURL(request.url))
	}

	return newRequestError(TruncatedBody, request.url, err, "%s broke off or arrived damaged; try again later", truncateURL(request.url))
}
