package crawl_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// quarantineFixture adds the operator's decisions to a fixture whose shop is a.test.
type quarantineFixture struct {
	*fixture
	service  *quarantine.Service
	auditLog *audit.Log
}

func withQuarantineFixture(t *testing.T, test func(f quarantineFixture)) {
	withFixture(t, func(f *fixture) {
		skipDerivedData := func(context.Context) error { return nil }
		auditLog := audit.New(f.store.Audit, skipDerivedData)
		service := quarantine.NewService(f.store.Catalog, f.store.DB, f.crawler, auditLog, skipDerivedData)

		test(quarantineFixture{fixture: f, service: service, auditLog: auditLog})
	})
}

// listEntries checks the statuses of the undecided entries, followed by those of the rejected ones, and returns the entries.
func (f quarantineFixture) listEntries(expected ...model.QuarantineStatus) []quarantine.Entry {
	f.Helper()

	var entries []quarantine.Entry
	var statuses []model.QuarantineStatus

	for _, isRejected := range []bool{false, true} {
		listed, _, err := f.service.List(f.Context(), quarantine.Filter{IsRejected: isRejected})
		f.requireNoError(err)

		entries = append(entries, listed...)
	}

	for _, entry := range entries {
		statuses = append(statuses, entry.GetStatus())
	}

	if diff := cmp.Diff(expected, statuses); diff != "" {
		f.Fatalf("quarantine statuses: %s", diff)
	}

	return entries
}

func (f quarantineFixture) acceptEntry(expected model.QuarantineStatus) {
	f.Helper()
	f.requireNoError(f.service.Accept(f.Context(), f.listEntries(expected)[0].GetReference()))
}

func (f quarantineFixture) rejectEntry(expected model.QuarantineStatus) {
	f.Helper()
	f.requireNoError(f.service.Reject(f.Context(), f.listEntries(expected)[0].GetReference()))
}

// quarantineScaledPrices crawls 12 products at their regular price, and then at pricePercent of it.
func (f quarantineFixture) quarantineScaledPrices(pricePercent int64) (*storefront.Shop, *fakeweb.Site) {
	f.Helper()

	catalog := newCatalog("USD", newScaledProducts(100, 0)...)
	site := f.addShop("a.test", newShopifyWithETags(catalog))
	f.crawlAndExpect("a.test", model.CrawlComplete, "")

	catalog.Replace(newScaledProducts(pricePercent, 0)...)
	f.crawlAndExpect("a.test", model.CrawlComplete, "held")

	return catalog, site
}

func (f quarantineFixture) crawlRepeatedly(expectedOutcome model.CrawlOutcome, expectedReason string) {
	f.Helper()

	for range 3 {
		f.crawlAndExpect("a.test", expectedOutcome, expectedReason)
	}
}

func TestTenfoldChangeWaitsForTheOperator(t *testing.T) {
	for _, pricePercent := range []int64{0, 1, 10, 1000, 10_000} {
		t.Run(fmt.Sprint(pricePercent), func(t *testing.T) {
			withQuarantineFixture(t, func(f quarantineFixture) {
				catalog, _ := f.quarantineScaledPrices(pricePercent)
				f.crawlRepeatedly(model.CrawlComplete, "held")
				f.listEntries(model.QuarantineWaiting)
				f.assertHistory("a.test", "1", "1.00 USD in 0-0")

				catalog.Replace(newScaledProducts(100, 0)...)
				f.crawlAndExpect("a.test", model.CrawlComplete, "")
				f.listEntries()
			})
		})
	}
}

func TestNinefoldChangeIsConfirmedBySecondCrawl(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		f.quarantineScaledPrices(900)
		f.listEntries(model.QuarantineUnconfirmed)

		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.listEntries()
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 9.00 USD in 2-2")
	})
}

