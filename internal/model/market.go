package model

import (
	"cmp"
	"slices"
	"strings"
)

// MaxMarketsPerShop limits the markets that one crawl reads. It exceeds the member states of the EU plus the G20.
const MaxMarketsPerShop = 64

// MarketSettings names one market of a shop and its storefront.
type MarketSettings struct {
	Market         string // an ISO 3166 country code, or empty for the prices that the shop shows unasked
	StorefrontPath string // such as "/en-gb", or empty
	FeedURL        string // a feed to crawl instead of the platform's product list
}

// ListMarkets returns the views of all markets of the shop in the operator's order, followed by the dropped ones.
func (s *Shop) ListMarkets() []*Shop {
	if s.Markets == nil {
		return []*Shop{s}
	}

	return s.Markets
}

// ListActiveMarkets returns the prefix of [Shop.ListMarkets] that is crawled. It is never empty.
func (s *Shop) ListActiveMarkets() []*Shop {
	markets := s.ListMarkets()

	firstDropped := slices.IndexFunc(markets, func(market *Shop) bool { return market.IsDropped })
	if firstDropped < 0 {
		return markets
	}

	return markets[:firstDropped]
}

// ListMarketCodes returns the countries of the active markets. It is empty unless the operator named any.
func (s *Shop) ListMarketCodes() []string {
	codes := []string{}

	for _, market := range s.ListActiveMarkets() {
		if market.Market != "" {
			codes = append(codes, market.Market)
		}
	}

	return codes
}

// ListMarketSettings returns the settings of the active markets.
func (s *Shop) ListMarketSettings() []MarketSettings {
	var settings []MarketSettings
	for _, market := range s.ListActiveMarkets() {
		settings = append(settings, market.MarketSettings)
	}

	return settings
}

// FindMarket returns the view of the active or dropped market with the given country code, or nil.
func (s *Shop) FindMarket(country string) *Shop {
	for _, market := range s.ListMarkets() {
		if market.Market == country {
			return market
		}
	}

	return nil
}

// DefaultMarket returns the view that serves where no market is named: the first public one, or else the first.
func (s *Shop) DefaultMarket() *Shop {
	if s.Markets == nil {
		return s
	}

	index := slices.IndexFunc(s.Markets, (*Shop).IsPublic)

	return s.Markets[max(index, 0)]
}

// IsOriginalMarket reports whether this is the market with which the shop was added. It may be dropped.
func (s *Shop) IsOriginalMarket() bool {
	return s.MarketID == s.ID || s.MarketID == 0
}

// ListMarketIDs returns the MarketID of every market of shops.
func ListMarketIDs(shops []*Shop) []int64 {
	marketIDs := make([]int64, 0, len(shops))

	for _, shop := range shops {
		for _, market := range shop.ListMarkets() {
			marketIDs = append(marketIDs, market.MarketID)
		}
	}

	return marketIDs
}

// AddMarkets returns the active markets of shop, followed by those of added that it lacks.
// Named markets replace the unnamed one, which would duplicate one of them.
func AddMarkets(shop *Shop, added []MarketSettings) []MarketSettings {
	current := slices.DeleteFunc(shop.ListMarketSettings(), func(market MarketSettings) bool { return market.Market == "" })
	return ReplaceMarkets(shop, append(current, added...))
}

// ReplaceMarkets returns markets without duplicates, or the unnamed market if there is none. A market that names no
// storefront keeps the one that it has or had. A new first market takes over the storefront of the unnamed one.
func ReplaceMarkets(shop *Shop, markets []MarketSettings) []MarketSettings {
	if len(markets) == 0 {
		markets = []MarketSettings{{}}
	}

	var merged []MarketSettings

	for _, market := range markets {
		index := slices.IndexFunc(merged, func(other MarketSettings) bool { return other.Market == market.Market })
		if index >= 0 {
			merged[index] = market.withFallback(merged[index])
			continue
		}

		predecessor := shop.FindMarket(market.Market)
		if first := shop.ListMarkets()[0]; predecessor == nil && len(merged) == 0 && first.canPassStorefront(market.Market) {
			predecessor = first
		}

		if predecessor != nil {
			market = market.withFallback(predecessor.MarketSettings)
		}

		merged = append(merged, market)
	}

	return merged
}

// canPassStorefront reports whether m is the unnamed market, and its path names no other country than the given one.
func (m MarketSettings) canPassStorefront(country string) bool {
	pathCountry, _ := ParseLocalePath(m.StorefrontPath)
	return m.Market == "" && (pathCountry == "" || pathCountry == country)
}

func (m MarketSettings) withFallback(fallback MarketSettings) MarketSettings {
	m.StorefrontPath = cmp.Or(m.StorefrontPath, fallback.StorefrontPath)
	m.FeedURL = cmp.Or(m.FeedURL, fallback.FeedURL)

	return m
}

// ParseLocalePath reports whether path, such as "/en-gb", "/de" or "/en_US", names a language or country.
// It returns the second code in uppercase, which is usually the country.
func ParseLocalePath(path string) (region string, isLocale bool) {
	first, second, hasSecond := strings.Cut(strings.ReplaceAll(strings.ToUpper(strings.Trim(path, "/")), "_", "-"), "-")
	isCode := func(code string) bool {
		return len(code) == 2 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	}

	if !isCode(first) || hasSecond && !isCode(second) {
		return "", false
	}

	return second, true
}

// IsUnderPath reports whether the URL path is directory or lies below it, ignoring case. directory has no trailing slash.
func IsUnderPath(path, directory string) bool {
	if len(path) < len(directory) || !strings.EqualFold(path[:len(directory)], directory) {
		return false
	}

	return len(path) == len(directory) || path[len(directory)] == '/'
}

// SummarizeLastCrawls combines the last crawls of the active markets. The outcome is partial if only some are complete.
func (s *Shop) SummarizeLastCrawls() Crawl {
	markets := s.ListActiveMarkets()
	if len(markets) == 1 {
		return markets[0].LastCrawl
	}

	summary := Crawl{Throttled: s.LastCrawl.Throttled}

	var reasons []string

	for _, market := range markets {
		crawl := &market.LastCrawl
		summary.StartedAt = MaxTime(summary.StartedAt, crawl.StartedAt)
		summary.Outcome = combineOutcomes(summary.Outcome, crawl.Outcome)
		summary.Quarantined = summary.Quarantined || crawl.Quarantined
		summary.ProductCount = max(summary.ProductCount, crawl.ProductCount)
		summary.RequestCount += crawl.RequestCount

		if crawl.Reason != "" {
			reasons = append(reasons, market.Market+": "+crawl.Reason)
		}
	}

	summary.Reason = strings.Join(reasons, "; ")

	return summary
}

func combineOutcomes(first, second CrawlOutcome) CrawlOutcome {
	hasProducts := func(outcome CrawlOutcome) bool { return outcome == CrawlComplete || outcome == CrawlPartial }

	if first != "" && second != "" && first != second && (hasProducts(first) || hasProducts(second)) {
		return CrawlPartial
	}

	return cmp.Or(first, second)
}
