package check

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	redirectCacheTTL = 7 * 24 * time.Hour
	// temporaryRedirectCacheTTL applies to a home page redirect that is not known to be permanent,
	// because it may lead to a maintenance page.
	temporaryRedirectCacheTTL = time.Hour

	// homePageRequestReserve is the number of requests that pending pages must leave for the home page.
	homePageRequestReserve = 2
)

// pageState is what previous sessions recorded about one page. Its JSON encoding is a stored format.
type pageState struct {
	OriginalURL string    `json:"from"`
	RedirectURL string    `json:"to"`
	ExpiresAt   time.Time `json:"until"`
	IsPending   bool      `json:"unreached"` // the budget ran out before the page was fetched, possibly within its redirects
}

// getCachedRedirect returns the last known redirect target of a page, or nil.
func (s *checkSession) getCachedRedirect(pageID string, originalURL *url.URL) *url.URL {
	state := s.pageStates[pageID]
	isValid := state.IsPending || s.now().Before(state.ExpiresAt)

	if !isValid || state.OriginalURL != originalURL.String() {
		return nil
	}

	targetURL, err := url.Parse(state.RedirectURL)
	if err != nil {
		return nil
	}

	return targetURL
}

// hasRequestBudget reports whether a request for a page leaves enough requests for the home page.
func (s *checkSession) hasRequestBudget(pageID string) bool {
	if s.homePageFetched || pageID == httpsCheckID {
		return true
	}

	return s.RequestCount() < s.checker.client.Policy().Check.MaxRequests-homePageRequestReserve
}

// fetchPage fetches a page at its cached redirect target, and falls back to originalURL.
func (s *checkSession) fetchPage(
	ctx context.Context,
	pageID string,
	originalURL *url.URL,
	resourceType policy.ResourceType,
) (*fetch.Response, error) {
	if targetURL := s.getCachedRedirect(pageID, originalURL); targetURL != nil {
		response, err := s.fetchAndCacheRedirect(ctx, pageID, originalURL, fetch.Request{URL: targetURL, Kind: resourceType, ExactOrigin: true})
		if err == nil && response.Status < http.StatusBadRequest || isBudgetExhausted(err) {
			return response, err
		}
	}

	delete(s.pageStates, pageID)

	// Once the home page's origin is known, it takes precedence over the origin that robots.txt redirected to.
	isOriginKnown := s.baseURL != s.startURL && pageID != httpsCheckID
	return s.fetchAndCacheRedirect(ctx, pageID, originalURL, fetch.Request{URL: originalURL, Kind: resourceType, ExactOrigin: isOriginKnown})
}

// fetchAndCacheRedirect sends request, and caches its last redirect target as that of originalURL.
func (s *checkSession) fetchAndCacheRedirect(
	ctx context.Context,
	pageID string,
	originalURL *url.URL,
	request fetch.Request,
) (*fetch.Response, error) {
	if !s.hasRequestBudget(pageID) {
		return nil, errRequestBudgetReserved
	}

	var lastTargetURL *url.URL
	isHTTPSOnly := true
	request.ShouldFollow = func(targetURL *url.URL) bool {
		lastTargetURL = targetURL
		isHTTPSOnly = isHTTPSOnly && targetURL.Scheme == "https"

		return s.hasRequestBudget(pageID) && (pageID != httpsCheckID || s.isSameDomain(targetURL))
	}

	response, err := s.Do(ctx, request)
	if _, declined := errors.AsType[*fetch.RedirectDeclinedError](err); declined && pageID != httpsCheckID {
		err = errRequestBudgetReserved
	}

	state := s.pageStates[pageID]
	state.IsPending = false

	// A chain with a plain HTTP hop is not cached, because the next report would then miss that hop.
	if lastTargetURL != nil && isHTTPSOnly && (err == nil || isBudgetExhausted(err)) {
		ttl := redirectCacheTTL
		if pageID == httpsCheckID && (err != nil || state.RedirectURL != "" || slices.ContainsFunc(response.Hops, isTemporaryRedirect)) {
			ttl = temporaryRedirectCacheTTL
		}

		state = pageState{OriginalURL: originalURL.String(), RedirectURL: lastTargetURL.String(), ExpiresAt: s.now().Add(ttl)}
	}

	s.pageStates[pageID] = state
	return response, err
}

func isTemporaryRedirect(hop fetch.Hop) bool {
	return hop.Status != http.StatusMovedPermanently && hop.Status != http.StatusPermanentRedirect
}