func TestAcceptAppliesTheStoredResultWithoutRequest(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		catalog, site := f.quarantineScaledPrices(10_000)

		sample := f.listEntries(model.QuarantineWaiting)[0].Samples[0]
		if got := fmt.Sprint(sample.OldPrice, " ", sample.NewPrice, " ", sample.URL); got != "12.00 1200.00 https://a.test/products/product-12-12" {
			f.Errorf("got sample %+v, expected product 12 from 12.00 to 1200.00", sample)
		}

		catalog.Replace(newScaledProducts(500_000, 0)...)
		requestCount := len(site.Requests())

		f.acceptEntry(model.QuarantineWaiting)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 100.00 USD in 1-1")
		f.listEntries()

		if got := len(site.Requests()); got != requestCount {
			f.Errorf("got %d requests, expected %d", got, requestCount)
		}

		catalog.Replace(newScaledProducts(10_000, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 100.00 USD in 1-2")
	})
}

func TestDecisionIsRefusedOnlyIfALaterCrawlFoundOtherPrices(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		catalog, _ := f.quarantineScaledPrices(10_000)
		reference := f.listEntries(model.QuarantineWaiting)[0].GetReference()

		catalog.SetPrice(1, 10_100, 0)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")

		if err := f.service.Accept(f.Context(), reference); !errors.Is(err, apperr.Conflict) {
			f.Fatalf("got %v, expected a conflict", err)
		}

		catalog.SetPrice(1, 10_000, 0)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		f.requireNoError(f.service.Accept(f.Context(), reference))
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 100.00 USD in 3-3")
	})
}

func TestAcceptKeepsALaterRefusal(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		_, site := f.quarantineScaledPrices(10_000)
		site.Override("/products.json*", fakeweb.Status(http.StatusBadGateway))
		f.crawlAndExpect("a.test", model.CrawlFailed, "502")
		f.acceptEntry(model.QuarantineWaiting)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 100.00 USD in 1-1")

		shop, err := f.store.Catalog.GetShop(f.Context(), "a.test")
		if err != nil || shop.LastCrawl.Outcome != model.CrawlFailed || shop.FailureCount == 0 {
			f.Errorf("got %+v and %v, expected the failed crawl to remain the last", shop, err)
		}
	})
}

func TestRejectedPricesStayOutUntilTheShopShowsOthers(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		catalog, site := f.quarantineScaledPrices(200)
		f.rejectEntry(model.QuarantineUnconfirmed)
		f.crawlRepeatedly(model.CrawlComplete, "held")

		site.Override("/products.json*", fakeweb.Status(http.StatusBadGateway))
		f.crawlAndExpect("a.test", model.CrawlFailed, "502")
		site.ClearFailures()

		// The shop repairs all prices but one.
		catalog.Replace(newScaledProducts(100, 0)...)
		catalog.SetPrice(1, 200, 0)
		catalog.SetPrice(2, 210, 0)
		f.crawlRepeatedly(model.CrawlComplete, "keep their old one: 1")
		f.listEntries(model.QuarantineRejected)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0")
		f.assertHistory("a.test", "2", "2.00 USD in 0-0, 2.10 USD in 6-8")

		catalog.SetPrice(1, 110, 0)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.listEntries()
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 1.10 USD in 9-9")
	})
}

func TestUndoOfRejectionLetsTheNextCrawlConfirm(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		f.quarantineScaledPrices(200)
		f.rejectEntry(model.QuarantineUnconfirmed)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")

		_, err := f.auditLog.Undo(f.Context(), 1)
		f.requireNoError(err)

		f.listEntries(model.QuarantineUnconfirmed)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
	})
}

func TestRejectionStopsTheCrawlThatWouldConfirm(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		f.quarantineScaledPrices(200)

		crawlErr := make(chan error)
		hasReadPage := make(chan struct{})
		isRejected := make(chan struct{})

		go func() {
			_, err := f.crawler.Crawl(f.Context(), "a.test", crawl.Options{OnProgress: func(string, int, int) {
				hasReadPage <- struct{}{}
				<-isRejected
			}})

			crawlErr <- err
		}()

		<-hasReadPage
		f.rejectEntry(model.QuarantineUnconfirmed)
		close(isRejected)
		synctest.Wait()

		if err := <-crawlErr; !errors.Is(err, db.ErrLeaseLost) {
			f.Errorf("got %v from the crawl, expected %v", err, db.ErrLeaseLost)
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-0")
	})
}

