package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// sessionFetcher implements platform.Fetcher with a fetch session.
type sessionFetcher struct {
	session        *fetch.Session
	shouldFollow   func(*url.URL) bool // nil follows only redirects within the shop
	isConfidential bool                // see fetch.Request; it also redacts the URL of each response
}

func (r *crawlRun) newShopFetcher() sessionFetcher {
	return sessionFetcher{session: r.session, shouldFollow: r.isSourceURL}
}

// Get implements platform.Fetcher.
func (f sessionFetcher) Get(ctx context.Context, target *url.URL, resourceType policy.ResourceType) (*platform.Response, error) {
	return f.GetIfModified(ctx, target, resourceType, httpcache.Validator{})
}

// GetIfModified implements platform.Fetcher.
func (f sessionFetcher) GetIfModified(
	ctx context.Context, target *url.URL, resourceType policy.ResourceType, validator httpcache.Validator,
) (*platform.Response, error) {
	response, err := f.session.Do(ctx, fetch.Request{
		URL:            target,
		Kind:           resourceType,
		Validator:      validator,
		ShouldFollow:   f.shouldFollow,
		IsConfidential: f.isConfidential,
	})
	if fetch.GetRefusalReason(err) == fetch.Disallowed {
		// The verb %.0w wraps ErrDisallowed without adding its text to the message.
		return nil, fmt.Errorf("%w%.0w", err, platform.ErrDisallowed)
	}

	if fetch.GetRefusalReason(err) == fetch.QuotaExhausted {
		return nil, fmt.Errorf("%w%.0w", err, platform.ErrPagesRemaining)
	}

	if err != nil {
		return nil, err
	}

	responseURL := response.URL
	if f.isConfidential {
		responseURL = model.RedactURL(responseURL)
	}

	return &platform.Response{
		URL:                  responseURL,
		Status:               response.Status,
		Header:               response.Header,
		Body:                 response.Body,
		TemporaryRedirectURL: fetch.FindTemporaryRedirect(response.Hops),
		IsNotModified:        response.IsNotModified,
		Validator:            response.Validator,
	}, nil
}

func isRedirectDeclined(err error) bool {
	_, ok := errors.AsType[*fetch.RedirectDeclinedError](err)
	return ok
}
