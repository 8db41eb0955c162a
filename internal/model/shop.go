package model

import "time"

// Shop is a tracked host name, with its settings and crawl state, as seen in one of its markets.
// Storage returns the view of the default market.
type Shop struct {
	ID          int64
	Name        string
	Collections []string // sorted; empty for a shop that belongs only to the default collection
	AddedAt     time.Time
	RemovedAt   time.Time // zero unless the operator removed the shop, whose data is then kept for a restore

	// Settings of the operator or the owner.
	Claimed  bool
	OptedOut bool
	Paused   bool // the shop stays listed but is not crawled
	// MinCrawlInterval overrides a shorter crawl interval of the shop's collections.
	MinCrawlInterval time.Duration
	// CatalogHost is set only by the operator. OptedOut is also true if its owner opted out.
	CatalogHost CatalogHost
	Settings    OperatorSettings `json:"-"`

	// Markets holds the views of all markets, including this one. It is nil if the shop only ever had one.
	Markets []*Shop `json:"-"`

	// The remaining fields differ between the views.
	MarketID  int64 // the key of the market's crawls, observations and last-seen times; ID for the original market
	IsDropped bool  // the operator removed the market, whose history is kept
	MarketSettings
	CrawlState
}

// CrawlState is the state that catalog crawls maintain for a shop.
type CrawlState struct {
	ShopInfo
	StartURL    string // the URL from which a crawl requests the home page
	Platform    string
	Adapter     string // the adapter that reads the catalog; differs from Platform for a feed or for product pages
	CatalogRoot string // where the adapter found the catalog

	// IsRootPermanent is false if CatalogRoot may come from a temporary redirect, so that a crawl must derive it again.
	IsRootPermanent bool

	UnlistedReason UnlistedReason
	MovedTo        string

	// TemporaryRedirect is zero unless the last crawl was redirected temporarily to another shop.
	TemporaryRedirect TemporaryRedirect

	LastCrawl         Crawl     // zero for a shop that was never crawled
	LastSuccessAt     time.Time // the last crawl whose prices were accepted
	HomepageFetchedAt time.Time
	FailureCount      int    // consecutive crawls whose prices were not accepted
	PartialCount      int    // consecutive crawls that an error, not a limit, ended early
	Anomaly           string // what the latest crawls observed and later crawls must confirm
	AnomalyCount      int    // consecutive crawls that observed Anomaly
}

// TemporaryRedirect is a redirect of a shop's home page that consecutive crawls have observed.
type TemporaryRedirect struct {
	To    string    // the name of the target shop
	Since time.Time // the first of those crawls
}

// IsPublic reports whether the shop may appear in listings and search results.
func (s *Shop) IsPublic() bool {
	return !s.IsExcluded() && !s.IsDropped && s.UnlistedReason == UnlistedNone
}

// IsExcluded reports whether the shop is removed or opted out. It is then neither crawled nor exported, and its history is hidden.
func (s *Shop) IsExcluded() bool {
	return s.OptedOut || !s.RemovedAt.IsZero()
}

// UnlistedReason is the reason why a shop is excluded from public listings. The shop's data is kept.
type UnlistedReason string

// The values of UnlistedReason. A later successful crawl clears each of them.
const (
	UnlistedNone    UnlistedReason = ""
	UnlistedBlocked UnlistedReason = "blocked" // by its robots.txt
	UnlistedClosed  UnlistedReason = "closed"
	UnlistedEmpty   UnlistedReason = "empty"
	UnlistedMoved   UnlistedReason = "moved"

	// UnlistedUnserved means that the shop has no prices for the market.
	UnlistedUnserved UnlistedReason = "unserved"
)

// CrawlOutcome is the result of a catalog crawl.
type CrawlOutcome string

// The values of CrawlOutcome.
const (
	CrawlComplete CrawlOutcome = "complete"
	CrawlPartial  CrawlOutcome = "partial" // only some pages were fetched
	CrawlRefused  CrawlOutcome = "refused" // the crawl policy forbade it
	CrawlFailed   CrawlOutcome = "failed"
)

// Crawl is the record of one catalog crawl.
type Crawl struct {
	StartedAt    time.Time // also the timestamp of all its observations
	Outcome      CrawlOutcome
	Reason       string // what went wrong and how to fix it
	Quarantined  bool   // the result was anomalous, and takes effect only if a second crawl confirms it
	ProductCount int
	RequestCount int
	Throttled    bool // the crawl received status 429; not stored
}
