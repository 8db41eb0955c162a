package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
)

// Hop is one response in a redirect chain, without its body.
type Hop struct {
	URL    *url.URL
	Status int
	Header http.Header
	TLS    *tls.ConnectionState // nil for plain HTTP
}

func (h Hop) isRedirect() bool {
	switch h.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return h.Header.Get("Location") != ""
	}

	return false
}

// FindTemporaryRedirect returns the URL of the first of redirects whose status is neither 301 nor 308, or nil.
func FindTemporaryRedirect(redirects []Hop) *url.URL {
	for _, hop := range redirects {
		if hop.Status != http.StatusMovedPermanently && hop.Status != http.StatusPermanentRedirect {
			return hop.URL
		}
	}

	return nil
}

// followRedirects sends request to requestURL and to each redirect target, and buffers the final body.
func (s *Session) followRedirects(ctx context.Context, requestURL *url.URL, request Request) (*Response, error) {
	shouldFollow := request.ShouldFollow
	if shouldFollow == nil {
		shouldFollow = s.options.ShouldFollow
	}

	var hops []Hop
	for {
		nextRequest := hopRequest{url: requestURL, resourceType: request.Kind, isConfidential: request.IsConfidential}
		if request.Validator.AppliesTo(requestURL) {
			nextRequest.validator = request.Validator
		}

		result, err := s.sendWithRetry(ctx, nextRequest)
		if err != nil {
			return nil, err
		}

		if result.Status == http.StatusNotModified {
			isConditional := !nextRequest.validator.IsZero()
			if !isConditional || !request.Validator.IsContradictedBy(result.Header) {
				return &Response{Hop: result.Hop, Hops: hops, IsNotModified: isConditional}, nil
			}

			request.Validator = httpcache.Validator{}

			continue
		}

		if !result.isRedirect() {
			return s.buildResponse(ctx, nextRequest, result, hops)
		}

		hops = append(hops, result.Hop)

		requestURL, err = s.resolveRedirectTarget(hops)
		if err != nil {
			return nil, err
		}

		if !s.isInScope(requestURL) || shouldFollow != nil && !shouldFollow(requestURL) {
			return nil, &RedirectDeclinedError{Hops: hops, TargetURL: requestURL}
		}
	}
}

// buildResponse buffers the body of result and discards its spool.
func (s *Session) buildResponse(ctx context.Context, request hopRequest, result hopResult, redirects []Hop) (*Response, error) {
	defer result.body.discard()

	if err := s.bufferBody(ctx, result, request.resourceType); err != nil {
		return nil, cmp.Or(context.Cause(ctx), wrapBodyError(request, err))
	}

	response := &Response{Hop: result.Hop, Hops: redirects, Body: s.body}

	// No request names a range, so status 206 is a platform's way to announce further pages.
	if result.Status == http.StatusOK || result.Status == http.StatusPartialContent {
		response.Validator = httpcache.ParseValidator(result.URL, result.Header, s.client.clock.Now())
	}

	return response, nil
}

// resolveRedirectTarget returns the canonical URL to which the last of hops redirects.
func (s *Session) resolveRedirectTarget(hops []Hop) (*url.URL, error) {
	maxRedirects := s.client.options.Policy.MaxRedirects
	if len(hops) > maxRedirects {
		return nil, newRequestError(BadRedirect, hops[0].URL, nil,
			"%s redirects more than %d times; its owner must fix that", truncateURL(hops[0].URL), maxRedirects)
	}

	lastHop := hops[len(hops)-1]

	target, err := lastHop.URL.Parse(lastHop.Header.Get("Location"))
	if err == nil {
		target, err = canonicalizeURL(target)
	}

	if err != nil {
		return nil, newRequestError(BadRedirect, lastHop.URL, err,
			"%s redirects to something that is not a web address; its owner must fix that", truncateURL(lastHop.URL))
	}

	return target, nil
}
