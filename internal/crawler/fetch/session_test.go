package fetch_test

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestDisallowedIPRangeIsNeverDialed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		client := f.newClient(func(options *fetch.Options) {
			options.AllowedNetworks = []netip.Prefix{netip.MustParsePrefix("127.1.0.0/16")}
		})

		internalSite := f.addShop("internal.example", fakeweb.WithIP("127.0.9.9"))
		allowedSite := f.addShop("a.example", fakeweb.WithIP("127.1.0.1"))
		allowedSite.Override("/redirect", fakeweb.Redirect("https://internal.example/"))

		session := f.openInteractiveSession(client, defaultPolicy.Catalog, "a.example")

		for _, rawURL := range []string{
			"https://a.example/redirect", "https://internal.example/", "https://127.0.9.9/", "https://[::ffff:127.0.9.9]/",
		} {
			session.assertRefused(rawURL, fetch.NonPublicAddress)
		}

		session.assertFails("https://unknown.example/", fetch.NoSuchHost)

		internalErr := session.tryGet("https://internal.example/", policy.HTML)
		unknownErr := session.tryGet("https://unknown.example/", policy.HTML)

		if strings.Replace(fmt.Sprint(internalErr), "internal", "unknown", 1) != fmt.Sprint(unknownErr) {
			f.Errorf("got %q for an internal host and %q for an unknown host, expected the same message", internalErr, unknownErr)
		}

		// The DNS records change to the internal IP while the route is cached.
		f.web.DNS.SetSequence("a.example", "A", []string{"127.0.9.9", "127.1.0.1"}, []string{"127.0.9.9"})

		session = f.openInteractiveSession(client, defaultPolicy.Catalog, "a.example")
		session.mustGet("https://a.example/")

		time.Sleep(time.Minute)
		session.mustGet("https://a.example/")

		time.Sleep(time.Hour)
		session.assertRefused("https://a.example/", fetch.NonPublicAddress)

		if internalSite.ConnectionCount() > 0 {
			f.Errorf("got %d connections to the internal site, expected 0", internalSite.ConnectionCount())
		}
	})
}

func TestConnectionFailureFallsBackToNextIP(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example", fakeweb.WithIP("127.1.0.2"))
		f.web.DNS.Set("a.example", "A", "127.1.0.1", "127.1.0.2")

		session := f.openSession(defaultPolicy.Assess, "a.example")
		session.mustGet("https://a.example/")

		session.assertRequestCount(2)
		f.assertRequestTargets(site, "/robots.txt", "/")
	})
}

func TestRedirectLimitIsEnforced(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		for i := range 6 {
			site.Override(fmt.Sprint("/", i), fakeweb.Redirect(fmt.Sprint(i+1)))
		}

		site.Override("/ftp", fakeweb.Redirect("ftp://a.example/"))
		site.Override("/unescaped", fakeweb.Redirect("/grün?q=a b#part"))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.assertFails("https://a.example/0", fetch.BadRedirect)
		f.assertRequestTargets(site, "/robots.txt", "/0", "/1", "/2", "/3", "/4", "/5")

		response := session.mustGet("https://a.example/1")
		if len(response.Hops) != 5 || response.URL.Path != "/6" {
			f.Errorf("got %+v, expected 5 redirects to /6", response)
		}

		session.assertFails("https://a.example/ftp", fetch.BadRedirect)

		response = session.mustGet("https://a.example/unescaped")
		if string(response.Body) != "/grün" || response.URL.RawQuery != "q=a%20b" {
			f.Errorf("got %+v, expected path /grün and query q=a%%20b", response)
		}
	})
}

func TestMutualRedirectsDoNotDeadlock(t *testing.T) {
	withFixture(t, func(f *fixture) {
		sites := f.addShops(2)

		runParallel(2, func(i int) {
			site := sites[i]
			otherSite := sites[1-i]

			site.Override("/redirect", fakeweb.Redirect("https://"+otherSite.Host+"/target"))
			f.openSession(defaultPolicy.Catalog, site.Host).mustGet("https://" + site.Host + "/redirect")
		})
	})
}

func TestDeclinedRedirectIsNotFollowed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.example").Override("/.well-known/x", fakeweb.RedirectToOrigin("https://b.example"))
		targetSite := f.addShop("b.example")

		sameHostOnly := fetch.SessionOptions{ShouldFollow: func(target *url.URL) bool { return target.Host == "a.example" }}

		for _, session := range []testSession{
			f.openSessionWith(f.client, defaultPolicy.Catalog, "a.example", sameHostOnly),
			f.openSession(defaultPolicy.Profile, "a.example"),
			f.openSession(defaultPolicy.Proof, "a.example"),
		} {
			err := session.tryGet("https://a.example/.well-known/x", policy.HTML)

			declinedErr, ok := errors.AsType[*fetch.RedirectDeclinedError](err)
			if !ok || declinedErr.TargetURL.Host != "b.example" {
				f.Errorf("got %v, expected a declined redirect to b.example", err)
			}
		}

		f.openSession(defaultPolicy.Profile, "a.example").assertRefused("https://b.example/", fetch.OutOfScope)
		f.assertRequestTargets(targetSite)
	})
}

