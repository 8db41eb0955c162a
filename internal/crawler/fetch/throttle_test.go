package fetch_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// assertThrottled checks that a request for rawURL fails with a backoff that ends after expected.
func (s testSession) assertThrottled(rawURL string, resourceType policy.ResourceType, expected time.Duration) {
	s.fixture.Helper()

	err := s.tryGet(rawURL, resourceType)

	requestErr, ok := errors.AsType[*fetch.RequestError](err)
	if !ok || requestErr.Cause != fetch.Throttled || (time.Until(requestErr.RetryAt)-expected).Abs() > time.Second {
		s.fixture.Fatalf("%s: got %v, expected a backoff of %v", rawURL, err, expected)
	}
}

// platformThrottleHandlers send the throttle signals of Shopify and WooCommerce, each with a backoff of one minute.
var platformThrottleHandlers = []http.Handler{
	fakeweb.Status(430),
	fakeweb.WithHeader("RateLimit-Retry-After", "60", fakeweb.Status(http.StatusBadRequest)),
	newErrorHandler(http.StatusBadRequest, `{"code":"rate_limit_exceeded"}`),
}

func TestThrottlingEndsSessionAndBacksOffAllJobs(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for i, test := range []struct {
			handler         http.Handler
			expectedBackoff time.Duration
		}{
			{fakeweb.Throttle(time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)), 599 * time.Second},
			{fakeweb.Throttle("120.0"), 2 * time.Minute},
			{fakeweb.Throttle(""), time.Minute},
			{fakeweb.Throttle("NaN"), time.Minute},
			{fakeweb.Throttle("9999999999999999999999"), 24 * time.Hour},
			{fakeweb.Status(430), time.Minute},
			{fakeweb.WithHeader("RateLimit-Retry-After", "9", fakeweb.Status(http.StatusBadRequest)), 9 * time.Second},
			{newErrorHandler(http.StatusBadRequest, `{"code":"rate_limit_exceeded"}`), time.Minute},
		} {
			site := f.addShop(fmt.Sprintf("s%d.example", i))
			site.Override("/busy", test.handler)
			origin := "https://" + site.Host

			session := f.openSession(defaultPolicy.Catalog, site.Host)
			session.assertThrottled(origin+"/busy", policy.HTML, test.expectedBackoff)

			otherSession := f.openInteractiveSession(f.newClient(), defaultPolicy.Proof, site.Host)
			otherSession.assertThrottled(origin+"/.well-known/x", policy.SmallFile, test.expectedBackoff)

			time.Sleep(test.expectedBackoff + time.Second)

			session.assertFails(origin+"/", fetch.Throttled)
			otherSession.mustGet(origin + "/.well-known/x")
			f.assertRequestTargets(site, "/robots.txt", "/busy", "/.well-known/x")
		}
	})
}

func TestPlatformThrottleSignalsApplyToEveryJob(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for i, job := range defaultPolicy.Jobs() {
			for j, handler := range platformThrottleHandlers {
				site := f.addShop(fmt.Sprintf("job%d-signal%d.example", i, j))
				site.Override("/.well-known/x", handler)

				f.openSession(job, site.Host).assertThrottled("https://"+site.Host+"/.well-known/x", policy.SmallFile, time.Minute)
			}
		}
	})
}

func TestBadRequestWithoutThrottleSignalIsReturned(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.example").Override("/", newErrorHandler(http.StatusBadRequest, `{"code":"invalid_param"}`))

		response := f.openSession(defaultPolicy.Catalog, "a.example").mustGet("https://a.example/")
		if response.Status != http.StatusBadRequest {
			f.Errorf("got status %d, expected 400", response.Status)
		}
	})
}

func TestRobotsWithPlatformThrottleStatusIsUnavailable(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.example").Override("/robots.txt", fakeweb.Status(430))
		f.openSession(defaultPolicy.Catalog, "a.example").assertFails("https://a.example/", fetch.Throttled)

		file, err := f.client.GetStoredRobots(f.Context(), mustParseURL("https://a.example"))
		f.requireNoError(err)

		if file.IsAvailable() {
			f.Errorf("robots.txt with status %d is available", file.Status)
		}
	})
}

func TestThrottledCatalogPageIsRetriedOnce(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.OverrideTimes("/1", 1, fakeweb.Throttle("300"))
		site.Override("/3", fakeweb.Throttle("5"))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		f.requireNoError(session.tryGet("https://a.example/1", policy.CatalogPage))
		f.assertLastDelay(site.Requests(), 300*time.Second)

		session.assertRefused("https://a.example/about", fetch.OnlyCatalogPages)
		f.requireNoError(session.tryGet("https://a.example/2", policy.CatalogPage))

		session.assertThrottled("https://a.example/3", policy.CatalogPage, 5*time.Second)
		f.assertRequestTargets(site, "/robots.txt", "/1", "/1", "/2", "/3")
	})
}

func TestLongRetryAfterOrFailedRetryEndsSession(t *testing.T) {
	withFixture(t, func(f *fixture) {
		longBackoffSite := f.addShop("a.example")
		longBackoffSite.Override("/1", fakeweb.Throttle("301"))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.assertThrottled("https://a.example/1", policy.CatalogPage, 301*time.Second)
		f.assertRequestTargets(longBackoffSite, "/robots.txt", "/1")

		failingSite := f.addShop("b.example")
		failingSite.Override("/1", fakeweb.Status(http.StatusBadGateway))
		failingSite.OverrideTimes("/1", 1, fakeweb.Throttle("2"))

		session = f.openSession(defaultPolicy.Catalog, "b.example")
		f.requireNoError(session.tryGet("https://b.example/1", policy.CatalogPage))
		session.assertThrottled("https://b.example/2", policy.CatalogPage, 0)
		f.assertRequestTargets(failingSite, "/robots.txt", "/1", "/1")
	})
}

func TestRateLimitGroupBacksOffExponentially(t *testing.T) {
	withFixture(t, func(f *fixture) {
		sites := f.addShops(4, fakeweb.WithIP("127.1.0.1"))
		throttleSites := func(sites ...*fakeweb.Site) {
			for _, site := range sites {
				site.Override("/busy", fakeweb.Throttle("1"))
				f.openSession(defaultPolicy.Catalog, site.Host).assertFails("https://"+site.Host+"/busy", fetch.Throttled)
			}
		}

		throttleSites(sites[:2]...)
		f.openSession(defaultPolicy.Catalog, "s3.example").mustGet("https://s3.example/below-quorum")

		for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
			throttleSites(sites[2], sites[0], sites[1])
			f.openSession(defaultPolicy.Catalog, "s3.example").assertThrottled("https://s3.example/", policy.HTML, minutes*time.Minute)
			time.Sleep(minutes * time.Minute)
		}

		time.Sleep(2 * time.Hour)

		throttleSites(sites[:3]...)
		f.openSession(defaultPolicy.Catalog, "s3.example").assertThrottled("https://s3.example/", policy.HTML, time.Minute)
		f.assertRequestTargets(sites[3], "/robots.txt", "/below-quorum")
	})
}

func TestThrottledMinorityDoesNotTriggerGroupBackoff(t *testing.T) {
	withFixture(t, func(f *fixture) {
		sites := f.addShops(6, fakeweb.WithIP("127.1.0.1"))
		f.fetchHomePages(sites, f.client)

		for _, site := range sites[:3] {
			site.Override("/", fakeweb.Throttle(""))
			f.openSession(defaultPolicy.Catalog, site.Host).assertFails("https://"+site.Host+"/", fetch.Throttled)
		}

		f.fetchHomePages(sites[3:], f.client)
	})
}
