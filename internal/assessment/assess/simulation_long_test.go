//go:build long

package assess_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/sources"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/scheduler/schedulertest"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// simulateScheduler starts the due jobs once per interval while shouldContinue returns true.
func (f *fixture) simulateScheduler(interval time.Duration, shouldContinue func(*scheduler.Scheduler) bool) {
	simulator := schedulertest.NewSimulator(f, f.store, assess.NewJobType(f.Assessor))
	defer simulator.Wait()

	for shouldContinue(simulator.Scheduler) {
		simulator.StartDueJobs(f.Context())
		time.Sleep(interval)
	}
}

// summarizeSessions returns the day of each session in requests, and the maximum number of requests per session.
func summarizeSessions(requests fakeweb.Log, startedAt time.Time) (days []int, maxRequestCount int) {
	count := 0
	for i, request := range requests {
		if i == 0 || request.StartedAt.Sub(requests[i-1].StartedAt) > 10*time.Minute {
			days = append(days, int(request.StartedAt.Sub(startedAt)/day))
			count = 0
		}

		count++
		maxRequestCount = max(maxRequestCount, count)
	}

	return days, maxRequestCount
}

func makeDayRange(step, from, through int) (days []int) {
	for ; from <= through; from += step {
		days = append(days, from)
	}

	return days
}

func TestReassessmentScheduleAndRequestLimitFollowPolicy(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		const lastDay = 130
		startedAt := time.Now()
		youngShopDays := slices.Concat(makeDayRange(1, 0, 60), makeDayRange(7, 67, lastDay))
		nonShopDays := []int{0, 7, 30, 90}
		f.addShop("young.example", firstVATID)
		f.addShop("old.example", firstVATID)
		f.addShop("opted-out.example", firstVATID)
		closing := f.addShop("closing.example", firstVATID)
		opening := f.web.AddSite("opening.example", fakeweb.HTML(parkedHomeHTML))
		f.web.AddSite("parked.example", fakeweb.HTML(parkedHomeHTML))
		f.web.AddSite("choir.example", fakeweb.HTML(nonShopHomeHTML))
		f.web.AddSite("loop.example", fakeweb.Redirect("/again")).SetRobots("")
		f.addShop("disallowed.example", firstVATID).SetRobots("User-agent: Shopwren-Assess\nDisallow: /")
		redirecting := f.addShop("redirecting.example", firstVATID)

		for from, to := range map[string]string{"/impressum": "/a", "/a": "/b", "/b": "/c", "/favicon.ico": "/d", "/d": "/e"} {
			redirecting.Override(from, fakeweb.Redirect(to))
		}

		expected := map[string][]int{
			"young":       youngShopDays,
			"redirecting": youngShopDays,
			"old":         makeDayRange(7, 0, lastDay),
			"opted-out":   makeDayRange(1, 0, 19),
			"parked":      nonShopDays,
			"choir":       nonShopDays,
			"disallowed":  nonShopDays,
			"loop":        {0, 1, 7, 30, 90},
			"closing":     append(makeDayRange(1, 0, 20), 27, 50, 110),
			"opening":     slices.Concat([]int{0, 7}, makeDayRange(1, 30, 90), makeDayRange(7, 97, lastDay)),
			"late":        slices.Concat(makeDayRange(1, 14, 74), makeDayRange(7, 81, lastDay)),
		}

		registration := sources.Observation{Site: "old.example", Timestamp: startedAt.AddDate(-3, 0, 0), IsRegistration: true}
		_, err := f.IngestObservations(f.Context(), []sources.Observation{registration})
		f.requireNoError(err)
		f.ingestDomains("dead.example")

		for name := range expected {
			f.ingestDomains(name + ".example")
		}

		f.simulateScheduler(time.Hour, func(*scheduler.Scheduler) bool {
			switch time.Since(startedAt) {
			case 10 * day:
				f.addShop("late.example", secondVATID)
			case 20 * day:
				f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "opted-out.example", false))
				closing.SetHandler(fakeweb.HTML(parkedHomeHTML))
				opening.SetHandler(newShopPages("opening.example", secondVATID))
			}

			return time.Since(startedAt) <= lastDay*day
		})

		for name, days := range expected {
			got, maxRequestCount := summarizeSessions(f.web.Site(name+".example").Requests(), startedAt)
			f.assertEqual(name, got, days)

			if maxRequestCount > 4 {
				t.Errorf("%s: got a session of %d requests, expected at most 4", name, maxRequestCount)
			}
		}

		for _, name := range []string{"dead.example", "parked.example"} {
			report := f.getReport(name)
			f.assertEqual(name+": last assessment", report.AssessedAt.Sub(startedAt).Truncate(day), 90*day)
			f.assertEqual(name+": next assessment", report.Review.NextVisitAt, nil)
		}

		t.Logf("%d requests", len(f.web.Requests()))
	})
}

