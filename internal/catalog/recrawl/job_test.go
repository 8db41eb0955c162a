package recrawl_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestNewShopIsCrawledImmediatelyThenAtShortestInterval(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.runFor(dispatchInterval)
		f.addShopifyShop("slow.test", "coffee")
		f.addShopifyShop("both.test", "coffee", "whey")
		f.runFor(dispatchInterval)
		f.assertShopState("slow.test", recrawl.StateHealthy, 1)
		f.runFor(13 * time.Hour)
		f.assertShopState("slow.test", recrawl.StateHealthy, 1)
		f.assertShopState("both.test", recrawl.StateHealthy, 3)

		status := f.getShopStatus("both.test")
		if status.MeanInterval < 4*time.Hour || status.IsSlow() {
			t.Errorf("got mean interval %s, expected at least 4h and not slow", status.MeanInterval)
		}
	})
}

func TestManualCrawlPostponesScheduledCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShopifyShop("a.test")
		f.runFor(4 * time.Hour)
		_, err := f.crawler.Crawl(f.Context(), "a.test", crawl.Options{})
		f.requireNoError(err)
		f.runFor(4 * time.Hour)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)
	})
}

func TestDowntimeIsFollowedByOneCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShopifyShop("a.test")
		f.runFor(dispatchInterval)
		f.stopScheduler()
		time.Sleep(3 * day)
		f.assertShopState("a.test", recrawl.StateLate, 1)
		f.startScheduler()
		f.runFor(4 * time.Hour)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)

		if !f.getShopStatus("a.test").IsSlow() {
			t.Error("IsSlow() = false after three days of downtime, expected true")
		}
	})
}

func TestShorterConfiguredIntervalAppliesAfterRestart(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShopifyShop("a.test", "coffee")
		f.runFor(2 * time.Hour)
		f.stopScheduler()
		f.settings.Collections[0].Interval = config.Duration{Duration: time.Hour}
		f.startScheduler()
		f.runFor(dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)
	})
}

func TestFailingShopBacksOffAndRecovers(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShopifyShop("a.test")
		site.SetDown(true)
		f.runFor(2 * day)
		crawls := f.assertShopState("a.test", recrawl.StateFailing, 8)

		for i := range len(crawls) - 2 {
			laterDelay := crawls[i].StartedAt.Sub(crawls[i+1].StartedAt)
			earlierDelay := crawls[i+1].StartedAt.Sub(crawls[i+2].StartedAt)

			if laterDelay <= earlierDelay {
				t.Errorf("got retry delay %s after %s, expected an increase", laterDelay, earlierDelay)
			}
		}

		site.ClearFailures()
		f.runFor(time.Until(f.getShopStatus("a.test").NextCrawlAt) + time.Hour)
		f.assertShopState("a.test", recrawl.StateHealthy, 9)
	})
}

func TestTemporarilyRedirectedShopIsRetriedWithoutAdviceToRemoveIt(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShopifyShop("a.test")
		site.Override("/", fakeweb.WithHeader("Location", "https://status.test/", fakeweb.Status(http.StatusFound)))
		f.runFor(2 * day)
		f.assertShopState("a.test", recrawl.StateFailing, 8)

		if advice := f.getShopStatus("a.test").Advice; !strings.Contains(advice, "retried automatically") {
			t.Errorf("got advice %q, expected an automatic retry", advice)
		}
	})
}

func TestRetryAfterPostponesNextCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShopifyShop("a.test").OverrideNext(1, fakeweb.Throttle("18000"))
		f.runFor(5 * time.Hour)
		f.assertShopState("a.test", recrawl.StateFailing, 1)
		f.runFor(2 * dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)
	})
}

func TestRetryAfterOfCatalogHostPostponesNextCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		_, backend := newShopifyStorefront(1)
		host := model.CatalogHost{Name: "backend.test", Origin: "https://backend.test"}

		f.addShopifyShop("a.test")
		f.web.AddSite("backend.test", backend).OverrideNext(1, fakeweb.Throttle("18000"))
		f.requireNoError(f.store.Catalog.SetCatalogHost(f.Context(), "a.test", host))

		f.runFor(5 * time.Hour)
		f.assertShopState("a.test", recrawl.StateFailing, 1)
		f.runFor(2 * dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)
	})
}

func TestQuarantinedAndPartialCrawlsAreRetriedEarly(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shop, handler := newShopifyStorefront(6)
		f.registerShop("a.test")
		site := f.web.AddSite("a.test", handler)
		site.OverrideTimes("/products.json?page=2", 1, fakeweb.Status(http.StatusBadGateway))
		f.runFor(dispatchInterval)
		f.assertShopState("a.test", recrawl.StatePartial, 1)
		f.runFor(2 * dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)

		for id := range int64(6) {
			shop.SetPrice(id+1, (id+1)*300, 0)
		}

		time.Sleep(time.Until(f.getShopStatus("a.test").NextCrawlAt))
		f.runFor(dispatchInterval)
		f.assertShopState("a.test", recrawl.StateQuarantined, 3)
		f.runFor(2 * dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 4)
	})
}

