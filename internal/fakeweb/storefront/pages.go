package storefront

import (
	"bytes"
	"cmp"
	_ "embed" // for the page templates
	"fmt"
	"html"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const maxHomePageProducts = 24

//go:embed pages.html
var pageTemplateSource string

var pageTemplates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"rawHTML": func(markup string) template.HTML { return template.HTML(markup) },
		"join":    strings.Join,
	}

	return template.Must(template.New("").Funcs(functions).Parse(pageTemplateSource))
})

// A theme serves the resources common to all platforms: robots.txt, a sitemap, the home page and product pages.
type theme struct {
	snapshot
	Origin string
	// BasePath is the shop's root path. A product's path is BasePath + productPrefix + handle + productSuffix.
	BasePath, productPrefix, productSuffix string
	// Head is the markup in <head> that identifies the platform.
	Head            string
	sitemapPath     string
	disallowedPaths []string
	// WooCommerce enables hidden and password-protected products.
	WooCommerce bool
}

type pageData struct {
	theme
	Product  Product
	Products []Product
}

func (t theme) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/robots.txt":
		rules := "User-agent: *\nDisallow: " + strings.Join(t.disallowedPaths, "\nDisallow: ")
		writeResponse(w, r, http.StatusOK, textContentType, []byte(rules+"\n\nSitemap: "+t.Origin+t.sitemapPath+"\n"))
	case t.sitemapPath:
		writeResponse(w, r, http.StatusOK, xmlContentType, t.buildSitemap())
	case t.BasePath + "/", t.BasePath:
		products := t.listVisibleProducts()
		t.renderPage(w, r, "home", pageData{Products: products[:min(len(products), maxHomePageProducts)]})
	default:
		t.serveProduct(w, r)
	}
}

func (t theme) serveProduct(w http.ResponseWriter, r *http.Request) {
	handle := strings.TrimPrefix(r.URL.Path, t.BasePath+t.productPrefix)
	handle = strings.TrimSuffix(handle, t.productSuffix)
	i := slices.IndexFunc(t.products, func(p Product) bool { return p.Handle == handle })

	switch {
	case i < 0:
		t.FallbackHandler.ServeHTTP(w, r)
	case t.WooCommerce && t.products[i].Protected:
		t.renderPage(w, r, "protected", pageData{})
	default:
		t.renderPage(w, r, "product", pageData{Product: t.products[i]})
	}
}

func (t theme) listVisibleProducts() []Product {
	return slices.DeleteFunc(slices.Clone(t.products), func(p Product) bool { return t.WooCommerce && p.Hidden })
}

func (t theme) renderPage(w http.ResponseWriter, r *http.Request, name string, data pageData) {
	data.theme = t
	var page bytes.Buffer
	if err := pageTemplates().ExecuteTemplate(&page, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}

	writeResponse(w, r, http.StatusOK, htmlContentType, page.Bytes())
}

func (t theme) buildSitemap() []byte {
	sitemap := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	sitemap = fmt.Appendf(sitemap, "\n<url><loc>%s/</loc></url>", t.Origin+t.BasePath)
	for _, product := range t.listVisibleProducts() {
		sitemap = fmt.Appendf(sitemap, "\n<url><loc>%s</loc></url>", html.EscapeString(t.ProductURL(product)))
	}

	return append(sitemap, "\n</urlset>\n"...)
}

// ProductURL returns the URL of a product's page.
func (t theme) ProductURL(product Product) string {
	return t.Origin + t.BasePath + t.productPrefix + product.Handle + t.productSuffix
}

// Translate returns the text in the shop's language.
func (t theme) Translate(english, german string) string {
	if t.Language == "de" {
		return german
	}

	return english
}

// BuildJSONLD returns the schema.org markup of product: a ProductGroup if it has options, otherwise a Product.
func (t theme) BuildJSONLD(product Product) jsonObject {
	markup := jsonObject{"@type": "ProductGroup", "name": product.Title, "productGroupID": fmt.Sprint(product.ID)}
	if len(product.Options) == 0 {
		markup = t.buildVariantJSONLD(product, product.Variants[0])
	} else {
		var variants []jsonObject
		for _, variant := range product.Variants {
			variants = append(variants, t.buildVariantJSONLD(product, variant))
		}

		markup["hasVariant"] = variants
	}

	markup["@context"] = "https://schema.org"
	markup["url"] = t.ProductURL(product)
	markup["description"] = product.Description

	if product.Category != "" {
		markup["category"] = product.Category
	}

	if product.Brand != "" {
		markup["brand"] = jsonObject{"@type": "Brand", "name": product.Brand}
	}

	if len(product.Images) > 0 {
		markup["image"] = resolveURL(t.Origin, product.Images[0])
	}

	if product.ReviewCount > 0 {
		markup["aggregateRating"] = jsonObject{
			"@type":       "AggregateRating",
			"ratingValue": product.Rating,
			"reviewCount": product.ReviewCount,
		}
	}

	return markup
}

func (t theme) buildVariantJSONLD(product Product, variant Variant) jsonObject {
	offer := jsonObject{
		"@type":         "Offer",
		"price":         formatDecimal(variant.Price),
		"priceCurrency": t.Currency,
		"availability":  "https://schema.org/" + formatAvailability(variant),
		"url":           t.ProductURL(product),
	}

	if variant.CompareAtPrice > variant.Price {
		offer["priceSpecification"] = jsonObject{
			"@type":         "UnitPriceSpecification",
			"priceType":     "https://schema.org/StrikethroughPrice",
			"price":         formatDecimal(variant.CompareAtPrice),
			"priceCurrency": t.Currency,
		}
	}

	markup := jsonObject{
		"@type":  "Product",
		"name":   product.Title,
		"sku":    cmp.Or(variant.SKU, fmt.Sprint(variant.ID)),
		"offers": offer,
	}

	if len(product.Options) > 0 {
		markup["name"] = product.Title + " - " + strings.Join(variant.Values, " / ")
		offer["url"] = fmt.Sprint(t.ProductURL(product), "?variant=", variant.ID)
	}

	if variant.GTIN != "" {
		markup["gtin"] = variant.GTIN
	}

	return markup
}

func formatAvailability(variant Variant) string {
	switch {
	case variant.SoldOut:
		return "OutOfStock"
	case variant.Backorder:
		return "BackOrder"
	}

	return "InStock"
}

// NewPlain returns a handler for a shop without a product feed. Its sitemap lists pages at /shop/HANDLE with JSON-LD.
func NewPlain(shop *Shop) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shopTheme := theme{
			snapshot:        shop.snapshot(),
			Origin:          getRequestOrigin(r),
			productPrefix:   "/shop/",
			sitemapPath:     "/sitemap.xml",
			disallowedPaths: []string{"/basket", "/account"},
		}

		shopTheme.ServeHTTP(w, r)
	})
}
