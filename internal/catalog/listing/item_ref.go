package listing

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// ItemRef refers to one size and flavor of a product in any shop, and stays valid when IDs and matches change.
// While the site lists the referenced offer, the item is that offer's current one. Otherwise it is that of MatchID.
type ItemRef struct {
	ProductNumber uint32 // 0 if there is only MatchID
	OfferNumber   int
	MatchID       string
}

// IsSameItem reports whether both refer to the same offer or the same match.
func (r ItemRef) IsSameItem(other ItemRef) bool {
	isSameOffer := r.ProductNumber != 0 && r.ProductNumber == other.ProductNumber && r.OfferNumber == other.OfferNumber

	return isSameOffer || r.MatchID != "" && r.MatchID == other.MatchID
}

// ItemRef returns the reference to the offer's item.
func (o *Offer) ItemRef() ItemRef {
	return ItemRef{ProductNumber: o.Product.Number, OfferNumber: o.Number, MatchID: o.MatchID}
}

// ResolvedItem is what the site shows of an [ItemRef].
type ResolvedItem struct {
	Ref ItemRef // brought up to date

	// The name of the item in Shop. It outlives a delisting. All three are zero if the site may not show them.
	Title, Variant string
	Shop           *Shop

	NamedOffer *Offer   // the offer of Ref, which may be in another market; nil if no shop lists the item
	Offers     []*Offer // the listed offers in the market, including unavailable ones

	isListedInOtherMarket bool // by Shop
}

// ResolveItems returns an item for each of refs, with a constant number of queries.
// An empty marketCode includes the shops of all markets.
func (v *SiteView) ResolveItems(ctx context.Context, refs []ItemRef, marketCode string) ([]*ResolvedItem, error) {
	return v.resolveItems(ctx, refs, marketCode, false)
}

// marketFilter selects the offers of one market. The zero value selects all.
type marketFilter struct{ config.Market }

func (f marketFilter) includesCurrency(currency model.Currency) bool {
	return f.Code == "" || currency == f.Currency
}

func (f marketFilter) includesOffer(offer *Offer) bool {
	return f.Code == "" || f.IncludesShop(offer.Product.Shop.stored)
}

func (v *SiteView) resolveItems(ctx context.Context, refs []ItemRef, marketCode string, isCheapestOnly bool) ([]*ResolvedItem, error) {
	view, err := v.WithMarketCode(marketCode)
	if err != nil {
		return nil, err
	}

	var filter marketFilter
	if marketCode != "" {
		filter.Market = view.markets.Markets[0]
	}

	items, err := view.loadReferencedOffers(ctx, refs)
	if err != nil {
		return nil, err
	}

	var matchIDs []string
	for _, item := range items {
		if item.Ref.MatchID != "" && isValidDatabaseText(item.Ref.MatchID) {
			matchIDs = append(matchIDs, item.Ref.MatchID)
		}
	}

	var offersByMatch map[string][]*Offer
	if isCheapestOnly {
		offersByMatch, err = view.listCheapestOffers(ctx, matchIDs, filter)
	} else {
		offersByMatch, err = view.ListItemOffers(ctx, matchIDs)
	}

	if err != nil {
		return nil, err
	}

	for _, item := range items {
		item.setOffers(offersByMatch[item.Ref.MatchID])
		item.restrictToMarket(filter)
	}

	return items, nil
}

// loadReferencedOffers returns items with only the name and the referenced offer.
func (v *SiteView) loadReferencedOffers(ctx context.Context, refs []ItemRef) ([]*ResolvedItem, error) {
	numbers := roaring.New()
	for _, ref := range refs {
		numbers.Add(ref.ProductNumber)
	}

	listings := map[uint32]*model.Listing{}
	delistedProducts := roaring.New()

	err := v.catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range batch {
			listings[listing.Number] = listing
			if !listing.IsListed() {
				delistedProducts.Add(listing.Number)
			}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	withheldProducts, err := v.catalog.SelectWithheldProducts(ctx, delistedProducts)
	if err != nil {
		return nil, err
	}

	items := make([]*ResolvedItem, len(refs))
	for i, ref := range refs {
		items[i] = &ResolvedItem{Ref: ref}
		if listing := listings[ref.ProductNumber]; listing != nil {
			v.presentReferencedOffer(items[i], listing, withheldProducts)
		}
	}

	return items, nil
}

func (v *SiteView) presentReferencedOffer(item *ResolvedItem, listing *model.Listing, withheldProducts *roaring.Bitmap) {
	if product := v.PresentProduct(listing); product != nil {
		index := slices.IndexFunc(product.Offers, func(offer *Offer) bool { return offer.Number == item.Ref.OfferNumber })
		if index >= 0 {
			item.setNamedOffer(product.Offers[index])
			return
		}
	}

	selected := v.selectListing(listing)
	if !v.isNameVisible(selected, withheldProducts) {
		return
	}

	isReferenced := func(offer model.Offer) bool { return offer.Number == item.Ref.OfferNumber }

	index := slices.IndexFunc(selected.Offers, isReferenced)
	if index < 0 {
		return
	}

	item.Title = selected.Title
	item.Variant = selected.Offers[index].Name
	item.Shop = v.presentShop(selected.Shop)

	item.isListedInOtherMarket = slices.ContainsFunc(listing.Markets, func(view *model.Listing) bool {
		return view.Shop.IsPublic() && slices.ContainsFunc(view.ListedOffers(), isReferenced)
	})
}

func (i *ResolvedItem) setNamedOffer(offer *Offer) {
	i.Ref = offer.ItemRef()
	i.Title = offer.Product.Title
	i.Variant = offer.Name
	i.Shop = offer.Product.Shop
	i.NamedOffer = offer
}

func (i *ResolvedItem) setOffers(matchedOffers []*Offer) {
	i.Offers = slices.Clone(matchedOffers)

	switch {
	case i.NamedOffer == nil && len(i.Offers) > 0:
		i.setNamedOffer(i.Offers[0])
	case i.NamedOffer != nil && len(i.Offers) == 0:
		i.Offers = []*Offer{i.NamedOffer}
	}
}

// restrictToMarket also moves the reference into the market, so that the item has a name in the market's language.
func (i *ResolvedItem) restrictToMarket(filter marketFilter) {
	isOutside := func(offer *Offer) bool { return !filter.includesOffer(offer) }

	i.Offers = slices.DeleteFunc(i.Offers, isOutside)
	if len(i.Offers) > 0 && isOutside(i.NamedOffer) {
		i.setNamedOffer(i.Offers[0])
	}
}

// IsPublic reports whether the shop has pages and links. It is false only for the Shop of a delisted [ResolvedItem].
func (s *Shop) IsPublic() bool { return s.stored.IsPublic() }

// ListVariantRefs returns, for each of keys, references to the offers of a shop that have its Variant, and its Product
// unless that is empty. Whether the site lists those offers is left to ResolveItems.
func (v *SiteView) ListVariantRefs(ctx context.Context, shopName string, keys []model.ProductKey) ([][]ItemRef, error) {
	// A few are enough to tell that a variant ID is ambiguous.
	const maxOffersPerKey = 8

	found, err := v.catalog.FindOffersByVariant(ctx, shopName, keys, maxOffersPerKey)
	if err != nil {
		return nil, err
	}

	refs := make([][]ItemRef, len(found))
	for i, offerKeys := range found {
		for _, key := range offerKeys {
			refs[i] = append(refs[i], ItemRef{ProductNumber: key.Product, OfferNumber: key.Offer})
		}
	}

	return refs, nil
}
