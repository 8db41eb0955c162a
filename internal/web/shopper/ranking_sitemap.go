package shopper

import (
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
)

const (
	maxURLsPerSitemap = 50_000 // the limit of sitemaps.org

	// With one product, a brand's page for a category adds nothing to that product's page.
	minProductsPerBrandCategoryPage = 2
)

// listBrandSitemaps returns the sitemap of the brands' pages, and one for each site category with its brands' pages.
func (r *pageRequest) listBrandSitemaps() ([]sitemapEntry, error) {
	counts, err := r.loadMarketOverview()
	if err != nil {
		return nil, err
	}

	sitemaps := []sitemapEntry{{URL: r.BuildAbsoluteURL("/sitemap-brands.xml")}}
	for _, value := range r.selectSiteCategories(counts.Facets) {
		sitemaps = append(sitemaps, sitemapEntry{URL: r.BuildAbsoluteURL("/sitemap-brands.xml?category=" + url.QueryEscape(value.Value))})
	}

	return sitemaps, nil
}

// loadMarketOverview returns the overview of the market that a visitor without a cookie sees.
func (r *pageRequest) loadMarketOverview() (catalogOverview, error) {
	query, _ := r.buildMarketQuery()

	return r.loadOverview(query)
}

// serveBrandSitemap lists the pages of the most frequent brands, or with the category parameter their pages for that category.
func (r *pageRequest) serveBrandSitemap() error {
	query, _ := r.buildMarketQuery()
	query.AllFacetValues = true

	// Each sitemap lists the page that links to its others, so that none is empty.
	indexPath := "/brands"
	siteCategory := r.resolveSiteCategory(r.pageURL.Get("category"))

	if siteCategory != "" {
		query.Categories = []string{siteCategory}
		indexPath = r.buildCategoryLink(siteCategory).Page
	} else if r.pageURL.Has("category") {
		return apperr.NotFound
	}

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	pages := r.appendSitemapEntries(nil, indexPath, time.Time{})

	for _, brand := range overview.Facets.Brands {
		if len(pages)+len(r.Site.Languages) > maxURLsPerSitemap {
			break
		}

		if siteCategory == "" {
			pages = r.appendSitemapEntries(pages, buildBrandPath(brand.Value), time.Time{})
		} else if brand.Count >= minProductsPerBrandCategoryPage {
			pages = r.appendSitemapEntries(pages, buildBrandCategoryPath(brand.Value, siteCategory), time.Time{})
		}
	}

	return r.sendSitemap("urlset", sitemapDocument{Pages: pages})
}
