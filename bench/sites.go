package main

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/jpeg"
	"net/http"
	"regexp"
	"strconv"

	"github.com/goccy/go-json"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// siteKind describes one type of fake site.
type siteKind struct {
	name         string
	productCount int
	newHandler   func(seed uint64, productCount int) http.Handler
}

// The kinds that need one request per product are small, because the request delay is one second.
var (
	shopifySites     = siteKind{name: "shopify", productCount: 500, newHandler: newShopifySite}
	wooCommerceSites = siteKind{name: "woocommerce", productCount: 100, newHandler: newWooCommerceSite}
	magentoSites     = siteKind{name: "magento", productCount: 300, newHandler: newMagentoSite}
	bigCartelSites   = siteKind{name: "bigcartel", productCount: 300, newHandler: adaptPlatform(storefront.NewBigCartel)}
	lightspeedSites  = siteKind{name: "lightspeed", productCount: 5, newHandler: adaptPlatform(storefront.NewLightspeed)}
	vtexSites        = siteKind{name: "vtex", productCount: 100, newHandler: adaptPlatform(storefront.NewVTEX)}
	marketSites      = siteKind{name: "markets", productCount: 200, newHandler: adaptPlatform(newMultiMarketShopify)}
	feedSites        = siteKind{name: "feed", productCount: 300, newHandler: newFeedSite}
	plainSites       = siteKind{name: "plain", productCount: 5, newHandler: newPlainSite}
	detailSites      = siteKind{name: "details", productCount: 3, newHandler: newDetailSite}
)

var allSiteKinds = []siteKind{
	shopifySites, wooCommerceSites, magentoSites, bigCartelSites, lightspeedSites, vtexSites, marketSites, feedSites, plainSites, detailSites,
}

const feedPath = "/feed.xml"

var magentoPagingPattern = regexp.MustCompile(`pageSize:(\d+),currentPage:(\d+)`)

func (k siteKind) formatHost(siteIndex int) string {
	return fmt.Sprintf("%s-%d.example", k.name, siteIndex)
}

// adaptPlatform returns the newHandler of a siteKind whose sites serve generated products through newPlatform.
func adaptPlatform[Handler http.Handler](newPlatform func(*storefront.Shop) Handler) func(uint64, int) http.Handler {
	return func(seed uint64, productCount int) http.Handler {
		return newPlatform(storefront.New(storefront.Info{}, bulk.GenerateProducts(seed, productCount)...))
	}
}

func newMultiMarketShopify(shop *storefront.Shop) *storefront.Shopify {
	handler := storefront.NewShopify(shop)
	handler.Markets = furtherMarkets

	return handler
}

func newShopifySite(seed uint64, productCount int) http.Handler {
	return bulk.NewShopify(seed, productCount)
}

func newWooCommerceSite(seed uint64, productCount int) http.Handler {
	return bulk.NewWooCommerce(seed, productCount)
}

func newPlainSite(seed uint64, productCount int) http.Handler {
	return storefront.NewPlain(newDetailedShop(seed, productCount))
}

func newDetailSite(seed uint64, productCount int) http.Handler {
	return storefront.NewShopify(newDetailedShop(seed, productCount))
}

// newDetailedShop returns a shop with a legal notice and product images.
func newDetailedShop(seed uint64, productCount int) *storefront.Shop {
	const legalNoticeFormat = `<h1>Impressum</h1><p>Beispiel %d GmbH<br>Musterweg %[1]d<br>10115 Berlin</p>` +
		`<p>Amtsgericht Charlottenburg, HRB 9%[1]d</p>`

	pages := fakeweb.Pages{"/impressum": fakeweb.HTML(fmt.Sprintf(legalNoticeFormat, seed+1))}

	products := bulk.GenerateProducts(seed, productCount)
	for i := range products {
		path := fmt.Sprintf("/photo-%d.jpg", i)
		products[i].Images = []string{path}

		pages[path] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(generateJPEG(int(seed)*productCount + i))
		})
	}

	info := storefront.Info{
		Name:            fmt.Sprint("Firm ", seed),
		Footer:          `<a href="/impressum">Impressum</a>`,
		FallbackHandler: pages,
	}

	return storefront.New(info, products...)
}

