package crawl

import (
	"context"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// redirectRecorder is a platform.Fetcher that records whether a catalog page was redirected temporarily.
type redirectRecorder struct {
	platform.Fetcher

	hasTemporaryRedirect bool
}

// Get implements platform.Fetcher.
func (f *redirectRecorder) Get(ctx context.Context, target *url.URL, resourceType policy.ResourceType) (*platform.Response, error) {
	return f.GetIfModified(ctx, target, resourceType, httpcache.Validator{})
}

// GetIfModified implements platform.Fetcher.
func (f *redirectRecorder) GetIfModified(
	ctx context.Context, target *url.URL, resourceType policy.ResourceType, validator httpcache.Validator,
) (*platform.Response, error) {
	response, err := f.Fetcher.GetIfModified(ctx, target, resourceType, validator)
	if err == nil && resourceType.Name == policy.CatalogPage.Name && response.TemporaryRedirectURL != nil {
		f.hasTemporaryRedirect = true
	}

	return response, err
}

// selectPermanentRoot returns finalRoot, the root after redirects, unless it is nil or a redirect was temporary.
func (f *redirectRecorder) selectPermanentRoot(requestedRoot, finalRoot *url.URL) *url.URL {
	if f.hasTemporaryRedirect || finalRoot == nil {
		return requestedRoot
	}

	return finalRoot
}

// recordCatalogRoot sets the root at which the next crawl starts. If root may depend on a temporary redirect of the
// home page, the next crawl requests that page again instead.
func (r *crawlRun) recordCatalogRoot(adapter platform.Adapter, root *url.URL) {
	r.state.CatalogRoot = root.String()
	r.state.IsRootPermanent = r.homeRedirectURL == nil || isSameURL(root, adapter.GuessRoot(r.homeRedirectURL))
}

// tryDefaultRoot reads the catalog at the default root of probe.adapter, if the stored probe.root is another one.
// A redirect may have led to that root, and a home page that shows no platform cannot confirm it.
// It returns false if the stored root is still needed.
func (r *crawlRun) tryDefaultRoot(ctx context.Context, probe *homeProbe, startURL *url.URL) (bool, error) {
	if probe.adapter == nil {
		return false, nil
	}

	defaultRoot := probe.adapter.GuessRoot(probe.origin)
	directory := getSubdirectory(startURL)
	isInSubdirectory := directory != "" && strings.HasPrefix(probe.root.Path, "/"+directory+"/")

	if defaultRoot == nil || isInSubdirectory || isSameURL(probe.root, defaultRoot) {
		return false, nil
	}

	err := r.runAdapter(ctx, probe.adapter, r.newShopFetcher(), defaultRoot, probe.response)

	return err == nil || r.products.seenCount() > 0, err
}

// getSubdirectory returns the first path segment of startURL, or "" if that is a file name.
func getSubdirectory(startURL *url.URL) string {
	directory, _, _ := strings.Cut(strings.TrimPrefix(startURL.Path, "/"), "/")
	if strings.Contains(directory, ".") {
		return ""
	}

	return directory
}

func isSameURL(target, other *url.URL) bool { return other != nil && target.String() == other.String() }
