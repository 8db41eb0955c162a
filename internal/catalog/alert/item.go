package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

// watchedItem is the current state of the item of a watch.
type watchedItem struct {
	matchID string           // empty until a second shop sells the item
	offers  []*listing.Offer // in the watch's market and currency, oldest product first
	lowest  *listing.Offer   // the cheapest buyable offer, or nil
}

// loadWatchedItem returns an item without offers if the site lists none.
func loadWatchedItem(ctx context.Context, siteView *listing.SiteView, watch config.Watch) (watchedItem, error) {
	item := watchedItem{matchID: watch.MatchID}

	if item.matchID == "" {
		offer, err := findItemOffer(ctx, siteView, watch)
		if err != nil || offer == nil {
			return item, err
		}

		item.matchID = offer.MatchID
		item.offers = []*listing.Offer{offer}
	}

	if item.matchID != "" {
		offersByMatch, err := siteView.ListItemOffers(ctx, []string{item.matchID})
		if err != nil {
			return item, err
		}

		item.offers = offersByMatch[item.matchID]
	}

	isInOtherMarket := func(offer *listing.Offer) bool { return !siteView.IsInMarket(offer.Product.Shop, watch.Market) }
	item.offers = slices.DeleteFunc(item.offers, isInOtherMarket)

	if len(item.offers) == 0 {
		return item, nil
	}

	currency := cmp.Or(watch.Currency, item.offers[0].Currency)
	item.offers = slices.DeleteFunc(item.offers, func(offer *listing.Offer) bool { return offer.Currency != currency })

	for _, offer := range item.offers {
		if canTriggerAlert(offer) && (item.lowest == nil || item.lowest.Price.IsGreaterThan(offer.Price)) {
			item.lowest = offer
		}
	}

	return item, nil
}

