package match

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// save writes the changed groups, items and memberships.
func (b *matchBatch) save(ctx context.Context) error {
	update := &catalogstore.MatchUpdate{
		BrandSpellings: b.brands.listChangedSpellings(),
		Regrouped:      roaring.New(),
		Rematched:      roaring.New(),
		Outdated:       roaring.New(),
		Requeued:       b.requeued,
	}

	b.redirectEmptiedGroups()

	var groups []*productGroup
	var items []*item

	for _, id := range slices.Sorted(maps.Keys(b.groups)) {
		if group := b.groups[id]; group.isChanged {
			groups = append(groups, group)
			items = appendChangedItems(items, group)
		}
	}

	if err := b.assignMatchIDs(ctx, items, update); err != nil {
		return err
	}

	if err := b.requeueInheritingProducts(ctx, items); err != nil {
		return err
	}

	b.addItems(items, update)

	if err := b.addPostingLists(ctx, groups, update); err != nil {
		return err
	}

	for _, group := range groups {
		if err := b.addGroup(group, update); err != nil {
			return err
		}
	}

	b.addProducts(update)

	if err := b.addProductsOfChangedBrands(ctx, update.Outdated); err != nil {
		return err
	}

	slices.SortFunc(update.Offers, func(x, y catalogstore.ItemOffer) int { return compareOfferKeys(x.OfferKey, y.OfferKey) })
	b.hasFollowUpWork = b.hasFollowUpWork || !update.Requeued.IsEmpty() || !update.Outdated.IsEmpty()

	return b.stores.Catalog.SaveMatches(ctx, b.lease, update)
}

func appendChangedItems(items []*item, group *productGroup) []*item {
	for _, it := range group.Items {
		if it.change != nil {
			items = append(items, it)
		}
	}

	return items
}

// redirectEmptiedGroups merges each group whose last product moved to another group into that group.
func (b *matchBatch) redirectEmptiedGroups() {
	for _, product := range b.pendingProducts {
		if formerGroup := b.findGroup(b.formerMembers[product.Number].GroupID); formerGroup != nil && formerGroup.isEmpty() {
			mergeGroups(product.group.resolve(), formerGroup)
		}
	}
}

// assignMatchIDs assigns to each item without an ID the former ID of one of its offers if that is vacant.
// An item of several offers otherwise gets a new one. A vacant ID that no item takes redirects.
func (b *matchBatch) assignMatchIDs(ctx context.Context, items []*item, update *catalogstore.MatchUpdate) error {
	var newMatches []*item
	products := roaring.New()

	for _, it := range items {
		if it.MatchID == "" && len(it.ShopIDs) > 1 {
			newMatches = append(newMatches, it)
			for _, offer := range it.change.unsavedOffers {
				products.Add(offer.Product)
			}
		}
	}

	upgradedIDs, err := b.stores.Catalog.GetFormerMatchIDs(ctx, products)
	if err != nil {
		return err
	}

	for _, matchID := range upgradedIDs {
		b.vacantIDs[matchID] = true
	}

	slices.SortStableFunc(newMatches, func(x, y *item) int { return len(y.ShopIDs) - len(x.ShopIDs) })

	for _, it := range slices.Concat(newMatches, items) {
		for _, offer := range it.change.unsavedOffers {
			formerID := b.formerOffers[offer.getKey()].MatchID
			if formerID == "" && len(it.ShopIDs) > 1 {
				formerID = upgradedIDs[offer.getKey()]
			}

			if it.MatchID == "" && b.vacantIDs[formerID] {
				it.MatchID = formerID
				delete(b.vacantIDs, formerID)
				update.TakenMatchIDs = append(update.TakenMatchIDs, formerID)
			}
		}
	}

	assignNewMatchIDs(items)

	return nil
}

// assignNewMatchIDs assigns an ID to each of items that has several offers and none yet. The IDs are uniformly random,
// so that none is reused for another product. The high 40 bits of each follow those of the previous one, so that a batch
// changes few pages of the database index.
func assignNewMatchIDs(items []*item) {
	const suffixBitCount = 24

	sequenceNumber := rand.Uint64()

	for _, it := range items {
		if it.MatchID == "" && len(it.ShopIDs) > 1 {
			sequenceNumber++
			it.MatchID = catalogstore.FormatMatchID(sequenceNumber<<suffixBitCount | rand.Uint64N(1<<suffixBitCount))
		}
	}
}

