package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestRequestDelayAppliesAcrossHostsAndProcesses(t *testing.T) {
	withFixture(t, func(f *fixture) {
		hosts := []string{"a.example", "blog.a.example", "cdn.a.example"}
		clients := []*fetch.Client{f.client, f.newClient()}

		for _, host := range hosts {
			f.addShop(host).Override("/slow", newSlowHandler(2))
		}

		runParallel(6, func(i int) {
			host := hosts[i%len(hosts)]
			session := f.openInteractiveSession(clients[i%len(clients)], defaultPolicy.Catalog, host)
			session.mustGet("https://" + host + "/slow")
			session.mustGet("https://" + host + "/fast")
		})

		requests := f.web.Requests()
		if requests.CountPath("/slow") != 6 || requests.CountPath("/fast") != 6 {
			f.Errorf("got requests %q, expected 6 each for /slow and /fast", requests.Targets())
		}
	})
}

func TestRequestDelayAppliesAcrossStoreHandlesOnLoopback(t *testing.T) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		const requestDelay = 100 * time.Millisecond

		web := startLoopbackWeb(t)
		web.AddSite("a.example", fakeweb.Text("\n"))

		setRequestDelay := func(options *fetch.Options) { options.Policy.MinRequestDelay = requestDelay }

		clients := make([]*fetch.Client, 2)
		for i := range clients {
			clients[i] = fetchtest.NewClient(t, database.Open(t), web, fetchtest.DisableRateLimits, setRequestDelay)
		}

		runParallel(len(clients), func(i int) {
			session := clients[i].OpenSession(defaultPolicy.Catalog, "a.example", fetch.SessionOptions{})
			defer session.Close()

			for range 4 {
				if _, err := session.Get(t.Context(), mustParseURL("https://a.example/page"), policy.HTML); err != nil {
					t.Error(err)
				}
			}
		})

		requests := web.Requests()
		if requests.CountPath("/page") != 8 {
			t.Errorf("got requests %q, expected 8 for /page", requests.Targets())
		}

		for _, violation := range requests.FindViolations(requestDelay) {
			t.Error(violation)
		}
	})
}

func TestAbortedRequestExtendsNextDelay(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/large", fakeweb.Text(strings.Repeat("a", 2*int(policy.SmallFile.MaxBytes))))

		session := f.openSession(defaultPolicy.Check, "a.example")
		if err := session.tryGet("https://a.example/large", policy.SmallFile); fetch.GetFailureCause(err) != fetch.BodyTooLarge {
			f.Fatalf("got %v, expected BodyTooLarge", err)
		}

		session.mustGet("https://a.example/next")
		f.assertLastDelay(site.Requests(), 2*time.Second)

		session.mustGet("https://a.example/last")
		f.assertLastDelay(site.Requests(), time.Second)
	})
}

func TestCrawlDelay(t *testing.T) {
	withFixture(t, func(f *fixture) {
		atLimitSite := f.addShop("a.example")
		atLimitSite.SetRobots("User-agent: *\nCrawl-delay: 300\nDisallow:\nUser-agent: Shopwren\nDisallow: /x")

		f.openSession(defaultPolicy.Catalog, "a.example").mustGet("https://a.example/")
		f.assertLastDelay(atLimitSite.Requests(), 300*time.Second)

		// The Crawl-delay also applies to the next request to another host of the site.
		f.addShop("blog.a.example")
		_, err := f.openSession(defaultPolicy.Check, "blog.a.example").GetRobots(f.Context(), mustParseURL("https://blog.a.example"))
		f.requireNoError(err)
		f.assertLastDelay(f.web.Requests(), 300*time.Second)

		overLimitSite := f.addShop("b.example")
		overLimitSite.SetRobots("User-agent: *\nCrawl-delay: 301")

		f.openSession(defaultPolicy.Catalog, "b.example").assertRefused("https://b.example/", fetch.CrawlDelayTooLong)
		f.assertRequestTargets(overLimitSite, "/robots.txt")
	})
}

func TestDelayOverrideAppliesToNextRequest(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		session := f.openInteractiveSession(f.client, defaultPolicy.Catalog, "a.example")

		for _, step := range []struct {
			source          crawlerstore.RequestDelaySource
			delay, expected time.Duration
		}{
			{crawlerstore.RequestDelayByOwner, 3 * time.Second, 3 * time.Second},
			{crawlerstore.RequestDelayByOwner, 20 * time.Second, 20 * time.Second},
			{crawlerstore.RequestDelayByOperator, 10 * time.Second, 20 * time.Second},
			{crawlerstore.RequestDelayByOwner, 0, 10 * time.Second},
		} {
			f.requireNoError(f.store.Crawler.SetRequestDelay(f.Context(), "a.example", step.source, step.delay))

			session.mustGet("https://a.example/")
			f.assertLastDelay(site.Requests(), step.expected)
		}
	})
}

