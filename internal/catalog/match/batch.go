package match

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// matchBatch holds the state for resolving one batch of products.
type matchBatch struct {
	*matchPass
	parser *nameParser
	brands *brandRegistry

	changedProducts *roaring.Bitmap   // new, changed, or no longer matchable
	pendingProducts []*pendingProduct // the changed products that can be matched
	formerMembers   map[uint32]catalogstore.GroupProduct
	formerLines     map[uint32]signature // of the products in the groups that held a changed one
	formerOffers    map[catalogstore.OfferKey]catalogstore.ItemOffer
	overrides       map[catalogstore.OfferKey][]catalogstore.MatchOverride // by their A

	groups          map[int64]*productGroup
	index           keyIndex
	itemsByOffer    map[catalogstore.OfferKey]*item // only for offers with an override
	groupsByProduct map[uint32]*productGroup        // only for products whose group the operator joined
	vacantIDs       map[string]bool                 // the match IDs of the items that lost all their offers
	ranges          *rangeIndex                     // built on first use
	itemMerges      []itemMerge
	reviewFindings  []reviewFinding
	isReported      map[lineDoubt]bool
	requeued        *roaring.Bitmap
}

// pendingProduct is a product that the batch resolves.
type pendingProduct struct {
	*productRecord
	shopName string
	listing  *model.Listing // nil after describeOffers, because a scan reuses its memory

	// describeOffers sets these fields.
	offers         []*offerRecord
	fingerprint    uint64
	vocabularyHash uint64 // part of the fingerprint, because other words give a title another meaning

	sketch     sketch
	searchKeys []int64
	wordKeys   []int64 // nil if no other shop sells the brand

	inheritsCorrection bool // an offer was in its item through the correction of the item's quantity

	group *productGroup
	items []*item // parallel to offers
}

// describeOffers does nothing if it was called before. The scan of a backlog needs no offers of a new product.
func (p *pendingProduct) describeOffers() {
	if p.listing == nil {
		return
	}

	p.offers = newOfferRecords(p.productRecord, p.listing)
	p.fingerprint = computeFingerprint(p.productRecord, p.offers) ^ p.vocabularyHash
	p.listing = nil
}

func (p *matchPass) newBatch() *matchBatch {
	parser := newNameParser(&p.titleParser)

	return &matchBatch{
		matchPass:       p,
		parser:          parser,
		brands:          newBrandRegistry(parser, p.settings.listBrands()),
		changedProducts: roaring.New(),
		formerMembers:   map[uint32]catalogstore.GroupProduct{},
		formerLines:     map[uint32]signature{},
		formerOffers:    map[catalogstore.OfferKey]catalogstore.ItemOffer{},
		overrides:       map[catalogstore.OfferKey][]catalogstore.MatchOverride{},
		groups:          map[int64]*productGroup{},
		index:           keyIndex{postingsByKey: map[int64][]posting{}},
		itemsByOffer:    map[catalogstore.OfferKey]*item{},
		groupsByProduct: map[uint32]*productGroup{},
		vacantIDs:       map[string]bool{},
		isReported:      map[lineDoubt]bool{},
		requeued:        roaring.New(),
	}
}

// matchProducts resolves the products with the given numbers, and saves the result in one transaction.
// listings holds those of them that exist.
func (b *matchBatch) matchProducts(ctx context.Context, numbers *roaring.Bitmap, listings []*model.Listing) error {
	if err := b.addChangedProducts(ctx, numbers, listings, false); err != nil {
		return err
	}

	if b.changedProducts.IsEmpty() && len(b.brands.changed) == 0 {
		return nil
	}

	for _, step := range []func(context.Context) error{b.addOverriddenProducts, b.loadGroups, b.detachChangedProducts} {
		if err := step(ctx); err != nil {
			return err
		}
	}

	b.resolveProducts()

	if err := b.saveReviewEntries(ctx); err != nil {
		return err
	}

	return b.save(ctx)
}

// describeListings returns the records of those of listings that can be matched, without offers and parsed names.
func (b *matchBatch) describeListings(ctx context.Context, listings []*model.Listing) ([]*pendingProduct, error) {
	listings = slices.DeleteFunc(listings, func(listing *model.Listing) bool {
		return !listing.IsPublished() || !isShopMatchable(listing.Shop) || listing.Facts.NotGoods
	})

	// Shop IDs and product numbers depend on the order in which shops were added and on the timing of their crawls.
	slices.SortFunc(listings, func(x, y *model.Listing) int {
		return cmp.Or(strings.Compare(x.Shop.Name, y.Shop.Name), cmp.Compare(x.Number, y.Number))
	})

	records, err := b.brands.resolveBrands(ctx, b.stores.Catalog, listings)
	if err != nil {
		return nil, err
	}

	if err := b.loadSplitIDs(ctx, listings, records); err != nil {
		return nil, err
	}

	products := make([]*pendingProduct, len(listings))
	for i, listing := range listings {
		records[i].setListingFields(listing)
		products[i] = &pendingProduct{productRecord: &records[i], vocabularyHash: b.vocabularyHash, shopName: listing.Shop.Name, listing: listing}
	}

	return products, nil
}

