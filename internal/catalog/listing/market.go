package listing

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// WithMarket returns a copy of the view that shows each shop that serves market with its prices there.
func (v *SiteView) WithMarket(market config.Market) *SiteView {
	if len(v.markets.Markets) > 0 && v.markets.Markets[0] == market {
		return v
	}

	view := *v
	view.markets.Markets = slices.Concat([]config.Market{market}, v.Site.Markets)
	view.requestedMarket = market.Code

	return &view
}

// WithMarketCode is WithMarket for a country code or "EU". An empty code returns v, and an invalid one apperr.Invalid.
func (v *SiteView) WithMarketCode(code string) (*SiteView, error) {
	if code == "" {
		return v, nil
	}

	market, err := v.Site.ResolveMarket(code)
	if err != nil {
		return nil, apperr.Invalid.Errorf("market: %w", err)
	}

	return v.WithMarket(market), nil
}

// FindMarketCode returns preferredCode if that market sells the product or offer of key, and otherwise the code of the
// first of the site's markets that does. It returns "" if there is none, or if preferredCode is empty.
func (v *SiteView) FindMarketCode(ctx context.Context, key model.ProductKey, preferredCode string) (string, error) {
	if preferredCode == "" {
		return "", nil
	}

	codes := []string{preferredCode}
	for _, market := range v.Site.Markets {
		if market.Code != preferredCode {
			codes = append(codes, market.Code)
		}
	}

	for _, code := range codes {
		view, err := v.WithMarketCode(code)
		if err != nil {
			return "", err
		}

		product, _, err := view.FindByKey(ctx, key)
		if err != nil && !errors.Is(err, apperr.NotFound) {
			return "", err
		}

		if product != nil && view.IsInMarket(product.Shop, code) {
			return code, nil
		}
	}

	return "", nil
}

// selectListing returns the view of listing in the market that this view shows of its shop, or nil if that lacks it.
func (v *SiteView) selectListing(listing *model.Listing) *model.Listing {
	market := v.markets.Select(listing.Shop)
	if market == nil {
		return nil
	}

	return listing.InMarket(market)
}

// ShowsMarket reports whether the view shows shop, which may be nil, with its prices for country.
func (v *SiteView) ShowsMarket(shop *model.Shop, country string) bool {
	if shop == nil {
		return false
	}

	market := v.markets.Select(shop)

	return market != nil && market.Market == country
}

// IsInMarket reports whether the shown prices of shop are those of the market with code, or code is empty.
func (v *SiteView) IsInMarket(shop *Shop, code string) bool {
	if code == "" {
		return true
	}

	market, err := v.Site.ResolveMarket(code)

	return err == nil && market.IncludesShop(shop.stored)
}

// Market returns the country of the shown prices. It is empty unless the operator named the shop's markets.
func (s *Shop) Market() string { return s.stored.Market }

// MarketParameter returns the value of the parameter "market" that a link needs to show the same prices, or "".
func (s *Shop) MarketParameter() string { return s.marketParameter }

// buildStorefrontURL returns the link to shop in its market. The URL by which the shop was added may be another's.
func buildStorefrontURL(shop *model.Shop) string {
	if shop.Markets == nil {
		return shop.StartURL
	}

	startURL, err := url.Parse(shop.StartURL)
	if err != nil {
		return shop.StartURL
	}

	return startURL.ResolveReference(&url.URL{Path: shop.StorefrontPath + "/"}).String()
}
