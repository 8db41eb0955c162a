package listing

import (
	"context"
	"slices"
)

// ItemKey identifies the offer's item: its match id, or its own Key while no other shop sells it.
func (o *Offer) ItemKey() string {
	if o.MatchID != "" {
		return o.MatchID
	}

	return o.Key()
}

// ListItemOffers returns the site's offers of each of matchIDs, in the order of their product numbers, with a constant
// number of queries. It follows merged ids, and has no entry for an id without offers. Brief listings are omitted.
// The offers include unavailable ones, and those of shops in other markets: see [Offer.IsBuyable] and [SiteView.IsInMarket].
func (v *SiteView) ListItemOffers(ctx context.Context, matchIDs []string) (map[string][]*Offer, error) {
	validIDs := slices.DeleteFunc(slices.Clone(matchIDs), func(matchID string) bool { return !isValidDatabaseText(matchID) })

	membersByMatch, err := v.catalog.ListOffersByMatch(ctx, validIDs)
	if err != nil {
		return nil, err
	}

	productsByNumber := map[uint32]*Product{}
	offersByMatch := make(map[string][]*Offer, len(membersByMatch))

	for matchID, members := range membersByMatch {
		for _, member := range members {
			product, isPresented := productsByNumber[member.Listing.Number]
			if !isPresented {
				product = v.PresentProduct(member.Listing)
				productsByNumber[member.Listing.Number] = product
			}

			if product == nil || product.Shop.IsBrief {
				continue
			}

			// A variant's ID may differ between markets, but not its number.
			if index := slices.IndexFunc(product.Offers, func(own *Offer) bool { return own.Number == member.Offer.Number }); index >= 0 {
				offersByMatch[matchID] = append(offersByMatch[matchID], product.Offers[index])
			}
		}
	}

	return offersByMatch, nil
}

// ListMatchedOffers returns the offers of the same item in other shops, in the order of [SortOffers] with the
// currency of offer first. A brief listing has no matched offers and is never among them.
func (v *SiteView) ListMatchedOffers(ctx context.Context, offer *Offer) ([]*Offer, error) {
	if offer.MatchID == "" {
		return nil, nil
	}

	offersByMatch, err := v.ListItemOffers(ctx, []string{offer.MatchID})
	if err != nil {
		return nil, err
	}

	isOfSameShop := func(other *Offer) bool { return other.Product.Shop.Name == offer.Product.Shop.Name }
	matchedOffers := slices.DeleteFunc(offersByMatch[offer.MatchID], isOfSameShop)
	SortOffers(matchedOffers, offer.Currency)

	return matchedOffers, nil
}