// loadProducts returns the parsed records of those of numbers that can be matched.
func (b *matchBatch) loadProducts(ctx context.Context, numbers *roaring.Bitmap) (map[uint32]*pendingProduct, error) {
	productsByNumber := map[uint32]*pendingProduct{}

	err := b.stores.Catalog.ScanListings(ctx, numbers, catalogstore.WithoutDetails, func(listings []*model.Listing) error {
		products, err := b.describeListings(ctx, listings)
		for _, product := range products {
			product.describeOffers()
			b.parser.parseProduct(product.productRecord)
			productsByNumber[product.Number] = product
		}

		return err
	})

	return productsByNumber, err
}

// addChangedProducts skips the products whose fingerprint is unchanged, as after a change of price or stock,
// unless includeUnchanged is set.
func (b *matchBatch) addChangedProducts(
	ctx context.Context, numbers *roaring.Bitmap, listings []*model.Listing, includeUnchanged bool,
) error {
	members, err := b.stores.Catalog.ListGroupProducts(ctx, numbers)
	if err != nil {
		return err
	}

	for _, member := range members {
		b.formerMembers[member.Product] = member
		b.changedProducts.Add(member.Product)
	}

	products, err := b.describeListings(ctx, listings)
	if err != nil {
		return err
	}

	for _, product := range products {
		isUnchanged := b.isUnchanged(product)
		if isUnchanged && !includeUnchanged {
			delete(b.formerMembers, product.Number)
			b.changedProducts.Remove(product.Number)

			continue
		}

		// It counts as requeued, or the products of an override would requeue each other without end.
		if isUnchanged {
			former := b.formerMembers[product.Number]
			former.Fingerprint = 0
			b.formerMembers[product.Number] = former
		}

		b.parser.parseProduct(product.productRecord)
		b.pendingProducts = append(b.pendingProducts, product)
		b.changedProducts.Add(product.Number)
	}

	return nil
}

func (b *matchBatch) isUnchanged(product *pendingProduct) bool {
	member, isStored := b.formerMembers[product.Number]
	if !isStored {
		return false
	}

	product.describeOffers()

	return product.fingerprint == member.Fingerprint
}

// addOverriddenProducts loads the overrides of the changed products, and adds the other product of each to the batch.
// Both offers of an override are therefore always resolved together.
func (b *matchBatch) addOverriddenProducts(ctx context.Context) error {
	visited := b.changedProducts.Clone()

	for products := visited.Clone(); !products.IsEmpty(); {
		overrides, err := b.stores.Catalog.ListMatchOverrides(ctx, products)
		if err != nil || len(overrides) == 0 {
			return err
		}

		products = roaring.New()

		for _, override := range overrides {
			b.overrides[override.A] = append(b.overrides[override.A], override)
			if visited.CheckedAdd(override.B.Product) {
				products.Add(override.B.Product)
			}
		}

		listings, err := b.stores.Catalog.ListListings(ctx, products.ToArray(), catalogstore.WithoutDetails)
		if err != nil {
			return err
		}

		if err := b.addChangedProducts(ctx, products, listings, true); err != nil {
			return err
		}
	}

	return nil
}

// resolveProducts assigns the pending products shop by shop, in the order of their names, so that a shop's offers compete
// for each item. Products with a split ID come last, so that the others keep the ID of the group. Those that inherit a
// correction follow the corrected ones.
func (b *matchBatch) resolveProducts() {
	b.markInheritingProducts()

	compareShops := func(x, y *pendingProduct) int {
		return cmp.Or(
			cmp.Compare(x.SplitID, y.SplitID),
			countTrue(x.inheritsCorrection)-countTrue(y.inheritsCorrection),
			strings.Compare(x.shopName, y.shopName),
		)
	}

	slices.SortFunc(b.pendingProducts, func(x, y *pendingProduct) int { return cmp.Or(compareShops(x, y), cmp.Compare(x.Number, y.Number)) })

	for remaining := b.pendingProducts; len(remaining) > 0; {
		count := 1
		for count < len(remaining) && compareShops(remaining[count], remaining[0]) == 0 {
			count++
		}

		b.resolveShop(remaining[:count])
		remaining = remaining[count:]
	}

	b.applyJoins()
}
