package match

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// A join of two product groups is an override between two products, with model.AllOffers as their offer numbers.
//
// A split assigns a common split ID to products. Their descriptions then attract only products with the same ID, and they enter
// another group only through a join. A product that is new can therefore never link the two parts again.

func makeProductKey(product uint32) catalogstore.OfferKey {
	return catalogstore.OfferKey{Product: product, Offer: model.AllOffers}
}

// FindProduct returns a product without an offer. The error wraps db.ErrNotFound if there is no such product.
func (m *Matcher) FindProduct(ctx context.Context, key model.ProductKey) (MatchedOffer, error) {
	listing, err := m.stores.Catalog.GetListing(ctx, key.Shop, key.Product)
	return MatchedOffer{Listing: listing}, err
}

// PlanGroupJoin returns the overrides that make one group of the groups of products.
func (m *Matcher) PlanGroupJoin(_ context.Context, products []MatchedOffer) (OverrideUpdate, error) {
	if err := requireGroups(products); err != nil {
		return OverrideUpdate{}, err
	}

	var update OverrideUpdate
	first := products[0].Listing

	for _, product := range products[1:] {
		if other := product.Listing; other.ProductGroupID != first.ProductGroupID {
			update.Added = append(update.Added, Override{A: makeProductKey(first.Number), B: makeProductKey(other.Number), IsSame: true})
		}
	}

	if update.Added == nil {
		return OverrideUpdate{}, apperr.Invalid.Errorf("a join requires products of at least two product groups")
	}

	return update, nil
}

// PlanGroupSplit returns the overrides that move products, which must share a group, to a new one.
func (m *Matcher) PlanGroupSplit(ctx context.Context, products []MatchedOffer) (OverrideUpdate, error) {
	if err := requireGroups(products); err != nil {
		return OverrideUpdate{}, err
	}

	group, err := m.stores.Catalog.GetProductGroup(ctx, products[0].Listing.ProductGroupID)
	if err != nil {
		return OverrideUpdate{}, err
	}

	update := OverrideUpdate{SplitIDs: map[uint32]string{}, RequeuesGroups: true}
	splitID := rand.Text()
	selected := roaring.New()

	for _, product := range products {
		if product.Listing.ProductGroupID != group.ID {
			return OverrideUpdate{}, apperr.Invalid.Errorf("cannot split %q of %s: it is not in product group %s",
				product.Listing.Title, product.Listing.Shop.Name, group.ID)
		}

		selected.Add(product.Listing.Number)
		update.SplitIDs[product.Listing.Number] = splitID
	}

	if len(update.SplitIDs) >= len(group.Listings) {
		return OverrideUpdate{}, apperr.Invalid.Errorf("a split must leave at least one product in product group %s", group.ID)
	}

	stored, err := m.stores.Catalog.ListMatchOverrides(ctx, selected)
	if err != nil {
		return OverrideUpdate{}, err
	}

	update.Removed = slices.DeleteFunc(stored, func(override Override) bool { return !override.IsSame || selected.Contains(override.B.Product) })
	update.Added = linkProducts(selected.ToArray())

	return update, nil
}

// linkProducts returns the joins that keep products in one group, even if their titles differ.
func linkProducts(products []uint32) []Override {
	var joins []Override
	for _, other := range products[1:] {
		joins = append(joins, Override{A: makeProductKey(products[0]), B: makeProductKey(other), IsSame: true})
	}

	return joins
}

func requireGroups(products []MatchedOffer) error {
	for _, product := range products {
		if listing := product.Listing; listing.ProductGroupID == "" {
			return apperr.Invalid.Errorf("%q of %s is in no product group: it is not listed, is hidden, or is marked not-goods",
				listing.Title, listing.Shop.Name)
		}
	}

	return nil
}

// loadSplitIDs sets the SplitID of each of records, which are parallel to listings.
func (b *matchBatch) loadSplitIDs(ctx context.Context, listings []*model.Listing, records []productRecord) error {
	products := roaring.New()
	for _, listing := range listings {
		products.Add(listing.Number)
	}

	splitIDs, err := b.stores.Catalog.GetGroupSplitIDs(ctx, products)
	for i, listing := range listings {
		records[i].SplitID = splitIDs[listing.Number]
	}

	return err
}

// listJoinedGroups returns the groups of the resolved products with whose groups the operator joined that of product.
func (b *matchBatch) listJoinedGroups(product uint32) []*productGroup {
	var groups []*productGroup

	for _, override := range b.overrides[makeProductKey(product)] {
		if group := b.groupsByProduct[override.B.Product]; group != nil {
			groups = append(groups, group.resolve())
		}
	}

	return groups
}

// isIsolatedFrom reports whether a group split keeps product out of the item.
func (b *matchBatch) isIsolatedFrom(product *productRecord, it *item) bool {
	hasSameSplitID := func(member *offerRecord) bool { return member.product.SplitID == product.SplitID }
	if product.SplitID == "" || slices.ContainsFunc(it.Sample, hasSameSplitID) {
		return false
	}

	return !slices.Contains(b.listJoinedGroups(product.Number), it.group.resolve())
}
