// Package platformtest runs an adapter against an in-memory HTTP handler and records its requests and batches.
package platformtest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// FakeFetcher is a platform.Fetcher that calls Handler and follows redirects.
// It zeroes each body at the next request, because the real fetcher reuses the buffer.
type FakeFetcher struct {
	Handler  http.HandlerFunc
	Errors   map[string]error // returned in place of a response, by path
	Requests []string         // the path and query of each request

	lastBody []byte
}

// Get implements platform.Fetcher.
func (f *FakeFetcher) Get(ctx context.Context, target *url.URL, resourceType policy.ResourceType) (*platform.Response, error) {
	clear(f.lastBody)
	f.Requests = append(f.Requests, target.RequestURI())

	if err := f.Errors[target.Path]; err != nil {
		return nil, fmt.Errorf("%s: %w", target, err)
	}

	response := httptest.NewRecorder()
	f.Handler(response, httptest.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil))

	location := response.Header().Get("Location")
	if location != "" {
		return f.Get(ctx, target.ResolveReference(MustParseURL(location)), resourceType)
	}

	f.lastBody = response.Body.Bytes()

	return &platform.Response{URL: target, Status: response.Code, Header: response.Header(), Body: f.lastBody}, nil
}

// GetIfModified implements platform.Fetcher. The request is unconditional.
func (f *FakeFetcher) GetIfModified(
	ctx context.Context, target *url.URL, resourceType policy.ResourceType, _ httpcache.Validator,
) (*platform.Response, error) {
	return f.Get(ctx, target, resourceType)
}

// MustParseURL parses rawURL, and panics if it is invalid.
func MustParseURL(rawURL string) *url.URL {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		panic(err)
	}

	return parsed
}

// NewHomeResponse returns a home page response with status 200.
func NewHomeResponse(rawURL, body string) *platform.Response {
	return &platform.Response{URL: MustParseURL(rawURL), Status: http.StatusOK, Header: http.Header{}, Body: []byte(body)}
}
