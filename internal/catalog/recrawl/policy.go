package recrawl

import (
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/scheduler"
)

const (
	day = 24 * time.Hour

	initialRetryDelay = 15 * time.Minute
	// Three crawls must find a shop closed or empty, and together they should outlast a change of its theme.
	initialUnlistedRetryDelay = 45 * time.Minute

	blockedShopInterval = day
	movedShopInterval   = 7 * day
)

// computeNextCrawlTime returns when shop is due, or the zero time if it must not be crawled.
// The result depends only on the last crawl, so a manual crawl counts and downtime is followed by a single crawl.
func computeNextCrawlTime(shop *model.Shop, interval time.Duration) time.Time {
	var earliest time.Time

	for i, market := range shop.ListActiveMarkets() {
		if dueAt := computeMarketDueTime(market, interval); i == 0 || dueAt.Before(earliest) {
			earliest = dueAt
		}
	}

	return earliest
}

// isMarketDue reports whether a visit at the time now includes market. The retries of one market leave the others alone,
// and markets whose slots differ only by the duration of a visit stay together.
func isMarketDue(market *model.Shop, interval time.Duration, now time.Time) bool {
	dueAt := computeMarketDueTime(market, interval)
	tolerance := dueAt.Sub(market.LastCrawl.StartedAt) / 10

	return market.LastCrawl.Outcome == "" || !dueAt.After(now.Add(tolerance))
}

func computeMarketDueTime(shop *model.Shop, interval time.Duration) time.Time {
	lastCrawl := shop.LastCrawl
	initialDelay := min(initialRetryDelay, interval)

	switch {
	case shop.Paused || shop.IsExcluded():
		return time.Time{}
	case lastCrawl.Outcome == "":
		return shop.AddedAt.Truncate(time.Second)
	case shop.UnlistedReason == model.UnlistedMoved:
		return computeNextSlot(shop, max(interval, movedShopInterval))
	case shop.UnlistedReason == model.UnlistedBlocked || shop.UnlistedReason == model.UnlistedClosed ||
		shop.UnlistedReason == model.UnlistedUnserved:
		return computeNextSlot(shop, max(interval, blockedShopInterval))
	case shop.Anomaly != "" && lastCrawl.Outcome == model.CrawlFailed && shop.FailureCount == shop.AnomalyCount:
		return computeRetryTime(shop, min(initialUnlistedRetryDelay, interval), shop.AnomalyCount, interval)
	case lastCrawl.Quarantined:
		return computeRetryTime(shop, initialDelay, shop.AnomalyCount, interval)
	case shop.FailureCount > 0:
		maxDelay := max(interval, min(4*interval, day))
		return computeRetryTime(shop, initialDelay, shop.FailureCount, maxDelay)
	case shop.PartialCount > 0 && scheduler.ComputeBackoff(initialRetryDelay, shop.PartialCount, interval) < interval:
		return computeRetryTime(shop, initialRetryDelay, shop.PartialCount, interval)
	default:
		return computeNextSlot(shop, interval)
	}
}

// computeRetryTime applies exponential backoff with up to 10% of jitter, which separates shops that failed together.
func computeRetryTime(shop *model.Shop, initialDelay time.Duration, attemptCount int, maxDelay time.Duration) time.Time {
	delay := scheduler.ComputeBackoff(initialDelay, attemptCount, maxDelay)
	delay -= computeJitter(shop.Name, delay/10)

	// The end of a crawl is not stored, but each request takes at least a second.
	minCrawlDuration := time.Duration(shop.LastCrawl.RequestCount) * time.Second
	earliestEnd := shop.LastCrawl.StartedAt.Add(minCrawlDuration)

	return earliestEnd.Add(delay).Truncate(time.Second)
}

// computeNextSlot spreads shops over interval: each has a slot in it that is derived from its name.
// A shop that is off its slot moves a quarter of the distance per crawl, so every gap is 0.8 to 1.05 intervals.
func computeNextSlot(shop *model.Shop, interval time.Duration) time.Time {
	nominalTime := shop.LastCrawl.StartedAt.Add(interval)
	slotOffset := computeJitter(shop.Name, interval)
	slotTime := nominalTime.Add(interval/5 - slotOffset).Truncate(interval).Add(slotOffset)

	shift := slotTime.Sub(nominalTime)
	if shift.Abs() > interval/20 {
		shift /= 4
	}

	return nominalTime.Add(shift).Truncate(time.Second)
}

// computeJitter maps name to a stable duration in [0, maxJitter).
func computeJitter(name string, maxJitter time.Duration) time.Duration {
	const mantissaBits = 53
	fraction := float64(xxh3.HashString(name)>>(64-mantissaBits)) / (1 << mantissaBits)

	return time.Duration(fraction * float64(maxJitter))
}
