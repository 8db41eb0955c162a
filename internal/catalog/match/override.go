package match

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Override is the operator's decision about two offers or products.
type Override = catalogstore.MatchOverride

// OverrideUpdate is a planned change of overrides, which SaveOverrides stores.
type OverrideUpdate = catalogstore.OverrideUpdate

// ErrSingleShop means that all offers of a join belong to one shop.
var ErrSingleShop = errors.New("a match requires offers of at least two shops")

// SelectOffer returns an offer of listing in the first market that lists it. An empty variantID selects the first offer.
// The result's Offer is nil if there is none.
func SelectOffer(listing *model.Listing, variantID string) MatchedOffer {
	for _, view := range slices.Concat([]*model.Listing{listing}, listing.Markets) {
		if offer := view.FindOffer(variantID); offer != nil && offer.Listed && !view.Shop.IsDropped {
			return MatchedOffer{Listing: view, Offer: offer}
		}
	}

	return MatchedOffer{Listing: listing, Offer: listing.FindOffer(variantID)}
}

// FindOffer returns an offer of a shop. variantID may be empty if the product has only one listed variant.
// The error wraps db.ErrNotFound if there is no such offer.
func (m *Matcher) FindOffer(ctx context.Context, shopName, productID, variantID string) (catalogstore.MatchedOffer, error) {
	listing, err := m.stores.Catalog.GetListing(ctx, shopName, productID)
	if err != nil {
		return catalogstore.MatchedOffer{}, err
	}

	var offers []*model.Offer
	for i := range listing.Offers {
		offer := &listing.Offers[i]
		if offer.ID == variantID || variantID == "" && offer.Listed {
			offers = append(offers, offer)
		}
	}

	if len(offers) == 0 {
		return catalogstore.MatchedOffer{}, fmt.Errorf("find listed variant %q of product %s in %s: %w",
			variantID, productID, shopName, db.ErrNotFound)
	}

	if len(offers) > 1 {
		return catalogstore.MatchedOffer{}, apperr.Invalid.Errorf("product %s of %s has %d variants: specify one, such as %s (%s)",
			productID, shopName, len(offers), offers[0].ID, model.SanitizeLine(offers[0].Name))
	}

	return SelectOffer(listing, offers[0].ID), nil
}

// PlanItemJoin returns the overrides that put offers, and the other members of their matches, into one match.
// They remove all split overrides among them.
func (m *Matcher) PlanItemJoin(ctx context.Context, offers []catalogstore.MatchedOffer) (OverrideUpdate, error) {
	shopIDs := map[int64]bool{}
	for _, offer := range offers {
		listing := offer.Listing
		if !offer.Offer.Listed || listing.Facts.Hidden || !listing.Shop.IsPublic() || listing.Facts.NotGoods {
			return OverrideUpdate{}, apperr.Invalid.Errorf("cannot match %q of %s: it is not listed, is hidden, or is marked not-goods",
				listing.Title, listing.Shop.Name)
		}

		shopIDs[listing.Shop.ID] = true
	}

	if len(shopIDs) < 2 {
		return OverrideUpdate{}, apperr.Invalid.Errorf("%w, got %d", ErrSingleShop, len(shopIDs))
	}

	return m.planOverrides(ctx, offers, planMerge)
}

// PlanItemSplit returns the overrides that keep each offer apart from the current members of its match.
// They remove the merge overrides of offers.
func (m *Matcher) PlanItemSplit(ctx context.Context, offers []catalogstore.MatchedOffer) (OverrideUpdate, error) {
	for _, offer := range offers {
		if offer.Offer.MatchID == "" {
			return OverrideUpdate{}, apperr.Invalid.Errorf("cannot split %q of %s: it is not in a match", offer.Listing.Title, offer.Listing.Shop.Name)
		}
	}

	return m.planOverrides(ctx, offers, planSplit)
}

// peerMap maps each offer that the operator selected to the other members of its match.
type peerMap map[catalogstore.OfferKey][]catalogstore.OfferKey

// overridePlanner returns the overrides to remove and to add, given the stored overrides of all offers in peersByOffer.
type overridePlanner func(peersByOffer peerMap, stored []catalogstore.MatchOverride) (removed, added []catalogstore.MatchOverride)

func planMerge(peersByOffer peerMap, stored []catalogstore.MatchOverride) (removed, added []catalogstore.MatchOverride) {
	isMerged := map[catalogstore.OfferKey]bool{}

	for key, peers := range peersByOffer {
		isMerged[key] = true
		for _, peer := range peers {
			isMerged[peer] = true
		}

		for otherKey := range peersByOffer {
			if compareOfferKeys(key, otherKey) < 0 {
				added = append(added, catalogstore.MatchOverride{A: key, B: otherKey, IsSame: true})
			}
		}
	}

	removed = slices.DeleteFunc(stored, func(override catalogstore.MatchOverride) bool {
		return override.IsSame || !isMerged[override.A] || !isMerged[override.B]
	})

	return removed, added
}

