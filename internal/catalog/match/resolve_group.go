package match

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// productNumberBits is the width of the product number in the ID of a group.
const productNumberBits = 32

// attachProduct puts product into a group, and each offer into its chosen item or a new one.
func (b *matchBatch) attachProduct(product *pendingProduct, choices []itemChoice) {
	group := b.selectGroup(product, choices)
	group.ProductCount++
	group.isChanged = true

	if b.overrides[makeProductKey(product.Number)] != nil {
		b.groupsByProduct[product.Number] = group
	}

	product.group = group
	product.items = make([]*item, len(choices))

	for i, choice := range choices {
		var it *item
		if len(choice.candidates) > 0 {
			it = choice.candidates[0].item
		} else {
			it = &item{group: group, Contenders: choice.contenders}
			group.Items = append(group.Items, it)
		}

		b.attachOffer(it, choice.offer)
		product.items[i] = it
	}
}

// selectGroup returns the group that holds most of the chosen items, or one with the product's line, or a new one.
// It merges the groups that the product shows to be one line, and those that the operator joined.
func (b *matchBatch) selectGroup(product *pendingProduct, choices []itemChoice) *productGroup {
	var selected *productGroup
	var sameLineGroups []*productGroup

	itemCounts := map[*productGroup]int{}
	isLineTerm := func(t term) bool { return !isVariantClass(t.class) }

	for _, choice := range choices {
		if len(choice.candidates) == 0 {
			continue
		}

		chosen := choice.candidates[0]
		group := chosen.item.group
		itemCounts[group]++

		if itemCounts[group] > itemCounts[selected] {
			selected = group
		}

		// An identifier does not show the same line if the variant may be one product of an assortment.
		if chosen.score < evidenceSameModel || !slices.ContainsFunc(choice.offer.getFeatures().variantTerms, isLineTerm) {
			sameLineGroups = append(sameLineGroups, group)
		}
	}

	for _, group := range b.listLineCandidates(product) {
		if group != selected && group.hasProductLine(product.productRecord) {
			sameLineGroups = append(sameLineGroups, group)
		}
	}

	for _, group := range append(sameLineGroups, b.listJoinedGroups(product.Number)...) {
		if selected == nil {
			selected = group
		}

		selected = mergeGroups(selected, group.resolve())
	}

	if selected != nil {
		return selected
	}

	return b.createGroup(product.Number)
}

// createGroup returns the former group of a product if it is empty, so that its ID survives, or else a new group.
func (b *matchBatch) createGroup(product uint32) *productGroup {
	if formerGroup := b.findGroup(b.formerMembers[product].GroupID); formerGroup != nil && formerGroup.isEmpty() {
		return formerGroup
	}

	id := int64(product)
	for b.groups[id] != nil {
		id = int64(rand.Int32())<<productNumberBits | int64(product)
	}

	b.groups[id] = &productGroup{id: id, creationIndex: len(b.groups) + 1}

	return b.groups[id]
}

// compareGroupAges orders the stored groups before the new ones. The ID of a new group is a product number, which
// depends on the timing of concurrent crawls.
func compareGroupAges(x, y *productGroup) int {
	return cmp.Or(cmp.Compare(x.creationIndex, y.creationIndex), cmp.Compare(x.id, y.id))
}

// mergeGroups merges the smaller group into the larger one, and returns that.
func mergeGroups(target, source *productGroup) *productGroup {
	if target == source {
		return target
	}

	if source.ProductCount > target.ProductCount || source.ProductCount == target.ProductCount && compareGroupAges(source, target) < 0 {
		target, source = source, target
	}

	for _, it := range source.Items {
		it.group = target
	}

	target.ProductCount += source.ProductCount
	target.Items = append(target.Items, source.Items...)
	target.Products = append(target.Products, source.Products...)
	target.FormerInheritors = append(target.FormerInheritors, source.FormerInheritors...)
	target.itemsByKey = nil
	target.isChanged = true
	target.hasOutdatedKeys = true

	source.groupRecord = groupRecord{Keys: source.Keys}
	source.mergedInto = target
	source.isChanged = true
	source.hasOutdatedKeys = true

	return target
}

