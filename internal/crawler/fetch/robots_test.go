package fetch_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

func TestRobotsIsFetchedFirstAndAppliedToEveryHop(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.SetRobots("User-agent: *\nDisallow: /private")
		site.Override("/redirect", fakeweb.Redirect("https://b.example/hidden"))

		targetSite := f.addShop("b.example")
		targetSite.SetRobots("User-agent: *\nDisallow: /hidden")

		session := f.openSession(defaultPolicy.Catalog, "a.example")

		response := session.mustGet("https://a.example/open")
		if string(response.Body) != "/open" || response.Status != http.StatusOK || response.TLS == nil {
			f.Errorf("got %+v, expected /open with status 200 over TLS", response)
		}

		err := session.tryGet("https://A.example.:443/x/../%70rivate", policy.HTML)

		refusal, ok := errors.AsType[*fetch.RefusalError](err)
		if !ok || refusal.Reason.PolicyID() != "P4" || refusal.Line.Number != 2 {
			f.Errorf("got %v, expected a P4 refusal by line 2", err)
		}

		session.assertRefused("https://a.example/redirect", fetch.Disallowed)

		f.assertRequestTargets(site, "/robots.txt", "/open", "/redirect")
		f.assertRequestTargets(targetSite, "/robots.txt")
		session.assertRequestCount(4)
	})
}

func TestEachJobUsesItsRobotsGroup(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.SetRobots("User-agent: *\nDisallow: /\nUser-agent: Shopwren\nDisallow: /b\nUser-agent: Shopwren-Check\nDisallow: /c")

		for _, test := range []struct {
			job                         policy.Job
			allowedPath, disallowedPath string
		}{
			{defaultPolicy.Assess, "/c", "/b"},
			{defaultPolicy.Check, "/b", "/c"},
			{defaultPolicy.Profile, "/b", "/c"},
		} {
			session := f.openSession(test.job, "a.example")
			session.mustGet("https://a.example" + test.allowedPath)
			session.assertRefused("https://a.example"+test.disallowedPath, fetch.Disallowed)
		}

		f.assertRequestTargets(site, "/robots.txt", "/c", "/b", "/b")
	})
}

func TestRobotsCacheExpiresAfterTTL(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		longSession := f.openSession(defaultPolicy.Catalog, "a.example")
		longSession.mustGet("https://a.example/1")

		time.Sleep(23 * time.Hour)
		f.openInteractiveSession(f.newClient(), defaultPolicy.Assess, "a.example").mustGet("https://a.example/2")

		site.SetRobots("User-agent: *\nDisallow: /")
		time.Sleep(time.Hour)

		longSession.assertRefused("https://a.example/3", fetch.Disallowed)
		f.assertRequestTargets(site, "/robots.txt", "/1", "/2", "/robots.txt")
	})
}

func TestRobotsExpiredDuringWaitIsRefetched(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		f.openInteractiveSession(f.client, defaultPolicy.Catalog, "a.example").mustGet("https://a.example/1")

		time.Sleep(23 * time.Hour)
		f.openInteractiveSession(f.client, defaultPolicy.Catalog, "a.example").mustGet("https://a.example/2")

		f.requireNoError(f.store.Crawler.SetRequestDelay(f.Context(), "a.example", crawlerstore.RequestDelayByOperator, 2*time.Hour))
		f.openInteractiveSession(f.client, defaultPolicy.Catalog, "a.example").mustGet("https://a.example/3")

		f.assertRequestTargets(site, "/robots.txt", "/1", "/2", "/robots.txt", "/3")
	})
}

func TestRefetchedRobotsAppliesToOpenSessions(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const newContent = "User-agent: *\nDisallow: /\nSitemap: https://a.example/map.xml"

		site := f.addShop("a.example")
		longSession := f.openSession(defaultPolicy.Catalog, "a.example")
		longSession.mustGet("https://a.example/1")

		site.SetRobots(newContent)

		checkSession := f.openSessionWith(f.client, defaultPolicy.Check, "a.example", fetch.SessionOptions{FreshRobots: true})
		fetchedFile, err := checkSession.GetRobots(f.Context(), mustParseURL("https://a.example"))
		f.requireNoError(err)

		storedFile, err := f.client.GetStoredRobots(f.Context(), mustParseURL("https://a.example"))
		f.requireNoError(err)

		if len(fetchedFile.File.Sitemaps) != 1 || string(storedFile.Content) != newContent || storedFile.Status != http.StatusOK {
			f.Errorf("got fetched file %+v and stored file %+v, expected the new content in both", fetchedFile, storedFile)
		}

		longSession.assertRefused("https://a.example/2", fetch.Disallowed)
		f.assertRequestTargets(site, "/robots.txt", "/1", "/robots.txt")
	})
}