func TestPartialCrawlOfFewProductsAdmitsNoBlockedPrice(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		catalog := newCatalog("USD", newScaledProducts(100, 0)...)
		site := f.addShop("a.test", storefront.NewPlain(catalog))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Replace(newScaledProducts(10_000, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")

		// Only the products 1, 10, 11 and 12 can be read, which is below the minimum for an anomaly.
		for id := 2; id <= 9; id++ {
			site.Override(fmt.Sprintf("/shop/product-%d*", id), fakeweb.Status(http.StatusBadGateway))
		}

		f.crawlAndExpect("a.test", model.CrawlPartial, "held")
		f.rejectEntry(model.QuarantineWaiting)
		f.crawlAndExpect("a.test", model.CrawlPartial, "held")

		site.ClearFailures()
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		f.acceptEntry(model.QuarantineRejected)
		f.assertHistory("a.test", f.findProductID("a.test", "Product 1"), "1.00 USD in 0-0, 100.00 USD in 4-4")
	})
}

func TestDecisionsOnMissingProducts(t *testing.T) {
	for remainingCount, outcome := range map[int]model.CrawlOutcome{2: model.CrawlComplete, 0: model.CrawlFailed} {
		t.Run(fmt.Sprint(remainingCount), func(t *testing.T) {
			withQuarantineFixture(t, func(f quarantineFixture) {
				catalog, _ := f.addShopifyShop("a.test", storefront.NewNumberedProducts(12)...)
				f.crawlAndExpect("a.test", model.CrawlComplete, "")

				catalog.Replace(storefront.NewNumberedProducts(remainingCount)...)
				f.crawlAndExpect("a.test", outcome, "held")
				f.rejectEntry(model.QuarantineUnconfirmed)
				f.crawlRepeatedly(outcome, "held")
				f.assertHistory("a.test", "12", "12.00 USD in 0-0")

				if entry := f.listEntries(model.QuarantineRejected)[0]; entry.DelistedCount != 12-remainingCount || !entry.Samples[0].IsDelisted {
					f.Errorf("got %+v, expected %d delisted products", entry.QuarantineSummary, 12-remainingCount)
				}

				f.acceptEntry(model.QuarantineRejected)
				f.assertHistory("a.test", "12", "12.00 USD in 0-0, gone")
			})
		})
	}
}

func TestAcceptAppliesChangedProductIDs(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		catalog, _ := f.addShopifyShop("a.test", newTeas(getOriginalID)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		products := newTeas(func(index int64) int64 { return index + 101 })
		for i := range products {
			products[i].Variants[0].Price *= 100
		}

		catalog.Replace(products...)
		f.crawlRepeatedly(model.CrawlComplete, "held")
		f.acceptEntry(model.QuarantineWaiting)
		f.assertHistory("a.test", "101", "1.00 USD in 0-0, 100.00 USD in 3-3")
	})
}

func TestEachMarketIsDecidedSeparately(t *testing.T) {
	withQuarantineFixture(t, func(f quarantineFixture) {
		us := newCatalog("USD", newScaledProducts(100, 0)...)
		gb := newCatalog("GBP", newScaledProducts(100, 0)...)
		f.web.AddSite("a.test", storefront.MarketRouter{
			Default:   storefront.NewShopify(us),
			ByCountry: map[string]http.Handler{"GB": storefront.NewShopify(gb)},
		})

		f.addMarket("US", "")
		f.addMarket("GB", "")
		f.crawlMarkets("US complete, GB complete")

		us.Replace(newScaledProducts(300, 0)...)
		gb.Replace(newScaledProducts(10_000, 0)...)
		f.crawlMarkets("US complete held, GB complete held")

		entries := f.listEntries(model.QuarantineUnconfirmed, model.QuarantineWaiting)
		f.requireNoError(f.service.Reject(f.Context(), entries[0].GetReference()))
		f.requireNoError(f.service.Accept(f.Context(), entries[1].GetReference()))
		f.crawlMarkets("US complete held, GB complete")

		listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", "1")
		f.requireNoError(err)

		if got := fmt.Sprint(listing.Markets[0].Offers[0].Price, listing.Markets[1].Offers[0].Price); got != "1.00 100.00" {
			f.Errorf("got the prices %s, expected 1.00 in US and 100.00 in GB", got)
		}
	})
}
