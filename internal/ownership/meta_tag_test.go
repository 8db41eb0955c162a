package ownership_test

import (
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func newHomePage(head, body string) http.Handler {
	return fakeweb.HTML("<!doctype html><html><head>" + head + "</head><body>" + body + "</body></html>")
}

func TestMetaTagCountsOnlyInHeadOfOwnHomePage(t *testing.T) {
	f := newSQLiteFixture(t)
	f.seedShops("tea.myshopify.com", "other.myshopify.com")

	challenge := f.startChallenge(ownership.PurposeOptOut, "tea.myshopify.com/pages/guestbook")
	taggedPage := newHomePage(challenge.MetaTag(), "")

	f.web.AddSite("other.myshopify.com", taggedPage)
	site := f.web.AddSite("tea.myshopify.com", taggedPage)
	site.SetRobots("User-agent: *\nDisallow: /")

	for _, test := range []struct {
		home     http.Handler
		expected string
	}{
		{newHomePage("", "Tea"), "has no meta tag"},
		{newHomePage("", challenge.MetaTag()), "not an element of the page's head"},
		{fakeweb.Text("<head>" + challenge.MetaTag()), "has no meta tag"},
		{fakeweb.Redirect("https://other.myshopify.com/"), "another shop's page"},
		{fakeweb.Status(http.StatusNotFound), "status 404"},
	} {
		site.SetHandler(fakeweb.Pages{"/": test.home, "/pages/guestbook": taggedPage})

		_, err := f.completeChallenge(ownership.MethodMeta, challenge)
		f.requireErrorKind(err, apperr.FailedDependency, "https://tea.myshopify.com/,", test.expected)
	}

	if requestCount := len(f.web.Site("other.myshopify.com").Requests()); requestCount > 0 {
		t.Errorf("got %d requests to the other shop, expected none", requestCount)
	}

	site.SetHandler(fakeweb.Pages{"/": fakeweb.Redirect("/de/"), "/de/": taggedPage})

	_, err := f.completeChallenge(ownership.MethodMeta, challenge)
	f.requireNoError(err)
	f.assertOptedOut("tea.myshopify.com")
}

func TestProofIsFoundAtWWWIfBareHostDoesNotExist(t *testing.T) {
	f := newSQLiteFixture(t)
	site := f.web.AddSite("www.a.test", http.NotFoundHandler())

	for _, method := range []ownership.Method{ownership.MethodMeta, ownership.MethodFile} {
		challenge := f.startChallenge(ownership.PurposeClaim, "a.test")
		site.SetHandler(fakeweb.Pages{"/": newHomePage(challenge.MetaTag(), ""), proofPath: fakeweb.Text(challenge.Code)})

		_, err := f.completeChallenge(method, challenge)
		f.requireNoError(err)

		organization, err := f.store.Ownership.GetOrganization(t.Context(), "a.test")
		if organization.Origin != "https://www.a.test" {
			t.Errorf("%s: got origin %q (error %v), expected the host with www.", method, organization.Origin, err)
		}
	}
}

func TestOwnersSlowPaceDoesNotBlockProof(t *testing.T) {
	database := storetest.NewSQLite(t)
	database.Clock = time.Now

	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, web: fakeweb.NewInMemory(), store: database.Open(t)}
		t.Cleanup(f.web.Close)

		f.Service = ownertest.NewService(f.store, fetchtest.NewClient(t, f.store, f.web))
		challenge := f.startChallenge(ownership.PurposeOptOut, "a.test")

		site := f.web.AddSite("a.test", newHomePage(challenge.MetaTag(), ""))
		site.SetRobots("User-agent: *\nCrawl-delay: 200\nAllow: /")
		f.requireNoError(f.store.Crawler.SetRequestDelay(t.Context(), "a.test", crawlerstore.RequestDelayByOwner, 300*time.Second))

		// This check reads robots.txt, and then waits at the head of the site's queue.
		checkErrors := make(chan error)

		go func() {
			session := f.Client.OpenSession(f.Client.Policy().Check, "a.test", fetch.SessionOptions{})
			defer session.Close()

			_, err := session.Get(t.Context(), &url.URL{Scheme: "https", Host: "a.test", Path: "/"}, policy.HTML)
			checkErrors <- err
		}()

		synctest.Wait()

		_, err := f.completeChallenge(ownership.MethodMeta, challenge)
		f.requireNoError(err)

		if err := <-checkErrors; fetch.GetRefusalReason(err) != fetch.OptedOut {
			t.Errorf("got %v for the waiting check, expected a refusal after the opt-out", err)
		}

		requests := site.Requests()
		if len(requests) != 2 || requests[1].StartedAt.Sub(requests[0].StartedAt) < f.Client.Policy().Proof.MaxObeyedCrawlDelay {
			t.Errorf("got requests %v, expected robots.txt and, after the capped Crawl-delay, the home page", requests.Targets())
		}
	})
}
