package crawl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// A quarantine is blocking if repetition cannot confirm it: the operator rejected it, or must decide on it.

func (r *crawlRun) loadQuarantine(ctx context.Context) error {
	quarantine, err := r.Catalog.GetQuarantinedCrawl(ctx, r.shop.MarketID)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	r.quarantine = quarantine

	return err
}

func (r *crawlRun) hasBlockingQuarantine() bool {
	return r.quarantine != nil && r.quarantine.GetStatus() != model.QuarantineUnconfirmed
}

func (r *crawlRun) hasRejectedQuarantine() bool {
	return r.quarantine != nil && r.quarantine.IsRejected()
}

// excludeBlockedDelistings modifies previouslyMissing so that a blocked mass delisting is detected again.
func (r *crawlRun) excludeBlockedDelistings(previouslyMissing *roaring.Bitmap) {
	if r.hasBlockingQuarantine() && r.quarantine.Anomaly == massDelistingKind {
		previouslyMissing.AndNot(r.quarantine.Affected)
	}
}

// detectBlockedAnomaly recognizes the price anomaly of a blocking quarantine in too few products for a new one,
// as in a partial crawl.
func (r *crawlRun) detectBlockedAnomaly(priceChanges *priceChangeStats) (anomaly, bool) {
	if !r.hasBlockingQuarantine() {
		return anomaly{}, false
	}

	products := priceChanges.selectProducts(anomaly{key: r.quarantine.Anomaly}.isShownBy)
	isStillWaiting := !r.quarantine.IsRejected() && products.Intersects(r.quarantine.Affected)

	if !isStillWaiting && !priceChanges.isMostOfSeen(products) {
		return anomaly{}, false
	}

	if kind, factor := parseAnomalyKey(r.quarantine.Anomaly); kind == factorKind {
		return newFactorAnomaly(factor, int(products.GetCardinality()), priceChanges.productCount), true
	}

	return lostCurrencyAnomaly, true
}

// confirmAnomaly counts an occurrence of detected, and reports whether the crawl is applied nevertheless.
func (r *crawlRun) confirmAnomaly(detected anomaly, priceChanges *priceChangeStats) bool {
	isRepeated := detected.recordOccurrence(&r.state, r.shop.CrawlState)
	return isRepeated && !r.isRejected(detected) && !priceChanges.requiresDecision(detected)
}

func (r *crawlRun) isRejected(detected anomaly) bool {
	return r.hasRejectedQuarantine() && detected.matchesKey(r.quarantine.Anomaly)
}

// quarantineCrawl stores result for the operator's decision, and leaves prices and listings unchanged.
func (r *crawlRun) quarantineCrawl(ctx context.Context, commit *catalogstore.CrawlCommit, detected anomaly, result *crawlResult) error {
	quarantined, err := r.buildQuarantinedCrawl(ctx, detected, result)
	if err != nil {
		return err
	}

	if r.isRejected(detected) {
		quarantined.RejectedAt = r.quarantine.RejectedAt
		quarantined.Affected.Or(r.quarantine.Affected) // this crawl may have read only some of them
	}

	commit.Quarantine.Replacement = quarantined

	r.state.LastCrawl.Quarantined = true
	r.state.Currency = r.shop.Currency

	if detected == emptyCatalogAnomaly {
		r.setOutcome(model.CrawlFailed, "held: "+detected.description)
	} else {
		r.setOutcome(r.state.LastCrawl.Outcome, "held: "+detected.description, r.state.LastCrawl.Reason)
	}

	return nil
}

// withholdRejectedPrices removes from an accepted crawl the products that still show their rejected prices.
func (r *crawlRun) withholdRejectedPrices(result *crawlResult) {
	if !r.hasRejectedQuarantine() {
		return
	}

	products := result.priceChanges.selectProducts(anomaly{key: r.quarantine.Anomaly}.isShownBy)
	products.And(r.quarantine.Affected)

	if products.IsEmpty() {
		return
	}

	result.updates = slices.DeleteFunc(result.updates, func(update catalogstore.OfferUpdate) bool { return products.Contains(update.Product) })
	r.products.seen.AndNot(products)

	for number := range roaring.Values(products) {
		delete(r.products.identityChanges, number)
	}

	reason := fmt.Sprintf("products that still show a rejected price, and keep their old one: %d", products.GetCardinality())
	r.setOutcome(r.state.LastCrawl.Outcome, reason, r.state.LastCrawl.Reason)
}

// selectRemainingRejected returns the products of a rejected result about which an accepted crawl shows nothing else.
// It returns nil if there is no quarantine.
func (r *crawlRun) selectRemainingRejected(result *crawlResult) *roaring.Bitmap {
	if r.quarantine == nil {
		return nil
	}

	if !r.quarantine.IsRejected() {
		return roaring.New()
	}

	remaining := roaring.And(r.quarantine.Affected, r.products.previouslyListed)
	remaining.AndNot(roaring.FastOr(r.products.seen, result.missing, result.delisted))

	return remaining
}
