package app

import (
	"context"
	"errors"
	"time"
)

const (
	// changeLogRetention is also how long a process can be stopped without having to rebuild its search index.
	changeLogRetention = 7 * 24 * time.Hour
	// dailyPruneQuota is the stored name of the quota that limits PruneExpiredDaily.
	dailyPruneQuota = "tidying"
)

// pruneLogs deletes expired entries from each log. An error in one log does not affect the others.
func (a *App) pruneLogs(ctx context.Context) error {
	now := a.Store.DB.Now()
	retention := a.Config.Retention

	crawlsErr := a.Store.Catalog.PruneCrawls(ctx, now.Add(-retention.Crawls.Duration))
	requestsErr := a.Store.Crawler.PruneRequests(ctx, now.Add(-retention.Requests.Duration))
	checksErr := a.Store.SiteCheck.PruneChecks(ctx, now.Add(-retention.Checks.Duration))
	clicksErr := a.Store.Catalog.PruneClicks(ctx, now.Add(-retention.Clicks.Duration))
	changesErr := a.Store.DB.PruneChanges(ctx, now.Add(-changeLogRetention))
	auditErr := a.Audit.PruneExpired(ctx)
	formsErr := a.Store.Form.PruneSubmissions(ctx)

	return errors.Join(crawlsErr, requestsErr, checksErr, clicksErr, changesErr, auditErr, formsErr)
}

func (a *App) purgeRemovedShops(ctx context.Context) error {
	return a.Shops.PurgeExpired(ctx, a.Store.DB.Now())
}

// PruneExpiredDaily deletes expired data in installations that run no scheduler. It runs at most once in 24 hours.
func (a *App) PruneExpiredDaily(ctx context.Context) error {
	retryAfter, err := a.Store.Ownership.ConsumeSiteQuota(ctx, "", dailyPruneQuota, 1, 24*time.Hour)
	if err != nil || retryAfter > 0 {
		return err
	}

	var errs []error

	for _, prune := range []func(context.Context) error{
		a.pruneLogs,
		a.purgeRemovedShops,
		a.Coupons.PruneExpired,
		a.NewOwnershipService().PruneExpired,
		a.Assessor.PruneExpired,
		a.NewAlertService().PruneExpired,
		a.Outbox.PruneExpired,
	} {
		errs = append(errs, prune(ctx))
	}

	return errors.Join(errs...)
}