func TestUnavailableRobotsBlocksAllRequests(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for i, robotsHandler := range []http.Handler{
			fakeweb.Status(http.StatusServiceUnavailable),
			fakeweb.Throttle("1"),
			fakeweb.Disconnect(),
			fakeweb.DisconnectAfter("User-agent: *"),
			fakeweb.Hang(),
		} {
			site := f.addShop(fmt.Sprintf("s%d.example", i))
			site.Override("/robots.txt", robotsHandler)
			homeURL := "https://" + site.Host + "/"

			session := f.openSession(defaultPolicy.Catalog, site.Host)
			for range 2 {
				if err := session.tryGet(homeURL, policy.CatalogPage); err == nil {
					f.Errorf("%s: got no error", homeURL)
				}
			}

			f.assertRequestTargets(site, "/robots.txt")

			site.ClearFailures()
			time.Sleep(time.Minute)

			f.openSession(defaultPolicy.Catalog, site.Host).mustGet(homeURL)
			f.assertRequestTargets(site, "/robots.txt", "/robots.txt", "/")
		}
	})
}

func TestRobots4xxAllowsAllRequests(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/robots.txt", newErrorHandler(http.StatusForbidden, "User-agent: *\nDisallow: /"))

		f.openSession(defaultPolicy.Catalog, "a.example").mustGet("https://a.example/")
		f.assertRequestTargets(site, "/robots.txt", "/")
	})
}

func TestOversizedRobotsIsTruncated(t *testing.T) {
	withFixture(t, func(f *fixture) {
		kibibyteComment := "#" + strings.Repeat("x", 1022) + "\n"
		f.addShop("a.example").SetRobots("User-agent: *\nDisallow: /early\n" + strings.Repeat(kibibyteComment, 600))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.assertRefused("https://a.example/early", fetch.Disallowed)

		file, err := session.GetRobots(f.Context(), mustParseURL("https://a.example"))
		f.requireNoError(err)

		if !file.File.Truncated || len(file.Content) > 513<<10 {
			f.Errorf("got %d bytes with Truncated=%t, expected truncation at 512 KiB", len(file.Content), file.File.Truncated)
		}
	})
}

func TestSearchSignalBlocksOnlyCatalogJob(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.SetRobots("User-agent: *\nContent-Signal: search=no")

		f.openSession(defaultPolicy.Catalog, "a.example").assertRefused("https://a.example/", fetch.SearchRefused)
		f.openSession(defaultPolicy.Check, "a.example").mustGet("https://a.example/checked")

		f.assertRequestTargets(site, "/robots.txt", "/checked")
	})
}

func TestRobotsRedirectOriginIsAppliedAndCached(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.RedirectToOrigin("https://www.a.example"))
		f.addShop("www.a.example")

		f.openSession(defaultPolicy.Assess, "a.example").mustGet("https://a.example/1")
		f.openSession(defaultPolicy.Assess, "a.example").mustGet("https://a.example/2")

		request := fetch.Request{URL: mustParseURL("https://a.example/3"), Kind: policy.HTML, ExactOrigin: true}
		response, err := f.openSession(defaultPolicy.Check, "a.example").Do(f.Context(), request)
		f.requireNoError(err)

		if len(response.Hops) != 1 || response.URL.String() != "https://www.a.example/3" {
			f.Errorf("got %+v, expected one redirect to the www host", response)
		}

		f.assertRequestURLs(
			"https://a.example/robots.txt", "https://www.a.example/robots.txt",
			"https://www.a.example/1", "https://www.a.example/2",
			"https://a.example/3", "https://www.a.example/3")
	})
}

func TestCrossHostRobotsAppliesToOriginalHost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.example").Override("/robots.txt", fakeweb.Redirect("https://files.example/a.txt"))
		f.addShop("files.example").Override("/a.txt", fakeweb.Text("User-agent: *\nDisallow: /private"))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.assertRefused("https://a.example/private", fetch.Disallowed)
		session.mustGet("https://a.example/")

		f.assertRequestURLs("https://a.example/robots.txt", "https://files.example/robots.txt", "https://files.example/a.txt", "https://a.example/")
	})
}

func TestRobotsRedirectLoopTerminates(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.Redirect("https://b.example/x"))
		f.web.AddSite("b.example", fakeweb.Redirect("https://a.example/x"))

		f.openSession(defaultPolicy.Catalog, "a.example").assertFails("https://a.example/", fetch.BadRedirect)

		requests := f.web.Requests()
		if len(requests) > 12 || requests.CountPath("/") > 0 {
			f.Errorf("got requests %q, expected at most 12 and none for /", requests.Targets())
		}
	})
}
