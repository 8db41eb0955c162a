package recrawl_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestSimulationOf10ShopsOver9Days(t *testing.T) {
	runSimulation(t, simulationConfig{seed: 1, shopCount: 10, dayCount: 9, meanFailureInterval: 3 * day, meanRestartInterval: 2 * day})
}

type simulationConfig struct {
	seed                                     uint64
	shopCount, dayCount                      int
	meanFailureInterval, meanRestartInterval time.Duration // failures are per shop
}

// simulation verifies the crawler against what the fake shops recorded, and not against its own log.
type simulation struct {
	*fixture
	simulationConfig
	random       *rand.Rand
	shopsByName  map[string][]*simulatedShop // one per market
	marketSites  []*marketSite
	orderedShops []*simulatedShop
	downtimes    []model.Period
	restartCount int
}

// siteFailures holds every period in which a site failed.
type siteFailures struct {
	site           *fakeweb.Site
	hasMarkets     bool
	failurePeriods []model.Period
	clearFailure   func()
}

// simulatedShop is one market of a shop, with every snapshot that it served.
type simulatedShop struct {
	name       string
	interval   time.Duration
	storefront *storefront.Shop
	market     string
	currency   model.Currency
	droppedAt  time.Time
	*siteFailures

	mutex           sync.Mutex
	servedSnapshots []catalogSnapshot
}

type catalogSnapshot struct {
	servedAt    time.Time
	priceStates []string // by product
}

const productsPerShop = 3

func runSimulation(t *testing.T, parameters simulationConfig) {
	withFixture(t, func(f *fixture) {
		s := &simulation{
			fixture:          f,
			simulationConfig: parameters,
			random:           rand.New(rand.NewPCG(parameters.seed, 0)),
			shopsByName:      map[string][]*simulatedShop{},
		}

		for i := range parameters.shopCount {
			s.addSimulatedShop(i)
		}

		startedAt := time.Now()
		duration := time.Duration(parameters.dayCount) * day

		s.runUntil(startedAt.Add(duration / 3))
		s.dropLastMarkets()
		s.runUntil(startedAt.Add(duration))

		s.stopScheduler()

		var intervalCount, gapCount, failureCount int
		var maxOverrun float64

		for _, shop := range s.orderedShops {
			intervalCount += s.verifyHistory(shop)
			failureCount += len(shop.failurePeriods)

			if !shop.droppedAt.IsZero() {
				s.verifyDroppedMarket(shop)
				continue
			}

			shopGapCount, shopOverrun := s.verifyCrawlGaps(shop, startedAt)
			gapCount += shopGapCount
			maxOverrun = max(maxOverrun, shopOverrun)
		}

		notModifiedCount := f.web.Requests().CountStatus(http.StatusNotModified)
		if notModifiedCount < parameters.shopCount {
			t.Errorf("got %d responses with status 304, expected at least %d", notModifiedCount, parameters.shopCount)
		}

		t.Logf("%d requests, %d with status 304, %d failures, %d restarts, %d price intervals; %d healthy gaps, the longest %.1f%% over its interval",
			len(f.web.Requests()), notModifiedCount, failureCount, s.restartCount, intervalCount, gapCount, 100*maxOverrun)

		if failureCount == 0 || s.restartCount == 0 || gapCount < parameters.shopCount || intervalCount <= parameters.shopCount*productsPerShop {
			t.Error("the simulation had too few events to be meaningful")
		}
	})
}

func (s *simulation) runUntil(end time.Time) {
	for time.Now().Before(end) {
		s.runStep()
	}
}

func (s *simulation) addSimulatedShop(index int) {
	name := fmt.Sprintf("shop%d.test", index)
	if index%20 == 4 || index%20 == 8 {
		s.addMarketShop(name, index%20 == 4)
		return
	}

	shop := &simulatedShop{name: name, currency: "USD", interval: day}
	shop.storefront = storefront.New(storefront.Info{Name: shop.name}, storefront.NewNumberedProducts(productsPerShop)...)
	var handler http.Handler = storefront.NewWooCommerce(shop.storefront)

	switch index % 6 {
	case 1:
		handler = fakeweb.WithLastModified(handler)
	case 3:
		handler = fakeweb.WithETags(handler)
	}

	var options []fakeweb.Option
	if index%2 == 0 {
		shopify := storefront.NewShopify(shop.storefront)
		shopify.ETags = index%3 == 0
		handler = shopify
		options = append(options, fakeweb.WithIP("127.1.0.1")) // in one rate limit group
	}

	shop.siteFailures = &siteFailures{site: s.web.AddSite(shop.name, shop.recordRequests(handler), options...)}

	if index%20 < 2 {
		shop.interval = 6 * time.Hour
		s.registerShop(shop.name)
	} else {
		s.registerShop(shop.name, "coffee")
	}

	s.shopsByName[shop.name] = []*simulatedShop{shop}
	s.orderedShops = append(s.orderedShops, shop)
}

