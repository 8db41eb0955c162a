package doctor

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRefusingPlatformIsReportedOnceWithRegistrationDetails(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		settings := config.Default()
		settings.PublicURL = "https://bot.example"

		client, err := fetchclient.New(store, fetch.Options{Policy: policy.Default(), PublicURL: settings.PublicURL})
		storetest.RequireNoError(t, err)

		schedule := &recrawl.Schedule{
			Config: &settings, Catalog: store.Catalog, SiteStates: store.Crawler,
			Leases: store.Scheduler, ChangeLog: store.DB, Now: store.DB.Now,
		}

		shopCount := 0
		addShop := func(status int) {
			shopCount++
			name := fmt.Sprintf("shop-%d.example", shopCount)
			storetest.SeedCrawl(t, store, name, store.DB.Now(), storetest.NewProduct("1", "Tea", "3"))

			request := crawlerstore.PermitRequest{
				Site: name, RateLimitGroup: "shopify", Request: crawlerstore.LoggedRequest{Shop: name, Job: "Catalog", Nonce: name},
			}

			decision, err := store.Crawler.AcquirePermit(t.Context(), request)
			storetest.RequireNoError(t, err)

			_, err = store.Crawler.ReleasePermit(t.Context(), decision.Permit, policy.RequestOutcome{Sent: true, Status: status}, policy.Default())
			storetest.RequireNoError(t, err)
		}

		newCheck := func() Check { return NewShopChecks(schedule, store.Crawler, &settings).NewPlatformCheck(client) }

		for _, status := range []int{http.StatusOK, http.StatusTooManyRequests, http.StatusForbidden, http.StatusTooManyRequests} {
			addShop(status)
			assertFinding(t, newCheck(), StatusPass, "none")
		}

		addShop(statusShopifyRejection)
		assertFinding(t, newCheck(), StatusFail, "shopify refuses the crawler at 4 of 5 shops")

		remedy := RunChecks(t.Context(), []Check{newCheck()})[0].Remedy
		for _, expected := range []string{client.UserAgent(policy.Default().Catalog), "https://bot.example/.well-known/http-message", "bot.sign"} {
			if !strings.Contains(remedy, expected) {
				t.Errorf("got remedy %q, expected it to contain %q", remedy, expected)
			}
		}
	})
}
