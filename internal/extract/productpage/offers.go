package productpage

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/layout"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// extractOffers sets the variants from the most reliable source with a price, and checks them against the visible prices.
func (e *extractor) extractOffers() {
	markupSets := e.extractMarkupOffers()
	platformSets := e.extractPlatformOffers()
	analyticsSet := convertShopifyProduct(e.elements.shopifyMeta.Product)

	// The sets are in order of reliability. Shopify's analytics data has no stock state, so it comes last.
	sets := slices.Concat(platformSets, markupSets, []offerSet{analyticsSet})
	currencySource := e.extractDeclaredCurrency(sets)
	selectedSet := e.selectOfferSet(sets)
	e.collectTermsStatements()

	e.offerSource = selectedSet.source
	e.Variants = deduplicateVariants(e.filterToSingleCurrency(selectedSet.variants), e.isPriceVisible)
	e.Options = selectedSet.options

	if len(e.Variants) > 1 {
		e.Sources["variants"] = selectedSet.source
	}

	offer := &e.Variants[e.findDisplayedVariantIndex()]
	stated := offer.PriceState
	offer.PriceState = model.PriceState{}
	setIfUnset(e, "currency", &offer.Currency, stated.Currency, selectedSet.source)
	setIfUnset(e, "currency", &offer.Currency, e.currencyHints.Declared, currencySource)
	e.resolvePrice(offer, stated, selectedSet.source)
	setIfUnset(e, "stock", &offer.Stock, stated.Stock, selectedSet.source)

	hasPlatformStock := stated.Stock != model.StockUnknown && slices.ContainsFunc(platformSets, func(set offerSet) bool {
		return set.source == selectedSet.source
	})

	switch {
	case hasPlatformStock:
	case len(e.Variants) == 1:
		e.resolveStock(offer, markupSets)
	default:
		e.discardContradictedStock()
	}

	e.propagateToVariants(stated, *offer)
	e.Offer = *offer
	e.HasPriceRange = len(e.Variants) == 1 && offer.Price.IsPositive() && offer.Price == e.rangeLowPrice
}

// extractPlatformOffers returns the variants in the data that the shop's platform embeds, if any.
func (e *extractor) extractPlatformOffers() []offerSet {
	for _, extract := range []func() offerSet{
		e.extractShopifyOffers, e.extractWooCommerceOffers, e.extractMagentoOffers, e.extractBigCommerceOffers,
		e.extractPrestaShopOffers, e.extractPrestaShopCombinations, e.extractSquarespaceOffers, e.extractWixOffers,
		e.extractIkasOffers, e.extractIdeaSoftOffers, e.extractTicimaxOffers,
	} {
		if set := extract(); set.hasPrice() {
			return []offerSet{set}
		}
	}

	return nil
}

// extractDeclaredCurrency sets e.currencyHints.Declared to the first currency in sets that matches the symbol
// of the best visible price, or else to Shopify's active currency. It returns the source.
func (e *extractor) extractDeclaredCurrency(sets []offerSet) Source {
	for _, set := range sets {
		for _, variant := range set.variants {
			matchesSymbol := len(e.layout.Prices) == 0 || e.layout.Prices[0].Symbol.IsCompatibleWith(variant.Currency)
			if variant.Currency != "" && matchesSymbol {
				e.currencyHints.Declared = variant.Currency
				return set.source
			}
		}
	}

	e.currencyHints.Declared = e.elements.shopifyCurrency
	return SourceShopify
}

// selectOfferSet returns the first set with several variants or a visible price, or else the first with any price.
// Application state is used only if the page has no likely price either.
func (e *extractor) selectOfferSet(sets []offerSet) offerSet {
	sets = slices.DeleteFunc(sets, func(set offerSet) bool { return !set.hasPrice() })
	for _, set := range sets {
		if len(set.variants) > 1 || e.isPriceVisible(set.variants[0].Price) || e.layout.HasNetPriceOf(set.variants[0].Price) {
			return set
		}
	}

	switch {
	case len(sets) > 0:
		return sets[0]
	case slices.ContainsFunc(e.layout.Prices, layout.PriceCandidate.IsLikely):
		return offerSet{variants: []model.Variant{{}}}
	default:
		return e.extractAppStateOffers()
	}
}

