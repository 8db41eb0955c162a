package storefront

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	vtexMaxPageSize = 50
	vtexWindowSize  = 2500
)

// VTEX is a handler that emulates a VTEX storefront. A product's Category is a path such as "Drinks/Tea".
// Set its fields before the first request.
type VTEX struct {
	// NoSegment leaves the home page as the only source of the currency.
	NoSegment bool

	shop *Shop
}

// NewVTEX returns a handler that serves the catalog of shop.
func NewVTEX(shop *Shop) *VTEX { return &VTEX{shop: shop} }

func (v *VTEX) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shopTheme := theme{
		snapshot:        v.shop.snapshot(),
		Origin:          getRequestOrigin(r),
		productPrefix:   "/",
		productSuffix:   "/p",
		sitemapPath:     "/sitemap.xml",
		disallowedPaths: []string{"/account", "/login", "/checkout"},
	}

	shopTheme.Head = fmt.Sprintf(`<script>__RUNTIME__ = {"culture":{"currency":%q}}</script>`, shopTheme.Currency)
	w.Header().Set("X-Vtex-Router-Version", "9")

	switch {
	case r.URL.Path == "/api/segments" && !v.NoSegment:
		writeJSON(w, r, http.StatusOK, jsonObject{"channel": "1", "currencyCode": shopTheme.Currency})
	case strings.HasPrefix(r.URL.Path, "/api/catalog_system/pub/category/tree/"):
		tree, _ := buildVTEXCategories(shopTheme.products)
		writeJSON(w, r, http.StatusOK, tree.Children)
	case r.URL.Path == "/api/catalog_system/pub/products/search":
		serveVTEXSearch(w, r, shopTheme.products)
	default:
		shopTheme.ServeHTTP(w, r)
	}
}

type vtexCategory struct {
	ID       int             `json:"id"`
	Name     string          `json:"name"`
	Children []*vtexCategory `json:"children"`
}

// buildVTEXCategories returns the category tree, and the ID path of each product's category, such as "/1/2/".
func buildVTEXCategories(products []Product) (*vtexCategory, map[string]string) {
	root := &vtexCategory{Children: []*vtexCategory{}}
	idPaths := map[string]string{"": "/"}
	lastID := 0

	for _, product := range products {
		if idPaths[product.Category] != "" {
			continue
		}

		parent := root
		idPath := "/"

		for name := range strings.SplitSeq(product.Category, "/") {
			index := slices.IndexFunc(parent.Children, func(child *vtexCategory) bool { return child.Name == name })
			if index < 0 {
				lastID++
				index = len(parent.Children)
				parent.Children = append(parent.Children, &vtexCategory{ID: lastID, Name: name})
			}

			parent = parent.Children[index]
			idPath += fmt.Sprint(parent.ID, "/")
		}

		idPaths[product.Category] = idPath
	}

	return root, idPaths
}

func serveVTEXSearch(w http.ResponseWriter, r *http.Request, products []Product) {
	query := r.URL.Query()
	first := parsePositiveParameter(query, "_from", 0)
	last := parsePositiveParameter(query, "_to", first+9)

	if last < first || last-first >= vtexMaxPageSize || last > vtexWindowSize {
		writeJSON(w, r, http.StatusBadRequest, "Parameters _from and _to are out of range.")
		return
	}

	_, idPaths := buildVTEXCategories(products)
	categoryPath := strings.TrimPrefix(query.Get("fq"), "C:")

	products = slices.DeleteFunc(slices.Clone(products), func(product Product) bool {
		return !strings.HasPrefix(idPaths[product.Category], categoryPath)
	})

	slices.SortStableFunc(products, func(a, b Product) int { return cmp.Compare(a.Title, b.Title) })

	if query.Get("O") == "OrderByNameDESC" {
		slices.Reverse(products)
	}

	entries := []jsonObject{}
	for _, product := range products[min(first, len(products)):min(last+1, len(products))] {
		entries = append(entries, buildVTEXProduct(product))
	}

	status := http.StatusOK
	if len(entries) < len(products) {
		status = http.StatusPartialContent
	}

	w.Header().Set("Resources", fmt.Sprintf("%d-%d/%d", first, last, len(products)))
	writeJSON(w, r, status, entries)
}

func buildVTEXProduct(product Product) jsonObject {
	var items []jsonObject

	for _, variant := range product.Variants {
		offer := jsonObject{
			"Price":           formatNumber(variant.Price),
			"ListPrice":       formatNumber(max(variant.Price, variant.CompareAtPrice)),
			"IsAvailable":     !variant.SoldOut,
			"PriceValidUntil": time.Now().AddDate(1, 0, 0), // changes in every response
		}

		item := jsonObject{
			"itemId":      fmt.Sprint(variant.ID),
			"name":        product.Title,
			"ean":         variant.GTIN,
			"referenceId": []jsonObject{{"Key": "RefId", "Value": variant.SKU}},
			"variations":  product.Options,
			"sellers":     []jsonObject{{"sellerDefault": true, "commertialOffer": offer}}, // as VTEX spells it
		}

		for i, value := range variant.Values {
			item[product.Options[i]] = []string{value}
		}

		items = append(items, item)
	}

	return jsonObject{
		"productId":   fmt.Sprint(product.ID),
		"productName": product.Title,
		"brand":       product.Brand,
		"linkText":    product.Handle,
		"description": product.Description,
		"categories":  []string{"/" + product.Category + "/"},
		"items":       items,
	}
}
