package crawl

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const storefrontAdvice = "add the shop again with the URL of this market's storefront, or with its feed"

var unservedMarketAnomaly = anomaly{
	key:                "unserved",
	requiredCrawlCount: crawlsToConfirmUnlisting,
	description:        "the shop no longer serves the market",
}

func newUnservedError(format string, args ...any) error {
	return platform.Errorf(platform.CauseMarketNotServed, format, args...)
}

// checkBatchMarket returns an error if the products of batch, which was requested at root, are not priced for the market.
func (r *crawlRun) checkBatchMarket(batch *platform.Batch, root *url.URL) error {
	if r.shop.Market == "" || len(batch.Changed)+len(batch.UnchangedIDs) == 0 {
		return nil
	}

	summary := &batch.Summary
	root = cmp.Or(summary.Root, root)

	isMarketRoot := r.isStorefrontURL(root) || r.isMarketSelectedAtHostRoot(summary, root)
	if r.shop.FeedURL == "" && r.isStorefrontRequired() && !isMarketRoot {
		return newUnservedError("its product list under %s redirects to %s", r.shop.StorefrontPath, root)
	}

	if !summary.Markets.SelectsCountry {
		if r.shop.FeedURL == "" && !r.isStorefrontRequired() && !r.isPageOfMarket(root) {
			return newUnservedError("its product list redirects to %s; %s", root, storefrontAdvice)
		}

		if err := r.checkOwnRoot(root.String()); err != nil {
			return err
		}
	}

	// An adapter may need the home page for its confirmation, which then holds until that page is read again.
	wasConfirmed := summary.Info.Currency == r.shop.Currency && r.state.HomepageFetchedAt.Before(r.startedAt) && r.shop.FeedURL == ""
	if summary.Markets.IsCurrencyConfirmed || wasConfirmed && summary.Markets.SelectsCountry {
		return nil
	}

	currency := summary.Info.Currency
	if currency == "" && len(batch.Changed) > 0 {
		currency = model.FindCurrency(batch.Changed[0].Variants)
	}

	return r.checkCurrency(currency)
}

// checkCurrency detects a shop that lacks the market and responds with the prices of another.
func (r *crawlRun) checkCurrency(currency model.Currency) error {
	country := r.shop.Market
	if country == "" || currency == "" || config.IsMarketCurrency(country, currency, r.ConfiguredMarkets) {
		return nil
	}

	return newUnservedError(`it answered in %s; if that is its currency there, add "%s:%s" to a collection's markets`, currency, country, currency)
}

// checkOwnRoot returns an error if root, which has the same prices for every visitor, already serves another market.
func (r *crawlRun) checkOwnRoot(root string) error {
	if r.shop.Market == "" {
		return nil
	}

	isEarlier := true

	for _, other := range r.shop.ListActiveMarkets() {
		if other == r.shop {
			isEarlier = false
			continue
		}

		isServed := other.CatalogRoot == root && other.UnlistedReason != model.UnlistedUnserved && !other.LastSuccessAt.IsZero()
		if isServed && (isEarlier || r.shop.CatalogRoot != root) {
			return newUnservedError("%s has the prices for %s; %s", root, other.Market, storefrontAdvice)
		}
	}

	return nil
}

// finishUnserved reports a market that the shop does not serve. Prices that it had are delisted after confirmation.
func (r *crawlRun) finishUnserved(ctx context.Context, commit *catalogstore.CrawlCommit, readErr error) error {
	reason := fmt.Sprintf("the shop does not serve the market %s: %v", r.shop.Market, readErr)
	listed := r.products.previouslyListed

	if !listed.IsEmpty() && !unservedMarketAnomaly.recordOccurrence(&r.state, r.shop.CrawlState) {
		r.setOutcome(model.CrawlFailed, reason,
			fmt.Sprintf("its products stay listed unless %d crawls in a row find it so", unservedMarketAnomaly.requiredCrawlCount))

		return nil
	}

	updates, _, err := r.products.buildOfferUpdates(ctx, listed)
	if err != nil {
		return err
	}

	commit.Updates = updates
	commit.Seen = r.products.seen
	commit.Quarantine.Remaining = r.selectRemainingRejected(&crawlResult{missing: listed, delisted: listed})

	r.state.UnlistedReason = model.UnlistedUnserved
	r.state.Anomaly = ""
	r.state.AnomalyCount = 0
	r.setOutcome(model.CrawlFailed, reason)

	return nil
}
