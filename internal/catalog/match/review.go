package match

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// reviewKinds are the kinds of review entry that matching files.
var reviewKinds = []model.ReviewKind{model.ReviewDoubtfulMatch, model.ReviewItemConflict}

// reviewFinding is a review entry about two offers. It is filed under the offer that was resolved last.
type reviewFinding struct {
	model.ReviewEntry
	reverseKey     model.ReviewKey // of the same finding, if it is filed under the related offer
	relatedMatchID string          // set for a doubtful match with an item that has an ID
}

func newReviewFinding(offer, related *offerRecord, kind model.ReviewKind, value, reverseValue, reason string) reviewFinding {
	return reviewFinding{
		ReviewKey:  model.ReviewKey{Product: offer.Product, Offer: offer.Number, Kind: kind, Value: value},
		Reason:     reason,
		Evidence:   model.ReviewEvidence{Source: "item", RelatedProduct: related.Product, RelatedOffer: related.Number},
		reverseKey: model.ReviewKey{Product: related.Product, Offer: related.Number, Kind: kind, Value: reverseValue},
	}
}

// lineDoubt is the doubtful matches of one line, in any size, flavor and shop, with the items of one group.
type lineDoubt struct {
	line  signature
	group *productGroup
}

// reportDoubtfulMatch files only the first entry of each lineDoubt, because the others pose the same question.
func (b *matchBatch) reportDoubtfulMatch(offer *offerRecord, it *item, cause string) {
	doubt := lineDoubt{line: offer.product.line.name, group: it.group}
	if offer.IsJoined || b.isReported[doubt] {
		return
	}

	b.isReported[doubt] = true

	formatOffer := func(o *offerRecord) string { return fmt.Sprintf("offer %d/%d", o.Product, o.Number) }
	related := it.Sample[0]

	finding := newReviewFinding(offer, related, model.ReviewDoubtfulMatch, formatOffer(related), formatOffer(offer), cause+", so it is not matched.")
	finding.relatedMatchID = it.MatchID
	b.reviewFindings = append(b.reviewFindings, finding)
}

func (b *matchBatch) reportGTINConflict(offer *offerRecord, comparison itemComparison) {
	if offer.IsJoined {
		return
	}

	value := model.GTINConflictPrefix + offer.GTIN
	reason := fmt.Sprintf("Another shop states GTIN %s for an offer whose %s differs, so they are not matched.", offer.GTIN, comparison.gtinConflict)

	b.reviewFindings = append(b.reviewFindings, newReviewFinding(offer, comparison.gtinPeer, model.ReviewItemConflict, value, value, reason))
}

func (b *matchBatch) reportFactConflict(offer, source *offerRecord, conflict factConflict) {
	finding := newReviewFinding(offer, source, model.ReviewItemConflict, conflict.value, conflict.otherValue, conflict.reason)
	finding.Evidence.Expected = conflict.otherValue

	if conflict.isPerProduct {
		finding.Offer = model.AllOffers
		finding.reverseKey.Offer = model.AllOffers
	}

	b.reviewFindings = append(b.reviewFindings, finding)
}

// saveReviewEntries replaces the open entries of the changed products. A decided entry stays, because its finding
// recurs when a product returns, and its key names the values that the decision is about.
func (b *matchBatch) saveReviewEntries(ctx context.Context) error {
	products := b.changedProducts.Clone()
	for _, finding := range b.reviewFindings {
		products.Add(finding.reverseKey.Product)
	}

	stored, err := b.stores.Catalog.GetReviewEntriesByKey(ctx, products, reviewKinds)
	if err != nil {
		return err
	}

	replaced := map[model.ReviewKey]model.ReviewEntry{}
	retained := map[model.ReviewKey]model.ReviewEntry{}

	for key, entry := range stored {
		if entry.Status == model.ReviewOpen && b.changedProducts.Contains(key.Product) {
			replaced[key] = entry
		} else {
			retained[key] = entry
		}
	}

	isDoubtKnown, err := b.listKnownDoubts(ctx, retained)
	if err != nil {
		return err
	}

	var entries []model.ReviewEntry
	for _, finding := range b.reviewFindings {
		doubt := itemDoubt{OfferKey: catalogstore.OfferKey{Product: finding.Product, Offer: finding.Offer}, matchID: finding.relatedMatchID}
		if !isDoubtKnown[doubt] && !finding.isReverseOf(retained[finding.reverseKey]) {
			entries = append(entries, finding.ReviewEntry)
		}
	}

	return b.stores.Catalog.ReplaceReviewEntries(ctx, b.lease, replaced, entries)
}

// isReverseOf reports whether entry, which has the reverse key or is the zero value, is about the same values or offers.
func (f *reviewFinding) isReverseOf(entry model.ReviewEntry) bool {
	if f.Evidence.Expected != "" {
		return entry.Evidence.Expected == f.Value
	}

	return entry.ID != 0 && entry.Evidence.RelatedProduct == f.Product
}

// itemDoubt is a doubtful match of an offer with an item.
type itemDoubt struct {
	catalogstore.OfferKey
	matchID string
}

// listKnownDoubts returns the doubtful matches among entries by item, because the offer that represents an item can change.
func (b *matchBatch) listKnownDoubts(ctx context.Context, entries map[model.ReviewKey]model.ReviewEntry) (map[itemDoubt]bool, error) {
	offersByRelated := map[catalogstore.OfferKey][]catalogstore.OfferKey{}
	relatedProducts := roaring.New()

	for key, entry := range entries {
		if key.Kind == model.ReviewDoubtfulMatch && b.changedProducts.Contains(key.Product) {
			related := catalogstore.OfferKey{Product: entry.Evidence.RelatedProduct, Offer: entry.Evidence.RelatedOffer}
			offersByRelated[related] = append(offersByRelated[related], catalogstore.OfferKey{Product: key.Product, Offer: key.Offer})
			relatedProducts.Add(related.Product)
		}
	}

	isKnown := map[itemDoubt]bool{}
	if relatedProducts.IsEmpty() {
		return isKnown, nil
	}

	relatedOffers, err := b.stores.Catalog.ListItemOffersByProduct(ctx, relatedProducts)
	for _, related := range relatedOffers {
		for _, offer := range offersByRelated[related.OfferKey] {
			isKnown[itemDoubt{OfferKey: offer, matchID: related.MatchID}] = true
		}
	}

	return isKnown, err
}
