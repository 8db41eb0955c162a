// Package shopper serves the price comparison site. Package listing decides what a site may show; this package only renders it.
package shopper

import (
	"cmp"
	"embed"
	"errors"
	"html/template"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("shopper", files)

// Extensions are the parts that other features add to the site's pages. They must be set before the first request.
type Extensions struct {
	// RenderEditor returns the operator's controls for the offer on a product's page, or nothing. It may be nil.
	RenderEditor func(*httpx.Request, model.ProductKey) (template.HTML, error)
}

// Register adds the site's pages, sitemaps and robots.txt to server.
func Register(server *httpx.Server, listings *listing.Service, reports ShopReports) *Extensions {
	extensions := new(Extensions)
	feature := server.NewFeature(files, messageCatalog)
	categories := buildSiteCategories(server.Config)
	cache := new(overviewCache)

	for _, name := range []string{"deals", "categories", "shops", "calculator"} {
		feature.AddMenuLink(httpx.HeaderMenu, "/"+name, "nav."+name)
	}

	guidesByCollection := registerGuides(server, feature, categories)

	adaptHandler := func(handle func(*pageRequest) error) httpx.Handler {
		return func(r *httpx.Request) error {
			normalizeDecimalParameters(r)

			err := handle(&pageRequest{
				Request:        r,
				siteView:       listings.NewSiteView(r.Site),
				settings:       server.Config,
				pageURL:        newPageURL(r),
				siteCategories: categories[r.Site.Scope],
				overviewCache:  cache,
				guides:         guidesByCollection[r.Site.Name],
				shopReports:    reports,
				extensions:     extensions,
			})
			if errors.Is(err, apperr.NotFound) {
				return apperr.NotFound // drops the message, which is not translated and quotes the URL
			}

			return err
		}
	}

	for pattern, handle := range map[string]func(*pageRequest) error{
		"/{$}":                     (*pageRequest).showHome,
		"/search":                  (*pageRequest).showSearchResults,
		"/deals":                   (*pageRequest).showDeals,
		"/categories":              (*pageRequest).showCategories,
		"/category/{name}":         (*pageRequest).showCategoryRanking,
		"/brands":                  (*pageRequest).showBrands,
		"/brand/{name}":            (*pageRequest).showBrandRanking,
		"/brand/{name}/{category}": (*pageRequest).showBrandRanking,
		"/product/{shop}/{id}":     (*pageRequest).showProduct,
		"/compare":                 (*pageRequest).showComparison,
		"/calculator":              (*pageRequest).showCalculator,
		"/shops":                   (*pageRequest).showShops,
		"/shop/{name}":             (*pageRequest).showShop,
		"/guides":                  (*pageRequest).showGuides,
		"/guides/{name}":           (*pageRequest).showGuide,
		"/about":                   (*pageRequest).showAbout,
		"/legal/{name}":            (*pageRequest).showLegalPage,
		"/p/{slug}/{id}":           (*pageRequest).showProductGroup,
	} {
		feature.HandlePage("GET "+pattern, httpx.ReadLimits, adaptHandler(handle))
	}

	feature.Handle("GET /suggest", httpx.StaticLimits, adaptHandler((*pageRequest).serveSuggestions))
	feature.Handle("GET /robots.txt", httpx.StaticLimits, adaptHandler((*pageRequest).serveRobotsText))

	// A sitemap may list only URLs below its own directory, so all sitemaps are at the root.
	feature.Handle("GET /sitemap.xml", httpx.ReadLimits, adaptHandler((*pageRequest).serveSitemapIndex))
	feature.Handle("GET /sitemap-pages.xml", httpx.ReadLimits, adaptHandler((*pageRequest).servePageSitemap))
	feature.Handle("GET /sitemap-brands.xml", httpx.ReadLimits, adaptHandler((*pageRequest).serveBrandSitemap))
	feature.Handle("GET /sitemap-shop.xml", httpx.ReadLimits, adaptHandler((*pageRequest).serveShopSitemap))

	declareLegalPages(server)
	feature.AddMenuLink(httpx.FooterMenu, "/about", "nav.about")

	server.AddMenuLinkProvider(httpx.FooterMenu, func(r *httpx.Request) []httpx.Link {
		var links []httpx.Link
		for _, page := range server.Config.Web.SelectPages(&r.Site, r.Locale.Code) {
			links = append(links, httpx.Link{Page: "/legal/" + page.Name, Text: page.Title})
		}

		return links
	})

	return extensions
}

// pageRequest is one request for a page.
type pageRequest struct {
	*httpx.Request
	siteView       *listing.SiteView
	settings       *config.Config
	pageURL        pageURL
	siteCategories []string // defined by the site's collections, not by shops
	overviewCache  *overviewCache
	guides         siteGuides
	shopReports    ShopReports
	extensions     *Extensions
	findShopTitle  func(name string) string // created on first use
}

// optionLink is one option of a selector or a filter. Page is a path without a language prefix.
type optionLink struct {
	Page, Text string
	Count      int
	Current    bool
}

const allMarkets = httpx.AllMarkets

// applyMarket makes a page without a market switch show the selected market. A link may name one that the site lacks.
func (r *pageRequest) applyMarket() {
	for _, code := range []string{r.ResolveMarketCode(), r.pageURL.Get("market")} {
		if market, err := r.Site.ResolveMarket(code); err == nil && code != allMarkets {
			r.siteView = r.siteView.WithMarket(market)
		}
	}
}

// buildMarketQuery returns a query for product groups, restricted to the selected market, and a link for each market.
func (r *pageRequest) buildMarketQuery() (search.Query, []optionLink) {
	query := search.Query{Collapse: true}
	if len(r.Site.Markets) == 0 {
		return query, nil
	}

	selectedCode := r.ResolveMarketCode()
	baseURL := r.pageURL.withoutParameters("currency", "min_price", "max_price")
	buildLink := func(code, text string) optionLink {
		return optionLink{Page: baseURL.withParameter("market", code).String(), Text: text, Current: code == selectedCode}
	}

	var links []optionLink
	for _, market := range r.Site.Markets {
		if market.Code == selectedCode {
			query.ShopFilter = market.IncludesShop
			r.siteView = r.siteView.WithMarket(market)
		}

		links = append(links, buildLink(market.Code, market.Code))
	}

	links = append(links, buildLink(allMarkets, r.T("market.all")))
	return query, links
}

// setCanonicalPath sets the canonical path, keeping only the named parameters. The default market is omitted.
func (r *pageRequest) setCanonicalPath(names ...string) {
	canonical := r.pageURL.withOnlyParameters(names...)
	if len(r.Site.Markets) == 0 || cmp.Or(canonical.Get("market"), r.Site.Markets[0].Code) == r.Site.Markets[0].Code {
		canonical.Del("market")
	}

	r.CanonicalPath = canonical.String()
}
