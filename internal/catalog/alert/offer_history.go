package alert

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// offerChange is a buyable price interval that was not processed before. Its Kinds may be empty.
type offerChange struct {
	alertstore.Event
	intervalIndex int
	isRelisted    bool // the offer is in stock after the shop had delisted it
}

func (c offerChange) isNewProduct() bool { return c.Kinds&alertstore.EventNewProduct != 0 }

// replayOfferHistory compares each unprocessed interval of offer with the crawled intervals before it.
// It also reports whether the latest price is implausible but can still be confirmed.
func (d *eventDetector) replayOfferHistory(
	product *model.Listing, offer *model.Offer, intervals []model.PriceInterval,
) (changes []offerChange, isUnconfirmed bool) {
	isImplausible := discount.FindImplausiblePrices(intervals)
	wasImplausible := discount.FindImplausiblePrices(truncateIntervals(intervals, d.After))
	lastIndex := len(intervals) - 1

	var state offerState
	for i, interval := range intervals {
		if i < lastIndex && !d.isCrawled(product, interval) {
			continue
		}

		state.wasDelisted = state.wasDelisted || d.isRelisting(product, offer, intervals, i)

		seenAt := interval.From
		isValid := interval.Price.IsPositive() && !isImplausible[i]

		// A price that earlier passes ignored takes effect with the crawl that confirms it.
		if i < len(wasImplausible) && wasImplausible[i] {
			seenAt = model.MinTime(interval.Until, d.Until)
			isValid = isValid && seenAt.After(d.After)
		}

		isBuyable := isValid && interval.Stock != model.OutOfStock && interval.Currency != ""
		if isBuyable && seenAt.After(d.After) && !seenAt.After(d.Until) {
			change := state.classifyChange(interval.PriceState)
			change.Product = product.Number
			change.Variant = offer.ID
			change.Market = product.Shop.Market
			change.SeenAt = seenAt
			change.intervalIndex = i
			changes = append(changes, change)
		}

		state.applyInterval(interval.PriceState, isValid)
	}

	return changes, isImplausible[lastIndex] && offer.SeenAt.Sub(offer.Since) < discount.ConfirmationPeriod
}

// isRelisting reports whether intervals[index] began when the shop listed offer again.
func (d *eventDetector) isRelisting(product *model.Listing, offer *model.Offer, intervals []model.PriceInterval, index int) bool {
	if index == len(intervals)-1 {
		return offer.Relisted
	}

	// A closed interval has no such flag, but two crawled intervals are equal only if the offer was delisted between them.
	return index > 0 && intervals[index-1].PriceState == intervals[index].PriceState && d.isCrawled(product, intervals[index-1])
}

// truncateIntervals returns the history as it was at the time until.
func truncateIntervals(intervals []model.PriceInterval, until time.Time) []model.PriceInterval {
	var truncated []model.PriceInterval
	for _, interval := range intervals {
		if !interval.From.After(until) {
			interval.Until = model.MinTime(interval.Until, until)
			truncated = append(truncated, interval)
		}
	}

	return truncated
}

// isCrawled reports whether a crawl observed interval. It is false for imported history that predates the product's
// first crawl or lies between two unprocessed crawls.
func (d *eventDetector) isCrawled(product *model.Listing, interval model.PriceInterval) bool {
	if interval.Until.Before(product.AddedAt.Truncate(time.Second)) {
		return false
	}

	if !interval.From.After(d.After) {
		return true
	}

	index, _ := slices.BinarySearchFunc(d.crawls, interval.From, func(crawl model.Crawl, from time.Time) int {
		return crawl.StartedAt.Compare(from)
	})

	return index < len(d.crawls) && !d.crawls[index].StartedAt.After(interval.Until)
}

// findIntroductionTime returns the time at which the product counts as new. That is its first crawl, unless the shop added
// it with a placeholder price: then it is the first crawl with another price.
func (d *eventDetector) findIntroductionTime(ctx context.Context, product *model.Listing, history catalogstore.History) (time.Time, error) {
	crawled := slices.DeleteFunc(slices.Clone(history), func(interval model.PriceInterval) bool {
		return !d.isCrawled(product, interval)
	})
	if len(crawled) == 0 {
		return time.Time{}, nil
	}

	slices.SortFunc(crawled, func(a, b model.PriceInterval) int { return a.From.Compare(b.From) })
	firstCrawledAt := crawled[0].From

	index := slices.IndexFunc(crawled, func(interval model.PriceInterval) bool {
		return !discount.IsPlaceholder(interval.Price, interval.Currency)
	})
	if index <= 0 || !crawled[index].From.After(d.After) {
		return firstCrawledAt, nil
	}

	earlierCrawls, err := d.Catalog.ListAppliedCrawls(ctx, d.MarketID, time.Time{}, firstCrawledAt.Add(-time.Second))
	if err != nil || !slices.ContainsFunc(earlierCrawls, isCompleteCrawl) {
		return firstCrawledAt, err
	}

	return crawled[index].From, nil
}

func isCompleteCrawl(crawl model.Crawl) bool { return crawl.Outcome == model.CrawlComplete }

// offerState is what the next price interval of an offer is compared with.
type offerState struct {
	price       model.Amount // the last valid price at which the offer was not sold out
	currency    model.Currency
	stock       model.Stock // the last known stock state
	wasDelisted bool        // since the stock state was last known
}

// applyInterval advances the state. An offer with an invalid price can be sold out, but is not back in stock.
func (s *offerState) applyInterval(next model.PriceState, isPriceValid bool) {
	if next.Stock == model.OutOfStock || next.Stock == model.InStock && isPriceValid {
		s.stock = next.Stock
		s.wasDelisted = false
	}

	if !isPriceValid {
		return
	}

	if next.Currency != s.currency {
		s.currency = next.Currency
		s.price = model.Amount{}
	}

	if next.Stock != model.OutOfStock {
		s.price = next.Price
	}
}

func (s *offerState) classifyChange(next model.PriceState) offerChange {
	change := offerChange{Price: next.Price, Currency: next.Currency}
	if s.currency != "" && s.currency != next.Currency {
		return change
	}

	if s.price.IsGreaterThan(next.Price) {
		change.Kinds |= alertstore.EventPriceDecreased
	}

	if s.stock == model.OutOfStock && next.Stock == model.InStock {
		change.Kinds |= alertstore.EventRestocked
	}

	// Many shops hide an offer while it is sold out.
	change.isRelisted = s.wasDelisted && next.Stock == model.InStock

	return change
}
