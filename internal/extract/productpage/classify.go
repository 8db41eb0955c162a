package productpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/layout"
)

const maxCandidateItems = 500

var productTypes = []string{
	"Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts",
	"Vehicle", "Car", "Motorcycle", "MotorizedBicycle", "BusOrCoach",
}

// offerRequiredTypes count as products only with an offer, since pages also describe them without selling them.
var offerRequiredTypes = []string{
	"Book", "VideoGame", "SoftwareApplication", "Movie", "MusicAlbum", "DietarySupplement", "Drug", "ProductCollection",
}

// listCandidateItems returns the product items that are not part of a list, a review or another product.
func (e *extractor) listCandidateItems() []*htmldoc.Item {
	var items []*htmldoc.Item
	for _, item := range e.structuredData.Items {
		isOffered := item.HasType(offerRequiredTypes...) && item.FindItem("offers") != nil
		if (item.HasType(productTypes...) || isOffered) && !isNestedItem(item) && len(items) < maxCandidateItems {
			items = append(items, item)
		}
	}

	return items
}

func isNestedItem(item *htmldoc.Item) bool {
	if item.Parent.HasType("ItemList", "ListItem", "OfferCatalog") {
		return true
	}

	// The page of one variant may describe all of them in the group that it refers to.
	if item.Parent.FindItem("isVariantOf") == item && item.FindItem("hasVariant").FindItem("offers") != nil {
		return item.Parent.Parent.HasType("ItemList", "ListItem", "OfferCatalog") || item.Parent.Parent.HasType(productTypes...)
	}

	if item.Syntax == htmldoc.JSONLD {
		return item.Parent.HasType(productTypes...) || item.Parent.HasType("Review", "AggregateRating")
	}

	isProperty := htmldoc.HasAttr(item.Node, "itemprop") || htmldoc.HasAttr(item.Node, "property")

	return isProperty && (item.Parent.HasType(productTypes...) || item.Parent.HasType("Review"))
}

// computeTitleSimilarity returns the highest similarity of name to the page's heading, og:title or title element.
func (e *extractor) computeTitleSimilarity(name string) float64 {
	const titleElementWeight = 0.9

	return max(
		layout.ComputeSimilarity(name, e.layout.Title),
		layout.ComputeSimilarity(name, e.document.Meta("og:title")),
		titleElementWeight*layout.ComputeSimilarity(name, e.document.Title()),
	)
}

// findMainItems returns the items that describe the main product, which themes and plugins often do several times.
func (e *extractor) findMainItems() []*htmldoc.Item {
	items := slices.DeleteFunc(e.listCandidateItems(), func(item *htmldoc.Item) bool {
		return item.Node != nil && !e.layout.IsInMainProduct(item.Node)
	})

	similarities := map[*htmldoc.Item]float64{}
	maxSimilarity := 0.0
	names := map[string]bool{}

	for _, item := range items {
		name := item.Text("name")
		similarities[item] = e.computeTitleSimilarity(name)

		if name != "" {
			names[strings.ToLower(name)] = true
		}

		maxSimilarity = max(maxSimilarity, similarities[item])
	}

	items = slices.DeleteFunc(items, func(item *htmldoc.Item) bool {
		switch {
		case item.Node != nil && e.layout.ContainsTitle(item.Node) || e.isDocumentURL(item.Text("url")):
			return false
		case len(names) > 1:
			return similarities[item] < layout.SimilarityThreshold || similarities[item] < maxSimilarity
		default:
			return similarities[item] == 0 && item.Text("name") != "" && item.Text("url") != "" && e.layout.Title != ""
		}
	})

	slices.SortStableFunc(items, func(a, b *htmldoc.Item) int {
		return cmp.Compare(scoreCompleteness(b), scoreCompleteness(a))
	})

	return items
}

func (e *extractor) isDocumentURL(reference string) bool {
	if reference == "" || reference[0] == '#' {
		return false
	}

	resolvedURL := e.document.ResolveURL(reference)

	return resolvedURL != nil && len(resolvedURL.Path) > 1 && resolvedURL.RequestURI() == e.document.URL.RequestURI()
}

func scoreCompleteness(item *htmldoc.Item) int {
	switch {
	case item.FindItem("hasVariant") != nil:
		return 3
	case item.FindItem("offers") == nil:
		return 0
	case item.Syntax == htmldoc.JSONLD:
		return 2
	default:
		return 1
	}
}