// recordRequests records a snapshot whenever handler serves the first page of the product list.
func (s *simulatedShop) recordRequests(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if strings.Contains(r.URL.Path, "/products") && query.Get("page") == "1" && query.Get("type") != "variation" {
			s.recordSnapshot()
		}

		handler.ServeHTTP(w, r)
	})
}

func (s *simulatedShop) recordSnapshot() {
	snapshot := catalogSnapshot{servedAt: time.Now()}
	for _, product := range s.storefront.Products() {
		variant := product.Variants[0]
		priceState := fmt.Sprintf("%d.%02d %s %v", variant.Price/100, variant.Price%100, s.currency, !variant.SoldOut)
		snapshot.priceStates = append(snapshot.priceStates, priceState)
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.servedSnapshots = append(s.servedSnapshots, snapshot)
}

func (s *simulation) sampleEvent(meanInterval time.Duration) bool {
	return s.random.Int64N(int64(meanInterval)) < int64(dispatchInterval)
}

func (s *simulation) sampleDuration(maxDuration time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(maxDuration)))
}

func (s *simulation) runStep() {
	synctest.Wait()
	for _, shop := range s.orderedShops {
		s.mutateShop(shop)
	}

	startedAt := time.Now()
	jobs := s.dispatchJobs()
	if len(jobs) == 0 || time.Since(s.getLastRestartTime(startedAt)) < s.meanRestartInterval {
		time.Sleep(dispatchInterval)
		return
	}

	time.Sleep(s.sampleDuration(4 * time.Second)) // so that the restart interrupts running crawls
	synctest.Wait()
	s.stopScheduler()

	for _, job := range jobs {
		for _, shop := range s.shopsByName[job.Subject] {
			s.discardInterruptedSnapshots(shop, startedAt)
		}
	}

	downtimes := []time.Duration{time.Second, time.Hour, 30 * time.Hour}
	time.Sleep(downtimes[s.restartCount%len(downtimes)])
	s.downtimes = append(s.downtimes, model.Period{From: startedAt, Until: time.Now()})
	s.restartCount++
	s.startScheduler()
}

func (s *simulation) getLastRestartTime(now time.Time) time.Time {
	if len(s.downtimes) == 0 {
		s.downtimes = []model.Period{{From: now, Until: now}}
	}

	return s.downtimes[len(s.downtimes)-1].Until
}

// discardInterruptedSnapshots removes the snapshots that a shop served to a crawl that the restart interrupted.
func (s *simulation) discardInterruptedSnapshots(shop *simulatedShop, startedAt time.Time) {
	if s.getShopStatus(shop.name).FindMarket(shop.market).LastCrawl.StartedAt.Before(startedAt.Truncate(time.Second)) {
		shop.servedSnapshots = slices.DeleteFunc(shop.servedSnapshots, func(snapshot catalogSnapshot) bool {
			return !snapshot.servedAt.Before(startedAt)
		})
	}
}

func (s *simulation) mutateShop(shop *simulatedShop) {
	product := 1 + s.random.Int64N(productsPerShop)
	if s.sampleEvent(2 * day) {
		shop.storefront.SetPrice(product, 100+s.random.Int64N(5000), 0)
	} else if s.sampleEvent(6 * day) {
		shop.storefront.SetStock(product, s.random.IntN(2) == 0)
	}

	switch {
	case shop.clearFailure != nil && time.Now().After(shop.failurePeriods[len(shop.failurePeriods)-1].Until):
		shop.clearFailure()
		shop.clearFailure = nil
		shop.failurePeriods[len(shop.failurePeriods)-1].Until = time.Now()
	case shop.clearFailure == nil && s.sampleEvent(s.meanFailureInterval):
		shop.clearFailure = s.injectFailure(shop.siteFailures)
		shop.failurePeriods = append(shop.failurePeriods, model.Period{From: time.Now(), Until: time.Now().Add(s.sampleDuration(2 * day))})
	}
}

func (s *simulation) injectFailure(failures *siteFailures) (clearFailure func()) {
	site := failures.site

	// The first failure of a shop with markets is a geo-redirect, so that every simulation has one.
	kind := s.random.IntN(7)
	if failures.hasMarkets && len(failures.failurePeriods)%3 == 0 {
		kind = -1
	}

	switch kind {
	case -1:
		injectGeoRedirect(site)
	case 0:
		site.SetDown(true)
	case 1:
		site.Override("/*", fakeweb.Status(http.StatusServiceUnavailable))
	case 2:
		site.Override("/*", fakeweb.Throttle(fmt.Sprint(s.random.IntN(7200))))
	case 3:
		site.OverrideNext(1, fakeweb.Throttle([]string{"", "2.0", "120"}[s.random.IntN(3)]))
	case 4:
		site.OverrideTimes("/products.json?page=2", 1, fakeweb.Disconnect())
	case 5:
		site.SetRobots("User-agent: Shopwren\nDisallow: /")
	default:
		site.SetRobots("User-agent: *\nCrawl-delay: 20")
	}

	return func() {
		site.ClearFailures()
		site.SetRobots("")
	}
}

