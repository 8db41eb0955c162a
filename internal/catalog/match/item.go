package match

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxDescriptionCount is the number of distinct descriptions that an item keeps.
	maxDescriptionCount = 4
	// maxSampleSize allows for offers that add a fact, or that the operator joined.
	maxSampleSize = 12
	// maxContenderCount bounds the products that are resolved again when an item changes.
	maxContenderCount = 8
)

// item is one size and flavor of a product group. The JSON names are a storage format.
type item struct {
	// MatchID is empty until a second shop sells the item. Until then Sample holds its only offer.
	MatchID string  `json:"match,omitempty"`
	ShopIDs []int64 `json:"shops,omitempty"` // sorted; one for each offer
	// Sample holds the item's distinct descriptions and the sources of its facts. New offers are compared with it alone.
	Sample []*offerRecord `json:"sample,omitempty"`
	// Contenders are products that did not join the item or one like it because of a tie, or that contradict its facts.
	Contenders []uint32 `json:"contenders,omitempty"`
	HasSplit   bool     `json:"split,omitempty"` // the operator keeps one of its offers apart from another
	HasJoin    bool     `json:"join,omitempty"`  // the operator merged it with another item, so its sample may contradict itself

	group      *productGroup
	mergedInto *item
	change     *itemChange // nil until the batch changes the item
}

// itemChange holds what is needed to save a changed item.
type itemChange struct {
	wasMatched    bool
	formerFacts   *model.ItemFacts
	hasFormerRows bool           // offers that the batch did not resolve have stored rows
	hasNewRows    bool           // the stored rows of another item were merged into it
	unsavedOffers []*offerRecord // the offers whose rows must be written if the item has a match ID
	detachedCount int
}

// resolve follows merges.
func (it *item) resolve() *item {
	for it.mergedInto != nil {
		it = it.mergedInto
	}

	return it
}

func (it *item) isMatched() bool {
	return len(it.ShopIDs) > 1 && it.ShopIDs[0] != it.ShopIDs[len(it.ShopIDs)-1]
}

func (it *item) hasShop(shopID int64) bool {
	_, ok := slices.BinarySearch(it.ShopIDs, shopID)
	return ok
}

func (it *item) sharesShopWith(other *item) bool {
	if len(it.ShopIDs) > len(other.ShopIDs) {
		return other.sharesShopWith(it)
	}

	return slices.ContainsFunc(it.ShopIDs, other.hasShop)
}

// beginChange must be called before each change of the item.
func (it *item) beginChange() *itemChange {
	it.group.isChanged = true

	if it.change == nil {
		it.change = &itemChange{wasMatched: it.isMatched(), formerFacts: it.computeFacts(), hasFormerRows: it.MatchID != ""}
		if it.MatchID == "" {
			it.change.unsavedOffers = slices.Clone(it.Sample)
		}
	}

	return it.change
}

func (it *item) addShop(shopID int64) {
	index, _ := slices.BinarySearch(it.ShopIDs, shopID)
	it.ShopIDs = slices.Insert(it.ShopIDs, index, shopID)
}

func (it *item) removeShop(shopID int64) {
	if index, ok := slices.BinarySearch(it.ShopIDs, shopID); ok {
		it.ShopIDs = slices.Delete(it.ShopIDs, index, index+1)
	}
}

func (it *item) addContender(product uint32) {
	if len(it.Contenders) < maxContenderCount && !slices.Contains(it.Contenders, product) {
		it.beginChange()
		it.Contenders = append(it.Contenders, product)
	}
}

// isWorthSampling reports whether offer says something about the item that its sample does not.
func (it *item) isWorthSampling(offer *offerRecord) bool {
	switch {
	case len(it.Sample) == 0:
		return true
	case len(it.Sample) >= maxSampleSize || slices.ContainsFunc(it.Sample, func(o *offerRecord) bool { return o.getKey() == offer.getKey() }):
		return false
	case offer.IsJoined || offer.product.SplitID != it.Sample[0].product.SplitID:
		return true
	case it.findCorrectionFor(offer) != nil:
		return false
	case it.isCorrectionAdded(offer) || it.isFactAdded(offer) || offer.hasFlavor() && !slices.ContainsFunc(it.Sample, (*offerRecord).hasFlavor):
		return true
	}

	return len(it.Sample) < maxDescriptionCount && !slices.ContainsFunc(it.Sample, offer.isDescribedBy)
}

func (o *offerRecord) hasFlavor() bool {
	return o.getFeatures().baseFlavors != nil
}

