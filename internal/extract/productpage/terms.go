package productpage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// VariantTerms is what a page states about buying one variant, for all destinations.
type VariantTerms struct {
	model.PageTerms                // without shipping
	ShippingRates   []ShippingRate `json:",omitempty"`

	// IsComplete is true if the page has Shopify's data of the variant, so that /products/HANDLE.js would add nothing.
	IsComplete bool `json:"-"`
}

// IsEmpty reports whether the page states nothing but a price.
func (t *VariantTerms) IsEmpty() bool {
	return t.PurchaseTerms.IsEmpty() && t.Quantity.Unit == "" && len(t.ShippingRates) == 0
}

// SelectMarket returns the terms with the shipping to country, which is empty if it is unknown.
// It returns false if nothing is stated.
func (t *VariantTerms) SelectMarket(country string) (model.PageTerms, bool) {
	terms := t.PageTerms
	terms.ShippingCost, terms.FreeShippingThreshold = selectShipping(t.ShippingRates, country, t.Price, t.Currency)

	return terms, !terms.IsEmpty() || terms.Quantity.Unit != ""
}

// MapTerms returns the terms with the shipping to country, by the IDs of variants, which is parallel to x.Variants.
func (x *Extraction) MapTerms(variants []model.Variant, country string) map[string]model.PageTerms {
	termsByID := map[string]model.PageTerms{}

	for i := range x.Terms {
		if terms, isStated := x.Terms[i].SelectMarket(country); isStated {
			termsByID[variants[i].ID] = terms
		}
	}

	return termsByID
}

// merge sets the fields that are still unknown from other.
func (t *VariantTerms) merge(other *VariantTerms) {
	if !t.SubscriptionPrice.IsKnown() && !t.IsComplete && (other.SubscriptionPrice.IsKnown() || other.IsSubscriptionOnly) {
		t.Price = cmp.Or(other.Price, t.Price)
		t.SubscriptionPrice = other.SubscriptionPrice
		t.IsSubscriptionOnly = t.IsSubscriptionOnly || other.IsSubscriptionOnly
	}

	t.MinQuantity = cmp.Or(t.MinQuantity, other.MinQuantity)
	t.Quantity = cmp.Or(t.Quantity, other.Quantity)
	t.IsComplete = t.IsComplete || other.IsComplete

	if len(t.ShippingRates) == 0 {
		t.ShippingRates = other.ShippingRates
	}
}

// termsStatement is what one source states about the variant that it identifies.
type termsStatement struct {
	variant model.Variant
	terms   VariantTerms

	// mayBeOtherProduct restricts matching to the variant's ID.
	mayBeOtherProduct bool
	// isOnlyOffer means that the markup describes all variants in one offer.
	isOnlyOffer bool
}

// collectTermsStatements sets e.statements, the most reliable first.
func (e *extractor) collectTermsStatements() {
	e.statements = slices.Concat(e.extractShopifyStatements(), e.statements, e.extractMarkupStatements())
}

// isSubscriptionPrice reports whether amount is stated as the lower price of a subscription.
func (e *extractor) isSubscriptionPrice(amount model.Amount) bool {
	return slices.ContainsFunc(e.statements, func(statement termsStatement) bool {
		terms := &statement.terms
		return terms.SubscriptionPrice != terms.Price && price.IsEqualWithinCent(terms.SubscriptionPrice, amount)
	})
}

// extractTerms sets e.Terms. It removes the price of a variant that can only be subscribed to.
func (e *extractor) extractTerms() {
	e.Terms = make([]VariantTerms, len(e.Variants))
	for i, variant := range e.Variants {
		e.Terms[i].Price = variant.Price
		e.Terms[i].Currency = variant.Currency
	}

	e.Country = e.elements.shopifyCountry

	e.applyStatements()
	e.extractVisibleTerms()

	for i := range e.Variants {
		variant := &e.Variants[i]
		terms := &e.Terms[i]

		if e.elements.isWooSubscription {
			terms.IsSubscriptionOnly = true
			terms.SubscriptionPrice = variant.Price
		}

		if !terms.IsSubscriptionOnly {
			continue
		}

		variant.Price = model.Amount{}
		variant.CompareAtPrice = model.Amount{}

		if len(e.Variants) == 1 || variant.ID == e.Offer.ID {
			e.Offer.PriceState = variant.PriceState
			delete(e.Sources, "price")
			delete(e.Sources, "was")
		}
	}
}

