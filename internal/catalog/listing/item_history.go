package listing

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxObservationQueries bounds the queries for observations. The last one loads those of all remaining offers.
const maxObservationQueries = 4

// ItemHistory is the price history of one item in one currency.
type ItemHistory struct {
	// Lowest is the lowest price before shipping among the shops that sell the item today. It is out of stock only
	// while all observed offers are. It is nil if the item has one offer, or only excluded ones.
	Lowest *History
	// ByOffer has the histories of the requested offers.
	ByOffer map[*Offer]*History
}

// offerTimeline is the stored history of one offer.
type offerTimeline struct {
	offer          *Offer
	intervals      []model.PriceInterval
	productPeriods []model.Period
	hasPeriods     bool                  // productPeriods is loaded
	steps          []model.PriceInterval // see buildSteps
}

// GetItemHistory returns the history of item, and that of each of requested, which must be among its offers.
// It returns nil for a brief listing.
func (v *SiteView) GetItemHistory(ctx context.Context, item *Item, requested []*Offer) (*ItemHistory, error) {
	if item.Reference.Product.Shop.IsBrief {
		return nil, nil
	}

	timelines, err := v.loadTimelines(ctx, item.Offers)
	if err != nil {
		return nil, err
	}

	// Observations are large, and can only shorten an offer's steps. So only those of the cheapest offers matter.
	var lowestSteps []model.PriceInterval

	for queryNumber := 1; ; queryNumber++ {
		lowestSteps = computeLowestSteps(timelines)

		isCheapest := make([]bool, len(timelines))
		for _, step := range lowestSteps {
			isCheapest[step.Offer] = true
		}

		var pending []*offerTimeline
		for i, timeline := range timelines {
			if !timeline.hasPeriods && (isCheapest[i] || queryNumber == maxObservationQueries || slices.Contains(requested, timeline.offer)) {
				pending = append(pending, timeline)
			}
		}

		if len(pending) == 0 {
			break
		}

		if err := v.loadProductPeriods(ctx, pending); err != nil {
			return nil, err
		}
	}

	history := &ItemHistory{ByOffer: make(map[*Offer]*History, len(requested))}
	for _, timeline := range timelines {
		if slices.Contains(requested, timeline.offer) {
			history.ByOffer[timeline.offer] = v.buildHistory(timeline.offer, timeline.intervals, timeline.productPeriods)
		}
	}

	if len(item.Offers) > 1 && len(lowestSteps) > 0 {
		history.Lowest = v.buildLowestHistory(item, lowestSteps)
	}

	return history, nil
}

func (v *SiteView) loadTimelines(ctx context.Context, offers []*Offer) ([]*offerTimeline, error) {
	storedOffers := make([]catalogstore.MatchedOffer, len(offers))
	for i, offer := range offers {
		storedOffers[i] = catalogstore.MatchedOffer{Listing: offer.Product.stored, Offer: &offer.Offer}
	}

	histories, err := v.catalog.GetOfferHistories(ctx, storedOffers)
	if err != nil {
		return nil, err
	}

	timelines := make([]*offerTimeline, len(offers))
	for i, offer := range offers {
		timelines[i] = &offerTimeline{offer: offer, intervals: histories[i].ListPublishedIntervals(&offer.Offer)}
		timelines[i].buildSteps(v.Now)
	}

	return timelines, nil
}

func (v *SiteView) loadProductPeriods(ctx context.Context, timelines []*offerTimeline) error {
	marketIDs := make([]int64, len(timelines))
	for i, timeline := range timelines {
		marketIDs[i] = timeline.offer.Product.Shop.stored.MarketID
	}

	observationsByMarket, err := v.catalog.GetMarketObservations(ctx, marketIDs)
	if err != nil {
		return err
	}

	for i, timeline := range timelines {
		timeline.productPeriods = observationsByMarket[marketIDs[i]].ListPeriods(timeline.offer.Product.Number)
		timeline.hasPeriods = true
		timeline.buildSteps(v.Now)
	}

	return nil
}

// buildSteps sets the half-open periods in which the offer competed with a known price. A price lasts until the next
// one was observed, and a fresh one until now, because shops are crawled at different times.
func (t *offerTimeline) buildSteps(now time.Time) {
	t.steps = nil

	reason := t.offer.ExclusionReason()
	hasExcludedPrice := reason == model.ExcludedPriceOutlier || reason == model.ExcludedPlaceholder

	if reason != "" && !hasExcludedPrice {
		return
	}

	isImplausible := discount.FindImplausiblePrices(t.intervals)
	periods := discount.ComputeObservedPeriods(t.intervals, t.productPeriods)

	if len(periods) > 0 && !t.offer.Stale {
		periods[len(periods)-1].Until = now
	}

	for i, interval := range t.intervals {
		isExcluded := isImplausible[i] || hasExcludedPrice && interval.Price == t.offer.Price
		if isExcluded || !interval.Price.IsPositive() || interval.Currency != t.offer.Currency {
			continue
		}

		interval.Until = now.Add(time.Second)
		if i+1 < len(t.intervals) {
			interval.Until = t.intervals[i+1].From
		}

		for len(periods) > 0 && periods[0].Until.Before(interval.From) {
			periods = periods[1:]
		}

		t.steps = appendObservedParts(t.steps, interval, periods)
	}
}

// appendObservedParts appends the parts of interval within periods. The last observation of a period lasts a second.
func appendObservedParts(steps []model.PriceInterval, interval model.PriceInterval, periods []model.Period) []model.PriceInterval {
	for _, period := range periods {
		if !period.From.Before(interval.Until) {
			break
		}

		step := interval
		step.From = model.MaxTime(interval.From, period.From)
		step.Until = model.MinTime(interval.Until, period.Until.Add(time.Second))
		steps = append(steps, step)
	}

	return steps
}

func (v *SiteView) buildLowestHistory(item *Item, steps []model.PriceInterval) *History {
	var intervals []model.PriceInterval

	for _, step := range steps {
		step.PriceState = model.PriceState{Price: step.Price, Currency: step.Currency, Stock: step.Stock}
		step.Offer = 0
		step.Until = model.MinTime(step.Until, v.Now)

		last := len(intervals) - 1
		if last >= 0 && intervals[last].PriceState == step.PriceState && step.From.Sub(intervals[last].Until) <= model.MaxObservationGap {
			intervals[last].Until = step.Until
		} else {
			intervals = append(intervals, step)
		}
	}

	discountWindow := v.settings.ResolveDiscountWindow(item.Reference.Product.Shop.stored)
	report := discount.Evaluate(intervals, nil, v.Now, discountWindow)

	// A prior low and a verdict belong to one shop's price.
	return &History{
		PriceIntervals:  intervals,
		ObservedPeriods: discount.ComputeObservedPeriods(intervals, nil),
		Report: discount.Report{
			Window:             report.Window,
			WindowLow:          report.WindowLow,
			WindowObservedDays: report.WindowObservedDays,
			AllTimeLow:         report.AllTimeLow,
			TotalObservedDays:  report.TotalObservedDays,
		},
	}
}
