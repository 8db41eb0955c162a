package hostile

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// RedirectLoop redirects every request to a new URL, indefinitely.
func RedirectLoop() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hop, _ := strconv.Atoi(r.URL.Query().Get("hop"))
		http.Redirect(w, r, fmt.Sprint(r.URL.EscapedPath(), "?hop=", hop+1), http.StatusFound)
	})
}

// SitemapLoop serves a sitemap index that lists the HTTPS URLs of itself and of another such index, but no page.
func SitemapLoop() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		part, _ := strconv.Atoi(r.URL.Query().Get("part"))
		w.Header().Set("Content-Type", xmlContentType)

		_, _ = fmt.Fprintf(w, `<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>%s</loc></sitemap><sitemap><loc>%[1]s?part=%d</loc></sitemap>
</sitemapindex>`, "https://"+r.Host+r.URL.EscapedPath(), part+1)
	})
}

// IgnorePageParameter makes shop respond with its first page, regardless of the page parameter.
func IgnorePageParameter(shop http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		firstPageRequest := r.Clone(r.Context())
		query := r.URL.Query()
		query.Del("page")
		firstPageRequest.URL.RawQuery = query.Encode()
		shop.ServeHTTP(w, firstPageRequest)
	})
}

// BotChallenge serves a bot challenge page with status 200.
func BotChallenge() http.Handler {
	return fakeweb.HTML(`<!doctype html><html lang="en"><head><title>Just a moment...</title>
<meta name="robots" content="noindex,nofollow"></head><body><h1>Checking your browser</h1>
<noscript>Enable JavaScript and cookies to continue</noscript>
<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script></body></html>`)
}

// InvalidValuesShop returns a Shopify shop in which only product 1 is valid, with price 12.50. The other products have
// invalid prices, control characters in their text, or fields of the wrong type.
func InvalidValuesShop() http.Handler {
	const productFormat = `{"id":%d,"title":%s,"handle":"item-%[1]d",` +
		`"variants":[{"id":%[1]d,"title":"Default Title","available":true,"price":%[3]s}]}`

	var products []json.RawMessage
	addProduct := func(title, price string) {
		id := len(products) + 1
		products = append(products, fmt.Appendf(nil, productFormat, id, title, price))
	}

	addProduct(`"Sound"`, `"12.50"`)

	invalidPrices := []string{
		`"-5.00"`, `"99999999999999999999999999.00"`, `"1e999"`, `"NaN"`, `""`, `null`, `{"amount":[]}`, `"1.2.3"`,
	}

	for _, price := range invalidPrices {
		addProduct(`"Absurd price"`, price)
	}

	addProduct(`"\u001b[2J\u001b]0;title\u0007Bell\u0000\u202e\ud800"`, `"1.00"`)
	addProduct(`["not","a","title"]`, `"1.00"`)
	products = append(products, []byte(`{"id":1e99,"variants":"none"}`), []byte(`null`))

	return storefront.NewRawShopify(storefront.Info{Name: "Absurd"}, products)
}

// NewShops returns complete shops that each have one defect, keyed by names that are valid DNS labels.
func NewShops() map[string]http.Handler {
	const feedPath = "/products.json"
	shop := storefront.New(storefront.Info{Name: "Odd Goods"}, storefront.NewNumberedProducts(250)...)
	shopify := storefront.NewShopify(shop)
	plain := storefront.NewPlain(storefront.New(storefront.Info{Name: "Odd Goods"}))

	productWithImage := storefront.NewSimpleProduct(1, "Poster", 500)
	productWithImage.Images = []string{"/poster.png"}
	imageInfo := storefront.Info{FallbackHandler: fakeweb.Pages{"/poster.png": HugeImage(60_000)}}

	return map[string]http.Handler{
		"bomb":          overridePath(shopify, feedPath, GzipBomb(jsonContentType, mebibytesPerGibibyte)),
		"bomb-home":     overridePath(plain, "/", GzipBomb("text/html", mebibytesPerGibibyte)),
		"endless":       overridePath(shopify, feedPath, InfiniteBody(jsonContentType, `{"products":[`)),
		"trickle":       overridePath(shopify, feedPath, SlowBody(jsonContentType, time.Second)),
		"deep-json":     overridePath(shopify, feedPath, DeepJSON(excessiveNestingDepth)),
		"deep-html":     overridePath(plain, "/", DeepHTML(excessiveNestingDepth)),
		"deep-xml":      overridePath(plain, "/sitemap.xml", DeepXML(excessiveNestingDepth)),
		"huge-image":    storefront.NewShopify(storefront.New(imageInfo, productWithImage)),
		"redirect-loop": overridePath(shopify, feedPath, RedirectLoop()),
		"sitemap-loop":  overridePath(plain, "/sitemap.xml", SitemapLoop()),
		"same-page":     IgnorePageParameter(shopify),
		"challenge":     overridePath(shopify, feedPath, BotChallenge()),
		"absurd":        InvalidValuesShop(),
	}
}

func overridePath(site http.Handler, path string, replacement http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			replacement.ServeHTTP(w, r)
			return
		}

		site.ServeHTTP(w, r)
	})
}