// addItems adds the rows of the offers that joined or left items, and the changes for the offers that stayed.
func (b *matchBatch) addItems(items []*item, update *catalogstore.MatchUpdate) {
	for _, it := range items {
		if it.MatchID == "" {
			continue
		}

		state := catalogstore.ItemState{MatchID: it.MatchID, IsMatched: it.isMatched(), Facts: it.computeFacts()}
		state.KnownFacts = listKnownFacts(state.Facts)

		change := it.change
		isStateChanged := state.IsMatched != change.wasMatched || !reflect.DeepEqual(state.Facts, change.formerFacts)

		if change.hasNewRows || change.hasFormerRows && isStateChanged {
			update.Items = append(update.Items, state)
		}

		for _, offer := range change.unsavedOffers {
			b.addOffer(it, offer, state, update)
		}
	}

	for key := range b.formerOffers {
		update.RemovedOffers = append(update.RemovedOffers, key)
		update.Rematched.Add(key.Product)

		if b.formerOffers[key].ItemFacts != nil {
			update.Outdated.Add(key.Product)
		}
	}

	for _, merge := range b.itemMerges {
		target := merge.target.resolve()
		update.ItemMerges = append(update.ItemMerges,
			catalogstore.ItemMerge{MatchID: merge.matchID, MergedInto: target.MatchID, GroupID: target.group.id})
	}
}

// addOffer adds the row of offer if it changed, and removes the former row from b.formerOffers.
func (b *matchBatch) addOffer(it *item, offer *offerRecord, state catalogstore.ItemState, update *catalogstore.MatchUpdate) {
	row := catalogstore.ItemOffer{
		OfferKey:     offer.getKey(),
		ShopID:       offer.product.ShopID,
		GroupID:      it.group.id,
		MatchID:      it.MatchID,
		IsMatched:    state.IsMatched,
		MissingFacts: allFacts &^ offer.listStatedFacts(),
	}

	if it.findCorrectionFor(offer) != nil {
		row.MissingFacts |= factReplacedQuantity
	}

	if row.MissingFacts&state.KnownFacts != 0 {
		row.ItemFacts = state.Facts
	}

	former := b.formerOffers[row.OfferKey]
	delete(b.formerOffers, row.OfferKey)

	if b.vacantIDs[former.MatchID] {
		delete(b.vacantIDs, former.MatchID)
		b.itemMerges = append(b.itemMerges, itemMerge{matchID: former.MatchID, target: it})
	}

	if row.MatchID != former.MatchID || row.IsMatched != former.IsMatched {
		update.Rematched.Add(offer.Product)
	}

	if row.ItemFacts != former.ItemFacts && !reflect.DeepEqual(row.ItemFacts, former.ItemFacts) {
		update.Outdated.Add(offer.Product)
	} else {
		former.ItemFacts = row.ItemFacts
	}

	if row != former {
		update.Offers = append(update.Offers, row)
	}
}

// addGroup adds the row of a changed group.
func (b *matchBatch) addGroup(group *productGroup, update *catalogstore.MatchUpdate) error {
	group.collectProducts()

	switch {
	case group.mergedInto != nil:
		update.Groups = append(update.Groups, catalogstore.StoredGroup{ID: group.id, MergedInto: group.resolve().id})
	case group.isEmpty():
		update.RemovedGroups = append(update.RemovedGroups, group.id)
	case group.needsRow():
		record, err := encodeGroupRecord(&group.groupRecord)
		if err != nil {
			return fmt.Errorf("encode product group %d: %w", group.id, err)
		}

		title, brand := group.selectTitle()
		update.Groups = append(update.Groups, catalogstore.StoredGroup{ID: group.id, Title: title, Brand: brand, Record: record})
		group.hasRow = true
	}

	return nil
}