func planSplit(peersByOffer peerMap, stored []catalogstore.MatchOverride) (removed, added []catalogstore.MatchOverride) {
	for key, peers := range peersByOffer {
		for _, peer := range peers {
			added = append(added, catalogstore.MatchOverride{A: key, B: peer, IsSame: false})
		}
	}

	removed = slices.DeleteFunc(stored, func(override catalogstore.MatchOverride) bool {
		_, isSelected := peersByOffer[override.A]
		return !override.IsSame || !isSelected
	})

	return removed, added
}

func (m *Matcher) planOverrides(ctx context.Context, offers []catalogstore.MatchedOffer, plan overridePlanner) (OverrideUpdate, error) {
	peersByOffer, products, err := m.loadPeers(ctx, offers)
	if err != nil {
		return OverrideUpdate{}, err
	}

	stored, err := m.stores.Catalog.ListMatchOverrides(ctx, products)
	if err != nil {
		return OverrideUpdate{}, err
	}

	removed, added := plan(peersByOffer, stored)

	return OverrideUpdate{Removed: removed, Added: added}, nil
}

// SaveOverrides stores update, which the next Update applies. The overrides persist across later crawls.
func (m *Matcher) SaveOverrides(ctx context.Context, update OverrideUpdate) error {
	// Without the lease, a running pass could mark the requeued products as resolved.
	return m.stores.DB.WithGlobalLease(ctx, ConsumerName, func(ctx context.Context, lease db.Lease) error {
		return m.stores.Catalog.UpdateMatchOverrides(ctx, lease, update)
	})
}

// ProductOverrides are all overrides of one product. The JSON names are a storage format.
type ProductOverrides struct {
	Overrides []Override `json:"overrides,omitempty"`
	SplitID   string     `json:"split_id,omitempty"`
}

// GetOverrides returns the overrides of a product.
func (m *Matcher) GetOverrides(ctx context.Context, product uint32) (ProductOverrides, error) {
	overrides, err := m.stores.Catalog.ListMatchOverrides(ctx, roaring.BitmapOf(product))
	if err != nil {
		return ProductOverrides{}, err
	}

	splitIDs, err := m.stores.Catalog.GetGroupSplitIDs(ctx, roaring.BitmapOf(product))

	return ProductOverrides{Overrides: overrides, SplitID: splitIDs[product]}, err
}

// RestoreOverrides replaces the overrides of a product with an earlier result of GetOverrides.
// It skips those that name a product which was deleted since.
func (m *Matcher) RestoreOverrides(ctx context.Context, product uint32, former ProductOverrides) error {
	current, err := m.GetOverrides(ctx, product)
	if err != nil {
		return err
	}

	update := OverrideUpdate{Removed: current.Overrides, SplitIDs: map[uint32]string{product: former.SplitID}, RequeuesGroups: true}

	numbers := roaring.BitmapOf(product)
	for _, override := range former.Overrides {
		numbers.Add(override.B.Product)
	}

	listings, err := m.stores.Catalog.ListListings(ctx, numbers.ToArray(), catalogstore.WithoutDetails)
	if err != nil {
		return err
	}

	existing := roaring.New()
	for _, listing := range listings {
		existing.Add(listing.Number)
	}

	update.Added = slices.DeleteFunc(former.Overrides, func(override Override) bool {
		return !existing.Contains(product) || !existing.Contains(override.B.Product)
	})

	return m.SaveOverrides(ctx, update)
}

// loadPeers returns the peers of each offer, and the product numbers of all offers and peers.
func (m *Matcher) loadPeers(ctx context.Context, offers []catalogstore.MatchedOffer) (peerMap, *roaring.Bitmap, error) {
	peersByOffer := peerMap{}
	products := roaring.New()

	for _, offer := range offers {
		members, err := m.stores.Catalog.ListMatchOffers(ctx, offer.Offer.MatchID)
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return nil, nil, err
		}

		products.Add(offer.Listing.Number)

		var peers []catalogstore.OfferKey
		for _, member := range members {
			products.Add(member.Listing.Number)

			if member.Key() != offer.Key() {
				peers = append(peers, member.Key())
			}
		}

		peersByOffer[offer.Key()] = peers
	}

	return peersByOffer, products, nil
}
