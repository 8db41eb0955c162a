package bot_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestCrawlerAndBotPageShareCrawlPolicy(t *testing.T) {
	for _, test := range []struct {
		configTOML               string
		requestDelay             time.Duration
		maxRequests              int
		english, german, turkish string
	}{
		{"", time.Second, 4, "least 1 second after", "mindestens 1 Sekunde Pause", "en az 1 saniye"},
		{`bot.pause = "7.5s"`, 7500 * time.Millisecond, 3, "least 7.5 seconds after", "mindestens 7,5 Sekunden Pause", "en az 7,5 saniye"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, test.configTOML, func(options *fetch.Options) { options.Policy.Assess.MaxRequests = test.maxRequests })

			session := f.FetchClient.OpenSession(f.FetchClient.Policy().Assess, "shop.example", fetch.SessionOptions{})
			defer session.Close()

			for range 6 {
				_, _ = session.Get(t.Context(), &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}, policy.HTML)
			}

			requests := f.shopSite.Requests()

			delay := requests[1].StartedAt.Sub(requests[0].EndedAt)
			if len(requests) != test.maxRequests || delay < test.requestDelay || delay > 2*test.requestDelay {
				t.Errorf("got %d requests %s apart, expected %d requests %s apart", len(requests), delay, test.maxRequests, test.requestDelay)
			}

			userAgent := requests[0].Header.Get("User-Agent")

			for _, path := range []string{"/bot", "/bot.md"} {
				f.assertResponse(f.sendGet(path), http.StatusOK,
					test.english, fmt.Sprintf("favicon, in at most %d requests", test.maxRequests), userAgent, "!<no value>")
				f.assertResponse(f.sendGet("/de"+path), http.StatusOK,
					test.german, fmt.Sprintf("Favicon mit höchstens %d Anfragen", test.maxRequests))
				f.assertResponse(f.sendGet("/tr"+path), http.StatusOK,
					test.turkish, fmt.Sprintf("simgesini en fazla %d istekle", test.maxRequests))
			}
		})
	}
}

const botConfigTOML = `
[bot]
name = "Price_Finch"
operator = "Finch <b>&</b> *Co*"
abuse_contact = "abuse+bot@bot.example"
addresses = ["192.0.2.7", "2001:db8::/126"]
[[collection]]
name = "coffee"
host = "coffee.example"
slow_goods = true
[[collection]]
name = "tea"
interval = "90m"`

func TestBotPageAndFilesReflectConfig(t *testing.T) {
	f := newFixture(t, botConfigTOML, fetchtest.DisableRateLimits)

	f.assertResponse(f.sendGet("/bot", "Accept", "text/html,*/*;q=0.8"), http.StatusOK,
		"<h1>The Price_Finch crawler", "Finch &lt;b&gt;&amp;&lt;/b&gt; *Co*",
		`<a href="https://coffee.example">coffee</a>`, "<td>24 hours", "<td>90 minutes",
		"192.0.2.7", "mailto:abuse%2Bbot@bot.example", `"/en/optout"`, `"/en/claim"`)

	f.assertResponse(f.sendGet("/bot/ip-ranges.json"), http.StatusOK,
		`"prefixes":[{"ipv4Prefix":"192.0.2.7/32"},{"ipv6Prefix":"2001:db8::/126"}]`)
	f.assertResponse(f.sendGet("/.well-known/security.txt"), http.StatusOK,
		"Contact: mailto:abuse%2Bbot@bot.example\nExpires: 2", "Canonical: https://bot.example/")

	markdown := f.sendGet("/bot", "Accept", "text/markdown, text/html;q=0.5")
	f.assertResponse(markdown, http.StatusOK, "(https://bot.example/en/optout)", "!<html")

	// Each robots.txt example on the page must have the effect that the page describes.
	examplePattern := regexp.MustCompile(`    User-agent: .*\n(    .*\n)+`)

	var effects []string
	for _, example := range examplePattern.FindAllString(markdown.Body.String(), -1) {
		for _, job := range []policy.Job{policy.Default().Catalog, policy.Default().Check} {
			group := robots.Parse([]byte(example)).FindGroup(job.Tokens("Price_Finch")...)
			decision := group.Evaluate(&url.URL{Path: "/"})
			effects = append(effects, fmt.Sprint(decision.Allowed, group.CrawlDelay))
		}
	}

	const expected = "false 0s, false 0s, false 0s, true 0s, true 1s, true 1s"

	got := strings.Join(effects, ", ")
	if got != expected {
		t.Errorf("robots.txt examples: got %s, expected %s", got, expected)
	}
}

