package productpage

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/layout"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// findVisiblePrice returns the best candidate for amount that is in the main product and not struck through.
func (e *extractor) findVisiblePrice(amount model.Amount) (layout.PriceCandidate, bool) {
	for _, visible := range e.layout.Prices {
		if visible.IsInMainProduct() && !visible.IsStrikethrough() && price.IsEqualWithinCent(amount, visible.Amount) {
			return visible, true
		}
	}

	return layout.PriceCandidate{}, false
}

func (e *extractor) isPriceVisible(amount model.Amount) bool {
	_, isVisible := e.findVisiblePrice(amount)
	return isVisible
}

// resolvePrice sets the prices and currency of offer from the visible text and from stated, the values of source.
func (e *extractor) resolvePrice(offer *model.Variant, stated model.PriceState, source Source) {
	visible, isVisible := e.findVisiblePrice(stated.Price)
	override, hasOverride := e.findOverridingPrice(stated.Price, offer.Currency)

	if e.layout.IsAuction() {
		override, hasOverride = e.layout.FindBuyNowPrice()
		stated = model.PriceState{}
		isVisible = false
	}

	selectedPrice := stated.Price
	if hasOverride {
		selectedPrice = override.Amount
	}

	// Among several variants, the higher amount may be the price of another one.
	if gross, found := e.layout.FindGrossPrice(selectedPrice); found && (len(e.Variants) == 1 || !e.hasVariantWithPrice(gross.Amount)) {
		override = gross
		hasOverride = gross.Amount != stated.Price
	}

	switch {
	case hasOverride:
		visible = override
		isVisible = true
		stated.CompareAtPrice = model.Amount{}
		setIfUnset(e, "price", &offer.Price, override.Amount, SourceVisible)
	case isVisible:
		setIfUnset(e, "price", &offer.Price, visible.Amount, source)
	case stated.Price.IsPositive():
		setIfUnset(e, "price", &offer.Price, stated.Price, source)
	}

	if stated.CompareAtPrice.IsGreaterThan(offer.Price) {
		setIfUnset(e, "was", &offer.CompareAtPrice, stated.CompareAtPrice, source)
	}

	if isVisible {
		if !visible.Symbol.IsCompatibleWith(offer.Currency) { // the markup has the template's default currency
			offer.Currency = ""
			delete(e.Sources, "currency")
		}

		setIfUnset(e, "was", &offer.CompareAtPrice, e.layout.FindCompareAtPrice(visible), SourceVisible)
		setIfUnset(e, "currency", &offer.Currency, visible.Symbol.ResolveCurrency(e.currencyHints), SourceVisible)

		if offer.Currency == "" {
			setIfUnset(e, "currency", &offer.Currency, e.findScriptCurrency(visible.Symbol), SourceAppState)
		}
	}
}

// findOverridingPrice returns the best visible price, and whether it replaces stated because that is missing or stale.
func (e *extractor) findOverridingPrice(stated model.Amount, currency model.Currency) (layout.PriceCandidate, bool) {
	if len(e.layout.Prices) == 0 {
		return layout.PriceCandidate{}, false
	}

	best := e.layout.Prices[0]
	switch {
	case !best.IsLikely() || price.IsEqualWithinCent(stated, best.Amount):
		return best, false
	case e.isSubscriptionPrice(best.Amount):
		return best, false // the page preselects the subscription
	case !stated.IsPositive():
		return best, len(e.Variants) == 1 && !e.layout.IsBestPriceAmbiguous()
	case !best.Symbol.IsCompatibleWith(currency):
		return best, false // converted to the visitor's currency
	case e.layout.HasNetPriceOf(stated):
		return best, false
	case e.layout.IsStartingPrice(best) && e.isPriceVisible(stated):
		return best, false // that of another variant or seller
	}

	isDiscounted := slices.ContainsFunc(e.layout.Prices, func(former layout.PriceCandidate) bool {
		return price.IsEqualWithinCent(stated, former.Amount) && best.IsDiscountFrom(former)
	})
	if isDiscounted {
		return best, e.hasUniformPrice(stated) || !e.hasVariantWithPrice(best.Amount)
	}

	visible, isVisible := e.findVisiblePrice(stated)
	if isVisible && best.IsPublicPriceOf(visible) {
		return best, true
	}

	if !e.hasUniformPrice(stated) || !best.IsConfident() || !isPlausibleCorrection(stated, best.Amount) {
		return best, false
	}

	isStatedConfirmed := isVisible && !visible.IsAuxiliary() || e.layout.HasPriceNearTitle(stated)

	return best, !isStatedConfirmed
}

// isPlausibleCorrection reports whether stated can be a stale or wrongly scaled form of visible.
// Otherwise visible is more likely the price of an accessory.
func isPlausibleCorrection(stated, visible model.Amount) bool {
	const (
		maxChangeRatio = 2.5
		scaleTolerance = 0.01
	)

	ratio := float64(stated.Units()) / float64(visible.Units())
	hasMisplacedPoint := slices.ContainsFunc([]float64{100, 1000, 0.01, 0.001}, func(factor float64) bool {
		return math.Abs(ratio/factor-1) < scaleTolerance
	})

	return ratio < maxChangeRatio && ratio > 1/maxChangeRatio || hasMisplacedPoint
}

func (e *extractor) hasVariantWithPrice(amount model.Amount) bool {
	return slices.ContainsFunc(e.Variants, func(variant model.Variant) bool {
		return price.IsEqualWithinCent(variant.Price, amount)
	})
}

// hasUniformPrice reports whether every variant with a positive price costs amount.
func (e *extractor) hasUniformPrice(amount model.Amount) bool {
	return !slices.ContainsFunc(e.Variants, func(variant model.Variant) bool {
		return variant.Price.IsPositive() && variant.Price != amount
	})
}
