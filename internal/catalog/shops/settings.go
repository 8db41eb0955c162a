package shops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

// SettingsUpdate changes how a shop is crawled and shown. A nil field leaves its setting unchanged, and a zero value clears it.
type SettingsUpdate struct {
	Paused       *bool
	Interval     *time.Duration // minimum time between two crawls
	RequestDelay *time.Duration // minimum delay before each request
	Markets      *[]string      // country codes, which replace the shop's markets
	FeedURL      *string        // of TargetMarket
	CatalogHost  *string        // only the operator may set it
	OperatorSettingsUpdate

	// TargetMarket is the country code of the market that FeedURL and the shipping terms apply to. It defaults to the first.
	TargetMarket string

	// URLPath is the path of the URL by which the shop was named. It may contain the storefront of one of Markets.
	URLPath string
}

// Normalize returns the update with canonical values, or an error that lists every invalid value.
func (u SettingsUpdate) Normalize() (SettingsUpdate, error) {
	var errs []error

	if u.FeedURL != nil && *u.FeedURL != "" {
		feedURL, err := normalizeFeedURL(*u.FeedURL)
		errs = append(errs, wrapFieldError("feed", err), checkLength("feed", feedURL))
		u.FeedURL = &feedURL
	}

	if u.CatalogHost != nil && *u.CatalogHost != "" {
		_, err := model.ParseCatalogHost(*u.CatalogHost)
		errs = append(errs, err)
	}

	_, err := u.parseMarkets()
	errs = append(errs, wrapFieldError("market", err))

	if u.TargetMarket != "" {
		u.TargetMarket, err = config.ParseCountry(u.TargetMarket)
		errs = append(errs, wrapFieldError("market", err))
	}

	_, err = u.applyTo(model.OperatorSettings{}, "")
	errs = append(errs, err)

	if u.RequestDelay != nil && *u.RequestDelay != 0 {
		errs = append(errs, validateRequestDelay(*u.RequestDelay))
	}

	return u, errors.Join(errs...)
}

func wrapFieldError(field string, err error) error {
	if err == nil {
		return nil
	}

	return config.NewFieldError(field, "%v", err)
}

// findMarketIndex returns the index of TargetMarket, or -1.
func (u SettingsUpdate) findMarketIndex(markets []model.MarketSettings) int {
	return slices.IndexFunc(markets, func(market model.MarketSettings) bool { return u.TargetMarket == "" || market.Market == u.TargetMarket })
}

func (u SettingsUpdate) parseMarkets() ([]model.MarketSettings, error) {
	if u.Markets == nil {
		return nil, nil
	}

	var feedURL string
	if u.FeedURL != nil {
		feedURL = *u.FeedURL
	}

	return parseMarkets(*u.Markets, u.URLPath, feedURL)
}

func validateRequestDelay(delay time.Duration) error {
	crawlPolicy := policy.Default()
	if delay < crawlPolicy.MinRequestDelay || delay > crawlPolicy.MaxCrawlDelay {
		return fmt.Errorf("pace %s must be between %s and %s; to reduce requests further, set the shop's interval or pause it",
			delay, crawlPolicy.MinRequestDelay, crawlPolicy.MaxCrawlDelay)
	}

	return nil
}

// UpdateSettings validates, stores and logs update. Running processes apply it without a restart.
func (s *Service) UpdateSettings(ctx context.Context, name string, update SettingsUpdate) error {
	update, err := update.Normalize()
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	// A request delay can be stored for any name, so the shop's existence is checked first.
	shop, err := s.Get(ctx, name)
	if err != nil {
		return err
	}

	market, err := update.selectMarket(shop)
	if err != nil {
		return err
	}

	if err := update.checkNotConfigured(s.config.FindConfiguredSettings(market), name); err != nil {
		return err
	}

	return s.log.Record(ctx, update.describeChange(name), func(ctx context.Context) error {
		return mapNotFound(name, s.saveSettings(ctx, name, update))
	})
}

