package crawl

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/identity"
	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// provisionalIDSuffix marks the row of an observed product whose ID still belongs to a stored product.
const provisionalIDSuffix = "~pending"

// provisionalProduct is an observed product that is new, or may be a stored one. It is saved in a row of its own,
// without offers, so that no stored product changes before the end of the crawl shows which ones are gone.
type provisionalProduct struct {
	id       string // assigned by the platform
	rowID    string
	number   uint32
	identity identity.Product
}

// assignRows sets the row of each product in page, and returns the provisional products by their index in page.
func (t *productTracker) assignRows(ctx context.Context, page []catalogstore.PageProduct) (map[int]provisionalProduct, error) {
	if t.isFirstCrawl {
		return nil, nil
	}

	numbers := roaring.New()
	for _, product := range page {
		if product.Number != 0 {
			numbers.Add(product.Number)
		}
	}

	storedByNumber := make(map[uint32]*model.Listing, len(page))

	err := t.forEachStoredProduct(ctx, numbers, func(stored *model.Listing) { storedByNumber[stored.Number] = stored })
	if err != nil {
		return nil, err
	}

	provisionalByIndex := map[int]provisionalProduct{}

	for i := range page {
		product := &page[i]
		stored := storedByNumber[product.Number]

		hasHistory := stored != nil && len(stored.Offers) > 0
		if hasHistory && t.isCertainlySame(stored, product.Product) {
			continue
		}

		// The clones do not retain the decoder's larger buffers.
		product.ID = strings.Clone(product.ID)
		cloneVariantStrings(product.Variants)

		provisional := provisionalProduct{id: product.ID, rowID: product.ID, identity: identity.NewObservedProduct(product.Product)}

		if hasHistory {
			t.displaced[stored.Number] = stored.ID
			provisional.rowID += provisionalIDSuffix

			rowProduct := *product.Product
			rowProduct.ID = provisional.rowID
			product.Product = &rowProduct
			product.Number = t.knownProducts[provisional.rowID].Number // left by a quarantined or interrupted crawl
		}

		provisionalByIndex[i] = provisional
	}

	return provisionalByIndex, nil
}

// resolveIdentities pairs the provisional products with stored ones that the crawl has not seen,
// and attributes the observed offers to the latter. The changes are stored only if the crawl is accepted.
func (t *productTracker) resolveIdentities(ctx context.Context, evidence identity.Evidence) error {
	if len(t.provisional) == 0 {
		return nil
	}

	provisional := slices.Collect(maps.Values(t.provisional))

	observed := make([]identity.Product, len(provisional))
	for i := range provisional {
		observed[i] = provisional[i].identity
	}

	candidates, err := t.loadCandidates(ctx, observed)
	if err != nil {
		return err
	}

	pairs := identity.PairProducts(candidates.identities, observed, evidence)

	suppliesIDs := suppliesProductIDs(t.shop)

	for i, product := range provisional {
		if index, isPaired := pairs[i]; isPaired {
			t.joinProduct(product, candidates.numbers[index], candidates.ids[index])
		} else if product.rowID != product.id {
			newID := product.id
			if !suppliesIDs {
				newID = identity.FormatRetiredID(newID, int(product.number)) // the plain ID stays with the other product
			}

			t.identityChanges[product.number] = catalogstore.IdentityChange{Product: product.number, OldID: product.rowID, NewID: newID}
		}
	}

	for number, id := range t.displaced {
		if suppliesIDs {
			t.identityChanges[number] = catalogstore.IdentityChange{Product: number, OldID: id, NewID: identity.FormatRetiredID(id, int(number))}
		}

		if t.previouslyListed.Contains(number) {
			t.withdrawn.Add(number)
		}
	}

	return nil
}

// candidateProducts contains the stored products that a provisional product may be, in parallel slices.
type candidateProducts struct {
	numbers    []uint32
	ids        []string
	identities []identity.Product
}

