package crawl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const maxSampleCount = 8

// ErrResultOutdated means that a later crawl changed products to which a quarantined result refers.
var ErrResultOutdated = errors.New("a later crawl changed the products of this result")

// buildQuarantinedCrawl keeps observations instead of updates, because other markets and imports may change the stored offers.
func (r *crawlRun) buildQuarantinedCrawl(
	ctx context.Context, detected anomaly, result *crawlResult,
) (*catalogstore.QuarantinedCrawl, error) {
	affected := result.priceChanges.selectProducts(detected.isShownBy)
	delisted := result.delisted

	if detected.key == massDelistingKind || detected == emptyCatalogAnomaly {
		affected = result.missing.Clone()
		delisted = roaring.Or(delisted, result.missing) // the operator's decision replaces the second crawl
	}

	repriced := result.priceChanges.selectProducts(func(change priceChange) bool { return change.factor != 1 || change.hasLostCurrency })

	// Further changes are sampled too, because accepting the result also applies them.
	sampled := roaring.FastOr(selectEvenly(affected, maxSampleCount),
		selectEvenly(roaring.AndNot(roaring.Or(repriced, delisted), affected), maxSampleCount/2))

	samples, err := r.products.loadSamples(ctx, sampled, result.updates)
	if err != nil {
		return nil, err
	}

	return &catalogstore.QuarantinedCrawl{
		MarketID:         r.shop.MarketID,
		ResultID:         computeResultID(r.shop.MarketID, r.products.pendingOffers, delisted),
		CrawledAt:        r.startedAt,
		Anomaly:          detected.key,
		Description:      detected.description,
		RequiresDecision: result.priceChanges.requiresDecision(detected),
		RepricedCount:    int(repriced.GetCardinality()),
		DelistedCount:    int(delisted.GetCardinality()),
		NewCount:         int(roaring.AndNot(r.products.seen, r.products.previouslyListed).GetCardinality()),
		Samples:          samples,
		Result: catalogstore.QuarantinedResult{
			Outcome:         r.state.LastCrawl.Outcome,
			Reason:          r.state.LastCrawl.Reason,
			Currency:        r.state.Currency,
			IdentityChanges: r.products.listProductIdentityChanges(),
		},
		Affected: affected,
		Seen:     r.products.seen,
		Delisted: delisted,
		New:      r.products.selectExclusiveRows(),
		Offers:   r.products.pendingOffers,
	}, nil
}

// selectEvenly returns at most limit of products, at equal distances.
func selectEvenly(products *roaring.Bitmap, limit int) *roaring.Bitmap {
	numbers := products.ToArray()
	count := min(limit, len(numbers))
	selected := roaring.New()

	for i := range count {
		selected.Add(numbers[i*len(numbers)/count])
	}

	return selected
}

// computeResultID ignores stock, which changes between most crawls and is not what the operator decides on.
func computeResultID(marketID int64, observedByProduct map[uint32]catalogstore.ObservedOffers, delisted *roaring.Bitmap) string {
	hash := xxh3.New()
	fmt.Fprintln(hash, marketID, delisted.ToArray())

	for _, number := range slices.Sorted(maps.Keys(observedByProduct)) {
		for _, variant := range observedByProduct[number].Variants {
			fmt.Fprintln(hash, number, variant.ID, variant.Price, variant.Currency)
		}
	}

	return fmt.Sprintf("%012x", hash.Sum64()>>16)
}

func (t *productTracker) loadSamples(
	ctx context.Context, products *roaring.Bitmap, updates []catalogstore.OfferUpdate,
) ([]model.QuarantineSample, error) {
	newOffersByProduct := map[uint32][]model.Offer{}

	for _, update := range updates {
		if products.Contains(update.Product) {
			newOffersByProduct[update.Product] = update.Offers
		}
	}

	var samples []model.QuarantineSample

	err := t.forEachStoredProduct(ctx, products, func(stored *model.Listing) {
		if stored.IsListed() {
			samples = append(samples, buildSample(stored, newOffersByProduct[stored.Number]))
		}
	})

	return samples, err
}

// buildSample compares the first offer of stored whose price differs in newOffers. Without one, the product is delisted.
func buildSample(stored *model.Listing, newOffers []model.Offer) model.QuarantineSample {
	for _, oldOffer := range stored.ListedOffers() {
		index := slices.IndexFunc(newOffers, func(offer model.Offer) bool { return offer.Listed && offer.Number == oldOffer.Number })
		if index < 0 || newOffers[index].Price == oldOffer.Price && newOffers[index].Currency == oldOffer.Currency {
			continue
		}

		sample := describeStoredOffer(stored, &oldOffer)
		sample.NewPrice = newOffers[index].Price
		sample.NewCurrency = newOffers[index].Currency

		return sample
	}

	sample := describeStoredOffer(stored, &stored.Offers[0])
	sample.IsDelisted = true

	return sample
}

