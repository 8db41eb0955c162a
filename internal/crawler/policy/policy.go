// Package policy defines the crawl policy as plain values, and the rate limit decisions as pure functions.
// Package fetch enforces these values and the /bot page is rendered from them, so the two cannot diverge.
// P1 to P12 refer to the rules in docs/promises.md.
package policy

import (
	"net/netip"
	"time"
)

// CrawlPolicy holds the limits that apply to every job, and those of each job.
type CrawlPolicy struct {
	MinRequestDelay time.Duration // between the end of one request to a site and the start of the next
	MaxCrawlDelay   time.Duration // a site with a longer Crawl-delay is not crawled
	RobotsTTL       time.Duration
	MaxRedirects    int
	HeaderTimeout   time.Duration // from the start of a request to the end of its response headers

	// TemporaryMovePeriod is how long every crawl must observe a temporary redirect to another shop before it is a move.
	TemporaryMovePeriod time.Duration

	DefaultRetryAfter time.Duration // the backoff after a 429 without a valid Retry-After
	MaxRetryAfter     time.Duration
	MaxRetryDelay     time.Duration // the longest Retry-After for which a catalog page is retried

	// A rate limit group consists of all sites at one IP, or on one of Platforms.
	GroupRequestsPerSecond float64
	GroupBackoffQuorum     int           // the number of sites that must throttle before their group backs off
	InitialGroupBackoff    time.Duration // doubles up to MaxGroupBackoff
	MaxGroupBackoff        time.Duration
	Platforms              []HostedPlatform
	PlatformRampUp         RampUp

	Catalog, Assess, Check, Profile, Proof Job
}

// Default returns the published crawl policy.
func Default() CrawlPolicy {
	return CrawlPolicy{
		MinRequestDelay: time.Second,
		MaxCrawlDelay:   300 * time.Second,
		RobotsTTL:       24 * time.Hour,
		MaxRedirects:    5,
		HeaderTimeout:   30 * time.Second,

		TemporaryMovePeriod: 7 * 24 * time.Hour,

		DefaultRetryAfter: time.Minute,
		MaxRetryAfter:     24 * time.Hour,
		MaxRetryDelay:     300 * time.Second,

		GroupRequestsPerSecond: 2,
		GroupBackoffQuorum:     3,
		InitialGroupBackoff:    time.Minute,
		MaxGroupBackoff:        time.Hour,
		Platforms:              listHostedPlatforms(),
		PlatformRampUp:         RampUp{InitialRequestsPerSecond: 0.5, IncreasePerRequest: 0.01},

		Catalog: Job{Name: "Catalog", MaxDailyProductPages: 2000, ObeysSearchSignal: true, ForgetsTemporaryRedirects: true},
		Assess:  Job{Name: "Assess", MaxRequests: 4},
		Check:   Job{Name: "Check", MaxRequests: 10, MinInterval: 5 * time.Minute},
		Profile: Job{
			Name:            "Profile",
			FallbackJobName: "Check",
			MaxRequests:     24,
			MaxPages:        12,
			MinInterval:     time.Minute,
			SameSiteOnly:    true,
		},
		Proof: Job{Name: "Proof", IgnoresRobots: true, MaxObeyedCrawlDelay: 10 * time.Second},
	}
}

// Jobs returns all jobs in the order in which the /bot page describes them.
func (p CrawlPolicy) Jobs() []Job { return []Job{p.Catalog, p.Assess, p.Check, p.Profile, p.Proof} }

// HostedPlatform is a hosting provider that throttles a client across all its shops, which therefore form one rate
// limit group.
type HostedPlatform struct {
	Name              string
	IPRanges          []netip.Prefix // the dialed IP determines membership
	RequestsPerSecond float64        // 0 means CrawlPolicy.GroupRequestsPerSecond
}

