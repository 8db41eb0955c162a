package listing

import (
	"cmp"
	"context"
	"errors"
	"html"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Shop is the public part of a shop. As everywhere in this package, a zero field is unknown or hidden.
type Shop struct {
	Name        string
	Title       string // Name if the shop has no title
	Description string // set only by SiteView.GetShop
	URL         string
	Affiliate   bool // links to the shop are affiliate links, which must be disclosed
	Claimed     bool // a user proved control of the domain, which does not imply trustworthiness
	IsBrief     bool
	Currency    model.Currency
	Country     string

	LastCrawledAt time.Time
	Stale         bool
	CrawlInterval time.Duration

	// Configured by the operator, in the shop's currency.
	Shipping, FreeShippingThreshold model.Amount

	Coupons []model.Coupon // set only by SiteView.LoadCoupons

	stored          *model.Shop
	marketParameter string
	priceTTL        time.Duration
	affiliate       config.Affiliate
}

// GetShop returns the shop with the given name. The Description of an unclaimed shop is a snippet.
func (v *SiteView) GetShop(ctx context.Context, name string) (*Shop, error) {
	stored, err := v.getVisibleShop(ctx, name)
	if err != nil {
		return nil, err
	}

	shop := v.presentShop(stored)
	if !shop.Claimed {
		shop.Description = facts.BuildSnippet(html.EscapeString(stored.Description))
		return shop, nil
	}

	organization, err := v.organizations.GetOrganization(ctx, name)
	if err != nil {
		return nil, err
	}

	shop.Description = cmp.Or(organization.Description, stored.Description)

	return shop, nil
}

// NewShopTitleFinder returns a function that maps a shop's name to its title, or to itself if the site cannot show that shop.
// The first call of the function loads all shops.
func (v *SiteView) NewShopTitleFinder(ctx context.Context) func(name string) string {
	listShops := sync.OnceValues(func() ([]*model.Shop, error) { return v.catalog.ListShops(ctx) })

	return func(name string) string {
		shops, err := listShops()

		index, isFound := slices.BinarySearchFunc(shops, name, func(shop *model.Shop, name string) int { return cmp.Compare(shop.Name, name) })
		if err != nil || !isFound {
			return name
		}

		stored := v.markets.Select(shops[index])
		if stored == nil || !v.isShopVisible(stored) {
			return name
		}

		return cmp.Or(stored.Title, name)
	}
}

func (v *SiteView) getVisibleShop(ctx context.Context, name string) (*model.Shop, error) {
	notFound := apperr.NotFound.Errorf("this site lists no shop %q", name)
	if !isValidDatabaseText(name) {
		return nil, notFound
	}

	stored, err := v.catalog.GetShop(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		return nil, notFound
	}

	if err != nil {
		return nil, err
	}

	stored = v.markets.Select(stored)
	if stored == nil || !v.isShopVisible(stored) {
		return nil, notFound
	}

	return stored, nil
}

// ListShops returns the site's shops that have been crawled successfully, sorted by name.
func (v *SiteView) ListShops(ctx context.Context) ([]*Shop, error) {
	storedShops, err := v.catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	var shops []*Shop
	for _, stored := range storedShops {
		stored = v.markets.Select(stored)
		if stored != nil && v.isShopVisible(stored) && !stored.LastSuccessAt.IsZero() {
			shops = append(shops, v.presentShop(stored))
		}
	}

	return shops, nil
}

// HasAffiliates reports whether the links to any shop are affiliate links.
func (v *SiteView) HasAffiliates(ctx context.Context) (bool, error) {
	for _, shopSettings := range v.settings.Shops {
		if shopSettings.IsAffiliate() {
			return true, nil
		}
	}

	shops, err := v.catalog.ListShops(ctx)

	return slices.ContainsFunc(shops, func(shop *model.Shop) bool {
		return shop.Settings.AffiliateURL != "" || len(shop.Settings.AffiliateParameters) > 0
	}), err
}

// ListProductNumbers returns the numbers of each shop's listed products, in the order of shops.
func (v *SiteView) ListProductNumbers(ctx context.Context, shops ...*Shop) ([]*roaring.Bitmap, error) {
	marketIDs := make([]int64, len(shops))
	for i, shop := range shops {
		marketIDs[i] = shop.stored.MarketID
	}

	lastSeenByMarket, err := v.catalog.GetLastSeen(ctx, marketIDs)
	if err != nil {
		return nil, err
	}

	numbers := make([]*roaring.Bitmap, len(shops))
	for i, marketID := range marketIDs {
		numbers[i] = roaring.New()
		for _, group := range lastSeenByMarket[marketID] {
			numbers[i].Or(group.Products)
		}
	}

	return numbers, nil
}

func (v *SiteView) presentShop(stored *model.Shop) *Shop {
	affiliate := v.settings.ResolveAffiliate(stored)
	shippingTerms := v.settings.ResolveShippingTerms(stored, stored.Currency)
	priceTTL := v.settings.ComputeFreshnessTTL(stored)

	shop := &Shop{
		Name:                  stored.Name,
		Title:                 cmp.Or(stored.Title, stored.Name),
		Affiliate:             affiliate.IsAffiliate(),
		Claimed:               stored.Claimed,
		IsBrief:               v.isBrief(stored),
		Currency:              stored.Currency,
		Country:               cmp.Or(stored.Market, stored.Country),
		LastCrawledAt:         stored.LastSuccessAt,
		Stale:                 model.IsStale(stored.LastSuccessAt, priceTTL, v.Now),
		CrawlInterval:         v.settings.ResolveCrawlInterval(stored),
		Shipping:              shippingTerms.Cost,
		FreeShippingThreshold: shippingTerms.FreeThreshold,
		stored:                stored,
		priceTTL:              priceTTL,
		affiliate:             affiliate,
	}

	shop.URL = shop.affiliate.BuildLink(buildStorefrontURL(stored))

	if stored.Markets != nil {
		shop.marketParameter = v.requestedMarket
	}

	return shop
}

// PagePath returns the path of the shop's page.
func (s *Shop) PagePath() string {
	return "/shop/" + url.PathEscape(s.Name)
}