// isDescribedBy reports whether other has the offer's title, name and brand, and identifiers where the offer has them.
func (o *offerRecord) isDescribedBy(other *offerRecord) bool {
	return o.getFeatures() == other.getFeatures() && o.product.BrandRole == other.product.BrandRole &&
		(o.Servings == 0 || other.Servings > 0) && (o.GTIN == "" || other.GTIN != "") && (o.SKU == "" || other.SKU != "")
}

// itemComparison is the result of comparing an offer with an item.
type itemComparison struct {
	score float64 // 0 unless the offer may join the item
	// rewordingPeers are the offers of the sample that may be the same food in other words.
	rewordingPeers []*offerRecord
	// gtinConflict names what rules out a match although gtinPeer has the offer's GTIN.
	gtinConflict string
	gtinPeer     *offerRecord
	// identifierPeer is an offer of the sample that matches by its GTIN or model number.
	identifierPeer *offerRecord
}

// compareWith returns the best score of offer against the sample. One conflict rules out a match, so that an offer
// without a color cannot link the black item with the white one.
func (it *item) compareWith(offer *offerRecord) itemComparison {
	var comparison itemComparison
	var hasConflict, hasWordConflict, hasSameName, hasPhysicalConflict bool

	// A joined offer is not in the sample while it is resolved again.
	isJoined := offer.IsJoined && it.HasJoin

	// Nothing but a GTIN or a join outweighs a conflict, so without them the first one decides.
	isConflictFinal := !isJoined && !it.hasJoinOrSameGTIN(offer)

	for _, member := range it.Sample {
		if member.product.isSplitFrom(offer.product) {
			continue
		}

		result := compareOffers(offer, member)
		comparison.score = max(comparison.score, result.score)

		if result.score >= evidenceSameModel {
			comparison.identifierPeer = member
		}

		if result.mayBeReworded {
			comparison.rewordingPeers = append(comparison.rewordingPeers, member)
			result.isConflict = false
			result.isPhysical = false
			hasSameName = hasSameName || haveSameLineAndFlavorWords(offer, member)
		}

		isWordConflict := result.isWordConflict()
		hasWordConflict = hasWordConflict || isWordConflict
		hasConflict = hasConflict || result.isConflict && !isWordConflict
		hasSameName = hasSameName || result.score >= evidenceSameName && result.score < evidenceSameModel
		hasPhysicalConflict = hasPhysicalConflict || result.isPhysical
		isJoined = isJoined || member.IsJoined

		if hasConflict && isConflictFinal {
			return itemComparison{}
		}

		if result.isPhysical && haveSameGTIN(offer, member) {
			comparison.gtinConflict = result.reason
			comparison.gtinPeer = member
		}
	}

	// Other words do not count if the item already has a description with the offer's words.
	hasConflict = hasConflict || hasWordConflict && !hasSameName

	// A GTIN outweighs other words, and the operator's join outweighs everything.
	if !isJoined && (hasPhysicalConflict || hasConflict && comparison.score < evidenceGTIN || it.isRuledOutByPrice(offer)) {
		comparison.score = 0
		comparison.rewordingPeers = nil
	}

	return comparison
}

// isSplitFrom reports whether the operator has moved p to a product group that other is not in.
func (p *productRecord) isSplitFrom(other *productRecord) bool {
	return p.SplitID != "" && p.SplitID != other.SplitID
}

// hasJoinOrSameGTIN reports whether the sample has an offer that the operator joined, or one with the GTIN of offer.
func (it *item) hasJoinOrSameGTIN(offer *offerRecord) bool {
	return slices.ContainsFunc(it.Sample, func(member *offerRecord) bool { return member.IsJoined || haveSameGTIN(offer, member) })
}

func haveSameLineAndFlavorWords(a, b *offerRecord) bool {
	return a.product.line.withoutDescriptions == b.product.line.withoutDescriptions && !haveUnequalFlavorWords(a, b)
}

func haveSameGTIN(a, b *offerRecord) bool {
	return a.GTIN != "" && a.GTIN == b.GTIN
}

// canMergeWith reports whether nothing says that it and other are different items.
func (it *item) canMergeWith(other *item) bool {
	if it.sharesShopWith(other) || slices.ContainsFunc(other.Sample, it.isRuledOutByPrice) {
		return false
	}

	return !slices.ContainsFunc(it.Sample, func(a *offerRecord) bool {
		return slices.ContainsFunc(other.Sample, func(b *offerRecord) bool {
			result := compareOffers(a, b)
			return result.isPhysical || result.isConflict && a.GTIN == "" && b.GTIN == ""
		})
	})
}
