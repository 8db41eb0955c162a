package listing

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
)

// History is the price history of one offer, oldest first.
type History struct {
	PriceIntervals  []model.PriceInterval
	ObservedPeriods []model.Period // prices between these periods are unknown
	discount.Report
}

// GetPriceHistories returns the history of each of the product's offers, by variant ID.
// It returns nil for a brief listing.
func (v *SiteView) GetPriceHistories(ctx context.Context, product *Product) (map[string]*History, error) {
	if product.Shop.IsBrief {
		return nil, nil
	}

	storedHistories, err := v.catalog.GetHistories(ctx, []*model.Listing{product.stored})
	if err != nil {
		return nil, err
	}

	shop := product.Shop.stored

	observations, err := v.catalog.GetObservations(ctx, shop.MarketID, time.Time{})
	if err != nil {
		return nil, err
	}

	observedPeriods := observations.ListPeriods(product.Number)

	histories := make(map[string]*History, len(product.Offers))
	for _, offer := range product.Offers {
		intervals := storedHistories[product.Number].ListPublishedIntervals(&offer.Offer)
		histories[offer.ID] = v.buildHistory(offer, intervals, observedPeriods)
	}

	return histories, nil
}

// buildHistory evaluates the intervals of offer. productPeriods are those in which its product was observed.
func (v *SiteView) buildHistory(offer *Offer, intervals []model.PriceInterval, productPeriods []model.Period) *History {
	discountWindow := v.settings.ResolveDiscountWindow(offer.Product.Shop.stored)

	return &History{
		PriceIntervals:  intervals,
		ObservedPeriods: discount.ComputeObservedPeriods(intervals, productPeriods),
		Report:          discount.Evaluate(intervals, productPeriods, v.Now, discountWindow).RestrictToRanked(&offer.Offer),
	}
}
