package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	// A platform refuses the crawler if this many of its shops do, and at least this share of those that responded.
	minRefusingShopCount = 3
	minRefusingShare     = 0.8

	statusShopifyRejection = 430
)

// StatusLog reads the outcomes of the crawler's requests.
type StatusLog interface {
	GetLastStatusesByShop(ctx context.Context, jobName string) (map[string]int, error)
}

// refusalCount counts the shops of one platform.
type refusalCount struct {
	responded, refused int
}

// NewPlatformCheck checks for platforms that refuse nearly all requests, which no single shop can remedy.
func (c *ShopChecks) NewPlatformCheck(client *fetch.Client) Check {
	return c.newCheck("platforms", func() Finding {
		var summaries []string
		for _, name := range slices.Sorted(maps.Keys(c.refusingPlatforms)) {
			count := c.refusingPlatforms[name]
			summaries = append(summaries, fmt.Sprintf("%s refuses the crawler at %d of %d shops", name, count.refused, count.responded))
		}

		if len(summaries) == 0 {
			return newPass("none refuses the crawler")
		}

		return newFailure(strings.Join(summaries, "; "), c.describeRegistration(client))
	})
}

// findRefusingPlatforms evaluates the last response of each shop.
func (c *ShopChecks) findRefusingPlatforms(ctx context.Context, shops []recrawl.ShopStatus) (map[string]refusalCount, error) {
	statusesByShop, err := c.statusLog.GetLastStatusesByShop(ctx, c.policy.Catalog.Name)
	if err != nil {
		return nil, err
	}

	countsByPlatform := map[string]refusalCount{}

	for _, shop := range shops {
		httpStatus, hasResponded := statusesByShop[shop.Name]
		if !hasResponded || shop.NextCrawlAt.IsZero() {
			continue
		}

		platformName := c.identifyPlatform(shop)

		count := countsByPlatform[platformName]
		count.responded++

		if httpStatus == http.StatusForbidden || httpStatus == http.StatusTooManyRequests || httpStatus == statusShopifyRejection {
			count.refused++
		}

		countsByPlatform[platformName] = count
	}

	maps.DeleteFunc(countsByPlatform, func(name string, count refusalCount) bool {
		return name == "" || count.refused < minRefusingShopCount || float64(count.refused) < minRefusingShare*float64(count.responded)
	})

	return countsByPlatform, nil
}

// identifyPlatform returns the shop's hosted platform, else its rate limit group, which is all that is known of a
// shop that never served a page.
func (c *ShopChecks) identifyPlatform(shop recrawl.ShopStatus) string {
	isHosted := slices.ContainsFunc(c.policy.Platforms, func(platform policy.HostedPlatform) bool {
		return platform.Name == shop.Platform
	})
	if isHosted {
		return shop.Platform
	}

	return shop.RateLimitGroup
}

// describeRegistration lists what the registration forms of Shopify and Cloudflare ask for.
func (c *ShopChecks) describeRegistration(client *fetch.Client) string {
	publicURL := c.settings.PublicURL
	if publicURL == "" {
		return "set public_url, without which the crawler cannot be registered with a platform, and run 'shopwren doctor' again"
	}

	details := []string{
		fmt.Sprintf("User-Agent %q", client.UserAgent(c.policy.Catalog)),
		"key directory " + publicURL + botauth.DirectoryPath,
		"documentation " + publicURL + "/bot",
		"IP addresses " + publicURL + "/bot/ip-ranges.json",
		"contact " + cmp.Or(c.settings.ContactEmail, "(not set)"),
	}

	signingAdvice := "until the key is registered, bot.sign = false may be refused less often"
	if !client.IsSigning() {
		signingAdvice = "once the key is registered, remove bot.sign = false"
	}

	return "register the crawler with the platform: " + strings.Join(details, ", ") + "; " + signingAdvice
}
