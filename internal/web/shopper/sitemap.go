package shopper

import (
	"encoding/xml"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
)

const (
	productsPerSitemap = 200    // each is loaded to check that it is public, which bounds the response time
	maxSitemaps        = 50_000 // per index, the limit of sitemaps.org
	sitemapNamespace   = "http://www.sitemaps.org/schemas/sitemap/0.9"
)

type sitemapEntry struct {
	URL          string `xml:"loc"`
	LastModified string `xml:"lastmod,omitempty"`
}

type sitemapDocument struct {
	XMLName  xml.Name
	Pages    []sitemapEntry `xml:"url"`
	Sitemaps []sitemapEntry `xml:"sitemap"`
}

func (r *pageRequest) serveRobotsText() error {
	var text strings.Builder
	text.WriteString("User-agent: *\nDisallow: /go/\n")

	// Filters and sort orders combine into more URLs than a crawler should request.
	for _, page := range []string{"/search", "/compare", "/calculator?", "/watchlist/"} {
		fmt.Fprintf(&text, "Disallow: %s\n", page)
		for _, language := range r.Site.Languages {
			fmt.Fprintf(&text, "Disallow: /%s%s\n", language, page)
		}
	}

	for _, name := range append([]string{"sort", "shipping"}, filterParameterNames...) {
		fmt.Fprintf(&text, "Disallow: /*?*%s=\n", name)
	}

	// Feeds and the API use the same parameter names. The longest matching pattern wins, so these are longer than necessary.
	text.WriteString("Allow: /*alerts/feed?*=\nAllow: /api/v1/search?*=\n")
	fmt.Fprintf(&text, "\nSitemap: %s\n", r.BuildAbsoluteURL("/sitemap.xml"))

	return r.SendBody("text/plain; charset=utf-8", []byte(text.String()))
}

func (r *pageRequest) serveSitemapIndex() error {
	shops, err := r.siteView.ListShops(r.Context())
	if err != nil {
		return err
	}

	productNumbers, err := r.siteView.ListProductNumbers(r.Context(), shops...)
	if err != nil {
		return err
	}

	brandSitemaps, err := r.listBrandSitemaps()
	if err != nil {
		return err
	}

	sitemaps := append([]sitemapEntry{{URL: r.BuildAbsoluteURL("/sitemap-pages.xml")}}, brandSitemaps...)
	for i, shop := range shops {
		for part := uint64(0); part*productsPerSitemap < productNumbers[i].GetCardinality() && len(sitemaps) < maxSitemaps; part++ {
			path := fmt.Sprintf("/sitemap-shop.xml?name=%s&part=%d", url.QueryEscape(shop.Name), part+1)
			sitemaps = append(sitemaps, sitemapEntry{URL: r.BuildAbsoluteURL(path)})
		}
	}

	return r.sendSitemap("sitemapindex", sitemapDocument{Sitemaps: sitemaps})
}

func (r *pageRequest) servePageSitemap() error {
	counts, err := r.loadMarketOverview()
	if err != nil {
		return err
	}

	var pages []sitemapEntry
	for _, page := range []string{"/", "/deals", "/categories", "/shops", "/calculator", "/about", "/bot"} {
		pages = r.appendSitemapEntries(pages, page, time.Time{})
	}

	pages = r.appendGuideSitemapEntries(pages)

	// A site category has a sitemap of its own.
	for _, category := range r.selectCategories(counts.Facets) {
		if r.resolveSiteCategory(category.Value) == "" {
			pages = r.appendSitemapEntries(pages, r.buildCategoryLink(category.Value).Page, time.Time{})
		}
	}

	return r.sendSitemap("urlset", sitemapDocument{Pages: pages})
}

func (r *pageRequest) serveShopSitemap() error {
	part, _ := strconv.Atoi(r.pageURL.Get("part"))
	shop, err := r.siteView.GetShop(r.Context(), r.pageURL.Get("name"))
	if err != nil {
		return err
	}

	productNumbers, err := r.siteView.ListProductNumbers(r.Context(), shop)
	if err != nil {
		return err
	}

	numbers := productNumbers[0].ToArray()
	partCount := (len(numbers) + productsPerSitemap - 1) / productsPerSitemap
	if part < 1 || part > partCount {
		return apperr.NotFound
	}

	numbers = numbers[(part-1)*productsPerSitemap:]
	numbers = numbers[:min(len(numbers), productsPerSitemap)]

	// Every part lists the shop's page, so that none is empty.
	pages := r.appendSitemapEntries(nil, shop.PagePath(), shop.LastCrawledAt)

	products, err := r.siteView.ListCanonicalProducts(r.Context(), roaring.BitmapOf(numbers...))
	if err != nil {
		return err
	}

	for _, product := range products {
		if !product.NotGoods {
			pages = r.appendSitemapEntries(pages, product.PagePath(), findLastChange(product))
		}
	}

	return r.sendSitemap("urlset", sitemapDocument{Pages: pages})
}

// findLastChange returns zero if the product's page also changes with the prices of other shops.
func findLastChange(product *listing.Product) time.Time {
	if slices.ContainsFunc(product.Offers, func(offer *listing.Offer) bool { return offer.MatchID != "" }) {
		return time.Time{}
	}

	return slices.MaxFunc(product.Offers, func(a, b *listing.Offer) int { return a.Since.Compare(b.Since) }).Since
}

// appendSitemapEntries adds a page in each of the site's languages.
func (r *pageRequest) appendSitemapEntries(pages []sitemapEntry, page string, modified time.Time) []sitemapEntry {
	for _, language := range r.Site.Languages {
		entry := sitemapEntry{URL: r.BuildAbsoluteURL(r.Site.LocalizePath(language, page))}
		if !modified.IsZero() {
			entry.LastModified = modified.UTC().Format(time.DateOnly)
		}

		pages = append(pages, entry)
	}

	return pages
}

func (r *pageRequest) sendSitemap(root string, content sitemapDocument) error {
	content.XMLName = xml.Name{Space: sitemapNamespace, Local: root}
	body, err := xml.Marshal(content)
	if err != nil {
		return fmt.Errorf("encode sitemap %s: %w", root, err)
	}

	r.Writer.Header().Set("Cache-Control", "max-age=3600")
	return r.SendBody("application/xml; charset=utf-8", append([]byte(xml.Header), body...))
}
