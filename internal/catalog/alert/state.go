package alert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// stateEventKinds result from evaluating one watch against current offers. They trigger only that watch.
const stateEventKinds = alertstore.EventAlreadyMet | alertstore.EventLowestPrice

// formatStateID includes the settings of a configured alert, so that editing it starts it again.
func (s Subscription) formatStateID() string {
	if !s.Configured {
		return s.ID
	}

	settings := s.Collection + " " + EncodeWatch(s.Watch).Encode()

	return fmt.Sprintf("%s%s %x", alertstore.ConfiguredStatePrefix, s.Name, sha256.Sum256([]byte(settings)))
}

// loadStates returns the state of each of subscriptions, in the same order.
func (s *Service) loadStates(ctx context.Context, subscriptions []Subscription) ([]alertstore.WatchState, error) {
	if len(subscriptions) == 0 {
		return nil, nil
	}

	stateIDs := make([]string, len(subscriptions))
	for i, subscription := range subscriptions {
		stateIDs[i] = subscription.formatStateID()
	}

	statesByID, err := s.Events.GetWatchStates(ctx, stateIDs)

	states := make([]alertstore.WatchState, len(subscriptions))
	for i, stateID := range stateIDs {
		states[i] = statesByID[stateID]
		states[i].WatchID = stateID
	}

	return states, err
}

// startSubscription reports the offers that already meet subscription, unless one of pendingEvents will, or it has started before.
func (s *Service) startSubscription(ctx context.Context, subscription Subscription, pendingEvents []alertstore.Event) error {
	if !canBeAlreadyMet(subscription.Watch) {
		return nil
	}

	state := alertstore.WatchState{WatchID: subscription.formatStateID()}
	if subscription.IsItem() {
		return s.evaluateItemWatch(ctx, subscription, state)
	}

	metOffers, err := listMetOffers(ctx, s.newSiteView(subscription.Alert), subscription.Watch)
	if err != nil {
		return err
	}

	metOffers = slices.DeleteFunc(metOffers, func(metOffer offerEvent) bool {
		return slices.ContainsFunc(pendingEvents, func(event alertstore.Event) bool {
			isSameProduct := event.Product == metOffer.Product && event.Market == metOffer.Market
			return isSameProduct && event.Kinds&stateEventKinds == 0 && matchesEvent(subscription.Watch, event)
		})
	})

	return s.saveState(ctx, subscription, state, metOffers)
}

// saveState stores state, together with the hits or the operator's messages that report metOffers.
func (s *Service) saveState(ctx context.Context, subscription Subscription, state alertstore.WatchState, metOffers []offerEvent) error {
	var events []alertstore.Event
	for _, metOffer := range metOffers {
		events = append(events, metOffer.Event)
	}

	if subscription.Email != "" || len(events) == 0 {
		return s.Events.SaveWatchState(ctx, state, events, nil)
	}

	messages, err := s.buildOperatorNotifications(ctx, subscription, events)
	if err != nil {
		return err
	}

	return s.Events.SaveWatchState(ctx, state, nil, messages)
}

// listUnstartedConfiguredAlerts omits an alert until one of its shops was crawled, because a first crawl emits no events.
func (s *Service) listUnstartedConfiguredAlerts(ctx context.Context) ([]Subscription, error) {
	subscriptions, err := s.decodeWithConfiguredAlerts(nil)
	if err != nil {
		return nil, err
	}

	subscriptions = slices.DeleteFunc(subscriptions, func(subscription Subscription) bool { return !canBeAlreadyMet(subscription.Watch) })

	states, err := s.loadStates(ctx, subscriptions)
	if err != nil {
		return nil, err
	}

	var unstarted []Subscription

	for i, subscription := range subscriptions {
		if states[i].Revision > 0 {
			continue
		}

		shops, err := s.newSiteView(subscription.Alert).ListShops(ctx)
		if err != nil {
			return nil, err
		}

		isWatched := func(shop *listing.Shop) bool {
			return len(subscription.Shops) == 0 || subscription.MatchID != "" || slices.Contains(subscription.Shops, shop.Name)
		}

		if slices.ContainsFunc(shops, isWatched) {
			unstarted = append(unstarted, subscription)
		}
	}

	return unstarted, nil
}