func TestUnconfiguredIdentityFieldsAreOmitted(t *testing.T) {
	f := newFixture(t, "contact = ''\npublic_url = ''", fetchtest.DisableRateLimits)
	f.assertResponse(f.sendGet("/bot/ip-ranges.json"), http.StatusOK, `"prefixes":[]`)
	f.assertResponse(f.sendGet("/.well-known/security.txt"), http.StatusNotFound)
	f.assertResponse(f.sendGet("/bot"), http.StatusOK, "no general contact", "!our key directory", `!href="mailto`)
}

func TestKeyDirectoryIsSignedForConfiguredHostsAndUncompressed(t *testing.T) {
	f := newFixture(t, botConfigTOML, fetchtest.DisableRateLimits)
	for range 9 { // enough keys to exceed the minimum size for compression
		requireNoError(t, f.NewBotIdentity().RotateKey(t.Context()))
	}

	keys, err := f.FetchClient.LoadKeys(t.Context())
	requireNoError(t, err)

	for host, expectedAuthority := range map[string]string{
		"bot.example":     "bot.example",
		"coffee.example":  "coffee.example",
		"127.0.0.1:8080":  "127.0.0.1:8080",
		"unknown.example": "bot.example",
	} {
		response := f.sendGet("https://"+host+botauth.DirectoryPath, "Accept-Encoding", "gzip")
		for _, key := range keys.All {
			requireNoError(t, botauth.VerifyDirectory(response.Header(), response.Body.Bytes(), expectedAuthority, key, time.Now()))
		}
	}
}

func TestVerifyFormClassifiesRequests(t *testing.T) {
	f := newFixture(t, "", fetchtest.DisableRateLimits)
	headers := formatRawRequest(f.crawlPath("/tea"))

	f.assertResponse(f.submitVerifyForm(headers, ""), http.StatusOK, "Yes, that was us.", "Shopwren-Catalog sent it")
	f.assertResponse(f.submitVerifyForm(headers, "other.example"), http.StatusOK, "No, that was not us.")
	f.assertResponse(f.submitVerifyForm("192.0.2.7", ""), http.StatusOK, "We cannot tell.")
	f.assertResponse(f.submitVerifyForm("</textarea><b>", ""), http.StatusBadRequest, "found no request", "!<b>")
	f.assertResponse(f.submitVerifyForm(headers+headers, ""), http.StatusBadRequest, "several requests")
	f.assertResponse(f.submitVerifyForm(strings.Repeat(":", 33<<10), ""), http.StatusBadRequest, "too long")
	f.assertResponse(f.submitVerifyForm(headers, "me@shop.example"), http.StatusBadRequest, "Write it like")
}

func TestRobotsFormShowsCachedPermissions(t *testing.T) {
	f := newFixture(t, "", fetchtest.DisableRateLimits)
	f.assertResponse(f.sendGet("/bot/robots?site=shop.example"), http.StatusOK, "We hold no robots.txt")
	f.assertResponse(f.sendGet("/bot/robots?site=a+b"), http.StatusBadRequest, "Write it like")

	f.shopSite.SetRobots("User-agent: *\nDisallow: /products.json\nDisallow: /private\n<b>\n" +
		"User-agent: Shopwren-Check\nCrawl-delay: 900\nAllow: /")
	f.crawlPath("/")
	requestCount := len(f.shopSite.Requests())

	f.assertResponse(f.sendGet("/bot/robots?site=WWW.shop.example/private/1"), http.StatusOK,
		"line 2: Disallow: /products.json", "line 3: Disallow: /private",
		"User-agent: shopwren-check", "Crawl-delay is over 5 minutes", ">allowed<", "line 4: &lt;b&gt;")

	if len(f.shopSite.Requests()) != requestCount {
		t.Error("the form caused a request to the shop")
	}

	f.shopSite.Override("/robots.txt", fakeweb.Status(http.StatusServiceUnavailable))
	f.advanceClock(2 * day)

	session := f.FetchClient.OpenSession(f.FetchClient.Policy().Check, "shop.example", fetch.SessionOptions{})
	defer session.Close()

	_, err := session.GetRobots(t.Context(), &url.URL{Scheme: "https", Host: "shop.example"})
	requireNoError(t, err)
	f.assertResponse(f.sendGet("/bot/robots?site=shop.example"), http.StatusOK, "status 503", "the site was down", "!>allowed<")
}