func (e *extractor) applyStatements() {
	if len(e.statements) == 0 {
		return
	}

	index := newVariantIndex(e.Variants)

	for i := range e.statements {
		statement := &e.statements[i]
		if currency := statement.variant.Currency; currency != "" && currency != e.Offer.Currency {
			continue
		}

		if statement.isOnlyOffer {
			e.shareShippingRates(statement.terms.ShippingRates)
		}

		variantIndex, found := index.findVariant(statement)
		if !found {
			continue
		}

		variant := &e.Variants[variantIndex]
		terms := statement.terms

		if statement.mayBeOtherProduct {
			variant.GTIN = cmp.Or(variant.GTIN, statement.variant.GTIN)
		} else if terms.IsSubscriptionOnly && variant.Price.IsPositive() && variant.Price != terms.SubscriptionPrice {
			// Another source has a price, which the markup omits.
			terms.IsSubscriptionOnly = false
			terms.Price = model.Amount{}
		}

		e.Terms[variantIndex].merge(&terms)
	}
}

// shareShippingRates applies rates to all variants, within the page's limit.
func (e *extractor) shareShippingRates(rates []ShippingRate) {
	e.shippingWork += len(rates) * len(e.Terms)
	if len(rates) == 0 || e.shippingWork > maxPageShippingWork {
		return
	}

	for i := range e.Terms {
		e.Terms[i].merge(&VariantTerms{ShippingRates: rates})
	}
}

// extractVisibleTerms reads the quantity field and the unit price, which describe only the displayed variant.
func (e *extractor) extractVisibleTerms() {
	hasDisplayedPrice := func(variant model.Variant) bool { return variant.Price == e.Offer.Price }

	index := slices.IndexFunc(e.Variants, hasDisplayedPrice)
	if index < 0 || e.HasPriceRange || slices.ContainsFunc(e.Variants[index+1:], hasDisplayedPrice) {
		return
	}

	var visible VariantTerms

	// Beside the prices of several variants, a unit price may belong to any of them.
	showsOtherVariant := e.layout.HasOtherVariantPrice(e.Offer.Price, e.Variants)
	if e.Offer.Price.IsPositive() && !showsOtherVariant {
		visible.Quantity = e.layout.FindStatedQuantity(e.Offer.Price, e.Offer.Currency)
	}

	if field := e.elements.quantityField; field != nil && len(e.Variants) == 1 {
		visible.MinQuantity = parseMinQuantity(htmldoc.Attr(field, "min"))
	}

	e.Terms[index].merge(&visible)
}

func parseMinQuantity(text string) int {
	return model.NormalizeMinQuantity(parseNumber(text))
}

// parseNumber returns 0 unless text is a number with a decimal point or comma.
func parseNumber(text string) float64 {
	const groupLength = 3

	integer, fraction, hasComma := strings.Cut(text, ",")
	if hasComma && (len(fraction) != groupLength || integer == "0") {
		text = integer + "." + fraction
	}

	number, _ := strconv.ParseFloat(text, 64)

	return number
}

// variantIndex maps each identifier to the index of its variant, or to -1 if several have it.
type variantIndex struct {
	variants     []model.Variant
	indexesByKey map[variantKey]int
}

type variantKey struct{ field, value string }

// listVariantKeys returns the identifiers of variant, starting with its ID.
func listVariantKeys(variant *model.Variant) []variantKey {
	return []variantKey{{"id", variant.ID}, {"sku", variant.SKU}, {"gtin", variant.GTIN}, {"link", variant.Link}, {"name", variant.Name}}
}

func newVariantIndex(variants []model.Variant) variantIndex {
	index := variantIndex{variants: variants, indexesByKey: map[variantKey]int{}}

	for i := range variants {
		for _, key := range listVariantKeys(&variants[i]) {
			if _, isShared := index.indexesByKey[key]; isShared || key.value == "" {
				index.indexesByKey[key] = -1
			} else {
				index.indexesByKey[key] = i
			}
		}
	}

	return index
}

// findByKeys returns the index of the variant that one of keys identifies.
func (x variantIndex) findByKeys(keys []variantKey) (int, bool) {
	for _, key := range keys {
		if index, found := x.indexesByKey[key]; found && index >= 0 {
			return index, true
		}
	}

	return 0, false
}

func (x variantIndex) findVariant(statement *termsStatement) (int, bool) {
	keys := listVariantKeys(&statement.variant)
	if statement.mayBeOtherProduct {
		return x.findByKeys(keys[:1])
	}

	if index, found := x.findByKeys(keys); found {
		return index, true
	}

	// Offers that were merged into one variant, such as those of several sellers, differ in price.
	hasNoOtherPrice := !statement.terms.Price.IsKnown() || statement.terms.Price == x.variants[0].Price

	return 0, len(x.variants) == 1 && (statement.isOnlyOffer || hasNoOtherPrice)
}