func TestReachingPageLimitIsNotFailure(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.crawler.Client = fetchtest.NewClient(f, f.store, f.web, func(options *fetch.Options) {
			options.Policy.Catalog.MaxDailyProductPages = 20
		})

		f.registerShop("a.test")
		f.web.AddSite("a.test", storefront.NewPlain(storefront.New(storefront.Info{}, storefront.NewNumberedProducts(12)...)))
		f.runFor(4 * time.Hour)

		lastCrawl := f.assertShopState("a.test", recrawl.StateHealthy, 1)[0]
		if lastCrawl.Outcome != model.CrawlPartial {
			t.Errorf("got %+v, expected a partial crawl", lastCrawl)
		}
	})
}

func TestBlockedAndMovedShopsUseLongerIntervals(t *testing.T) {
	withFixture(t, func(f *fixture) {
		blocked := f.addShopifyShop("blocked.test")
		blocked.SetRobots("User-agent: *\nDisallow: /")
		f.addShopifyShop("new.test", "coffee")
		f.addShopifyShop("old.test").SetHandler(fakeweb.RedirectToOrigin("https://new.test"))
		f.runFor(18 * time.Hour)
		f.assertShopState("blocked.test", recrawl.ShopState(model.UnlistedBlocked), 1)
		blocked.SetRobots("")
		f.runFor(2 * day)
		f.assertShopState("old.test", recrawl.ShopState(model.UnlistedMoved), 1)

		if state := f.getShopStatus("blocked.test").State; state != recrawl.StateHealthy {
			t.Errorf("got state %s, expected the unblocked shop to be healthy", state)
		}
	})
}

func TestPauseIntervalAndRequestDelayApplyWithoutRestart(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShopifyShop("a.test")
		updateSettings := func(update shops.SettingsUpdate) {
			f.requireNoError(shops.NewService(f.store.Catalog, f.store.Crawler, &config.Config{}, audit.New(f.store.Audit, nil)).UpdateSettings(f.Context(), "a.test", update))
		}

		f.dispatchJobs()
		time.Sleep(1500 * time.Millisecond)
		updateSettings(shops.SettingsUpdate{Paused: new(true)})
		requestCount := len(site.Requests())
		f.runFor(day)
		f.assertShopState("a.test", recrawl.StatePaused, 0)

		if len(site.Requests()) != requestCount {
			t.Errorf("got requests after the pause: %v", site.Requests().Targets())
		}

		updateSettings(shops.SettingsUpdate{Paused: new(false), Interval: new(2 * day), RequestDelay: new(20 * time.Second)})
		f.runFor(day)
		f.assertShopState("a.test", recrawl.StateHealthy, 1)

		requests := site.Requests()
		delay := requests[len(requests)-1].StartedAt.Sub(requests[len(requests)-2].EndedAt)

		if delay < 20*time.Second {
			t.Errorf("got request delay %s, expected at least 20s", delay)
		}

		updateSettings(shops.SettingsUpdate{Interval: new(time.Duration(0))})
		f.runFor(dispatchInterval)
		f.assertShopState("a.test", recrawl.StateHealthy, 2)
	})
}

func TestSaturatedRateLimitGroupDoesNotStarveOtherShops(t *testing.T) {
	withFixture(t, func(f *fixture) {
		_, err := f.simulator.ListDueJobs(f.Context())
		f.requireNoError(err)

		var dueCrawls []catalogstore.ScheduledCrawl
		for i := range 2 * crawl.MaxConcurrency {
			name := fmt.Sprintf("s%d.test", i)
			f.registerShop(name)
			dueCrawls = append(dueCrawls, catalogstore.ScheduledCrawl{Shop: name, DueAt: time.Now().Add(-time.Hour), RateLimitGroup: "saturated"})
		}

		dueCrawls[len(dueCrawls)-1] = catalogstore.ScheduledCrawl{Shop: dueCrawls[len(dueCrawls)-1].Shop, DueAt: time.Now(), RateLimitGroup: "own"}
		jobType := f.simulator.JobTypes()[0]
		for range 2 { // ListDue also schedules the new shops.
			_, err = jobType.ListDue(f.Context(), 1)
			f.requireNoError(err)
		}

		f.requireNoError(f.store.Catalog.ScheduleCrawls(f.Context(), dueCrawls))
		names, err := jobType.ListDue(f.Context(), jobType.MaxConcurrency)
		f.requireNoError(err)

		if !slices.Contains(names, dueCrawls[len(dueCrawls)-1].Shop) {
			t.Errorf("the saturated group occupies all %d workers", len(names))
		}
	})
}

func TestScheduleIsLeftToAnotherProcessUntilItStops(t *testing.T) {
	withFixture(t, func(f *fixture) {
		logger := slog.New(slog.DiscardHandler)
		first := f.newSchedule().NewJobType(f.crawler, logger)
		second := f.newSchedule().NewJobType(f.crawler, logger)

		assertDueShops := func(jobType scheduler.JobType, expected ...string) {
			f.Helper()

			if actual, err := jobType.ListDue(f.Context(), 10); err != nil || !slices.Equal(actual, expected) {
				f.Errorf("got due shops %q and error %v, expected %q", actual, err, expected)
			}
		}

		assertDueShops(first)
		assertDueShops(second)

		f.registerShop("a.test")
		assertDueShops(first, "a.test")

		f.registerShop("b.test")
		assertDueShops(second, "a.test")
		assertDueShops(second, "a.test", "b.test")
	})
}
