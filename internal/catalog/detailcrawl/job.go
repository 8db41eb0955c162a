package detailcrawl

import (
	"context"
	"log/slog"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// maxScheduledCrawls keeps the combined request rate below the rate limit of a hosted platform.
const maxScheduledCrawls = 6

// DueShopStore lists the shops whose detail crawl is due.
type DueShopStore interface {
	ListShopsDueForDetailCrawl(ctx context.Context, limit int) ([]string, error)
}

// NewJobType returns the scheduler job that fetches product pages and images.
func NewJobType(crawler *Crawler, store DueShopStore, logger *slog.Logger) scheduler.JobType {
	runCrawl := func(ctx context.Context, shopName string) error {
		result, err := crawler.Crawl(ctx, shopName, Options{Scheduled: true})
		if err != nil {
			return err
		}

		if result != (Result{}) {
			logger.Info("detail crawl finished",
				"shop", shopName,
				"pages", result.PageCount,
				"images", result.ImageCount,
				"skipped", result.SkippedCount,
				"remaining", result.RemainingCount,
				"requests", result.RequestCount,
				"reason", result.Reason)
		}

		return nil
	}

	return scheduler.JobType{
		Name:           "details",
		Priority:       policy.PriorityDetails,
		MaxConcurrency: maxScheduledCrawls,
		MayBeDue:       scheduler.NewDuePredicate(schedulerstore.WorkDetailCrawls),
		ListDue:        store.ListShopsDueForDetailCrawl,
		Run:            runCrawl,
	}
}
