package alert

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const eventBatchSize = 5000

// matchEvents matches new events with all watches. It enqueues the operator's notifications immediately, and stores
// shoppers' matches for their next email.
func (s *Service) matchEvents(ctx context.Context, lease db.Lease) error {
	for {
		events, err := s.Events.ListUnmatchedEvents(ctx, eventBatchSize)
		if err != nil || len(events) == 0 {
			return err
		}

		if err := s.matchBatch(ctx, lease, events); err != nil {
			return err
		}
	}
}

// eventBatch is a set of events that are matched with the watches together.
type eventBatch struct {
	*Service
	products               *roaring.Bitmap
	productNumberBySubject map[string]uint32
	eventsByProduct        map[uint32][]alertstore.Event
	shopsByProduct         map[uint32]*model.Shop
	isIndexSynced          bool
}

func (s *Service) matchBatch(ctx context.Context, lease db.Lease, events []alertstore.Event) error {
	b := &eventBatch{
		Service:                s,
		products:               collectProductNumbers(events),
		productNumberBySubject: map[string]uint32{},
		shopsByProduct:         map[uint32]*model.Shop{},
		eventsByProduct:        map[uint32][]alertstore.Event{},
	}

	for _, event := range events {
		if event.Kinds&stateEventKinds == 0 {
			b.eventsByProduct[event.Product] = append(b.eventsByProduct[event.Product], event)
		}
	}

	subscriptions, err := b.listSubscriptions(ctx)
	if err != nil {
		return err
	}

	var hits []alertstore.WatchHit
	var outgoing []notifystore.OutboxMessage
	for _, subscription := range subscriptions {
		matches, err := b.findMatchingEvents(ctx, subscription)
		if err != nil {
			return err
		}

		if subscription.Email != "" {
			for _, event := range matches {
				hits = append(hits, alertstore.WatchHit{WatchID: subscription.ID, Event: event})
			}

			continue
		}

		notifications, err := s.buildOperatorNotifications(ctx, subscription, matches)
		if err != nil {
			return err
		}

		outgoing = append(outgoing, notifications...)
	}

	return s.Events.SaveEventMatches(ctx, lease, events[len(events)-1].ID, hits, outgoing)
}

// listSubscriptions returns the subscriptions to the batch's products and all subscriptions to searches.
func (b *eventBatch) listSubscriptions(ctx context.Context) ([]Subscription, error) {
	err := b.Catalog.ForEachListingBatch(ctx, b.products, catalogstore.WithoutDetails, func(batch []*model.Listing) error {
		for _, product := range batch {
			b.productNumberBySubject[formatProductSubject(product.Shop.Name, product.ID)] = product.Number
			b.shopsByProduct[product.Number] = product.Shop
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	subjects := slices.Collect(maps.Keys(b.productNumberBySubject))
	subjects = append(subjects, searchSubject)

	rows, err := b.Watches.ListWatchesBySubject(ctx, subjects)
	if err != nil {
		return nil, err
	}

	subscriptions, err := b.decodeWithConfiguredAlerts(rows)

	// See updateItemWatches.
	return slices.DeleteFunc(subscriptions, func(subscription Subscription) bool { return subscription.IsItem() }), err
}

func (b *eventBatch) findMatchingEvents(ctx context.Context, subscription Subscription) ([]alertstore.Event, error) {
	watched, err := b.findProducts(ctx, subscription)
	if err != nil {
		return nil, err
	}

	siteView := b.newSiteView(subscription.Alert)

	var matches []alertstore.Event
	for number := range roaring.Values(watched.Products) {
		for _, event := range b.eventsByProduct[number] {
			if !siteView.ShowsMarket(b.shopsByProduct[number], event.Market) {
				continue
			}

			if watched.ContainsOffer(number, event.Variant) && matchesEvent(subscription.Watch, event) {
				matches = append(matches, event)
			}
		}
	}

	return matches, nil
}

// findProducts returns the products of the batch that subscription covers.
func (b *eventBatch) findProducts(ctx context.Context, subscription Subscription) (search.Matches, error) {
	if subject := formatWatchSubject(subscription.Watch); subject != searchSubject {
		if number, ok := b.productNumberBySubject[subject]; ok {
			return search.Matches{Products: roaring.BitmapOf(number)}, nil
		}

		return search.Matches{Products: roaring.New()}, nil
	}

	// A server's index may lag behind the database and lack a new product.
	if !b.isIndexSynced {
		if err := b.Index.Sync(ctx); err != nil {
			return search.Matches{}, err
		}

		b.isIndexSynced = true
	}

	return b.findSubscribedProducts(ctx, subscription, b.products)
}

// findSubscribedProducts is like findWatchedProducts, but an invalid search matches nothing, so that it does not block other alerts.
func (s *Service) findSubscribedProducts(
	ctx context.Context, subscription Subscription, candidates *roaring.Bitmap,
) (search.Matches, error) {
	watched, err := findWatchedProducts(ctx, s.newSiteView(subscription.Alert), subscription.Watch, candidates)
	if errors.Is(err, apperr.Invalid) {
		s.Log.Warn("alert has an invalid search and matches no products", "alert", subscription.Name, "error", err)
		return search.Matches{Products: roaring.New()}, nil
	}

	return watched, err
}
