package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxShortlistProducts is the number of an item's cheapest products in each currency that are loaded first.
const maxShortlistProducts = 4

// ResolveCheapestItems is ResolveItems for a caller that needs only each item's status and its cheapest buyable offer.
// It may omit the other offers, which is several times faster for items that many shops sell.
func (v *SiteView) ResolveCheapestItems(ctx context.Context, refs []ItemRef, marketCode string) ([]*ResolvedItem, error) {
	return v.resolveItems(ctx, refs, marketCode, true)
}

// shortlist is the cheapest members of an item by their stored prices.
type shortlist struct {
	members []catalogstore.OfferKey

	// lowestOmittedPrices has an entry for each currency in which members were omitted. It is unknown if none is in stock.
	lowestOmittedPrices map[model.Currency]model.Amount
}

func newShortlist(prices []catalogstore.MemberPrice, filter marketFilter) *shortlist {
	prices = slices.DeleteFunc(slices.Clone(prices), func(member catalogstore.MemberPrice) bool { return !filter.includesCurrency(member.Currency) })
	for i := range prices {
		if prices[i].Stock == model.OutOfStock {
			prices[i].Price = model.Amount{}
		}
	}

	slices.SortFunc(prices, func(a, b catalogstore.MemberPrice) int {
		return cmp.Or(a.Price.Compare(b.Price), cmp.Compare(a.Product, b.Product))
	})

	list := &shortlist{lowestOmittedPrices: map[model.Currency]model.Amount{}}
	memberCounts := map[model.Currency]int{}

	for _, member := range prices {
		_, isComplete := list.lowestOmittedPrices[member.Currency]

		switch {
		case isComplete || slices.Contains(list.members, member.OfferKey):
		case memberCounts[member.Currency] == maxShortlistProducts:
			list.lowestOmittedPrices[member.Currency] = member.Price
		default:
			memberCounts[member.Currency]++
			list.members = append(list.members, member.OfferKey)
		}
	}

	return list
}

// isConclusive reports whether offers, the public ones of the members, have a buyable one that no omitted member undercuts.
func (s *shortlist) isConclusive(offers []*Offer, filter marketFilter) bool {
	for currency, lowestOmitted := range s.lowestOmittedPrices {
		isCheapest := func(offer *Offer) bool {
			return offer.Currency == currency && offer.IsBuyable() && filter.includesOffer(offer) && !offer.Price.IsGreaterThan(lowestOmitted)
		}

		if !slices.ContainsFunc(offers, isCheapest) {
			return false
		}
	}

	return slices.ContainsFunc(offers, filter.includesOffer)
}

// listCheapestOffers is like ListItemOffers, but loads all offers only of the items whose shortlist is not conclusive.
func (v *SiteView) listCheapestOffers(ctx context.Context, matchIDs []string, filter marketFilter) (map[string][]*Offer, error) {
	pricesByMatch, err := v.catalog.ListMatchPrices(ctx, matchIDs)
	if err != nil {
		return nil, err
	}

	shortlists := map[string]*shortlist{}
	numbers := roaring.New()

	for matchID, prices := range pricesByMatch {
		shortlists[matchID] = newShortlist(prices, filter)
		for _, member := range shortlists[matchID].members {
			numbers.Add(member.Product)
		}
	}

	offersByKey, err := v.loadMatchableOffers(ctx, numbers)
	if err != nil {
		return nil, err
	}

	offersByMatch := map[string][]*Offer{}
	for matchID, list := range shortlists {
		var offers []*Offer
		for _, member := range list.members {
			if offer := offersByKey[member]; offer != nil {
				offers = append(offers, offer)
			}
		}

		if list.isConclusive(offers, filter) {
			offersByMatch[matchID] = offers
		}
	}

	remainingIDs := slices.DeleteFunc(slices.Clone(matchIDs), func(matchID string) bool { return offersByMatch[matchID] != nil })
	if len(remainingIDs) == 0 {
		return offersByMatch, nil
	}

	remainingOffers, err := v.ListItemOffers(ctx, remainingIDs)
	maps.Copy(offersByMatch, remainingOffers)

	return offersByMatch, err
}

// loadMatchableOffers returns the public offers of products, except those of brief listings.
func (v *SiteView) loadMatchableOffers(ctx context.Context, products *roaring.Bitmap) (map[catalogstore.OfferKey]*Offer, error) {
	offersByKey := map[catalogstore.OfferKey]*Offer{}

	err := v.ForEachProduct(ctx, products, func(product *Product) {
		if product.Shop.IsBrief {
			return
		}

		for _, offer := range product.Offers {
			offersByKey[catalogstore.OfferKey{Product: product.Number, Offer: offer.Number}] = offer
		}
	})

	return offersByKey, err
}
