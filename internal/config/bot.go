package config

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// Bot configures the crawler's name and request rate.
type Bot struct {
	Name string `toml:"name"`
	// RequestDelay is the delay between two requests to a site. It must not be shorter than the crawl policy's minimum.
	RequestDelay Duration `toml:"pause"`
	// GroupRequestsPerSecond limits the requests to all sites that share an IP address or a hosted platform.
	GroupRequestsPerSecond float64 `toml:"shared_per_second"`
	// Sign may be turned off while the key is not registered, since a platform can treat an unknown key worse than none.
	Sign bool `toml:"sign"`

	Identity
}

// Identity is the published information by which site owners can verify the crawler and contact its operator.
type Identity struct {
	Operator       string              `toml:"operator"`
	PrivacyContact string              `toml:"privacy_contact"`
	AbuseContact   string              `toml:"abuse_contact"`
	IPRanges       []string            `toml:"addresses"`
	SignatureAgent botauth.AgentFormat `toml:"signature_agent"`
}

func newDefaultBot() Bot {
	defaultPolicy := policy.Default()

	return Bot{
		Name:                   "Shopwren",
		RequestDelay:           Duration{defaultPolicy.MinRequestDelay},
		GroupRequestsPerSecond: defaultPolicy.GroupRequestsPerSecond,
		Sign:                   true,
	}
}

// CrawlPolicy returns the default crawl policy with the operator's rate limits applied.
func (c *Config) CrawlPolicy() policy.CrawlPolicy {
	crawlPolicy := policy.Default()
	crawlPolicy.MinRequestDelay = max(crawlPolicy.MinRequestDelay, c.Bot.RequestDelay.Duration)
	crawlPolicy.GroupRequestsPerSecond = c.Bot.GroupRequestsPerSecond

	return crawlPolicy
}

// ParseIPRanges returns the configured source IP ranges of the crawler's requests.
func (i *Identity) ParseIPRanges() ([]netip.Prefix, error) {
	return parseIPRanges("bot.addresses", i.IPRanges)
}

// RFC 9309, section 2.2.1, allows no other characters in a product token.
var botNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]{1,39}$`)

func (b *Bot) validate() error {
	var errs errorList
	if !botNamePattern.MatchString(b.Name) {
		errs.addf("bot.name: %q must be 2 to 40 letters, hyphens or underscores, so that robots.txt can match it", b.Name)
	}

	minDelay := policy.Default().MinRequestDelay
	if b.RequestDelay.Duration < minDelay {
		errs.addf("bot.pause: %s is below the crawl policy's minimum of %s", b.RequestDelay, minDelay)
	}

	// The negated comparison also rejects NaN.
	if !(b.GroupRequestsPerSecond > 0) {
		errs.addf("bot.shared_per_second must be above 0, got %v", b.GroupRequestsPerSecond)
	}

	errs.add(b.validateIdentity())

	return errs.join()
}

func (i *Identity) validateIdentity() error {
	var errs errorList

	_, err := i.ParseIPRanges()
	errs.add(err)

	i.SignatureAgent = botauth.AgentFormat(strings.ToLower(string(i.SignatureAgent)))
	if _, err := botauth.NewAgent("", i.SignatureAgent); err != nil {
		errs.addf("bot.signature_agent: %w", err)
	}

	errs.add(validateEmail("bot.privacy_contact", i.PrivacyContact))
	errs.add(validateEmail("bot.abuse_contact", i.AbuseContact))

	return errs.join()
}
