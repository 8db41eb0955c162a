package storefront

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// wooProduct declares the Store API's fields in the API's order.
type wooProduct struct {
	ID                int64        `json:"id"`
	Name              string       `json:"name"`
	Slug              string       `json:"slug"`
	Parent            int64        `json:"parent"`
	Type              string       `json:"type"`
	Variation         string       `json:"variation"`
	Permalink         string       `json:"permalink"`
	SKU               string       `json:"sku"`
	ShortDescription  string       `json:"short_description"`
	Description       string       `json:"description"`
	OnSale            bool         `json:"on_sale"`
	Prices            jsonObject   `json:"prices"`
	PriceHTML         string       `json:"price_html"`
	AverageRating     string       `json:"average_rating"`
	ReviewCount       int          `json:"review_count"`
	Images            []jsonObject `json:"images"`
	Categories        []jsonObject `json:"categories"`
	Tags              []jsonObject `json:"tags"`
	Brands            []jsonObject `json:"brands"`
	Attributes        []jsonObject `json:"attributes"`
	Variations        []jsonObject `json:"variations"`
	GroupedProducts   [0]int64     `json:"grouped_products"`
	HasOptions        bool         `json:"has_options"`
	IsPurchasable     bool         `json:"is_purchasable"`
	IsInStock         bool         `json:"is_in_stock"`
	IsOnBackorder     bool         `json:"is_on_backorder"`
	LowStockRemaining *int         `json:"low_stock_remaining"`
	SoldIndividually  bool         `json:"sold_individually"`
	AddToCart         jsonObject   `json:"add_to_cart"`
	Extensions        struct{}     `json:"extensions"`
}

var wooEntityEscaper = strings.NewReplacer(
	"&", "&#038;", "×", "&#215;", "–", "&#8211;", "'", "&#8217;", "<", "&lt;", ">", "&gt;",
)

type wooFeed struct {
	theme
	decimals int
}

// buildWooRows returns a row for each product and variation. The variations of a hidden product are not hidden.
func buildWooRows(shopTheme theme, decimals int) []wooRow {
	feed := &wooFeed{theme: shopTheme, decimals: decimals}
	var rows []wooRow
	for i := range shopTheme.products {
		product := &shopTheme.products[i]
		rows = append(rows, wooRow{
			id:         product.ID,
			isHidden:   product.Hidden,
			visibility: product.Visibility,
			encode:     func() []byte { return encodeJSON(feed.buildParentProduct(*product)) },
		})

		if len(product.Options) == 0 {
			continue
		}

		for j := range product.Variants {
			rows = append(rows, wooRow{
				id:          product.Variants[j].ID,
				parentID:    product.ID,
				isVariation: true,
				encode:      func() []byte { return encodeJSON(feed.buildVariation(*product, product.Variants[j])) },
			})
		}
	}

	return rows
}

// buildBaseProduct sets the fields common to products and variations. A price of 0 is served as not purchasable.
func (f *wooFeed) buildBaseProduct(product Product, variant Variant) wooProduct {
	emptyList := []jsonObject{}
	return wooProduct{
		ID:            product.ID,
		Name:          wooEntityEscaper.Replace(product.Title),
		Slug:          product.Handle,
		Type:          "simple",
		Permalink:     f.ProductURL(product),
		SKU:           variant.SKU,
		OnSale:        variant.CompareAtPrice > variant.Price,
		Prices:        f.buildPrices(variant),
		PriceHTML:     f.renderPriceHTML(variant),
		AverageRating: "0",
		Images:        f.buildImages(product),
		Categories:    emptyList,
		Tags:          emptyList,
		Brands:        emptyList,
		Attributes:    emptyList,
		Variations:    emptyList,
		IsPurchasable: variant.Price > 0,
		IsInStock:     !variant.SoldOut,
		IsOnBackorder: variant.Backorder,
		AddToCart: jsonObject{
			"text":        "Add to cart",
			"description": "Add to cart: &ldquo;" + wooEntityEscaper.Replace(product.Title) + "&rdquo;",
			"url":         fmt.Sprint(f.ProductURL(product), "?add-to-cart=", product.ID),
			"minimum":     1,
			"maximum":     9999,
			"multiple_of": 1,
		},
	}
}