// addPostingLists updates the Keys of those of groups whose descriptions changed, and adds the lists that this changes.
func (b *matchBatch) addPostingLists(ctx context.Context, groups []*productGroup, update *catalogstore.MatchUpdate) error {
	groups = slices.DeleteFunc(slices.Clone(groups), func(group *productGroup) bool { return !group.hasOutdatedKeys })

	affectedKeys := slices.Clone(b.index.changedKeys)
	keysByGroup := make([][]groupKey, len(groups))

	for i, group := range groups {
		keysByGroup[i] = group.listKeys()
		affectedKeys = append(affectedKeys, group.Keys...)

		for _, current := range keysByGroup[i] {
			affectedKeys = append(affectedKeys, current.key)
		}
	}

	if err := b.index.loadPostings(ctx, b.stores.Catalog, affectedKeys); err != nil {
		return err
	}

	for i, group := range groups {
		b.replaceGroupKeys(group, keysByGroup[i])
	}

	update.PostingLists = b.index.encodeChangedLists(func(key, groupID int64) bool {
		group := b.groups[groupID]
		return group != nil && group.hasOutdatedKeys && !group.hasKey(key)
	})

	return nil
}

func (b *matchBatch) replaceGroupKeys(group *productGroup, keys []groupKey) {
	formerKeys := group.Keys
	group.Keys = make([]int64, 0, len(keys))

	for _, current := range keys {
		if b.index.setPosting(current.key, posting{groupID: group.id, sketch: current.sketch}) {
			group.Keys = append(group.Keys, current.key)
		}
	}

	for _, key := range formerKeys {
		if !group.hasKey(key) {
			b.index.changedKeys = append(b.index.changedKeys, key)
		}
	}
}

// addProducts adds the group memberships of the changed products.
func (b *matchBatch) addProducts(update *catalogstore.MatchUpdate) {
	removedProducts := b.changedProducts.Clone()

	for _, product := range b.pendingProducts {
		group := product.group.resolve()

		member := catalogstore.GroupProduct{Product: product.Number, GroupID: group.id, Fingerprint: product.fingerprint}
		member.Brand = product.DisplayBrand

		if !group.hasRow {
			member.GroupKeys = group.Keys
		}

		if former := b.formerMembers[product.Number]; member.GroupID != former.GroupID || member.Brand != former.Brand {
			update.Regrouped.Add(product.Number)
		}

		update.Products = append(update.Products, member)
		removedProducts.Remove(product.Number)
	}

	update.RemovedProducts = removedProducts.ToArray()
	update.Regrouped.Or(removedProducts)
}

// addProductsOfChangedBrands adds the products whose title may name a new brand, or whose brand became an alias
// or was renamed or confirmed by another shop.
func (b *matchBatch) addProductsOfChangedBrands(ctx context.Context, products *roaring.Bitmap) error {
	if err := b.brands.loadShorterNames(ctx, b.stores.Catalog); err != nil {
		return err
	}

	prefixes := map[string]bool{}
	for _, brand := range b.brands.addedBrands {
		prefixes[makeUnbrandedPrefix(brand.keyPrefix)] = true
		prefixes[makeUnbrandedPrefix(brand.spelling)] = true

		if b.brands.mayReplaceBrand(brand) {
			prefixes[brand.keyPrefix] = true
		}

		if brand.suffix != nil {
			prefixes[makeUnbrandedPrefix(contractUmlauts(brand.suffix[0]))] = true
			prefixes[b.parser.parseBrand(strings.Join(brand.suffix, " ")).keyPrefix] = true
		}
	}

	for _, brand := range slices.Concat(b.brands.aliasedBrands, b.brands.updatedBrands) {
		prefixes[brand.keyPrefix] = true
	}

	firstKeys := make([]int64, 0, len(prefixes))
	for prefix := range prefixes {
		firstKeys = append(firstKeys, makeKey(prefix, 0))
	}

	stored, err := b.stores.Catalog.ListProductsByKeyRanges(ctx, firstKeys, keysPerPrefix)
	if err != nil {
		return err
	}

	products.Or(stored)

	// An alias is learned after the batch has resolved its brands.
	for _, product := range b.pendingProducts {
		if slices.Contains(b.brands.aliasedBrands, product.brand) {
			products.Add(product.Number)
		}
	}

	return nil
}

func compareOfferKeys(a, b catalogstore.OfferKey) int {
	return cmp.Or(cmp.Compare(a.Product, b.Product), a.Offer-b.Offer)
}
