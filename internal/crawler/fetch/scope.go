package fetch

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// validateURL returns the canonical form of inputURL, or a *RefusalError if the job must never request it.
func (s *Session) validateURL(inputURL *url.URL) (*url.URL, error) {
	requestURL, err := canonicalizeURL(inputURL)
	if err != nil {
		return nil, newRefusalError(OutOfScope, inputURL, "%s cannot be fetched: %v", truncateURL(inputURL), err)
	}

	isProofLocation := strings.HasPrefix(requestURL.Path, "/.well-known/") || requestURL.RequestURI() == "/"
	if !s.isInScope(requestURL) || s.job.IgnoresRobots && !isProofLocation {
		return nil, newRefusalError(OutOfScope, requestURL,
			"%s is not among what a %s visit to %s reads", truncateURL(requestURL), s.job.Name, s.shopName)
	}

	if err := rejectPersonalPage(requestURL); err != nil {
		return nil, err
	}

	return requestURL, nil
}

// isInScope reports whether the job may request the host of requestURL. A job that is exempt from robots.txt and
// opt-outs is confined to its own shop.
func (s *Session) isInScope(requestURL *url.URL) bool {
	if s.job.IgnoresRobots {
		return getShopName(requestURL) == s.shopName
	}

	return !s.job.SameSiteOnly || model.DeriveSite(requestURL.Hostname()) == model.DeriveSite(s.shopName)
}

func rejectPersonalPage(requestURL *url.URL) error {
	if model.IsPersonalPage(requestURL) {
		return newRefusalError(PersonalPage, requestURL,
			"%s is a cart, checkout, log-in or account page, and those are never read", truncateURL(requestURL))
	}

	return nil
}

// listOptOutCandidates returns the shops whose opt-out forbids a request: the session's shop, its catalog host and the shop of requestURL.
func (s *Session) listOptOutCandidates(requestURL *url.URL) []string {
	if s.job.IgnoresRobots {
		return nil
	}

	candidates := []string{s.shopName}

	for _, name := range []string{s.options.catalogHost, getShopName(requestURL)} {
		if name != "" && !slices.Contains(candidates, name) {
			candidates = append(candidates, name)
		}
	}

	return candidates
}

// checkOptOut returns a *RefusalError for requestURL if the owner of shopName has opted out.
func (c *Client) checkOptOut(ctx context.Context, shopName string, requestURL *url.URL) error {
	isOptedOut, err := c.optOuts.IsOptedOut(ctx, shopName)
	if err != nil {
		return err
	}

	if isOptedOut {
		return newOptedOutError(requestURL)
	}

	return nil
}

func newOptedOutError(requestURL *url.URL) *RefusalError {
	return newRefusalError(OptedOut, requestURL,
		"%s is not visited, because the shop's owner opted out; only the owner can undo that", requestURL.Hostname())
}