// loadCandidates retains only products that share a key with an observed one, since a shop may have many delisted products.
func (t *productTracker) loadCandidates(ctx context.Context, observed []identity.Product) (candidateProducts, error) {
	observedKeys := map[string]bool{}

	for i := range observed {
		for _, key := range observed[i].ListKeys() {
			observedKeys[key] = true
		}
	}

	unseen := roaring.New()
	for _, product := range t.knownProducts {
		unseen.Add(product.Number)
	}

	unseen.AndNot(roaring.FastOr(t.seen, t.skipped, t.withheld, t.withdrawn))
	unseen.AddMany(slices.Collect(maps.Keys(t.displaced)))

	var candidates candidateProducts

	err := t.forEachStoredProduct(ctx, unseen, func(listing *model.Listing) {
		stored := identity.NewStoredProduct(listing)

		if len(listing.Offers) > 0 && slices.ContainsFunc(stored.ListKeys(), func(key string) bool { return observedKeys[key] }) {
			candidates.numbers = append(candidates.numbers, listing.Number)
			candidates.ids = append(candidates.ids, listing.ID)
			candidates.identities = append(candidates.identities, stored)
		}
	})

	return candidates, err
}

// joinProduct records that a provisional product is the stored one with storedNumber.
func (t *productTracker) joinProduct(product provisionalProduct, storedNumber uint32, storedID string) {
	t.pendingOffers[storedNumber] = t.pendingOffers[product.number]
	delete(t.pendingOffers, product.number)
	delete(t.displaced, storedNumber)

	t.seen.Remove(product.number)
	t.seen.Add(storedNumber)

	change := catalogstore.IdentityChange{
		Product:     storedNumber,
		OldID:       storedID,
		NewID:       storedID,
		Replacement: product.number,
		KeepsText:   t.textPrecedence.Contains(storedNumber),
		KeepsURL:    !t.shop.IsOriginalMarket(),
	}

	if suppliesProductIDs(t.shop) {
		change.NewID = product.id
	}

	t.identityChanges[storedNumber] = change
}

// reassignOfferIDs sets the IDs of a product's stored offers to those of the corresponding observed variants.
func (t *productTracker) reassignOfferIDs(number uint32, stored []model.Offer, observed catalogstore.ObservedOffers) {
	newVariantIDs := identity.ReassignOfferIDs(observed.ProductID, stored, observed.Variants)
	if len(newVariantIDs) == 0 || !suppliesProductIDs(t.shop) {
		return
	}

	change, found := t.identityChanges[number]
	if !found {
		change = catalogstore.IdentityChange{Product: number, OldID: observed.ProductID, NewID: observed.ProductID}
	}

	change.NewVariantIDs = newVariantIDs
	t.identityChanges[number] = change
}

// estimateProvisionalBytes returns the approximate size of a provisional product in memory.
func estimateProvisionalBytes(item *platform.Item) int {
	const overheadBytes = 250

	return overheadBytes + len(item.Title) + 2*len(item.URL)
}

// selectSameProducts returns those listings of another shop that this shop has under the same ID,
// with the variant IDs of this shop. Two installations of a platform can use the same IDs for different products.
func (t *productTracker) selectSameProducts(ctx context.Context, listings []*model.Listing) ([]*model.Listing, error) {
	numbers := roaring.New()
	listingsByID := make(map[string]*model.Listing, len(listings))

	for _, listing := range listings {
		if product, found := t.knownProducts[listing.ID]; found {
			numbers.Add(product.Number)
			listingsByID[listing.ID] = listing
		}
	}

	var sameListings []*model.Listing

	err := t.forEachStoredProduct(ctx, numbers, func(own *model.Listing) {
		other := listingsByID[own.ID]
		if !identity.IsSameProduct(identity.NewStoredProduct(other), identity.NewStoredProduct(own)) {
			return
		}

		variants := make([]model.Variant, len(own.Offers))
		for i := range own.Offers {
			variants[i] = own.Offers[i].Variant
		}

		identity.ReassignOfferIDs(own.ID, other.Offers, variants)
		sameListings = append(sameListings, other)
	})

	return sameListings, err
}
