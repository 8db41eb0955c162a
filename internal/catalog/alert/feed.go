package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

const maxFeedEvents = 200

// FeedEntry is one item of a feed, in plain text.
type FeedEntry struct {
	Key         string // stable for as long as the entry is in the feed
	Title, Text string
	Path        string // the page's path without a language prefix
	UpdatedAt   time.Time
}

// ListFeedEntries returns the latest events of watch, newest first, each with the price at the time of the event.
// They are followed by the offers that meet watch without an event.
// The feed of a digest has one entry, for last week. Nothing is stored about the reader.
func (s *Service) ListFeedEntries(ctx context.Context, site config.Site, language string, watch config.Watch) ([]FeedEntry, error) {
	if err := watch.Validate(); err != nil {
		return nil, apperr.Invalid.Errorf("%w", err)
	}

	siteView := s.NewWatchView(site, watch)
	f := newFormatter(site, language)

	if watch.IsItem() {
		return s.listItemEntries(ctx, siteView, f, watch)
	}

	watched, err := findWatchedProducts(ctx, siteView, watch, nil)
	if errors.Is(err, apperr.NotFound) {
		// Feed readers drop a feed that fails, and the product may be listed again.
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	if watch.Kind == config.AlertDigest {
		return s.listDigestEntries(ctx, siteView, f, watch, watched)
	}

	events, err := s.listFeedEvents(ctx, siteView, watch, watched.Products, func(event alertstore.Event) bool {
		return watched.ContainsOffer(event.Product, event.Variant)
	})
	if err != nil {
		return nil, err
	}

	metOffers, err := listMetOffers(ctx, siteView, watch)
	if err != nil {
		return nil, err
	}

	entries := f.buildFeedEntries(keepOneProductPerGroupAndDay(events))

	return append(entries, f.buildAlreadyMetEntries(metOffers, events)...), nil
}

// listFeedEvents returns the latest events of products that match watch and for which isWatched is true.
func (s *Service) listFeedEvents(
	ctx context.Context, siteView *listing.SiteView, watch config.Watch, products *roaring.Bitmap, isWatched func(alertstore.Event) bool,
) ([]offerEvent, error) {
	var events []alertstore.Event
	period := model.Period{From: siteView.Now.Add(-eventRetention), Until: siteView.Now.Add(day)}

	err := s.Events.ForEachEvent(ctx, products, selectEventKinds(watch), period, func(event alertstore.Event) bool {
		if isWatched(event) && matchesEvent(watch, event) {
			events = append(events, event)
		}

		return len(events) < maxFeedEvents
	})
	if err != nil {
		return nil, err
	}

	offerEvents, err := loadOfferEvents(ctx, siteView, watch, events)
	if err != nil {
		return nil, err
	}

	// A brief listing shows no price history, so its past prices are omitted.
	offerEvents = slices.DeleteFunc(offerEvents, func(event offerEvent) bool {
		return event.offer.Product.Shop.IsBrief && event.Price != event.offer.Price
	})

	return offerEvents, nil
}

// keepOneProductPerGroupAndDay keeps, for each product group and day, the events of the product with the lowest price.
func keepOneProductPerGroupAndDay(events []offerEvent) []offerEvent {
	type groupDay struct {
		groupKey
		date time.Time
	}

	getKey := func(event offerEvent) groupDay {
		return groupDay{event.getGroupKey(), model.TruncateToDate(event.SeenAt)}
	}

	// On a tie the oldest event wins, because a feed reader already has its entry.
	oldestFirst := slices.Clone(events)
	slices.Reverse(oldestFirst)

	productByKey := map[groupDay]uint32{}
	for _, event := range keepCheapestPerKey(oldestFirst, getKey) {
		productByKey[getKey(event)] = event.Product
	}

	return slices.DeleteFunc(slices.Clone(events), func(event offerEvent) bool { return productByKey[getKey(event)] != event.Product })
}

// buildAlreadyMetEntries returns entries for those of metOffers that none of events reports.
// Their keys do not depend on the offers' state, so a feed reader shows each once.
func (f formatter) buildAlreadyMetEntries(metOffers, events []offerEvent) []FeedEntry {
	isReported := map[groupKey]bool{}
	for _, event := range events {
		isReported[event.getGroupKey()] = true
	}

	var entries []FeedEntry

	for _, metOffer := range metOffers {
		if key := metOffer.getGroupKey(); !isReported[key] {
			entry := f.buildFeedEntry(metOffer)
			entry.Key = fmt.Sprint("current-", key.groupID, "-", key.product)
			entry.UpdatedAt = cmp.Or(metOffer.offer.Since, metOffer.offer.Product.AddedAt)
			entries = append(entries, entry)
		}
	}

	return entries
}

func (s *Service) listDigestEntries(
	ctx context.Context, siteView *listing.SiteView, f formatter, watch config.Watch, watched search.Matches,
) ([]FeedEntry, error) {
	period := computeDigestPeriod(siteView.Now)
	deals, err := s.findDeals(ctx, siteView, watch, watched, period)
	if err != nil || len(deals) == 0 {
		return nil, err
	}

	return []FeedEntry{{
		Key:       fmt.Sprint("week-", period.Until.Unix()),
		Title:     f.formatDigestTitle(period),
		Text:      f.formatEventList(deals),
		Path:      "/deals",
		UpdatedAt: period.Until,
	}}, nil
}

func formatFeedEntryKey(event offerEvent) string {
	return fmt.Sprint(event.Product, "-", event.SeenAt.Unix())
}

func (f formatter) buildFeedEntries(events []offerEvent) []FeedEntry {
	var entries []FeedEntry
	for _, event := range keepCheapestPerKey(events, formatFeedEntryKey) {
		entries = append(entries, f.buildFeedEntry(event))
	}

	return entries
}

func (f formatter) buildFeedEntry(event offerEvent) FeedEntry {
	return FeedEntry{
		Key:       formatFeedEntryKey(event),
		Title:     f.formatHeadline(event),
		Text:      strings.Join(f.formatDetailLines(event), "\n"),
		Path:      event.offer.PagePath(),
		UpdatedAt: event.SeenAt,
	}
}