// startConfiguredAlerts runs before events are matched, so that it can omit the offers that an event will report.
func (s *Service) startConfiguredAlerts(ctx context.Context) error {
	subscriptions, err := s.listUnstartedConfiguredAlerts(ctx)
	if err != nil || len(subscriptions) == 0 {
		return err
	}

	if slices.ContainsFunc(subscriptions, func(subscription Subscription) bool { return subscription.IsSearch() }) {
		if err := s.Index.Sync(ctx); err != nil {
			return err
		}
	}

	pendingEvents, err := s.Events.ListUnmatchedEvents(ctx, eventBatchSize)
	if err != nil {
		return err
	}

	for _, subscription := range subscriptions {
		if err := s.startSubscription(ctx, subscription, pendingEvents); err != nil {
			return err
		}
	}

	return nil
}

// updateItemWatches evaluates the watches of the items that changed after position. It uses no events, because the lowest
// price also changes when an item gains a shop or merges with another. Repeating it notifies nobody again.
func (s *Service) updateItemWatches(ctx context.Context, position int64) error {
	rows, err := s.Watches.ListItemWatches(ctx)
	if err != nil {
		return err
	}

	subscriptions, err := s.decodeWithConfiguredAlerts(rows)
	subscriptions = slices.DeleteFunc(subscriptions, func(subscription Subscription) bool { return !subscription.IsItem() })

	if err != nil || len(subscriptions) == 0 {
		return err
	}

	states, err := s.loadStates(ctx, subscriptions)
	if err != nil {
		return err
	}

	isOutdated, err := s.buildOutdatedPredicate(ctx, position, states)
	if err != nil {
		return err
	}

	for i, subscription := range subscriptions {
		if !isOutdated(states[i]) {
			continue
		}

		if err := s.evaluateItemWatch(ctx, subscription, states[i]); err != nil {
			return err
		}
	}

	return nil
}

// buildOutdatedPredicate returns a function that reports whether a change after position can affect one of states.
func (s *Service) buildOutdatedPredicate(
	ctx context.Context, position int64, states []alertstore.WatchState,
) (func(alertstore.WatchState) bool, error) {
	changes, err := db.DrainChanges(ctx, s.ChangeLog, position, db.ProductsChanged, db.FactsChanged, db.MatchesChanged)
	if errors.Is(err, db.ErrChangesPruned) {
		return func(alertstore.WatchState) bool { return true }, nil
	}

	if err != nil {
		return nil, err
	}

	changedOffers, err := s.Catalog.ListItemOffersByProduct(ctx, changes.Products)
	if err != nil {
		return nil, err
	}

	isMatchChanged := map[string]bool{}
	for _, offer := range changedOffers {
		isMatchChanged[offer.MatchID] = true
	}

	matchIDs := make([]string, len(states))
	for i, state := range states {
		matchIDs[i] = state.MatchID
	}

	currentMatchIDs, err := s.Catalog.ResolveMatchIDs(ctx, matchIDs)

	return func(state alertstore.WatchState) bool {
		return state.Product == 0 || changes.Products.Contains(state.Product) || isMatchChanged[currentMatchIDs[state.MatchID]]
	}, err
}

// evaluateItemWatch notifies the subscriber if the item's lowest price improved on previous and meets the watch.
func (s *Service) evaluateItemWatch(ctx context.Context, subscription Subscription, previous alertstore.WatchState) error {
	subscription.MatchID = cmp.Or(subscription.MatchID, previous.MatchID)
	siteView := s.newSiteView(subscription.Alert)

	item, err := loadWatchedItem(ctx, siteView, subscription.Watch)
	if err != nil {
		return err
	}

	state := previous
	state.MatchID = item.matchID
	state.LowestPrice = model.Amount{}

	if len(item.offers) > 0 {
		state.Product = cmp.Or(item.lowest, item.offers[0]).Product.Number
	}

	if item.lowest != nil {
		state.LowestPrice = item.lowest.Price
	}

	if state == previous && previous.Revision > 0 {
		return nil
	}

	isRepetition := siteView.Now.Sub(previous.NotifiedAt) < eventCooldown && !previous.NotifiedPrice.IsGreaterThan(state.LowestPrice)
	if isRepetition || !isImprovement(subscription.Watch, previous.LowestPrice, state.LowestPrice) {
		return s.saveState(ctx, subscription, state, nil)
	}

	metOffers, err := selectMetOffers(ctx, siteView, subscription.Watch, item.lowest)
	if err != nil {
		return err
	}

	if len(metOffers) > 0 && previous.Revision > 0 {
		metOffers[0].Kinds = alertstore.EventLowestPrice
	}

	if len(metOffers) > 0 {
		state.NotifiedPrice = state.LowestPrice
		state.NotifiedAt = siteView.Now
	}

	return s.saveState(ctx, subscription, state, metOffers)
}