// findItemOffer returns the offer that watch names, or nil if it is not listed or the product has several variants.
func findItemOffer(ctx context.Context, siteView *listing.SiteView, watch config.Watch) (*listing.Offer, error) {
	product, err := siteView.GetProduct(ctx, watch.Shops[0], watch.ProductID)

	switch {
	case errors.Is(err, apperr.NotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case watch.VariantID == "" && len(product.Offers) == 1:
		return product.Offers[0], nil
	}

	return product.FindOffer(watch.VariantID), nil
}

// canTriggerAlert differs from Offer.IsBuyable in that a product that is not goods can be watched by itself.
func canTriggerAlert(offer *listing.Offer) bool {
	return offer.IsAvailable() && offer.Currency != "" && !isPriceExcluded(&offer.Offer, offer.Price)
}

// validateItemWatch also sets the match and the currency of watch, so that neither depends on one offer.
func validateItemWatch(ctx context.Context, siteView *listing.SiteView, watch *config.Watch) error {
	if watch.MatchID == "" {
		if err := validateProductWatch(ctx, siteView, watch); err != nil {
			return err
		}
	}

	item, err := loadWatchedItem(ctx, siteView, *watch)

	switch {
	case err != nil:
		return err
	case len(item.offers) == 0 && watch.MatchID == "":
		return apperr.Invalid.Errorf("any_shop: requires a variant, because product %q has several", watch.ProductID)
	case len(item.offers) == 0:
		return apperr.NotFound.Errorf("this site lists no offer of match %q in that market and currency", watch.MatchID)
	}

	watch.MatchID = item.matchID
	watch.Currency = item.offers[0].Currency

	// A match is deleted with its last offer, so only a product can name the item after that.
	if oldest := item.offers[0]; watch.ProductID == "" {
		watch.Shops = []string{oldest.Product.Shop.Name}
		watch.ProductID = oldest.Product.ID
		watch.VariantID = oldest.ID
	}

	return nil
}

// reloadItemEvent returns event for the offer that is now the item's cheapest, or nothing if that does not meet watch.
func reloadItemEvent(ctx context.Context, siteView *listing.SiteView, watch config.Watch, event alertstore.Event) ([]offerEvent, error) {
	metOffers, err := listMetOffers(ctx, siteView, watch)
	for i := range metOffers {
		metOffers[i].ID = event.ID
		metOffers[i].Kinds = event.Kinds
	}

	return metOffers, err
}

// isImprovement reports whether an item's lowest price changed in a way that watch reports. Unknown means not buyable.
func isImprovement(watch config.Watch, previous, current model.Amount) bool {
	if !previous.IsKnown() {
		return current.IsKnown()
	}

	return watch.Kind != config.AlertStock && previous.IsGreaterThan(current)
}

// listItemEntries returns the feed of an item. A feed has no stored state, so the item's price history tells which
// events improved on all other shops.
func (s *Service) listItemEntries(ctx context.Context, siteView *listing.SiteView, f formatter, watch config.Watch) ([]FeedEntry, error) {
	item, err := loadWatchedItem(ctx, siteView, watch)
	if err != nil || len(item.offers) == 0 {
		return nil, err
	}

	improvements, err := listImprovements(ctx, siteView, watch, item)
	if err != nil {
		return nil, err
	}

	products := roaring.New()
	for _, offer := range item.offers {
		products.Add(offer.Product.Number)
	}

	events, err := s.listFeedEvents(ctx, siteView, watch, products, func(event alertstore.Event) bool {
		isOfEvent := func(offer *listing.Offer) bool {
			return offer.Product.Number == event.Product && offer.ID == event.Variant
		}

		isStartedByEvent := func(interval model.PriceInterval) bool {
			return interval.From.Equal(event.SeenAt) && interval.Price == event.Price
		}

		return slices.ContainsFunc(item.offers, isOfEvent) && (len(item.offers) == 1 || slices.ContainsFunc(improvements, isStartedByEvent))
	})
	if err != nil {
		return nil, err
	}

	// Several shops can reach the same price in the same second.
	events = keepCheapestPerKey(events, func(event offerEvent) int64 { return event.SeenAt.Unix() })
	entries := f.buildFeedEntries(events)

	var improvedAt time.Time
	if len(improvements) > 0 {
		improvedAt = improvements[len(improvements)-1].From
	}

	// The last improvement has no event if it is old, or if it came from a shop's first crawl.
	if slices.ContainsFunc(events, func(event offerEvent) bool { return !event.SeenAt.Before(improvedAt) }) {
		return entries, nil
	}

	metOffers, err := selectMetOffers(ctx, siteView, watch, item.lowest)
	if err != nil || len(metOffers) == 0 {
		return entries, err
	}

	metOffers[0].Kinds = alertstore.EventLowestPrice
	if watch.Kind == config.AlertStock {
		metOffers[0].Kinds = alertstore.EventAlreadyMet
	}

	current := f.buildFeedEntry(metOffers[0])
	current.Key = fmt.Sprint("current-", max(improvedAt.Unix(), 0))
	current.UpdatedAt = cmp.Or(improvedAt, item.lowest.Since, item.lowest.Product.AddedAt)

	return slices.Insert(entries, 0, current), nil
}

// listImprovements returns the intervals of the item's lowest price that began with an improvement, oldest first.
// It returns none for an item with one offer.
func listImprovements(ctx context.Context, siteView *listing.SiteView, watch config.Watch, item watchedItem) ([]model.PriceInterval, error) {
	if len(item.offers) == 1 {
		return nil, nil
	}

	history, err := siteView.GetItemHistory(ctx, &listing.Item{Offers: item.offers, Reference: item.offers[0]}, nil)
	if err != nil || history == nil || history.Lowest == nil {
		return nil, err
	}

	var improvements []model.PriceInterval
	var previous model.Amount

	for _, interval := range history.Lowest.PriceIntervals {
		current := interval.Price
		if interval.Stock == model.OutOfStock {
			current = model.Amount{}
		}

		if isImprovement(watch, previous, current) {
			improvements = append(improvements, interval)
		}

		previous = current
	}

	return improvements, nil
}
