package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

// The subjects under which watches without a product are stored. A product's subject contains a slash, so it cannot collide with them.
const (
	searchSubject = "search"
	digestSubject = "digest"
	itemSubject   = "item"
)

// Subscription is an alert with its recipient.
type Subscription struct {
	config.Alert
	ID        string    `json:"-"`
	Email     string    `json:"address,omitempty"` // empty for an operator alert
	Confirmed bool      `json:"confirmed"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Configured is true for an alert in the configuration file.
	Configured bool `json:"configured,omitempty"`

	token string
}

func formatProductSubject(shopName, id string) string { return shopName + "/" + id }

func formatWatchSubject(watch config.Watch) string {
	switch {
	case watch.ProductID != "":
		return formatProductSubject(watch.Shops[0], watch.ProductID)
	case watch.IsItem():
		return itemSubject
	case watch.Kind == config.AlertDigest:
		return digestSubject
	}

	return searchSubject
}

func (s Subscription) encodeRow() alertstore.Watch {
	settings, _ := json.Marshal(s.Alert) // strings and amounts always encode

	return alertstore.Watch{
		ID:        s.ID,
		Email:     s.Email,
		Subject:   formatWatchSubject(s.Watch),
		Settings:  string(settings),
		Confirmed: s.Confirmed,
		ExpiresAt: s.ExpiresAt,
		IsItem:    s.IsItem(),
	}
}

func decodeSubscription(row alertstore.Watch) (Subscription, error) {
	subscription := Subscription{ID: row.ID, Email: row.Email, Confirmed: row.Confirmed, ExpiresAt: row.ExpiresAt, token: row.Token}
	if err := json.Unmarshal([]byte(row.Settings), &subscription.Alert); err != nil {
		// The ID is a secret, so the error names the subject.
		return Subscription{}, fmt.Errorf("decode settings of a watch with subject %q: %w", row.Subject, err)
	}

	// The state remembers the match that an offer gained, so the watch outlasts that offer.
	subscription.MatchID = cmp.Or(subscription.MatchID, row.MatchID)

	return subscription, nil
}

func decodeSubscriptions(rows []alertstore.Watch) ([]Subscription, error) {
	subscriptions := make([]Subscription, 0, len(rows))
	for _, row := range rows {
		subscription, err := decodeSubscription(row)
		if err != nil {
			return nil, err
		}

		subscriptions = append(subscriptions, subscription)
	}

	return subscriptions, nil
}

// selectEventKinds returns the event kinds that can trigger watch. For a target price these are all that make a lower price available.
func selectEventKinds(watch config.Watch) alertstore.EventKinds {
	switch watch.Kind {
	case config.AlertDrop, config.AlertDigest:
		return alertstore.EventRealDiscount
	case config.AlertStock:
		return alertstore.EventRestocked
	case config.AlertNew:
		return alertstore.EventNewProduct
	}

	return alertstore.EventPriceDecreased | alertstore.EventRestocked | alertstore.EventNewProduct
}

// matchesEvent reports whether event triggers watch. The caller has checked that watch covers the event's offer.
func matchesEvent(watch config.Watch, event alertstore.Event) bool {
	return event.Kinds&(selectEventKinds(watch)|stateEventKinds) != 0 &&
		(watch.IsItem() || watch.VariantID == "" || watch.VariantID == event.Variant) &&
		(watch.Currency == "" || watch.Currency == event.Currency) &&
		(watch.Kind != config.AlertBelow || watch.TargetPrice.IsGreaterThan(event.Price)) &&
		!watch.MinPrice.IsGreaterThan(event.Price) && !event.Price.IsGreaterThan(watch.MaxPrice.Amount)
}

// findWatchedProducts returns the candidates that watch covers, with the variants that its query selects.
// Nil candidates means all products. A product watch ignores candidates.
func findWatchedProducts(
	ctx context.Context, siteView *listing.SiteView, watch config.Watch, candidates *roaring.Bitmap,
) (search.Matches, error) {
	if watch.ProductID != "" {
		product, err := siteView.GetProduct(ctx, watch.Shops[0], watch.ProductID)
		if err != nil {
			return search.Matches{}, err
		}

		return search.Matches{Products: roaring.BitmapOf(product.Number)}, nil
	}

	query, err := buildSearchQuery(siteView, watch)
	if err != nil {
		return search.Matches{}, err
	}

	query.ProductFilter = candidates

	return siteView.FindMatchingProducts(ctx, query)
}

func buildAttributeQuery(watch config.Watch) search.Query {
	return search.Query{Flavors: watch.Flavors, Origins: watch.Origins, Roasts: watch.Roasts, Processes: watch.Processes}
}

// buildSearchQuery omits the price, size and discount filters of watch, because they apply to the offer of an event.
func buildSearchQuery(siteView *listing.SiteView, watch config.Watch) (search.Query, error) {
	query := buildAttributeQuery(watch)
	query.Text = watch.Query
	query.Shops = watch.Shops
	query.Brands = watch.Brands
	query.Categories = watch.Categories
	query.Currency = watch.Currency

	if watch.Market != "" {
		market, err := siteView.Site.ResolveMarket(watch.Market)
		if err != nil {
			return search.Query{}, apperr.Invalid.Errorf("%w", err)
		}

		query.ShopFilter = market.IncludesShop
	}

	return query, nil
}

// ValidateWatch normalizes watch in place, and returns an error if it could never match on site.
func (s *Service) ValidateWatch(ctx context.Context, site config.Site, watch *config.Watch) error {
	if err := watch.Validate(); err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	siteView := s.NewWatchView(site, *watch)
	if watch.IsItem() {
		return validateItemWatch(ctx, siteView, watch)
	}

	if watch.IsSearch() {
		_, err := findWatchedProducts(ctx, siteView, *watch, roaring.New())
		return err
	}

	return validateProductWatch(ctx, siteView, watch)
}

func validateProductWatch(ctx context.Context, siteView *listing.SiteView, watch *config.Watch) error {
	product, err := siteView.GetProduct(ctx, watch.Shops[0], watch.ProductID)
	switch {
	case err != nil:
		return err
	case !siteView.IsInMarket(product.Shop, watch.Market):
		return apperr.Invalid.Errorf("the shop has no prices for the market %s", watch.Market)
	case watch.VariantID != "" && product.FindOffer(watch.VariantID) == nil:
		return apperr.NotFound.Errorf("the product has no variant %q", watch.VariantID)
	case !slices.Contains(ListProductAlertKinds(product), watch.Kind):
		return apperr.Invalid.Errorf("this listing shows no price history, so it has no real drops")
	case watch.Currency != "" && watch.Currency != product.BestOffer().Currency:
		return apperr.Invalid.Errorf("the product is not priced in %s", watch.Currency)
	}

	return nil
}

// ListProductAlertKinds returns the alert kinds that product supports. A brief listing has no price history, and so no drop alerts.
func ListProductAlertKinds(product *listing.Product) []string {
	watch := config.Watch{ProductID: product.ID}
	return slices.DeleteFunc(watch.AllowedKinds(), func(kind string) bool { return kind == config.AlertDrop && product.Shop.IsBrief })
}