func TestRobotsFormEvaluatesPastedFile(t *testing.T) {
	f := newFixture(t, "", fetchtest.DisableRateLimits)
	form := url.Values{"text": {"\uFEFFUser-agent: *\r\nDisallow: /private\r\n</textarea>"}, "site": {"shop.example/private/1"}}

	f.assertResponse(f.sendForm("/bot/robots", form), http.StatusOK, "that you pasted", "line 2: Disallow: /private", "line 3: &lt;/textarea&gt;")
	f.assertResponse(f.sendGet("/bot/robots?site=shop.example"), http.StatusOK, "We hold no robots.txt")
	f.assertResponse(f.sendForm("/bot/robots", url.Values{"text": {"User-agent: *\nDisallow: /"}}), http.StatusOK, "!>allowed<")
}

func TestRobotsFormRefreshesFileOncePerInterval(t *testing.T) {
	const pagePath = "/bot/robots?site=shop.example"

	f := newFixture(t, "", fetchtest.DisableRateLimits)
	f.crawlPath("/")

	refresh := func(key string) *httptest.ResponseRecorder {
		return f.sendForm("/en/bot/robots/refresh", url.Values{"site": {"shop.example"}, "_key": {key}, "_page": {pagePath}})
	}

	f.shopSite.SetRobots("User-agent: *\nDisallow: /products.json")
	f.advanceClock(time.Second)
	f.assertResponse(refresh("1"), http.StatusSeeOther)
	f.assertResponse(f.sendGet(pagePath), http.StatusOK, "line 2: Disallow: /products.json")

	f.shopSite.SetRobots("User-agent: *\nDisallow: /llms.txt")
	f.assertResponse(refresh("2"), http.StatusTooManyRequests, "ask again in", "line 2: Disallow: /products.json")

	f.advanceClock(f.FetchClient.Policy().Check.MinInterval)
	f.assertResponse(refresh("3"), http.StatusSeeOther)
	f.assertResponse(f.sendGet(pagePath), http.StatusOK, "line 2: Disallow: /llms.txt")

	_, err := f.Store.DB.WriteOne(t.Context(), `DELETE FROM site_quotas`)
	requireNoError(t, err)
	requireNoError(t, f.Store.Ownership.SaveOptOutWithProof(t.Context(), ownershipstore.Proof{Shop: "shop.example"}))
	f.assertResponse(refresh("4"), http.StatusUnprocessableEntity, "opted out")

	if requestCount := f.shopSite.Requests().CountPath("/robots.txt"); requestCount != 3 {
		t.Errorf("got %d requests for robots.txt, expected 3", requestCount)
	}
}

func TestBotPageSaysWhetherRequestsAreSigned(t *testing.T) {
	signing := newFixture(t, "", func(options *fetch.Options) { options.PublicURL = "https://bot.example" })
	signing.assertResponse(signing.sendGet("/bot"), http.StatusOK, "we sign every request", "!not signed")

	unsigned := newFixture(t, "", func(options *fetch.Options) { options.DisableSigning = true })
	unsigned.assertResponse(unsigned.sendGet("/bot"), http.StatusOK, "are not signed", "!we sign", "!key directory")
}

func TestRequestToCatalogHostIsVerified(t *testing.T) {
	f := newFixture(t, "", fetchtest.DisableRateLimits)
	backend := f.web.AddSite("backend.example", http.NotFoundHandler())

	options := fetch.SessionOptions{}
	options.SetCatalogHost(&model.Shop{StartURL: "https://shop.example/", CatalogHost: model.CatalogHost{Name: backend.Host}})

	session := f.FetchClient.OpenSession(f.FetchClient.Policy().Catalog, "shop.example", options)
	defer session.Close()

	_, err := session.Get(t.Context(), &url.URL{Scheme: "https", Host: backend.Host, Path: "/products.json"}, policy.CatalogPage)
	requireNoError(t, err)

	for _, request := range f.web.Requests() {
		f.assertResponse(f.submitVerifyForm(formatRawRequest(request), ""), http.StatusOK, "Yes, that was us.", "Shopwren-Catalog sent it")
	}
}
