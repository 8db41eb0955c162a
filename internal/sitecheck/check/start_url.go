package check

import (
	"context"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
)

// resolveStartURL returns the origin at which a check starts. It rejects an unusable target without connecting to it.
func (c *Checker) resolveStartURL(ctx context.Context, target model.ShopURL) (*url.URL, error) {
	startURL := &url.URL{Scheme: target.URL.Scheme, Host: target.URL.Host}

	// Reports are shared, so a caller must not be able to worsen one by choosing the scheme or a default port.
	if port := startURL.Port(); port == "" || port == "80" || port == "443" {
		startURL.Scheme = "https"
		startURL.Host = strings.TrimSuffix(startURL.Host, ":"+port)
	}

	err := c.client.CheckURL(ctx, startURL)
	if isNoPublicIPError(err) {
		alternativeURL := toggleWWW(startURL)
		_, hostErr := model.CanonicalizeHost(alternativeURL.Hostname())

		if hostErr == nil && c.client.CheckURL(ctx, alternativeURL) == nil {
			return alternativeURL, nil
		}
	}

	switch {
	case isNoPublicIPError(err):
		return nil, apperr.Invalid.Errorf("%w", err)
	case fetch.GetRefusalReason(err) == fetch.OptedOut:
		return nil, apperr.Forbidden.Errorf("%w", err)
	case fetch.GetRefusalReason(err) == fetch.NoContact:
		return nil, apperr.Unavailable.Errorf("%w", err)
	case fetch.GetFailureCause(err) == fetch.LookupFailed:
		return nil, apperr.FailedDependency.Errorf("%w", err)
	}

	return startURL, err
}

// toggleWWW returns a copy of origin with the "www." prefix removed, or added if it is absent.
func toggleWWW(origin *url.URL) *url.URL {
	host, hadPrefix := strings.CutPrefix(origin.Host, "www.")
	if !hadPrefix {
		host = "www." + host
	}

	return &url.URL{Scheme: origin.Scheme, Host: host}
}

// isNoPublicIPError matches both an unknown host and one with a private IP address. Callers must not distinguish
// the two, or a check would reveal which internal host names exist.
func isNoPublicIPError(err error) bool {
	return fetch.GetRefusalReason(err) == fetch.NonPublicAddress || fetch.GetFailureCause(err) == fetch.NoSuchHost
}