func (e *extractor) isProductPage() bool {
	hasMatchingItem := slices.ContainsFunc(e.mainItems, func(item *htmldoc.Item) bool {
		return e.computeTitleSimilarity(item.Text("name")) >= layout.SimilarityThreshold
	})

	hasPrice := e.Offer.Price.IsKnown()
	kind := e.detectPlatformPageKind()

	switch {
	case e.Title == "" && len(e.mainItems) == 0:
		return false
	case kind != pageKindUnknown:
		return kind == pageKindProduct
	case e.isLikelyListing():
		return false
	case e.hasOpenGraphProductType():
		return hasPrice || len(e.mainItems) > 0 || e.layout.HasBuyButton() || e.layout.HasOutOfStockNotice() || len(e.findNutritionBlocks()) > 0
	case hasMatchingItem:
		return hasPrice || e.layout.HasBuyButton() || !e.isArticle()
	case e.isHomePage():
		return false
	case len(e.mainItems) > 0:
		return hasPrice && (e.layout.HasBuyButton() || !e.isArticle())
	case !hasPrice:
		return e.layout.HasOutOfStockNotice() && !e.isArticle()
	default:
		return e.layout.HasBuyButton() || e.Sources["price"] != SourceVisible || e.isPricePresented()
	}
}

// isPricePresented reports whether the best amount is presented as a price. It classifies pages that have neither
// markup nor a known buy button, such as those of shops that take orders by telephone.
func (e *extractor) isPricePresented() bool {
	best := e.layout.Prices[0]
	if !best.IsPresentedAsPrice() {
		return false
	}

	return !e.isArticle() || best.IsConfident() && len(e.structuredData.FilterByType(articleTypes...)) == 0
}

type pageKind int

const (
	pageKindUnknown pageKind = iota
	pageKindProduct
	pageKindOther
)

// detectPlatformPageKind returns the page type that the shop platform declares.
func (e *extractor) detectPlatformPageKind() pageKind {
	shopifyPageType := e.elements.shopifyMeta.Page.PageType
	if shopifyPageType == "product" {
		return pageKindProduct
	}

	if shopifyPageType != "" {
		return pageKindOther
	}

	for class := range strings.FieldsSeq(htmldoc.Attr(e.document.Body, "class") + " " + htmldoc.Attr(e.document.Body, "id")) {
		switch class {
		case "single-product", "catalog-product-view", "template-product":
			return pageKindProduct
		case "post-type-archive-product", "tax-product_cat", "tax-product_tag", "single-post", "error404", "catalog-category-view",
			"catalogsearch-result-index", "cms-index-index", "cms-page-view", "template-collection", "is-ctl-listing", "is-ctl-navigation",
			"page-category":
			return pageKindOther
		}
	}

	return pageKindUnknown
}

func (e *extractor) hasOpenGraphProductType() bool {
	openGraphType := strings.ToLower(e.document.Meta("og:type"))
	return strings.HasSuffix(openGraphType, "product") || strings.HasSuffix(openGraphType, "item")
}

// isLikelyListing detects category pages that declare one product with a price range, to get ratings in search results.
func (e *extractor) isLikelyListing() bool {
	const minOtherPriceCount = 6

	if e.layout.HasBuyButton() || slices.ContainsFunc(e.layout.Prices, layout.PriceCandidate.IsConfident) {
		return false
	}

	if len(e.structuredData.FilterByType("CollectionPage", "SearchResultsPage")) > 0 || e.document.Meta("og:type") == "product.group" {
		return true
	}

	otherPriceCount := 0
	for _, candidate := range e.layout.Prices {
		if candidate.IsLikely() {
			return false
		}

		if !candidate.IsInMainProduct() {
			otherPriceCount++
		}
	}

	if otherPriceCount < minOtherPriceCount || len(e.mainItems) == 0 || e.hasOpenGraphProductType() {
		return false
	}

	product := e.mainItems[0]

	return product.FindItem("offers").HasType("AggregateOffer") && product.Text("sku", "mpn", "gtin", "gtin13") == ""
}

var articleTypes = []string{"Article", "NewsArticle", "BlogPosting", "Recipe"}

func (e *extractor) isArticle() bool {
	return e.document.Meta("og:type") == "article" || len(e.structuredData.FilterByType(articleTypes...)) > 0
}

func (e *extractor) isHomePage() bool {
	return e.document.URL.Host != "" && len(e.document.URL.Path) <= 1 && e.document.URL.RawQuery == ""
}
