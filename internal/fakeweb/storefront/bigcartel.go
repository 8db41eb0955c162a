package storefront

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// BigCartel is a handler that emulates a Big Cartel storefront. Set its fields before the first request.
type BigCartel struct {
	// PageSize divides the list into pages. If it is 0, every page has all products.
	PageSize int

	shop *Shop
}

// NewBigCartel returns a handler that serves the catalog of shop.
func NewBigCartel(shop *Shop) *BigCartel { return &BigCartel{shop: shop} }

func (b *BigCartel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shopTheme := theme{
		snapshot:        b.shop.snapshot(),
		Origin:          getRequestOrigin(r),
		productPrefix:   "/product/",
		sitemapPath:     "/sitemap.xml",
		disallowedPaths: []string{"/admin", "/cart", "/checkout"},
	}

	shopTheme.Head = fmt.Sprintf(`<meta name="generator" content="Big Cartel"><script>bigcartel.account.currency = %q</script>`, shopTheme.Currency)

	if r.URL.Path != "/products.json" {
		shopTheme.ServeHTTP(w, r)
		return
	}

	products := slices.Clone(shopTheme.products)
	slices.Reverse(products)

	start := 0
	end := len(products)

	if b.PageSize > 0 {
		start, end = computePageBounds(len(products), parsePositiveParameter(r.URL.Query(), "page", 1), b.PageSize)
	}

	entries := []jsonObject{}
	for i := start; i < end; i++ {
		entries = append(entries, buildBigCartelProduct(products[i], i+1))
	}

	writeJSON(w, r, http.StatusOK, entries)
}

func buildBigCartelProduct(product Product, position int) jsonObject {
	var options, images []jsonObject

	status := "sold-out"

	for _, variant := range product.Variants {
		options = append(options, jsonObject{
			"id":       variant.ID,
			"name":     cmp.Or(strings.Join(variant.Values, " / "), product.Title),
			"price":    formatNumber(variant.Price),
			"sold_out": variant.SoldOut,
		})

		if !variant.SoldOut {
			status = "active"
		}
	}

	for _, link := range product.Images {
		images = append(images, jsonObject{"url": link})
	}

	return jsonObject{
		"id":                      product.ID,
		"name":                    product.Title,
		"position":                position,
		"url":                     "/product/" + product.Handle,
		"status":                  status,
		"has_password_protection": product.Protected,
		"description":             product.Description,
		"price":                   formatNumber(product.Variants[0].Price),
		"images":                  images,
		"categories":              []jsonObject{{"name": product.Category}},
		"options":                 options,
	}
}
