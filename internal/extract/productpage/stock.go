package productpage

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// resolveStock sets the stock of a product's only offer from the markup and the visible page.
// Markup is often a template's constant or a cached value, so a page that contradicts it makes the stock unknown.
func (e *extractor) resolveStock(offer *model.Variant, markupSets []offerSet) {
	hasConflictingMarkup := false
	for _, set := range markupSets {
		if len(set.variants) != 1 || set.variants[0].Stock == model.StockUnknown {
			continue
		}

		if offer.Stock == model.StockUnknown {
			setIfUnset(e, "stock", &offer.Stock, set.variants[0].Stock, set.source)
			offer.Backorder = set.variants[0].Backorder
		}

		hasConflictingMarkup = hasConflictingMarkup || set.variants[0].Stock != offer.Stock
	}

	evidence := e.layout.CollectStockEvidence()
	visibleStock := evidence.Stock()

	switch {
	case offer.Stock == visibleStock:
	case offer.Stock == model.StockUnknown, hasConflictingMarkup:
		e.replaceStock(offer, visibleStock)
	case visibleStock == model.OutOfStock && (evidence.HasSoldOutButton || !offer.Price.IsKnown()):
		e.replaceStock(offer, model.OutOfStock)
	case visibleStock == model.OutOfStock && !offer.Backorder:
		e.replaceStock(offer, model.StockUnknown)
	case visibleStock == model.InStock && evidence.HasEnabledButton && (evidence.HasInStockText || e.Sources["price"] == SourceVisible):
		// A button alone contradicts only markup with a stale price: scripts often disable it after the page has loaded.
		e.replaceStock(offer, model.StockUnknown)
	}
}

// discardContradictedStock makes the stock of all variants unknown if markup has each in stock, while the page shows
// that the displayed one is not.
func (e *extractor) discardContradictedStock() {
	isUniform := !slices.ContainsFunc(e.Variants, func(variant model.Variant) bool {
		return variant.Stock != model.InStock || variant.Backorder
	})
	if !isUniform || e.layout.CollectStockEvidence().Stock() != model.OutOfStock {
		return
	}

	for i := range e.Variants {
		e.replaceStock(&e.Variants[i], model.StockUnknown)
	}
}

func (e *extractor) replaceStock(offer *model.Variant, visibleStock model.Stock) {
	offer.Stock = model.StockUnknown
	offer.Backorder = false
	delete(e.Sources, "stock")
	setIfUnset(e, "stock", &offer.Stock, visibleStock, SourceVisible)
}