// filterToSingleCurrency removes the offers for other markets.
func (e *extractor) filterToSingleCurrency(variants []model.Variant) []model.Variant {
	hasDeclaredCurrency := slices.ContainsFunc(variants, func(variant model.Variant) bool {
		return variant.Currency == e.currencyHints.Declared
	})

	currency := variants[0].Currency
	if hasDeclaredCurrency {
		currency = e.currencyHints.Declared
	}

	return slices.DeleteFunc(variants, func(variant model.Variant) bool {
		return variant.Currency != currency && variant.Currency != ""
	})
}

// deduplicateVariants removes duplicates and assigns each variant a unique ID.
// Offers without a unique key, such as those of several sellers, are merged into one.
func deduplicateVariants(variants []model.Variant, isPriceVisible func(model.Amount) bool) []model.Variant {
	keys := []func(model.Variant) string{
		func(v model.Variant) string { return v.ID },
		func(v model.Variant) string { return v.SKU },
		func(v model.Variant) string { return v.GTIN },
		func(v model.Variant) string { return v.Name },
		func(v model.Variant) string { return v.Link },
	}

	seen := map[model.Variant]bool{}
	variants = slices.DeleteFunc(variants, func(variant model.Variant) bool {
		isDuplicate := seen[variant]
		seen[variant] = true

		return isDuplicate
	})
	if len(variants) == 1 {
		return variants
	}

	for _, key := range keys {
		if isUniqueKey(variants, key) {
			for i := range variants {
				variants[i].ID = key(variants[i])
			}

			return variants
		}
	}

	index := slices.IndexFunc(variants, func(variant model.Variant) bool { return isPriceVisible(variant.Price) })
	if index >= 0 {
		visiblePrice := variants[index].Price
		variants = slices.DeleteFunc(variants, func(variant model.Variant) bool { return variant.Price != visiblePrice })
	}

	merged := findCheapestVariant(variants)
	merged.ID = ""
	merged.Name = ""
	merged.Link = ""

	return []model.Variant{merged}
}

func isUniqueKey(variants []model.Variant, key func(model.Variant) string) bool {
	seen := map[string]bool{"": true}
	for _, variant := range variants {
		if seen[key(variant)] {
			return false
		}

		seen[key(variant)] = true
	}

	return true
}

// findCheapestVariant prefers variants that have a price and are not out of stock.
func findCheapestVariant(variants []model.Variant) model.Variant {
	rank := func(variant model.Variant) int {
		switch {
		case !variant.Price.IsPositive():
			return 2
		case variant.Stock == model.OutOfStock:
			return 1
		default:
			return 0
		}
	}

	return slices.MinFunc(variants, func(a, b model.Variant) int {
		return cmp.Or(rank(a)-rank(b), a.Price.Compare(b.Price))
	})
}

// findDisplayedVariantIndex returns the index of the variant that the URL selects,
// or else of the one with the visible price, or else of the cheapest.
func (e *extractor) findDisplayedVariantIndex() int {
	if selectedID := e.document.URL.Query().Get("variant"); selectedID != "" {
		index := slices.IndexFunc(e.Variants, func(variant model.Variant) bool { return variant.ID == selectedID })
		if index >= 0 {
			return index
		}
	}

	priceIndex := slices.IndexFunc(e.layout.Prices, func(visible layout.PriceCandidate) bool {
		return visible.IsLikely() && e.hasVariantWithPrice(visible.Amount)
	})

	variants := e.Variants
	if priceIndex >= 0 {
		variants = slices.DeleteFunc(slices.Clone(variants), func(variant model.Variant) bool {
			return !price.IsEqualWithinCent(variant.Price, e.layout.Prices[priceIndex].Amount)
		})
	}

	return slices.Index(e.Variants, findCheapestVariant(variants))
}

// propagateToVariants applies the resolved price and currency of offer to the other variants.
// If the visible price overrode stated.Price, their other prices are unreliable too, and become unknown.
func (e *extractor) propagateToVariants(stated model.PriceState, offer model.Variant) {
	for i := range e.Variants {
		variant := &e.Variants[i]
		switch {
		case variant.ID == offer.ID:
		case variant.Price == stated.Price:
			variant.Price = offer.Price
			if e.Sources["price"] == SourceVisible {
				variant.CompareAtPrice = offer.CompareAtPrice
			}
		case !variant.Price.IsPositive(), e.Sources["price"] == SourceVisible:
			variant.Price = model.Amount{}
		}

		variant.PriceState = model.NewPriceState(variant.Price, variant.CompareAtPrice, offer.Currency, variant.Stock)
	}
}
