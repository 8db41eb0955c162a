package sitemap

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const testOrigin = "https://marsh.example"

// fakeFetcher serves bodies from memory, and status 404 for an empty body.
type fakeFetcher struct {
	lookupBody     func(path string) string
	requestedPaths []string
	platformName   string
}

func newFakeFetcher(bodies map[string]string) *fakeFetcher {
	return &fakeFetcher{lookupBody: func(path string) string { return bodies[path] }}
}

func (f *fakeFetcher) Get(_ context.Context, target *url.URL, _ policy.ResourceType) (*platform.Response, error) {
	path := strings.TrimPrefix(target.String(), testOrigin)
	f.requestedPaths = append(f.requestedPaths, path)

	response := &platform.Response{URL: target, Status: http.StatusOK, Body: []byte(f.lookupBody(path))}
	if len(response.Body) == 0 {
		response.Status = http.StatusNotFound
	}

	return response, nil
}

func (f *fakeFetcher) GetIfModified(
	ctx context.Context, target *url.URL, resourceType policy.ResourceType, _ httpcache.Validator,
) (*platform.Response, error) {
	return f.Get(ctx, target, resourceType)
}

func (f *fakeFetcher) runDiscovery(t *testing.T, declaredURLs ...string) (Listing, error) {
	root := &url.URL{Scheme: "https", Host: "marsh.example", Path: "/"}
	reserveMemory := func(int) error { return nil }

	source := Source{Fetcher: f, Cache: platform.NoCache{}, ReserveMemory: reserveMemory}

	return Discover(t.Context(), source, root, f.platformName, declaredURLs)
}

func buildSitemapIndex(paths ...string) string {
	return "<sitemapindex><sitemap><loc>" + strings.Join(paths, "</loc></sitemap><sitemap><loc>") + "</loc></sitemap></sitemapindex>"
}

func buildURLSet(paths ...string) string {
	return "<urlset><url><loc>" + strings.Join(paths, "</loc></url><url><loc>") + "</loc></url></urlset>"
}

func listPaths(listing Listing) []string {
	var paths []string
	for _, page := range listing.Pages {
		paths = append(paths, strings.TrimPrefix(page.URL, testOrigin))
	}

	return paths
}

func TestDiscoverRanksProductPagesFirstAndFiltersURLs(t *testing.T) {
	fetcher := newFakeFetcher(map[string]string{
		"/index.xml": buildSitemapIndex("/blog.xml", "/pages.xml", "/index.xml", "/products.xml"),
		"/products.xml": buildURLSet(
			"/fr/kettle", "/kettle#top", "/kettle", "https://other.example/mug", "/products/basket", "/kettle.jpg",
			"mailto:a@marsh.example", "/cart", "/de/Warenkorb/", "/my-account/orders", "/login.php",
			"/kettle?add-to-cart=3", "/index.php?route=checkout/cart",
		),
		"/pages.xml": buildURLSet("/", "/about", "https://WWW.marsh.example:443/p/mug"),
	})

	listing, err := fetcher.runDiscovery(t, testOrigin+"/index.xml")
	if err != nil || listing.IncompleteErr != nil {
		t.Fatal(err, listing.IncompleteErr)
	}

	expectedPaths := []string{"/kettle", "/products/basket", "https://www.marsh.example/p/mug", "/fr/kettle", "/about"}
	if got := listPaths(listing); !slices.Equal(got, expectedPaths) {
		t.Errorf("got pages %q, expected %q", got, expectedPaths)
	}

	expectedRequests := []string{"/index.xml", "/products.xml", "/pages.xml"}
	if !slices.Equal(fetcher.requestedPaths, expectedRequests) {
		t.Errorf("got requests %q, expected %q", fetcher.requestedPaths, expectedRequests)
	}
}

func TestDiscoverReportsIncompleteListingCause(t *testing.T) {
	manyPaths := make([]string, 3*maxSitemaps)
	for i := range manyPaths {
		manyPaths[i] = fmt.Sprintf("/%d.xml", i)
	}

	for expectedMessage, testCase := range map[string]struct {
		secondSitemap   string
		lookupOtherBody func(path string) string
	}{
		"does not exist":    {secondSitemap: ""},
		"is truncated":      {secondSitemap: "<urlset><url>"},
		"bot check":         {secondSitemap: "<title>Just a moment...</title>"},
		"not this shop":     {secondSitemap: buildSitemapIndex("https://other.example/s.xml")},
		"nested":            {buildSitemapIndex("/x.xml"), func(path string) string { return buildSitemapIndex("/x" + path) }},
		"sitemaps that are": {buildSitemapIndex(manyPaths...), func(string) string { return buildURLSet("/kettle") }},
	} {
		bodies := map[string]string{
			"/sitemap.xml": buildSitemapIndex("/a.xml", "/b.xml"),
			"/a.xml":       buildURLSet("/kettle"),
			"/b.xml":       testCase.secondSitemap,
		}

		fetcher := &fakeFetcher{lookupBody: func(path string) string {
			if body, ok := bodies[path]; ok {
				return body
			}

			return testCase.lookupOtherBody(path)
		}}

		listing, err := fetcher.runDiscovery(t)
		if err != nil || len(listing.Pages) != 1 || len(fetcher.requestedPaths) > maxSitemaps {
			t.Errorf("%s: got %d pages, %d requests and error %v, expected 1 page and at most %d requests",
				expectedMessage, len(listing.Pages), len(fetcher.requestedPaths), err, maxSitemaps)
		}

		if !strings.Contains(fmt.Sprint(listing.IncompleteErr), expectedMessage) {
			t.Errorf("got IncompleteErr %v, expected %q", listing.IncompleteErr, expectedMessage)
		}
	}
}

