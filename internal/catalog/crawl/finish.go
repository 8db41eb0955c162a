package crawl

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/identity"
	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// finishCrawl determines the crawl's outcome from readErr, the error that ended the reading, and commits its changes.
func (r *crawlRun) finishCrawl(ctx context.Context, readErr error) error {
	if errors.Is(readErr, db.ErrLeaseLost) {
		return readErr
	}

	productCount := r.products.seenCount()
	r.state.LastCrawl = model.Crawl{StartedAt: r.startedAt, ProductCount: productCount, RequestCount: r.countRequests()}
	r.state.FailureCount++                                // reset by markAccepted
	r.state.TemporaryRedirect = model.TemporaryRedirect{} // set again by recordTemporaryRedirect

	isAtLimit := errors.Is(readErr, platform.ErrPagesRemaining) || platform.HasCause(readErr, platform.CausePaginationLimit)
	if readErr != nil && productCount > 0 && !isAtLimit {
		r.state.PartialCount++
	} else {
		r.state.PartialCount = 0
	}

	commit := catalogstore.CrawlCommit{ShopID: r.shop.ID, MarketID: r.shop.MarketID}

	err := r.loadQuarantine(ctx)
	if err != nil {
		return err
	}

	switch {
	case productCount > 0:
		err = r.finishWithProducts(ctx, &commit, readErr)
	case platform.HasCause(readErr, platform.CauseMarketNotServed):
		err = r.finishUnserved(ctx, &commit, readErr)
	case readErr != nil:
		err = r.finishWithFailure(ctx, readErr)
	case r.products.malformedCount > 0:
		r.setOutcome(model.CrawlFailed, "no product could be read: "+r.products.describeMalformedProducts())
	default:
		err = r.finishEmpty(ctx, &commit)
	}

	if err != nil {
		return err
	}

	commit.CrawlState = r.state
	if err := r.Catalog.CommitCrawl(ctx, r.lease, commit); err != nil {
		return err
	}

	if r.startedEmpty && r.state.LastCrawl.Outcome == model.CrawlComplete {
		return r.inheritHistory(ctx)
	}

	return nil
}

// setOutcome sets the outcome, and joins the non-empty reasons into the crawl's reason.
func (r *crawlRun) setOutcome(outcome model.CrawlOutcome, reasons ...string) {
	r.state.LastCrawl.Outcome = outcome
	r.state.LastCrawl.Reason = joinReasons(reasons...)
}

func joinReasons(reasons ...string) string {
	reasons = slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" })
	return model.SanitizeLine(strings.Join(reasons, "; "))
}

func (r *crawlRun) finishWithProducts(ctx context.Context, commit *catalogstore.CrawlCommit, readErr error) error {
	warnings := strings.Join(r.warnings, "; ")

	if readErr != nil {
		r.setOutcome(model.CrawlPartial, readErr.Error(), r.products.describeMalformedProducts(), warnings)
	} else {
		r.setOutcome(model.CrawlComplete, r.products.describeMalformedProducts(), warnings)
	}

	previouslyMissing, err := r.Catalog.ListMissingProducts(ctx, r.shop.MarketID)
	if err != nil {
		return err
	}

	evidence := identity.Evidence{HasPlatformChanged: r.state.Adapter != r.shop.Adapter, IsListPartial: isListPartial(readErr)}
	if err := r.products.resolveIdentities(ctx, evidence); err != nil {
		return err
	}

	r.excludeBlockedDelistings(previouslyMissing)

	missing, delisted := r.selectMissingAndDelisted(previouslyMissing, readErr)
	commit.Missing = missing

	updates, priceChanges, err := r.products.buildOfferUpdates(ctx, delisted)
	if err != nil {
		return err
	}

	result := &crawlResult{updates: updates, priceChanges: priceChanges, missing: missing, delisted: delisted}

	detected, isAnomalous := r.detectAnomaly(result, previouslyMissing)
	if isAnomalous && !r.confirmAnomaly(detected, priceChanges) {
		return r.quarantineCrawl(ctx, commit, detected, result)
	}

	r.withholdRejectedPrices(result)
	r.acceptResult(commit, result)

	return nil
}

// crawlResult is what a crawl changes if it is accepted.
type crawlResult struct {
	updates           []catalogstore.OfferUpdate
	priceChanges      *priceChangeStats
	missing, delisted *roaring.Bitmap
}

