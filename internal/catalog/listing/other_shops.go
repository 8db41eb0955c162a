package listing

import (
	"cmp"
	"math"
	"slices"
)

// OtherShopOffer is the offer of a shop that sells the group, but not the selected item.
type OtherShopOffer struct {
	Offer *Offer
	Item  *Item
}

// ListOtherShopOffers returns one offer for each shop of the market that lacks the selected item: the buyable one
// nearest in size and option, and then the cheapest. The shops are in the same order.
func (c *Comparison) ListOtherShopOffers() []OtherShopOffer {
	isListed := map[string]bool{}

	for _, item := range c.allItems {
		if item.Key == c.Selected.Key {
			for _, offer := range item.Offers {
				isListed[offer.Product.Shop.Name] = true
			}
		}
	}

	var candidates []OtherShopOffer
	hasSelectedOption := make(map[*Item]bool, len(c.allItems))

	for _, item := range c.allItems {
		hasSelectedOption[item] = item.buildOptionKey() == c.Selected.buildOptionKey() || item.hasSameAttributes(c.Selected)

		for _, offer := range item.Offers {
			if !isListed[offer.Product.Shop.Name] {
				candidates = append(candidates, OtherShopOffer{Offer: offer, Item: item})
			}
		}
	}

	slices.SortStableFunc(candidates, func(a, b OtherShopOffer) int {
		return cmp.Or(
			compareTrueFirst(a.Offer.Currency == c.Currency, b.Offer.Currency == c.Currency),
			cmp.Compare(a.Offer.Currency, b.Offer.Currency),
			compareTrueFirst(a.Offer.IsBuyable(), b.Offer.IsBuyable()),
			cmp.Compare(computeSizeDistance(a.Item.Size, c.Selected.Size), computeSizeDistance(b.Item.Size, c.Selected.Size)),
			compareTrueFirst(hasSelectedOption[a.Item], hasSelectedOption[b.Item]),
			compareOffers(a.Offer, b.Offer),
		)
	})

	var offers []OtherShopOffer

	for _, candidate := range candidates {
		if shopName := candidate.Offer.Product.Shop.Name; !isListed[shopName] {
			isListed[shopName] = true
			offers = append(offers, candidate)
		}
	}

	return offers
}

// computeSizeDistance returns the logarithm of the ratio of two sizes, or infinity if they are not comparable.
func computeSizeDistance(a, b Size) float64 {
	switch {
	case a == b:
		return 0
	case a.Quantity.Amount > 0 && b.Quantity.Amount > 0 && a.Quantity.Unit == b.Quantity.Unit:
		return math.Abs(math.Log(a.Quantity.Amount / b.Quantity.Amount))
	case a.Servings > 0 && b.Servings > 0:
		return math.Abs(math.Log(a.Servings / b.Servings))
	default:
		return math.Inf(1)
	}
}
