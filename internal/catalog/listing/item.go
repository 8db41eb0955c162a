package listing

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// Item is one size and flavor of a product group, with its offers in one currency.
type Item struct {
	Key    string   // see [Offer.ItemKey]
	Offers []*Offer // in the order of [SortOffersByTotalPrice]; never empty
	// Cheapest is the buyable offer with the lowest price before shipping, or the cheapest offer if none is buyable.
	Cheapest         *Offer
	BuyableShopCount int

	// Reference is the offer that names the item. It belongs to the oldest product, so the name does not follow prices.
	Reference *Offer
	Size      Size

	// OptionName tells the item from the others of its size in a shop's words, such as "Vanilla". It may be empty.
	OptionName string
}

// Size is a net quantity, or else a number of servings. The zero value is unknown.
type Size struct {
	Quantity model.Quantity
	Servings float64
}

// groupOffersByItem returns the items of offers, in the order of their first offers. The offers must share a currency.
func groupOffersByItem(offers []*Offer) []*Item {
	var items []*Item
	itemsByKey := map[string]*Item{}

	for _, offer := range offers {
		key := offer.ItemKey()

		item := itemsByKey[key]
		if item == nil {
			item = &Item{Key: key, Reference: offer}
			itemsByKey[key] = item
			items = append(items, item)
		}

		item.Offers = append(item.Offers, offer)
	}

	for _, item := range items {
		item.summarizeOffers()
	}

	return items
}

func (i *Item) summarizeOffers() {
	buyableShops := map[string]bool{}

	for _, offer := range i.Offers {
		if offer.IsBuyable() {
			buyableShops[offer.Product.Shop.Name] = true
		}

		if i.Size.Quantity.Amount == 0 && offer.Facts.Quantity != nil {
			i.Size = Size{Quantity: *offer.Facts.Quantity}
		} else if i.Size == (Size{}) {
			i.Size.Servings = offer.Facts.Servings
		}
	}

	SortOffersByTotalPrice(i.Offers)
	i.BuyableShopCount = len(buyableShops)
	i.Cheapest = SelectBestOffer(i.Offers)
}

// compareItems puts the better default first: the item that most shops can deliver, and then the cheaper one.
func compareItems(a, b *Item) int {
	return cmp.Or(b.BuyableShopCount-a.BuyableShopCount, compareOffers(a.Cheapest, b.Cheapest))
}

// TotalPrice returns the price with shipping for this offer alone. It is unknown if either is.
func (o *Offer) TotalPrice() model.Amount {
	return o.ShippingTerms.ComputeTotal(o.Price)
}

// SortOffersByTotalPrice groups offers by currency, and puts buyable offers first. Each part ascends by the price with
// shipping, followed by the offers with unknown shipping, which ascend by price.
func SortOffersByTotalPrice(offers []*Offer) {
	slices.SortStableFunc(offers, func(a, b *Offer) int {
		return cmp.Or(
			cmp.Compare(a.Currency, b.Currency),
			compareTrueFirst(a.IsBuyable(), b.IsBuyable()),
			compareTrueFirst(a.IsRanked(), b.IsRanked()),
			a.TotalPrice().Compare(b.TotalPrice()),
			compareOffers(a, b),
		)
	})
}