func TestSaturatedRateLimitGroupDoesNotStarveOtherJobs(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		const parkedCount = 2000
		sharedIP := fakeweb.WithIP("127.9.9.9")
		startedAt := time.Now()
		names := make([]string, parkedCount)

		for i := range names {
			names[i] = fmt.Sprintf("parked%d.example", i)
			f.web.AddSite(names[i], fakeweb.HTML(parkedHomeHTML), sharedIP)
		}

		f.ingestDomains(names...)
		f.addShop("elsewhere.example", firstVATID)
		f.addShop("requested.example", secondVATID, sharedIP)
		f.web.AddSite("priced.example", storefront.NewShopify(storefront.New(storefront.Info{}, storefront.NewNumberedProducts(3)...)), sharedIP)

		var background sync.WaitGroup
		defer background.Wait()

		background.Go(func() {
			time.Sleep(time.Minute)
			f.ingestDomains("elsewhere.example")
			backlog, err := f.GetBacklog(f.Context())
			f.requireNoError(err)
			f.assertEqual("over 90% are in the wait queue", backlog.WaitQueues[0].FirstVisitCount > parkedCount*9/10, true)
			f.assertCompletesWithin(6*time.Second, "on-demand assessment", func() { f.assessDomains("requested.example") })
			_, err = f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{{Name: "priced.example", StartURL: "https://priced.example/"}})
			f.requireNoError(err)

			f.assertCompletesWithin(9*time.Second, "catalog crawl", func() {
				crawler := &crawl.Crawler{Catalog: f.store.Catalog, OptOuts: f.store.Ownership, Leases: f.store.DB, Client: f.client}
				crawledShops, err := crawler.Crawl(f.Context(), "priced.example", crawl.Options{Priority: policy.PriorityCatalog})
				f.requireNoError(err)
				f.assertEqual("products", crawledShops[0].LastCrawl.ProductCount, 3)
			})
		})

		maxSessionCount := 0
		f.simulateScheduler(time.Second, func(scheduler *scheduler.Scheduler) bool {
			if time.Since(startedAt) > 2*time.Minute {
				maxSessionCount = max(maxSessionCount, scheduler.CountRunningJobs()["assessment"])
			}

			due, err := f.ListDueDomains(f.Context(), 1)
			f.requireNoError(err)

			return len(due) > 0
		})

		perSecond := float64(len(f.web.Requests())) / time.Since(startedAt).Seconds()
		t.Logf("%.2f requests per second, at most %d concurrent sessions", perSecond, maxSessionCount)
		f.assertEqual("request rate is just below the group's limit", 1.85 < perSecond && perSecond <= 2, true)
		f.assertEqual("at most 16 workers are occupied", maxSessionCount <= 16, true)

		assessedAt := f.getReport("elsewhere.example").AssessedAt
		f.assertEqual("shop in another group is assessed without delay", assessedAt.Sub(startedAt) <= time.Minute+2*time.Second, true)
	})
}

// assertCompletesWithin measures on the fake clock, which advances only while all goroutines wait.
func (f *fixture) assertCompletesWithin(maxRequestCount time.Duration, label string, work func()) {
	startedAt := time.Now()
	work()

	elapsed := time.Since(startedAt)
	f.Logf("%s took %s", label, elapsed)

	if elapsed > maxRequestCount {
		f.Errorf("%s took %s, expected at most %s", label, elapsed, maxRequestCount)
	}
}
