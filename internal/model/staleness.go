package model

import "time"

// Prices stay fresh for three crawl intervals, so that two consecutive crawls may fail.
const (
	freshnessIntervalCount = 3
	minFreshnessTTL        = 24 * time.Hour
)

// ComputeFreshnessTTL returns how long the prices of a shop with crawlInterval stay fresh after they were last observed.
func ComputeFreshnessTTL(crawlInterval time.Duration) time.Duration {
	return max(freshnessIntervalCount*crawlInterval, minFreshnessTTL)
}

// FreshUntil returns the last instant at which a price that was observed at seenAt is fresh.
// The parameter ttl is the freshness period of the price's shop.
func FreshUntil(seenAt time.Time, ttl time.Duration) time.Time {
	return seenAt.Add(ttl)
}

// IsStale reports whether a price that was last observed at seenAt is no longer fresh at the time now.
func IsStale(seenAt time.Time, ttl time.Duration, now time.Time) bool {
	return now.After(FreshUntil(seenAt, ttl))
}