// selectMarket returns a view that stands for TargetMarket as it is after the update.
func (u SettingsUpdate) selectMarket(shop *model.Shop) (*model.Shop, error) {
	markets := shop.ListMarketSettings()
	if u.Markets != nil {
		named, _ := u.parseMarkets() // validated by Normalize
		markets = model.ReplaceMarkets(shop, named)
	}

	index := u.findMarketIndex(markets)
	if index < 0 {
		return nil, apperr.Invalid.Errorf("%w", config.NewFieldError("market", "%s has no market %s", shop.Name, u.TargetMarket))
	}

	if u.Markets == nil {
		return shop.ListMarkets()[index], nil
	}

	// Only the first market, whose ID is 0 here, takes the file's terms that name no market.
	return &model.Shop{Name: shop.Name, MarketID: int64(index), MarketSettings: markets[index], Markets: []*model.Shop{{}}}, nil
}

func (s *Service) saveSettings(ctx context.Context, name string, update SettingsUpdate) error {
	// This setting can be rejected, so it precedes the others.
	if update.CatalogHost != nil {
		if err := s.saveCatalogHost(ctx, name, *update.CatalogHost); err != nil {
			return err
		}
	}

	if update.Paused != nil {
		if err := s.catalog.SetShopPaused(ctx, name, *update.Paused, policy.Default().Catalog.Name); err != nil {
			return err
		}
	}

	if update.Interval != nil {
		if err := s.catalog.SetMinCrawlInterval(ctx, name, *update.Interval); err != nil {
			return err
		}
	}

	if update.RequestDelay != nil {
		if err := s.delays.SetRequestDelay(ctx, name, crawlerstore.RequestDelayByOperator, *update.RequestDelay); err != nil {
			return err
		}
	}

	if update.Markets != nil || update.FeedURL != nil {
		if err := s.saveMarkets(ctx, name, update); err != nil {
			return err
		}
	}

	if update.OperatorSettingsUpdate == (OperatorSettingsUpdate{}) {
		return nil
	}

	return s.saveOperatorSettings(ctx, name, update)
}

func (s *Service) saveMarkets(ctx context.Context, name string, update SettingsUpdate) error {
	named, err := update.parseMarkets()
	if err != nil {
		return err
	}

	return s.catalog.UpdateMarkets(ctx, name, func(shop *model.Shop) []model.MarketSettings {
		markets := shop.ListMarketSettings()
		if update.Markets != nil {
			markets = model.ReplaceMarkets(shop, named)
		}

		if update.FeedURL != nil {
			markets[max(update.findMarketIndex(markets), 0)].FeedURL = *update.FeedURL
		}

		return markets
	})
}

// EffectiveSettings combines a shop's own settings with the configuration and the crawl policy.
type EffectiveSettings struct {
	Shop         *model.Shop
	Interval     time.Duration
	RequestDelay time.Duration // the longest of the policy's, the operator's and the owner's
	Affiliate    config.Affiliate
	Shipping     map[string]model.ShippingTerms // by Shop.Market
}

// GetEffectiveSettings returns the settings with which the named shop is crawled and shown.
func (s *Service) GetEffectiveSettings(ctx context.Context, name string) (EffectiveSettings, error) {
	shop, err := s.Get(ctx, name)
	if err != nil {
		return EffectiveSettings{}, err
	}

	delays, err := s.delays.GetRequestDelays(ctx, name)
	if err != nil {
		return EffectiveSettings{}, err
	}

	requestDelay := max(
		s.config.CrawlPolicy().MinRequestDelay,
		delays[crawlerstore.RequestDelayByOperator],
		delays[crawlerstore.RequestDelayByOwner],
	)

	shipping := map[string]model.ShippingTerms{}
	for _, market := range shop.ListActiveMarkets() {
		shipping[market.Market] = s.config.ResolveShippingTerms(market, market.Currency)
	}

	return EffectiveSettings{
		Shop:         shop,
		Interval:     s.config.ResolveCrawlInterval(shop),
		RequestDelay: requestDelay,
		Affiliate:    s.config.ResolveAffiliate(shop),
		Shipping:     shipping,
	}, nil
}
