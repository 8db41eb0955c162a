package storefront

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	shopifyDefaultLimit = 30
	shopifyMaxLimit     = 250
	shopifyMaxProducts  = 25_000
	shopifyTimeLayout   = "2006-01-02T15:04:05-07:00"
)

// Shopify is a handler that emulates a Shopify storefront. Set its non-atomic fields before the first request.
type Shopify struct {
	// Markets maps a ?country= value to the market that prices are converted to.
	Markets map[string]Market
	// PageCountry and FeedCountry are the default markets of the pages and of the feed, for requests without ?country=.
	PageCountry, FeedCountry string
	// NoCookie, NoMeta and NoPageCurrency each disable one source of the currency.
	NoCookie, NoMeta, NoPageCurrency bool
	// Headless makes the feed respond with status 404.
	Headless bool
	// ETags makes the feed respond with status 304 to conditional requests while the catalog is unchanged.
	ETags bool
	// Locked enables the storefront password page.
	Locked atomic.Bool

	shop          *Shop
	rawProducts   []json.RawMessage
	lastTimestamp atomic.Int64
}

// A Market is a currency and its exchange rate: the amount that equals one unit of the shop's currency.
type Market struct {
	Currency string
	Rate     float64
}

// ConvertAmount converts an amount in the shop's currency to that of the market.
func (m Market) ConvertAmount(amount int64) int64 { return int64(math.Round(float64(amount) * m.Rate)) }

// NewShopify returns a handler that serves the catalog of shop.
func NewShopify(shop *Shop) *Shopify { return &Shopify{shop: shop} }

// NewRawShopify returns a handler whose products.json lists products in the given order, and that has no product pages.
// The entries are served unmodified except for updated_at, and need not be valid JSON.
func NewRawShopify(info Info, products []json.RawMessage) *Shopify {
	return &Shopify{shop: New(info), rawProducts: products}
}

func (s *Shopify) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Powered-By", "Shopify")

	collectionHandle, isFeed := parseFeedPath(r.URL.Path)
	isLocked := s.Locked.Load() && r.URL.Path != "/robots.txt"

	switch {
	case isLocked && r.URL.Path == "/password":
		s.buildTheme(r).renderPage(w, r, "password", pageData{})
	case isLocked && isFeed:
		w.WriteHeader(http.StatusUnauthorized)
	case isLocked:
		http.Redirect(w, r, getRequestOrigin(r)+"/password", http.StatusFound)
	case isFeed && !s.Headless:
		s.serveFeed(w, r, collectionHandle)
	case r.URL.Path == "/collections.json" && !s.Headless:
		s.serveCollectionList(w, r)
	case r.URL.Path == "/meta.json" && !s.NoMeta:
		s.serveMeta(w, r)
	case strings.HasPrefix(r.URL.Path, "/products/") && strings.HasSuffix(r.URL.Path, ".json") && !s.Headless:
		s.serveProductJSON(w, r)
	default:
		s.buildTheme(r).ServeHTTP(w, r)
	}
}

// convertToMarket returns a snapshot with prices converted to the request's market, and the exchange rate.
func (s *Shopify) convertToMarket(r *http.Request, defaultCountry string) (snapshot, float64) {
	shop := s.shop.snapshot()
	market, exists := s.Markets[cmp.Or(r.URL.Query().Get("country"), defaultCountry)]
	if !exists {
		return shop, 1
	}

	shop.Currency = market.Currency
	shop.products = slices.Clone(shop.products)

	for i := range shop.products {
		variants := slices.Clone(shop.products[i].Variants)
		for j, variant := range variants {
			variants[j].Price = market.ConvertAmount(variant.Price)
			variants[j].CompareAtPrice = market.ConvertAmount(variant.CompareAtPrice)
		}

		shop.products[i].Variants = variants
	}

	return shop, market.Rate
}

func (s *Shopify) buildTheme(r *http.Request) theme {
	shop, rate := s.convertToMarket(r, s.PageCountry)
	script := fmt.Sprintf("var Shopify = Shopify || {};\nShopify.shop = %q;\nShopify.locale = %q;\nShopify.country = %q;\n",
		buildMyshopifyDomain(shop.Info), shop.Language, cmp.Or(s.PageCountry, shop.Country))

	if !s.NoPageCurrency {
		rateText := strconv.FormatFloat(rate, 'f', -1, 64)
		if !strings.Contains(rateText, ".") {
			rateText += ".0"
		}

		script += fmt.Sprintf("Shopify.currency = {\"active\":%q,\"rate\":%q};\n", shop.Currency, rateText)
	}

	script += `Shopify.theme = {"name":"Dawn","role":"main"};`

	return theme{
		snapshot:        shop,
		Origin:          getRequestOrigin(r),
		productPrefix:   "/products/",
		sitemapPath:     "/sitemap.xml",
		disallowedPaths: []string{"/admin", "/cart", "/checkout", "/orders", "/account", "/search", "/collections/*sort_by*"},
		Head:            `<link rel="stylesheet" href="/cdn/shop/t/1/assets/base.css">` + "\n<script>" + script + "</script>",
	}
}

