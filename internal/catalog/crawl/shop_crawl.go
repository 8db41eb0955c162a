package crawl

import (
	"context"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// shopCrawl crawls the markets of one shop sequentially. They share one lease and one session, so a 429 ends all of them.
type shopCrawl struct {
	*Crawler

	options     Options
	lease       db.Lease
	session     *fetch.Session         // nil until the shop is loaded
	reservation *membudget.Reservation // of the current market

	isDoneByMarketID map[int64]bool
	startedEmpty     bool // no market had stored prices before this crawl

	// For a shop with a catalog host.
	areHostsChecked bool
	hostsErr        error // why one of the two hosts forbids the crawl
}

// crawlShop returns the shop's default market, with the state of all markets after their crawls.
func (c *Crawler) crawlShop(ctx context.Context, lease db.Lease, options Options) (*model.Shop, error) {
	s := &shopCrawl{Crawler: c, options: options, lease: lease, isDoneByMarketID: map[int64]bool{}}

	defer func() {
		if s.session != nil {
			s.session.Close()
		}
	}()

	var shop *model.Shop

	// Each market has its own reservation, so that the memory of a shop does not grow with their number.
	for shop == nil || s.selectNextMarket(shop) != nil {
		err := c.getMemoryPool().Run(ctx, func(ctx context.Context, reservation *membudget.Reservation) (err error) {
			s.reservation = reservation
			shop, err = s.crawlNextMarket(ctx)

			return err
		})
		if err != nil {
			return nil, err
		}
	}

	shop = shop.DefaultMarket()
	shop.LastCrawl.Throttled = s.session.WasThrottled()

	return shop, nil
}

// openSession opens the session of all markets. A change of the catalog host revokes the lease, so that of shop stays valid.
func (s *shopCrawl) openSession(shop *model.Shop) {
	options := fetch.SessionOptions{
		FreshRobots:      shop.CatalogHost.IsSet(),
		Priority:         s.options.Priority,
		Lease:            s.lease,
		ShouldFollow:     s.isShopURL,
		OnMemoryRetained: func(byteCount int) { s.reservation.Reserve(byteCount) },
	}

	options.SetCatalogHost(shop)

	s.session = s.Client.OpenSession(s.Client.Policy().Catalog, s.lease.Shop, options)
}

// crawlNextMarket loads the shop for each market, because the operator may have changed its markets.
func (s *shopCrawl) crawlNextMarket(ctx context.Context) (*model.Shop, error) {
	shop, err := s.Catalog.GetShop(ctx, s.lease.Shop)
	if err != nil {
		return nil, err
	}

	if s.session == nil {
		s.openSession(shop)
	}

	if len(s.isDoneByMarketID) == 0 {
		s.startedEmpty = !slices.ContainsFunc(shop.ListMarkets(), func(market *model.Shop) bool { return !market.LastSuccessAt.IsZero() })
	}

	market := s.selectNextMarket(shop)
	if market == nil {
		return shop, nil
	}

	if err := s.crawlMarket(ctx, market); err != nil {
		return nil, err
	}

	s.isDoneByMarketID[market.MarketID] = true

	return shop, nil
}

func (s *shopCrawl) selectNextMarket(shop *model.Shop) *model.Shop {
	for _, market := range shop.ListActiveMarkets() {
		if !s.isDoneByMarketID[market.MarketID] && (s.options.IsMarketDue == nil || s.options.IsMarketDue(market)) {
			return market
		}
	}

	return nil
}

// isShopURL reports whether target belongs to the shop. Following other redirects could import another shop's products.
func (s *shopCrawl) isShopURL(target *url.URL) bool { return model.IsURLOfShop(s.lease.Shop, target) }
