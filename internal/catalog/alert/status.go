package alert

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

const (
	maxAlternatives = 3
	// maxAlternativeWords bounds the searches for alternatives, of which each word causes two.
	maxAlternativeWords = 6
)

// WatchStatus tells a user what to expect of a watch before it starts.
type WatchStatus struct {
	IsMet          bool // an offer meets the condition now, and will be reported once
	MatchesNothing bool // no product matches all words and filters of the search
	Alternatives   []Alternative
}

// Alternative is a wider search that matches products.
type Alternative struct {
	Watch        config.Watch
	ProductCount int
}

// CheckWatch evaluates a valid watch against the current offers of site.
func (s *Service) CheckWatch(ctx context.Context, site config.Site, watch config.Watch) (WatchStatus, error) {
	siteView := s.NewWatchView(site, watch)

	if watch.IsSearch() {
		matches, err := findWatchedProducts(ctx, siteView, watch, nil)
		if err != nil {
			return WatchStatus{}, err
		}

		if matches.Products.IsEmpty() {
			alternatives, err := findAlternatives(ctx, siteView, watch)
			return WatchStatus{MatchesNothing: true, Alternatives: alternatives}, err
		}
	}

	metOffers, err := listMetOffers(ctx, siteView, watch)

	return WatchStatus{IsMet: len(metOffers) > 0}, err
}

// findAlternatives tries the search without each word, and then with each word alone.
func findAlternatives(ctx context.Context, siteView *listing.SiteView, watch config.Watch) ([]Alternative, error) {
	words := strings.Fields(watch.Query)

	var shorterQueries []string
	for i := range min(len(words), maxAlternativeWords) {
		shorterQueries = append(shorterQueries, strings.Join(slices.Concat(words[:i], words[i+1:]), " "))
	}

	alternatives, err := selectMatchingQueries(ctx, siteView, watch, shorterQueries)
	if err != nil || len(alternatives) > 0 || len(words) <= 2 {
		return alternatives, err
	}

	return selectMatchingQueries(ctx, siteView, watch, words[:len(shorterQueries)])
}

// selectMatchingQueries returns watch with each of queries that matches a product, most specific first.
func selectMatchingQueries(ctx context.Context, siteView *listing.SiteView, watch config.Watch, queries []string) ([]Alternative, error) {
	var alternatives []Alternative

	for i, query := range queries {
		if query == "" || slices.Contains(queries[:i], query) {
			continue
		}

		watch.Query = query

		matches, err := findWatchedProducts(ctx, siteView, watch, nil)
		if errors.Is(err, apperr.Invalid) {
			continue // removing a word can break the query's syntax
		}

		if err != nil {
			return nil, err
		}

		if !matches.Products.IsEmpty() {
			alternatives = append(alternatives, Alternative{Watch: watch, ProductCount: int(matches.Products.GetCardinality())})
		}
	}

	slices.SortStableFunc(alternatives, func(a, b Alternative) int { return a.ProductCount - b.ProductCount })

	return alternatives[:min(len(alternatives), maxAlternatives)], nil
}

// canBeAlreadyMet reports whether watch has a condition on current offers. The other searches are about changes only.
func canBeAlreadyMet(watch config.Watch) bool {
	return !watch.IsSearch() || watch.Kind == config.AlertBelow
}

// listMetOffers returns the offers that meet watch now, as events of the kind EventAlreadyMet.
func listMetOffers(ctx context.Context, siteView *listing.SiteView, watch config.Watch) ([]offerEvent, error) {
	if !canBeAlreadyMet(watch) {
		return nil, nil
	}

	candidates, err := listCandidateOffers(ctx, siteView, watch)
	if errors.Is(err, apperr.NotFound) || errors.Is(err, apperr.Invalid) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	return selectMetOffers(ctx, siteView, watch, candidates...)
}

func listCandidateOffers(ctx context.Context, siteView *listing.SiteView, watch config.Watch) ([]*listing.Offer, error) {
	if watch.IsItem() {
		item, err := loadWatchedItem(ctx, siteView, watch)
		return []*listing.Offer{item.lowest}, err
	}

	if watch.IsSearch() {
		return searchOffersBelowTarget(ctx, siteView, watch)
	}

	product, err := siteView.GetProduct(ctx, watch.Shops[0], watch.ProductID)
	if err != nil {
		return nil, err
	}

	return product.Offers, nil
}

func searchOffersBelowTarget(ctx context.Context, siteView *listing.SiteView, watch config.Watch) ([]*listing.Offer, error) {
	query, err := buildSearchQuery(siteView, watch)
	if err != nil {
		return nil, err
	}

	size := model.ParseSizeRange(watch.Size)
	query.Size = search.SizeRange{Unit: size.Unit, Min: size.Min, Below: size.MaxExclusive}
	query.MinPrice = watch.MinPrice.Amount
	query.MaxPrice = slices.MinFunc([]model.Amount{watch.TargetPrice.Amount, watch.MaxPrice.Amount}, model.Amount.Compare)
	query.MinDiscount = watch.MinDiscountPercent
	query.Sort = search.SortByPrice
	query.RankedOnly = true
	query.InStock = true
	query.Collapse = true
	query.Limit = maxEventsPerMessage

	results, err := siteView.Search(ctx, query)
	if err != nil || results.Partial {
		return nil, err
	}

	offers := make([]*listing.Offer, len(results.Hits))
	for i, hit := range results.Hits {
		offers[i] = hit.PublicOffer
	}

	return offers, nil
}

// selectMetOffers is listMetOffers for candidates, of which any may be nil.
func selectMetOffers(
	ctx context.Context, siteView *listing.SiteView, watch config.Watch, candidates ...*listing.Offer,
) ([]offerEvent, error) {
	var events []offerEvent
	var products []*listing.Product

	for _, offer := range candidates {
		if offer == nil || !canTriggerAlert(offer) || !isProductEligible(offer.Product, watch) {
			continue
		}

		event := newAlreadyMetEvent(watch, offer)
		isStockKnown := watch.Kind != config.AlertStock || offer.Stock == model.InStock

		if isStockKnown && siteView.IsInMarket(offer.Product.Shop, watch.Market) && event.isStillValid() {
			events = append(events, event)
			products = append(products, offer.Product)
		}
	}

	if len(events) == 0 {
		return nil, nil
	}

	return removeDuplicateEvents(events), siteView.LoadGroupNames(ctx, products)
}

func newAlreadyMetEvent(watch config.Watch, offer *listing.Offer) offerEvent {
	event := alertstore.Event{
		Product:  offer.Product.Number,
		Variant:  offer.ID,
		Market:   offer.Product.Shop.Market(),
		Kinds:    alertstore.EventAlreadyMet,
		Price:    offer.Price,
		PriorLow: offer.PriorLow,
		Currency: offer.Currency,
		SeenAt:   offer.SeenAt,
	}

	return offerEvent{Event: event, watch: watch, offer: offer}
}

func (e offerEvent) isAlreadyMet() bool { return e.Kinds&alertstore.EventAlreadyMet != 0 }
