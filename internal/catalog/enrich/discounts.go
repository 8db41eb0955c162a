package enrich

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// AssessDiscounts evaluates the price of each offer against its history. The reports are indexed by product number and
// then by Offer.Number. They depend on the current time and are computed on each call, so pass listings in batches.
func (e *Enricher) AssessDiscounts(ctx context.Context, listings []*model.Listing) (map[uint32][]discount.Report, error) {
	reportsByProduct := make(map[uint32][]discount.Report, len(listings))
	if len(listings) == 0 {
		return reportsByProduct, nil
	}

	histories, err := e.stores.Catalog.GetHistories(ctx, listings)
	if err != nil {
		return nil, err
	}

	settings, err := e.LoadEffectiveSettings(ctx)
	if err != nil {
		return nil, err
	}

	now := e.stores.DB.Now()
	observationsByMarketID := map[int64]catalogstore.Observations{}

	for _, listing := range listings {
		observations, ok := observationsByMarketID[listing.Shop.MarketID]
		if !ok {
			observations, err = e.stores.Catalog.GetObservations(ctx, listing.Shop.MarketID, time.Time{})
			if err != nil {
				return nil, err
			}

			observationsByMarketID[listing.Shop.MarketID] = observations
		}

		observedPeriods := observations.ListPeriods(listing.Number)
		window := settings.ResolveDiscountWindow(listing.Shop)

		reports := make([]discount.Report, len(listing.Offers))
		for i := range listing.Offers {
			offer := &listing.Offers[i]
			intervals := histories[listing.Number].ListPublishedIntervals(offer)
			reports[offer.Number] = discount.Evaluate(intervals, observedPeriods, now, window)
		}

		reportsByProduct[listing.Number] = reports
	}

	return reportsByProduct, nil
}

// GetDiscountWindow returns the window with which the discounts of shop are evaluated.
func (e *Enricher) GetDiscountWindow(ctx context.Context, shop *model.Shop) (time.Duration, error) {
	settings, err := e.LoadEffectiveSettings(ctx)
	if err != nil {
		return 0, err
	}

	return settings.ResolveDiscountWindow(shop), nil
}

// computeReductions returns the verified price reductions in all markets, indexed by view and then by Offer.Number.
func (e *Enricher) computeReductions(ctx context.Context, listings []*model.Listing) (map[*model.Listing][]*model.PriceReduction, error) {
	listings, err := e.stores.Catalog.FilterListingsWithHistory(ctx, listings)
	if err != nil {
		return nil, err
	}

	reductionsByView := make(map[*model.Listing][]*model.PriceReduction, len(listings))
	for views := range model.GroupByMarket(listings) {
		if err := e.addReductions(ctx, reductionsByView, views); err != nil {
			return nil, err
		}
	}

	return reductionsByView, nil
}

func (e *Enricher) addReductions(
	ctx context.Context, reductionsByView map[*model.Listing][]*model.PriceReduction, listings []*model.Listing,
) error {
	reports, err := e.AssessDiscounts(ctx, listings)
	if err != nil {
		return err
	}

	for _, listing := range listings {
		reductions := make([]*model.PriceReduction, len(listing.Offers))
		for _, offer := range listing.Offers {
			report := reports[listing.Number][offer.Number]
			if report.Verdict != discount.Reduced {
				continue
			}

			reductions[offer.Number] = &model.PriceReduction{
				Price:     offer.Price,
				PriorLow:  report.PriorLow,
				StartedAt: report.PriceStartedAt,
				ExpiresAt: report.PriceStartedAt.Add(report.Window),
			}
		}

		reductionsByView[listing] = reductions
	}

	return nil
}

// setReductions copies a result of computeReductions to the offers of listing in all markets.
func setReductions(listing *model.Listing, reductionsByView map[*model.Listing][]*model.PriceReduction) {
	for _, view := range listing.ListMarkets() {
		reductions := reductionsByView[view]
		if reductions == nil {
			continue
		}

		for i := range view.Offers {
			view.Offers[i].Facts.Reduction = reductions[view.Offers[i].Number]
		}
	}
}