func TestHTTPFallbackOnlyWhenPort443IsClosed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("plain.example", fakeweb.WithHTTPOnly())
		session := f.openSession(defaultPolicy.Check, "plain.example")

		request := fetch.Request{URL: mustParseURL("https://plain.example/"), Kind: policy.HTML, ExactOrigin: true}
		if _, err := session.Do(f.Context(), request); fetch.GetFailureCause(err) != fetch.ConnectionFailed {
			f.Errorf("ExactOrigin: got %v, expected ConnectionFailed", err)
		}

		session.mustGet("https://plain.example/1")
		session.mustGet("https://plain.example/2")

		f.addShop("both.example", fakeweb.WithHTTP()).Override("/robots.txt", fakeweb.Disconnect())
		f.openSession(defaultPolicy.Catalog, "both.example").assertFails("https://both.example/", fetch.NoResponse)

		f.addShop("down.example").SetDown(true)
		f.openSession(defaultPolicy.Catalog, "down.example").assertFails("https://down.example/", fetch.ConnectionFailed)

		f.assertRequestURLs("http://plain.example/robots.txt", "http://plain.example/1", "http://plain.example/2", "https://both.example/robots.txt")
	})
}

func TestInvalidCertificatePreventsRequests(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for _, test := range []struct {
			host            string
			certificate     fakeweb.CertificateOptions
			expectedMessage string
		}{
			{"a.example", fakeweb.CertificateOptions{Expired: true}, "expired"},
			{"b.example", fakeweb.CertificateOptions{WrongName: true}, "another"},
			{"c.example", fakeweb.CertificateOptions{SelfSigned: true}, "authority"},
		} {
			f.addShop(test.host, fakeweb.WithHTTP(), fakeweb.WithCertificate(test.certificate))

			err := f.openSession(defaultPolicy.Check, test.host).tryGet("https://"+test.host+"/", policy.HTML)

			requestErr, ok := errors.AsType[*fetch.RequestError](err)
			if !ok || requestErr.Cause != fetch.BadCertificate || len(requestErr.CertificateChain) == 0 {
				f.Errorf("%s: got %v, expected BadCertificate with a chain", test.host, err)
			} else if !strings.Contains(err.Error(), test.expectedMessage) {
				f.Errorf("%s: got %v, expected a message containing %q", test.host, err, test.expectedMessage)
			}
		}

		f.assertRequestURLs()
	})
}

func TestOptOutBlocksAllJobsExceptProof(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example", fakeweb.WithWWW())
		site.SetRobots("User-agent: *\nDisallow: /.well-known")

		subdomainSite := f.addShop("blog.a.example")

		fileSite := f.addShop("files.example")
		fileSite.Override("/redirect", fakeweb.Redirect("https://WWW.a.example./"))

		activeSession := f.openSession(defaultPolicy.Catalog, "a.example")
		activeSession.mustGet("https://a.example/1")

		// An opt-out without subdomains.
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "a.example", false))
		activeSession.assertRefused("https://a.example/2", fetch.OptedOut)
		activeSession.assertRefused("https://files.example/image", fetch.OptedOut)
		f.openSession(defaultPolicy.Catalog, fileSite.Host).assertRefused("https://files.example/redirect", fetch.OptedOut)
		f.openSession(defaultPolicy.Catalog, subdomainSite.Host).mustGet("https://blog.a.example/1")

		// An opt-out with subdomains.
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "a.example", true))
		f.openSession(defaultPolicy.Catalog, subdomainSite.Host).assertRefused("https://blog.a.example/2", fetch.OptedOut)

		proofSession := f.openSession(defaultPolicy.Proof, "a.example")
		proofSession.assertRefused("https://a.example/3", fetch.OutOfScope)
		proofSession.mustGet("https://a.example/.well-known/proof")

		_, err := f.store.Ownership.RevokeOptOut(f.Context(), "a.example")
		f.requireNoError(err)
		f.openSession(defaultPolicy.Catalog, "a.example").mustGet("https://a.example/4")

		f.assertRequestTargets(site, "/robots.txt", "/1", "/.well-known/proof", "/4")
		f.assertRequestTargets(subdomainSite, "/robots.txt", "/1")
		f.assertRequestTargets(fileSite, "/robots.txt", "/redirect")
	})
}

func TestJobRequestQuotaIsEnforced(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for i, test := range []struct {
			job           policy.Job
			path          string
			expectedCount int
		}{
			{defaultPolicy.Assess, "/redirect", 4},
			{defaultPolicy.Check, "/redirect", 10},
			{defaultPolicy.Profile, "/redirect", 24},
			{defaultPolicy.Profile, "/", 13},
		} {
			site := f.addShop(fmt.Sprintf("s%d.example", i))
			site.Override("/redirect", fakeweb.Redirect("/"))

			session := f.openSession(test.job, site.Host)
			for range 12 {
				_ = session.tryGet("https://"+site.Host+test.path, policy.HTML)
			}

			session.assertRefused("https://"+site.Host+"/", fetch.QuotaExhausted)
			session.assertRequestCount(test.expectedCount)

			got := len(site.Requests())
			if got != test.expectedCount {
				f.Errorf("%s: got %d requests, expected %d", test.job.Name, got, test.expectedCount)
			}
		}
	})
}

func TestDailyProductPageLimitSpansSessions(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")

		job := defaultPolicy.Catalog
		job.MaxDailyProductPages = 3

		for _, expectedTotal := range []int{3, 3, 6} {
			session := f.openSession(job, "a.example")
			for range 5 {
				_ = session.tryGet("https://a.example/product", policy.ProductPage)
			}

			session.mustGet("https://a.example/")

			got := site.Requests().CountPath("/product")
			if got != expectedTotal {
				f.Errorf("got %d product page requests, expected %d", got, expectedTotal)
			}

			time.Sleep(13 * time.Hour)
		}
	})
}