func TestDiscoverEnforcesURLByteLimit(t *testing.T) {
	var body strings.Builder
	for i := range maxTotalURLBytes/2000 + 1 {
		fmt.Fprintf(&body, "%s/%02000d\n", testOrigin, i)
	}

	listing, err := newFakeFetcher(map[string]string{"/sitemap.xml": body.String()}).runDiscovery(t)
	if err != nil || !strings.Contains(fmt.Sprint(listing.IncompleteErr), "more pages") {
		t.Errorf("got IncompleteErr %v and error %v, expected only the page limit", listing.IncompleteErr, err)
	}
}

func TestDiscoverFallsBackToDefaultSitemapURL(t *testing.T) {
	listing, err := newFakeFetcher(map[string]string{"/sitemap.xml": buildURLSet("/kettle")}).runDiscovery(t, "/old.xml")
	if err != nil || listing.IncompleteErr != nil || len(listing.Pages) != 1 {
		t.Errorf("got %+v and error %v, expected a complete listing of 1 page", listing, err)
	}

	_, err = newFakeFetcher(nil).runDiscovery(t)
	if !platform.HasCause(err, platform.CauseNotFound) {
		t.Errorf("without sitemaps: got error %v, expected CauseNotFound", err)
	}
}

func TestFeedSupplementsSitemapAndIsIncompleteAlone(t *testing.T) {
	bodies := map[string]string{
		"/sitemap.rss": "<rss><channel><item><link>/mug</link></item></channel></rss>",
		"/all.xml":     buildURLSet("/kettle"),
	}

	listing, err := newFakeFetcher(bodies).runDiscovery(t, "/sitemap.rss", "/all.xml")
	if err != nil || listing.IncompleteErr != nil || !slices.Equal(listPaths(listing), []string{"/mug", "/kettle"}) {
		t.Errorf("feed and sitemap: got %+v and error %v, expected a complete listing of /mug and /kettle", listing, err)
	}

	listing, err = newFakeFetcher(bodies).runDiscovery(t, "/sitemap.rss")
	if err != nil || listing.IncompleteErr == nil || len(listing.Pages) != 1 {
		t.Errorf("only a feed: got %+v and error %v, expected an incomplete listing of 1 page", listing, err)
	}
}

func TestDiscoverTriesDefaultPathsOfPlatform(t *testing.T) {
	bodies := map[string]string{
		"/xmlsitemap.php":               buildSitemapIndex("/xmlsitemap.php?type=products"),
		"/xmlsitemap.php?type=products": buildURLSet("/kettle"),
		"/xml/sitemap_product_1.xml":    buildURLSet("/urun/a"),
		"/xml/sitemap_product_2.xml":    buildURLSet("/urun/b"),
	}

	for platformName, expected := range map[string]struct{ pages, requests string }{
		"bigcommerce": {"/kettle", "/sitemap.xml /xmlsitemap.php /xmlsitemap.php?type=products"},
		"ideasoft":    {"/urun/a /urun/b", "/sitemap.xml /xml/sitemap_product_1.xml /xml/sitemap_product_2.xml /xml/sitemap_product_3.xml"},
		"ticimax":     {"", "/sitemap.xml /sitemap/products/0.xml"},
		"":            {"", "/sitemap.xml"},
	} {
		fetcher := newFakeFetcher(bodies)
		fetcher.platformName = platformName

		listing, err := fetcher.runDiscovery(t)
		pages := strings.Join(listPaths(listing), " ")
		requests := strings.Join(fetcher.requestedPaths, " ")

		if pages != expected.pages || requests != expected.requests {
			t.Errorf("%q: got pages %q after requests %q, expected %+v", platformName, pages, requests, expected)
		}

		if listing.IncompleteErr != nil || platform.HasCause(err, platform.CauseNotFound) != (pages == "") {
			t.Errorf("%q: got error %v and IncompleteErr %v with pages %q", platformName, err, listing.IncompleteErr, pages)
		}
	}
}

func TestDiscoverLimitsNumberedParts(t *testing.T) {
	fetcher := &fakeFetcher{platformName: "ticimax", lookupBody: func(path string) string {
		if path == "/sitemap.xml" {
			return ""
		}

		return buildURLSet(strings.TrimSuffix(path, ".xml"))
	}}

	listing, err := fetcher.runDiscovery(t)
	if err != nil || listing.IncompleteErr == nil || len(fetcher.requestedPaths) != maxSitemaps {
		t.Errorf("got error %v and IncompleteErr %v after %d requests, expected an incomplete listing after %d",
			err, listing.IncompleteErr, len(fetcher.requestedPaths), maxSitemaps)
	}
}
