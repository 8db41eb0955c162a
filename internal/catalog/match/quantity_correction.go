package match

import (
	"context"
	"reflect"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
)

// scoreCorrected is the score of an offer that repeats a corrected quantity. It is below minRewordingScore,
// so that an item which really has that quantity wins, and so does an offer of the shop that states the right one.
const scoreCorrected = 0.3

// findCorrectedOffer returns an offer with a ReplacedQuantity if the operator corrected the quantity of the whole item,
// or else nil. The corrections of two shops must agree, because one shop alone may have named another real size.
func (it *item) findCorrectedOffer() *offerRecord {
	for _, offer := range it.Sample {
		if offer.ReplacedQuantity != nil && slices.ContainsFunc(it.Sample, offer.isCorrectionConfirmedBy) {
			return offer
		}
	}

	return nil
}

// isCorrectionConfirmedBy reports whether other is another shop's corrected offer that stated the same quantity as o, or none.
func (o *offerRecord) isCorrectionConfirmedBy(other *offerRecord) bool {
	if !other.IsQuantityCorrected || other.product.ShopID == o.product.ShopID {
		return false
	}

	return other.ReplacedQuantity == nil || areQuantitiesEqual(*other.ReplacedQuantity, *o.ReplacedQuantity)
}

// isCorrectionAdded reports whether findCorrectedOffer may need offer in the sample.
func (it *item) isCorrectionAdded(offer *offerRecord) bool {
	return offer.IsQuantityCorrected && it.findCorrectedOffer() == nil
}

// findCorrectionFor returns the result of findCorrectedOffer if offer repeats the quantity that it replaced, or else nil.
func (it *item) findCorrectionFor(offer *offerRecord) *offerRecord {
	if offer.Facts.Quantity == nil || offer.IsQuantityCorrected {
		return nil
	}

	if corrected := it.findCorrectedOffer(); corrected != nil && *corrected.ReplacedQuantity == *offer.Facts.Quantity {
		return corrected
	}

	return nil
}

// matchesAfterCorrection reports whether offer repeats the item's wrong quantity, and would match with the right one.
func (it *item) matchesAfterCorrection(offer *offerRecord) bool {
	corrected := it.findCorrectionFor(offer)
	if corrected == nil || computePriceRatio(offer, corrected) > maxPriceRatio {
		return false
	}

	return it.compareWith(offer.withQuantity(corrected.Facts.Quantity)).score > 0
}

func (o *offerRecord) withQuantity(quantity *model.Quantity) *offerRecord {
	changed := *o
	changed.Facts.Quantity = quantity

	return &changed
}

// markInheritingProducts marks the pending products that had an offer in an item through the item's correction.
func (b *matchBatch) markInheritingProducts() {
	isInheriting := map[uint32]bool{}
	for key, offer := range b.formerOffers {
		if offer.MissingFacts&factReplacedQuantity != 0 {
			isInheriting[key.Product] = true
		}
	}

	for _, group := range b.groups {
		for _, product := range group.FormerInheritors {
			isInheriting[product] = true
		}
	}

	for _, product := range b.pendingProducts {
		product.inheritsCorrection = isInheriting[product.Number]
	}
}

// requeueInheritingProducts requeues the products that are in one of items through a correction that has changed.
// It does so again when a correction comes back, as it does with a shop that was removed.
func (b *matchBatch) requeueInheritingProducts(ctx context.Context, items []*item) error {
	var outdatedItems []*item
	groupsByMatchID := map[string]*productGroup{}

	for _, it := range items {
		former := getReplacedQuantity(it.change.formerFacts)
		if former == nil && len(it.group.FormerInheritors) == 0 {
			continue
		}

		current := getReplacedQuantity(it.computeFacts())
		if reflect.DeepEqual(current, former) {
			continue
		}

		if current != nil {
			b.requeued.Or(roaring.AndNot(roaring.BitmapOf(it.group.FormerInheritors...), b.changedProducts))
		}

		if former != nil {
			outdatedItems = append(outdatedItems, it)
			groupsByMatchID[it.MatchID] = it.group
		}
	}

	offers, err := b.listStoredOffers(ctx, outdatedItems, func(it *item) int { return len(it.ShopIDs) + it.change.detachedCount })
	for _, offer := range offers {
		if offer.MissingFacts&factReplacedQuantity != 0 {
			b.requeued.Add(offer.Product)
			groupsByMatchID[offer.MatchID].addFormerInheritor(offer.Product)
		}
	}

	return err
}

// getReplacedQuantity accepts nil.
func getReplacedQuantity(facts *model.ItemFacts) *model.Quantity {
	if facts == nil {
		return nil
	}

	return facts.ReplacedQuantity
}

func (g *productGroup) addFormerInheritor(product uint32) {
	if !slices.Contains(g.FormerInheritors, product) {
		g.FormerInheritors = append(g.FormerInheritors, product)
	}
}
