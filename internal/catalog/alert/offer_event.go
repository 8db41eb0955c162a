package alert

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

// offerEvent is an event with the watch that it matched and the offer as the site lists it.
type offerEvent struct {
	alertstore.Event
	watch config.Watch
	offer *listing.Offer
}

func collectProductNumbers(events []alertstore.Event) *roaring.Bitmap {
	numbers := roaring.New()
	for _, event := range events {
		numbers.Add(event.Product)
	}

	return numbers
}

// loadOfferEvents loads the offer of each event. It omits offers that the site does not list or that watch filters out,
// and the events of other markets.
func loadOfferEvents(ctx context.Context, siteView *listing.SiteView, watch config.Watch, events []alertstore.Event) ([]offerEvent, error) {
	products := map[uint32]*listing.Product{}
	err := siteView.ForEachProduct(ctx, collectProductNumbers(events), func(product *listing.Product) {
		products[product.Number] = product
	})
	if err != nil {
		return nil, err
	}

	// With its group's name, a product links to the group's page.
	if err := siteView.LoadGroupNames(ctx, slices.Collect(maps.Values(products))); err != nil {
		return nil, err
	}

	var offerEvents []offerEvent
	for _, event := range events {
		product := products[event.Product]
		if product == nil || product.Shop.Market() != event.Market || !isProductEligible(product, watch) {
			continue
		}

		if !siteView.IsInMarket(product.Shop, watch.Market) {
			continue
		}

		candidate := offerEvent{Event: event, watch: watch, offer: product.FindOffer(event.Variant)}
		if candidate.offer != nil && !isPriceExcluded(&candidate.offer.Offer, event.Price) && candidate.matchesOfferFilters() {
			offerEvents = append(offerEvents, candidate)
		}
	}

	return offerEvents, nil
}

// isPriceExcluded reports whether the offer's exclusion applies to an event at price.
// An implausible current price does not exclude the events at earlier prices.
func isPriceExcluded(offer *model.Offer, price model.Amount) bool {
	switch offer.ExclusionReason() {
	case "", model.ExcludedNotGoods: // see isProductEligible
		return false
	case model.ExcludedPriceOutlier, model.ExcludedNoPrice:
		return price == offer.Price
	case model.ExcludedPlaceholder:
		hasPlaceholderPrice := !offer.Price.IsPositive() || discount.IsProbablePlaceholder(offer.PriceState)
		return price == offer.Price || !hasPlaceholderPrice
	default:
		return true
	}
}

// isProductEligible excludes products that are not goods from searches, and brief listings from discount alerts.
func isProductEligible(product *listing.Product, watch config.Watch) bool {
	// A placeholder price marks a product as not goods while it lasts, which must not cancel its earlier events.
	hasPlaceholderPrice := discount.IsPlaceholder(product.Offers[0].Price, product.Offers[0].Currency)
	if product.NotGoods && !hasPlaceholderPrice && watch.IsSearch() {
		return false
	}

	return !product.Shop.IsBrief || selectEventKinds(watch) != alertstore.EventRealDiscount
}

// loadCurrentOfferEvents returns the events that still match at the offers' current prices, without duplicates.
func loadCurrentOfferEvents(
	ctx context.Context, siteView *listing.SiteView, watch config.Watch, events []alertstore.Event,
) ([]offerEvent, error) {
	if watch.IsItem() && len(events) > 0 {
		return reloadItemEvent(ctx, siteView, watch, events[0])
	}

	offerEvents, err := loadOfferEvents(ctx, siteView, watch, events)
	if err != nil {
		return nil, err
	}

	var currentEvents []offerEvent
	for _, event := range offerEvents {
		// An implausible current price must neither be reported nor cancel the event. A digest lists only deals that still apply.
		if watch.Kind == config.AlertDigest || !event.hasImplausibleCurrentPrice() {
			event.Price = event.offer.Price
			event.PriorLow = event.offer.PriorLow
			event.SeenAt = event.offer.SeenAt
		} else if event.offer.Product.Shop.IsBrief {
			continue // it shows no past price
		}

		if event.isStillValid() {
			currentEvents = append(currentEvents, event)
		}
	}

	return removeDuplicateEvents(currentEvents), nil
}

