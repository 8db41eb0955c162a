package alert

import (
	"context"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// eventCooldown prevents an offer that flaps between two states from emitting an event in every crawl.
	eventCooldown = day
	// minBulkChangeCount is the fewest new or relisted products that can indicate that the shop has changed its product IDs
	// or was closed. They must also be more than half of its catalog.
	minBulkChangeCount = 5
)

// detectEvents converts the price intervals that the unprocessed crawls started to events. A failed or quarantined
// crawl does not advance the shop's last success time, and an import starts no interval at a crawl, so neither emits events.
func (s *Service) detectEvents(ctx context.Context, lease db.Lease) error {
	cursor, err := s.ChangeLog.GetConsumerCursor(ctx, ConsumerName)
	if err != nil {
		return err
	}

	crawls, position, err := s.Events.ListUnprocessedCrawls(ctx, cursor)
	if err != nil || position == cursor {
		return err
	}

	// Messages show the real discounts of the facts, and an excluded price emits no event.
	if err := s.UpdateDerivedData(ctx); err != nil {
		return err
	}

	for _, crawl := range crawls {
		detector := &eventDetector{Service: s, UnprocessedCrawl: crawl}

		events, err := detector.detectShopEvents(ctx)
		if err != nil {
			return err
		}

		if err := s.Events.CreateEvents(ctx, lease, detector.UnprocessedCrawl, events, eventCooldown); err != nil {
			return err
		}
	}

	if err := s.updateItemWatches(ctx, cursor); err != nil {
		return err
	}

	return s.ChangeLog.AdvanceConsumerCursor(ctx, ConsumerName, position)
}

// eventDetector finds the events of the unprocessed crawls of one market.
type eventDetector struct {
	*Service
	alertstore.UnprocessedCrawl

	crawls         []model.Crawl // oldest first
	observations   catalogstore.Observations
	discountWindow time.Duration // zero until loadDiscountInputs has run
	changes        []offerChange
}

