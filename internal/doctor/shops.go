package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// maxGroupUtilization is the share of a rate limit group's capacity above which catalog crawls cause a warning.
const maxGroupUtilization = 0.8

// ShopChecks creates the checks that inspect every shop. They share one load of the shop statuses.
type ShopChecks struct {
	schedule  *recrawl.Schedule
	settings  *config.Config
	policy    policy.CrawlPolicy
	statusLog StatusLog

	statuses          []recrawl.ShopStatus
	refusingPlatforms map[string]refusalCount
}

// NewShopChecks returns a ShopChecks that loads the statuses when its first check runs.
func NewShopChecks(schedule *recrawl.Schedule, statusLog StatusLog, settings *config.Config) *ShopChecks {
	return &ShopChecks{schedule: schedule, settings: settings, policy: settings.CrawlPolicy(), statusLog: statusLog}
}

// NewFailingCheck checks for shops whose last crawl failed.
func (c *ShopChecks) NewFailingCheck() Check { return c.newCheck("shops", c.evaluateFailures) }

// NewMarketCheck checks for markets that their shop does not serve.
func (c *ShopChecks) NewMarketCheck() Check { return c.newCheck("markets", c.evaluateMarkets) }

// NewLateCheck checks for overdue crawls.
func (c *ShopChecks) NewLateCheck() Check { return c.newCheck("late shops", c.evaluateLateness) }

// NewIntervalCheck compares each configured crawl interval with the achieved one.
func (c *ShopChecks) NewIntervalCheck() Check { return c.newCheck("intervals", c.evaluateIntervals) }

// NewRateLimitCheck checks that each rate limit group has capacity for its shops, based on their last crawls.
func (c *ShopChecks) NewRateLimitCheck() Check { return c.newCheck("budgets", c.evaluateRateLimits) }

func (c *ShopChecks) newCheck(name string, evaluate func() Finding) Check {
	return Check{Name: name, Run: func(ctx context.Context) (Finding, error) {
		if err := c.loadStatuses(ctx); err != nil {
			return Finding{}, err
		}

		return evaluate(), nil
	}}
}

func (c *ShopChecks) loadStatuses(ctx context.Context) error {
	if c.statuses != nil {
		return nil
	}

	statuses, err := c.schedule.ListShopStatuses(ctx)
	if err != nil {
		return err
	}

	c.refusingPlatforms, err = c.findRefusingPlatforms(ctx, statuses)
	if err != nil {
		return err
	}

	c.statuses = statuses

	return nil
}

// formatMatchingNames returns the names of the shops that match, or an empty string if there are none.
// It omits the shops of a refusing platform, which the platform check reports once.
func (c *ShopChecks) formatMatchingNames(matches func(recrawl.ShopStatus) bool) string {
	var names []string

	for _, status := range c.statuses {
		_, isRefused := c.refusingPlatforms[c.identifyPlatform(status)]
		if !isRefused && matches(status) {
			names = append(names, status.Name)
		}
	}

	return joinFirst(names, ", ")
}

func (c *ShopChecks) evaluateFailures() Finding {
	if len(c.statuses) == 0 {
		return newWarning("there are none yet", "add some with 'shopwren add SHOP…'")
	}

	failingNames := c.formatMatchingNames(func(status recrawl.ShopStatus) bool {
		return !status.NextCrawlAt.IsZero() && slices.ContainsFunc(status.ListActiveMarkets(), func(market *model.Shop) bool {
			return market.FailureCount > 0 && market.UnlistedReason != model.UnlistedUnserved
		})
	})
	if failingNames != "" {
		return newWarning("the last crawl stored no prices for "+failingNames, "'shopwren shops' shows the cause and the remedy")
	}

	if len(c.refusingPlatforms) > 0 {
		return newPass("%d in total, and none is failing for a reason of its own", len(c.statuses))
	}

	return newPass("%d in total, and none is failing", len(c.statuses))
}

func (c *ShopChecks) evaluateMarkets() Finding {
	var unserved []string

	for _, status := range c.statuses {
		for _, market := range status.ListActiveMarkets() {
			if market.UnlistedReason == model.UnlistedUnserved {
				unserved = append(unserved, market.Market+" at "+market.Name)
			}
		}
	}

	if len(unserved) > 0 {
		return newWarning("the shop does not serve "+joinFirst(unserved, ", "),
			"'shopwren shops' shows why; add the shop with the URL of that market's storefront, or drop the market with 'shopwren set --market'")
	}

	return newPass("none was found unserved")
}

func (c *ShopChecks) evaluateLateness() Finding {
	lateNames := c.formatMatchingNames(func(status recrawl.ShopStatus) bool { return status.State == recrawl.StateLate })
	if lateNames != "" {
		return newFailure("crawls are overdue for "+lateNames,
			"fix what 'scheduler' and 'budgets' report; if both pass, add a machine with 'shopwren work'")
	}

	return newPass("none")
}

func (c *ShopChecks) evaluateIntervals() Finding {
	achievedByConfigured := map[time.Duration][]time.Duration{}

	for _, status := range c.statuses {
		if status.MeanInterval > 0 && !status.NextCrawlAt.IsZero() {
			achievedByConfigured[status.Interval] = append(achievedByConfigured[status.Interval], status.MeanInterval)
		}
	}

	var summaries []string

	for _, configured := range slices.Sorted(maps.Keys(achievedByConfigured)) {
		achieved := achievedByConfigured[configured]
		slices.Sort(achieved)

		median := achieved[len(achieved)/2]
		summary := fmt.Sprintf("set %s, median achieved %s", locale.FormatDuration(configured), locale.FormatDuration(median))
		summaries = append(summaries, summary)
	}

	message := cmp.Or(strings.Join(summaries, "; "), "no shop had two successful crawls in the last seven days")

	slowNames := c.formatMatchingNames(recrawl.ShopStatus.IsSlow)
	if slowNames != "" {
		return newWarning(message+"; over 10% slower than set: "+slowNames,
			"an outage in the last seven days would explain it; otherwise see 'budgets', or set a longer interval")
	}

	return newPass("%s", message)
}

func (c *ShopChecks) evaluateRateLimits() Finding {
	capacity := c.settings.Bot.GroupRequestsPerSecond
	utilizationByGroup := map[string]float64{}
	busiestGroup := ""

	for _, status := range c.statuses {
		group := status.RateLimitGroup
		if group == "" || status.NextCrawlAt.IsZero() {
			continue
		}

		requestsPerSecond := float64(status.SummarizeLastCrawls().RequestCount) / status.Interval.Seconds()
		utilizationByGroup[group] += requestsPerSecond / capacity

		if utilizationByGroup[group] > utilizationByGroup[busiestGroup] {
			busiestGroup = group
		}
	}

	if busiestGroup == "" {
		return newPass("no rate limit group was used recently")
	}

	const format = "the busiest rate limit group is %s: catalog crawls need %.0f%% of its %g requests per second"

	utilization := utilizationByGroup[busiestGroup]
	message := fmt.Sprintf(format, busiestGroup, 100*utilization, capacity)

	if utilization > maxGroupUtilization {
		return newWarning(message,
			"set longer intervals, or raise bot.shared_per_second if the platform allows it; all machines share this limit")
	}

	return newPass("%s", message)
}