func TestSlowBodyHoldsPermitWithoutBlockingOtherSites(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/slow", newSlowHandler(80))
		otherSite := f.addShop("b.example")

		rawURLs := []string{"https://a.example/slow", "https://a.example/next", "https://b.example/"}

		runParallel(len(rawURLs), func(i int) {
			time.Sleep(time.Duration(i) * 3 * time.Second)

			session := f.openInteractiveSession(f.newClient(), defaultPolicy.Catalog, mustParseURL(rawURLs[i]).Host)
			f.requireNoError(session.tryGet(rawURLs[i], policy.CatalogPage))
		})

		f.assertLastDelay(site.Requests(), time.Second)
		f.assertLastDelay(otherSite.Requests(), time.Second)
	})
}

func TestCanceledRequestReleasesPermit(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/hang", fakeweb.Hang())

		ctx, cancel := context.WithTimeout(f.Context(), 5*time.Second)
		defer cancel()

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		if _, err := session.Get(ctx, mustParseURL("https://a.example/hang"), policy.HTML); !errors.Is(err, context.DeadlineExceeded) {
			f.Errorf("got %v, expected %v", err, context.DeadlineExceeded)
		}

		canceledAt := time.Now()
		f.openSession(defaultPolicy.Catalog, "a.example").mustGet("https://a.example/")

		delay := site.Requests()[2].StartedAt.Sub(canceledAt)
		if delay < 2*time.Second || delay > 3*time.Second {
			f.Errorf("got a delay of %v after the cancellation, expected 2s to 3s", delay)
		}
	})
}

// To other processes, a closed database handle looks like a killed process or one that lost its database.
func TestPermitRenewalFailureAbortsRequestAndPermitExpires(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const maxBlockedDuration = crawlerstore.PermitTTL + 2*time.Second

		database := storetest.NewSQLite(t)
		f := newFixture(t, database)
		f.addShop("a.example").Override("/slow", newSlowHandler(80))

		failingStore := database.Open(t)
		failingSession := f.openInteractiveSession(fetchtest.NewClient(t, failingStore, f.web), defaultPolicy.Catalog, "a.example")

		var slowRequest sync.WaitGroup
		slowRequest.Go(func() {
			if err := failingSession.tryGet("https://a.example/slow", policy.CatalogPage); err == nil {
				t.Error("got no error, expected the request to be aborted before its permit expired")
			}
		})

		time.Sleep(8 * time.Second)
		f.requireNoError(failingStore.DB.Close())

		closedAt := time.Now()
		f.openInteractiveSession(f.client, defaultPolicy.Catalog, "a.example").mustGet("https://a.example/next")

		blockedDuration := time.Since(closedAt)
		if blockedDuration > maxBlockedDuration {
			t.Errorf("site was blocked for %v, expected at most %v", blockedDuration, maxBlockedDuration)
		}

		slowRequest.Wait()
		f.assertNoViolations()
	})
}

func TestLostLeasePreventsRequests(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")

		lease, err := f.store.DB.AcquireLease(f.Context(), "a.example", "Catalog")
		f.requireNoError(err)

		session := f.openSessionWith(f.client, defaultPolicy.Catalog, "a.example", fetch.SessionOptions{Lease: lease})
		session.mustGet("https://a.example/1")

		time.Sleep(db.LeaseTTL + time.Second)

		_, err = f.store.DB.AcquireLease(f.Context(), "a.example", "Catalog")
		f.requireNoError(err)

		if err := session.tryGet("https://a.example/2", policy.HTML); !errors.Is(err, db.ErrLeaseLost) {
			f.Errorf("got %v, expected %v", err, db.ErrLeaseLost)
		}

		f.assertRequestTargets(site, "/robots.txt", "/1")
	})
}

func TestInteractiveRequestHasPriorityPerSite(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")

		runParallel(4, func(i int) {
			path := "/catalog"
			priority := policy.PriorityCatalog

			if i == 0 {
				time.Sleep(5500 * time.Millisecond)

				path = "/interactive"
				priority = policy.PriorityInteractive
			}

			session := f.openSessionWith(f.newClient(), defaultPolicy.Catalog, "a.example", fetch.SessionOptions{Priority: priority})
			for range 5 {
				session.mustGet("https://a.example" + path)
			}
		})

		requests := site.Requests()
		if slices.Index(requests.Targets(), "/interactive") != 6 || requests[6:11].CountPath("/interactive") != 5 {
			f.Errorf("got requests %q, expected /interactive at indexes 6 to 10", requests.Targets())
		}
	})
}