func buildMyshopifyDomain(info Info) string {
	return cmp.Or(Slugify(info.Name), "shop") + ".myshopify.example"
}

func (s *Shopify) serveMeta(w http.ResponseWriter, r *http.Request) {
	shop := s.shop.snapshot()
	body := encodeJSON(jsonObject{
		"name":                     shop.Name,
		"description":              shop.Description,
		"country":                  shop.Country,
		"currency":                 shop.Currency,
		"domain":                   r.Host,
		"url":                      getRequestOrigin(r),
		"myshopify_domain":         buildMyshopifyDomain(shop.Info),
		"money_format":             getCurrencySymbol(shop.Currency) + "{{amount}}",
		"published_products_count": len(shop.products) + len(s.rawProducts),
	})

	writeResponse(w, r, http.StatusOK, jsonContentType, body)
}

func (s *Shopify) serveFeed(w http.ResponseWriter, r *http.Request, collectionHandle string) {
	limit := min(parsePositiveParameter(r.URL.Query(), "limit", shopifyDefaultLimit), shopifyMaxLimit)
	page := parsePositiveParameter(r.URL.Query(), "page", 1)
	if page*limit > shopifyMaxProducts {
		body := encodeJSON(jsonObject{"errors": "Page * Limit exceeds the 25000 limit."})
		writeResponse(w, r, http.StatusBadRequest, jsonContentType, body)

		return
	}

	shop, _ := s.convertToMarket(r, s.FeedCountry)
	if !s.NoCookie {
		http.SetCookie(w, &http.Cookie{Name: "cart_currency", Value: shop.Currency, Path: "/", SameSite: http.SameSiteLaxMode})
	}

	if s.ETags {
		etag := fmt.Sprintf(`W/"page_cache:%d:%d:%d:%s"`, shop.version, limit, page, shop.Currency)
		w.Header().Set("ETag", etag)

		if r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}

	shop.products = filterByCollection(shop.products, collectionHandle)

	var entries [][]byte
	timestamp := s.nextTimestamp()

	start, end := computePageBounds(len(s.rawProducts), page, limit)
	for _, rawProduct := range s.rawProducts[start:end] {
		entries = append(entries, replaceUpdatedAt(rawProduct, timestamp))
	}

	// The feed lists the newest product first.
	start, end = computePageBounds(len(shop.products), page, limit)
	for i := start; i < end; i++ {
		product := shop.products[len(shop.products)-1-i]
		entry := newShopifyProduct(product, getRequestOrigin(r), timestamp)
		entries = append(entries, encodeJSON(entry))
	}

	body := fmt.Appendf(nil, `{"products":%s}`, encodeJSONArray(entries))
	writeResponse(w, r, http.StatusOK, jsonContentType, body)
}

// serveProductJSON serves /products/HANDLE.json, whose variants name their currency, in the market of the feed.
func (s *Shopify) serveProductJSON(w http.ResponseWriter, r *http.Request) {
	shop, _ := s.convertToMarket(r, s.FeedCountry)

	index := slices.IndexFunc(shop.products, func(product Product) bool { return r.URL.Path == "/products/"+product.Handle+".json" })
	if index < 0 {
		http.NotFound(w, r)
		return
	}

	entry := newShopifyProduct(shop.products[index], getRequestOrigin(r), s.nextTimestamp())
	for i := range entry.Variants {
		entry.Variants[i].PriceCurrency = shop.Currency
	}

	writeResponse(w, r, http.StatusOK, jsonContentType, encodeJSON(jsonObject{"product": entry}))
}

// nextTimestamp returns the current time, incremented if necessary so that each response has a unique timestamp.
func (s *Shopify) nextTimestamp() string {
	for {
		last := s.lastTimestamp.Load()
		next := max(time.Now().Unix(), last+1)
		if s.lastTimestamp.CompareAndSwap(last, next) {
			return time.Unix(next, 0).UTC().Format(shopifyTimeLayout)
		}
	}
}

// replaceUpdatedAt replaces the updated_at value that a product shares with its variants. Images keep their own values.
func replaceUpdatedAt(entry []byte, timestamp string) []byte {
	const key = `"updated_at"`
	_, afterKey, _ := bytes.Cut(entry, []byte(key))

	parts := bytes.SplitN(afterKey, []byte(`"`), 3)
	if len(parts) < 3 || string(bytes.TrimSpace(parts[0])) != ":" {
		return entry
	}

	prefix := key + string(parts[0]) + `"`
	oldField := prefix + string(parts[1]) + `"`
	newField := prefix + timestamp + `"`

	return bytes.ReplaceAll(entry, []byte(oldField), []byte(newField))
}