func describeStoredOffer(stored *model.Listing, offer *model.Offer) model.QuarantineSample {
	return model.QuarantineSample{
		ProductID:   stored.ID,
		VariantID:   offer.ID,
		Title:       stored.Title,
		VariantName: offer.Name,
		URL:         stored.OfferURL(offer),
		OldPrice:    offer.Price,
		OldCurrency: offer.Currency,
	}
}

// listProductIdentityChanges omits the changes of variant IDs, which buildOfferUpdates derives again.
func (t *productTracker) listProductIdentityChanges() []catalogstore.IdentityChange {
	var changes []catalogstore.IdentityChange

	for _, change := range t.identityChanges {
		if change.Replacement != 0 || change.NewID != change.OldID {
			change.NewVariantIDs = nil
			changes = append(changes, change)
		}
	}

	return changes
}

// selectExclusiveRows returns the provisional rows that must not get offers from another market before the result is applied.
func (t *productTracker) selectExclusiveRows() *roaring.Bitmap {
	rows := roaring.New()

	for number := range t.provisional {
		isReplacement := !t.seen.Contains(number)
		if isReplacement || !t.hasSharedIDs {
			rows.Add(number)
		}
	}

	return rows
}

// ApplyQuarantinedCrawl stores the observations of a market's quarantined crawl as of that crawl's time, and sends no request.
// The caller holds the lease of the shop's catalog crawl. It returns ErrResultOutdated if the result no longer fits.
func (c *Crawler) ApplyQuarantinedCrawl(
	ctx context.Context, lease db.Lease, market *model.Shop, quarantined *catalogstore.QuarantinedCrawl,
) error {
	tracker := &productTracker{
		store:            c.Catalog,
		shop:             market,
		crawledAt:        quarantined.CrawledAt,
		seen:             quarantined.Seen,
		previouslyListed: roaring.New(),
		identityChanges:  map[uint32]catalogstore.IdentityChange{},
	}

	for _, change := range quarantined.Result.IdentityChanges {
		tracker.identityChanges[change.Product] = change
	}

	if err := tracker.checkResultIsCurrent(ctx, quarantined); err != nil {
		return err
	}

	pendingOffers, err := c.Catalog.GetQuarantinedOffers(ctx, market.MarketID)
	if err != nil {
		return err
	}

	tracker.pendingOffers = pendingOffers

	updates, _, err := tracker.buildOfferUpdates(ctx, quarantined.Delisted)
	if err != nil {
		return err
	}

	commit := buildAcceptingCommit(market, quarantined)
	tracker.populateCommit(&commit, updates)

	return c.Catalog.CommitCrawl(ctx, lease, commit)
}

// checkResultIsCurrent detects that a crawl of another market has renamed, merged or priced a row of the result.
func (t *productTracker) checkResultIsCurrent(ctx context.Context, quarantined *catalogstore.QuarantinedCrawl) error {
	if !quarantined.CrawledAt.After(t.shop.LastSuccessAt) {
		return ErrResultOutdated
	}

	unverified := roaring.BitmapOf(slices.Collect(maps.Keys(t.identityChanges))...)
	unverified.Or(quarantined.New)

	err := t.forEachStoredProduct(ctx, unverified.Clone(), func(stored *model.Listing) {
		change, isRenamed := t.identityChanges[stored.Number]
		hasOtherID := isRenamed && stored.ID != change.OldID
		hasGainedOffers := quarantined.New.Contains(stored.Number) && len(stored.Offers) > 0

		if !hasOtherID && !hasGainedOffers {
			unverified.Remove(stored.Number)
		}
	})
	if err == nil && !unverified.IsEmpty() {
		return ErrResultOutdated
	}

	return err
}

// buildAcceptingCommit keeps what a later, failed crawl has found, such as a refusal by robots.txt.
func buildAcceptingCommit(market *model.Shop, quarantined *catalogstore.QuarantinedCrawl) catalogstore.CrawlCommit {
	accepted := market.LastCrawl
	accepted.StartedAt = quarantined.CrawledAt
	accepted.Outcome = quarantined.Result.Outcome
	accepted.Reason = joinReasons("accepted by the operator: "+quarantined.Description, quarantined.Result.Reason)
	accepted.Quarantined = false

	state := market.CrawlState
	state.Currency = quarantined.Result.Currency
	state.LastSuccessAt = quarantined.CrawledAt

	if state.LastCrawl.Quarantined {
		state.LastCrawl = accepted
		markAccepted(&state, quarantined.CrawledAt)
	} else if state.Anomaly == quarantined.Anomaly {
		state.Anomaly = ""
		state.AnomalyCount = 0
	}

	if quarantined.Anomaly == emptyCatalogAnomaly.key && state.UnlistedReason == model.UnlistedNone {
		state.UnlistedReason = model.UnlistedEmpty
	}

	return catalogstore.CrawlCommit{
		ShopID:     market.ID,
		MarketID:   market.MarketID,
		CrawlState: state,
		Quarantine: catalogstore.QuarantineUpdate{Remaining: roaring.New(), Accepted: &accepted},
	}
}
