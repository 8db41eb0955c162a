// Package productpage extracts a product from its page on any shop platform, using embedded platform data,
// structured data and visible text. It records the source of every value, and leaves ambiguous values unknown.
package productpage

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/layout"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
)

// Source identifies where on a page a value was found. For structured data it is the htmldoc.Syntax.
type Source string

// The sources other than structured data.
const (
	SourceMetaTags    Source = "meta tags"
	SourceShopify     Source = "Shopify data"
	SourceWooCommerce Source = "WooCommerce data"
	SourceMagento     Source = "Magento data"
	SourceBigCommerce Source = "BigCommerce data"
	SourcePrestaShop  Source = "PrestaShop data"
	SourceSquarespace Source = "Squarespace data"
	SourceWix         Source = "Wix data"
	SourceShopware    Source = "Shopware data"
	SourceIkas        Source = "ikas data"
	SourceIdeaSoft    Source = "IdeaSoft data"
	SourceTicimax     Source = "Ticimax data"
	SourceAppState    Source = "application state"
	SourceReviewBadge Source = "review badge"
	SourceVisible     Source = "visible page"
)

// Extraction is the product data of one page.
type Extraction struct {
	// IsProduct is false for a listing, an article or any other page. Only Title and IsProtected are then set.
	IsProduct bool
	// IsProtected is true if WordPress shows a password form instead of the product.
	IsProtected bool
	// Product has at least one variant, and the canonical URL. Its ID, and that of a single variant,
	// is the platform's, or empty if the page has none.
	model.Product
	// Offer is the initially displayed variant. Its SKU is the product's, if the product has one.
	Offer model.Variant
	// Terms is parallel to Variants.
	Terms []VariantTerms
	// Country is the market that a Shopify page was rendered for, or empty.
	Country string
	// SKU identifies the whole product. It is empty if the page has only variant SKUs.
	SKU string
	// NutritionText is the page's nutrition table or statement, in the format of htmldoc.ExtractText.
	NutritionText string
	// LabelImages are the URLs of images whose file name or alt text suggests a nutrition label.
	LabelImages []string
	// Sources has an entry for each field that was found: title, price, was, currency, stock, sku, gtin, brand,
	// rating, images, description, categories, attributes, variants and nutrition.
	Sources map[string]Source
}

var noSelectors selector.Fields

type extractor struct {
	Extraction
	document          *htmldoc.Document
	structuredData    htmldoc.StructuredData
	mainItems         []*htmldoc.Item // describe the page's main product, the most complete first
	layout            *layout.Page
	elements          pageElements
	currencyHints     price.CurrencyHints
	offerSource       Source
	parsedOfferCount  int
	rangeLowPrice     model.Amount // the low end of a price range in the markup
	embeddedByteCount int64        // read by decodeEmbeddedObjects

	mainShopifyProduct  *shopifyProduct
	statements          []termsStatement
	shippingRatesByItem map[*htmldoc.Item][]ShippingRate
	shippingWork        int // see maxPageShippingWork
}

// Extract returns the product that document describes.
func Extract(document *htmldoc.Document) Extraction {
	return ExtractWithSelectors(document, nil)
}

// ExtractWithSelectors is like Extract, but the fields that have a selector come from it alone. fields may be nil.
func ExtractWithSelectors(document *htmldoc.Document, fields *selector.Fields) Extraction {
	e := extractor{
		Sources:        map[string]Source{},
		document:       document,
		structuredData: document.ParseStructuredData(),
		currencyHints:  price.NewCurrencyHints(document.URL.Hostname(), document.Language()),

		shippingRatesByItem: map[*htmldoc.Item][]ShippingRate{},
	}

	linkVariantsToGroups(e.structuredData)
	e.layout = layout.Analyze(document, e.listPageNames(), e.buildLayoutHints())
	e.elements = collectPageElements(document, e.layout)
	e.mainItems = e.findMainItems()

	e.extractTitle()
	e.extractOffers()

	selected := newSelection(&e, cmp.Or(fields, &noSelectors))
	hasSelectedPrice := selected.applyOffers()

	isProtected := len(e.mainItems) == 0 && e.elements.hasPasswordForm
	e.IsProduct = (hasSelectedPrice || e.isProductPage()) && !isProtected

	if !e.IsProduct {
		return Extraction{
			IsProtected: isProtected,
			Title:       e.Title,
			Sources:     map[string]Source{"title": e.Sources["title"]},
		}
	}

	e.extractCanonicalURL()
	e.extractAttributes()
	e.extractIdentifiers()

	if !hasSelectedPrice {
		e.extractOptionVariants()
	}

	e.extractBrand()
	e.extractRating()
	e.extractImages()
	e.extractDescription()
	e.extractCategories()
	e.extractNutrition()

	if fields != nil {
		selected.applyDetails()
	}

	e.extractTerms()

	return e.Extraction
}

// setIfUnset stores a non-zero value in *target if that is still zero, and records source for field.
func setIfUnset[Value comparable](e *extractor, field string, target *Value, value Value, source Source) {
	var zero Value
	if *target == zero && value != zero {
		*target = value
		e.Sources[field] = source
	}
}

// setListIfEmpty is like setIfUnset, for slices.
func setListIfEmpty[Value any](e *extractor, field string, target *[]Value, values []Value, source Source) {
	if len(*target) == 0 && len(values) > 0 {
		*target = values
		e.Sources[field] = source
	}
}

// listPageNames returns the page's titles from its meta tags, title element and structured data.
func (e *extractor) listPageNames() []string {
	names := []string{e.document.Meta("og:title"), e.document.Title()}
	if products := e.listCandidateItems(); len(products) == 1 {
		names = append(names, products[0].Text("name"))
	}

	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (e *extractor) extractTitle() {
	for _, item := range e.mainItems {
		// Themes also put the name property on the brand or the seller.
		name := item.Text("name")
		if e.layout.Title == "" || e.computeTitleSimilarity(name) > 0 || item.Syntax == htmldoc.JSONLD {
			setIfUnset(e, "title", &e.Title, name, Source(item.Syntax))
		}
	}

	setIfUnset(e, "title", &e.Title, e.layout.Title, SourceVisible)
	setIfUnset(e, "title", &e.Title, cmp.Or(e.document.Meta("og:title"), e.document.Title()), SourceMetaTags)
}

// extractCanonicalURL sets e.URL. It ignores a canonical link to another shop,
// and one to the home page, which some themes put on every page.
func (e *extractor) extractCanonicalURL() {
	pageURL := *e.document.URL
	for _, link := range e.document.FindLinksByRel("canonical") {
		isHTTP := link.URL.Scheme == "https" || link.URL.Scheme == "http"
		isHomePage := len(link.URL.Path) <= 1 && link.URL.RawQuery == ""
		if isHTTP && !isHomePage && model.DeriveShopName(link.URL.Hostname()) == model.DeriveShopName(pageURL.Hostname()) {
			pageURL.Path = link.URL.Path
			pageURL.RawPath = link.URL.RawPath
			pageURL.RawQuery = link.URL.RawQuery
			break
		}
	}

	pageURL.Fragment = ""
	pageURL.RawFragment = ""
	e.URL = pageURL.String()
}