// assertRequestInterval checks that requests start at least interval apart, and on average at most 10% more.
func (f *fixture) assertRequestInterval(requests fakeweb.Log, interval time.Duration) {
	f.Helper()

	for i := 1; i < len(requests); i++ {
		got := requests[i].StartedAt.Sub(requests[i-1].StartedAt)
		if got < interval {
			f.Fatalf("%s started %v after %s, expected at least %v", requests[i].URL(), got, requests[i-1].URL(), interval)
		}
	}

	elapsed := requests[len(requests)-1].StartedAt.Sub(requests[0].StartedAt)

	maxElapsed := time.Duration(len(requests)) * interval * 11 / 10
	if elapsed > maxElapsed {
		f.Errorf("%d requests took %v, expected at most %v", len(requests), elapsed, maxElapsed)
	}
}

func TestSitesOnOneIPShareRateLimitGroup(t *testing.T) {
	withFixture(t, func(f *fixture) {
		sites := f.addShops(10, fakeweb.WithIP("127.1.0.1"))
		f.fetchHomePages(sites, f.client, f.newClient())
		f.assertRequestInterval(f.web.Requests(), time.Second/2)
	})
}

func TestHostedPlatformIsIdentifiedByIPRangeNotHeader(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const maxUngroupedDuration = 1100 * time.Millisecond

		platform := policy.HostedPlatform{
			Name:              "hosted",
			IPRanges:          []netip.Prefix{netip.MustParsePrefix("127.2.0.0/16")},
			RequestsPerSecond: 4,
		}

		client := f.newClient(func(options *fetch.Options) {
			options.Policy.Platforms = []policy.HostedPlatform{platform}
			options.Policy.PlatformRampUp = policy.RampUp{}
		})

		tenantSites := make([]*fakeweb.Site, 8)
		for i := range tenantSites {
			tenantSites[i] = f.addShop(fmt.Sprintf("t%d.example", i), fakeweb.WithIP(fmt.Sprintf("127.2.0.%d", i+1)))
		}

		f.fetchHomePages(tenantSites, client)
		f.assertRequestInterval(f.web.Requests(), time.Second/4)

		headerOnlySites := f.addShops(8)
		for _, site := range headerOnlySites {
			site.Override("/*", fakeweb.WithHeader("Powered-By", "Shopify", fakeweb.Text("\n")))
		}

		startedAt := time.Now()
		f.fetchHomePages(headerOnlySites, client)

		elapsed := time.Since(startedAt)
		if elapsed > maxUngroupedDuration {
			f.Errorf("sites on separate IPs took %v, expected at most %v", elapsed, maxUngroupedDuration)
		}
	})
}

func TestSaturatedRateLimitGroupServesByPriority(t *testing.T) {
	const (
		sitesPerPriority = 3
		// Each path is the priority of its request. The first request finds the group idle.
		expectedOrder = "/3/0/0/0/1/1/1/2/2/2/3/3"
	)

	for _, processCount := range []int{1, 4} {
		t.Run(fmt.Sprint(processCount, " processes"), func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				sites := f.addShops(4*sitesPerPriority, fakeweb.WithIP("127.1.0.1"))
				clients := []*fetch.Client{f.client, f.newClient(), f.newClient(), f.newClient()}

				// This caches every robots.txt, with two requests per site.
				f.fetchHomePages(sites, f.client)
				time.Sleep(time.Minute)

				runParallel(len(sites), func(i int) {
					time.Sleep(time.Duration(i) * time.Millisecond)

					batchIndex := i / sitesPerPriority
					options := fetch.SessionOptions{Priority: policy.PriorityDetails - policy.Priority(batchIndex)}

					session := f.openSessionWith(clients[batchIndex%processCount], defaultPolicy.Catalog, sites[i].Host, options)
					session.mustGet(fmt.Sprintf("https://%s/%d", sites[i].Host, options.Priority))
				})

				got := strings.Join(f.web.Requests().Targets()[2*len(sites):], "")
				if got != expectedOrder {
					f.Errorf("got order %s, expected %s", got, expectedOrder)
				}
			})
		})
	}
}

func TestRateLimitGroupWaitersDoNotPoll(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const maxClockReadsPerRequest = 20

		var clockReadCount atomic.Int64 // each transaction reads the clock

		database := storetest.NewSQLite(t)
		database.Clock = func() time.Time {
			clockReadCount.Add(1)
			return time.Now()
		}

		f := newFixture(t, database)
		f.fetchHomePages(f.addShops(100, fakeweb.WithIP("127.1.0.1")), f.client)

		got := int(clockReadCount.Load()) / len(f.web.Requests())
		if got > maxClockReadsPerRequest {
			t.Errorf("got %d clock reads per request, expected at most %d", got, maxClockReadsPerRequest)
		}
	})
}