func (r *crawlRun) detectAnomaly(result *crawlResult, previouslyMissing *roaring.Bitmap) (anomaly, bool) {
	if detected, isAnomalous := result.priceChanges.detectAnomaly(); isAnomalous {
		return detected, true
	}

	if detected, isAnomalous := r.detectBlockedAnomaly(result.priceChanges); isAnomalous {
		return detected, true
	}

	newlyMissingCount := roaring.AndNot(result.missing, previouslyMissing).GetCardinality()
	listedCount := r.products.previouslyListed.GetCardinality()

	return detectMassDelisting(int(newlyMissingCount), int(listedCount))
}

// selectMissingAndDelisted returns the products to store as missing, and the products to delist now.
func (r *crawlRun) selectMissingAndDelisted(previouslyMissing *roaring.Bitmap, readErr error) (missing, delisted *roaring.Bitmap) {
	// Only a complete list of the shop's products shows which are missing.
	if isListPartial(readErr) {
		return roaring.AndNot(previouslyMissing, r.products.seen), r.products.withdrawn
	}

	missing = r.products.findMissingProducts()
	delisted = missing.Clone()

	// If the crawl may have overlooked a product, it must be missing from two crawls.
	if r.mayHavePageShift || r.products.hasMalformedWithoutID {
		delisted.And(previouslyMissing)
	}

	delisted.Or(r.products.withdrawn)

	return missing, delisted
}

// isListPartial reports whether a product that the crawl did not encounter may still exist.
func isListPartial(readErr error) bool {
	return readErr != nil && !errors.Is(readErr, platform.ErrPagesRemaining) && !errors.Is(readErr, errSitemapsReordered)
}

func (r *crawlRun) acceptResult(commit *catalogstore.CrawlCommit, result *crawlResult) {
	r.products.populateCommit(commit, result.updates)
	commit.Quarantine.Remaining = r.selectRemainingRejected(result)

	markAccepted(&r.state, r.startedAt)
}

func (t *productTracker) populateCommit(commit *catalogstore.CrawlCommit, updates []catalogstore.OfferUpdate) {
	commit.Updates = updates
	commit.IdentityChanges = slices.Collect(maps.Values(t.identityChanges))
	commit.Seen = t.seen
}

// markAccepted records in state that the prices of its last crawl are applied.
func markAccepted(state *model.CrawlState, crawledAt time.Time) {
	state.LastSuccessAt = crawledAt
	state.FailureCount = 0
	state.Anomaly = ""
	state.AnomalyCount = 0
	state.UnlistedReason = model.UnlistedNone
	state.MovedTo = ""
}

func (r *crawlRun) finishEmpty(ctx context.Context, commit *catalogstore.CrawlCommit) error {
	listed := r.products.previouslyListed
	result := &crawlResult{priceChanges: &priceChangeStats{}, missing: listed, delisted: listed}

	r.setOutcome(model.CrawlComplete, "the shop is empty: it lists no products, and comes back by itself when it does")

	if !listed.IsEmpty() && !r.confirmAnomaly(emptyCatalogAnomaly, result.priceChanges) {
		return r.quarantineCrawl(ctx, commit, emptyCatalogAnomaly, result)
	}

	updates, _, err := r.products.buildOfferUpdates(ctx, listed)
	if err != nil {
		return err
	}

	result.updates = updates
	r.acceptResult(commit, result)
	r.state.UnlistedReason = model.UnlistedEmpty

	return nil
}

func (r *crawlRun) finishWithFailure(ctx context.Context, readErr error) error {
	if movedErr, ok := errors.AsType[movedError](readErr); ok {
		return r.finishMoved(ctx, movedErr)
	}

	outcome := model.CrawlFailed
	reason := readErr.Error()
	refusalReason := fetch.GetRefusalReason(readErr)

	switch {
	case refusalReason == fetch.Disallowed, refusalReason == fetch.SearchRefused:
		outcome = model.CrawlRefused
		r.state.UnlistedReason = model.UnlistedBlocked
	case errors.Is(readErr, platform.ErrPagesRemaining):
		outcome = model.CrawlRefused
		r.state.FailureCount = 0 // an earlier retry would also find the daily quota exhausted
	case refusalReason != 0:
		outcome = model.CrawlRefused
	case fetch.GetFailureCause(readErr) == fetch.Throttled && r.countRequests() == 0:
		outcome = model.CrawlRefused
	case platform.HasCause(readErr, platform.CauseNotFound) && r.mayBeHeadless():
		reason += diagnostics.CatalogHostAdvice
	case platform.HasCause(readErr, platform.CauseShopClosed):
		isConfirmed := closedShopAnomaly.recordOccurrence(&r.state, r.shop.CrawlState)
		if isConfirmed {
			r.state.UnlistedReason = model.UnlistedClosed
			reason += "; until then it is left out of the listings"
		}
	}

	r.setOutcome(outcome, reason)

	return nil
}
