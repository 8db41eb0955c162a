package recrawl_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

var simulatedMarkets = []struct {
	model.MarketSettings
	currency model.Currency
}{
	{model.MarketSettings{Market: "US"}, "USD"},
	{model.MarketSettings{Market: "GB", StorefrontPath: "/en-gb"}, "GBP"},
	{model.MarketSettings{Market: "DE"}, "EUR"},
}

// marketSite is a Shopify shop with independent prices in three markets. It locates the crawler in a fourth, Canada.
type marketSite struct {
	router  storefront.MarketRouter
	markets []*simulatedShop

	isDroppedByOperator bool // otherwise the shop itself stops serving the last market
	lacksLastMarket     atomic.Bool
}

func (s *simulation) addMarketShop(name string, isDroppedByOperator bool) {
	canada := storefront.New(storefront.Info{Currency: "CAD"}, storefront.NewNumberedProducts(productsPerShop)...)
	site := &marketSite{isDroppedByOperator: isDroppedByOperator}
	site.router.ByCountry = map[string]http.Handler{}
	site.router.ByPath = map[string]http.Handler{"/en-ca": storefront.NewShopify(canada)}

	failures := &siteFailures{site: s.web.AddSite(name, site, fakeweb.WithIP("127.1.0.1")), hasMarkets: true}
	params := catalogstore.ShopParams{Name: name, StartURL: "https://" + name + "/", Collections: []string{"coffee"}}

	for _, market := range simulatedMarkets {
		shop := &simulatedShop{name: name, market: market.Market, currency: market.currency, interval: day, siteFailures: failures}
		shop.storefront = storefront.New(storefront.Info{Currency: string(market.currency)}, storefront.NewNumberedProducts(productsPerShop)...)

		// The markets must not share validators.
		shopify := storefront.NewShopify(shop.storefront)
		shopify.ETags = true

		handler := shop.recordRequests(shopify)
		if market.StorefrontPath != "" {
			site.router.ByPath[market.StorefrontPath] = handler
		} else {
			site.router.ByCountry[market.Market] = handler
		}

		params.Markets = append(params.Markets, market.MarketSettings)
		site.markets = append(site.markets, shop)
	}

	site.router.Default = storefront.NewShopify(site.markets[0].storefront)

	_, err := s.store.Catalog.AddShops(s.Context(), []catalogstore.ShopParams{params})
	s.requireNoError(err)

	s.shopsByName[name] = site.markets
	s.orderedShops = append(s.orderedShops, site.markets...)
	s.marketSites = append(s.marketSites, site)
}

func (m *marketSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/" || r.URL.Path == "/en-gb/":
		http.Redirect(w, r, "/en-ca/", http.StatusFound)
	case m.lacksLastMarket.Load() && r.URL.Query().Get("country") == "DE":
		m.router.Default.ServeHTTP(w, r)
	default:
		m.router.ServeHTTP(w, r)
	}
}

// injectGeoRedirect redirects the product lists of all markets to that of the crawler's location.
func injectGeoRedirect(site *fakeweb.Site) {
	redirect := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _, _ := strings.Cut(r.URL.RawQuery, "&country=")
		http.Redirect(w, r, "/en-ca/products.json?"+query, http.StatusFound)
	})

	site.Override("/products.json", redirect)
	site.Override("/en-gb/products.json", redirect)
}

// dropLastMarkets ends the last market of every shop that has several.
func (s *simulation) dropLastMarkets() {
	for _, site := range s.marketSites {
		dropped := site.markets[len(site.markets)-1]
		dropped.droppedAt = time.Now()

		if !site.isDroppedByOperator {
			site.lacksLastMarket.Store(true)
			continue
		}

		s.requireNoError(s.store.Catalog.UpdateMarkets(s.Context(), dropped.name, func(shop *model.Shop) []model.MarketSettings {
			return shop.ListMarketSettings()[:len(site.markets)-1]
		}))
	}
}

// verifyDroppedMarket expects that the market is not public, and was not read after it ended.
func (s *simulation) verifyDroppedMarket(shop *simulatedShop) {
	if market := s.getShopStatus(shop.name).FindMarket(shop.market); market.IsPublic() {
		s.Errorf("%s: market %s is public after it ended; last crawl: %+v", shop.name, shop.market, market.LastCrawl)
	}

	if slices.ContainsFunc(shop.servedSnapshots, func(snapshot catalogSnapshot) bool { return snapshot.servedAt.After(shop.droppedAt) }) {
		s.Errorf("%s: market %s was read after it ended at %s", shop.name, shop.market, shop.droppedAt)
	}
}

// mergeRelistings joins the equal intervals around a period in which a market was not served.
func mergeRelistings(intervals []model.PriceInterval) []model.PriceInterval {
	var merged []model.PriceInterval

	for _, interval := range intervals {
		if last := len(merged) - 1; last >= 0 && merged[last].PriceState == interval.PriceState {
			merged[last].Until = interval.Until
		} else {
			merged = append(merged, interval)
		}
	}

	return merged
}