// verifyHistory expects one price interval for each run of equal price states that the shop served, from the first
// snapshot of the run to the last. It returns the number of stored intervals.
func (s *simulation) verifyHistory(shop *simulatedShop) (count int) {
	for product := range productsPerShop {
		var expected []catalogSnapshot
		var lastServedTimes []time.Time
		for _, snapshot := range shop.servedSnapshots {
			if len(expected) == 0 || expected[len(expected)-1].priceStates[product] != snapshot.priceStates[product] {
				expected = append(expected, snapshot)
				lastServedTimes = append(lastServedTimes, snapshot.servedAt)
			}

			lastServedTimes[len(lastServedTimes)-1] = snapshot.servedAt
		}

		actual := s.loadPriceIntervals(shop, product)
		count += len(actual)

		if len(actual) != len(expected) {
			s.Errorf("%s, product %d: got %d price intervals, expected %d", shop.name, product+1, len(actual), len(expected))
			continue
		}

		for i, interval := range actual {
			priceState := fmt.Sprintf("%s %s %v", interval.Price, interval.Currency, interval.Stock == model.InStock)
			if priceState != expected[i].priceStates[product] ||
				!isWithinCrawl(expected[i].servedAt, interval.From) || !isWithinCrawl(lastServedTimes[i], interval.Until) {
				s.Errorf("%s, product %d: got %s in %v, expected %s from %s until %s",
					shop.name, product+1, priceState, interval.Period, expected[i].priceStates[product], expected[i].servedAt, lastServedTimes[i])
			}
		}
	}

	return count
}

// isWithinCrawl accounts for every observation of a crawl being stored with the start time of that crawl.
func isWithinCrawl(servedAt, startedAt time.Time) bool {
	return !servedAt.Before(startedAt) && servedAt.Sub(startedAt) < dispatchInterval
}

func (s *simulation) loadPriceIntervals(shop *simulatedShop, product int) []model.PriceInterval {
	listing, err := s.store.Catalog.GetListing(s.Context(), shop.name, fmt.Sprint(product+1))
	s.requireNoError(err)

	listing = listing.InMarket(listing.Shop.FindMarket(shop.market))
	histories, err := s.store.Catalog.GetHistories(s.Context(), []*model.Listing{listing})
	s.requireNoError(err)

	intervals := histories[listing.Number].FilterByOffer(listing.Offers[0].Number)
	if shop.hasMarkets {
		return mergeRelistings(intervals)
	}

	return intervals
}

// verifyCrawlGaps checks that a healthy shop is crawled at its interval, and that a failing one is crawled after it recovers.
// It returns the number of healthy gaps, and the largest fraction by which one exceeded the interval.
func (s *simulation) verifyCrawlGaps(shop *simulatedShop, startedAt time.Time) (count int, maxOverrun float64) {
	// A robots.txt is cached for a day, and a shop that it blocks is retried a day later.
	const maxRecoveryDelay = 2*day + 3*time.Hour
	previous := startedAt
	for i, snapshot := range append(shop.servedSnapshots, catalogSnapshot{servedAt: time.Now()}) {
		gap := model.Period{From: previous, Until: snapshot.servedAt}
		previous = snapshot.servedAt
		failedUntil := findLastOverlapEnd(shop.failurePeriods, gap, day)
		downUntil := findLastOverlapEnd(s.downtimes, gap, 0)
		duration := gap.Until.Sub(gap.From)

		switch {
		case !failedUntil.IsZero():
			if gap.Until.Sub(failedUntil) > maxRecoveryDelay && gap.Until.Sub(downUntil) > day {
				s.Errorf("%s recovered at %s, but was not crawled until %s", shop.name, failedUntil, gap.Until)
			}
		case duration > shop.interval*11/10 && gap.Until.Sub(downUntil) > shop.interval/10:
			s.Errorf("%s, with interval %s: a gap of %s until %s is too long", shop.name, shop.interval, duration, gap.Until)
		case duration < shop.interval*3/4 && i > 0 && i < len(shop.servedSnapshots):
			s.Errorf("%s, with interval %s: a gap of %s until %s is too short", shop.name, shop.interval, duration, gap.Until)
		case downUntil.IsZero():
			count++
			maxOverrun = max(maxOverrun, float64(duration)/float64(shop.interval)-1)
		}
	}

	return count, maxOverrun
}

// findLastOverlapEnd returns the end of the last period that overlaps gap when it is extended by extension.
func findLastOverlapEnd(periods []model.Period, gap model.Period, extension time.Duration) (end time.Time) {
	for _, period := range periods {
		if period.From.Before(gap.Until) && period.Until.Add(extension).After(gap.From) {
			end = period.Until
		}
	}

	return end
}
