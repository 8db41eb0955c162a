package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// ComparisonRequest selects what a product page shows. Each field may be empty.
type ComparisonRequest struct {
	// Item is an [Offer.ItemKey], or the Key of any offer of the item.
	Item       string
	MarketCode string // the market of the view; if empty, shops of all markets are compared
	Currency   model.Currency
}

// Comparison is a product group in one market and currency, with one selected item.
type Comparison struct {
	*ProductGroup
	Currency  model.Currency
	Items     []*Item // in ascending order of size
	Selected  *Item
	ShopCount int // of all items and currencies in the market

	// RequestedOffer is nil unless the request named an offer of Selected.
	RequestedOffer *Offer
	// IsItemUnlisted is set if the site lists no offer of the requested item, so that Selected is the default.
	IsItemUnlisted bool

	// MarketCode differs from the request if that market lacks the requested offer or item, or the whole group.
	MarketCode string
	// Currencies are those of the group's offers in the market, sorted.
	Currencies []model.Currency
	// OtherCurrencies holds Selected once for each further currency in which it is sold.
	OtherCurrencies []*Item

	allItems []*Item // in all Currencies
}

// CompareOffers returns the comparison of group, which must come from this view.
func (v *SiteView) CompareOffers(ctx context.Context, group *ProductGroup, request ComparisonRequest) (*Comparison, error) {
	isOfferKey := strings.Contains(request.Item, "/")

	itemKey, err := v.resolveItemKey(ctx, group, request.Item)
	if err != nil {
		return nil, err
	}

	// A link to one shop's offer must show that offer, in whichever market it is.
	isRequested := func(offer *Offer) bool {
		return offer.ItemKey() == itemKey && (!isOfferKey || offer.Key() == request.Item)
	}

	comparison := &Comparison{ProductGroup: group, MarketCode: request.MarketCode}

	offers := v.selectMarket(comparison, isRequested)
	if offers == nil {
		comparison.IsItemUnlisted = request.Item != ""
		offers = v.selectMarket(comparison, func(*Offer) bool { return true })
	}

	comparison.ShopCount = CountShops(offers)
	comparison.selectItem(offers, itemKey, request)

	return comparison, nil
}

// resolveItemKey returns the current key of the item that a link names. Its offer may have been matched since, or its
// match merged.
func (v *SiteView) resolveItemKey(ctx context.Context, group *ProductGroup, requested string) (string, error) {
	if key, err := model.ParseProductKey(requested); err == nil {
		for _, offer := range v.ListMarketOffers(group, "") {
			if offer.Product.Shop.Name == key.Shop && offer.Product.ID == key.Product && offer.ID == key.Variant {
				return offer.ItemKey(), nil
			}
		}

		return requested, nil
	}

	if requested == "" || !isValidDatabaseText(requested) {
		return "", nil
	}

	currentIDs, err := v.catalog.ResolveMatchIDs(ctx, []string{requested})

	return currentIDs[requested], err
}

// selectMarket sets the market of comparison to the first that has an offer for which isRequired is true: its own, one
// of the site's, or else all markets. It returns the offers of that market, or nil if there is none.
func (v *SiteView) selectMarket(comparison *Comparison, isRequired func(*Offer) bool) []*Offer {
	if offers := v.ListMarketOffers(comparison.ProductGroup, comparison.MarketCode); slices.ContainsFunc(offers, isRequired) {
		return offers
	}

	allOffers := v.ListMarketOffers(comparison.ProductGroup, "")
	if !slices.ContainsFunc(allOffers, isRequired) {
		return nil
	}

	for _, market := range v.Site.Markets {
		view := v.WithMarket(market)
		group := view.presentGroup(*comparison.ProductGroup)

		if offers := view.ListMarketOffers(group, market.Code); slices.ContainsFunc(offers, isRequired) {
			comparison.ProductGroup = group
			comparison.MarketCode = market.Code

			return offers
		}
	}

	comparison.MarketCode = ""

	return allOffers
}

// selectItem sets the currency and the items. If no offer has itemKey, it selects the default item.
func (c *Comparison) selectItem(offers []*Offer, itemKey string, request ComparisonRequest) {
	offersByCurrency := map[model.Currency][]*Offer{}
	for _, offer := range offers {
		offersByCurrency[offer.Currency] = append(offersByCurrency[offer.Currency], offer)
	}

	c.Currencies = slices.Sorted(maps.Keys(offersByCurrency))
	itemsByCurrency := make(map[model.Currency][]*Item, len(c.Currencies))

	var candidates []*Item
	for _, currency := range c.Currencies {
		itemsByCurrency[currency] = groupOffersByItem(offersByCurrency[currency])
		candidates = append(candidates, itemsByCurrency[currency]...)
	}

	isRequestedOffer := func(offer *Offer) bool { return offer.Key() == request.Item }
	hasRequestedOffer := func(item *Item) bool {
		return item.Key == itemKey && slices.ContainsFunc(item.Offers, isRequestedOffer)
	}

	hasRequestedCurrency := func(item *Item) bool { return request.Currency != "" && item.Cheapest.Currency == request.Currency }

	// Prices decide only between the items of one currency.
	c.Selected = slices.MinFunc(candidates, func(a, b *Item) int {
		return cmp.Or(
			compareTrueFirst(hasRequestedCurrency(a), hasRequestedCurrency(b)),
			compareTrueFirst(a.Key == itemKey, b.Key == itemKey),
			compareTrueFirst(hasRequestedOffer(a), hasRequestedOffer(b)),
			b.BuyableShopCount-a.BuyableShopCount,
			compareTrueFirst(a.Cheapest.Currency != "", b.Cheapest.Currency != ""),
			cmp.Compare(a.Cheapest.Currency, b.Cheapest.Currency),
			compareItems(a, b),
		)
	})

	c.Currency = c.Selected.Cheapest.Currency
	c.Items = itemsByCurrency[c.Currency]
	c.allItems = slices.Clone(candidates)
	c.OtherCurrencies = slices.DeleteFunc(candidates, func(item *Item) bool { return item.Key != c.Selected.Key || item == c.Selected })

	for _, items := range itemsByCurrency {
		describeItems(items)
	}

	if index := slices.IndexFunc(c.Selected.Offers, isRequestedOffer); index >= 0 {
		c.RequestedOffer = c.Selected.Offers[index]
	}
}

// SelectFeaturedOffer returns the requested offer, or else the best one of the selected item.
func (c *Comparison) SelectFeaturedOffer() *Offer {
	return cmp.Or(c.RequestedOffer, c.Selected.Offers[0])
}
