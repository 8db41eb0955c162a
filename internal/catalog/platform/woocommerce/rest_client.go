package woocommerce

import (
	"context"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	productsRoute = "wc/store/v1/products"

	// restRouteQuery selects the REST API on a site without permalinks.
	restRouteQuery = "rest_route=/"
)

// restClient sends requests to the REST API of one WordPress site.
type restClient struct {
	fetcher platform.Fetcher
	root    *url.URL
}

func hasPermalinks(root *url.URL) bool { return !root.Query().Has("rest_route") }

func (c *restClient) get(ctx context.Context, route, query string, resourceType policy.ResourceType) (*platform.Response, error) {
	return c.fetcher.Get(ctx, c.buildURL(route, query), resourceType)
}

func (c *restClient) buildURL(route, query string) *url.URL {
	target := *c.root
	if hasPermalinks(c.root) {
		target.Path = strings.TrimSuffix(target.Path, "/") + "/" + route
		target.RawPath = ""
		target.RawQuery = query
	} else {
		target.RawQuery = restRouteQuery + route + "&" + query
	}

	return &target
}

// updateRootAfterRedirect derives the root from finalURL, the URL of a product list after redirects.
func (c *restClient) updateRootAfterRedirect(finalURL *url.URL) {
	path := strings.TrimSuffix(finalURL.Path, "/")

	if rootPath, found := strings.CutSuffix(path, productsRoute); found {
		c.root = &url.URL{Scheme: finalURL.Scheme, Host: finalURL.Host, Path: rootPath}
	} else if !hasPermalinks(finalURL) {
		c.root = &url.URL{Scheme: finalURL.Scheme, Host: finalURL.Host, Path: finalURL.Path, RawQuery: restRouteQuery}
	}
}

var (
	apiLinkHeaderPattern = regexp.MustCompile(`<([^<>]+)>\s*;\s*rel="https://api\.w\.org/"`)
	apiLinkTagPattern    = regexp.MustCompile(`https://api\.w\.org/["']\s+href=["']([^"']+)`)
)

// findAdvertisedRoot returns the API root that homePage links to, or nil. It keeps the origin of homePage,
// because behind a proxy WordPress often advertises an unreachable scheme or host.
func findAdvertisedRoot(homePage *platform.Response) *url.URL {
	linkHeader := strings.Join(homePage.Header.Values("Link"), ",")

	match := apiLinkHeaderPattern.FindSubmatch([]byte(linkHeader))
	if match == nil {
		match = apiLinkTagPattern.FindSubmatch(homePage.Body)
	}

	if match == nil {
		return nil
	}

	link, err := homePage.URL.Parse(html.UnescapeString(string(match[1])))
	if err != nil {
		return nil
	}

	return &url.URL{Scheme: homePage.URL.Scheme, Host: homePage.URL.Host, Path: link.Path, RawQuery: link.RawQuery}
}

// canFallBackToRestRoute reports whether the API may be at /?rest_route=/ if it is not at root. homePage may be nil.
func canFallBackToRestRoute(root *url.URL, homePage *platform.Response) bool {
	if !hasPermalinks(root) {
		return false
	}

	if homePage == nil {
		return true
	}

	return findAdvertisedRoot(homePage) == nil && homePage.ContainsAny("wp-content", "woocommerce")
}

func buildRestRouteRoot(root *url.URL) *url.URL {
	return root.ResolveReference(&url.URL{Path: "../", RawQuery: restRouteQuery})
}
