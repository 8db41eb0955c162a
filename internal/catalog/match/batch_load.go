package match

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// loadGroups loads the candidate groups of the pending products, and the groups that hold the changed products.
func (b *matchBatch) loadGroups(ctx context.Context) error {
	var searchKeys, groupIDs []int64
	for _, product := range b.pendingProducts {
		product.describeOffers()
		product.sketch = product.computeSketch(product.offers)
		product.searchKeys = listSearchKeys(product.productRecord, product.offers)

		if !product.isSoleSeller {
			product.wordKeys = product.listWordKeys()
		}

		searchKeys = append(searchKeys, product.searchKeys...)
		searchKeys = append(searchKeys, product.wordKeys...)
		groupIDs = append(groupIDs, int64(product.Number)) // a new group takes this ID if it is free
	}

	if err := b.index.loadPostings(ctx, b.stores.Catalog, searchKeys); err != nil {
		return err
	}

	for _, product := range b.pendingProducts {
		groupIDs = append(groupIDs, b.selectSimilarGroupIDs(product)...)
		groupIDs = slices.AppendSeq(groupIDs, b.index.searchGroupIDs(product.sketch, product.searchKeys))
	}

	groupedProducts := roaring.New()
	for _, member := range b.formerMembers {
		groupIDs = append(groupIDs, member.GroupID)
		groupedProducts.Add(member.Product)
	}

	offers, err := b.stores.Catalog.ListItemOffersByProduct(ctx, groupedProducts)
	if err != nil {
		return err
	}

	for _, offer := range offers {
		b.formerOffers[offer.OfferKey] = offer
		groupIDs = append(groupIDs, offer.GroupID)
	}

	slices.Sort(groupIDs)
	groupIDs = slices.Compact(groupIDs)

	if err := b.loadStoredGroups(ctx, groupIDs); err != nil {
		return err
	}

	return b.rebuildUnstoredGroups(ctx, groupIDs)
}

// loadStoredGroups loads those of ids that have a row, and the groups to which they redirect.
func (b *matchBatch) loadStoredGroups(ctx context.Context, ids []int64) error {
	rows, err := b.stores.Catalog.ListStoredGroups(ctx, ids)
	if err != nil {
		return err
	}

	var targetIDs []int64
	for _, row := range rows {
		if row.MergedInto != 0 {
			targetIDs = append(targetIDs, row.MergedInto)
		}

		b.groups[row.ID], err = b.decodeGroup(row)
		if err != nil {
			return err
		}
	}

	missingIDs := slices.DeleteFunc(targetIDs, func(id int64) bool { return b.groups[id] != nil })
	if len(missingIDs) > 0 {
		if err := b.loadStoredGroups(ctx, missingIDs); err != nil {
			return err
		}
	}

	for _, row := range rows {
		if row.MergedInto != 0 {
			b.groups[row.ID].mergedInto = b.groups[row.MergedInto]
		}
	}

	return nil
}

func (b *matchBatch) decodeGroup(row catalogstore.StoredGroup) (*productGroup, error) {
	group := &productGroup{id: row.ID, hasRow: true}
	if err := decodeGroupRecord(row.Record, &group.groupRecord); err != nil {
		return nil, fmt.Errorf("decode product group %d: %w", row.ID, err)
	}

	productsByNumber := make(map[uint32]*productRecord, len(group.Products))
	for _, product := range group.Products {
		b.parser.parseProduct(product)
		productsByNumber[product.Number] = product
	}

	for _, it := range group.Items {
		it.group = group
		for _, offer := range it.Sample {
			offer.product = productsByNumber[offer.Product]
		}
	}

	return group, nil
}

// rebuildUnstoredGroups builds each group of ids that has no row from the listing of its only product.
func (b *matchBatch) rebuildUnstoredGroups(ctx context.Context, ids []int64) error {
	unchangedFounders := roaring.New()
	for _, id := range ids {
		if b.groups[id] == nil && !b.changedProducts.Contains(uint32(id)) {
			unchangedFounders.Add(uint32(id))
		}
	}

	members, err := b.stores.Catalog.ListGroupProducts(ctx, unchangedFounders)
	if err != nil {
		return err
	}

	founders, err := b.loadProducts(ctx, unchangedFounders)
	if err != nil {
		return err
	}

	for _, member := range b.formerMembers {
		members = append(members, member)
	}

	for _, member := range members {
		if member.GroupID != int64(member.Product) || b.groups[member.GroupID] != nil {
			continue
		}

		group := &productGroup{id: member.GroupID, groupRecord: groupRecord{ProductCount: 1, Keys: member.GroupKeys}}
		b.groups[group.id] = group

		if founder := founders[member.Product]; founder != nil {
			for _, offer := range founder.offers {
				it := &item{group: group, ShopIDs: []int64{founder.ShopID}}
				group.Items = append(group.Items, it)
				group.addToSample(it, offer)
			}
		}
	}

	return nil
}

