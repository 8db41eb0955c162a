package crawl

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/identity"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// The markets of a shop share its products. The first market that lists a product supplies its text. The original
// market supplies the product IDs, or the first one if that is dropped.

// loadTextPrecedence returns the products whose text a market before market supplies.
func loadTextPrecedence(ctx context.Context, store productStore, market *model.Shop) (*roaring.Bitmap, error) {
	products := roaring.New()

	var marketIDs []int64
	for _, earlier := range market.Markets[:max(0, slices.Index(market.Markets, market))] {
		marketIDs = append(marketIDs, earlier.MarketID)
	}

	if len(marketIDs) == 0 {
		return products, nil
	}

	lastSeenByMarket, err := store.GetLastSeen(ctx, marketIDs)
	if err != nil {
		return nil, err
	}

	for _, lastSeen := range lastSeenByMarket {
		for _, group := range lastSeen {
			products.Or(group.Products)
		}
	}

	return products, nil
}

// suppliesProductIDs reports whether a change of a product's ID in market changes the ID under which it is published.
func suppliesProductIDs(market *model.Shop) bool {
	active := market.ListActiveMarkets()
	return market == active[max(0, slices.IndexFunc(active, (*model.Shop).IsOriginalMarket))]
}

// isOnlyAdapter reports whether no market of shop was read with another adapter than the named one.
func isOnlyAdapter(shop *model.Shop, adapterName string) bool {
	return !slices.ContainsFunc(shop.Markets, func(market *model.Shop) bool {
		return market.Adapter != "" && market.Adapter != adapterName
	})
}

// forEachStoredProduct calls visit with this market's view of each of products.
func (t *productTracker) forEachStoredProduct(ctx context.Context, products *roaring.Bitmap, visit func(*model.Listing)) error {
	if t.shop.Markets == nil {
		return t.store.ForEachProductIdentity(ctx, products, visit)
	}

	return t.store.ForEachListingBatch(ctx, products, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range batch {
			visit(listing.InMarket(t.shop))
		}

		return nil
	})
}

// loadStoredOffers returns this market's offers of products, by product number.
func (t *productTracker) loadStoredOffers(ctx context.Context, products *roaring.Bitmap) (map[uint32][]model.Offer, error) {
	if t.shop.Markets == nil {
		return t.store.GetOffersByProduct(ctx, t.shop.ID, products)
	}

	offersByProduct := make(map[uint32][]model.Offer, products.GetCardinality())
	err := t.forEachStoredProduct(ctx, products, func(view *model.Listing) { offersByProduct[view.Number] = view.Offers })

	return offersByProduct, err
}

// isCertainlySame reports whether observed, which has the ID of stored, is that product. stored must have offers.
func (t *productTracker) isCertainlySame(stored *model.Listing, observed *model.Product) bool {
	switch {
	case stored.Offers[0].IsAbsent:
		return t.hasSharedIDs
	case t.textPrecedence.Contains(stored.Number):
		return stored.URL == observed.URL // the stored title may be a translation
	default:
		return identity.IsCertainlySame(stored, observed)
	}
}