func (e offerEvent) hasImplausibleCurrentPrice() bool {
	isOutlier := e.offer.ExclusionReason() == model.ExcludedPriceOutlier
	return isOutlier || e.offer.Price.IsPositive() && !discount.IsPlausibleChange(e.Price, e.offer.Price, e.Currency)
}

func (e offerEvent) isStillValid() bool {
	if !e.offer.IsAvailable() || e.offer.Currency != e.Currency || isPriceExcluded(&e.offer.Offer, e.Price) {
		return false
	}

	if selectEventKinds(e.watch) == alertstore.EventRealDiscount && !e.PriorLow.IsKnown() {
		return false
	}

	return matchesEvent(e.watch, e.Event) && e.matchesOfferFilters()
}

// matchesOfferFilters applies the watch's discount, attribute and size filters, which need the listed offer.
func (e offerEvent) matchesOfferFilters() bool {
	discountPercent := e.offer.Discount
	if e.PriorLow.IsKnown() && !e.offer.Product.Shop.IsBrief {
		discountPercent = e.Price.PercentBelow(e.PriorLow)
	}

	if discountPercent < e.watch.MinDiscountPercent {
		return false
	}

	attributeQuery := buildAttributeQuery(e.watch)
	if !attributeQuery.AcceptsAttributes(e.offer.ResolveAttributes()) {
		return false
	}

	return e.watch.Size == "" || model.ParseSizeRange(e.watch.Size).Contains(e.offer.Facts.Quantity)
}

// removeDuplicateEvents reduces a sale on many sizes of a product to one event, and the events of searches to one per product group.
func removeDuplicateEvents(events []offerEvent) []offerEvent {
	events = keepCheapestPerKey(events, func(event offerEvent) uint32 { return event.Product })
	return keepCheapestPerKey(events, offerEvent.getGroupKey)
}

// removeRepeatedOffers keeps one event of an offer that several watches report.
func removeRepeatedOffers(events []offerEvent) []offerEvent {
	type offerKey struct {
		product         uint32
		variant, market string
	}

	return keepCheapestPerKey(events, func(event offerEvent) offerKey { return offerKey{event.Product, event.Variant, event.Market} })
}

// groupKey identifies a product group in one currency, or else a product.
type groupKey struct {
	groupID  string
	currency model.Currency
	product  uint32
}

// getGroupKey ignores the group unless the event matched a search.
func (e offerEvent) getGroupKey() groupKey {
	if groupID := e.offer.Product.GroupID; groupID != "" && e.watch.IsSearch() {
		return groupKey{groupID: groupID, currency: e.Currency}
	}

	return groupKey{product: e.Product}
}

// keepCheapestPerKey returns the cheapest event of each key, in the order in which the keys first occur.
// An event never replaces one in another currency.
func keepCheapestPerKey[Key comparable](events []offerEvent, getKey func(offerEvent) Key) []offerEvent {
	var cheapest []offerEvent
	indexByKey := map[Key]int{}

	for _, event := range events {
		key := getKey(event)
		index, ok := indexByKey[key]

		if !ok {
			indexByKey[key] = len(cheapest)
			cheapest = append(cheapest, event)
		} else if cheapest[index].Currency == event.Currency && cheapest[index].Price.IsGreaterThan(event.Price) {
			cheapest[index] = event
		}
	}

	return cheapest
}

func collectShopNames(events []offerEvent) []string {
	var names []string
	for _, event := range events {
		names = append(names, event.offer.Product.Shop.Name)
	}

	slices.Sort(names)
	return slices.Compact(names)
}
