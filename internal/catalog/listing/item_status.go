package listing

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// ItemStatus says whether an item can be bought, and otherwise why not. The values are part of the API.
type ItemStatus string

// The values of ItemStatus.
const (
	ItemAvailable   ItemStatus = "available"
	ItemOutOfStock  ItemStatus = "out_of_stock"
	ItemUnconfirmed ItemStatus = "no_current_price" // the price is stale, unknown or excluded from rankings
	ItemNotInMarket ItemStatus = "not_in_market"
	ItemDelisted    ItemStatus = "delisted"
)

// ListBuyableOffers returns the item's buyable offers in currency, in ascending order of price, then of shipping.
// If there is none, the status is the reason.
func (i *ResolvedItem) ListBuyableOffers(currency model.Currency) ([]*Offer, ItemStatus) {
	offers := slices.DeleteFunc(slices.Clone(i.Offers), func(offer *Offer) bool { return offer.Currency != currency })

	switch {
	case i.NamedOffer == nil && !i.isListedInOtherMarket:
		return nil, ItemDelisted
	case len(offers) == 0:
		return nil, ItemNotInMarket
	case !slices.ContainsFunc(offers, func(offer *Offer) bool { return offer.Stock != model.OutOfStock }):
		return nil, ItemOutOfStock
	case currency == "" || !slices.ContainsFunc(offers, (*Offer).IsBuyable):
		return nil, ItemUnconfirmed
	}

	offers = slices.DeleteFunc(offers, func(offer *Offer) bool { return !offer.IsBuyable() })
	slices.SortStableFunc(offers, func(a, b *Offer) int { return cmp.Or(a.Price.Compare(b.Price), a.Shipping.Compare(b.Shipping)) })

	return offers, ItemAvailable
}
