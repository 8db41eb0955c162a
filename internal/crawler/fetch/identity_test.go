package fetch_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestCookiesAreNotSentAndPersonalPagesAreRefused(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/", fakeweb.WithHeader("Set-Cookie", "session=1", fakeweb.Redirect("https://user:secret@a.example/products/cart")))
		site.Override("/members", fakeweb.Redirect("/account/login"))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.mustGet("https://a.example/")

		for _, path := range []string{"/members", "/cart", "/de/Checkout/1", "/shop/?add-to-cart=7", "/blog/wp-login.php"} {
			session.assertRefused("https://a.example"+path, fetch.PersonalPage)
		}

		f.assertRequestTargets(site, "/robots.txt", "/", "/products/cart", "/members")

		authorization := site.Requests()[2].Header.Get("Authorization")
		if authorization != "" {
			f.Errorf("got Authorization %q, expected none", authorization)
		}
	})
}

func TestUserAgentIdentifiesCrawler(t *testing.T) {
	withFixture(t, func(f *fixture) {
		defaultSite := f.addShop("a.example")
		f.openSession(defaultPolicy.Assess, "a.example").mustGet("https://a.example/")

		customSite := f.addShop("b.example")
		customSite.SetRobots("User-agent: Finch\nDisallow: /private")

		customClient := f.newClient(func(options *fetch.Options) {
			options.BotName = "Finch"
			options.PublicURL = ""
		})

		session := f.openInteractiveSession(customClient, defaultPolicy.Check, "b.example")
		session.assertRefused("https://b.example/private", fetch.Disallowed)

		for site, expected := range map[*fakeweb.Site]struct{ userAgent, signatureAgent string }{
			defaultSite: {"Mozilla/5.0 (compatible; Shopwren-Assess/1.0; +https://bot.example/bot)", `"https://bot.example"`},
			customSite:  {"Mozilla/5.0 (compatible; Finch-Check/1.0; +mailto:operator@bot.example)", ""},
		} {
			header := site.Requests()[0].Header
			if header.Get("User-Agent") != expected.userAgent || header.Get("Signature-Agent") != expected.signatureAgent {
				f.Errorf("%s: got header %v, expected %+v", site.Host, header, expected)
			}
		}
	})
}

func TestNewClientRejectsInvalidOptions(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for name, override := range map[string]func(*fetch.Options){
			"space in bot name":     func(options *fetch.Options) { options.BotName = "Two Words" },
			"digit in bot name":     func(options *fetch.Options) { options.BotName = "Finch2" },
			"line break in contact": func(options *fetch.Options) { options.ContactEmail = "a@b.example\r\nCookie: 1" },
			"resolver without port": func(options *fetch.Options) { options.ResolverAddress = "127.0.0.1" },
			"zero group rate":       func(options *fetch.Options) { options.Policy.GroupRequestsPerSecond = 0 },
		} {
			options := fetchtest.NewOptions(f.web)
			override(&options)

			if _, err := fetchclient.New(f.store, options); err == nil {
				f.Errorf("%s: got no error", name)
			}
		}
	})
}

func TestEveryRequestIsSignedAndLogged(t *testing.T) {
	withFixture(t, func(f *fixture) {
		dictionaryClient := f.newClient(func(options *fetch.Options) { options.SignatureFormat = botauth.DictionaryFormat })
		f.fetchHomePages(f.addShops(2), f.client, dictionaryClient)

		keys, err := f.client.LoadKeys(f.Context())
		f.requireNoError(err)

		requests := f.web.Requests()
		if len(keys.All) != 1 || len(requests) != 4 {
			f.Fatalf("got %d keys and %d requests, expected 1 and 4", len(keys.All), len(requests))
		}

		for _, request := range requests {
			signature, err := botauth.Verify(request.Authority, request.Header, keys.Published)
			f.requireNoError(err)

			if request.StartedAt.Before(signature.CreatedAt) || request.StartedAt.After(signature.ExpiresAt) {
				f.Errorf("%s: signature %+v is not valid at %v", request.URL(), signature, request.StartedAt)
			}

			filter := crawlerstore.RequestFilter{Shop: request.Host, Nonce: signature.Nonce}
			entries, err := f.store.Crawler.ListLoggedRequests(f.Context(), filter)
			f.requireNoError(err)

			if len(entries) != 1 || entries[0].URL != request.URL() || entries[0].Status != http.StatusOK || entries[0].Job != "Catalog" {
				f.Errorf("%s: got log entries %+v, expected one Catalog request with status 200", request.URL(), entries)
			}
		}
	})
}

func TestRunningClientAppliesKeyRotation(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.mustGet("https://a.example/")

		activeFrom := time.Now().Add(time.Hour)
		retireOthersAt := time.Now().Add(2 * time.Hour)
		f.requireNoError(f.store.Crawler.RotateSigningKey(f.Context(), botauth.NewSeed(), activeFrom, retireOthersAt))

		for _, expected := range []struct{ signerIndex, publishedCount int }{{0, 2}, {1, 2}, {1, 1}} {
			session.mustGet("https://a.example/")

			keys, err := f.newClient().LoadKeys(f.Context())
			f.requireNoError(err)

			requests := site.Requests()

			signature, err := botauth.Verify("a.example", requests[len(requests)-1].Header, keys.Published)
			if err != nil || signature.KeyID != keys.All[expected.signerIndex].ID() || len(keys.Published) != expected.publishedCount {
				f.Errorf("got signature %+v, published keys %v, error %v, expected %+v", signature, keys.Published, err, expected)
			}

			time.Sleep(time.Hour + fetch.KeyCacheTTL)
		}
	})
}

func TestStaleConnectionRetryIsCounted(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		session := f.openSession(defaultPolicy.Catalog, "a.example")
		session.mustGet("https://a.example/1")

		site.OverrideNext(1, fakeweb.Disconnect())
		session.mustGet("https://a.example/2")

		site.Override("/3", fakeweb.Disconnect())
		session.assertFails("https://a.example/3", fetch.NoResponse)

		f.assertRequestTargets(site, "/robots.txt", "/1", "/2", "/2", "/3", "/3")

		requests := site.Requests()
		session.assertRequestCount(len(requests))

		if requests[0].ConnectionID != requests[2].ConnectionID {
			f.Errorf("got requests %+v, expected the first three on one connection", requests)
		}
	})
}

func TestRequestsAreUnsignedWithoutPublicURLOrIfDisabled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, storetest.NewSQLite(t))
		anonymousClient := f.newClient(func(options *fetch.Options) { options.PublicURL = "" })
		unregisteredClient := f.newClient(func(options *fetch.Options) { options.DisableSigning = true })
		f.fetchHomePages(f.addShops(2), anonymousClient, unregisteredClient)

		requests := f.web.Requests()
		if len(requests) != 4 {
			f.Fatalf("got %d requests, expected 4", len(requests))
		}

		for _, request := range requests {
			for _, name := range []string{"Signature", "Signature-Input", "Signature-Agent"} {
				if value := request.Header.Get(name); value != "" {
					f.Errorf("%s: got %s %q, expected none", request.Authority, name, value)
				}
			}
		}
	})
}