func (f *wooFeed) buildParentProduct(product Product) wooProduct {
	comparePrices := func(a, b Variant) int { return cmp.Compare(a.Price, b.Price) }
	minPriceVariant := slices.MinFunc(product.Variants, comparePrices)
	maxPriceVariant := slices.MaxFunc(product.Variants, comparePrices)

	entry := f.buildBaseProduct(product, minPriceVariant)
	entry.Description = product.Description
	entry.ReviewCount = product.ReviewCount
	entry.Categories = f.buildTaxonomyTerms("product-category", product.Category)
	entry.Tags = f.buildTaxonomyTerms("product-tag", product.Tags...)
	entry.Brands = f.buildTaxonomyTerms("brand", product.Brand)

	if product.ReviewCount > 0 {
		entry.AverageRating = fmt.Sprintf("%.2f", product.Rating)
	}

	if len(product.Options) == 0 {
		return entry
	}

	entry.Type = "variable"
	entry.HasOptions = true
	entry.SKU = ""
	entry.IsOnBackorder = false
	entry.IsInStock = slices.ContainsFunc(product.Variants, func(v Variant) bool { return !v.SoldOut })

	if minPriceVariant.Price != maxPriceVariant.Price {
		entry.Prices["price_range"] = jsonObject{
			"min_amount": f.formatMinorUnits(minPriceVariant.Price),
			"max_amount": f.formatMinorUnits(maxPriceVariant.Price),
		}
	}

	for i, name := range product.Options {
		entry.Attributes = append(entry.Attributes, jsonObject{
			"id":             i + 1,
			"name":           name,
			"taxonomy":       "pa_" + Slugify(name),
			"has_variations": true,
			"terms":          f.buildTaxonomyTerms("", product.listOptionValues(i)...),
		})
	}

	for _, variant := range product.Variants {
		var attributes []jsonObject
		for i, name := range product.Options {
			attributes = append(attributes, jsonObject{"name": name, "value": buildTermSlug(variant.Values[i])})
		}

		entry.Variations = append(entry.Variations, jsonObject{"id": variant.ID, "attributes": attributes})
	}

	return entry
}

func (f *wooFeed) buildVariation(product Product, variant Variant) wooProduct {
	var labels []string
	query := url.Values{}
	for i, name := range product.Options {
		labels = append(labels, name+": "+variant.Values[i])
		query.Set("attribute_pa_"+Slugify(name), buildTermSlug(variant.Values[i]))
	}

	entry := f.buildBaseProduct(product, variant)
	entry.ID = variant.ID
	entry.Parent = product.ID
	entry.Type = "variation"
	entry.Variation = strings.Join(labels, ", ")
	entry.Permalink += "?" + query.Encode()
	entry.Images = entry.Images[:min(len(entry.Images), 1)]

	return entry
}

func buildTermSlug(name string) string { return cmp.Or(Slugify(name), url.PathEscape(name)) }

// buildTaxonomyTerms returns a WordPress term for each non-empty name. Terms have a link unless urlBase is empty.
func (f *wooFeed) buildTaxonomyTerms(urlBase string, names ...string) []jsonObject {
	terms := []jsonObject{}
	for i, name := range names {
		term := jsonObject{"id": i + 1, "name": html.EscapeString(name), "slug": buildTermSlug(name)}
		if urlBase != "" {
			term["link"] = f.Origin + f.BasePath + "/" + urlBase + "/" + buildTermSlug(name) + "/"
		}

		if name != "" {
			terms = append(terms, term)
		}
	}

	return terms
}

func (f *wooFeed) buildImages(product Product) []jsonObject {
	images := []jsonObject{}
	for i, link := range product.Images {
		link = resolveURL(f.Origin, link)
		images = append(images, jsonObject{
			"id":        product.ID*5 + int64(i),
			"src":       link,
			"thumbnail": link,
			"name":      path.Base(link),
			"alt":       "",
			"srcset":    fmt.Sprintf("%s 800w, %[1]s?w=300 300w, %[1]s?w=150 150w", link),
			"sizes":     "(max-width: 800px) 100vw, 800px",
		})
	}

	return images
}

func (f *wooFeed) formatMinorUnits(hundredths int64) string {
	scale := int64(math.Pow10(f.decimals))
	minorUnits := (hundredths*scale + 50) / 100

	return strconv.FormatInt(minorUnits, 10)
}

func (f *wooFeed) buildPrices(variant Variant) jsonObject {
	decimalSeparator := "."
	thousandsSeparator := ","
	symbol := getCurrencySymbol(f.Currency)
	prefix := symbol
	suffix := ""

	if f.Language != "en" {
		decimalSeparator = ","
		thousandsSeparator = "."
		prefix = ""
		suffix = " " + symbol
	}

	return jsonObject{
		"price":                       f.formatMinorUnits(variant.Price),
		"regular_price":               f.formatMinorUnits(max(variant.Price, variant.CompareAtPrice)),
		"sale_price":                  f.formatMinorUnits(variant.Price),
		"price_range":                 nil,
		"currency_code":               f.Currency,
		"currency_symbol":             symbol,
		"currency_minor_unit":         f.decimals,
		"currency_decimal_separator":  decimalSeparator,
		"currency_thousand_separator": thousandsSeparator,
		"currency_prefix":             prefix,
		"currency_suffix":             suffix,
	}
}

func (f *wooFeed) renderPriceHTML(variant Variant) string {
	renderAmount := func(hundredths int64) string {
		return `<span class="woocommerce-Price-amount amount">` + f.FormatMoney(hundredths) + "</span>"
	}

	switch {
	case variant.Price == 0:
		return ""
	case variant.CompareAtPrice > variant.Price:
		return "<del>" + renderAmount(variant.CompareAtPrice) + "</del> <ins>" + renderAmount(variant.Price) + "</ins>"
	}

	return renderAmount(variant.Price)
}