func generateJPEG(seed int) []byte {
	const size = 1000

	gradient := image.NewGray(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			gradient.SetGray(x, y, color.Gray{Y: uint8(x * y / (400 + seed))})
		}
	}

	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, gradient, nil)

	return encoded.Bytes()
}

func newFeedSite(seed uint64, productCount int) http.Handler {
	const itemFormat = `<item><g:id>%d</g:id><g:item_group_id>%d</g:item_group_id><title>%s</title>` +
		`<link>/products/%s</link><description>%s</description><g:brand>%s</g:brand>` +
		`<g:price>%.2f USD</g:price><g:availability>in_stock</g:availability></item>`

	feed := []byte(`<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>`)

	for _, product := range bulk.GenerateProducts(seed, productCount) {
		description := html.EscapeString(product.Description)

		for _, variant := range product.Variants {
			price := float64(variant.Price) / 100
			feed = fmt.Appendf(feed, itemFormat, variant.ID, product.ID, product.Title, product.Handle, description, product.Brand, price)
		}
	}

	feed = append(feed, `</channel></rss>`...)

	serveFeed := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/xml")
		_, _ = w.Write(feed)
	}

	return fakeweb.Pages{"/": fakeweb.HTML("<title>Shop</title>"), feedPath: http.HandlerFunc(serveFeed)}
}

func newMagentoSite(seed uint64, productCount int) http.Handler {
	serveGraphQL := func(w http.ResponseWriter, r *http.Request) {
		paging := magentoPagingPattern.FindStringSubmatch(r.URL.Query().Get("query"))
		pageSize, _ := strconv.Atoi(paging[1])
		pageNumber, _ := strconv.Atoi(paging[2])

		start := min(productCount, (pageNumber-1)*pageSize)
		end := min(productCount, pageNumber*pageSize)
		pageCount := (productCount + pageSize - 1) / pageSize

		items := []jsonObject{}
		for _, product := range bulk.GenerateProducts(seed, productCount)[start:end] {
			items = append(items, buildMagentoProduct(product))
		}

		page := jsonObject{"page_info": jsonObject{"total_pages": pageCount}, "items": items}

		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(jsonObject{"data": jsonObject{"products": page}})
	}

	return fakeweb.Pages{
		"/":        fakeweb.HTML(`<title>Shop</title><script type="text/x-magento-init">{}</script>`),
		"/graphql": http.HandlerFunc(serveGraphQL),
	}
}

func buildMagentoProduct(product storefront.Product) jsonObject {
	var variants []jsonObject
	for _, variant := range product.Variants {
		variants = append(variants, jsonObject{
			"attributes": []jsonObject{{"label": fmt.Sprint(variant.Values)}},
			"product":    buildMagentoOffer(variant.ID, variant),
		})
	}

	item := buildMagentoOffer(product.ID, product.Variants[0])
	item["__typename"] = "ConfigurableProduct"
	item["name"] = product.Title
	item["url_key"] = product.Handle
	item["variants"] = variants
	item["description"] = jsonObject{"html": product.Description}
	item["categories"] = []jsonObject{{"name": product.Category}}

	return item
}

func buildMagentoOffer(id int64, variant storefront.Variant) jsonObject {
	price := jsonObject{"value": float64(variant.Price) / 100, "currency": "USD"}

	return jsonObject{
		"uid":          strconv.FormatInt(id, 10),
		"sku":          variant.SKU,
		"stock_status": "IN_STOCK",
		"price_range":  jsonObject{"minimum_price": jsonObject{"regular_price": price, "final_price": price}},
	}
}