func listHostedPlatforms() []HostedPlatform {
	return []HostedPlatform{
		{Name: "shopify", IPRanges: mustParsePrefixes("23.227.38.0/24", "2620:127:f00f::/48")},
		{Name: "squarespace", IPRanges: mustParsePrefixes("198.185.159.0/24", "198.49.23.0/24")},
		{Name: "wix", IPRanges: mustParsePrefixes("185.230.63.0/24")},
	}
}

func mustParsePrefixes(cidrs ...string) []netip.Prefix {
	prefixes := make([]netip.Prefix, len(cidrs))
	for i, cidr := range cidrs {
		prefixes[i] = netip.MustParsePrefix(cidr)
	}

	return prefixes
}

// Job is one purpose for which the crawler sends requests, with its limits. A limit of 0 means unlimited.
type Job struct {
	Name                 string        // follows the bot name and a hyphen in the User-Agent and in robots.txt
	FallbackJobName      string        // the job whose robots.txt group applies if this job has none
	MaxRequests          int           // per session, including robots.txt and every redirect hop
	MaxPages             int           // HTML pages per session
	MaxDailyProductPages int           // per shop and DailyQuotaWindow
	MinInterval          time.Duration // between two sessions; the last result is reused meanwhile
	IgnoresRobots        bool          // so that an owner who blocks the bot can still opt out
	SameSiteOnly         bool          // follows no link or redirect to another site
	ObeysSearchSignal    bool          // is blocked by Content-Signal: search=no

	// MaxObeyedCrawlDelay caps the site's Crawl-delay, and exempts the job from the request delay that the owner has set.
	MaxObeyedCrawlDelay time.Duration

	// ForgetsTemporaryRedirects means that the job follows temporary redirects, but does not remember their targets.
	ForgetsTemporaryRedirects bool
}

// Token returns the product token that addresses only this job in robots.txt.
func (j Job) Token(botName string) string { return botName + "-" + j.Name }

// Tokens returns the product tokens whose robots.txt groups the job obeys, in order of precedence. The group of "*"
// applies if none of them has one.
func (j Job) Tokens(botName string) []string {
	if j.FallbackJobName == "" {
		return []string{j.Token(botName), botName}
	}

	fallback := Job{Name: j.FallbackJobName}
	return []string{j.Token(botName), fallback.Token(botName), botName}
}

// ResourceType is a type of response body, with its size limit and timeout (P11).
type ResourceType struct {
	Name     string // stored in the request log
	MaxBytes int64  // after decompression
	Timeout  time.Duration
}

// The resource types.
var (
	CatalogPage = ResourceType{Name: "catalog page", MaxBytes: 64 << 20, Timeout: 90 * time.Second}
	Sitemap     = ResourceType{Name: "sitemap", MaxBytes: 50 << 20, Timeout: 90 * time.Second}
	Image       = ResourceType{Name: "image", MaxBytes: 10 << 20, Timeout: 30 * time.Second}
	HTML        = ResourceType{Name: "page", MaxBytes: 8 << 20, Timeout: 30 * time.Second}
	ProductPage = ResourceType{Name: "product page", MaxBytes: HTML.MaxBytes, Timeout: HTML.Timeout}
	// SmallFile is an ownership proof, a security.txt or a similar file.
	SmallFile = ResourceType{Name: "file", MaxBytes: 1 << 20, Timeout: 20 * time.Second}
	// Robots is the only type that is truncated at its limit instead of rejected (RFC 9309, section 2.5).
	Robots = ResourceType{Name: "robots.txt", MaxBytes: 512 << 10, Timeout: 20 * time.Second}
)

// Priority orders the requests that wait for the same site or rate limit group. A lower value is served first.
type Priority int

// PriorityProof precedes all others, because a waiter with a long request delay would block a proof in the site's queue.
const PriorityProof Priority = -1

// The other priorities, from highest to lowest.
const (
	PriorityInteractive Priority = iota
	PriorityCatalog
	PriorityAssessment
	PriorityDetails
)