// findGroup returns a loaded group after all merges, or nil.
func (b *matchBatch) findGroup(id int64) *productGroup {
	if group := b.groups[id]; group != nil {
		return group.resolve()
	}

	return nil
}

// detachChangedProducts removes the changed products from their groups and items.
func (b *matchBatch) detachChangedProducts(ctx context.Context) error {
	affectedGroups := map[*productGroup]bool{}
	for _, member := range b.formerMembers {
		if group := b.findGroup(member.GroupID); group != nil {
			group.ProductCount--
			affectedGroups[group] = true
		}
	}

	offersByMatchID := map[string][]catalogstore.ItemOffer{}
	for _, offer := range b.formerOffers {
		offersByMatchID[offer.MatchID] = append(offersByMatchID[offer.MatchID], offer)

		if group := b.findGroup(offer.GroupID); group != nil {
			affectedGroups[group] = true
		}
	}

	var depletedItems []*item
	for group := range affectedGroups {
		for _, product := range group.Products {
			b.formerLines[product.Number] = product.line.withoutDescriptions
		}

		for _, it := range group.Items {
			sampleSize := len(it.Sample)
			b.detachOffers(it, offersByMatchID[it.MatchID])

			// A sample is empty if its last refill found only offers that were about to leave.
			needsRefill := len(it.Sample) < sampleSize || it.change != nil && len(it.Sample) == 0
			if needsRefill && len(it.Sample) < len(it.ShopIDs) {
				depletedItems = append(depletedItems, it)
			}
		}

		group.isChanged = true
		group.hasOutdatedKeys = true
		group.Items = slices.DeleteFunc(group.Items, func(it *item) bool { return len(it.ShopIDs) == 0 })
		group.Products = nil
		group.collectProducts()
	}

	return b.refillSamples(ctx, depletedItems)
}

// detachOffers removes the offers of the changed products from an item. storedOffers are the rows of those offers.
func (b *matchBatch) detachOffers(it *item, storedOffers []catalogstore.ItemOffer) {
	isChanged := func(offer *offerRecord) bool { return b.changedProducts.Contains(offer.Product) }

	if it.MatchID == "" && slices.ContainsFunc(it.Sample, isChanged) {
		storedOffers = []catalogstore.ItemOffer{{OfferKey: it.Sample[0].getKey(), ShopID: it.ShopIDs[0]}}
	}

	if len(storedOffers) == 0 {
		return
	}

	it.beginChange().detachedCount = len(storedOffers)
	it.Sample = slices.DeleteFunc(it.Sample, isChanged)

	for _, offer := range storedOffers {
		it.removeShop(offer.ShopID)

		// A product that was itself requeued requeues nothing, so that this ends.
		if it.Contenders != nil && b.formerMembers[offer.Product].Fingerprint != 0 {
			b.requeued.AddMany(it.Contenders)
			b.requeued.Add(offer.Product)
			it.Contenders = nil
		}
	}

	if len(it.ShopIDs) == 0 && it.MatchID != "" {
		b.vacantIDs[it.MatchID] = true
	}
}

// refillSamples offers a bounded number of each item's remaining offers to its sample.
func (b *matchBatch) refillSamples(ctx context.Context, items []*item) error {
	storedOffers, err := b.listStoredOffers(ctx, items, func(it *item) int { return maxDescriptionCount + it.change.detachedCount })
	if err != nil {
		return err
	}

	offersByMatchID := map[string][]catalogstore.ItemOffer{}
	numbers := roaring.New()

	for _, offer := range storedOffers {
		hasWrongQuantity := offer.MissingFacts&factReplacedQuantity != 0
		if selected := offersByMatchID[offer.MatchID]; !hasWrongQuantity && len(selected) < maxDescriptionCount {
			offersByMatchID[offer.MatchID] = append(selected, offer)
			numbers.Add(offer.Product)
		}
	}

	products, err := b.loadProducts(ctx, numbers)
	if err != nil {
		return err
	}

	offersByKey := map[catalogstore.OfferKey]*offerRecord{}
	for _, product := range products {
		for _, offer := range product.offers {
			offersByKey[offer.getKey()] = offer
		}
	}

	for _, it := range items {
		for _, stored := range offersByMatchID[it.MatchID] {
			if offer := offersByKey[stored.OfferKey]; offer != nil {
				b.sampleOffer(it, offer)
			}
		}
	}

	return nil
}

// listStoredOffers returns the offers of unchanged products among at least the oldest getLimit offers of each of items.
func (b *matchBatch) listStoredOffers(ctx context.Context, items []*item, getLimit func(*item) int) ([]catalogstore.ItemOffer, error) {
	matchIDs := make([]string, len(items))
	limit := 0

	for i, it := range items {
		matchIDs[i] = it.MatchID
		limit = max(limit, getLimit(it))
	}

	offers, err := b.stores.Catalog.ListItemOffersByMatch(ctx, matchIDs, limit)

	return slices.DeleteFunc(offers, func(offer catalogstore.ItemOffer) bool { return b.changedProducts.Contains(offer.Product) }), err
}
