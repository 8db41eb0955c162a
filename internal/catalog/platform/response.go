package platform

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// maxRetainedBodyBytes limits a retained home page. Hundreds are retained at once, and adapters read only the head.
const maxRetainedBodyBytes = 1 << 20

// ExtractShopInfo returns the title, description and language from the head of homePage, which may be nil.
func ExtractShopInfo(homePage *Response) model.ShopInfo {
	if homePage == nil || homePage.Status != http.StatusOK {
		return model.ShopInfo{}
	}

	if homePage.shopInfo != nil {
		return *homePage.shopInfo
	}

	head, _, _ := bytes.Cut(homePage.Body, []byte("</head>"))

	document, err := htmldoc.Parse(head, homePage.Header.Get("Content-Type"), homePage.URL)
	if err != nil {
		return model.ShopInfo{}
	}

	return model.ShopInfo{
		Title:       SanitizeLine(cmp.Or(document.Meta("og:site_name"), document.Title())),
		Description: SanitizeLine(document.Meta("description", "og:description")),
		Language:    document.Language(),
	}
}

// Retain copies the body of a home page, so that it stays valid after the next request.
// It parses the page at once, while the fetch client still reserves the memory for parsing.
func (r *Response) Retain() {
	r.Body = bytes.Clone(r.Body[:min(len(r.Body), maxRetainedBodyBytes)])
	r.shopInfo = new(ExtractShopInfo(r))
}

// DetectPlatform returns the platform that a page's resources and headers show. It parses the page once.
func (r *Response) DetectPlatform() homepage.Platform {
	if r.platform == nil {
		r.platform = &homepage.Platform{}

		document, err := htmldoc.Parse(r.Body, r.Header.Get("Content-Type"), r.URL)
		if err == nil {
			*r.platform = homepage.DetectPlatform(document, r.Header)
		}
	}

	return *r.platform
}

// ContainsAny reports whether the body contains any of the substrings.
func (r *Response) ContainsAny(substrings ...string) bool {
	for _, substring := range substrings {
		if bytes.Contains(r.Body, []byte(substring)) {
			return true
		}
	}

	return false
}

// IsChallenge reports whether the response is a bot challenge.
func (r *Response) IsChallenge() bool { return htmldoc.IsChallenge(r.Status, r.Header, r.Body) }

// FetchOptional requests a resource that a shop may lack or disallow, and then returns nil without an error.
// A transient failure is an error, so that an outage does not erase what earlier crawls read from the resource.
func FetchOptional(
	ctx context.Context, fetcher Fetcher, target *url.URL, resourceType policy.ResourceType, name string,
) (*Response, error) {
	response, err := fetcher.Get(ctx, target, resourceType)

	switch {
	case errors.Is(err, ErrDisallowed):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("the %s: %w", name, err)
	case response.IsChallenge() || IsTransientStatus(response.Status):
		return nil, ClassifyFailure(response, name, 1, nil)
	case response.Status != http.StatusOK:
		return nil, nil
	default:
		return response, nil
	}
}

// LoadHomePage returns s.HomePage, or fetches the page with FetchOptional if this crawl has not.
func (s Source) LoadHomePage(ctx context.Context) (*Response, error) {
	if s.HomePage != nil {
		return s.HomePage, nil
	}

	return FetchOptional(ctx, s.Fetcher, s.Root, policy.HTML, "home page")
}
