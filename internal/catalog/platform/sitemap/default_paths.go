package sitemap

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// defaultPath is where a platform keeps a sitemap that robots.txt may not name.
type defaultPath struct {
	path        string // with partPlaceholder if the sitemap has numbered parts
	firstNumber int
}

const partPlaceholder = "{n}"

var defaultPathsByPlatform = map[string][]defaultPath{
	"bigcommerce": {{path: "/xmlsitemap.php"}},
	"ideasoft":    {{path: "/xml/sitemap_product_{n}.xml", firstNumber: 1}},
	"ikas":        {{path: "/products.xml"}},
	"magento":     {{path: "/media/sitemap.xml"}, {path: "/pub/sitemap.xml"}},
	"prestashop":  {{path: "/1_index_sitemap.xml"}},
	"shopware":    {{path: "/sitemap_index.xml"}},
	"ticimax":     {{path: "/sitemap/products/{n}.xml"}},
	"wix":         {{path: "/store-products-sitemap.xml"}},
}

// readDefaultSitemaps tries /sitemap.xml and the platform's paths, until one has pages or fails although it exists.
func (d *discovery) readDefaultSitemaps(ctx context.Context, root *url.URL, platformName string) {
	for _, candidate := range slices.Concat([]defaultPath{{path: "/sitemap.xml"}}, defaultPathsByPlatform[platformName]) {
		if d.hasNonFeedPages || d.hasErrorOtherThanNotFound() {
			return
		}

		if strings.Contains(candidate.path, partPlaceholder) {
			d.readNumberedParts(ctx, root, candidate)
		} else {
			d.readDefaultSitemap(ctx, resolveHTTPURL(root, candidate.path))
		}
	}
}

// readDefaultSitemap replaces the error of an earlier sitemap that was not found, unless sitemapURL was already read.
func (d *discovery) readDefaultSitemap(ctx context.Context, sitemapURL *url.URL) {
	d.enqueue(sitemapURL, 0)

	if len(d.queue) > 0 {
		d.IncompleteErr = nil
		d.drainQueue(ctx)
	}
}

// readNumberedParts stops at the first part that adds no page. That this part does not exist is no error.
func (d *discovery) readNumberedParts(ctx context.Context, root *url.URL, candidate defaultPath) {
	for number := candidate.firstNumber; ; number++ {
		pageCount := len(d.Pages)
		d.readDefaultSitemap(ctx, resolveHTTPURL(root, strings.Replace(candidate.path, partPlaceholder, strconv.Itoa(number), 1)))

		if d.hasErrorOtherThanNotFound() {
			return
		}

		if len(d.Pages) == pageCount {
			d.IncompleteErr = nil
			return
		}
	}
}