// itemMerge records that the match ID of a merged item redirects.
type itemMerge struct {
	matchID string
	target  *item
}

// mergeBridgedItems merges the items that an offer shows to be one, as when it has the GTIN of one and the
// name of the other. joined is the item that the offer has joined.
func (b *matchBatch) mergeBridgedItems(joined *item, candidates []scoredItem) {
	for _, candidate := range candidates {
		target := joined.resolve()
		other := candidate.item.resolve()

		if other != target && !target.HasSplit && !other.HasSplit && b.isBridged(target, candidate, candidates) {
			b.mergeItems(target, other)
			mergeGroups(target.group.resolve(), other.group.resolve())
		}
	}
}

// isBridged reports whether candidate, which is one of the candidates of an offer that has joined target, is the same item.
func (b *matchBatch) isBridged(target *item, candidate scoredItem, candidates []scoredItem) bool {
	other := candidate.item.resolve()
	if candidate.score > maxRewordingScore {
		return candidate.score >= evidenceSameName && target.canMergeWith(other)
	}

	hasRival := slices.ContainsFunc(candidates, func(c scoredItem) bool {
		return c.item.resolve() != other && c.item.resolve().sharesShopWith(other)
	})

	if hasRival || target.sharesShopWith(other) {
		return false
	}

	if candidates[0].score >= evidenceSameName && target.canMergeWith(other) {
		return true
	}

	// The offers of a reworded item are judged as if their shops had been crawled last.
	return !slices.ContainsFunc(other.Sample, func(offer *offerRecord) bool { return b.scoreItem(offer, target) <= scoreDoubtful })
}

// mergeItems merges two items. The one that has a match ID survives, or else the larger one.
func (b *matchBatch) mergeItems(target, source *item) {
	if source.MatchID != "" && (target.MatchID == "" || len(source.ShopIDs) > len(target.ShopIDs)) {
		target, source = source, target
	}

	change := target.beginChange()
	change.unsavedOffers = append(change.unsavedOffers, source.beginChange().unsavedOffers...)

	if source.MatchID != "" {
		change.hasNewRows = true
		b.itemMerges = append(b.itemMerges, itemMerge{matchID: source.MatchID, target: target})
	}

	target.ShopIDs = append(target.ShopIDs, source.ShopIDs...)
	slices.Sort(target.ShopIDs)
	target.HasSplit = target.HasSplit || source.HasSplit
	target.HasJoin = target.HasJoin || source.HasJoin
	source.mergedInto = target

	for _, product := range source.Contenders {
		target.addContender(product)
	}

	for _, offer := range source.Sample {
		b.reportFactConflicts(offer, target)
		b.sampleOffer(target, offer)
	}

	group := source.group
	group.isChanged = true
	group.hasOutdatedKeys = true
	group.Items = slices.DeleteFunc(group.Items, func(it *item) bool { return it == source })

	if len(group.Items) == 0 {
		mergeGroups(target.group, group)
	}
}

// isSplitFrom reports whether the operator keeps offer apart from one of the item's offers.
func (b *matchBatch) isSplitFrom(offer *offerRecord, it *item) bool {
	if !it.HasSplit {
		return false
	}

	for _, override := range b.overrides[offer.getKey()] {
		if other := b.itemsByOffer[override.B]; !override.IsSame && other != nil && other.resolve() == it {
			return true
		}
	}

	return false
}

// applyJoins merges the items of the offers that the operator joined.
func (b *matchBatch) applyJoins() {
	for _, product := range b.pendingProducts {
		for i, offer := range product.offers {
			for _, override := range b.overrides[offer.getKey()] {
				other := b.itemsByOffer[override.B]
				if override.IsSame && other != nil && other.resolve() != product.items[i].resolve() {
					b.mergeItems(product.items[i].resolve(), other.resolve())
					other.resolve().HasJoin = true
				}
			}
		}
	}
}