// detectShopEvents returns the events in chronological order, and replaces UnconfirmedProducts.
func (d *eventDetector) detectShopEvents(ctx context.Context) ([]alertstore.Event, error) {
	products, err := d.loadCrawlsAndProducts(ctx)
	if err != nil {
		return nil, err
	}

	d.UnconfirmedProducts = roaring.New()
	siteView := d.Listings.NewSiteView(d.Config.MainSite())

	err = d.Catalog.ForEachListingBatch(ctx, products, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		market := &model.Shop{MarketID: d.MarketID}
		for i, product := range batch {
			batch[i] = product.InMarket(market)
		}

		batch = slices.DeleteFunc(batch, func(product *model.Listing) bool { return product == nil || !siteView.IsProductVisible(product) })

		histories, err := d.Catalog.GetHistories(ctx, batch)
		if err != nil {
			return err
		}

		for _, product := range batch {
			if err := d.detectProductChanges(ctx, product, histories[product.Number]); err != nil {
				return err
			}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	return d.buildEvents(), nil
}

// loadCrawlsAndProducts loads the unprocessed crawls, and returns the products that can have events.
func (d *eventDetector) loadCrawlsAndProducts(ctx context.Context) (*roaring.Bitmap, error) {
	isFirstPass := d.After.IsZero()
	products := roaring.Or(d.Products, d.UnconfirmedProducts)

	if products.IsEmpty() && !isFirstPass {
		return products, nil
	}

	crawls, err := d.Catalog.ListAppliedCrawls(ctx, d.MarketID, d.After, d.Until)
	if err != nil {
		return nil, err
	}

	d.crawls = crawls
	d.IsComplete = d.IsComplete || d.hasCompleteCrawlBefore(d.Until)

	if !isFirstPass {
		return products, nil
	}

	// A shop's first crawl has nothing to be compared with.
	if len(crawls) <= 1 {
		return roaring.New(), nil
	}

	// The change log may have been pruned before alerts had a cursor. Older changes would already have left the feeds.
	d.After = d.Now().Add(-eventRetention)

	return d.Catalog.ListProductNumbers(ctx, d.ShopID)
}

func (d *eventDetector) detectProductChanges(ctx context.Context, product *model.Listing, history catalogstore.History) error {
	introducedAt, err := d.findIntroductionTime(ctx, product, history)
	if err != nil {
		return err
	}

	for _, offer := range product.ListedOffers() {
		intervals := history.FilterByOffer(offer.Number)
		changes, isUnconfirmed := d.replayOfferHistory(product, &offer, intervals)

		if isUnconfirmed {
			d.UnconfirmedProducts.Add(product.Number)
		}

		for _, change := range changes {
			if isPriceExcluded(&offer, change.Price) {
				continue
			}

			// Each offer of a new product gets an event, because a watch may filter by size.
			if change.SeenAt.Equal(introducedAt) {
				change.Kinds = alertstore.EventNewProduct
			}

			if err := d.markRealDiscount(ctx, &change.Event, product.Shop, intervals[:change.intervalIndex+1]); err != nil {
				return err
			}

			d.changes = append(d.changes, change)
		}
	}

	return nil
}

// markRealDiscount evaluates a price decrease against intervals, which end with the interval of event.
func (d *eventDetector) markRealDiscount(
	ctx context.Context, event *alertstore.Event, shop *model.Shop, intervals []model.PriceInterval,
) error {
	if event.Kinds&alertstore.EventPriceDecreased == 0 {
		return nil
	}

	if err := d.loadDiscountInputs(ctx, shop); err != nil {
		return err
	}

	report := discount.Evaluate(intervals, d.observations.ListPeriods(event.Product), event.SeenAt, d.discountWindow)
	if report.Verdict == discount.Reduced {
		event.Kinds |= alertstore.EventRealDiscount
		event.PriorLow = report.PriorLow
	}

	return nil
}

func (d *eventDetector) loadDiscountInputs(ctx context.Context, shop *model.Shop) (err error) {
	if d.discountWindow != 0 {
		return nil
	}

	d.observations, err = d.Catalog.GetObservations(ctx, shop.MarketID, time.Time{})
	if err != nil {
		return err
	}

	d.discountWindow, err = d.Enricher.GetDiscountWindow(ctx, shop)
	return err
}

// buildEvents converts the changes to events. It omits additions and relistings that a crawl found for most of the catalog.
func (d *eventDetector) buildEvents() []alertstore.Event {
	slices.SortStableFunc(d.changes, func(a, b offerChange) int { return a.SeenAt.Compare(b.SeenAt) })

	bulkAdditions := d.findBulkChanges(offerChange.isNewProduct)
	bulkRelistings := d.findBulkChanges(func(change offerChange) bool { return change.isRelisted })

	var events []alertstore.Event
	for _, change := range d.changes {
		crawlSeconds := change.SeenAt.Unix()

		// After a partial crawl, a product that seems new may only have been missed.
		if change.isNewProduct() && (bulkAdditions[crawlSeconds] || !d.hasCompleteCrawlBefore(change.SeenAt)) {
			continue
		}

		if change.isRelisted && !bulkRelistings[crawlSeconds] {
			change.Kinds |= alertstore.EventRestocked
		}

		if change.Kinds != 0 {
			events = append(events, change.Event)
		}
	}

	return events
}

// findBulkChanges returns the start times, in Unix seconds, of the crawls in which most products had a matching change.
func (d *eventDetector) findBulkChanges(isMatch func(offerChange) bool) map[int64]bool {
	productsByCrawl := map[int64]*roaring.Bitmap{}
	for _, crawl := range d.crawls {
		productsByCrawl[crawl.StartedAt.Unix()] = roaring.New()
	}

	for _, change := range d.changes {
		if products := productsByCrawl[change.SeenAt.Unix()]; products != nil && isMatch(change) {
			products.Add(change.Product)
		}
	}

	isBulk := map[int64]bool{}
	for _, crawl := range d.crawls {
		productCount := int(productsByCrawl[crawl.StartedAt.Unix()].GetCardinality())
		isBulk[crawl.StartedAt.Unix()] = productCount >= minBulkChangeCount && 2*productCount > crawl.ProductCount
	}

	return isBulk
}

func (d *eventDetector) hasCompleteCrawlBefore(at time.Time) bool {
	return d.WasComplete || slices.ContainsFunc(d.crawls, func(crawl model.Crawl) bool {
		return isCompleteCrawl(crawl) && crawl.StartedAt.Before(at)
	})
}
