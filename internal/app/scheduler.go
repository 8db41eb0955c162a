package app

import (
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/statistics"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// ListJobTypes returns the scheduled jobs of all products.
func (a *App) ListJobTypes() []scheduler.JobType {
	return []scheduler.JobType{
		a.CrawlSchedule.NewJobType(a.Crawler, a.Logger),
		a.CrawlSchedule.NewRequestJobType(a.Crawler, a.Logger),
		assess.NewJobType(a.Assessor),
		check.NewJobType(a.newSiteMonitor()),
		detailcrawl.NewJobType(a.DetailCrawler, a.Store.Catalog, a.Logger),
	}
}

func (a *App) listPeriodicTasks() []scheduler.PeriodicTask {
	alerts := a.NewAlertService()

	tasks := []scheduler.PeriodicTask{
		{
			Name:       "derive",
			Interval:   time.Second,
			PerProcess: true,
			Consumers:  []string{enrich.ConsumerName, match.ConsumerName},
			Run:        a.UpdateDerivedData,
		},
		{
			Name:       "alerts",
			Interval:   2 * time.Second,
			PerProcess: true,
			Consumers:  []string{alert.ConsumerName},
			MayBeDue:   scheduler.NewDuePredicate(schedulerstore.WorkAlertEvents),
			Run:        alerts.ProcessChanges,
		},
		{
			Name:       "outbox",
			Interval:   time.Second,
			PerProcess: true,
			MayBeDue:   scheduler.NewDuePredicate(schedulerstore.WorkMessages),
			Run:        a.Outbox.DeliverPending,
		},
		{Name: "clicks", Interval: 5 * time.Second, PerProcess: true, Run: a.Clicks.Flush},
		{Name: "statistics", Interval: statistics.RefreshInterval, Run: a.Statistics.Refresh},
		{Name: "digests", Interval: time.Hour, Run: alerts.EnqueueDigests},
		{Name: "alert-retention", Interval: time.Hour, Run: alerts.PruneExpired},
		{Name: "outbox-retention", Interval: time.Hour, Run: a.Outbox.PruneExpired},
		{Name: "thumbnails", Interval: time.Hour, Run: a.DetailCrawler.PruneThumbnails},
		{Name: "owners", Interval: time.Hour, Run: a.NewOwnershipService().PruneExpired},
		{Name: "coupons", Interval: time.Hour, Run: a.Coupons.PruneExpired},
		{Name: "removed-shops", Interval: time.Hour, Run: a.purgeRemovedShops},
		{Name: "retention", Interval: time.Hour, Run: a.pruneLogs},
		{Name: "deleted-content", Interval: time.Hour, Run: a.Store.DB.PurgeDeletedContent},
	}

	return append(tasks, assess.NewPeriodicTasks(a.Assessor, a.Config, a.Logger)...)
}

// newScheduler returns this process's scheduler. With interactiveOnly it runs only periodic tasks and interactive jobs.
func (a *App) newScheduler(interactiveOnly bool) *scheduler.Scheduler {
	if !interactiveOnly && !a.Config.CanCrawl() {
		// Every crawl would be refused, and the resulting backoff would outlast the corrected configuration.
		a.Logger.Warn("crawling is disabled without a contact for site owners: restart with --contact EMAIL")
		interactiveOnly = true
	}

	return scheduler.New(a.Store.Scheduler, a.Store.DB, a.Logger, scheduler.Options{
		JobTypes:        a.ListJobTypes(),
		PeriodicTasks:   a.listPeriodicTasks(),
		InteractiveOnly: interactiveOnly,
	})
}
