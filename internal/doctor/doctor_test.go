package doctor

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func assertFinding(t *testing.T, check Check, status Status, expectedText string) {
	t.Helper()

	finding := RunChecks(t.Context(), []Check{check})[0]
	if finding.Status != status || !strings.Contains(finding.Message, expectedText) || (finding.Remedy == "") != (status == StatusPass) {
		t.Errorf("got %+v, expected %s with %q", finding, status, expectedText)
	}
}

func TestStoppedSchedulerAndLateShopsAreReported(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Unix(1_800_000_000, 0)
		settings := config.Default()
		database.Clock = func() time.Time { return now }
		store := database.Open(t)
		assertFinding(t, NewDatabaseCheck(store.DB), StatusPass, "accepts writes")
		assertFinding(t, NewSchedulerCheck(store.DB), StatusWarn, "yet")

		for _, age := range []time.Duration{9 * time.Hour, time.Hour} {
			storetest.SeedCrawl(t, store, "a.example", now.Add(-age), storetest.NewProduct("1", "Tea", "3"))
		}

		storetest.RequireNoError(t, store.DB.SaveSchedulerHeartbeat(t.Context()))
		assertFinding(t, NewSchedulerCheck(store.DB), StatusPass, "last heartbeat")

		schedule := &recrawl.Schedule{
			Config:     &settings,
			Catalog:    store.Catalog,
			SiteStates: store.Crawler,
			Leases:     store.Scheduler,
			ChangeLog:  store.DB,
			Now:        store.DB.Now,
		}

		assertFinding(t, NewShopChecks(schedule, store.Crawler, &settings).NewLateCheck(), StatusPass, "none")
		assertFinding(t, NewShopChecks(schedule, store.Crawler, &settings).NewIntervalCheck(), StatusWarn, "set 6 h, median achieved 8 h")
		now = now.Add(7 * time.Hour)
		assertFinding(t, NewSchedulerCheck(store.DB), StatusWarn, "for 7 h")
		assertFinding(t, NewShopChecks(schedule, store.Crawler, &settings).NewLateCheck(), StatusFail, "a.example")

		request := crawlerstore.PermitRequest{Site: "a.example", Request: crawlerstore.LoggedRequest{Shop: "a.example"}}
		_, err := store.Crawler.AcquirePermit(t.Context(), request)
		storetest.RequireNoError(t, err)
		assertFinding(t, NewClockCheck(store.DB, store.Crawler), StatusPass, "no stored timestamp")
		now = now.Add(-time.Hour)
		assertFinding(t, NewClockCheck(store.DB, store.Crawler), StatusFail, "1 h in the future")
	})
}

func TestSaturatedRateLimitGroupIsReported(t *testing.T) {
	settings := config.Default()
	largeShop := recrawl.ShopStatus{Shop: new(model.Shop), NextCrawlAt: time.Now(), Interval: time.Hour, RateLimitGroup: "shopify"}
	largeShop.LastCrawl.RequestCount = 3600

	checks := &ShopChecks{settings: &settings, statuses: []recrawl.ShopStatus{largeShop}}
	assertFinding(t, checks.NewRateLimitCheck(), StatusPass, "shopify: catalog crawls need 50%")

	checks.statuses = []recrawl.ShopStatus{largeShop, largeShop, largeShop}
	assertFinding(t, checks.NewRateLimitCheck(), StatusWarn, "150%")
}

func TestPublicURLMustPublishSigningKey(t *testing.T) {
	client, err := fetchclient.New(storetest.NewSQLite(t).Open(t), fetch.Options{Policy: policy.Default()})
	storetest.RequireNoError(t, err)
	keys, err := client.LoadKeys(t.Context())
	storetest.RequireNoError(t, err)

	var rewrittenHost string
	serveKeys := func(keys ...botauth.Key) *config.Config {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			header, body := botauth.BuildDirectory(keys, cmp.Or(rewrittenHost, r.Host), time.Now())
			maps.Copy(w.Header(), header)
			_, _ = w.Write(body)
		}))
		t.Cleanup(site.Close)

		return &config.Config{PublicURL: site.URL}
	}

	assertFinding(t, NewPublicURLCheck(new(config.Config), client), StatusWarn, "none is set")
	settings := serveKeys()
	assertFinding(t, NewPublicURLCheck(settings, client), StatusFail, "does not publish")
	settings = serveKeys(keys.Signing)
	assertFinding(t, NewPublicURLCheck(settings, client), StatusWarn, "publishes the signing key, but")
	rewrittenHost = "127.0.0.1:8080"
	assertFinding(t, NewPublicURLCheck(serveKeys(keys.Signing), client), StatusFail, "no valid signature")
}

func TestReverseDNSMustBeForwardConfirmed(t *testing.T) {
	web := fakeweb.NewInMemory()
	defer web.Close()

	resolver := fetchtest.NewClient(t, storetest.NewSQLite(t).Open(t), web).Resolver()
	newCheck := func(ipRanges ...string) Check {
		return NewReverseDNSCheck(&config.Config{Bot: config.Bot{Identity: config.Identity{IPRanges: ipRanges}}}, resolver)
	}

	for _, ip := range []string{"192.0.2.2", "192.0.2.9", "2001:db8::1"} {
		web.DNS.Set(ip, "PTR", "crawl.bot.example.")
	}

	web.DNS.Set("crawl.bot.example", "A", "192.0.2.2")
	web.DNS.Set("crawl.bot.example", "AAAA", "2001:db8::1")
	assertFinding(t, newCheck(), StatusPass, "not set")
	assertFinding(t, newCheck("192.0.2.2", "2001:db8::1"), StatusPass, "2 in total")
	assertFinding(t, newCheck("192.0.2.2/31"), StatusWarn, "192.0.2.3 has no PTR")
	assertFinding(t, newCheck("192.0.2.9"), StatusWarn, "crawl.bot.example, which does not resolve back")
	assertFinding(t, newCheck("2001:db8::/64"), StatusWarn, "not checked")
	web.DNS.InjectFailure("crawl.bot.example")
	assertFinding(t, newCheck("192.0.2.2"), StatusFail, "could not be checked")
}

func TestDiskCheckReportsFreeSpace(t *testing.T) {
	finding := NewDiskCheck(filepath.Join(t.TempDir(), "not", "yet")).runWithTimeout(t.Context())
	if !strings.Contains(finding.Message, "are free") {
		t.Errorf("got %+v, expected the free space", finding)
	}

	for freeBytes, expected := range map[uint64]Status{5e9: StatusPass, 5e8: StatusWarn, 0: StatusFail} {
		got := evaluateFreeSpace("data", freeBytes)
		if got.Status != expected {
			t.Errorf("%d bytes: got %+v, expected status %s", freeBytes, got, expected)
		}
	}
}
