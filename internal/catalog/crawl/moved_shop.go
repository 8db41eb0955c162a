package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// movedError means that a shop's home page redirects to another shop.
type movedError struct {
	targetURL   *url.URL
	isTemporary bool // any redirect on the way to targetURL
}

func (e movedError) Error() string {
	return fmt.Sprintf("the home page redirects to %s", e.targetURL.Hostname())
}

// finishMoved marks the shop as moved and adds its successor, which is crawled under its own name.
// A temporary redirect is only a failure until it has lasted for the policy's TemporaryMovePeriod.
func (r *crawlRun) finishMoved(ctx context.Context, movedErr movedError) error {
	successorURL, err := model.ParseShopURL(movedErr.targetURL.String())
	if err != nil {
		r.setOutcome(model.CrawlFailed, movedErr.Error(), "that is no shop's address, so check the site in a browser")
		return nil //nolint:nilerr // A failure of the shop is stored as the crawl's reason.
	}

	if movedErr.isTemporary && !r.recordTemporaryRedirect(successorURL.Name) {
		moveDate := r.state.TemporaryRedirect.Since.Add(r.Client.Policy().TemporaryMovePeriod).UTC().Format(time.DateOnly)
		r.setOutcome(model.CrawlFailed, "the home page redirects temporarily to "+successorURL.Name,
			"that counts as a move only if every crawl finds it so until "+moveDate)

		return nil
	}

	isHidden, err := r.OptOuts.IsDomainHidden(ctx, successorURL.Name)
	if err != nil {
		return err
	}

	r.state.UnlistedReason = model.UnlistedMoved

	if isHidden {
		r.state.MovedTo = ""
		r.setOutcome(model.CrawlRefused, fmt.Sprintf("moved to %s, whose owner opted out or whose data was erased; remove this shop", successorURL.Name))

		return nil
	}

	r.state.MovedTo = successorURL.Name
	r.setOutcome(model.CrawlRefused,
		fmt.Sprintf("moved to %s, which is read under its own name; remove this shop unless it may come back", successorURL.Name))

	if r.shop.MovedTo == successorURL.Name {
		return nil // an earlier crawl added the successor
	}

	successor, err := shops.NewParams(successorURL, shops.Options{})
	if err != nil {
		return err
	}

	// The path of the redirect may be a storefront that the crawler's location selected.
	successor.StorefrontPath = r.shop.StorefrontPath

	for _, market := range r.shop.ListActiveMarkets() {
		if market.Market != "" {
			successor.Markets = append(successor.Markets, model.MarketSettings{Market: market.Market, StorefrontPath: market.StorefrontPath})
		}
	}

	successor.Collections = r.shop.Collections
	_, err = r.Catalog.AddShops(ctx, []catalogstore.ShopParams{successor})
	if errors.Is(err, apperr.Conflict) {
		r.state.MovedTo = ""
		r.setOutcome(model.CrawlRefused, fmt.Sprintf("moved to %s, which is a catalog host and cannot also be a shop; remove this shop", successorURL.Name))

		return nil
	}

	return err
}

// recordTemporaryRedirect stores since when the shop redirects to targetName, and reports whether that is now a move.
func (r *crawlRun) recordTemporaryRedirect(targetName string) bool {
	redirect := r.shop.TemporaryRedirect
	if redirect.To != targetName {
		redirect = model.TemporaryRedirect{To: targetName, Since: r.startedAt}
	}

	r.state.TemporaryRedirect = redirect

	return r.shop.MovedTo == targetName || r.startedAt.Sub(redirect.Since) >= r.Client.Policy().TemporaryMovePeriod
}

// inheritHistory copies the price history of a shop that moved to this one, if both have the same products.
func (r *crawlRun) inheritHistory(ctx context.Context) error {
	predecessors, err := r.Catalog.ListShopsMovedTo(ctx, r.shop.Name)
	if err != nil {
		return err
	}

	for _, predecessor := range predecessors {
		predecessor = predecessor.FindMarket(r.shop.Market)
		if predecessor == nil || predecessor.OptedOut || predecessor.Platform != r.state.Platform {
			continue
		}

		isSameCatalog, err := r.sharesMajority(ctx, predecessor)
		if err != nil {
			return err
		}

		if isSameCatalog {
			return r.copyHistory(ctx, predecessor)
		}
	}

	return nil
}

// sharesMajority reports whether this shop has more than half of the listed products of predecessor. It compares
// titles as well as IDs, because unrelated shops on a self-hosted platform number their products alike.
func (r *crawlRun) sharesMajority(ctx context.Context, predecessor *model.Shop) (bool, error) {
	previousHashes, err := r.hashListedTitles(ctx, predecessor)
	if err != nil {
		return false, err
	}

	currentHashes, err := r.hashListedTitles(ctx, r.shop)
	if err != nil {
		return false, err
	}

	sharedCount := 0

	for id, titleHash := range previousHashes {
		if currentHashes[id] == titleHash {
			sharedCount++
		}
	}

	return 2*sharedCount > len(previousHashes), nil
}

// hashListedTitles returns the hash of the title of each listed product of a shop, by product ID.
func (r *crawlRun) hashListedTitles(ctx context.Context, market *model.Shop) (map[string]uint64, error) {
	hashesByID := map[string]uint64{}

	err := r.forEachListingBatch(ctx, market, func(listings []*model.Listing) error {
		for _, listing := range listings {
			if slices.ContainsFunc(listing.Offers, func(offer model.Offer) bool { return offer.Listed }) {
				hashesByID[listing.ID] = xxh3.HashString(listing.Title)
			}
		}

		return nil
	})

	return hashesByID, err
}

// forEachListingBatch calls visit with the views of all products in market.
func (r *crawlRun) forEachListingBatch(ctx context.Context, market *model.Shop, visit func([]*model.Listing) error) error {
	numbers, err := r.Catalog.ListProductNumbers(ctx, market.ID)
	if err != nil {
		return err
	}

	return r.Catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for i, listing := range listings {
			listings[i] = listing.InMarket(market)
		}

		return visit(listings)
	})
}

func (r *crawlRun) copyHistory(ctx context.Context, predecessor *model.Shop) error {
	return r.forEachListingBatch(ctx, predecessor, func(listings []*model.Listing) error {
		return r.copyListingHistories(ctx, listings)
	})
}

func (r *crawlRun) copyListingHistories(ctx context.Context, listings []*model.Listing) error {
	listings, err := r.products.selectSameProducts(ctx, listings)
	if err != nil {
		return err
	}

	histories, err := r.Catalog.GetHistories(ctx, listings)
	if err != nil {
		return err
	}

	var intervals []catalogstore.ImportedInterval

	for _, listing := range listings {
		for _, offer := range listing.Offers {
			for _, interval := range histories[listing.Number].FilterByOffer(offer.Number) {
				intervals = append(intervals, catalogstore.ImportedInterval{
					ProductID:  listing.ID,
					VariantID:  offer.ID,
					Market:     r.shop.Market,
					PriceState: interval.PriceState,
					Period:     interval.Period,
				})
			}
		}
	}

	// The history of an offer that this shop lacks is not imported, and stays with the predecessor.
	_, err = r.Catalog.ImportHistory(ctx, r.lease, r.shop.ID, intervals)

	return err
}
