package storefront

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	lightspeedDefaultLimit = 12
	lightspeedMaxLimit     = 100
)

// Lightspeed is a handler that emulates a Lightspeed eCom storefront.
type Lightspeed struct {
	// IgnoresSort makes every order behave like the default one, which shifts with each request.
	IgnoresSort atomic.Bool

	shop             *Shop
	listRequestCount atomic.Int64
}

// NewLightspeed returns a handler that serves the catalog of shop.
func NewLightspeed(shop *Shop) *Lightspeed { return &Lightspeed{shop: shop} }

func (l *Lightspeed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shopTheme := theme{
		snapshot:        l.shop.snapshot(),
		Origin:          getRequestOrigin(r),
		productPrefix:   "/",
		productSuffix:   ".html",
		Head:            `<link rel="stylesheet" href="https://cdn.webshopapp.com/shops/1/themes/1/assets/style.css">`,
		sitemapPath:     "/sitemap.xml",
		disallowedPaths: []string{"/admin", "/account/", "/cart/", "/compare/", "/checkout/"},
	}

	isJSON := r.URL.Query().Get("format") == "json"
	index := slices.IndexFunc(shopTheme.products, func(product Product) bool { return r.URL.Path == "/"+product.Handle+".html" })
	body := jsonObject{"shop": jsonObject{"currency": strings.ToLower(shopTheme.Currency)}}

	switch {
	case isJSON && strings.HasPrefix(r.URL.Path, "/collection/"):
		body["collection"] = l.buildCollection(r, shopTheme.products)
	case isJSON && index >= 0:
		body["product"] = buildLightspeedProduct(shopTheme.products[index])
	default:
		shopTheme.ServeHTTP(w, r)
		return
	}

	writeJSON(w, r, http.StatusOK, body)
}

func (l *Lightspeed) buildCollection(r *http.Request, products []Product) jsonObject {
	const shiftPerRequest = 7

	products = slices.Clone(products)
	slices.Reverse(products)

	if len(products) > 0 && (r.URL.Query().Get("sort") != "newest" || l.IgnoresSort.Load()) {
		start := len(products) - int(l.listRequestCount.Add(1))*shiftPerRequest%len(products)
		products = slices.Concat(products[start:], products[:start])
	}

	page := 1
	_, _ = fmt.Sscanf(r.URL.Path, "/collection/page%d.html", &page) // the first page has no number

	limit := min(parsePositiveParameter(r.URL.Query(), "limit", lightspeedDefaultLimit), lightspeedMaxLimit)
	start, end := computePageBounds(len(products), max(page, 1), limit)
	entries := jsonObject{}

	for _, product := range products[start:end] {
		variant := product.Variants[0]

		entry := buildLightspeedVariant(product, variant)
		entry["variant"] = entry["title"]
		entry["vid"] = variant.ID
		entry["id"] = product.ID
		entry["title"] = product.Title
		entry["url"] = product.Handle + ".html"
		entry["available"] = !variant.SoldOut
		entry["brand"] = false

		if product.Brand != "" {
			entry["brand"] = jsonObject{"title": product.Brand}
		}

		entries[fmt.Sprint(product.ID)] = entry
	}

	return jsonObject{"count": len(products), "pages": (len(products) + limit - 1) / limit, "products": entries}
}

func buildLightspeedProduct(product Product) jsonObject {
	page := jsonObject{"id": product.ID, "content": product.Description, "variants": false}
	if len(product.Variants) == 1 {
		return page
	}

	variants := jsonObject{}

	for _, variant := range product.Variants {
		entry := buildLightspeedVariant(product, variant)
		entry["stock"] = jsonObject{"available": !variant.SoldOut, "on_stock": !variant.SoldOut && !variant.Backorder}
		variants[fmt.Sprint(variant.ID)] = entry
	}

	page["variants"] = variants

	return page
}

func buildLightspeedVariant(product Product, variant Variant) jsonObject {
	var selections []string
	for i, value := range variant.Values {
		selections = append(selections, product.Options[i]+" : "+value)
	}

	return jsonObject{
		"id":    variant.ID,
		"title": cmp.Or(strings.Join(selections, ","), "Default"),
		"sku":   variant.SKU,
		"ean":   variant.GTIN,
		"price": jsonObject{"price_incl": formatNumber(variant.Price), "price_old_incl": formatNumber(variant.CompareAtPrice)},
	}
}
